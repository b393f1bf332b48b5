"""Measures exact play against PPSSPP's JIT running free, and prints a Markdown table. Linux only."""

import argparse
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from connections import Debugger, McpServer
from contenders import CORE_AND_RENDERER, environment

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FRAME_USEC = 1_001_000 / 60
WARM_UP, FRAMES, PRESSES, RUNS = 300, 1200, 20, 3


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def free_running(ppsspp: Path, game: Path, folder: Path) -> tuple[float, float]:
    """Seconds for FRAMES after the warm-up, and for all from launch on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with ExitStack() as stack:
        launched = time.perf_counter()
        command = [str(ppsspp), f"--debugger={port}", *CORE_AND_RENDERER, str(game)]
        quiet = subprocess.DEVNULL
        process = stack.enter_context(subprocess.Popen(command, env=environment(folder), stdout=quiet, stderr=quiet))
        stack.callback(process.kill)
        debugger = Debugger(port)
        debugger.tell("cpu.resume")

        def reach(frame: int) -> tuple[float, float]:
            while (now := debugger.ask("cpu.evaluate", expression="usec")["uintValue"] / FRAME_USEC) < frame:
                time.sleep(0.005)
            return now, time.perf_counter()

        (first, began), (last, ended) = reach(WARM_UP), reach(WARM_UP + FRAMES)
        return (ended - began) * FRAMES / (last - first), ended - launched


def idle_share(pid: int) -> float:
    """Of a core, in the two seconds that begin five after the last call."""

    def used() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    time.sleep(5)
    before = used()
    time.sleep(2)
    return (used() - before) / 2


def exact(program: Path, ppsspp: Path, game: Path, folder: Path) -> tuple[float, float, float, float]:
    """Seconds for one wait, for a batch with presses and for a restore, and the idle share."""
    with closing(McpServer(program, environment(folder, EXE_PATH=ppsspp), folder)) as server:
        server.call("session", action="start", iso_path=str(game))

        def play(steps: list[dict[str, object]]) -> float:
            server.call("step", action="reset")
            server.call("wait_frames", frames=WARM_UP)
            seconds = timed(lambda: server.call("batch_step", steps=steps))
            if server.call("wait_frames", frames=0)["frame"] != WARM_UP + FRAMES:
                raise RuntimeError(f"{game} did not stop in the right frame")
            return seconds

        wait = play([{"type": "wait", "frames": FRAMES}])
        # None of the games does anything for this button, so they draw what they do when running free.
        press: dict[str, object] = {"type": "press", "button": "rtrigger", "duration": 2}
        batch = play([press, {"type": "wait", "frames": FRAMES // PRESSES - 2}] * PRESSES)
        server.call("checkpoint", action="save", name="scene")
        restore = timed(lambda: server.call("checkpoint", action="restore", name="scene"))
        return wait, batch, restore, idle_share(server.call("session", action="get")["pid"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppsspp", type=Path, required=True, help="PPSSPPHeadless")
    parser.add_argument("--emuprobe", type=Path, default=Path("target/release/emuprobe"))
    parser.add_argument("games", type=Path, nargs="*", help="measured beside the demo and the busy game")
    given = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("PPSSPP's debugger is open to the network; use a namespace with only loopback (docs/benchmark.md)")

    print(f"| Game | Free, {FRAMES} frames | One wait | With {PRESSES} presses | Restore | Paused, of a core |")
    print("|---" * 6 + "|")
    program, ppsspp = given.emuprobe.absolute(), given.ppsspp.absolute()
    for game in [EXAMPLES / "demo-game/demo.iso", EXAMPLES / "busy-game/busy.iso", *given.games]:
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as folder:
                bare = free_running(ppsspp, game.absolute(), Path(folder))
                runs.append((*bare, *exact(program, ppsspp, game.absolute(), Path(folder))))
        free, from_launch, wait, batch, restore, idle = map(statistics.median, zip(*runs, strict=True))
        ratios = " | ".join(f"{ratio:.2f}" for ratio in (wait / free, batch / free, restore / from_launch))
        print(f"| {game.parent.name} | {free:.2f} s | {ratios} | {idle:.3f} |", flush=True)


if __name__ == "__main__":
    main()
