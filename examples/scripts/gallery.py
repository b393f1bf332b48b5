"""Pages through a scene and keeps each picture that differs from those before. Needs no packages."""

import json
import sys
from pathlib import Path
from typing import Any


def call(tool: str, **arguments: Any) -> Any:
    print(json.dumps({"call": tool, "arguments": arguments}), flush=True)
    reply = json.loads(sys.stdin.buffer.readline())
    if "error" in reply:
        print(json.dumps({"error": reply["error"]}))
        sys.exit()
    return reply["result"]


def main() -> None:
    given = json.loads(sys.stdin.buffer.readline())["input"]
    files: dict[bytes, str] = {}
    for _ in range(given["pages"]):
        path = call("screenshot")["file_path"]
        files.setdefault(Path(path).read_bytes(), path)
        call("press_button", button=given.get("button", "cross"), duration=2)
        call("wait_frames", frames=10)
    print(json.dumps({"output": {"files": list(files.values())}}))


if __name__ == "__main__":
    main()
