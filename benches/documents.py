"""Converts the documents in a folder, beside markitdown. Usage: documents.py SCRATCH FOLDER ...

"Words" is the share of the other text's distinct words that ours has; "order" is the share of its pairs of
adjacent words. A `source.html` with an `expected.html` beside it is compared with that instead.
markitdown's texts are kept in SCRATCH.
"""

from __future__ import annotations

import html
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from statistics import median

from common import wikic


def ours(root: Path, file: Path) -> tuple[str, str]:
    """The text, or else the cause of the refusal."""
    shutil.rmtree(root, ignore_errors=True)
    (root / "raw").mkdir(parents=True)
    shutil.copy(file, root / "raw")
    text, cursor = "", "0"
    while cursor:
        answer = wikic(root, "read-page", f"raw/{file.name}", "--budget", "9000", "--cursor", cursor)
        if "error" in answer:
            return "", answer["error"].split("is not read: ")[-1]
        text, cursor = text + re.sub(r"^\d+ ", "", answer["text"], flags=re.MULTILINE), answer.get("cursor", "")
    return text, ""


def theirs(scratch: Path, file: Path) -> str:
    saved = scratch / f"markitdown-{file.name}.txt"
    if not saved.exists():
        saved.write_text(subprocess.run(["markitdown", str(file)], capture_output=True, text=True, check=False).stdout)
    return saved.read_text()


def shares(text: str, other: str) -> tuple[float, float]:
    own, reference = (re.findall(r"[^\W_]+", re.sub(r"\]\([^)]*\)", "", it).lower()) for it in (text, other))
    own_pairs, their_pairs = set(pairwise(own)), set(pairwise(reference))
    words = len(set(own) & set(reference)) / max(len(set(reference)), 1)
    return words, len(own_pairs & their_pairs) / max(len(their_pairs), 1)


def main() -> None:
    scratch = Path(sys.argv[1])
    root = scratch / "documents"
    print("| File | Words | Order | Refusal |\n|---|---|---|---|")
    for folder in map(Path, sys.argv[2:]):
        articles = []
        for source in sorted(folder.glob("*/source.html")):
            expected = re.sub(r"<[^>]*>", " ", source.with_name("expected.html").read_text())
            articles.append(shares(ours(root, source)[0], html.unescape(expected)))
        if articles:
            words, order = (median(column) for column in zip(*articles))
            print(
                f"| {len(articles)} articles (median; {sum(it < 0.9 for it, _ in articles)} under 90% of words) | {words:.0%} | {order:.0%} | |"
            )
        for file in sorted(it for it in folder.iterdir() if it.is_file()):
            text, refusal = ours(root, file)
            if not refusal:
                words, order = shares(text, theirs(scratch, file))
                print(f"| {file.name} | {words:.0%} | {order:.0%} | |", flush=True)
            # For a recording, markitdown would call a web service.
            elif "recording" in refusal or theirs(scratch, file).strip():
                print(f"| {file.name} | | | {refusal} |", flush=True)
            else:
                print(f"| {file.name} | | | {refusal} (markitdown has no text either) |", flush=True)


if __name__ == "__main__":
    main()
