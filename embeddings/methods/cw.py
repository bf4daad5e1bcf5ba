"""Collobert and Weston's window-ranking model (2011).

A network scores a window of words, and learns to score one from the text at least 1 above the same
window with a random middle word.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from embeddings.corpus.ids import CHUNK_TOKENS, Corpus
from embeddings.methods.settings import EmbeddingSettings
from treebanks.support.progress import task
from treebanks.support.threads import count_jobs
from treebanks.vectors.word_vectors import WordVectors

_HIDDEN = 100
_BATCH = 1024
_GROUP = 4  # windows that take each other's middle words as their random ones
_NETWORK_RATE = 0.001
_VECTOR_RATE = 0.1
_SUBSAMPLING = 1e-4  # windows about commoner words than this are thinned, as in word2vec


class _Ranker:
    def __init__(self, ids: int, settings: EmbeddingSettings, random: np.random.Generator) -> None:
        def uniform(limit: float, *shape: int) -> torch.Tensor:
            return torch.from_numpy(random.uniform(-limit, limit, shape).astype(np.float32))

        dim, around = settings.dim, 2 * settings.window * settings.dim
        self.vectors = uniform(0.1, ids, dim)
        self._squares = torch.full((ids, 1), 1e-8)  # AdaGrad's sums, one for each vector
        limit = (around + dim) ** -0.5
        self._weights = [
            uniform(limit, around, _HIDDEN).requires_grad_(),
            uniform(limit, dim, _HIDDEN).requires_grad_(),
            uniform(1, _HIDDEN).requires_grad_(),  # off centre, where the units are not linear
            uniform(_HIDDEN**-0.5, _HIDDEN).requires_grad_(),
        ]
        self._optimiser = torch.optim.Adam(self._weights, _NETWORK_RATE, fused=True)

    def step(self, middles: np.ndarray, contexts: np.ndarray) -> None:
        """Learn from ids [batch] and [batch, 2 * window]; a batch is a whole number of groups."""
        tokens = np.concatenate([middles, contexts.ravel()], dtype=np.int64)
        ids, places = map(torch.from_numpy, np.unique(tokens, return_inverse=True))
        rows = self.vectors.index_select(0, ids).requires_grad_()
        middle, around = rows.index_select(0, places).split([middles.size, contexts.size])
        of_context, of_middle, bias, output = self._weights
        # The hidden layer's input is a sum, so each part of a window is multiplied only once.
        from_context = torch.addmm(bias, around.reshape(len(middles), -1), of_context)
        from_middle = (middle @ of_middle).reshape(-1, 1, _GROUP, _HIDDEN)
        hidden = from_context.reshape(-1, _GROUP, 1, _HIDDEN) + from_middle
        scores = torch.nn.functional.hardtanh(hidden) @ output  # [groups, context, middle]
        self._optimiser.zero_grad()
        torch.relu(1 - scores.diagonal(dim1=1, dim2=2)[..., None] + scores).mean().backward()
        self._optimiser.step()
        squares = self._squares.index_select(0, ids) + rows.grad.square().mean(1, keepdim=True)
        self._squares.index_copy_(0, ids, squares)
        self.vectors.index_add_(0, ids, rows.grad * squares.rsqrt(), alpha=-_VECTOR_RATE)


def train(corpus: Corpus, settings: EmbeddingSettings) -> WordVectors:
    random = np.random.default_rng(settings.seed)
    ranker = _Ranker(corpus.size, settings, random)
    threads = torch.get_num_threads()
    torch.set_num_threads(count_jobs(settings.jobs))
    try:
        with task("Training", settings.epochs * len(corpus.tokens)) as advance, torch.enable_grad():
            for _ in range(settings.epochs):
                for places in _batches(corpus, random, advance):
                    contexts = contexts_at(corpus, places, settings.window)
                    ranker.step(corpus.tokens[places], contexts)
    finally:
        torch.set_num_threads(threads)
    return corpus.vectors(ranker.vectors.numpy())


def contexts_at(corpus: Corpus, places: np.ndarray, window: int) -> np.ndarray:
    """Ids [places, 2 * window], leftwards and then rightwards, padded with the boundary."""
    offsets = np.outer([-1, 1], np.arange(1, window + 1))
    ids = corpus.tokens.take(places[:, None, None] + offsets, mode="clip")
    ids[np.logical_or.accumulate(ids == corpus.boundary, axis=2)] = corpus.boundary
    return ids.reshape(len(places), -1)


def _batches(
    corpus: Corpus, random: np.random.Generator, advance: Callable[[float], None]
) -> Iterator[np.ndarray]:
    """One epoch's places, shuffled within stretches of text so that the disk is read in order."""
    kept = corpus.keep_chances(_SUBSAMPLING)
    kept[corpus.boundary] = 0
    for start in random.permutation(range(0, len(corpus.tokens), CHUNK_TOKENS)):
        chunk = corpus.tokens[start : start + CHUNK_TOKENS]
        places = start + random.permutation(np.flatnonzero(random.random(len(chunk)) < kept[chunk]))
        places = np.concatenate([places, np.resize(places, -len(places) % _GROUP)])
        for first in range(0, len(places), _BATCH):
            yield places[first : first + _BATCH]
        advance(len(chunk))
