"""The coherence paper's baseline: every coordinate uniform between -2 and 2."""

import numpy as np

from embeddings.corpus.ids import Corpus
from embeddings.methods.settings import EmbeddingSettings
from treebanks.vectors.word_vectors import WordVectors


def train(corpus: Corpus, settings: EmbeddingSettings) -> WordVectors:
    random = np.random.default_rng(settings.seed)
    return corpus.vectors(4 * random.random((len(corpus.words), settings.dim), np.float32) - 2)
