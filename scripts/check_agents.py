"""Has the real Claude Code, Codex and Gemini CLI call `read_index` in the working directory, after `wikic install`.

Their model is a script on loopback. Run this in a network namespace of its own, with a scratch home.
"""

import fcntl
import json
import os
import re
import socket
import struct
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ANSWER = "Next: query("
SET_INTERFACE_FLAGS, UP = 0x8914, 0x41

Event = dict[str, Any]
received: list[str] = []


def anthropic(tool: str | None) -> list[Event]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    block = {"type": "tool_use", "id": "t1", "name": tool, "input": {}} if tool else {"type": "text", "text": "done"}
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(tool: str | None) -> list[Event]:
    call: Event = {"type": "function_call", "call_id": "c1", "name": tool, "arguments": "{}"}
    if tool == "read_index":
        call["namespace"] = "mcp__wikic"
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    return [
        {"type": "response.output_item.done", "item": call if tool else said},
        {"type": "response.completed", "response": {"id": "r1"}},
    ]


def gemini(tool: str | None) -> list[Event]:
    part = {"functionCall": {"name": tool, "args": {}}} if tool else {"text": "done"}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        received.append(body)
        offered = re.search(r'"name": ?"(\w*read_index)"', body)
        tool = offered[1] if offered and ANSWER not in body and len(received) < 8 else None
        script = anthropic if "/messages" in self.path else openai if "/responses" in self.path else gemini
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in script(tool):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, home = f"http://127.0.0.1:{server.server_port}", Path.home()
    settings = {
        ".codex/config.toml": f'model = "m"\nmodel_provider = "p"\n[analytics]\nenabled = false\n[model_providers.p]\nname = "p"\nbase_url = "{address}"\n'
        f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n',
        ".gemini/settings.json": json.dumps(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False},
            }
        ),
    }
    for name, text in settings.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    environment = {
        **os.environ,
        "ANTHROPIC_BASE_URL": address,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "GOOGLE_GEMINI_BASE_URL": address,
        "GEMINI_API_KEY": "dummy",
    }
    clients = [
        ["claude", "-p", "Read the index.", "--allowedTools", "mcp__wikic__read_index"],
        ["codex", "exec", "--skip-git-repo-check", "Read the index."],
        ["gemini", "-m", "gemini-2.5-flash", "--allowed-tools", "mcp_wikic_read_index", "-p", "Read the index."],
    ]
    subprocess.run(["wikic", "install", "claude-code", "codex", "gemini"], check=True, capture_output=True)
    for state in ["no wiki", "a saved wiki"]:
        for command in clients:
            received.clear()
            done = subprocess.run(
                command, env=environment, input="", capture_output=True, text=True, timeout=120, check=False
            )
            assert any(ANSWER in body for body in received), (command[0], done.stdout[-900:], done.stderr[-900:])
            print(f"{command[0]} received the root index, with {state}", flush=True)
        subprocess.run(["wikic", "init"], check=True, capture_output=True)


main()
