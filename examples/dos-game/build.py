"""Builds the game's folder from its sources, or with a seed another that plays the same. It needs nasm."""

import argparse
import os
import random
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent.absolute()


class Formats(NamedTuple):
    """The defaults are those of the folder that is checked in."""

    count_at: int = 0
    record_shift: int = 1
    offset_in_record: int = 0
    glyph_room: int = 128
    font_shuffler: random.Random | None = None

    @staticmethod
    def of_seed(seed: int) -> "Formats":
        dice = random.Random(seed)
        shift = dice.randint(1, 4)
        return Formats(dice.randrange(0, 12, 2), shift, dice.randrange(0, 1 << shift, 2), dice.randint(96, 200), dice)


def story(formats: Formats) -> bytes:
    lines = [line.encode("cp950") + b"\0" for line in (HERE / "story.txt").read_text(encoding="utf-8").splitlines()]
    table = b"STORY FILE"[: formats.count_at] + struct.pack("<H", len(lines))
    offset = len(table) + (len(lines) << formats.record_shift)
    for number, line in enumerate(lines):
        record = bytearray(struct.pack("<H", number % 3) * (1 << formats.record_shift - 1))
        struct.pack_into("<H", record, formats.offset_in_record, offset)
        table += record
        offset += len(line)
    return table + b"".join(lines)


def font(formats: Formats) -> bytes:
    """Only the story's characters, and no Latin letter."""
    glyphs = [line.split(":") for line in (HERE / "font.hex").read_text().splitlines()]
    if formats.font_shuffler:
        formats.font_shuffler.shuffle(glyphs)
    codes = struct.pack(f"<{1 + len(glyphs)}H", len(glyphs), *(int(code, 16) for code, _ in glyphs))
    cells = bytes.fromhex("".join(cell for _, cell in glyphs))
    return codes.ljust(2 + 2 * formats.glyph_room, b"\0") + cells.ljust(32 * formats.glyph_room, b"\0")


def build(formats: Formats, folder: Path, name: str) -> None:
    game = folder / name
    game.mkdir(parents=True, exist_ok=True)
    (game / "STORY.DAT").write_bytes(story(formats))
    (game / "FONT.DAT").write_bytes(font(formats))
    macros = {
        "COUNT_AT": formats.count_at,
        "FIRST_OFFSET": formats.count_at + 2 + formats.offset_in_record,
        "RECORD_SHIFT": formats.record_shift,
        "GLYPH_ROOM": formats.glyph_room,
    }
    flags = [f"-D{name}={value}" for name, value in macros.items()]
    source = os.path.relpath(HERE / "cellar.asm", folder)
    subprocess.run(["nasm", *flags, "-o", f"{name}/CELLAR.COM", source], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", nargs=2, metavar=("NUMBER", "FOLDER"), help="vary the formats, and write to FOLDER")
    seed = parser.parse_args().seed
    if seed is None:
        build(Formats(), HERE, "game")
        return
    formats, folder = Formats.of_seed(int(seed[0])), Path(seed[1])
    build(formats, folder, "cellar")
    # The one description that emuprobe cannot propose, for the reference solution.
    description = (HERE / "english/font.yaml").read_text().replace("0x102", hex(2 + 2 * formats.glyph_room))
    (folder / "font.yaml").write_text(description.replace("room: 128", f"room: {formats.glyph_room}"))


if __name__ == "__main__":
    main()
