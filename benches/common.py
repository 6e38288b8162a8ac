"""What the benchmarks share: running wikic, and checking repositories out."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

WIKIC = os.environ.get("WIKIC", "wikic")
CODE = {".rs", ".py", ".js", ".ts", ".tsx", ".go", ".java", ".c", ".h", ".cc", ".cs", ".rb", ".php", ".kt", ".swift"}


def wikic(root: Path, *arguments: str, stdin: str = "", environment: dict[str, str] | None = None) -> dict[str, Any]:
    """The JSON that a verb prints. A refusal is returned too, with its `error`."""
    command = [WIKIC, "--json", "--root", str(root), *arguments]
    variables = {**os.environ, **(environment or {})}
    done = subprocess.run(command, input=stdin, env=variables, capture_output=True, text=True, check=False)
    answer: dict[str, Any] = json.loads(done.stdout)
    return answer


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", str(folder), *arguments], capture_output=True, text=True, check=True).stdout


def checkout(clone: Path, commit: str, place: Path) -> Path:
    """A working tree of one commit, which shares the clone's objects."""
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        git(place.parent, "clone", "-q", "--shared", "-n", str(clone.resolve()), place.name)
        # A clone that lacks a large file still checks out all the others.
        subprocess.run(["git", "-C", str(place), "checkout", "-q", "-f", commit], capture_output=True, check=False)
    return place


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]


class Server:
    """An MCP server on standard input and output."""

    def __init__(self, command: list[str], folder: Path, environment: dict[str, str] | None = None) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        self.sent = 0
        client = {"name": "bench", "version": "1"}
        self.hello = self.request(
            "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        )
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method: str, parameters: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdout
        self.sent += 1
        self.send({"id": self.sent, "method": method, "params": parameters})
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == self.sent and "method" not in message:
                result: dict[str, Any] = message["result"]
                return result
        raise RuntimeError("the server ended")

    def call(self, tool: str, **arguments: object) -> str:
        return str(self.request("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"])

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
