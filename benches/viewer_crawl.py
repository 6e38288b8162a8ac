"""Crawls the viewer and the exported site of a project.

Links are followed over plain HTTP. A browser then opens a sample of each kind of page at two widths, one light and
one dark, and reports console errors, requests to other hosts, sideways scrolling and what axe-core finds serious.
"""

import argparse
import html
import random
import re
import sys
import tempfile
from collections import defaultdict, deque
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.error import HTTPError
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import urlopen

from playwright.sync_api import Browser
from viewer_common import browser, export, viewer

LINK = re.compile(r'<(?:a|img|audio|video|link|script)\b[^>]*? (?:href|src)="([^"]*)"')
ID = re.compile(r' id="([^"]*)"')
LINES = re.compile(r"L\d+(-\d+)?")
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter(found => ["serious", "critical"].includes(found.impact))
  .map(found => `${found.id}: ${found.nodes[0].html.slice(0, 120)}`)"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def kind_of(url: str, top: str) -> str:
    rest = unquote(url.removeprefix(top))
    route = re.split(r"[/?]", rest)[0] or "home"
    if not rest.startswith("page?"):
        return route + (" of a rule" if "rule=" in rest else "")
    if "name=git:" in rest:
        return "commit"
    if re.search(r":\d+(-\d+)?$", rest):
        return "lines"
    return "definition" if "#" in rest else {".md": "page", ".canvas": "canvas"}.get(Path(rest).suffix, "source")


def crawl(top: str, starts: list[str], limit: int) -> tuple[dict[str, list[str]], list[str]]:
    """The pages of each kind, up to `limit` of it, and the dead links."""
    waiting = deque((urljoin(top, start), "the start") for start in starts)
    seen = {url for url, _ in waiting}
    fetched: dict[str, int] = defaultdict(int)
    pages: dict[str, list[str]] = defaultdict(list)
    ids: dict[str, set[str]] = {}
    anchors, dead = set(), []
    while waiting:
        url, referrer = waiting.popleft()
        kind = kind_of(url, top)
        fetched[kind] += 1
        if fetched[kind] > limit:
            continue
        try:
            with urlopen(url) as reply:
                content = reply.read()
                if reply.headers.get_content_type() != "text/html":
                    continue
                text = content.decode()
        except HTTPError as error:
            dead.append(f"{error.code} {url} from {referrer}")
            continue
        pages[kind].append(url)
        ids[url] = {html.unescape(found) for found in ID.findall(text)}
        for link in set(LINK.findall(text)):
            if re.match(r"\w+:", link):
                continue
            target, fragment = urldefrag(urljoin(url, html.unescape(link)))
            if not target.startswith(top):
                dead.append(f"outside the site: {target} from {url}")
            elif target not in seen:
                seen.add(target)
                waiting.append((target, url))
            if fragment and not LINES.fullmatch(fragment):
                anchors.add((target, unquote(fragment), url))
    dead += [f"no #{name} in {url} from {source}" for url, name, source in anchors if name not in ids.get(url, {name})]
    print("  followed:", ", ".join(f"{kind} {len(urls)} of {fetched[kind]}" for kind, urls in sorted(pages.items())))
    return pages, dead


def inspect(chromium: Browser, urls: list[str], axe: str) -> list[str]:
    faults: list[str] = []
    page = chromium.new_page()
    hosts = ("127.0.0.1", None)
    page.on(
        "console", lambda message: faults.append(f"{page.url}: {message.text}") if message.type == "error" else None
    )
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("request", lambda sent: faults.append(sent.url) if urlsplit(sent.url).hostname not in hosts else None)
    for url in urls:
        page.goto(url, timeout=120_000)
        page.evaluate(axe)
        for width, theme in ((1280, "light"), (390, "dark")):
            page.set_viewport_size({"width": width, "height": 800})
            page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
            faults += [f"{url} at {width}: {found}" for found in page.evaluate(SERIOUS)]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"{url} at {width}: scrolls sideways")
    page.close()
    return faults


def check(chromium: Browser, top: str, starts: list[str], options: argparse.Namespace) -> int:
    pages, faults = crawl(top, starts, options.limit)
    chance = random.Random(1)
    sample = [url for urls in pages.values() for url in chance.sample(sorted(urls), min(len(urls), options.sample))]
    faults += inspect(chromium, sample, options.axe.read_text())
    print(f"  {sum(map(len, pages.values()))} pages, {len(sample)} of them in the browser: {len(faults)} faults")
    for fault in faults[:40]:
        print("   ", fault)
    return len(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("axe", type=Path, help="axe.min.js, from npm's axe-core")
    parser.add_argument("--question", default="how are errors handled")
    parser.add_argument("--limit", type=int, default=1000, help="the most pages of one kind to follow")
    parser.add_argument("--sample", type=int, default=1, help="how many of each kind the browser opens")
    parser.add_argument("--source", action="store_true", help="export the source too")
    options = parser.parse_args()
    question = "?q=" + options.question.replace(" ", "+")
    with browser() as chromium, tempfile.TemporaryDirectory() as public:
        print("viewer")
        with viewer(options.root) as top:
            faults = check(chromium, top, ["", "search" + question], options)
        print("site")
        export(options.root, Path(public) / "team/wiki", *(["--source"] if options.source else []))
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=public)) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            top = f"http://127.0.0.1:{server.server_port}/team/wiki/"
            faults += check(chromium, top, ["index.html", "search.html" + question], options)
            server.shutdown()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
