"""Measures emuprobe, dfx and the bare WebSocket on one headless PPSSPP, and prints a Markdown table. Linux only."""

import argparse
import os
import socket
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from contenders import FRAMES, Figures, measure_dfx, measure_emuprobe, measure_websocket


@dataclass
class Row:
    work: str
    figure: str
    show: Callable[[float], str]
    target: str = ""
    is_met: Callable[[], bool] | None = None


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table(ours: Figures, dfx: Figures, bare: Figures) -> None:
    def ratio(figure: str, above: Figures, below: Figures) -> float:
        """Zero if either has no such figure."""
        top, bottom = getattr(above, figure), getattr(below, figure)
        return float(top / bottom) if top and bottom else 0

    rows = [
        Row("Start to `tools/list`", "start", duration, "50 times faster", lambda: ratio("start", dfx, ours) >= 50),
        Row(
            "Resident memory, idle with a session",
            "resident_bytes",
            lambda size: f"{size / 1e6:.1f} MB",
            "a fifth",
            lambda: ratio("resident_bytes", dfx, ours) >= 5,
        ),
        Row("One word read, paused", "read", duration, "10 times faster", lambda: ratio("read", dfx, ours) >= 10),
        Row(
            "Scan of 24 MiB",
            "scan",
            duration,
            "60 times faster, within twice bare",
            lambda: ratio("scan", dfx, ours) >= 60 and ratio("scan", ours, bare) <= 2,
        ),
        Row(
            f"{FRAMES} frames",
            "frames",
            duration,
            "exact, within 1.2 times bare",
            lambda: set(ours.frames_advanced) == {FRAMES} and ratio("frames", ours, bare) <= 1.2,
        ),
        Row("The same, bare with one idle breakpoint", "frames_with_breakpoint", duration),
        Row(
            "Instruction trace",
            "instructions_per_second",
            lambda rate: f"{rate:.0f}/s",
            "500/s",
            lambda: (ours.instructions_per_second or 0) >= 500,
        ),
        Row("`find_text` in RAM", "find_text", duration),
        Row("`xrefs`", "xrefs", duration),
    ]
    print("| Work | emuprobe | dfx | Bare | dfx ÷ emuprobe | emuprobe ÷ bare | Target |")
    print("|---" * 7 + "|")
    for row in rows:
        values = [getattr(figures, row.figure) for figures in (ours, dfx, bare)]
        ratios = [ratio(row.figure, dfx, ours), ratio(row.figure, ours, bare)]
        cells = [
            row.work,
            *(row.show(value) if value else "-" for value in values),
            *(f"{value:.3g}" if value else "-" for value in ratios),
            f"{row.target}: {'met' if row.is_met() else '**missed**'}" if row.is_met else "-",
        ]
        print(f"| {' | '.join(cells)} |")
    print(f"\nFrames the game counted when asked for {FRAMES}:", end=" ")
    print(f"emuprobe {ours.frames_advanced}, dfx {dfx.frames_advanced}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppsspp", type=Path, required=True, help="PPSSPPHeadless")
    parser.add_argument("--emuprobe", type=Path, default=Path("target/release/emuprobe"))
    parser.add_argument("--dfx", type=Path, required=True, help="ppsspp-dfx-mcp")
    given = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("PPSSPP's debugger is open to the network; use a namespace with only loopback (docs/benchmark.md)")

    ppsspp, load_before = given.ppsspp.absolute(), os.getloadavg()[0]
    # One after another, because a paused headless PPSSPP keeps a core busy.
    with tempfile.TemporaryDirectory() as scratch:
        folders = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
        ours = measure_emuprobe(given.emuprobe.absolute(), ppsspp, next(folders))
        bare = measure_websocket(ppsspp, next(folders))
        dfx = measure_dfx(given.dfx.absolute(), ppsspp, next(folders))
    print_table(ours, dfx, bare)
    print(f"{os.cpu_count()} cores; load average {load_before:.1f} before, {os.getloadavg()[0]:.1f} after")


if __name__ == "__main__":
    main()
