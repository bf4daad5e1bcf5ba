"""The coherence paper's baseline: every coordinate uniform between -2 and 2."""

import numpy as np

from embeddings.corpus.ids import Corpus
from embeddings.methods.registry import Trained
from embeddings.methods.settings import EmbeddingSettings


def train(corpus: Corpus, settings: EmbeddingSettings) -> Trained:
    random = np.random.default_rng(settings.seed)
    return Trained(4 * random.random((len(corpus.words), settings.dim), np.float32) - 2)
