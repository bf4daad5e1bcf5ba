"""GloVe (Pennington, Socher and Manning, 2014), with the AdaGrad steps of its C program.

It minimises the sum of f(X) (w.c + b + b' - log X)^2 / 2 over the pairs that occur.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from embeddings.corpus.cooccurrence import Position, count_pairs, window_offsets
from embeddings.corpus.ids import Corpus
from embeddings.methods.rows import dot, prefetch, random_rows, zero_rows
from embeddings.methods.settings import EmbeddingSettings
from treebanks.kernels.jit import helper, kernel
from treebanks.kernels.simd import LANES, load, minimum, over_root, splat, store
from treebanks.support.progress import task
from treebanks.support.threads import count_jobs, ordered_map
from treebanks.vectors.word_vectors import WordVectors

_RATE = 0.05
_FULL_WEIGHT_COUNT = 100
_WEIGHT_POWER = 0.75
_CLIP = 100.0
_BLOCK_CELLS = 1 << 18
_AHEAD = 4  # cells between asking for their rows and using them
_CELL = np.dtype([("word", "i4"), ("context", "i4"), ("target", "f4"), ("weight", "f4")])


class _Weights(NamedTuple):
    """The rows of words, then those of contexts."""

    vectors: np.ndarray  # float32 [2 * ids, padded(dim)]
    squares: np.ndarray  # the same shape: AdaGrad's sums
    biases: np.ndarray  # float32 [2 * ids, 2]: the bias and its sum


def train(corpus: Corpus, settings: EmbeddingSettings) -> WordVectors:
    random = np.random.default_rng(settings.seed)
    cells = _shuffled_cells(corpus, settings.window, random)
    rows, dim = 2 * corpus.size, settings.dim
    model = _Weights(
        random_rows(rows, dim, 0.5 / dim, random),
        zero_rows(rows, dim),
        np.ones((rows, 2), np.float32),
    )
    model.squares.fill(1)
    model.biases[:, 0] = random.uniform(-0.5 / dim, 0.5 / dim, rows)
    jobs = count_jobs(settings.jobs)
    rounds = _plan_rounds(cells, jobs)
    with task("Training", settings.epochs * len(rounds)) as advance:
        for blocks in settings.epochs * rounds:
            list(ordered_map(partial(_descend, model), blocks, jobs))
            advance(1)
    words, contexts = np.split(model.vectors, 2)
    return corpus.vectors((words + contexts)[:, :dim])


def _plan_rounds(cells: np.ndarray, jobs: int) -> list[list[np.ndarray]]:
    """Reorder the cells into rounds of `jobs` blocks that have no word or context in common."""

    def arrange(start: int) -> list[np.ndarray]:
        chunk = cells[start : start + _BLOCK_CELLS * jobs**2]
        # Eight neighbours' biases lie in one cache line.
        word, context = (chunk["word"] >> 3) % jobs, (chunk["context"] >> 3) % jobs
        keys = ((context - word) % jobs * jobs + word).astype(np.min_scalar_type(jobs**2))
        chunk[:] = chunk.take(np.argsort(keys, kind="stable"))
        return np.split(chunk, np.bincount(keys, minlength=jobs**2).cumsum()[:-1])

    chunks = ordered_map(arrange, range(0, len(cells), _BLOCK_CELLS * jobs**2), jobs)
    return [blocks[first : first + jobs] for blocks in chunks for first in range(0, jobs**2, jobs)]


def _shuffled_cells(corpus: Corpus, window: int, random: np.random.Generator) -> np.ndarray:
    positions = [Position(offset, 1 / abs(offset)) for offset in window_offsets(window)]
    starts, columns, counts = count_pairs(corpus.tokens, corpus.size, positions)
    cells = np.empty(len(counts), _CELL)
    cells["word"] = np.repeat(np.arange(corpus.size, dtype=np.int32), np.diff(starts))
    cells["context"] = columns + corpus.size
    cells["target"] = np.log(counts)
    cells["weight"] = np.minimum(counts / _FULL_WEIGHT_COUNT, 1) ** _WEIGHT_POWER
    _shuffle(cells.view(np.complex128), random.random(len(cells)))
    return cells


@kernel
def _shuffle(items: np.ndarray, draws: np.ndarray) -> None:
    """Fisher and Yates's shuffle; NumPy's is slow on items wider than a word."""
    for i, draw in enumerate(draws):
        j = int(draw * (i + 1))
        items[i], items[j] = items[j], items[i]


@helper
def _adagrad(vectors: np.ndarray, squares: np.ndarray, at: int, gradient: float) -> None:
    """One lane's step; `gradient` is a lane too."""
    clipped = minimum(splat(0) - minimum(gradient, splat(_CLIP)), splat(_CLIP))
    step, sums = clipped * splat(_RATE), load(squares, at)
    store(vectors, at, load(vectors, at) + over_root(step, sums))
    store(squares, at, sums + step * step)


@kernel
def _descend(model: _Weights, cells: np.ndarray) -> None:
    vectors, squares, biases = model
    width = vectors.shape[1]
    for number, cell in enumerate(cells):
        coming = cells[min(number + _AHEAD, len(cells) - 1)]
        for row in (coming.word, coming.context):
            prefetch(vectors, row)
            prefetch(squares, row)
        word, context = cell.word, cell.context
        guess = dot(vectors, word, vectors, context) + biases[word, 0] + biases[context, 0]
        error = cell.weight * (guess - cell.target)
        for lane in range(0, width, LANES):
            first, second = word * width + lane, context * width + lane
            of_word, of_context = load(vectors, first), load(vectors, second)
            _adagrad(vectors, squares, first, splat(error) * of_context)
            _adagrad(vectors, squares, second, splat(error) * of_word)
        for row in (word, context):
            biases[row, 0] -= error / np.sqrt(biases[row, 1])
            biases[row, 1] += error * error
