"""The constants of a training round, chosen on dev data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    after_split: int = 18  # EM iterations
    after_merge: int = 6
    noise: float = 0.1  # the most that a split changes a count, as a share of it
    merged_share: float = 0.5
    smoothing: float = 0.005  # of every rule
    rare_rule: float = 2.0  # a rule seen this often is smoothed half the rest of the way
    least_count: float = 1e-3  # of a row worth keeping
