"""Links a PSP program and lays out its disc, for the example games. Needs clang and ld.lld with the MIPS target."""

import struct
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

DEMO = Path(__file__).parent / "demo-game"
SECTOR = 2048
FIRST_FILE_SECTOR = 24
PRX_HEADER = 0x60
LOAD_ADDRESS = 0x08804000
FLAGS = (
    "--target=mipsel-none-elf -march=mips2 -msingle-float -mno-abicalls -fno-pic -G0 -O1 -fno-inline "
    "-ffreestanding -mno-check-zero-division -fno-optimize-sibling-calls -fomit-frame-pointer -Wall -Werror"
).split()


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    align: int
    entry_size: int


def link(
    sources: list[Path], module: str, drops_unused: bool = False, macros: dict[str, object] | None = None
) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        flags = [*FLAGS, f'-DMODULE="{module}"', *["-ffunction-sections", "-fdata-sections"] * drops_unused]
        flags += [f"-D{name}={value}" for name, value in (macros or {}).items()]
        subprocess.run(["clang", *flags, "-c", *sources], cwd=folder, check=True)
        command = ["ld.lld", "-n", "--emit-relocs", "-T", str(DEMO / "link.ld"), *["--gc-sections"] * drops_unused]
        subprocess.run([*command, *(f"{source.stem}.o" for source in sources)], cwd=folder, check=True)
        return (Path(folder) / "a.out").read_bytes()


def sections(elf: bytes) -> list[Section]:
    (table,), (count,) = struct.unpack_from("<I", elf, 32), struct.unpack_from("<H", elf, 48)
    return [Section(*struct.unpack_from("<10I", elf, table + 40 * index)) for index in range(count)]


def contents(elf: bytes, section: Section) -> bytes:
    return elf[section.offset : section.offset + section.size]


def symbols(elf: bytes) -> list[tuple[int, str]]:
    table = next(section for section in sections(elf) if section.kind == 2)
    names = contents(elf, sections(elf)[table.link])
    return sorted(
        (value, names[name : names.index(0, name)].decode())
        for name, value, _, info, _, _ in struct.iter_unpack("<IIIBBH", contents(elf, table))
        if info >> 4 == 1 and not names[name:].startswith(b"sce")
    )


def prx(elf: bytes) -> bytes:
    """A stripped, relocatable module, as on a retail disc."""
    old = sections(elf)
    loaded = [section for section in old if section.flags & 2]
    start = PRX_HEADER
    body = bytearray(max(section.address + section.size for section in loaded if section.kind != 8))
    for section in loaded:
        if section.kind != 8:
            body[section.address : section.address + section.size] = contents(elf, section)
    body += bytes(-len(body) % 4)
    relocations = b"".join(
        struct.pack("<II", place, info & 0xFF)
        for section in old
        if section.kind == 9
        for place, info in struct.iter_unpack("<II", contents(elf, section))
        if info & 0xFF in (2, 4, 5, 6)
    )
    names = contents(elf, old[struct.unpack_from("<H", elf, 50)[0]])
    names += bytes(-len(names) % 4)
    after = start + len(body)
    table = [
        old[0],
        *(section._replace(offset=start + min(section.address, len(body))) for section in loaded),
        Section(names.index(b".rel.text"), 0x700000A0, 0, 0, after, len(relocations), 0, 1, 4, 8),
        Section(names.index(b".shstrtab"), 3, 0, 0, after + len(relocations), len(names), 0, 0, 1, 0),
    ]
    address = {name: value for value, name in symbols(elf)}
    table_offset = after + len(relocations) + len(names)
    header = elf[:16] + struct.pack(
        "<HHIIIIIHHHHHH",
        *(0xFFA0, 8, 1, address["_start"], 52, table_offset, 0x10A23001, 52, 32, 1, 40, len(table), len(table) - 1),
    )
    memory_size = max(section.address + section.size for section in loaded)
    segment = struct.pack("<8I", 1, start, 0, start + address["module_info"], len(body), memory_size, 7, 16)
    packed = b"".join(struct.pack("<10I", *section) for section in table)
    return (header + segment).ljust(start, b"\0") + bytes(body) + relocations + names + packed


