"""The link experiment's rows as arrays: what each space adds to each parser at each size."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import rankdata

from experiments.report.parts import trees
from experiments.report.results import Row, group, select, under

FINE, COARSE, ALL_BENCHMARKS = "sync-score, fine", "sync-score, coarse", "all benchmarks"


@dataclass(frozen=True)
class Gains:
    """One parser at one size. A replicate is a sample of trees with a seed."""

    size: int | str
    parser: str
    spaces: np.ndarray  # str [spaces]
    families: np.ndarray  # str [spaces]
    is_random: np.ndarray  # bool [spaces]
    samples: np.ndarray  # str [replicates]
    baseline: np.ndarray  # float [replicates], F1 without vectors
    gains: np.ndarray  # float [spaces, replicates]

    @property
    def title(self) -> str:
        return f"{self.parser}, {trees(self.size)}"

    @property
    def means(self) -> np.ndarray:
        """float [spaces]."""
        return self.gains.mean(axis=1)

    def without_random(self) -> "Gains":
        names = ("spaces", "families", "is_random", "gains")
        return replace(self, **{name: getattr(self, name)[~self.is_random] for name in names})

    def on_sample(self, sample: str) -> "Gains":
        kept = self.samples == sample
        return replace(
            self,
            samples=self.samples[kept],
            baseline=self.baseline[kept],
            gains=self.gains[:, kept],
        )


def collect_gains(rows: list[Row], *, subwords: bool) -> list[Gains]:
    """A space that lacks a replicate is left out, since replicates differ more than spaces do."""
    scored = {row["space"] for row in select(rows, measure="sync-score")}
    cells = []
    for size, at_size in group(select(rows, measure="f1"), "size").items():
        for parser, runs in group(at_size, "parser").items():
            twins = {run["job"]: run for run in runs if "paired_with" not in run}
            paired = [r for r in select(runs, subwords=subwords) if r["paired_with"] in twins]
            complete = {
                space: own
                for space, own in group(paired, "space").items()
                if space in scored and len(own) == len(twins)
            }
            if complete:
                cells.append(_gains(size, parser, twins, complete))
    return cells


def _gains(size: Any, parser: str, twins: dict[str, Row], spaces: dict[str, list[Row]]) -> Gains:
    baseline = np.array([twin["f1"] for twin in twins.values()])
    scores = [{run["paired_with"]: run["f1"] for run in own} for own in spaces.values()]
    return Gains(
        size,
        parser,
        np.array(list(spaces)),
        np.array([own[0]["family"] for own in spaces.values()]),
        np.array([own[0].get("space_method") == "rand" for own in spaces.values()]),
        np.array([twin["sample"] for twin in twins.values()]),
        baseline,
        np.array([[own[job] for job in twins] for own in scores]) - baseline,
    )


def mean_ranks(cells: list[Gains]) -> Gains:
    """The cells that have the most spaces as one, whose gains are the spaces' ranks in each."""
    widest = max(cells, key=lambda cell: len(cell.spaces))
    alike = [cell for cell in cells if np.array_equal(cell.spaces, widest.spaces)]
    return replace(widest, gains=np.column_stack([rankdata(cell.means) for cell in alike]))


def collect_predictors(rows: list[Row]) -> dict[str, dict[str, float]]:
    """Each predictor's score for each space. A benchmark counts only if every space has it."""
    coherent = select(rows, measure="sync-score")
    predictors = {
        name: {row["space"]: row[column] for row in coherent}
        for name, column in ((FINE, "sync_fine"), (COARSE, "sync_coarse"))
    }
    spaces = list(predictors[FINE])
    scores = {row["space"]: under(row, "benchmarks") for row in select(rows, measure="benchmarks")}
    rivals = {
        name: {space: scores[space][name] for space in spaces}
        for name in next(iter(scores.values()), {})
        if all(scores.get(space, {}).get(name) is not None for space in spaces)
    }
    if rivals:
        ranks = np.mean([rankdata(list(each.values())) for each in rivals.values()], axis=0)
        predictors[ALL_BENCHMARKS] = dict(zip(spaces, ranks.tolist(), strict=True))
    return predictors | rivals
