"""Builds ferry.iso and ferry.sym from the sources here, or with a seed another disc that plays the same."""

import argparse
import struct
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

import psp_disc as psp  # noqa: E402
from formats import GLYPH_ROOM, Formats  # noqa: E402

COMMANDS = "end say choice jump set if give next sky".split()


def text(line: str) -> bytes:
    return line.encode("cp932") + b"\0"


def instruction(formats: Formats, words: list[str], here: int, labels: dict[str, int]) -> bytes:
    def place(label: str) -> bytes:
        return struct.pack("<H", labels.get(label, 0))

    match words:
        case ["say", speaker, line]:
            operands = bytes([int(speaker)]) + text(line)
        case ["choice", *pairs]:
            answers = [text(line) + place(label) for label, line in zip(pairs[::2], pairs[1::2], strict=True)]
            operands = bytes([len(answers)]) + b"".join(answers)
        case ["jump", label]:
            operands = place(label)
        case ["if", flag, label]:
            operands = struct.pack("<Bh", int(flag), labels.get(label, 0) - here - 4)
        case ["sky", colour]:
            operands = struct.pack("<I", int(colour, 16))
        case _:
            operands = bytes(map(int, words[1:]))
    return bytes([formats.opcodes[COMMANDS.index(words[0])]]) + operands


def scene(formats: Formats, lines: list[str]) -> bytes:
    labels: dict[str, int] = {}
    code = b""
    for _ in range(2):
        code = b""
        for words in map(str.split, lines):
            if words[0] == "label":
                labels[words[1]] = 8 + len(code)
            else:
                code += instruction(formats, words, 8 + len(code), labels)
    return b"SCN0" + struct.pack("<I", 8 + len(code)) + code


def pack(formats: Formats, plain: bytes) -> bytes:
    """The opposite of `unpack` in game.c."""
    out = bytearray(b"LZF\0" + struct.pack("<I", len(plain)))
    distance_bits = 16 - formats.length_bits
    longest = formats.min_length + (1 << formats.length_bits) - 1
    done = count = flags_at = 0
    while done < len(plain):
        if count % 8 == 0:
            flags_at = len(out)
            out.append(0)
        start, length = -1, min(longest, len(plain) - done) + 1
        while start < 0 and length > formats.min_length:
            length -= 1
            start = plain.rfind(plain[done : done + length], max(0, done - (1 << distance_bits)), done + length - 1)
        if (start >= 0) == formats.match_flag:
            out[flags_at] |= 0x80 >> count % 8 if formats.high_bits_first else 1 << count % 8
        if start < 0:
            out.append(plain[done])
        else:
            extra, back = length - formats.min_length, done - start - 1
            match = extra << distance_bits | back if formats.is_length_high else back << formats.length_bits | extra
            out += struct.pack(">H" if formats.is_big_endian else "<H", match)
        done += 1 if start < 0 else length
        count += 1
    return bytes(out)


def padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)


def scenario(formats: Formats) -> bytes:
    parts = [part.splitlines() for part in (HERE / "scenario.txt").read_text(encoding="utf-8").split("\n\n")]
    table = b"PAK1" + struct.pack("<I", len(parts))
    body = b""
    for heading, *lines in parts:
        packed = pack(formats, scene(formats, lines))
        fields = {
            "name": heading.split()[1].encode().ljust(formats.name_size, b"\0"),
            "start": struct.pack("<I", 8 + (8 + formats.name_size) * len(parts) + len(body)),
            "size": struct.pack("<I", len(packed)),
        }
        table += b"".join(fields[name] for name in formats.pak_fields)
        body += padded(packed, 16)
    return table + body


def afs(members: list[bytes]) -> bytes:
    table = b"AFS\0" + struct.pack("<I", len(members))
    body = b""
    for member in members:
        table += struct.pack("<II", psp.SECTOR + len(body), len(member))
        body += padded(member, psp.SECTOR)
    return padded(table, psp.SECTOR) + body


def items(formats: Formats) -> bytes:
    rows = [line.split() for line in (HERE / "items.txt").read_text(encoding="utf-8").splitlines()]
    table = b"ITM0" + struct.pack("<HH", len(rows), 0)
    strings = b""
    for number, (name, about) in enumerate(rows):
        start = 8 + formats.item_size * len(rows) + len(strings)
        fields = {"id": 100 + number, "price": 30 * number + 10, "name": start, "about": start + len(text(name))}
        record = struct.pack("<4H", *(fields[field] for field in formats.item_fields))
        table += (record + bytes([1 + number % 3, 5, 0, 9])).ljust(formats.item_size, b"\0")
        strings += text(name) + text(about)
    return table + strings


