"""The question sets of the ranking, each question with the tree that it is about, and how to ask them."""

from __future__ import annotations

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from common import checkout, json_lines

FOLDS = 5
# These are also put to wrong repositories.
MISPLACED_SETS = ["code", "issue", "cranfield", "evidence", "mixed"]
FITTED_SETS = [*MISPLACED_SETS, "behaviour"]
# These are model-labelled, and live beside this file. Nothing is fitted on "languages".
OWN_SETS = {"mixed", "behaviour", "languages"}
WRONG_TREES_PER_QUESTION = 2

Result = TypeVar("Result")


@dataclass(frozen=True)
class Piece:
    """Some lines that an answer rests on. `code` has the numbers of those that are not blank or comments."""

    path: str
    first: int
    last: int
    code: tuple[int, ...]


@dataclass(frozen=True)
class Case:
    set_name: str
    repository: str
    fold: int
    root: Path
    question: str
    # Paths are relative to `root`.
    relevant: tuple[str, ...]
    evidence: tuple[Piece, ...] = ()
    also: tuple[str, ...] = ()

    def arguments(self) -> list[str]:
        return [*(f"--also={wording}" for wording in self.also), "--", self.question]


def fold_of(repository: str) -> int:
    return zlib.crc32(repository.encode()) % FOLDS


def load(name: str, data: Path, clones: Path, scratch: Path) -> list[Case]:
    folder = Path(__file__).parent if name in OWN_SETS else data
    rows = json_lines(folder / f"{name}-questions.jsonl")
    if name == "cranfield":
        root = cranfield(data, scratch / "cranfield")
        # It is one collection, so its questions are dealt into the folds.
        return [
            Case(name, name, number % FOLDS, root, row["question"], tuple(row["relevant"]))
            for number, row in enumerate(rows)
        ]
    return [case_of(name, row, clones, scratch) for row in rows]


def cranfield(data: Path, root: Path) -> Path:
    if not root.exists():
        for document in json_lines(data / "cranfield-documents.jsonl"):
            page = root / document["path"]
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(f"---\ntype: concept\ntitle: {json.dumps(document['title'])}\n---\n\n{document['text']}\n")
    return root


def case_of(set_name: str, row: dict[str, Any], clones: Path, scratch: Path) -> Case:
    repository = row["repo"].split("/")[1]
    tree = checkout(clones / repository, row["commit"], scratch / f"{repository}-{row['commit'][:10]}")
    folder = row.get("root", "")
    evidence = tuple(piece_of(piece, tree) for piece in row.get("evidence", []))
    paths = row.get("relevant") or sorted({piece.path for piece in evidence})
    relevant = tuple(path.removeprefix(f"{folder}/") for path in paths)
    also = tuple(row.get("also", []))
    return Case(set_name, repository, fold_of(repository), tree / folder, row["question"], relevant, evidence, also)


def piece_of(piece: dict[str, Any], tree: Path) -> Piece:
    first, last = piece["lines"]
    code = piece.get("code")
    if code is None:
        lines = read_lines(tree / piece["path"])
        code = [number for number in range(first, last + 1) if any(c.isalnum() for c in lines[number - 1])]
    return Piece(piece["path"], first, last, tuple(code))


def read_lines(path: Path) -> list[str]:
    return path.read_text(errors="replace").split("\n")


def misplaced(cases: list[Case]) -> list[Case]:
    """Each question put to other repositories of its fold. Bug reports go to one, for they are slow and easy."""
    cases = [case for case in cases if case.set_name in MISPLACED_SETS]
    trees: dict[int, dict[str, Path]] = defaultdict(dict)
    for case in cases:
        if case.set_name != "issue":
            trees[case.fold].setdefault(case.repository, case.root)
    chooser = random.Random(1)
    wrong = []
    for case in cases:
        others = sorted(name for name in trees[case.fold] if name != case.repository)
        count = 1 if case.set_name in ("issue", "cranfield") else WRONG_TREES_PER_QUESTION
        for name in chooser.sample(others, min(count, len(others))):
            wrong.append(replace(case, repository=name, root=trees[case.fold][name], relevant=(), evidence=()))
    return wrong


def ask_all(cases: list[Case], ask: Callable[[Case], Result]) -> list[Result]:
    """In the order of `cases`. One thread asks all questions of a tree, so that it is indexed once."""
    by_root: dict[Path, list[int]] = defaultdict(list)
    for position, case in enumerate(cases):
        by_root[case.root].append(position)
    with ThreadPoolExecutor(2) as pool:
        groups = pool.map(lambda own: [(position, ask(cases[position])) for position in own], by_root.values())
        results = dict(pair for group in groups for pair in group)
    return [results[position] for position in range(len(cases))]
