"""Fit the default curve of confidences to the runs of `parser_accuracy.py --also fast`.

    python benchmarks/calibration.py RESULTS

It prints `_EFFECTS` for `parsing_ext/calibration.py`, and the errors of that fit and of fits that
leave out the treebank on which they are tried.
"""

import argparse
from pathlib import Path

import numpy as np
from parser_accuracy import ALL_SETS, ERROR, Brackets, finished
from scipy.optimize import minimize
from scipy.special import expit, logit

from parsing_ext.calibration import expected_calibration

TARGET = 3.0  # points
_RIDGE = 1e-5


def fit(runs: list[Brackets]) -> np.ndarray:
    """The effects, [traits, 3], with the least mean log loss. Each run weighs the same."""
    traits = np.vstack([np.tile(run.traits.values(), (len(run.counts), 1)) for run in runs])
    log_odds = logit(np.concatenate([run.posteriors for run in runs]))
    right, wrong = np.hstack(
        [np.array([run.right, run.counts - run.right]) / run.counts.sum() for run in runs]
    ) / len(runs)
    start = np.zeros((traits.shape[1], 3))
    start[0] = 0.7, 0, 4

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        slope, shift, odds = (traits @ values.reshape(start.shape)).T
        rise, ceiling = expit(slope * log_odds + shift), expit(odds)
        chances, drift = rise * ceiling, values - start.ravel()
        surprise = -right @ np.log(chances) - wrong @ np.log1p(-chances)
        excess = wrong * chances / (1 - chances) - right
        pulls = excess * np.array([(1 - rise) * log_odds, 1 - rise, 1 - ceiling])
        return surprise + _RIDGE * drift @ drift, (pulls @ traits).T.ravel() + 2 * _RIDGE * drift

    return minimize(loss, start.ravel(), jac=True).x.reshape(start.shape).round(2)


def report(title: str, errors: dict[str, float]) -> None:
    over = {name: error for name, error in errors.items() if error > TARGET}
    print(f"{title}: {len(errors)} runs, mean {np.mean(list(errors.values())):.1f}, ", end="")
    print(f"{len(over)} over {TARGET:g}", *(f"{n} {e:.1f}" for n, e in over.items()), sep="\n  ")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("results", type=Path)
    runs = {
        (ALL_SETS[name].treebank, f"{name} {model} {way}"): Brackets.read(figures[way + ERROR])
        for (part, name, model, seed), figures in finished(arguments.parse_args().results).items()
        for way in ("", "fast ")
        if part == "dev" and seed == 1 and way + ERROR in figures
    }

    def errors(effects: np.ndarray, only: str | None = None) -> dict[str, float]:
        return {
            name: run.error(expected_calibration(run.traits, effects))
            for (treebank, name), run in runs.items()
            if only in (None, treebank)
        }

    effects = fit(list(runs.values()))
    print(effects.tolist())
    report("Fitted to all", errors(effects))
    unseen: dict[str, float] = {}
    for left_out in sorted({treebank for treebank, _ in runs}):
        others = [run for (treebank, _), run in runs.items() if treebank != left_out]
        unseen |= errors(fit(others), left_out)
    report("On a treebank left out", unseen)


if __name__ == "__main__":
    main()
