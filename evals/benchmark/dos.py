"""Measures the DOS tools against the bare serial link to the monitor, and prints a Markdown table. Linux only."""

import argparse
import shutil
import socket
import struct
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from connections import McpServer
from contenders import environment, median_time

ROOT = Path(__file__).resolve().parents[2]
MEGABYTE = 1 << 20
STEPS = 300


def bare_round_trip(dosbox: Path, folder: Path) -> float:
    """One request to the monitor and its reply, in an emulator that is set up as emuprobe does it."""
    (folder / "game").mkdir()
    shutil.copy(ROOT / "src/dosbox/monitor/monitor.com", folder / "game/MONITOR.COM")
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(20)
        settings = {"cycles": 20000, "turbo": "false", "first_free": 0, "log": "", "monitor": "MONITOR.COM"}
        settings["mounts"] = "mount c game -q"
        template = (ROOT / "src/dosbox/launch/dosbox.conf").read_text()
        (folder / "dosbox.conf").write_text(template.format(port=listener.getsockname()[1], **settings))
        command = [str(dosbox), "-conf", "dosbox.conf", "-fastlaunch", "-nopromptfolder", "-nomenu"]
        variables = environment(folder) | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
        quiet = subprocess.DEVNULL
        process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=variables, stdout=quiet, stderr=quiet))
        stack.callback(process.kill)
        link = stack.enter_context(listener.accept()[0])
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.recv(5, socket.MSG_WAITALL)

        def read_port() -> bool:
            link.sendall(struct.pack("<c3I", b"i", 0x21, 0, 0))
            return link.recv(5, socket.MSG_WAITALL).startswith(b"K")

        return median_time(STEPS, read_port)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dosbox", type=Path, required=True)
    parser.add_argument("--emuprobe", type=Path, default=ROOT / "target/release/emuprobe")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, dosbox = Path(name), given.dosbox.absolute()
        bare = bare_round_trip(dosbox, folder)
        variables = environment(folder) | {"EMUPROBE_DOSBOX": str(dosbox)}
        with closing(McpServer(given.emuprobe.absolute(), variables, folder, "dosbox")) as server:

            def start() -> bool:
                return bool(server.call("session", action="start", program="demo")["status"]["reason"] == "entry")

            start()
            launch = median_time(9, start, lambda: server.call("session", action="stop"))
            server.call("wait_frames", frames=10)
            step = median_time(STEPS, lambda: server.call("step_into")["reason"] == "step")
            whole = {"length": MEGABYTE}
            read = median_time(21, lambda: server.call("read_memory", address="0x100000", **whole)["file_path"])
            search = median_time(21, lambda: server.call("memory_search", text="STORY.DAT", **whole)["matches"])
    print("| Work | Time | Target |\n|---|---|---|")
    for work, seconds, target, most in [
        ("Launch to the entry", launch, "0.5 s", 0.5),
        ("A step", step, f"1.5 times the bare round trip of {1000 * bare:.2f} ms", 1.5 * bare),
        ("1 MiB read", read, "10 ms", 0.01),
        ("1 MiB searched", search, "10 ms", 0.01),
    ]:
        print(f"| {work} | {1000 * seconds:.3g} ms | {target}: {'met' if seconds <= most else '**missed**'} |")


if __name__ == "__main__":
    main()
