"""Follows a chain of pointers: each step reads a pointer and adds an offset."""

from typing import Any

from pydantic import BaseModel


class Chain(BaseModel):
    address: str
    offsets: list[int] = [0]


class Trail(BaseModel):
    addresses: list[str]
    text: str


async def run(chain: Chain, ctx: Any) -> Trail:
    addresses = [chain.address]
    for offset in chain.offsets:
        pointer = await ctx.call("read_memory", {"action": "read_u32", "address": addresses[-1]})
        addresses.append(f"0x{pointer['value'] + offset:08X}")
    string = await ctx.call("read_memory", {"action": "read_string", "address": addresses[-1]})
    return Trail(addresses=addresses, text=string["value"])
