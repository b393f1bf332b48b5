"""The calls that both client checks make: every example of a PSP tool, each on a newly booted game.

`python plan.py FOLDER` makes FOLDER a project and prints the plan as JSON.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any, TypedDict

import yaml

ROOT = Path(__file__).resolve().parents[2]
FERRY = ROOT / "examples/ferry-game"
FERRY_FONT = FERRY / "english/.ppsspp-dfx/formats/font.yaml"


class Call(TypedDict):
    name: str
    arguments: dict[str, Any]
    error: str | None
    """The error code that the call must end in, if any."""


class Plan(TypedDict):
    environment: dict[str, str]
    calls: list[Call]


def call(tool: str, error: str | None = None, /, **arguments: Any) -> Call:
    return {"name": f"ppsspp_{tool}", "arguments": arguments, "error": error}


# What has to happen before a tool's examples can succeed.
PREPARATION = {
    "batch_cancel": [call("batch_step", steps=[{"type": "wait", "frames": 200_000}], background=True)],
    "font": [call("format", action="save", name="font", yaml=FERRY_FONT.read_text(encoding="utf-8"))],
    "patches": [call("write_text", address="0x0880530C", text="Good evening.")],
    "replay": [call("replay", action="begin"), call("press_button", button="cross", duration=2)],
    "sheet": [call("dump_text", file="SCRIPT.BIN", format="csv")],
    "wait_breakpoint": [call("breakpoint", action="set", address="0x08804E10")],
}

# The tools that the example scripts add, and results that are errors.
OTHER_CALLS = [
    call("script_follow_pointers", address="0x088052F8"),
    call("script_gallery", pages=1),
    call("read_memory", "ARGS_INVALID", action="no_such_action"),
    call("get_pc", "SESSION_NOT_FOUND", session_id="no-such-session"),
]


def on_a_new_game(calls: list[Call], image: str = "demo") -> list[Call]:
    boot = [call("session", action="start", iso_path=image), call("wait_frames", frames=10)]
    return [*boot, *calls, call("session", action="stop")]


def make_plan(project: Path) -> Plan:
    scripts, config = ROOT / "examples/scripts", project / ".ppsspp-dfx/config"
    shutil.copytree(scripts, project / "scripts")
    config.mkdir(parents=True)
    shutil.copy(scripts / "scripts.manifest.yaml", config)
    shutil.copy(ROOT / "examples/config/addresses.yaml", config)

    calls = []
    paths = [path for family in ("common", "ppsspp") for path in sorted(ROOT.glob(f"schema/{family}/tools/*.yaml"))]
    # The font is The Night Ferry's, and its description would not fit the demo game after it.
    for path in sorted(paths, key=lambda path: path.stem == "font"):
        tool = path.stem
        # The example of `session` that attaches would reach whatever listens on that port.
        if tool != "session":
            examples = [call(tool, **example) for example in yaml.safe_load(path.read_bytes())["examples"]]
            image = str(FERRY / "ferry.iso") if tool == "font" else "demo"
            calls += on_a_new_game(PREPARATION.get(tool, []) + examples, image)
    environment = {
        "PPSSPP_DFX_TEST_MODE": "fake",
        "PPSSPP_DFX_PROJECT_ROOT": str(project),
        "PPSSPP_DFX_SESSIONS_PATH": str(project / "sessions.json"),
        "PPSSPP_DFX_RATE_LIMIT": "0",
        "PPSSPP_DFX_LOG_LEVEL": "ERROR",
        "EMUPROBE_PYTHON": sys.executable,
    }
    return {"environment": environment, "calls": calls + on_a_new_game(OTHER_CALLS)}


if __name__ == "__main__":
    print(json.dumps(make_plan(Path(sys.argv[1]))))
