"""A project of a check's own, its viewer, and a browser's tab."""

import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import Browser, Locator, Request, expect


class Session:
    def __init__(self, browser: Browser, root: Path, example: Path, shots: Path) -> None:
        self.root, self.example, self.shots = root, example, shots
        self.address = ""
        self.viewer: subprocess.Popen[str] | None = None
        # What no page may do: fail, break its policy, or reach another host.
        self.faults: list[str] = []
        self.page = browser.new_page(viewport={"width": 1100, "height": 640})
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda message: self.faults.append(message.text) if message.type == "error" else None)
        self.page.on("request", self.note)
        self.main = self.page.locator("main")
        root.mkdir()

    def note(self, request: Request) -> None:
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            self.faults.append(request.url)

    def copy_example(self) -> None:
        shutil.copytree(self.example, self.root, dirs_exist_ok=True)
        self.git("init", "-b", "main")
        self.commit("Start")

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def replace(self, name: str, old: str, new: str) -> None:
        text = (self.root / name).read_text()
        assert old in text, f"{name} lacks {old}"
        self.write({name: text.replace(old, new, 1)})

    def git(self, *arguments: str) -> None:
        identity = ["-c", "user.name=Check", "-c", "user.email=check@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self, subject: str) -> None:
        self.git("add", "-A")
        self.git("commit", "-m", subject)

    def wikic(self, *arguments: str) -> str:
        command = ["wikic", "--root", str(self.root), *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def start(self) -> None:
        """On the port that it had before, if any."""
        port = str(urlsplit(self.address).port or 0)
        command = ["wikic", "--root", str(self.root), "view", "--port", port]
        self.viewer = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.viewer.stdout
        self.address = next(word for word in self.viewer.stdout.readline().split() if word.startswith("http"))

    def stop(self) -> None:
        if self.viewer:
            self.viewer.kill()
            self.viewer.communicate()
            self.viewer = None

    def close(self) -> None:
        self.page.close()
        self.stop()

    def visit(self, path: str) -> None:
        if not self.viewer:
            self.start()
        self.page.goto(self.address + path)

    def open(self, name: str) -> None:
        self.visit(f"page?name={quote(name)}")

    def link(self, name: str) -> Locator:
        return self.main.get_by_role("link", name=name, exact=True).first

    def section(self, heading: str) -> Locator:
        return self.main.locator(f"section:has(> h2:text-is('{heading}'))")

    def ask(self, question: str) -> None:
        self.page.keyboard.press("/")
        self.page.keyboard.type(question)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url("**/search*")

    def expect_marked(self, text: str, selector: str = "#cited") -> None:
        expect(self.page.locator(selector).first).to_contain_text(text)
        expect(self.page.locator(selector).first).to_be_in_viewport()


def filler(paragraphs: int) -> str:
    """Enough text to push what follows out of view."""
    return "".join(f"Paragraph {number} only takes room.\n\n" for number in range(paragraphs))
