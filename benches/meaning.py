"""Scores `query` with an embedding model, and without.

Usage: meaning.py DATA SCRATCH [cranfield|tune|french ...]
DATA is that of ranking.py. meaning.sh runs this with a local server. If fit.py has run in SCRATCH, each question is
asked with the weights of its fold. `tune` compares weights of the fusion on the odd Cranfield questions only.
`french` needs SCRATCH/minutes/raw, with the folder `meetings` of github.com/nodejs/TSC for the year 2024.
"""

from __future__ import annotations

import sys
from pathlib import Path
from statistics import mean

from common import json_lines, wikic
from questions import Case, load
from ranking import ndcg, says_absent

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FITTED = Path(__file__).parent.parent / "src/retrieval/ranking/weights.toml"
# The weights `meaning` and `meaning_again`.
TRIED = [(10, 0), (20, 0), (10, 3), (10, 6)]


def with_model(name: str) -> dict[str, str]:
    return {"WIKIC_EMBED_MODEL": name, "WIKIC_PATIENCE_MS": "3600000"}


def score(cases: list[Case], scratch: Path, model: str, fusion: str = "") -> float:
    scores = []
    for case in cases:
        of_fold = scratch / f"weights-{case.fold}.toml"
        weights = (of_fold if of_fold.exists() else FITTED).read_text() + fusion
        answer = wikic(
            case.root, "query", "--", case.question, environment={**with_model(model), "WIKIC_WEIGHTS": weights}
        )
        assert not any("lexical" in notice for notice in answer["notices"]), answer["notices"]
        scores.append(ndcg(case, answer))
    return mean(scores)


def print_cranfield(cases: list[Case], scratch: Path) -> None:
    for name, part in [("odd, tuned on", cases[::2]), ("even, held out", cases[1::2])]:
        without, fused = score(part, scratch, ""), score(part, scratch, ENGLISH)
        print(f"Cranfield, {len(part)} {name}: NDCG@10 {without:.3f} without, {fused:.3f} with", flush=True)


def print_tuning(cases: list[Case], scratch: Path) -> None:
    for first, again in TRIED:
        fusion = f"\n[meaning]\nmeaning = [{first}.0, {first}.0]\nmeaning_again = [{again}.0, {again}.0]\n"
        print(f"{first}, {again}: {score(cases[::2], scratch, ENGLISH, fusion):.3f}", flush=True)


def print_french(root: Path) -> None:
    rows = json_lines(Path(__file__).parent / "french-questions.jsonl")
    for model in ["", MULTILINGUAL]:
        answered, absent = [], []
        for row in rows:
            answer = wikic(root, "query", "--", row["question"], environment=with_model(model))
            if row["words"] is None:
                absent.append(says_absent(answer))
            else:
                answered.append(row["words"].lower() in answer["text"].lower() and not says_absent(answer))
        print(
            f"{model or 'No model'}: {sum(answered)} of {len(answered)} answers hold the passage; "
            f"{sum(absent)} of {len(absent)} questions on other subjects are called not here"
        )


def main() -> None:
    data, scratch = Path(sys.argv[1]), Path(sys.argv[2])
    for name in sys.argv[3:] or ["cranfield"]:
        if name == "french":
            print_french(scratch / "minutes")
        else:
            report = print_tuning if name == "tune" else print_cranfield
            report(load("cranfield", data, scratch, scratch), scratch)


if __name__ == "__main__":
    main()
