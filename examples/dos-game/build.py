"""Builds the game's folder from its sources. It needs nasm."""

import struct
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
GLYPH_ROOM = 128


def story() -> bytes:
    lines = [line.encode("cp950") + b"\0" for line in (HERE / "story.txt").read_text(encoding="utf-8").splitlines()]
    offsets = [2 + 2 * len(lines) + sum(map(len, lines[:index])) for index in range(len(lines))]
    return struct.pack(f"<{1 + len(lines)}H", len(lines), *offsets) + b"".join(lines)


def font() -> bytes:
    """Only the story's characters, and no Latin letter."""
    glyphs = dict(line.split(":") for line in (HERE / "font.hex").read_text().splitlines())
    codes = struct.pack(f"<{1 + len(glyphs)}H", len(glyphs), *(int(code, 16) for code in glyphs))
    cells = bytes.fromhex("".join(glyphs.values()))
    return codes.ljust(2 + 2 * GLYPH_ROOM, b"\0") + cells.ljust(32 * GLYPH_ROOM, b"\0")


def main() -> None:
    game = HERE / "game"
    game.mkdir(exist_ok=True)
    (game / "STORY.DAT").write_bytes(story())
    (game / "FONT.DAT").write_bytes(font())
    subprocess.run(["nasm", "-o", "game/CELLAR.COM", "cellar.asm"], cwd=HERE, check=True)


if __name__ == "__main__":
    main()
