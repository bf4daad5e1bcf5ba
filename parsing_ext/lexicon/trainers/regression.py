"""Fitting the log-linear parts of a lexicon."""

from collections.abc import Callable

import numpy as np

from parsing_ext.lexicon.trainers.protocol import Uses
from parsing_ext.sparse_rows import SparseRows, softmax
from treebanks.kernels.simd import padded

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MEMORY = 5
_TOLERANCE = 1e-5


def minimise(
    objective: Objective, weights: np.ndarray, scales: np.ndarray, steps: int
) -> np.ndarray:
    """L-BFGS from `weights`, with `scales` as the first guess at the inverse Hessian's diagonal.

    SciPy's version takes no such guess, which matters when it is restarted in every M-step.
    """
    value, gradient = objective(weights)
    history: list[tuple[np.ndarray, np.ndarray, float]] = []
    for _ in range(steps):
        direction = _direction(gradient, scales, history)
        slope = float(np.vdot(direction, gradient))
        for length in (1.0, 0.3, 0.1, 0.01):
            step = direction * np.float32(-length)
            new_value, new_gradient = objective(weights + step)
            if new_value <= value - 1e-4 * length * slope:
                break
        else:
            break
        change = new_gradient - gradient
        if (curvature := float(np.vdot(step, change))) > 0:
            history = [*history[1 - _MEMORY :], (step, change, curvature)]
        gain = value - new_value
        weights, value, gradient = weights + step, new_value, new_gradient
        if gain <= _TOLERANCE * abs(value):
            break
    return weights


def _direction(
    gradient: np.ndarray, scales: np.ndarray, history: list[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    direction, amounts = gradient.copy(), []
    for step, change, curvature in reversed(history):
        amounts.append(float(np.vdot(step, direction)) / curvature)
        direction -= amounts[-1] * change
    direction *= scales
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / float(np.vdot(change, change * scales))
    for step, change, curvature in history:
        direction += (amounts.pop() - float(np.vdot(change, direction)) / curvature) * step
    return direction


def feature_mass(design: SparseRows, importance: np.ndarray) -> np.ndarray:
    """Σ importance · value² for each feature, float32 [size, 1]: a softmax's curvature, roughly."""
    squares = design.values**2 * importance[:, None]
    return np.bincount(design.columns.ravel(), squares.ravel(), design.size).astype("f4")[:, None]


def fit_tags(design: SparseRows, uses: Uses, importance: np.ndarray, penalty: float) -> np.ndarray:
    """Logistic regression from each use's features to its tag, float32 [features, padded tags]."""
    sizes = np.full(len(uses.tags), uses.tag_count, np.int32)
    gold = (np.arange(len(uses.tags)), uses.tags)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = softmax(design.times(weights), sizes)
        loss = -(importance * np.log(errors[gold])).sum(dtype=np.float64)
        errors[gold] -= 1
        gradient = design.transposed_times(errors * importance[:, None])
        gradient += 2 * penalty * weights
        return loss + penalty * float(np.vdot(weights, weights)), gradient

    start = np.zeros((design.size, padded(uses.tag_count)), np.float32)
    return minimise(
        objective, start, 1 / (0.05 * feature_mass(design, importance) + 2 * penalty), 50
    )


def seen_keys(design: SparseRows, slots: list[int], uses: Uses) -> np.ndarray:
    """The sorted keys of the (feature, tag) pairs that the uses show in these slots."""
    keys = design.columns[:, slots].astype(np.int64) * uses.tag_count + uses.tags[:, None]
    return np.unique(keys[design.values[:, slots] > 0])
