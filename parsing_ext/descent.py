"""Gradient descent for the small networks that NumPy trains."""

from collections.abc import Sequence

import numpy as np

from treebanks.kernels.jit import kernel

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99


class Adam:
    """A row of weights with no gradient is left alone, as most embeddings are at each step."""

    def __init__(self, weights: Sequence[np.ndarray], decay: float = 0) -> None:
        self.gradients, self.steps = [np.zeros_like(part) for part in weights], 0
        self._weights, self._decay = weights, decay
        self._moments = [np.zeros((2, *part.shape), np.float32) for part in weights]

    def step(self, rate: float) -> None:
        """Change the weights in place, and clear `gradients`."""
        self.steps += 1
        kept = 1 - rate * self._decay
        rate *= (1 - _SQUARE_DECAY**self.steps) ** 0.5 / (1 - _MEAN_DECAY**self.steps)
        for weights, gradient, moments in zip(
            self._weights, self.gradients, self._moments, strict=True
        ):
            rows = (-1, weights.shape[-1])
            means, squares = moments.reshape(2, *rows)
            _update(weights.reshape(rows), gradient.reshape(rows), means, squares, rate, kept)


@kernel
def _update(
    weights: np.ndarray,
    gradient: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    rate: float,
    kept: float,
) -> None:
    for row in range(len(weights)):
        size = np.float32(0)
        for n in range(weights.shape[1]):
            size += abs(gradient[row, n])
        if size == 0:
            continue
        for n in range(weights.shape[1]):
            # The small term keeps an idle weight's moments from becoming denormal, and slow.
            slope, gradient[row, n] = gradient[row, n] + np.float32(1e-15), 0
            means[row, n] += np.float32(1 - _MEAN_DECAY) * (slope - means[row, n])
            squares[row, n] += np.float32(1 - _SQUARE_DECAY) * (slope * slope - squares[row, n])
            move = means[row, n] / (np.sqrt(squares[row, n]) + np.float32(1e-6))
            weights[row, n] = np.float32(kept) * weights[row, n] - np.float32(rate) * move


def dropout(shape: tuple[int, ...], kept: float, random: np.random.Generator) -> np.ndarray:
    """float32: the factor of each unit."""
    return (random.random(shape, np.float32) < np.float32(kept)) / np.float32(kept)
