"""Calls all five tools through the official Python SDK, in the working directory, before and after a wiki is saved."""

import asyncio

from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import TextContent

CALLS: list[tuple[str, dict[str, str], str]] = [
    ("read_index", {}, "Next: query"),
    ("read_page", {"page": "architecture"}, "## Components"),
    ("query", {"question": "return an error"}, ":"),
    ("lint", {}, "0 errors"),
    ("ingest", {"action": "sync"}, "is up to date"),
]


async def main() -> None:
    server = StdioServerParameters(command="wikic", args=["serve", "--root", "."])
    async with Client(stdio_client(server)) as client:
        listed = await client.list_tools()
        assert {tool.name for tool in listed.tools} == {name for name, _, _ in CALLS}
        for name, arguments, expected in CALLS * 2:
            result = await client.call_tool(name, arguments)
            (block,) = result.content
            assert isinstance(block, TextContent) and not result.is_error and expected in block.text, (name, block)
    print("the Python SDK called all five tools")


asyncio.run(main())