def font(formats: Formats) -> bytes:
    """Kana and a few kanji, with no Latin letter."""
    glyphs = psp.glyphs()
    codes = [code for code in glyphs if code > 0xFF]
    if formats.font_shuffler:
        formats.font_shuffler.shuffle(codes)
    palette = [0x11111111 * level for level in range(16)]
    header = b"FNT0" + struct.pack("<3I16I", len(codes), 0, 0, *palette)
    fields = {
        "codes": struct.pack(f"<{len(codes)}H", *codes).ljust(2 * GLYPH_ROOM, b"\0"),
        "widths": bytes([16] * len(codes)).ljust(GLYPH_ROOM, b"\0"),
    }
    atlas = psp.atlas([glyphs[code] for code in codes], 512)
    return header + b"".join(fields[name] for name in formats.font_fields) + atlas


def gim_block(kind: int, form: int, size: tuple[int, int], bits: int, pixels: bytes) -> bytes:
    is_palette = kind == 5
    header = struct.pack("<10H", 0x30, 0, form, not is_palette, *size, bits, 16, 1 if is_palette else 8, 2)
    header += struct.pack("<5I4H", 0, 0x30, 0x40, 0x40 + len(pixels), 0, 2 if is_palette else 1, 1, 3, 1)
    body = header + struct.pack("<4I", 0x40, 0, 0, 0) + pixels
    return struct.pack("<HHIII", kind, 0, 16 + len(body), 16 + len(body), 16) + body


def title() -> bytes:
    """A swizzled GIM of 256 by 32 indices, with the game's name at twice the font's size."""
    letters = [psp.glyphs()[int.from_bytes(letter.encode("cp932"), "big")] for letter in "夜のわたし船"]

    def pixel(x: int, y: int) -> int:
        is_inked = 32 <= x < 224 and letters[x // 32 - 1][y // 2] >> (15 - x % 32 // 2) & 1
        return 255 if is_inked else 1 + y

    tiles = ((left, top) for top in range(0, 32, 8) for left in range(0, 256, 16))
    pixels = bytes(pixel(left + x, top + y) for left, top in tiles for y in range(8) for x in range(16))
    palette = [0xFF000000 | min(255, 64 + i) << 16 | max(24, i - 8) << 8 | i for i in range(256)]
    blocks = gim_block(4, 5, (256, 32), 8, pixels) + gim_block(5, 3, (256, 1), 32, struct.pack("<256I", *palette))
    for kind in (3, 2):
        blocks = struct.pack("<HHIII", kind, 0, 16 + len(blocks), 16, 16) + blocks
    return b"MIG.00.1PSP".ljust(16, b"\0") + blocks


def build(formats: Formats, folder: Path) -> None:
    sources = [psp.DEMO / "start.S", HERE / "game.c", psp.DEMO / "draw.c"]
    elf = psp.link(sources, "Ferry", drops_unused=True, macros=formats.macros())
    program = bytearray(psp.prx(elf))
    files = {
        "UMD_DATA.BIN": b"EMUP-00002|0000000000000000|0001|G",
        "PSP_GAME/PARAM.SFO": psp.param_sfo("EMUP00002", "The Night Ferry"),
        "PSP_GAME/USRDIR/ITEMS.DAT": items(formats),
        "PSP_GAME/USRDIR/CREDITS.TXT": text("あそんでくれて、ありがとう！"),
        "PSP_GAME/USRDIR/DATA.AFS": afs([scenario(formats), title(), font(formats)]),
    }
    sector = psp.FIRST_FILE_SECTOR
    entry = psp.PRX_HEADER + next(address for address, name in psp.symbols(elf) if name == "disc_files")
    for path, data in files.items():
        if path.endswith((".DAT", ".TXT")):
            struct.pack_into("<II", program, entry, sector, len(data))
            entry += 8
        sector += len(padded(data, psp.SECTOR)) // psp.SECTOR
    files |= {f"PSP_GAME/SYSDIR/{name}": bytes(program) for name in ("EBOOT.BIN", "BOOT.BIN")}
    (folder / "ferry.iso").write_bytes(psp.iso(files, b"FERRY"))
    (folder / "ferry.sym").write_text(psp.symbol_list(elf))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", nargs=2, metavar=("NUMBER", "FOLDER"), help="vary the formats, and write to FOLDER")
    seed = parser.parse_args().seed
    if seed is None:
        build(Formats(), HERE)
        return
    formats, folder = Formats.of_seed(int(seed[0])), Path(seed[1])
    folder.mkdir(parents=True, exist_ok=True)
    build(formats, folder)
    for name, description in formats.descriptions().items():
        (folder / f"{name}.yaml").write_text(description, encoding="utf-8")


if __name__ == "__main__":
    main()
