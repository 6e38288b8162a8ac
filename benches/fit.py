"""Fits the ranking's weights to the features that `wikic query --explain` prints.

Usage: fit.py DATA CLONES SCRATCH WEIGHTS [--ablate]
DATA holds the question files, and CLONES a clone of each repository under its own name. It needs numpy.

It writes WEIGHTS (src/retrieval/ranking/weights.toml), and for each fold SCRATCH/weights-N.toml, fitted without
that fold's repositories, which ranking.py then scores. Some features depend on the weights before them: after
adding a feature, fit, and fit again with the text of those weights in WIKIC_WEIGHTS. With --ablate it also prints
what dropping each feature would cost.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np
from common import wikic
from linear import Example, Problem, Weights
from questions import FITTED_SETS, FOLDS, Case, ask_all, load, misplaced

HEADER = """\
# Written by benches/fit.py: do not edit. Each feature has its weight for a short question, and for a long report;
# or among the passages, for a long question.
"""
# As in src/retrieval/question.rs.
LENGTH_OF_A_BROAD_QUESTION = 0.4
FILE_PENALTY = (3.0, 3.0)
# The passages of one question rise and fall together, so their many rows say less than their number suggests.
PASSAGE_PENALTY = (20.0, 50.0)
CONFIDENCE_PENALTY = (1.0, 3.0)


def explained(case: Case) -> dict[str, Any] | None:
    """`None` if the question was looked up rather than ranked."""
    # Passages take most of the time, and only evidence labels them. Every file is explained at any limit.
    limit = [] if case.evidence else ["--limit=1"]
    answer = wikic(case.root, "query", "--explain", *limit, *case.arguments())
    explanation: dict[str, Any] | None = answer.get("explanation")
    return explanation


def example(case: Case, length: float, scored: list[dict[str, Any]], labels: list[float]) -> Example:
    rows = [{part["feature"]: part["value"] for part in item["features"]} for item in scored]
    return Example(case.set_name, case.fold, length, rows, np.array(labels, dtype=float))


def file_example(case: Case, explanation: dict[str, Any]) -> Example:
    files = explanation["files"]
    return example(case, explanation["length"], files, [file["path"] in case.relevant for file in files])


def passage_example(case: Case, explanation: dict[str, Any]) -> Example:
    passages = [passage for passage in explanation["passages"] if passage["features"]]
    breadth = min(1.0, explanation["length"] / LENGTH_OF_A_BROAD_QUESTION)
    return example(case, breadth, passages, [passage_label(case, passage) for passage in passages])


def passage_label(case: Case, passage: dict[str, Any]) -> float:
    """How much of the evidence it holds: 1 for most of one piece."""
    first, last = passage["lines"]
    pieces = [piece for piece in case.evidence if piece.path == passage["path"] and piece.code]
    held = sum(sum(first <= line <= last for line in piece.code) / len(piece.code) for piece in pieces)
    return min(1.0, held / 0.6)


def confidence_example(case: Case, explanation: dict[str, Any]) -> Example:
    return example(case, explanation["length"], [explanation["confidence"]], [bool(case.relevant)])


def problems(answers: list[tuple[Case, dict[str, Any]]]) -> dict[str, Problem]:
    ranked = [(case, explanation) for case, explanation in answers if explanation["files"]]
    confidence = [confidence_example(*pair) for pair in ranked if not pair[1]["confidence"]["leads"]]
    # The right and the wrong repository weigh the same, so that 0.5 means an even chance.
    right = sum(example.labels[0] for example in confidence)
    for wrong in confidence:
        if not wrong.labels[0]:
            wrong.weight = right / (len(confidence) - right)
    files = [file_example(*pair) for pair in ranked if pair[0].relevant]
    passages = [passage_example(*pair) for pair in ranked if pair[0].evidence]
    return {
        "files": Problem(files, FILE_PENALTY, is_choice=True),
        "passages": Problem(passages, PASSAGE_PENALTY, is_choice=False),
        "confidence": Problem(confidence, CONFIDENCE_PENALTY, is_choice=False),
    }


def as_toml(models: dict[str, Weights]) -> str:
    text = HEADER
    for model, weights in models.items():
        text += f"\n[{model}]\n"
        text += "".join(f"{name} = [{short:.3f}, {long:.3f}]\n" for name, (short, long) in weights.items())
    return text


def held_out_loss(problem: Problem, dropped: frozenset[str] = frozenset()) -> float:
    return problem.loss(problem.held_out([problem.fit(fold, dropped) for fold in range(FOLDS)]))


def print_ablation(model: str, problem: Problem) -> None:
    loss = held_out_loss(problem)
    costs = [(held_out_loss(problem, frozenset([name])) - loss, name) for name in problem.names]
    print(f"{model}: held-out loss {loss:.4f}. Dropping a feature adds:")
    for cost, name in sorted(costs, reverse=True):
        print(f"  {cost:+.4f} {name}")


def main() -> None:
    data, clones, scratch, output = (Path(argument) for argument in sys.argv[1:5])
    cases = [case for name in FITTED_SETS for case in load(name, data, clones, scratch)]
    cases += misplaced(cases)
    answers = [(case, explanation) for case, explanation in zip(cases, ask_all(cases, explained)) if explanation]
    models = problems(answers)
    for fold in [*range(FOLDS), None]:
        text = as_toml({model: problem.named(problem.fit(fold)) for model, problem in models.items()})
        (output if fold is None else scratch / f"weights-{fold}.toml").write_text(text)
    if "--ablate" in sys.argv:
        for model, problem in models.items():
            print_ablation(model, problem)


if __name__ == "__main__":
    main()
