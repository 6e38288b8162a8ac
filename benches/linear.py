"""Fits the weights of a linear model by Newton's method, with a penalty on large weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# Each feature's weight for a short question, and for a long one.
Weights = dict[str, tuple[float, float]]

STEPS = 30
TOLERANCE = 0.01
# The length at which a weight is held. Questions lie on both sides of it.
MIDDLE_LENGTH = 0.4


@dataclass
class Example:
    """What one question gave: a row of features, and a label from 0 to 1, for each thing that was scored."""

    set_name: str
    fold: int
    length: float
    rows: list[dict[str, float]]
    labels: Array
    weight: float = 1.0


def matrix(example: Example, names: list[str]) -> Array:
    """Each feature, and then each times the question's length."""
    values = np.array([[row.get(name, 0.0) for name in names] for row in example.rows]).reshape(-1, len(names))
    return np.hstack([values, values * (example.length - MIDDLE_LENGTH)])


def probabilities(scores: Array, is_choice: bool) -> Array:
    """Of a choice among the rows (softmax), or of each row by itself (logistic)."""
    if is_choice:
        odds = np.exp(scores - scores.max())
        return np.asarray(odds / odds.sum())
    return np.asarray(1 / (1 + np.exp(-np.clip(scores, -30, 30))))


class Problem:
    """Examples as matrices, to be fitted on several subsets of the folds and of the features."""

    def __init__(self, examples: list[Example], penalty: tuple[float, float], is_choice: bool) -> None:
        """The penalty is on a weight, and on the difference that length makes to it, at a deviation of 1."""
        self.penalty = penalty
        self.examples = examples
        self.is_choice = is_choice
        self.names = sorted({name for example in examples for row in example.rows for name in row})
        matrices = [matrix(example, self.names) for example in examples]
        deviation = np.vstack(matrices)[:, : len(self.names)].std(axis=0)
        # A constant feature is the bias, which should be almost free.
        self.scale = np.tile(np.where(deviation > 0, np.maximum(deviation, 0.1), 0.1), 2)
        self.matrices = [values / self.scale for values in matrices]

    def targets(self, example: Example) -> Array:
        return np.asarray(example.labels / max(example.labels.sum(), 1e-9)) if self.is_choice else example.labels

    def fit(self, without_fold: int | None, dropped: frozenset[str] = frozenset()) -> Array:
        chosen = [
            position
            for position, example in enumerate(self.examples)
            if example.fold != without_fold and (example.labels.any() or not self.is_choice)
        ]
        kept = np.tile([name not in dropped for name in self.names], 2)
        values = np.vstack([self.matrices[position] for position in chosen])[:, kept]
        examples = [self.examples[position] for position in chosen]
        sizes = [len(example.labels) for example in examples]
        starts = np.cumsum([0, *sizes[:-1]])
        targets = np.concatenate([self.targets(example) for example in examples])
        row_weights = np.repeat([example.weight for example in examples], sizes)
        penalty = np.repeat(self.penalty, len(self.names))[kept]

        def predict(weights: Array) -> Array:
            if not self.is_choice:
                return probabilities(values @ weights, is_choice=False)
            scores = values @ weights
            odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
            return np.asarray(odds / np.repeat(np.add.reduceat(odds, starts), sizes))

        def objective(weights: Array) -> float:
            return float(row_weights @ self.losses(targets, predict(weights)) + penalty @ weights**2 / 2)

        weights = np.zeros(values.shape[1])
        for _ in range(STEPS):
            predicted = predict(weights)
            gradient = values.T @ (row_weights * (predicted - targets)) + penalty * weights
            if self.is_choice:
                means = np.add.reduceat(values * predicted[:, None], starts)
                centred, variance = values - np.repeat(means, sizes, axis=0), predicted
            else:
                centred, variance = values, predicted * (1 - predicted)
            hessian = centred.T @ (centred * (row_weights * variance)[:, None]) + np.diag(penalty)
            step = np.linalg.solve(hessian, gradient)
            if np.abs(step).max() < TOLERANCE:
                break
            # A full step overshoots while the weights are far off.
            before = objective(weights)
            while objective(weights - step) > before:
                step /= 2
            weights -= step
        full = np.zeros(len(kept))
        full[kept] = weights
        return full

    def named(self, fitted: Array) -> Weights:
        middle, change = np.split(fitted / self.scale, 2)
        short = middle - MIDDLE_LENGTH * change
        return {name: (float(a), float(a + b)) for name, a, b in zip(self.names, short, change) if a or b}

    def held_out(self, fitted_by_fold: list[Array]) -> list[Array]:
        """Each example's probabilities, by the weights that were fitted without its fold."""
        return [
            probabilities(values @ fitted_by_fold[example.fold], self.is_choice)
            for example, values in zip(self.examples, self.matrices)
        ]

    def losses(self, targets: Array, predicted: Array) -> Array:
        """The cross-entropy of each row."""
        losses = -targets * np.log(predicted + 1e-12)
        if not self.is_choice:
            losses -= (1 - targets) * np.log(1 - predicted + 1e-12)
        return np.asarray(losses)

    def loss(self, predictions: list[Array]) -> float:
        """The mean cross-entropy of a question."""
        total = 0.0
        for example, predicted in zip(self.examples, predictions):
            total += example.weight * float(self.losses(self.targets(example), predicted).sum())
        return total / sum(example.weight for example in self.examples)
