"""Installs wikic in an empty home, and has the real Claude Code use it on the project in the working directory.

Usage: check_packages.py FOLDER WAY. FOLDER holds what pack.py made, or for the way `cargo` what `cargo install` did.
"""

import json
import platform
import shutil
import subprocess
import sys
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scripted_model import Call, received, start

PACKAGES, WAY = Path(sys.argv[1]), sys.argv[2]
HOME = Path.home()
ARCHIVE = f"wikic-{platform.machine()}-unknown-linux-gnu.tar.xz"
FROM_FOLDER = '--no-index --find-links "$PACKAGES"'
# What installs it, and how it is then run.
WAYS = {
    "npm": ("npm install --global --prefix ~/.local wikic-cli", "wikic"),
    "npx": ("true", "npx --yes wikic-cli"),
    "pip": (f"python3 -m pip install --user --break-system-packages {FROM_FOLDER} wikic", "wikic"),
    "uv": (f"uv tool install {FROM_FOLDER} wikic", "wikic"),
    "uvx": ("true", f"uvx {FROM_FOLDER} wikic"),
    "archive": (
        f'cd "$PACKAGES"; sha256sum -c {ARCHIVE}.sha256; mkdir -p ~/.local/bin; tar -xf {ARCHIVE} -C ~/.local/bin wikic',
        "wikic",
    ),
    "cargo": ('mkdir -p ~/.local/bin; cp "$PACKAGES/bin/wikic" ~/.local/bin', "wikic"),
}
FROM_HOOK = "wikic: the root index"
PROMPT = "Check the wiki."


class Registry(BaseHTTPRequestHandler):
    """As much of npm's registry as an install needs."""

    def do_GET(self) -> None:
        name = self.path[1:]
        if name.endswith(".tgz"):
            return self.reply(200, (PACKAGES / name).read_bytes())
        tarball = next(PACKAGES.glob(f"{name}-[0-9]*.tgz"), None)
        if not tarball:
            return self.reply(404, b"{}")
        with tarfile.open(tarball) as tar:
            file = next(tar.extractfile(member) for member in tar if member.name == "package/package.json")
            assert file
            manifest = json.load(file)
        manifest["dist"] = {"tarball": f"http://{self.headers['Host']}/{tarball.name}"}
        version = manifest["version"]
        listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
        return self.reply(200, json.dumps(listing).encode())

    def reply(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def script(request: str) -> Call | None:
    offers_tools = PROMPT in request and json.loads(request).get("tools")
    return Call("mcp__wikic__read_index") if offers_tools and "tool_result" not in request else None


def tool_results(request: str) -> list[str]:
    contents = [message["content"] for message in json.loads(request)["messages"]]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return [json.dumps(block["content"]) for block in blocks if block["type"] == "tool_result"]


def main() -> None:
    environment = start(script)
    registry = ThreadingHTTPServer(("127.0.0.1", 0), Registry)
    threading.Thread(target=registry.serve_forever, daemon=True).start()
    environment |= {
        "PACKAGES": str(PACKAGES),
        "npm_config_registry": f"http://127.0.0.1:{registry.server_port}",
        "npm_config_audit": "false",
        "WIKIC_PATIENCE_MS": "9000",
    }

    def run(*command: str) -> str:
        done = subprocess.run(
            command, env=environment, input="", capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, (command, done.stdout[-900:], done.stderr[-900:])
        return done.stdout

    assert not shutil.which("cargo") and not shutil.which("wikic"), "neither may be in /usr/bin"
    started = time.monotonic()
    installer, wikic = WAYS[WAY]
    output = run("bash", "-ec", f"({installer}); {wikic} install claude-code")
    seconds = time.monotonic() - started
    assert seconds < 60 and "Note:" not in output, (seconds, output)
    run("bash", "-c", f"{wikic} init")

    for cache in [".npm", ".cache/pip", ".cache/uv"]:
        shutil.rmtree(HOME / cache, ignore_errors=True)
    program = shutil.which("wikic")
    assert program and Path(program).read_bytes().startswith(b"\x7fELF"), "hooks must start the program itself"
    output = run("claude", "-p", PROMPT)
    last = [request for request in received if PROMPT in request][-1]
    assert FROM_HOOK in last, output
    assert any("Next: query(" in result for result in tool_results(last)), tool_results(last)
    print(f"{WAY}: installed in {seconds:.1f} s; with its caches gone, Claude Code got a hook's text and a tool's")


main()
