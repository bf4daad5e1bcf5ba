"""Gradient descent for the small networks that NumPy trains."""

from collections.abc import Sequence

import numpy as np

from treebanks.kernels.jit import kernel

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99


class Adam:
    def __init__(self, weights: Sequence[np.ndarray]) -> None:
        self._weights, self.steps = [part.reshape(-1) for part in weights], 0
        self._moments = [np.zeros((2, part.size), np.float32) for part in weights]

    def step(self, gradients: Sequence[np.ndarray], rate: float) -> None:
        """Change the weights in place."""
        self.steps += 1
        rate *= (1 - _SQUARE_DECAY**self.steps) ** 0.5 / (1 - _MEAN_DECAY**self.steps)
        for weights, gradient, moments in zip(self._weights, gradients, self._moments, strict=True):
            _update(weights, gradient.ravel(), *moments, np.float32(rate))


@kernel
def _update(
    weights: np.ndarray, gradient: np.ndarray, means: np.ndarray, squares: np.ndarray, rate: float
) -> None:
    for n in range(len(weights)):
        # The small term keeps an unused weight's moments from becoming denormal, and slow.
        slope = gradient[n] + np.float32(1e-15)
        means[n] += np.float32(1 - _MEAN_DECAY) * (slope - means[n])
        squares[n] += np.float32(1 - _SQUARE_DECAY) * (slope * slope - squares[n])
        weights[n] -= rate * means[n] / (np.sqrt(squares[n]) + np.float32(1e-6))


def dropout(shape: tuple[int, ...], kept: float, random: np.random.Generator) -> np.ndarray:
    """float32: the factor of each unit."""
    return (random.random(shape, np.float32) < np.float32(kept)) / np.float32(kept)
