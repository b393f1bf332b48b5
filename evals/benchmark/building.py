"""A build at a retail disc's size, beside a plain copy, cricodecs and xdelta3. It needs Linux and 12 GB of disk."""

import argparse
import filecmp
import json
import os
import random
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cricodecs
from connections import McpServer

ROOT = Path(__file__).resolve().parents[2]
SECTOR = 2048
MEGABYTE = 10**6
SCRIPTS, LINES_EACH = 500, 100
RUNS = 3
TABLE = "files: DATA.CPK/script/*\nencoding: cp932\ntable: {start: 4, count: u32 at 0, offset: u32}\n"
WORDS = "the a ship harbour night wind light comes goes home sea far never again you and I will to of".split()


def script(chance: random.Random) -> bytes:
    kana = [chr(code) for code in range(ord("ぁ"), ord("ん"))]
    lines = ["".join(chance.choices(kana, k=chance.randint(8, 30))).encode("cp932") + b"\0" for _ in range(LINES_EACH)]
    offsets = [4 + 4 * LINES_EACH + sum(map(len, lines[:index])) for index in range(LINES_EACH)]
    return struct.pack(f"<{1 + LINES_EACH}I", LINES_EACH, *offsets) + b"".join(lines)


def write_disc(path: Path, files: dict[str, Path]) -> None:
    """The demo disc, with these files after its own."""
    head = bytearray((ROOT / "examples/demo-game/demo.iso").read_bytes())
    record = head.index(b"CHART.BIN") - 33
    while head[record]:
        record += head[record]
    with path.open("wb") as image:
        image.seek(len(head))
        for name, source in files.items():
            extent = b"".join(
                struct.pack("<I", n) + struct.pack(">I", n) for n in (image.tell() // SECTOR, source.stat().st_size)
            )
            entry = b"\0" + extent + bytes(14) + bytes([len(name)]) + name.encode() + bytes(1 - len(name) % 2)
            head[record : record + 1 + len(entry)] = bytes([1 + len(entry)]) + entry
            record += 1 + len(entry)
            with source.open("rb") as content:
                shutil.copyfileobj(content, image)
            image.write(bytes(-image.tell() % SECTOR))
        image.seek(0)
        image.write(head)


def serve(program: Path, folder: Path) -> McpServer:
    environment = {
        **os.environ,
        "PPSSPP_DFX_PROJECT_ROOT": str(folder),
        "PPSSPP_DFX_SESSIONS_PATH": str(folder / "s.json"),
    }
    server = McpServer(program, environment, folder)
    server.call("session", action="open", iso_path="game.iso")
    return server


def timed(work: Callable[[], Any], prepare: Callable[[], Any] = lambda: None, runs: int = RUNS) -> float:
    seconds = []
    for _ in range(runs):
        prepare()
        os.sync()
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def translate(program: Path, folder: Path) -> Path:
    chance = random.Random(2)
    server = serve(program, folder)
    server.call("format", action="save", name="script", yaml=TABLE)
    path = Path(server.call("dump_text", file="DATA.CPK/script", format="json")["file_path"])
    sheet = json.loads(path.read_bytes())
    for entry in sheet["entries"]:
        entry["translation"] = " ".join(f"{word}{chance.randrange(99)}" for word in chance.choices(WORDS, k=18))
    path.write_text(json.dumps(sheet))
    assert server.call("write_text", dump=str(path))["count"] == SCRIPTS * LINES_EACH
    server.close()
    return path


def large_build(program: Path, folder: Path, order: list[str], parts: Path) -> None:
    disc, built, output = folder / "game.iso", folder / "built.iso", folder / ".ppsspp-dfx/output"
    write_disc(disc, {name: parts / name for name in order})
    sheet = translate(program, folder)
    peaks, reports = [], []

    def build() -> None:
        command: list[str | Path] = ["/usr/bin/time", "-f", "%M", program, "build", disc, "-o", built]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        peaks.append(int(done.stderr.split()[-1]) * 1024 / MEGABYTE)
        reports.append(done.stdout)

    def forget(*kinds: str) -> None:
        built.unlink(missing_ok=True)
        for kind in kinds:
            shutil.rmtree(output / kind, ignore_errors=True)

    def edit_one_line() -> None:
        forget()
        sheet.write_text(sheet.read_text().replace('"translation": "', '"translation": "Well, ', 1))

    copy = timed(lambda: subprocess.run(["cp", "--reflink=never", disc, built], check=True), forget)
    print(f"\n{' before '.join(order)}; a plain copy takes {copy:.2f} s\n")
    print("| Build | Time | Times the copy | Packed | Memory |\n|---|---|---|---|---|")
    for name, prepare in [
        ("In a fresh clone", lambda: forget("seen", "packed")),
        ("With the original's checksum known", lambda: forget("packed")),
        ("Again", forget),
        ("After an edit to one line", edit_one_line),
    ]:
        seconds = timed(build, prepare)
        print(
            f"| {name} | {seconds:.2f} s | {seconds / copy:.2f} | {reports[-1].split()[3]} | {peaks[-1]:.0f} MB |",
            flush=True,
        )

    ours, theirs, applied = folder / "built.xdelta", folder / "theirs.xdelta", folder / "applied.iso"
    subprocess.run(["xdelta3", "-d", "-s", disc, ours, applied], check=True)
    assert filecmp.cmp(applied, built, shallow=False)
    applied.unlink()
    encoding = timed(lambda: subprocess.run(["xdelta3", "-e", "-f", "-s", disc, built, theirs], check=True), runs=1)
    sizes = [path.stat().st_size / MEGABYTE for path in (built, ours, theirs)]
    print(f"\nThe disc has {sizes[0]:.0f} MB and our patch {sizes[1]:.1f}.")
    print(f"xdelta3 -e takes {encoding:.1f} s for {sizes[2]:.1f} MB.")


def crilayla(program: Path, folder: Path, name: str, plain: bytes) -> None:
    """Our times are those of whole calls, with their files. Each packing is of new bytes, since we cache."""

    def packed_by_them(data: bytes) -> bytes:
        archive = cricodecs.cpk.create()
        archive.add_bytes(data, "member", True)
        return bytes(archive.save_bytes())

    (folder / "DATA.CPK").write_bytes(packed_by_them(plain))
    write_disc(folder / "game.iso", {"DATA.CPK": folder / "DATA.CPK"})
    server = serve(program, folder)
    source = folder / "member"
    source.write_bytes(plain)
    server.call("disc", action="replace", path="DATA.CPK/member", source="member")
    read = {"action": "read_u32", "file": "DATA.CPK/member", "address": "0"}
    their_size = server.call("disc", action="list", path="DATA.CPK")["files"][0]["stored_size"]
    build = {"action": "build", "output": "built.iso"}
    our_packing = timed(lambda: server.call("patches", **build), lambda: source.write_bytes(os.urandom(8) + plain[8:]))
    server.call("patches", action="undo")
    our_unpacking = timed(lambda: server.call("read_memory", **read))
    server.call("session", action="stop")
    server.call("session", action="open", iso_path=".ppsspp-dfx/output/discs/built.iso")
    our_size = server.call("disc", action="list", path="DATA.CPK")["files"][0]["stored_size"]
    ours = server.call("disc", action="extract", path="DATA.CPK")["file_path"]
    assert bytes(cricodecs.cpk.load(ours).file_bytes(0)) == source.read_bytes()
    server.close()
    their_packing = timed(lambda: packed_by_them(plain))
    their_unpacking = timed(lambda: cricodecs.cpk.load(str(folder / "DATA.CPK")).file_bytes(0))
    print(
        f"| {name} | {len(plain):,} | {our_size:,} | {their_size:,} | {our_packing:.3f} s | {their_packing:.3f} s "
        f"| {our_unpacking:.3f} s | {their_unpacking:.3f} s |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/emuprobe")
    parser.add_argument("--only-crilayla", action="store_true")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    chance = random.Random(1)
    scripts = [script(chance) for _ in range(SCRIPTS)]
    sources = b"".join(path.read_bytes() for path in sorted((ROOT / "src").rglob("*.rs")))
    print(
        "| CRILAYLA of | Bytes | Ours | cricodecs' | We pack | It packs | We unpack | It unpacks |\n" + "|---" * 8 + "|"
    )
    for name, plain in [("Scripts", b"".join(scripts)), ("Source code", sources), ("A program", program.read_bytes())]:
        with tempfile.TemporaryDirectory() as folder:
            crilayla(program, Path(folder), name, plain)
    if arguments.only_crilayla:
        return
    with tempfile.TemporaryDirectory() as temporary:
        parts = Path(temporary)
        archive = cricodecs.cpk.create()
        for number, content in enumerate(scripts):
            archive.add_bytes(content, f"script/{number:03}.bin", True)
        for number in range(1000):
            archive.add_bytes(chance.randbytes(MEGABYTE), f"voice/{number:03}.at3", False)
        archive.save(str(parts / "DATA.CPK"))
        (parts / "MOVIE.PMF").write_bytes(b"".join(chance.randbytes(MEGABYTE) for _ in range(700)))
        for order in (["MOVIE.PMF", "DATA.CPK"], ["DATA.CPK", "MOVIE.PMF"]):
            with tempfile.TemporaryDirectory() as folder:
                large_build(program, Path(folder), order, parts)


if __name__ == "__main__":
    main()
