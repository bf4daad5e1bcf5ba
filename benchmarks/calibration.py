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

from parsing_ext.calibration import expected_calibration

TARGET = 3.0  # points
_RIDGE = 1e-4


def fit(runs: list[Brackets]) -> np.ndarray:
    """The effects, [traits, 3], with the least mean log loss. Each run weighs the same."""
    start = np.zeros((len(runs[0].traits.values()), 3))
    start[0] = 0.7, 0, 4

    def loss(values: np.ndarray) -> float:
        total = 0.0
        for run in runs:
            curve = expected_calibration(run.traits, values.reshape(start.shape))
            chances = curve.confidences(run.posteriors)
            likelihood = run.right @ np.log(chances) + (run.counts - run.right) @ np.log1p(-chances)
            total -= likelihood / run.counts.sum()
        return total / len(runs) + _RIDGE * np.square(values - start.ravel()).sum()

    return minimize(loss, start.ravel()).x.reshape(start.shape).round(2)


def report(title: str, errors: dict[str, float]) -> None:
    values = list(errors.values())
    print(f"{title}: {len(values)} runs, mean {np.mean(values):.1f}, most {max(values):.1f}")
    for name, error in errors.items():
        if error > TARGET:
            print(f"  over {TARGET:g}: {name} {error:.1f}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("results", type=Path)
    runs = {
        (ALL_SETS[name].treebank, f"{name} {model} {key}"): Brackets.read(figures[key])
        for (part, name, model, seed), figures in finished(arguments.parse_args().results).items()
        for key in (ERROR, f"fast {ERROR}")
        if part == "dev" and seed == 1 and key in figures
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
