"""Scores an answer with a model."""

from .loop import Model
from .prompts import judge_prompt

CRITERIA = ("accuracy", "helpfulness", "clarity")


def judge(model: Model, question: str, answer: str) -> dict[str, int]:
    """One score from 1 to 5 for each criterion."""
    scores = {}
    for criterion in CRITERIA:
        reply = model(judge_prompt(question, answer, criterion)).strip()
        if reply not in set("12345"):
            raise ValueError(f"not a score: {reply!r}")
        scores[criterion] = int(reply)
    return scores
