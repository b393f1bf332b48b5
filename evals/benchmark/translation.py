"""How dumping, writing, revising and building grow with the work. It needs Linux, and no emulator."""

import argparse
import json
import os
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from connections import McpServer

ROOT = Path(__file__).resolve().parents[2]
SECTOR = 2048
RUNS = 3

# Seconds, and the server's peak resident megabytes.
Cost = tuple[float, float]


def write_disc(path: Path, data: bytes) -> None:
    """The demo disc, with CHART.BIN replaced by a file that holds `data`."""
    image = bytearray((ROOT / "examples/demo-game/demo.iso").read_bytes())
    record = image.index(b"CHART.BIN") - 33
    for field, value in [(2, len(image) // SECTOR), (10, len(data))]:
        image[record + field : record + field + 8] = struct.pack("<I", value) + struct.pack(">I", value)
    path.write_bytes(image + data + bytes(-len(data) % SECTOR))


def script_of(count: int) -> tuple[bytes, list[int]]:
    """A table of offsets and its lines, and those offsets."""
    lines = [f"{number}番目の船が港へ帰ってくる。".encode("cp932") + b"\0" for number in range(count)]
    offsets = [4 * count]
    for line in lines[:-1]:
        offsets.append(offsets[-1] + len(line))
    stored = struct.pack(f"<{count}I", *offsets) + b"".join(lines)
    return stored + bytes(-len(stored) % 4), offsets


def translation_of(number: int) -> str:
    """Every other one is too long for its place."""
    return f"Ship number {number} is on its way home to the harbour." if number % 2 else f"Ship {number} is back."


class Project:
    def __init__(self, program: Path, folder: Path, count: int) -> None:
        self.program = program
        self.folder = folder
        script, self.offsets = script_of(count)
        self.free_space = hex(len(script))
        write_disc(folder / "game.iso", script + bytes(64 * count))

    @contextmanager
    def server(self, action: str = "open") -> Iterator[McpServer]:
        environment = {
            **os.environ,
            "PPSSPP_DFX_PROJECT_ROOT": str(self.folder),
            "PPSSPP_DFX_SESSIONS_PATH": str(self.folder / "sessions.json"),
            "PPSSPP_DFX_TEST_MODE": "fake",
            "PPSSPP_DFX_RATE_LIMIT": "0",
        }
        server = McpServer(self.program, environment, self.folder)
        try:
            server.call("session", action=action, iso_path="game.iso")
            yield server
        finally:
            server.close()

    def call_once(self, tool: str, **arguments: Any) -> tuple[Cost, Any]:
        """In a new server, which has the whole journal still to read."""
        with self.server() as server:
            return measure(server, lambda: server.call(tool, **arguments))


def measure(server: McpServer, work: Callable[[], Any]) -> tuple[Cost, Any]:
    started = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - started
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return (seconds, int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6), result


def save_sheet(project: Project, dump: Any, revised: bool) -> None:
    sheet = json.loads(Path(dump["file_path"]).read_bytes())
    for number, entry in enumerate(sheet["entries"]):
        entry["translation"] = translation_of(number)
    if revised:
        sheet["entries"][1]["translation"] += " It is late, and the wind is against it."
    (project.folder / "sheet.json").write_text(json.dumps(sheet))


def build(project: Project, count: int) -> Cost:
    """Fails unless the disc has the last line's translation."""
    cost, built = project.call_once("patches", action="build")
    assert not built["skipped"] and translation_of(count - 1).encode() in Path(built["file_path"]).read_bytes()
    return cost


def sheet_of_a_file(project: Project, count: int) -> dict[str, Cost]:
    costs = {}
    table = {"file": "CHART.BIN", "address": "0", "pointers": count, "format": "json"}
    costs["Dump"], dump = project.call_once("dump_text", **table)
    for work, revised, unchanged in [("Write", False, 0), ("Revise one line", True, count - 1)]:
        save_sheet(project, dump, revised)
        costs[work], written = project.call_once("write_text", dump="sheet.json", free_space=project.free_space)
        assert (written["count"], written["unchanged"]) == (count, unchanged)
    costs["Dump again"], _ = project.call_once("dump_text", **table)
    costs["Build"] = build(project, count)
    return costs


def sheet_of_ram(project: Project, count: int) -> dict[str, Cost]:
    costs = {}
    script, _ = script_of(count)
    with project.server("start") as server:
        for start in range(0, len(script), 1 << 19):
            piece = script[start : start + (1 << 19)]
            server.call("write_memory", address=0x09000000 + start, format="hex", data=piece.hex())
        dump = server.call("dump_text", address="0x09000000", base="0x09000000", pointers=count, format="json")
        for work, revised, unchanged in [("Write to RAM", False, 0), ("Revise one line in RAM", True, count - 1)]:
            save_sheet(project, dump, revised)
            costs[work], written = measure(
                server, lambda: server.call("write_text", dump="sheet.json", free_space="0x09400000")
            )
            assert written["unchanged"] == unchanged
    return costs


def one_patch_a_line(project: Project, count: int) -> dict[str, Cost]:
    def write_each(server: McpServer) -> None:
        for number, offset in enumerate(project.offsets):
            place = {"file": "CHART.BIN", "address": hex(offset), "table": hex(4 * number)}
            pool = hex(int(project.free_space, 16) + 64 * number)
            server.call("write_text", **place, text=translation_of(number), free_space=pool)

    with project.server() as server:
        writing, _ = measure(server, lambda: write_each(server))
    return {"One call for each line": writing, "Build those patches": build(project, count)}


def best_costs(program: Path, job: Callable[[Project, int], dict[str, Cost]], count: int) -> dict[str, Cost]:
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(job(Project(program, Path(folder), count), count))
    return {work: min(run[work] for run in runs) for work in runs[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/emuprobe")
    program = parser.parse_args().program.resolve()
    print("| Work | Lines | Cost | Ten times the lines | Time grows by |\n|---|---|---|---|---|")
    for job, count in [(sheet_of_a_file, 5000), (sheet_of_ram, 5000), (one_patch_a_line, 500)]:
        small, large = (best_costs(program, job, lines) for lines in (count, 10 * count))
        for work in small:
            cells = [f"{seconds:.3f} s, {megabytes:.0f} MB" for seconds, megabytes in (small[work], large[work])]
            print(
                f"| {work} | {count:,} | {cells[0]} | {cells[1]} | {large[work][0] / small[work][0]:.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
