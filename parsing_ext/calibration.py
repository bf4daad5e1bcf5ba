"""From a bracket's posterior to its chance of being right."""

from typing import NamedTuple

import numpy as np

_MARGIN = 1e-6
_PRIOR = 10.0  # pulls a fit to few brackets toward the default


class Calibration(NamedTuple):
    """confidence = ceiling · sigmoid(slope · log-odds + shift). The defaults come from dev data."""

    slope: float = 0.85
    shift: float = -0.07
    ceiling: float = 0.985  # even a bracket that every grammar is sure of can be wrong

    def confidences(self, posteriors: np.ndarray) -> np.ndarray:
        posteriors = posteriors.clip(_MARGIN, 1 - _MARGIN)
        odds_against = ((1 - posteriors) / posteriors) ** self.slope * np.exp(-self.shift)
        return self.ceiling / (1 + odds_against)


UNCALIBRATED = Calibration(1.0, 0.0, 1.0)


def fit_calibration(posteriors: np.ndarray, right: np.ndarray) -> Calibration:
    """By maximum likelihood, from held-out brackets [n] and whether each is in the gold tree."""
    from scipy.optimize import minimize

    def loss(values: np.ndarray) -> float:
        chances = Calibration(*values).confidences(posteriors)
        surprise = -np.log(np.where(right, chances, 1 - chances)).sum()
        return surprise + _PRIOR * np.square(values - Calibration()).sum()

    found = minimize(loss, Calibration(), bounds=[(0.1, 2), (-3, 3), (0.5, 0.9999)])
    return Calibration(*found.x.round(4).tolist())
