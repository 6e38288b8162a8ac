"""Scores `query` through `wikic eval`, on the half of each set that tuning saw and on the other.

Usage: ranking.py DATA CLONES SCRATCH [code|issue|cranfield ...]
DATA holds the question files, and CLONES a clone of each repository under its own name.
"""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import checkout, json_lines, wikic

TUNED_ON = {"aiohttp", "click", "express", "gin", "libuv", "rack", "trpc", "sphinx", "astropy", "pytest", "requests"}
MEASURES = ["ndcg_at_10", "accuracy_at_1", "accuracy_at_3", "accuracy_at_5", "found", "tokens"]

Job = tuple[str, Path, Path]


def written(path: Path, questions: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(question) + "\n" for question in questions))
    return path


def jobs(name: str, data: Path, clones: Path, scratch: Path) -> list[Job]:
    """Each with its half, its root and its file of questions."""
    questions = json_lines(data / f"{name}-questions.jsonl")
    if name == "cranfield":
        root = scratch / "cranfield"
        for document in [] if root.exists() else json_lines(data / "cranfield-documents.jsonl"):
            page = root / document["path"]
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(f"---\ntype: concept\ntitle: {json.dumps(document['title'])}\n---\n\n{document['text']}\n")
        halves = enumerate(["tuned", "held out"])
        return [(half, root, written(scratch / f"cranfield-{at}.jsonl", questions[at::2])) for at, half in halves]
    groups: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
    for question in questions:
        groups[question["repo"].split("/")[1], question["commit"], question["root"]].append(question)
    found = []
    for (repository, commit, folder), own in groups.items():
        tree = checkout(clones / repository, commit, scratch / f"{repository}-{commit[:10]}")
        half = "tuned" if repository in TUNED_ON else "held out"
        found.append((half, tree / folder, written(scratch / f"{name}-{tree.name}.jsonl", own)))
    return found


def scores(chosen: list[Job], *flags: str) -> list[dict[str, Any]]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda job: wikic(job[1], "eval", str(job[2]), *flags), chosen))


def mean(results: list[dict[str, Any]], measure: str) -> float:
    return float(sum(it[measure] * it["questions"] for it in results) / sum(it["questions"] for it in results))


def main() -> None:
    data, clones, scratch = (Path(argument) for argument in sys.argv[1:4])
    scratch.mkdir(parents=True, exist_ok=True)
    print("| Set | Half | Questions | NDCG@10 | Top 1 | Top 3 | Top 5 | Found | Tokens |\n" + "|---" * 9 + "|")
    for name in sys.argv[4:] or ["code", "issue", "cranfield"]:
        chosen = jobs(name, data, clones, scratch)
        results = scores(chosen)
        rows = {
            half: [it for it, job in zip(results, chosen) if half in (job[0], "all")]
            for half in ["tuned", "held out", "all"]
        }
        if name != "issue":
            rows["all, search route"] = scores(chosen, "--route", "search")
        for half, own in rows.items():
            ndcg, *shares, tokens = (mean(own, measure) for measure in MEASURES)
            percentages = " | ".join(f"{share:.1%}" for share in shares)
            print(
                f"| {name} | {half} | {sum(it['questions'] for it in own)} | {ndcg:.4f} | {percentages} | {tokens:.0f} |"
            )


if __name__ == "__main__":
    main()
