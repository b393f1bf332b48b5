"""Builds demo.iso and demo.sym from the sources here."""

import struct
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from psp_disc import atlas, glyphs, iso, link, param_sfo, prx, symbol_list  # noqa: E402


def script() -> bytes:
    text = (HERE / "script.txt").read_text(encoding="utf-8")
    lines = [line.replace("\\n", "\n").encode("cp932") + b"\0" for line in text.splitlines()]
    offsets = [8 + 4 * len(lines) + sum(map(len, lines[:index])) for index in range(len(lines))]
    return (b"SCR0" + struct.pack(f"<{1 + len(lines)}I", len(lines), *offsets) + b"".join(lines)).ljust(1024, b"\0")


def font() -> bytes:
    all_glyphs = glyphs()
    codes = [*all_glyphs] + [0xFFFF] * (512 - len(all_glyphs))
    palette = [0x11111111 * level for level in range(16)]
    return struct.pack("<16I512H", *palette, *codes) + atlas([*all_glyphs.values()], 512)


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


def main() -> None:
    elf = link([HERE / name for name in ("start.S", "game.c", "draw.c")], "Lighthouse")
    files = {
        "UMD_DATA.BIN": b"EMUP-00001|0000000000000000|0001|G",
        "PSP_GAME/PARAM.SFO": param_sfo("EMUP00001", "The Last Lighthouse"),
        "PSP_GAME/SYSDIR/EBOOT.BIN": prx(elf),
        "PSP_GAME/USRDIR/CHART.BIN": chart(),
        "PSP_GAME/USRDIR/FONT.BIN": font(),
        "PSP_GAME/USRDIR/SCRIPT.BIN": script(),
    }
    (HERE / "demo.iso").write_bytes(iso(files, b"LIGHTHOUSE"))
    (HERE / "demo.sym").write_text(symbol_list(elf))


if __name__ == "__main__":
    main()
