"""The paired bootstrap: is one parser's F1 really different from another's?"""

from typing import NamedTuple

import numpy as np

from treebanks.evalb.scoring import Score
from treebanks.support.defaults import SEED
from treebanks.support.errors import SynparseError

SAMPLES = 10_000
_DRAWS_PER_BLOCK = 1 << 16  # small enough to stay in the cache


class Comparison(NamedTuple):
    """F1 of the first parses less F1 of the second, in points."""

    difference: float
    p_value: float  # two-sided
    low: float  # the 95% interval of the difference
    high: float
    samples: int
    seed: int


def paired_bootstrap(
    first: Score, second: Score, *, samples: int = SAMPLES, seed: int = SEED
) -> Comparison:
    """Compare two results of `evalb` on the same gold trees by resampling sentences.

    The p-value is the share of resamples whose difference is at least as far from the observed
    one as the observed one is from zero.
    """
    if samples < 1:
        raise SynparseError(f"samples must be 1 or more, not {samples}")
    if first.signature != second.signature:
        raise SynparseError("the two scores must come from the same gold trees and convention")
    # float [sentences, 4]: the numerators of the two F1 scores, then their denominators
    table = np.column_stack(
        [2 * first.matched, 2 * second.matched, first.gold + first.test, second.gold + second.test]
    ).astype(float)
    totals = _resample(table, samples, seed)
    f1 = 100.0 * totals[:, :2] / np.maximum(totals[:, 2:], 1)
    differences = f1[:, 0] - f1[:, 1]
    observed = first.f1 - second.f1
    as_far = np.count_nonzero(np.abs(differences - observed) >= abs(observed) - 1e-9)
    low, high = np.percentile(differences, [2.5, 97.5]).tolist()
    return Comparison(observed, (int(as_far) + 1) / (samples + 1), low, high, samples, seed)


def _resample(table: np.ndarray, samples: int, seed: int) -> np.ndarray:
    """float [samples, columns]: the column sums of rows drawn with replacement."""
    random = np.random.default_rng(seed)
    size = len(table)
    block = max(_DRAWS_PER_BLOCK // size, 1)
    totals = []
    for done in range(0, samples, block):
        rows = min(block, samples - done)
        drawn = random.integers(size, size=(rows, size))
        drawn += np.arange(rows)[:, None] * size
        times = np.bincount(drawn.ravel(), minlength=rows * size).reshape(rows, size)
        totals.append(times.astype(float) @ table)
    return np.concatenate(totals)
