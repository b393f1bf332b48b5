"""Calls every tool through the official Python client, which checks each result against the tool's output schema.

Usage: python python_client.py EMUPROBE
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import TextContent
from plan import Plan, make_plan


async def find_faults(program: str, plan: Plan) -> list[str]:
    server = StdioServerParameters(command=program, env=plan["environment"])
    async with Client(server, read_timeout_seconds=60) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}
        planned = {call["name"] for call in plan["calls"] if call["error"] is None}
        faults = [f"{name} is not both listed and called" for name in sorted(listed ^ planned)]
        for call in plan["calls"]:
            result = await client.call_tool(call["name"], call["arguments"])
            text = "".join(block.text for block in result.content if isinstance(block, TextContent))
            if (text[1:].partition("]")[0] if result.is_error else None) != call["error"]:
                faults.append(f"{call}: {text}")
    print(f"Python client: {len(listed)} tools, {len(plan['calls'])} calls, {len(faults)} faults")
    return faults


def main() -> None:
    with tempfile.TemporaryDirectory() as project:
        faults = asyncio.run(find_faults(sys.argv[1], make_plan(Path(project))))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
