"""The two ways to talk to what is measured. Both are blocking and minimal, so that they add little time."""

import json
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import websocket

PATIENCE_S = 60


class McpServer:
    """A server on stdio, which has answered `tools/list` once this is constructed."""

    def __init__(self, program: Path, environment: dict[str, str], folder: Path, target: str = "") -> None:
        self.last_id, self.prefix = 0, target or "ppsspp"
        command = [str(program), *(["--target", target] if target else [])]
        with (folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment, cwd=folder
            )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.request("tools/list")

    def send(self, **message: Any) -> None:
        self.input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.input.flush()

    def request(self, method: str, **params: Any) -> Any:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        for line in self.output:
            reply = json.loads(line)
            if reply.get("id") == self.last_id:
                if "error" in reply:
                    raise RuntimeError(f"{method}: {reply['error']}")
                return reply["result"]
        raise RuntimeError(f"the server ended during {method}")

    def call(self, tool: str, **arguments: Any) -> Any:
        result = self.request("tools/call", name=f"{self.prefix}_{tool}", arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {result['content'][0]['text']}")
        return result["structuredContent"]

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024

    def close(self) -> None:
        self.input.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Debugger:
    """PPSSPP's WebSocket, with the game loaded and stopped at its entry point once this is constructed."""

    def __init__(self, port: int) -> None:
        self.last_ticket = 0
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                url = f"ws://127.0.0.1:{port}/debugger"
                self.link = websocket.create_connection(url, timeout=PATIENCE_S, skip_utf8_validation=True)
                break
            except ConnectionRefusedError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        while not self.ask("game.status")["game"]:
            if time.monotonic() > deadline:
                raise TimeoutError("the game did not load")
            time.sleep(0.05)
        self.await_stop()

    def tell(self, event: str, **fields: Any) -> None:
        self.last_ticket += 1
        self.link.send(json.dumps({"event": event, "ticket": self.last_ticket, **fields}))

    def ask(self, event: str, **fields: Any) -> Any:
        self.tell(event, **fields)
        while True:
            # Without this, a reply that follows a broadcast waits 40 ms for a delayed acknowledgement.
            assert self.link.sock
            self.link.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            reply = self.receive()
            if reply.get("ticket") == self.last_ticket:
                if reply["event"] == "error":
                    raise RuntimeError(f"{event}: {reply['message']}")
                return reply

    def receive(self) -> Any:
        # The library's own joining of fragments takes quadratic time.
        next_frame: Callable[[], Any] = self.link.recv_frame
        frames = [next_frame()]
        while not frames[-1].fin:
            frames.append(next_frame())
        return json.loads(b"".join(frame.data for frame in frames))

    def await_stop(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not self.ask("cpu.status")["stepping"]:
            if time.monotonic() > deadline:
                raise TimeoutError("the CPU did not stop")
