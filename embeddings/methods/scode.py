"""S-CODE (Maron, Lamar and Bienenstock, 2010), fitted to counts of pairs.

A word has two points on the unit sphere: as the left member x of a pair and as the right member y.
The model is p(x, y) = p(x) p(y) exp(-|x - y|^2) / Z. The usual trainer follows its gradient a
token at a time. Here each point takes its whole gradient at once, which needs only the distinct
pairs: the mean of the points it is paired with, less E[exp(-|x - y|^2) y] / Z over all y.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from embeddings.corpus.cooccurrence import Pairs, Position, count_pairs
from embeddings.corpus.ids import Corpus
from embeddings.methods.rows import add_scaled, dot, normalise, random_rows
from embeddings.methods.settings import EmbeddingSettings
from treebanks.kernels.jit import kernel
from treebanks.support.progress import task
from treebanks.support.threads import ordered_map
from treebanks.vectors.affixes import half_widths
from treebanks.vectors.word_vectors import WordVectors

PARTITION = 0.166  # Z, which the model holds fixed
_SWEEPS_PER_EPOCH = 3
_SAMPLE_SIZE = 128
_BLOCK_ROWS = 1024


class PairSide(NamedTuple):
    """Every word as the left member of pairs, or every word as the right member."""

    pairs: Pairs  # a row's columns are words on the other side
    shares: np.ndarray  # float64 [ids]: the marginal distribution
    points: np.ndarray  # float32 [ids, padded(dim)], of length 1
    dim: int


def train(corpus: Corpus, settings: EmbeddingSettings) -> WordVectors:
    sides = make_sides(corpus, settings)
    fit(sides, settings, lambda number: sides[number].points)
    return corpus.vectors(np.hstack([side.points[:, : side.dim] for side in sides]))


def make_sides(corpus: Corpus, settings: EmbeddingSettings, damping: float = 1.0) -> list[PairSide]:
    """Count the pairs, raise the counts to the power `damping`, and scatter the points."""

    def make(number: int) -> PairSide:
        direction, dim = (1, -1)[number], half_widths(settings.dim)[number]
        positions = [Position(direction * far) for far in range(1, settings.window + 1)]
        pairs = count_pairs(corpus.tokens, corpus.size, positions, boundaries=True)
        np.power(pairs.counts, damping, out=pairs.counts)
        totals = pairs.row_totals()
        # Both sides live on one sphere, so an odd width drops a coordinate only at the end.
        random = np.random.default_rng([settings.seed, number])
        points = random_rows(corpus.size, half_widths(settings.dim)[0], 1, random)
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-30)
        return PairSide(pairs, totals / totals.sum(), points, dim)

    return list(ordered_map(make, range(2), settings.jobs))


def fit(
    sides: list[PairSide], settings: EmbeddingSettings, shown: Callable[[int], np.ndarray]
) -> None:
    """Move each side's points in turn, against the points that `shown` gives for the other."""
    random = np.random.default_rng([settings.seed, 2])
    sweeps = _SWEEPS_PER_EPOCH * settings.epochs
    with task("Training", 2 * sweeps) as advance:
        for sweep in range(sweeps):
            # Wider points can take longer steps, but past 10 they overshoot at any width.
            rate = min(max(5, sides[0].dim / 5), 10) * (1 - 0.8 * sweep / sweeps)
            size = _SAMPLE_SIZE * (4 if sweep >= sweeps - 2 else 1)
            for number, side in enumerate(sides):
                others = shown(1 - number)
                sample = _sample(others, sides[1 - number].shares, size, random)
                move = partial(_move_block, side, others, sample, rate)
                list(ordered_map(move, range(0, len(others), _BLOCK_ROWS), settings.jobs))
                advance(1)


class _Sample(NamedTuple):
    """exp(x @ doubled) @ pushes estimates E[exp(-|x - y|^2) y] / Z."""

    doubled: np.ndarray  # float32 [width, size]
    pushes: np.ndarray  # float32 [size, width]


def _sample(
    points: np.ndarray, shares: np.ndarray, size: int, random: np.random.Generator
) -> _Sample:
    """Evenly spaced draws, moved to have the exact mean: both take out most of the noise."""
    spots = (np.arange(size) + random.random()) / size
    drawn = points[np.searchsorted(np.cumsum(shares[:-1]), spots)]
    centred = drawn + (shares.astype(np.float32) @ points - drawn.mean(axis=0))
    # On the sphere, -|x - y|^2 = 2 x.y - 2.
    return _Sample(2 * drawn.T, centred * np.float32(np.exp(-2) / (size * PARTITION)))


def _move_block(
    side: PairSide, others: np.ndarray, sample: _Sample, rate: float, first: int
) -> None:
    points = side.points[first : first + _BLOCK_ROWS]
    closeness = points @ sample.doubled
    pushes = np.exp(closeness, out=closeness) @ sample.pushes
    _step(side.pairs, first, points, others, pushes, rate)


@kernel
def _step(
    pairs: Pairs,
    first: int,
    points: np.ndarray,
    others: np.ndarray,
    pushes: np.ndarray,
    rate: float,
) -> None:
    """Move `points`, the rows from `first` on, along the sphere. Overwrites `pushes`."""
    starts, columns, counts = pairs
    for row in range(len(points)):
        cells = starts[first + row], starts[first + row + 1]
        mass = np.float32(0)
        for cell in range(np.uint64(cells[0]), np.uint64(cells[1])):  # `sum` would import SciPy
            mass += counts[cell]
        share = 1 / max(mass, np.float32(1))
        for cell in range(cells[0], cells[1]):
            add_scaled(pushes, row, -share * counts[cell], others, columns[cell])
        add_scaled(pushes, row, -dot(pushes, row, points, row), points, row)
        add_scaled(points, row, -rate, pushes, row)
        normalise(points, row)
