"""Builds demo.iso and demo.sym from the sources here. Needs clang and ld.lld with the MIPS target."""

import struct
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
SECTOR = 2048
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


def link() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        sources = [str(HERE / name) for name in ("start.S", "game.c", "draw.c")]
        subprocess.run(["clang", *FLAGS, "-c", *sources], cwd=folder, check=True)
        command = ["ld.lld", "-n", "--emit-relocs", "-T", str(HERE / "link.ld"), "start.o", "game.o", "draw.o"]
        subprocess.run(command, cwd=folder, check=True)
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
    start = 0x60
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


def script() -> bytes:
    text = (HERE / "script.txt").read_text(encoding="utf-8")
    lines = [line.replace("\\n", "\n").encode("cp932") + b"\0" for line in text.splitlines()]
    offsets = [8 + 4 * len(lines) + sum(map(len, lines[:index])) for index in range(len(lines))]
    return (b"SCR0" + struct.pack(f"<{1 + len(lines)}I", len(lines), *offsets) + b"".join(lines)).ljust(1024, b"\0")


def font() -> bytes:
    glyphs = [line.split(":") for line in (HERE / "font.hex").read_text().splitlines()]
    atlas = bytearray(256 * 512 // 2)
    for cell, (_, rows) in enumerate(glyphs):
        digits = len(rows) // 16
        for y in range(16):
            row = int(rows[y * digits : (y + 1) * digits].ljust(4, "0"), 16)
            for x in range(16):
                pixel = (cell // 16 * 16 + y) * 256 + cell % 16 * 16 + x
                atlas[pixel // 2] |= (15 * (row >> (15 - x) & 1)) << (4 * (pixel % 2))
    codes = [int(code, 16) for code, _ in glyphs] + [0xFFFF] * (512 - len(glyphs))
    return struct.pack("<16I512H", *(0x11111111 * level for level in range(16)), *codes) + bytes(atlas)


def chart() -> bytes:
    """An island: a palette, then 64 by 64 indices in the GE's 16-byte by 8-row blocks."""
    palette = [0xFF000000 | ((40 + i) << 16 | i << 8 if i < 160 else (i - 40) << 8 | (i - 110)) for i in range(256)]
    pixels = bytes(
        max(40, 255 - ((x - 26) ** 2 + 2 * (y - 36) ** 2) // 5)
        for top in range(0, 64, 8)
        for left in range(0, 64, 16)
        for y in range(top, top + 8)
        for x in range(left, left + 16)
    )
    return struct.pack("<256I", *palette) + pixels


def param_sfo() -> bytes:
    fields = {"CATEGORY": "UG", "DISC_ID": "EMUP00001", "DISC_VERSION": "1.00", "TITLE": "The Last Lighthouse"}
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


def iso(files: dict[str, bytes]) -> bytes:
    folders = ["", "PSP_GAME", "PSP_GAME/SYSDIR", "PSP_GAME/USRDIR"]
    place = {folder: (20 + index, SECTOR) for index, folder in enumerate(folders)}
    image = bytearray(24 * SECTOR)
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
    volume = b"\1CD001\1\0" + b"PSP GAME".ljust(32) + b"LIGHTHOUSE".ljust(32) + bytes(8)
    volume += both_orders(len(image) // SECTOR) + bytes(32) + both_orders(1, 2) * 2 + both_orders(SECTOR, 2)
    volume += both_orders(len(path_tables["<"])) + struct.pack("<II", 18, 0) + struct.pack(">II", 19, 0)
    put(16, (volume + record(b"\0", *place[""], True)).ljust(881, b" ") + b"\1")
    put(17, b"\xffCD001\1")
    put(18, path_tables["<"])
    put(19, path_tables[">"])
    return bytes(image)


def main() -> None:
    elf = link()
    files = {
        "UMD_DATA.BIN": b"EMUP-00001|0000000000000000|0001|G",
        "PSP_GAME/PARAM.SFO": param_sfo(),
        "PSP_GAME/SYSDIR/EBOOT.BIN": prx(elf),
        "PSP_GAME/USRDIR/CHART.BIN": chart(),
        "PSP_GAME/USRDIR/FONT.BIN": font(),
        "PSP_GAME/USRDIR/SCRIPT.BIN": script(),
    }
    (HERE / "demo.iso").write_bytes(iso(files))
    (HERE / "demo.sym").write_text("".join(f"{LOAD_ADDRESS + value:08X} {name}\n" for value, name in symbols(elf)))


if __name__ == "__main__":
    main()
