"""Real clients read and write over HTTP, on a shared server for the working directory.

They are the official Python and TypeScript SDKs, and Claude Code, Codex and Gemini CLI after `wikic install --url`.
"""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from mcp.types import TextContent
from scripted_model import Call, received, start

QUESTION = "what did Bo note?"


def run(*command: str, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=environment, input="", capture_output=True, text=True, timeout=180, check=False)
    assert done.returncode == 0, (command[0], done.stdout[-900:], done.stderr[-900:])
    return done.stdout


def remembering(fact: str) -> dict[str, object]:
    return {"action": "remember", "content": fact, "force": True}


def report(client: str, fact: str, answer: str) -> None:
    """The answer to the question must have the fact, and git its author and agent."""
    assert re.search(rf"- Bo, [^\n]*?{fact}", answer), (client, answer[-900:])
    author, agent = run("git", "log", "-1", "--format=%an|%(trailers:key=Agent,valueonly)").strip().split("|")
    assert author == "Bo" and agent, (author, agent)
    print(f"{client} wrote and read back, as Bo with {agent}", flush=True)


async def python_sdk(url: str, token: str, mode: str) -> None:
    fact = f"Python speaks in {mode} mode."
    http = create_mcp_http_client(headers={"Authorization": f"Bearer {token}"})
    async with http, Client(streamable_http_client(url, http_client=http), mode=mode) as client:
        assert len((await client.list_tools()).tools) == 5
        await client.call_tool("ingest", remembering(fact))
        (block,) = (await client.call_tool("query", {"question": QUESTION})).content
        assert isinstance(block, TextContent)
        report(f"the Python SDK ({mode})", fact, block.text)


steps: list[Call] = []


def script(request: str) -> Call | None:
    """Makes the next of `steps`, by the name under which the client offers its tool."""
    offered = re.search(rf'"name": ?"([\w-]*{steps[0].tool})"', request) if steps else None
    return Call(offered[1], steps.pop(0).arguments, namespace="mcp__wikic_team") if offered else None


def main() -> None:
    environment = start(script)
    run("git", "init", "-q")
    token = run("wikic", "token", "add", "Bo", "--role", "writer").split()[0]
    environment["WIKIC_TOKEN"] = token
    server = subprocess.Popen(["wikic", "serve", "--http", "0", "--commit"], stdout=subprocess.PIPE, text=True)
    try:
        assert server.stdout
        url = f"http://{server.stdout.readline().split('/')[2]}/mcp"
        for mode in ["legacy", "auto"]:
            asyncio.run(python_sdk(url, token, mode))
        fact, program = "TypeScript has types.", str(Path(__file__).with_suffix(".cjs"))
        node = {**os.environ, "NODE_PATH": sys.argv[1], "WIKIC_TOKEN": token}
        report("the TypeScript SDK", fact, run("node", program, url, fact, QUESTION, environment=node))

        run("wikic", "install", "claude-code", "codex", "gemini", "--url", url)
        approve = 'mcp_servers.wikic-team.default_tools_approval_mode="approve"'
        for command in [
            ["claude", "-p", "Go.", "--allowedTools", "mcp__wikic-team"],
            ["codex", "exec", "-c", approve, "Go."],
            ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "Go."],
        ]:
            received.clear()
            fact = f"An agent named {command[0]} was here."
            steps[:] = [Call("ingest", remembering(fact)), Call("query", {"question": QUESTION})]
            run(*command, environment=environment)
            report(command[0], fact, received[-1])
    finally:
        server.terminate()
        assert server.wait(30) == 0


main()
