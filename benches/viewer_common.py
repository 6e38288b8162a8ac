"""What the viewer's benchmarks share: a running viewer, an exported site, and a browser."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import WIKIC
from playwright.sync_api import Browser, Page, sync_playwright

# Playwright's own waiting looks again only every half second.
FINISHED = """new Promise(done => {
  const look = () => document.body.dataset.version === "unfinished" || done();
  new MutationObserver(look).observe(document.body, {attributes: true});
  look();
})"""


@contextmanager
def viewer(root: Path) -> Iterator[str]:
    """The address of a viewer of `root`."""
    command = [WIKIC, "--root", str(root), "view", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield next(word for word in process.stdout.readline().split() if word.startswith("http"))
        finally:
            process.kill()


def export(root: Path, site: Path, *options: str) -> None:
    subprocess.run([WIKIC, "--root", str(root), "export", str(site), *options], check=True, stdout=subprocess.DEVNULL)


def open_whole(page: Page, url: str) -> None:
    """Returns as soon as the page has all its parts."""
    reply = page.goto(url, timeout=300_000)
    assert reply and reply.ok, url
    page.evaluate(FINISHED)


@contextmanager
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
