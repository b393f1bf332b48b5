"""The same work done by emuprobe, by dfx and over the bare WebSocket. Every answer is checked."""

import base64
import os
import shlex
import socket
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from connections import Debugger, McpServer

GAME = Path(__file__).resolve().parents[2] / "examples/demo-game"
ISO = GAME / "demo.iso"
SYMBOLS = {name: int(at, 16) for at, name in map(str.split, (GAME / "demo.sym").read_text().splitlines())}
RAM_START, RAM_END = 0x08800000, 0x0A000000
TITLE = "THE LAST LIGHTHOUSE"
PATTERN = TITLE.encode()
FRAMES, INSTRUCTIONS = 600, 500
# What emuprobe launches headless PPSSPP with by default.
CORE_AND_RENDERER = ["-j", "--graphics=software"]


@dataclass
class Figures:
    """Times are seconds. Work that a contender cannot do stays None."""

    start: float | None = None
    resident_bytes: float | None = None
    read: float | None = None
    scan: float | None = None
    frames: float | None = None
    frames_with_breakpoint: float | None = None
    instructions_per_second: float | None = None
    find_text: float | None = None
    xrefs: float | None = None
    frames_advanced: list[int] = field(default_factory=list)


def median_time(runs: int, work: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
    """`work` returns whether its answer was right. `prepare` runs before it each time, and is not timed."""
    times = []
    for _ in range(runs):
        prepare()
        began = time.perf_counter()
        is_right = work()
        times.append(time.perf_counter() - began)
        if not is_right:
            raise RuntimeError(f"wrong answer in {work.__qualname__}, line {work.__code__.co_firstlineno}")
    return statistics.median(times)


def environment(folder: Path, **settings: object) -> dict[str, str]:
    own = {f"PPSSPP_DFX_{name}": str(value) for name, value in {"RATE_LIMIT": 0, **settings}.items()}
    return {"PATH": os.environ["PATH"], "HOME": str(folder), **own}


def start_time(runs: int, launch: Callable[[], McpServer]) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        with closing(launch()):
            times.append(time.perf_counter() - began)
    return statistics.median(times)


class Session:
    """The calls that emuprobe and dfx have in common."""

    def __init__(self, server: McpServer) -> None:
        self.server = server
        self.id = server.call("session", action="start", iso_path=str(ISO))["session_id"]

    def frame(self) -> int:
        return int(self.server.call("read_memory", action="read_u32", address=hex(SYMBOLS["frame"]))["value"])

    def finds_title(self) -> bool:
        span = {"start_addr": hex(RAM_START), "end_addr": hex(RAM_END)}
        found = self.server.call("scan", mode="pattern", pattern=PATTERN.hex(), **span)
        # dfx turns a scan of this size into a background job.
        if job := found.get("batch_id"):
            while (found := self.server.call("batch_status", batch_id=job))["status"] in ("queued", "running"):
                time.sleep(0.1)
        return f"{SYMBOLS['title']:08X}" in str(found).upper()

    def measure_idle(self, figures: Figures) -> None:
        figures.resident_bytes = self.server.resident_bytes()
        figures.read = median_time(300, self.frame)

    def close(self) -> None:
        self.server.call("session", action="stop", session_id=self.id)


def measure_emuprobe(program: Path, ppsspp: Path, folder: Path) -> Figures:
    def launch() -> McpServer:
        return McpServer(program, environment(folder, EXE_PATH=ppsspp), folder)

    figures = Figures(start=start_time(21, launch))
    with closing(launch()) as server, closing(Session(server)) as session:
        server.call("wait_frames", frames=60)
        session.measure_idle(figures)

        # So that no search is answered from what the one before it read.
        def advance() -> None:
            server.call("wait_frames", frames=1)

        figures.scan = median_time(7, session.finds_title, advance)
        figures.find_text = median_time(5, lambda: server.call("find_text", text=TITLE)["count"], advance)
        figures.xrefs = median_time(5, lambda: server.call("xrefs", address=hex(SYMBOLS["title"]))["count"], advance)

        def wait() -> bool:
            before = session.frame()
            reported = server.call("wait_frames", frames=FRAMES)["frames"]
            figures.frames_advanced.append(session.frame() - before)
            return bool(reported == FRAMES)

        figures.frames = figures.frames_with_breakpoint = median_time(5, wait)
        trace = median_time(3, lambda: server.call("trace", count=INSTRUCTIONS)["count"] == INSTRUCTIONS)
        figures.instructions_per_second = INSTRUCTIONS / trace
    return figures


def measure_dfx(program: Path, ppsspp: Path, folder: Path) -> Figures:
    # dfx names the port in a settings file, which headless PPSSPP does not read.
    adapter = folder / "ppsspp"
    adapter.write_text(
        "#!/bin/sh\n"
        "port=$(sed -n 's/^RemoteISOPort = //p' \"${1#--appendconfig=}\")\n"
        f'exec {shlex.join([str(ppsspp), *CORE_AND_RENDERER, str(ISO)])} --debugger="$port"\n'
    )
    adapter.chmod(0o755)

    def launch() -> McpServer:
        # PPSSPP listens on every interface, which dfx asks its user to accept. Here there is only loopback.
        return McpServer(program, environment(folder, EXE_PATH=adapter, ALLOW_REMOTE_DEBUGGER=1), folder)

    figures = Figures(start=start_time(3, launch))
    with closing(launch()) as server, closing(Session(server)) as session:

        def run(frames: int) -> float:
            server.call("step", action="resume")
            seconds = median_time(1, lambda: server.call("wait_frames", frames=frames, session_id=session.id))
            server.call("step", action="pause")
            return seconds

        run(30)
        session.measure_idle(figures)
        figures.scan = median_time(1, session.finds_title)
        before = session.frame()
        figures.frames = run(FRAMES)
        figures.frames_advanced.append(session.frame() - before)
    return figures


def measure_websocket(ppsspp: Path, folder: Path) -> Figures:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with ExitStack() as stack:
        command = [str(ppsspp), f"--debugger={port}", *CORE_AND_RENDERER, str(ISO)]
        process = stack.enter_context(subprocess.Popen(command, env=environment(folder), stdout=subprocess.DEVNULL))
        stack.callback(process.kill)
        debugger = Debugger(port)

        def frame() -> int:
            return int(debugger.ask("memory.read_u32", address=SYMBOLS["frame"])["value"])

        def run_free(seconds: float) -> float:
            """Returns the time for each frame."""
            before, began = frame(), time.perf_counter()
            debugger.tell("cpu.resume")
            time.sleep(seconds)
            debugger.tell("cpu.stepping")
            debugger.await_stop()
            return (time.perf_counter() - began) / (frame() - before)

        def read_all() -> bool:
            encoded = debugger.ask("memory.read", address=RAM_START, size=RAM_END - RAM_START)["base64"]
            # Only the beginning is decoded, to keep Python's share of the time small.
            return base64.b64decode(encoded[:0x10000]).startswith(PATTERN, SYMBOLS["title"] - RAM_START)

        def time_for_frames() -> float:
            return FRAMES * statistics.median(run_free(1) for _ in range(5))

        run_free(0.5)
        figures = Figures(read=median_time(300, frame), scan=median_time(7, read_all), frames=time_for_frames())
        # The entry point is never reached again.
        debugger.ask("cpu.breakpoint.add", address=SYMBOLS["_start"], enabled=True)
        figures.frames_with_breakpoint = time_for_frames()
        return figures
