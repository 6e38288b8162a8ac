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
  const look = () => document.body.dataset.version === "unfinished" || done(document.documentElement.scrollWidth);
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


def open_whole(page: Page, url: str) -> int:
    """Returns the page's width, as soon as it has all its parts."""
    reply = page.goto(url, timeout=300_000)
    assert reply and reply.ok, url
    return int(page.evaluate(FINISHED))


@contextmanager
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        # A page costs the shell half as much as the whole browser, and less again if each gets no new frame.
        programs = map(shutil.which, ["chromium-headless-shell", "chromium", "google-chrome"])
        flags = ["--disable-gpu", "--disable-features=RenderDocument"]
        yield playwright.chromium.launch(executable_path=next(filter(None, programs)), args=flags)
