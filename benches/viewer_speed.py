"""How long the viewer's pages take to open on flask, on Django and in a generated vault, and how export's time grows.

A page is opened in a browser, in each project by turns, and counts as open when all its parts are there. The first
visits start as soon as each viewer has answered a search, and nothing waits between two visits.
"""

import argparse
import random
import resource
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from viewer_common import browser, export, open_whole, viewer

# For each kind, its page in flask, in Django and in the vault. The two files, and the two definitions, are of like size.
PAGES: dict[str, tuple[str, str, str | None]] = {
    "home": ("", "", ""),
    "page": ("page?name=architecture", "page?name=architecture", "page?name=topic7/note7.md"),
    "folder": ("page?name=src/flask", "page?name=django/db/models", "folder?path=topic7"),
    "file": ("page?name=src/flask/app.py", "page?name=django/forms/models.py", None),
    "definition": (
        "page?name=" + quote("src/flask/app.py#Flask.wsgi_app"),
        "page?name=" + quote("django/core/handlers/base.py#BaseHandler._get_response"),
        None,
    ),
    "map": ("map", "map", "map"),
    "health": ("health", "health", "health"),
    "search": ("search?q=session+cookie", "search?q=session+cookie", "search?q=word17+word230"),
}


def write_vault(root: Path, size: int) -> None:
    """Notes of 300 words with five links each, a hundred to a folder. Early notes are linked to most."""
    chance = random.Random(1)
    (root / ".obsidian").mkdir(parents=True)
    for number in range(size):
        text = f"---\ntags: [tag{number % 40}]\n---\n"
        for section in range(5):
            words = " ".join(f"word{int(20_000 ** chance.random())}" for _ in range(60))
            text += f"\n## Part {section}\n\n{words}. See [[note{int(size * chance.random() ** 2)}]].\n"
        folder = root / f"topic{number % (size // 100)}"
        folder.mkdir(exist_ok=True)
        (folder / f"note{number}.md").write_text(text)


def cells(times: list[float]) -> str:
    """flask's time, and the others against it."""
    flask, *others = times
    return " | ".join([f"{flask:.0f}", *(f"{other / flask:.1f}x" for other in others), *[""] * (2 - len(others))])


def time_pages(roots: list[Path], rounds: int) -> None:
    print("| Page | flask, ms | Django | Vault | First: flask, ms | Django | Vault |\n" + "|---" * 7 + "|")
    with ExitStack() as stack:
        tops = [stack.enter_context(viewer(root)) for root in roots]
        page = stack.enter_context(browser()).new_page()

        def milliseconds(url: str) -> float:
            page.goto("about:blank")
            start = time.perf_counter()
            open_whole(page, url)
            return 1000 * (time.perf_counter() - start)

        # A search waits for the index, whose building would slow the other pages.
        for top in tops:
            milliseconds(top + "search?q=index")
        for kind, paths in PAGES.items():
            urls = [top + path for top, path in zip(tops, paths, strict=True) if path is not None]
            first = [milliseconds(url) for url in urls]
            times = [[milliseconds(url) for url in urls] for _ in range(rounds)]
            medians = [statistics.median(column) for column in zip(*times, strict=True)]
            print(f"| {kind} | {cells(medians)} | {cells(first)} |", flush=True)

        def health_after_edit(note: Path, top: str) -> float:
            note.parent.mkdir(exist_ok=True)
            note.write_text(f"The clock read {time.time_ns()} when this was saved.\n")
            return milliseconds(top + "health")

        edited = [(roots[0] / "wiki/edited.md", tops[0]), (roots[2] / "edited.md", tops[2])]
        flask, vault = (statistics.median(health_after_edit(*each) for _ in range(rounds)) for each in edited)
        print(f"\nHealth at once after an edit: flask {flask:.0f} ms, the vault {vault / flask:.1f}x")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flask", type=Path)
    parser.add_argument("django", type=Path)
    parser.add_argument("--pages", type=int, default=10_000, help="the size of the vault, at least 3,200")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in (options.pages // 4, options.pages // 2, options.pages):
            vault = Path(scratch) / f"vault{size}"
            write_vault(vault, size)
            before = cpu_seconds()
            export(vault, Path(scratch) / f"site{size}")
            seconds = cpu_seconds() - before
            print(f"export of {size} pages: {seconds:.1f} s of CPU, {1000 * seconds / size:.2f} ms a page", flush=True)
        # A page is written into it.
        flask = shutil.copytree(options.flask, Path(scratch) / "flask", symlinks=True)
        time_pages([flask, options.django, vault], options.rounds)


if __name__ == "__main__":
    main()
