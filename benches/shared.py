"""A shared server on loopback, and a light client for it."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
from pathlib import Path
from typing import Any

from common import WIKIC, wikic


class Shared:
    """`wikic serve --http`, in a process group of its own."""

    def __init__(self, root: Path, tokens: Path, flags: list[str], cores: set[int] | None = None) -> None:
        command = [WIKIC, "--root", str(root), "serve", "--http", "0", "--tokens", str(tokens), *flags]
        if cores:
            command = ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]
        with (tokens.parent / f"{root.name}.log").open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, start_new_session=True
            )
        assert self.process.stdout
        announced = self.process.stdout.readline()
        assert announced, f"the server did not start: see {log.name}"
        self.port = int(announced.split("/")[2].split(":")[1])

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(60) == 0

    def kill(self, with_children: bool) -> None:
        """With its children, as when a container ends, any git that it runs dies where it stands."""
        self.process.send_signal(signal.SIGSTOP)
        children: list[int] = []
        for task in Path(f"/proc/{self.process.pid}/task").iterdir():
            children += map(int, (task / "children").read_text().split())
        for child in children if with_children else []:
            try:
                os.killpg(child, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.process.kill()
        self.process.wait()

    def memory_mib(self) -> float:
        """What it has allocated, without the files that it maps."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def new_token(root: Path, tokens: Path, name: str, role: str = "writer") -> str:
    return str(wikic(root, "token", "add", name, "--role", role, "--tokens", str(tokens))["token"])


class Refused(Exception):
    """The server answered, with an error."""


class Client:
    """One connection that stays open. It shares the cores with the server, so it does as little as it can."""

    def __init__(self, port: int, token: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.input = self.socket.makefile("rb")
        self.headers = (
            f"Host: 127.0.0.1\r\nAuthorization: Bearer {token}\r\nUser-Agent: bench\r\n"
            "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        )

    def send(self, start: str, body: str = "") -> Any:
        self.socket.sendall(f"{start} HTTP/1.1\r\n{self.headers}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        status, length = self.input.readline(), None
        while (line := self.input.readline()).strip():
            if line.startswith(b"content-length:"):
                length = int(line[15:])
        reply = self.input.read(length or 0)
        if len(reply) != length:
            raise ConnectionError("the server went away")
        if b" 200 " not in status:
            raise Refused(status + reply)
        return json.loads(reply)

    def call(self, tool: str, **arguments: object) -> str:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        result = self.send("POST /mcp", json.dumps(message))["result"]
        text = str(result["content"][0]["text"])
        if result.get("isError"):
            raise Refused(text)
        return text

    def close(self) -> None:
        self.input.close()
        self.socket.close()
