"""LexVec (Salle, Idiart and Villavicencio, 2016): w.c is fitted to positive PMI.

Each epoch takes one step for every pair in the subsampled text, and five for every token on random
contexts. We take these steps a word at a time from the counts, so that the word's PMI values can
be laid out in a plain array instead of being searched for.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from embeddings.corpus.cooccurrence import Pairs, Position, count_pairs, window_offsets
from embeddings.corpus.ids import Corpus, in_chunks, spill
from embeddings.methods.rows import dot, prefetch, random_rows
from embeddings.methods.settings import EmbeddingSettings
from treebanks.kernels.jit import helper, kernel
from treebanks.kernels.simd import LANES, load, splat, store
from treebanks.support.errors import SynparseError
from treebanks.support.progress import task
from treebanks.support.threads import ordered_map
from treebanks.vectors.word_vectors import WordVectors

_RATE = 0.025
_NEGATIVES = 5
_SMOOTHING = 0.75
_SUBSAMPLING = 1e-5
_PASSES_PER_EPOCH = 4  # each takes a share of a word's steps, so that words and contexts keep pace
_BLOCK_WORDS = 2048
_AHEAD = 16  # steps between asking for a row and using it


class _Examples(NamedTuple):
    pairs: Pairs
    targets: np.ndarray  # float32 [cells]: positive PMI
    negatives: np.ndarray  # float64 [ids]: random contexts due to the word for each of its pairs
    noise: np.ndarray  # int32 [a power of two]: random contexts, read as a ring


def train(corpus: Corpus, settings: EmbeddingSettings) -> WordVectors:
    random = np.random.default_rng(settings.seed)
    examples, columns = _examples(corpus, settings, random)
    dim = settings.dim
    words = random_rows(corpus.size, dim, 0.5 / dim, random)
    contexts = random_rows(columns, dim, 0.5 / dim, random)
    total = _PASSES_PER_EPOCH * settings.epochs * corpus.size

    def blocks() -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        for done in range(0, total, corpus.size):
            order, draws = random.permutation(corpus.size), random.random(corpus.size)
            for start in range(0, corpus.size, _BLOCK_WORDS):
                block = slice(start, start + _BLOCK_WORDS)
                yield order[block], draws[block], _RATE * (1 - (done + start) / total)

    with task("Training", total) as advance:
        for count in ordered_map(
            lambda block: _descend(examples, words, contexts, *block), blocks(), settings.jobs
        ):
            advance(count)
    return corpus.vectors(words[:, :dim])


def positive_pmi(pairs: Pairs, context_shares: np.ndarray) -> np.ndarray:
    """max(0, log(n(w, c) / (n(w) share(c)))) for each cell."""
    expected = np.repeat(pairs.row_totals().astype(np.float32), np.diff(pairs.starts))
    expected *= context_shares.astype(np.float32)[pairs.columns]
    return np.maximum(np.log(pairs.counts / expected), 0)


def _examples(
    corpus: Corpus, settings: EmbeddingSettings, random: np.random.Generator
) -> tuple[_Examples, int]:
    """What to train on, and the number of distinct contexts."""
    kept = corpus.keep_chances(_SUBSAMPLING)
    tokens = spill(
        chunk[random.random(len(chunk), np.float32) < kept[chunk]]
        for chunk in in_chunks(corpus.tokens)
    )
    positions = [
        Position(offset, 1.0, number * corpus.size * settings.positional)
        for number, offset in enumerate(window_offsets(settings.window))
    ]
    pairs = count_pairs(tokens, corpus.size, positions)
    if not len(pairs.counts):
        raise SynparseError("lexvec found no two words next to each other in a sentence")
    columns = positions[-1].first_column + corpus.size
    shares = np.bincount(pairs.columns, pairs.counts, columns) ** _SMOOTHING
    shares /= shares.sum()
    size = 1 << (32 * columns).bit_length()
    spots = (np.arange(size) + 0.5) / size
    noise = random.permutation(np.searchsorted(np.cumsum(shares[:-1]), spots)).astype(np.int32)
    negatives = _NEGATIVES * corpus.counts * kept / np.maximum(pairs.row_totals(), 1)
    return _Examples(pairs, positive_pmi(pairs, shares), negatives, noise), columns


@helper
def _step(
    words: np.ndarray, word: int, contexts: np.ndarray, context: int, target: float, rate: float
) -> None:
    width = words.shape[1]
    factor = splat(np.float32(rate) * (target - dot(words, word, contexts, context)))
    for lane in range(0, width, LANES):
        first, second = word * width + lane, context * width + lane
        of_word, of_context = load(words, first), load(contexts, second)
        store(words, first, of_word + factor * of_context)
        store(contexts, second, of_context + factor * of_word)


@kernel
def _descend(
    examples: _Examples,
    words: np.ndarray,
    contexts: np.ndarray,
    block: np.ndarray,
    draws: np.ndarray,
    rate: float,
) -> int:
    """One pass over the words in `block`, each with a uniform draw. Threads take no locks."""
    (starts, columns, counts), targets, negatives, noise = examples
    target_of = np.zeros(len(contexts), np.float32)
    next_noise = int(draws[0] * len(noise))
    for place, word in enumerate(block):
        cells = range(starts[word], starts[word + 1])
        for cell in cells:
            target_of[columns[cell]] = targets[cell]
        pairs_due = negatives_due = draws[place]
        for cell in cells:
            pairs_due += counts[cell] / _PASSES_PER_EPOCH
            while pairs_due >= 1:
                pairs_due -= 1
                _step(words, word, contexts, columns[cell], targets[cell], rate)
                negatives_due += negatives[word]
                while negatives_due >= 1:
                    negatives_due -= 1
                    next_noise = (next_noise + 1) & (len(noise) - 1)
                    context = noise[next_noise]
                    prefetch(contexts, noise[(next_noise + _AHEAD) & (len(noise) - 1)])
                    _step(words, word, contexts, context, target_of[context], rate)
        for cell in cells:
            target_of[columns[cell]] = 0
    return len(block)