def symbol_list(elf: bytes) -> str:
    return "".join(f"{LOAD_ADDRESS + value:08X} {name}\n" for value, name in symbols(elf))


def glyphs() -> dict[int, list[int]]:
    """Sixteen rows of sixteen bits, by Shift-JIS code."""
    found = {}
    for line in (DEMO / "font.hex").read_text().splitlines():
        code, rows = line.split(":")
        digits = len(rows) // 16
        found[int(code, 16)] = [int(rows[y * digits : (y + 1) * digits].ljust(4, "0"), 16) for y in range(16)]
    return found


def atlas(cells: list[list[int]], height: int) -> bytes:
    """Four bits to a pixel, and sixteen cells across."""
    pixels = bytearray(256 * height // 2)
    for cell, rows in enumerate(cells):
        for y, row in enumerate(rows):
            for x in range(16):
                pixel = (cell // 16 * 16 + y) * 256 + cell % 16 * 16 + x
                pixels[pixel // 2] |= (15 * (row >> (15 - x) & 1)) << (4 * (pixel % 2))
    return bytes(pixels)


def param_sfo(disc_id: str, title: str) -> bytes:
    fields = {"CATEGORY": "UG", "DISC_ID": disc_id, "DISC_VERSION": "1.00", "TITLE": title}
    index = keys = values = b""
    for key, text in fields.items():
        value = text.encode() + b"\0"
        index += struct.pack("<HHIII", len(keys), 0x204, len(value), 32, len(values))
        keys += key.encode() + b"\0"
        values += value.ljust(32, b"\0")
    keys += bytes(-len(keys) % 4)
    start = 20 + len(index)
    return b"\0PSF" + struct.pack("<4I", 0x101, start, start + len(keys), len(fields)) + index + keys + values


def both_orders(value: int, size: int = 4) -> bytes:
    return value.to_bytes(size, "little") + value.to_bytes(size, "big")


def record(name: bytes, sector: int, size: int, is_folder: bool) -> bytes:
    date = bytes([125, 1, 1, 0, 0, 0, 0])
    body = both_orders(sector) + both_orders(size) + date + bytes([2 * is_folder, 0, 0]) + both_orders(1, 2)
    body += bytes([len(name)]) + name + bytes(1 - len(name) % 2)
    return bytes([len(body) + 2, 0]) + body


def iso(files: dict[str, bytes], volume_name: bytes) -> bytes:
    folders = ["", "PSP_GAME", "PSP_GAME/SYSDIR", "PSP_GAME/USRDIR"]
    place = {folder: (20 + index, SECTOR) for index, folder in enumerate(folders)}
    image = bytearray(FIRST_FILE_SECTOR * SECTOR)
    for path, data in files.items():
        place[path] = (len(image) // SECTOR, len(data))
        image += data + bytes(-len(data) % SECTOR)

    def put(sector: int, data: bytes) -> None:
        image[sector * SECTOR : sector * SECTOR + len(data)] = data

    path_tables = {"<": b"", ">": b""}
    for folder in folders:
        parent, _, name = folder.rpartition("/")
        listing = record(b"\0", *place[folder], True) + record(b"\1", *place[parent], True)
        for path in sorted(place):
            if path and path.rpartition("/")[0] == folder:
                listing += record(path.rpartition("/")[2].encode(), *place[path], path in folders)
        put(place[folder][0], listing)
        label = name.encode() or b"\0"
        for order in path_tables:
            entry = struct.pack(f"{order}BBIH", len(label), 0, place[folder][0], folders.index(parent) + 1)
            path_tables[order] += entry + label + bytes(len(label) % 2)
    volume = b"\1CD001\1\0" + b"PSP GAME".ljust(32) + volume_name.ljust(32) + bytes(8)
    volume += both_orders(len(image) // SECTOR) + bytes(32) + both_orders(1, 2) * 2 + both_orders(SECTOR, 2)
    volume += both_orders(len(path_tables["<"])) + struct.pack("<II", 18, 0) + struct.pack(">II", 19, 0)
    put(16, (volume + record(b"\0", *place[""], True)).ljust(881, b" ") + b"\1")
    put(17, b"\xffCD001\1")
    put(18, path_tables["<"])
    put(19, path_tables[">"])
    return bytes(image)
