"""Rank correlations over spaces that come in families, and corrections for many tests.

Spaces of one family, such as one method at several sizes, share whatever makes that family good or
bad, so they count for less than their number. The standard error comes from the jackknife that
leaves out a family at a time, on Fisher's z scale, with Student's t on families − 1 degrees of
freedom. It is never taken as less than that of independent spaces.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit
from scipy.stats import rankdata

LEVEL = 0.05
LEAST_FAMILIES = 4
LEAST_SPACES = 5
_RANK_VARIANCE = 1.06  # of Fisher's z of Spearman's rho, times n − 3


class Correlation(NamedTuple):
    """NaN stands for what the data are too few to give."""

    value: float
    low: float  # the 95% interval
    high: float
    p_value: float  # two-sided, against zero
    spaces: int
    families: int


class Noise(NamedTuple):
    """Standard deviations of a gain, in points of F1."""

    between_replicates: float  # of one space, less what a replicate does to all spaces alike
    between_spaces: float  # of their means
    reliability: float  # the share of the means' variance that is not noise


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return math.nan
    return float(np.corrcoef(rankdata(x), rankdata(y))[0, 1])


def correlate(x: np.ndarray, y: np.ndarray, families: np.ndarray) -> Correlation:
    """Spearman's rho of two arrays [spaces], each space with its family's name."""
    rho = spearman(x, y)
    most = 1 - 1 / (len(x) + 1) ** 2  # a perfect order would have an infinite z

    def z(kept: np.ndarray) -> float:
        return float(np.arctanh(np.clip(spearman(x[kept], y[kept]), -most, most)))

    low, high, p_value = _jackknife(z, families, _RANK_VARIANCE / max(len(x) - 3, 1))
    bounds = float(np.minimum(np.tanh(low), rho)), float(np.maximum(np.tanh(high), rho))
    return Correlation(rho, *bounds, p_value, len(x), len(set(families)))


def compare(x: np.ndarray, rival: np.ndarray, y: np.ndarray, families: np.ndarray) -> Correlation:
    """How much better `x` predicts `y` than `rival` does: the difference of their rhos."""

    def lead(kept: np.ndarray) -> float:
        return spearman(x[kept], y[kept]) - spearman(rival[kept], y[kept])

    # Ranks move in steps, so no family may change the lead; it is not certain for that.
    low, high, p_value = _jackknife(lead, families, 1 / max(len(x), 1) ** 2)
    bounds = np.clip([low, high], -2, 2).tolist()
    value = lead(np.ones(len(x), bool))
    return Correlation(value, bounds[0], bounds[1], p_value, len(x), len(set(families)))


def _jackknife(
    statistic: Callable[[np.ndarray], float], families: np.ndarray, least_variance: float
) -> tuple[float, float, float]:
    """The interval and p-value of a statistic of the spaces marked in bool [spaces]."""
    names = np.unique(families)
    if len(names) < LEAST_FAMILIES or len(families) < LEAST_SPACES:
        return math.nan, math.nan, math.nan
    whole = statistic(np.ones(len(families), bool))
    parts = np.array([statistic(families != name) for name in names])
    freedom = len(names) - 1
    variance = freedom / len(names) * np.sum((parts - whole) ** 2)
    error = float(np.sqrt(np.maximum(variance, least_variance)))
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return whole - margin, whole + margin, float(2 * stdtr(freedom, -abs(whole) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment, which holds however the tests depend on each other. NaN is no test."""
    values = np.array(p_values, dtype=float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    scaled = values[order] * np.arange(len(order), 0, -1)
    values[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return values.tolist()


def deviation(values: Sequence[float] | np.ndarray) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else math.nan


def measure_noise(gains: np.ndarray) -> Noise:
    """A two-way analysis of variance of float [spaces, replicates]."""
    spaces, replicates = gains.shape
    between = deviation(gains.mean(axis=1)) if gains.size else math.nan
    if spaces < 2 or replicates < 2:
        return Noise(math.nan, between, math.nan)
    left = gains - gains.mean(axis=0) - gains.mean(axis=1, keepdims=True) + gains.mean()
    variance = float(np.sum(left**2)) / ((spaces - 1) * (replicates - 1))
    reliability = max(1 - variance / replicates / between**2, 0) if between else math.nan
    return Noise(math.sqrt(variance), between, reliability)
