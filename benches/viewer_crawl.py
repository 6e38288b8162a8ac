"""Crawls every page of the viewer, and of the exported site, of a project.

Links are followed over plain HTTP. One to an anchor or to lines is checked against the page that it points to. A
browser then opens every one of those pages at a phone's width, and reports console errors, requests to other hosts
and sideways scrolling. The first of each kind is also seen at two widths, one light and one dark, with axe-core.
"""

import argparse
import html
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.error import HTTPError
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import urlopen

from playwright.sync_api import Error
from playwright.sync_api import Page as Tab
from viewer_common import browser, export, open_whole, viewer

LINK = re.compile(r'<(?:a|img|audio|video|link|script)\b[^>]*? (?:href|src)="([^"]*)"')
# A browser asks for some of these only when they come into view.
FOREIGN = re.compile(r'<(?:img|audio|video|link|script)\b[^>]*? (?:href|src)="((?:https?:)?//[^"]*)"')
ID = re.compile(r' id="([^"]*)"')
BLOCK = re.compile(r' data-line="(\d+)"')
# The viewer has the lines in the page's name, and a site in the fragment.
LINES = re.compile(r"(?:%3A(?=.*#cited$)|#L)(\d+)(?:-L?\d+)?(?:#cited)?$")
# The viewer draws a page anew for each link to its lines, so this many of those are opened as well.
OPENED_LINE_LINKS = 200
PHONE = 390
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter(found => ["serious", "critical"].includes(found.impact))
  .map(found => `${found.id}: ${found.nodes[0].html.slice(0, 120)}`)"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def end_headers(self) -> None:
        # As GitHub Pages does.
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()


@dataclass
class Page:
    links: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    # The line on which the last block of its prose starts, or 0.
    last_block: int = 0
    is_html: bool = False
    foreign: list[str] = field(default_factory=list)
    error: int | None = None


def kind_of(url: str, top: str) -> str:
    rest = unquote(url.removeprefix(top))
    route = re.split(r"[/?]", rest)[0] or "home"
    if not rest.startswith("page?"):
        return route + (" of a rule" if "rule=" in rest else "")
    if "name=git:" in rest:
        return "commit"
    if LINES.search(url):
        return "lines"
    return "definition" if "#" in rest else {".md": "page", ".canvas": "canvas"}.get(Path(rest).suffix, "source")


def fetch(url: str) -> Page:
    try:
        with urlopen(url) as reply:
            content = reply.read()
            if reply.headers.get_content_type() != "text/html":
                return Page()
    except HTTPError as error:
        return Page(error=error.code)
    text = content.decode()
    own = (link for link in set(LINK.findall(text)) if not re.match(r"\w+:", link))
    links = {urljoin(url, html.unescape(link)) for link in own}
    ids = {html.unescape(found) for found in ID.findall(text)}
    return Page(links, ids, max(map(int, BLOCK.findall(text)), default=0), is_html=True, foreign=FOREIGN.findall(text))


def page_of(link: str) -> str:
    return urldefrag(LINES.sub("", link)).url


def fault_of(link: str, page: Page) -> str | None:
    if page.error:
        return f"error {page.error}"
    if lines := LINES.search(link):
        # Code has an anchor for each line. In prose, the block that holds the line is marked.
        is_code = "L1" in page.ids
        is_there = f"L{lines[1]}" in page.ids if is_code else page.last_block > 0 or int(lines[1]) == 1
        return None if is_there else "no such line"
    fragment = unquote(urldefrag(link).fragment)
    return "no such anchor" if fragment and page.is_html and fragment not in page.ids else None


