"""Scores the answers of `query`, each with the weights that fit.py fitted without that question's repository.

Usage: ranking.py DATA CLONES SCRATCH [code|issue|cranfield|evidence|mixed|behaviour|languages|small|absent ...]
The arguments are those of fit.py, which must have run. It needs tiktoken.
"""

from __future__ import annotations

import math
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from common import wikic
from questions import FITTED_SETS, MISPLACED_SETS, Case, Piece, ask_all, load, misplaced, read_lines
from tokenizer import counter

Answer = dict[str, Any]
# A piece of evidence counts as shown if the answer holds this share of its lines of code.
SHOWN_SHARE = 0.6


def answers(cases: list[Case], scratch: Path, *flags: str) -> list[Answer]:
    def ask(case: Case) -> Answer:
        weights = (scratch / f"weights-{case.fold}.toml").read_text()
        return wikic(case.root, "query", *flags, *case.arguments(), environment={"WIKIC_WEIGHTS": weights})

    return ask_all(cases, ask)


def ranks(case: Case, answer: Answer) -> list[int]:
    return [rank for rank, hit in enumerate(answer["hits"]) if hit["path"] in case.relevant]


def ndcg(case: Case, answer: Answer) -> float:
    best = sum(1 / math.log2(rank + 2) for rank in range(min(len(case.relevant), 10)))
    return sum(1 / math.log2(rank + 2) for rank in ranks(case, answer)) / best


def is_in_top(count: int, case: Case, answer: Answer) -> bool:
    return sum(rank < count for rank in ranks(case, answer)) == len(case.relevant)


def is_shown(piece: Piece, root: Path, text: str) -> bool:
    lines = read_lines(root / piece.path)
    squeezed = "".join(text.split())
    held = sum("".join(lines[number - 1].split()) in squeezed for number in piece.code)
    return held >= SHOWN_SHARE * len(piece.code)


def evidence_shown(case: Case, answer: Answer) -> float:
    return mean(is_shown(piece, case.root, answer["text"]) for piece in case.evidence)


def says_absent(answer: Answer) -> bool:
    return bool(answer["text"].startswith(("Probably not here", "Nothing found")))


def print_row(name: str, cases: list[Case], results: list[Answer]) -> None:
    pairs = list(zip(cases, results))
    cells = [name, str(len(cases)), f"{mean(ndcg(*pair) for pair in pairs):.3f}"]
    cells += [f"{mean(is_in_top(count, *pair) for pair in pairs):.1%}" for count in (1, 5)]
    cells.append(f"{mean(bool(ranks(*pair)) for pair in pairs):.1%}")
    cells.append(f"{mean(evidence_shown(*pair) for pair in pairs):.1%}" if cases[0].evidence else "")
    cells.append(f"{mean(map(says_absent, results)):.1%}")
    cells.append(f"{mean(counter()(answer['text']) for answer in results):.0f}")
    print(f"| {' | '.join(cells)} |", flush=True)


def print_absence(cases: list[Case], scratch: Path) -> None:
    wrong = misplaced(cases)
    results = answers(wrong, scratch)
    for name in MISPLACED_SETS:
        own = [says_absent(answer) for case, answer in zip(wrong, results) if case.set_name == name]
        print(f"{name}, put to the wrong repository: {mean(own):.1%} of {len(own)} are called not here")
    print(f"All, put to the wrong repository: {mean(map(says_absent, results)):.1%} of {len(results)}")


def main() -> None:
    data, clones, scratch = (Path(argument) for argument in sys.argv[1:4])
    print("| Set | Questions | NDCG@10 | Top 1 | Top 5 | Found | Evidence | Not here | Tokens |\n" + "|---" * 9 + "|")
    denied: dict[str, list[bool]] = {}
    for name in sys.argv[4:] or [*FITTED_SETS, "languages", "small", "absent"]:
        if name == "absent":
            print_absence([case for name in FITTED_SETS for case in load(name, data, clones, scratch)], scratch)
        elif name == "small":
            cases = load("code", data, clones, scratch)
            print_row("code, budget 1,000", cases, answers(cases, scratch, "--budget", "1000"))
        else:
            cases = load(name, data, clones, scratch)
            results = answers(cases, scratch)
            print_row(name, cases, results)
            denied[name] = [says_absent(answer) for answer in results]
    if denied.keys() >= set(MISPLACED_SETS):
        pooled = [is_denied for name in MISPLACED_SETS for is_denied in denied[name]]
        print(f"All, put to the right repository: {mean(pooled):.1%} of {len(pooled)}")


if __name__ == "__main__":
    main()
