"""Fits the table of letter pairs in src/base/tokens.rs, and prints its rows.

Usage: estimate.py DJANGO_SOURCE
Django has code, English prose, and translations into many languages. It needs numpy and tiktoken.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from linear import Array
from tokenizer import counter

# The 26 letters, and then the edge of a word.
SIDE = 27
STEPS = 300
# How much the error of a text's total counts, against the errors of its words.
TOTAL_WEIGHT = 20
# The total of a language other than English may be too high, or this much too low.
ALLOWED_SHORTFALL = 0.05
# A pair that the texts seldom have is drawn to this cost.
RARE_PAIR_COST = 0.7
PENALTY = 2e-4
WORD = re.compile(r"( ?)(?<![^\x00-\x7f])([A-Z]?[a-z]+)(?![a-z]|[^\x00-\x7f])")


def beginnings(files: Iterable[Path]) -> str:
    return "".join(file.read_text()[:6000] for file in files)


def translations(django: Path) -> list[str]:
    """Those that are almost all in ASCII."""
    files = [file for file in sorted(django.glob("django/conf/locale/*/*/django.po")) if file.parts[-3][:2] != "en"]
    texts = [" ".join(re.findall(r'(?m)^msgstr "(.{25,})"', file.read_text())) for file in files]
    return [text for text in texts if len(text) > 2000 and sum(map(str.isascii, text)) > 0.97 * len(text)]


def pairs(word: str) -> list[int]:
    letters = [SIDE - 1, *(ord(letter) - ord("a") for letter in word.lower()), SIDE - 1]
    return [first * SIDE + second for first, second in pairwise(letters)]


def fit(english: list[str], foreign: list[str]) -> Array:
    """By gradient descent with Adam's steps. A word costs the sum of its pairs, and at least 1."""
    words = [
        (number, word, count / counts.total(), counter()(space + word))
        for number, counts in enumerate(Counter(WORD.findall(text)) for text in english + foreign)
        for (space, word), count in counts.items()
    ]
    text_of, spellings, share, real = map(np.array, zip(*words))
    pair_of = np.concatenate([pairs(word) for word in spellings])
    word_of = np.repeat(np.arange(len(words)), [len(word) + 1 for word in spellings])
    totals = np.bincount(text_of, share * real)
    weight = np.where(text_of < len(english), 1, len(english) / len(foreign))

    costs = np.full(SIDE * SIDE, RARE_PAIR_COST / 2)
    mean, variance = np.zeros_like(costs), np.zeros_like(costs)
    for step in range(STEPS):
        sums = np.bincount(word_of, costs[pair_of])
        estimates = np.maximum(sums, 1)
        bias = np.bincount(text_of, share * estimates) / totals - 1
        bias[len(english) :] = np.minimum(bias[len(english) :] + ALLOWED_SHORTFALL, 0)
        errors = share * (weight * (estimates - real) + TOTAL_WEIGHT * (bias / totals)[text_of])
        # A word that costs the least hardly depends on its pairs.
        errors *= np.where(sums > 1, 1, 0.02)
        gradient = np.bincount(pair_of, errors[word_of], len(costs)) + PENALTY * (costs - RARE_PAIR_COST)
        mean, variance = 0.8 * mean + 0.2 * gradient, 0.98 * variance + 0.02 * gradient**2
        deviation = np.sqrt(variance / (1 - 0.98 ** (step + 1))) + 1e-9
        costs = np.clip(costs - 0.02 * (1 - step / (STEPS + 20)) * mean / deviation, 0, 0.9)
    return costs


def main() -> None:
    django = Path(sys.argv[1])
    code = beginnings(sorted(django.glob("django/*/*/*.py"))[::3])
    prose = beginnings(sorted(django.glob("docs/[fhir]*/*.txt")))
    for row in fit([code, prose], translations(django)).reshape(SIDE, SIDE):
        print(f'    b"{"".join(str(round(cost * 10)) for cost in row)}",')


if __name__ == "__main__":
    main()