def crawl(top: str, starts: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    """The pages of each kind, and the links that are dead or load from another host."""
    referrers = {urljoin(top, start): "the start" for start in starts}
    pages: dict[str, Page] = {}
    with ThreadPoolExecutor(2) as pool:
        while waiting := sorted({page_of(link) for link in referrers if link.startswith(top)} - pages.keys()):
            for url, page in zip(waiting, pool.map(fetch, waiting), strict=True):
                pages[url] = page
                while page.links:
                    referrers.setdefault(page.links.pop(), url)
        to_lines = sorted(link for link in referrers if LINES.search(link))
        opened = random.Random(1).sample(to_lines, min(len(to_lines), OPENED_LINE_LINKS))
        # It shows a line that is hidden in prose, as in a comment, only when asked for it.
        unseen = [link for link in to_lines if link.startswith(top) and fault_of(link, pages[page_of(link)])]
        served = {link for link in opened + unseen if link.endswith("#cited")}
        marked = zip(served, pool.map(fetch, served), strict=True)
        dead = [f"nothing is marked: {link} from {referrers[link]}" for link, page in marked if "cited" not in page.ids]
    for link, referrer in referrers.items():
        if link in served:
            continue
        fault = fault_of(link, pages[page_of(link)]) if link.startswith(top) else "outside the site"
        if fault:
            dead.append(f"{fault}: {link} from {referrer}")

    kinds: dict[str, list[str]] = defaultdict(list)
    for url, page in pages.items():
        dead += [f"loads {address}: {url}" for address in page.foreign]
        if page.is_html:
            kinds[kind_of(url, top)].append(url)
    counts = ", ".join(f"{kind} {len(urls)}" for kind, urls in sorted(kinds.items()))
    print(f"  {len(referrers)} links to {sum(map(len, kinds.values()))} pages: {counts}", flush=True)
    return kinds | {"lines": opened}, dead


@contextmanager
def watched_tab(faults: list[str]) -> Iterator[Tab]:
    """In a browser of its own, since Playwright keeps to one thread."""
    hosts = ("127.0.0.1", None)
    with browser() as chromium:
        tab = chromium.new_page(viewport={"width": PHONE, "height": 800})
        tab.on("console", lambda said: faults.append(f"{tab.url}: {said.text}") if said.type == "error" else None)
        tab.on("pageerror", lambda error: faults.append(f"{tab.url}: {error}"))
        tab.on("request", lambda sent: faults.append(sent.url) if urlsplit(sent.url).hostname not in hosts else None)
        yield tab


def open_each(urls: list[str]) -> list[str]:
    faults: list[str] = []
    with watched_tab(faults) as tab:
        for url in urls:
            try:
                if open_whole(tab, url) > PHONE:
                    faults.append(f"{url} at {PHONE}: scrolls sideways")
            except (AssertionError, Error) as error:
                faults.append(f"{url} does not open: {error}")
    return faults


def run_axe(urls: list[str], axe: str) -> list[str]:
    faults: list[str] = []
    with watched_tab(faults) as tab:
        for url in urls:
            open_whole(tab, url)
            tab.evaluate(axe)
            for width, theme in ((1280, "light"), (PHONE, "dark")):
                tab.set_viewport_size({"width": width, "height": 800})
                tab.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
                faults.extend(f"{url} at {width}: {found}" for found in tab.evaluate(SERIOUS))
                if tab.evaluate("document.documentElement.scrollWidth") > width:
                    faults.append(f"{url} at {width}: scrolls sideways")
    return faults


def check(top: str, starts: list[str], options: argparse.Namespace) -> int:
    start = time.monotonic()
    kinds, faults = crawl(top, starts)
    chance = random.Random(1)
    shuffled = {kind: chance.sample(sorted(urls), len(urls)) for kind, urls in kinds.items()}
    with_axe = [url for urls in shuffled.values() for url in urls[: options.sample]]
    # An address of lines is a page that is there already.
    pages = [url for kind, urls in shuffled.items() if kind != "lines" for url in urls]
    opened = chance.sample(pages, min(len(pages), options.limit))
    with ThreadPoolExecutor(options.tabs + 1) as pool:
        jobs = [pool.submit(open_each, opened[tab :: options.tabs]) for tab in range(options.tabs)]
        jobs.append(pool.submit(run_axe, with_axe, options.axe.read_text()))
        faults += [fault for job in jobs for fault in job.result()]
    seconds = time.monotonic() - start
    print(f"  {len(opened)} of {len(pages)} in the browser, and {len(with_axe)} with axe-core, in {seconds:.0f} s")
    print(f"  {len(faults)} faults", *faults[:40], sep="\n    ", flush=True)
    return len(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("axe", type=Path, help="axe.min.js, from npm's axe-core")
    parser.add_argument("--question", default="how are errors handled")
    parser.add_argument("--sample", type=int, default=1, help="how many of each kind axe-core checks")
    parser.add_argument("--limit", type=int, default=sys.maxsize, help="open only this many pages in the browser")
    parser.add_argument("--tabs", type=int, default=2, help="how many pages are open at a time")
    parser.add_argument("--source", action="store_true", help="export the source too")
    options = parser.parse_args()
    question = "?q=" + options.question.replace(" ", "+")
    with tempfile.TemporaryDirectory() as public:
        print("viewer")
        with viewer(options.root) as top:
            faults = check(top, ["", "search" + question], options)
        print("site")
        export(options.root, Path(public) / "team/wiki", *(["--source"] if options.source else []))
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=public)) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            top = f"http://127.0.0.1:{server.server_port}/team/wiki/"
            faults += check(top, ["index.html", "search.html" + question], options)
            server.shutdown()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
