"""`emuprobe check` on 50,000 lines with a font, a box and a glossary. It needs Linux, and no emulator."""

import argparse
import os
import random
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from connections import McpServer
from translation import ROOT, RUNS, script_of, write_disc

LINES = 50_000
WORDS = "the a ship harbour night wind light comes goes home sea far never again you and I will to of café".split()
TERMS = [{"source": f"{number}番目", "translation": f"number {number}"} for number in range(10_000, 10_500)]
CELLS = 96


def describe(server: McpServer, font_at: int) -> None:
    pixels = f"{{at: {font_at + CELLS}, format: index1}}"
    descriptions = {
        "script": f"encoding: cp932\ntable: {{count: {LINES}, offset: u32}}",
        "font": f"encoding: cp932\nfont: {{cell: [16, 16], ranges: [0x20-0x7F], pixels: {pixels}, "
        f"widths: {{at: {font_at}, width: u8}}}}",
        "window": "box: {font: font, width: 400, lines: 2}",
    }
    for name, yaml in descriptions.items():
        server.call("format", action="save", name=name, yaml="files: CHART.BIN\n" + yaml)
    server.call("sheet", action="glossary", lines=TERMS)


def prepare(program: Path, folder: Path, form: str) -> None:
    chance = random.Random(1)
    script, _ = script_of(LINES)
    widths = bytes(chance.randint(4, 12) for _ in range(CELLS))
    write_disc(folder / "game.iso", script + widths + struct.pack("<H", 0x0FF0) * 16 * CELLS)
    environment = {**os.environ, "PPSSPP_DFX_PROJECT_ROOT": str(folder), "PPSSPP_DFX_SESSIONS_PATH": str(folder / "s")}
    server = McpServer(program, environment, folder)
    server.call("session", action="open", iso_path="game.iso")
    describe(server, len(script))
    server.call("dump_text", file="CHART.BIN", format=form)
    for first in range(1, LINES, 5000):
        rows = range(first, first + 5000)
        lines = [{"row": row, "translation": " ".join(chance.choices(WORDS, k=chance.randint(4, 22)))} for row in rows]
        server.call("sheet", action="translate", lines=lines)
    server.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/emuprobe")
    program = parser.parse_args().program.resolve()
    print("| Sheet | Time | Result |\n|---|---|---|")
    for form in ["csv", "xlsx", "po", "json"]:
        with tempfile.TemporaryDirectory() as folder:
            prepare(program, Path(folder), form)
            seconds = []
            for _ in range(RUNS):
                started = time.perf_counter()
                done = subprocess.run([program, "check", "game.iso"], cwd=folder, capture_output=True, text=True)
                seconds.append(time.perf_counter() - started)
            summary = done.stdout.splitlines()[-1]
            assert all(word in summary for word in [f"{LINES} of {LINES}", "glossary", "missing_glyph", "too_many"])
            print(f"| {form} | {min(seconds):.2f} s | {summary} |", flush=True)


if __name__ == "__main__":
    main()
