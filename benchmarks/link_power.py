"""How often the `link` study's test finds an effect, in simulated studies with a known one.

Example: python benchmarks/link_power.py
"""

import math

import numpy as np
from scipy.stats import spearmanr

from experiments.report.statistics import LEVEL, correlate

FAMILIES = np.repeat(np.arange(7), [3, 4, 4, 2, 2, 2, 3])  # as in the shipped study
FAMILY_SHARE = 0.8  # of the variance
STUDIES = 1000


def draw(random: np.random.Generator) -> np.ndarray:
    """Standard normal [spaces]."""
    own, shared = random.normal(size=len(FAMILIES)), random.normal(size=FAMILIES.max() + 1)
    return FAMILY_SHARE**0.5 * shared[FAMILIES] + (1 - FAMILY_SHARE) ** 0.5 * own


def main() -> None:
    random = np.random.default_rng(1)
    print("| True ρ | Found | Covered | Found if families are ignored |\n|---:|---:|---:|---:|")
    for pearson in (0, 0.5, 0.7, 0.9):
        truth, outcomes = 6 / math.pi * math.asin(pearson / 2), []
        for _ in range(STUDIES):
            x = draw(random)
            y = pearson * x + (1 - pearson**2) ** 0.5 * draw(random)
            ours, naive = correlate(x, y, FAMILIES), spearmanr(x, y).pvalue
            outcomes.append([ours.p_value < LEVEL, ours.low <= truth <= ours.high, naive < LEVEL])
        print(f"| {truth:.2f} | {' | '.join(f'{share:.0%}' for share in np.mean(outcomes, 0))} |")


if __name__ == "__main__":
    main()
