"""Runs the Action's own steps in a Cargo workspace, against a bare remote and a mock of GitHub on loopback.

It works in the working directory. `gh` is a stand-in, and so is `cargo install`: the real Cargo only says where it
would build.
"""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

SOURCE, HERE = Path(__file__).resolve().parents[1], Path.cwd()
CHECKOUT, TEMP, STAND_INS = HERE / "checkout", HERE / "temp", HERE / "stand-ins"
ACTION = yaml.safe_load((SOURCE / "action.yml").read_text())
WIKIC, CARGO = shutil.which("wikic"), shutil.which("cargo")
TOKEN = "the-input"
FILES = {
    "Cargo.toml": '[workspace]\nmembers = []\nresolver = "2"\n',
    # No such toolchain can be installed, so any use of this file fails.
    "rust-toolchain.toml": '[toolchain]\npath = "/no/such/toolchain"\n',
    "shop/tax.py": "def vat(net):\n    return net * 0.2\n",
}
PROGRAMS = {
    "gh": f'[ "$2" = list ] && exec cat {HERE}/open\necho 1 >{HERE}/open; echo "$2" >>{HERE}/gh.log',
    "cargo": f'{CARGO} locate-project --workspace --message-format plain >{HERE}/built\nln -s {WIKIC} "$6/bin"',
}
assets: dict[str, bytes] = {}


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if "/releases/" in self.path:
            return self.reply(200 if self.path in assets else 404, assets.get(self.path, b""))
        expected = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if self.headers.get_all("Authorization") != [f"Basic {expected}"]:
            return self.reply(403, b"")
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(HERE),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "action",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.check_output(["git", "http-backend"], input=request, env=os.environ | variables)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)
        return None

    do_POST = do_GET

    def reply(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), GitHub)
ADDRESS = f"http://127.0.0.1:{server.server_port}"


def shell(command: str) -> str:
    return subprocess.check_output(["bash", "-ec", command], cwd=CHECKOUT, text=True)


def evaluate(expression: str, context: dict[str, str]) -> str | bool:
    """Enough of GitHub's expressions for this action: names, texts, comparisons, `&&` and `||`."""

    def operand(text: str) -> str | bool:
        if match := re.fullmatch(r"(\S+) ([=!])= '(.*)'", text):
            return (operand(match[1]) == match[3]) == (match[2] == "=")
        return text[1:-1] if text.startswith("'") else context.get(text, "")

    value: str | bool = ""
    for alternative in expression.split(" || "):
        values = [operand(text) for text in alternative.split(" && ")]
        if value := next((it for it in values if not it), values[-1]):
            break
    return value


def run_action(**inputs: str) -> tuple[int, str]:
    shutil.rmtree(TEMP, ignore_errors=True)
    TEMP.mkdir()
    (TEMP / "path").touch()
    (HERE / "built").unlink(missing_ok=True)
    given = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
    given |= {"repository": "owner/wikic", "release": "v1.0.0", "token": TOKEN} | inputs
    context = {f"inputs.{name}": value for name, value in given.items()}
    # The wikic of the other checks is left off PATH.
    path = [str(STAND_INS), *(it for it in os.get_exec_path() if not Path(it, "wikic").exists())]
    log = ""
    for step in ACTION["runs"]["steps"]:
        if "run" not in step or ("if" in step and not evaluate(step["if"], context)):
            continue
        (TEMP / "output").write_text("")
        environment = {name: str(evaluate(value[4:-3], context)) for name, value in step.get("env", {}).items()}
        environment |= {
            "PATH": ":".join([*(TEMP / "path").read_text().splitlines(), *path]),
            "RUNNER_TEMP": str(TEMP),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
            "GITHUB_SERVER_URL": ADDRESS,
            "GITHUB_ACTION_PATH": str(CHECKOUT / ".wikic-action"),
            "GITHUB_OUTPUT": str(TEMP / "output"),
            "GITHUB_PATH": str(TEMP / "path"),
        }
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(
            command, cwd=CHECKOUT, env=os.environ | environment, capture_output=True, text=True, check=False
        )
        log += done.stdout + done.stderr
        if done.returncode:
            return done.returncode, log
        for line in (TEMP / "output").read_text().splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{name}"] = value
    return 0, log


def prepare() -> None:
    for name, text in FILES.items():
        (CHECKOUT / name).parent.mkdir(parents=True, exist_ok=True)
        (CHECKOUT / name).write_text(text)
    STAND_INS.mkdir()
    for name, text in PROGRAMS.items():
        (STAND_INS / name).write_text(f"#!/bin/sh -e\n{text}\n")
        (STAND_INS / name).chmod(0o755)
    (HERE / "open").touch()
    shell(f"""
        git init -q -b main; git config user.name Test; git config user.email test@example.com
        printf 'Tax is a fifth.[^1]\\n\\n[^1]: shop/tax.py#vat' | wikic ingest write concepts/tax >/dev/null
        git add .; git commit -qm Start; git clone -q --bare . ../origin.git
        echo 'def ship(): pass' >shop/ship.py; git add .; git commit -qm Ship
        git remote add origin {ADDRESS}/origin.git
        git config http.{ADDRESS}/.extraheader 'Authorization: Basic of-the-checkout'
        git init -q .wikic-action; cp -R {SOURCE}/{{Cargo.*,README.md,src,scripts}} .wikic-action
    """)


def publish_release() -> str:
    """The archive holds a script that starts wikic, since packing the program would take minutes."""
    program, archive = f'#!/bin/sh\nexec {WIKIC} "$@"\n'.encode(), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:xz") as tar:
        member = tarfile.TarInfo("wikic")
        member.size, member.mode = len(program), 0o755
        tar.addfile(member, io.BytesIO(program))
    name = "wikic-x86_64-unknown-linux-gnu.tar.xz"
    path = f"/owner/wikic/releases/download/v1.0.0/{name}"
    assets[path] = archive.getvalue()
    assets[f"{path}.sha256"] = f"{hashlib.sha256(assets[path]).hexdigest()}  {name}\n".encode()
    return path


def main() -> None:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    prepare()
    archive = publish_release()

    code, log = run_action()
    assert code == 0 and not (HERE / "built").exists(), log
    pushed = shell("git -C ../origin.git diff --name-only main wikic/update")
    assert "wiki/components/shop.md" in pushed and "action" not in pushed and "src" not in pushed, pushed
    shell("git checkout -qf main")
    code, log = run_action()
    assert code == 0 and "pull request is up to date" in log and (HERE / "gh.log").read_text() == "create\n", log
    print("A release is downloaded, and one pull request is pushed with the token of the input")

    shell("git checkout -qf main")
    for release in ["main", "v2.0.0"]:
        code, log = run_action(release=release, pages="true")
        assert code == 0 and (TEMP / "wikic-site/index.html").exists(), log
        assert Path((HERE / "built").read_text().strip()).is_relative_to(TEMP)
    print("With no release, Cargo works outside the user's workspace and toolchain; the site is exported")

    shell("sed -i s/0.2/0.3/ shop/tax.py")
    code, log = run_action(since="HEAD")
    assert code == 1 and "::error file=" in log, log
    print("A stale statement is annotated")

    assets[archive] += b"\0"
    code, log = run_action()
    assert code == 1 and "does not match its checksum" in log and not (TEMP / "wikic/bin/wikic").exists(), log
    print("A damaged archive is refused")


main()
