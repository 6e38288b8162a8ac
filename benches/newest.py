"""Whether the newest passage on a subject leads, before any digest. Usage: newest.py SCRATCH FOLDER [QUESTIONS]

FOLDER holds markdown minutes with a YYYY-MM-DD in their names. A subject is a list item, or a word, that
stands in a few of them; the right first hit is the newest of those. "As of" names the day before that.
"""

from __future__ import annotations

import random
import re
import shutil
import sys
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from common import wikic

DAY = re.compile(r"\d{4}-\d\d-\d\d")
LINK = re.compile(r"\[#\d+\]\([^)]*\)|\]\([^)]*\)|<?https?://\S+")
MAX_DOCUMENTS = 12


def day_of(name: str) -> str:
    found = DAY.search(name)
    return found[0] if found else ""


def subjects(texts: dict[str, str]) -> dict[str, dict[str, list[str]]]:
    """For each kind, each subject with its days, oldest first."""
    items: defaultdict[str, set[str]] = defaultdict(set)
    names: defaultdict[str, set[str]] = defaultdict(set)
    for day, text in texts.items():
        for line in text.splitlines():
            words = re.findall(r"[A-Za-z]\w*", LINK.sub(" ", line))
            if line.startswith(("* ", "- ")) and LINK.search(line) and len(words) >= 4:
                items[" ".join(words)].add(day)
            for word in words[1:]:
                if len(word) >= 5 and word[0].isupper():
                    names[word.lower()] = set()
    for day, text in texts.items():
        for word in set(re.findall(r"\w+", text.lower())) & names.keys():
            names[word].add(day)
    kinds = {"Items of an agenda": items, "Names": names}
    return {
        kind: {subject: sorted(days) for subject, days in found.items() if 3 <= len(days) <= MAX_DOCUMENTS}
        for kind, found in kinds.items()
    }


def main() -> None:
    root = Path(sys.argv[1]) / "newest"
    shutil.rmtree(root, ignore_errors=True)
    (root / "raw").mkdir(parents=True)
    texts = {}
    for file in sorted(Path(sys.argv[2]).glob("*.md")):
        if day_of(file.name):
            texts[day_of(file.name)] = Path(shutil.copy(file, root / "raw")).read_text()

    def leads(question: str, day: str) -> bool:
        hits = wikic(root, "query", question)["hits"]
        return bool(hits) and day_of(hits[0]["path"]) == day

    print(f"| {len(texts)} documents | Subjects | X | the latest on X | X as of DAY |\n|---|---|---|---|---|")
    for kind, found in subjects(texts).items():
        count = min(len(found), int(sys.argv[3]) if sys.argv[3:] else 50)
        sample = random.Random(0).sample(sorted(found.items()), count)
        right = [
            sum(leads(subject, days[-1]) for subject, days in sample),
            sum(leads(f"the latest on {subject}", days[-1]) for subject, days in sample),
            sum(
                leads(f"{subject} as of {date.fromisoformat(days[-1]) - timedelta(1)}", days[-2])
                for subject, days in sample
            ),
        ]
        print(f"| {kind} | {count} | " + " | ".join(f"{it / max(count, 1):.0%}" for it in right) + " |")


if __name__ == "__main__":
    main()
