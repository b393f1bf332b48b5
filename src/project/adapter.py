"""Runs a script written for dfx, speaking emuprobe's JSON lines for it."""

from __future__ import annotations

import asyncio
import importlib.util
import inspect
import json
import logging
import os
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Whatever the script prints, from C too, goes to stderr and cannot be taken for a message.
CHANNEL = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)


def send(message: dict[str, Any]) -> None:
    print(json.dumps(message, allow_nan=False), file=CHANNEL, flush=True)


class Refusal(Exception):
    """A fault whose message says it all."""


class ToolError(Exception):
    """A tool call failed. `code` is its error code."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class NoDfxInternals:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name.partition(".")[0] == "ppsspp_dfx_mcp":
            raise Refusal(
                "it imports ppsspp_dfx_mcp, whose internals emuprobe does not have; "
                "reach the emulator with `await ctx.call(tool, args)` instead"
            )


@dataclass(frozen=True)
class Context:
    logger: logging.Logger
    project_root: Path
    addresses: dict[str, Any]
    session_id: str | None
    request_id: str

    async def call(self, tool: str, args: dict[str, Any] | None = None) -> Any:
        send({"call": tool, "arguments": args or {}})
        reply = json.loads(sys.stdin.readline())
        if "error" in reply:
            raise ToolError(reply["error"], reply["code"])
        return reply["result"]


def load(path: str) -> Any:
    sys.meta_path.insert(0, NoDfxInternals)
    sys.path.insert(0, str(Path(path).parent))
    spec = importlib.util.spec_from_file_location("project_script", path)
    if spec is None or spec.loader is None:
        raise Refusal(f"{path} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def with_number_keys(value: Any) -> Any:
    """JSON has made text of the keys that were numbers in the YAML."""
    if isinstance(value, dict):
        return {int(key) if key.isdecimal() else key: with_number_keys(inner) for key, inner in value.items()}
    return [with_number_keys(item) for item in value] if isinstance(value, list) else value


async def serve(request: dict[str, Any]) -> Any:
    names = request["python"]
    module = load(names["path"])
    for key in ("entry", "input_model", "output_model"):
        if not hasattr(module, names[key]):
            raise Refusal(f"the file has no {names[key]}, which the manifest gives as {key}")
    input_model, output_model = getattr(module, names["input_model"]), getattr(module, names["output_model"])
    if request.get("describe"):
        return input_model.model_json_schema()
    given = request["input"]
    if "session_id" in input_model.model_fields and request["session_id"]:
        given.setdefault("session_id", request["session_id"])
    known = {*input_model.model_fields, *(field.alias for field in input_model.model_fields.values())}
    if unknown := sorted(set(given) - known):
        raise Refusal(f"unknown input {unknown}; it takes {list(input_model.model_fields)}")
    try:
        parsed = input_model.model_validate(given)
    except ValueError as error:
        raise Refusal(str(error)) from error
    context = Context(
        logging.getLogger(Path(names["path"]).stem),
        Path(request["project_root"]),
        with_number_keys(request["addresses"]),
        request["session_id"],
        request["request_id"],
    )
    output = getattr(module, names["entry"])(parsed, context)
    if inspect.isawaitable(output):
        output = await output
    if not isinstance(output, output_model):
        raise Refusal(f"it returned {type(output).__name__}, not {names['output_model']}")
    return output.model_dump(mode="json")


def main() -> None:
    logging.basicConfig(level=logging.INFO)
    try:
        send({"output": asyncio.run(serve(json.loads(sys.stdin.readline())))})
    except Refusal as error:
        send({"error": str(error)})
    except ModuleNotFoundError as error:
        send({"error": f"{error} in {sys.executable}; install it there, or set EMUPROBE_PYTHON"})
    except Exception:
        send({"error": traceback.format_exc(limit=-3)})


main()
