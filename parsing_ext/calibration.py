"""From a bracket's posterior to its chance of being right."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_MARGIN = 1e-6
_PRIOR = 10.0  # pulls a fit to few brackets toward the expected curve
_BOUNDS = ((0.1, 2.0), (-3.0, 3.0), (0.5, 1.0 - _MARGIN))


class Calibration(NamedTuple):
    """confidence = ceiling · sigmoid(slope · log-odds + shift)"""

    slope: float
    shift: float
    ceiling: float  # even a bracket that every grammar is sure of can be wrong

    def confidences(self, posteriors: np.ndarray) -> np.ndarray:
        posteriors = posteriors.clip(_MARGIN, 1 - _MARGIN)
        odds_against = ((1 - posteriors) / posteriors) ** self.slope * np.exp(-self.shift)
        return self.ceiling / (1 + odds_against)


UNCALIBRATED = Calibration(1.0, 0.0, 1.0)


class Traits(NamedTuple):
    """What decides how much too sure a parser is."""

    tokens: int  # of its gold trees
    words: int  # different ones: a treebank with few for its size is one of a narrow text
    splits: int
    reads_vectors: bool  # in its lexicon
    ignores_counts: bool  # and takes a word's substates from its features alone
    ensemble: bool
    span_scorer: bool
    encoder: bool = False
    taught: bool = False
    adapted: bool = False

    def values(self) -> np.ndarray:
        size = np.log(np.clip(self.tokens, *_FITTED_TOKENS) / 20_000)
        variety = np.clip(np.log(self.words / 3000) - 0.75 * np.log(self.tokens / 20_000), -1, 0.5)
        sized = size * self.encoder, size * self.adapted
        return np.array([1, size, variety, self.splits - 3, *self[3:], *sized])


_FITTED_TOKENS = (1000, 500_000)
# Of each trait on the slope, the shift and the ceiling's log-odds, by `benchmarks/calibration.py`.
_EFFECTS = np.array(
    [
        [0.78, -0.22, 3.66],  # constant
        [0.01, 0.02, 0.09],  # size
        [0.15, 0.28, 1.56],  # variety
        [0.0, 0.0, 0.58],  # splits
        [-0.12, -0.23, -0.28],  # reads vectors
        [0.0, 0.01, -0.28],  # ignores counts
        [0.12, 0.27, 0.09],  # ensemble
        [0.08, -0.02, 0.45],  # span scorer
        [-0.12, -0.09, 0.28],  # encoder
        [0.04, 0.21, -0.65],  # taught
        [-0.02, 0.05, 0.3],  # adapted
        [0.08, 0.06, 0.14],  # size, with an encoder
        [-0.03, -0.05, -0.42],  # size, if adapted
    ]
)


def expected_calibration(traits: Traits, effects: np.ndarray = _EFFECTS) -> Calibration:
    slope, shift, odds = traits.values() @ effects
    return _bounded([slope, shift, 1 / (1 + np.exp(-odds))])


def carry_over(fitted: Calibration, source: Traits, target: Traits) -> Calibration:
    """A fitted curve, moved by as much as the expected ones of two ways to parse differ."""
    return _bounded(np.add(fitted, expected_calibration(target)) - expected_calibration(source))


def fit_calibration(posteriors: np.ndarray, right: np.ndarray, prior: Calibration) -> Calibration:
    """By maximum likelihood, from held-out brackets [n] and whether each is in the gold tree."""
    from scipy.optimize import minimize

    def loss(values: np.ndarray) -> float:
        chances = Calibration(*values).confidences(posteriors)
        surprise = -np.log(np.where(right, chances, 1 - chances)).sum()
        return surprise + _PRIOR * np.square(values - prior).sum()

    return _bounded(minimize(loss, prior, bounds=_BOUNDS).x.round(4))


def _bounded(values: ArrayLike) -> Calibration:
    return Calibration(*np.clip(values, *np.transpose(_BOUNDS)).tolist())
