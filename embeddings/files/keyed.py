"""gensim's `KeyedVectors` and its files of them, keeping counts, subwords and settings."""

from pathlib import Path
from typing import Any

import numpy as np

from treebanks.support.errors import SynparseError
from treebanks.support.extras import require_extra
from treebanks.support.files import StrPath, list_files
from treebanks.vectors.ngrams import NgramSubwords
from treebanks.vectors.word_vectors import WordVectors

require_extra("gensim", "this kind of vectors")

from gensim.models import KeyedVectors  # noqa: E402
from gensim.models.fasttext import FastTextKeyedVectors  # noqa: E402
from gensim.utils import SaveLoad  # noqa: E402


class SubwordKeyedVectors(KeyedVectors):
    """Gives unseen words a vector, as gensim's fastText vectors do."""

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) or self.has_index_for(key)

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        if self.has_index_for(key) or not isinstance(key, str):
            return super().get_vector(key, norm)
        vector = self.synparse_subwords.vectors([key])[0]
        return vector / (np.linalg.norm(vector) or 1) if norm else vector


def to_keyed_vectors(vectors: WordVectors) -> KeyedVectors:
    """The two share one matrix."""
    keyed = (KeyedVectors if vectors.subwords is None else SubwordKeyedVectors)(vectors.dim)
    keyed.index_to_key = list(vectors.words)
    keyed.key_to_index = {word: row for row, word in enumerate(vectors.words)}
    keyed.vectors = vectors.matrix
    keyed.next_index = len(vectors.words)
    keyed.expandos["count"] = _ranks(keyed) if vectors.counts is None else vectors.counts.copy()
    keyed.synparse_subwords = vectors.subwords
    keyed.synparse_settings = vectors.settings
    return keyed


def from_keyed_vectors(keyed: Any) -> WordVectors:
    """Takes `KeyedVectors`, or a gensim model that holds them as `wv`."""
    keyed = getattr(keyed, "wv", keyed)
    if not isinstance(keyed, KeyedVectors):
        raise TypeError(f"vectors must be a path or KeyedVectors, not {type(keyed).__name__}")
    counts = keyed.expandos.get("count")
    if counts is not None and (len(counts) != len(keyed) or (counts == _ranks(keyed)).all()):
        counts = None
    subwords = getattr(keyed, "synparse_subwords", None)
    if isinstance(keyed, FastTextKeyedVectors) and keyed.bucket:
        subwords = ngram_subwords(keyed)
    words = [str(word) for word in keyed.index_to_key]
    return WordVectors(
        words, keyed.vectors, counts, subwords, getattr(keyed, "synparse_settings", {})
    )


def read_gensim(path: StrPath) -> WordVectors:
    """Unpickles, so it runs whatever code the file holds."""
    list_files(path)
    try:  # by its full name, since gensim would fetch one that looks like a URL
        return from_keyed_vectors(SaveLoad.load(str(Path(path).absolute())))
    except OSError:
        raise
    except Exception as error:  # unpickling damaged bytes can raise anything
        raise SynparseError(f"{path}: not vectors saved by gensim ({error})") from error


def ngram_subwords(keyed: FastTextKeyedVectors) -> NgramSubwords | None:
    buckets = np.unique(np.concatenate(keyed.buckets_word)).astype(np.int64)
    if not len(buckets):
        return None
    table = keyed.vectors_ngrams[buckets]
    return NgramSubwords(keyed.min_n, keyed.max_n, keyed.bucket, buckets, table)


def _ranks(keyed: KeyedVectors) -> np.ndarray:
    """What gensim makes up as counts when a file has none."""
    return np.arange(len(keyed), 0, -1)
