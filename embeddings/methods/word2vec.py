"""word2vec (Mikolov et al., 2013) and fastText (Bojanowski et al., 2017), from gensim.

In the coherence paper's names, sg is skip-gram and bw bag-of-words; ns is negative sampling and hs
the hierarchical softmax. gensim reads the corpus by its fastest path, a plain file of tokens.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from embeddings.corpus.ids import CHUNK_TOKENS, Corpus, in_chunks
from embeddings.files.keyed import from_keyed_vectors
from embeddings.methods.settings import EmbeddingSettings
from treebanks.kernels.jit import kernel
from treebanks.support.errors import SynparseError
from treebanks.support.progress import task
from treebanks.support.threads import count_jobs
from treebanks.vectors.word_vectors import WordVectors

_RARE = "\x01"  # no word holds a control character
_LONGEST_LINE = 5000  # gensim stops reading a sentence at its 10,000th word
_NEWLINE = 10


class _Progress(CallbackAny2Vec):
    def __init__(self, advance: Callable[[float], None]) -> None:
        self._advance = advance

    def on_epoch_end(self, model: Word2Vec) -> None:
        self._advance(1)


def _train(
    kind: type[Word2Vec], corpus: Corpus, settings: EmbeddingSettings, **options: Any
) -> WordVectors:
    """Train a model of this kind, with gensim's defaults for what neither argument sets."""
    names = [*corpus.words, _RARE]
    counts = {name: n for name, n in zip(names, corpus.counts[:-1].tolist(), strict=True) if n}
    if len(counts) < 2:  # gensim would wait for ever on a worker that has crashed
        raise SynparseError(f"{settings.method} needs a text with two different words or more")
    model = kind(
        vector_size=settings.dim,
        window=settings.window,
        min_count=1,
        seed=settings.seed % 2**32,
        workers=count_jobs(settings.jobs),
        **options,
    )
    model.build_vocab_from_freq(counts)
    with tempfile.TemporaryDirectory() as folder, task("Training", settings.epochs) as advance:
        path = Path(folder, "tokens.txt")
        with path.open("wb") as stream:
            write_lines(corpus, stream, model.workers)
        model.train(
            corpus_file=str(path),
            total_words=sum(counts.values()),
            epochs=settings.epochs,
            callbacks=[_Progress(advance)],
        )
    vectors = from_keyed_vectors(model.wv)
    return corpus.vectors(vectors.matrix[vectors.rows(corpus.words)], vectors.subwords)


train_sgns = partial(_train, Word2Vec, sg=1, hs=0, negative=5)
train_sghs = partial(_train, Word2Vec, sg=1, hs=1, negative=0)
train_bwns = partial(_train, Word2Vec, sg=0, hs=0, negative=5)
train_bwhs = partial(_train, Word2Vec, sg=0, hs=1, negative=0)
train_fasttext = partial(_train, FastText, sg=1, hs=0, negative=5)  # words and 3- to 6-grams


def write_lines(corpus: Corpus, stream: IO[bytes], threads: int = 1) -> None:
    """One sentence per line, with overlong ones divided.

    gensim starts its threads at equal shares of the bytes, but stops them at equal shares of the
    words. So each share of the words is padded to one size, or some text would never be read.
    """
    spellings = [*(f"{word} ".encode() for word in (*corpus.words, _RARE)), b"\n"]
    letters = np.frombuffer(b"".join(spellings), np.uint8)
    lengths = np.array([len(spelling) for spelling in spellings])
    starts = np.concatenate([[0], np.cumsum(lengths)])
    shares = _share_words(corpus.tokens[1:], corpus.boundary, threads)
    sizes = [sum(lengths[chunk].sum() for chunk in in_chunks(share)) for share in shares]
    in_line = 0
    for share, size in zip(shares, sizes, strict=True):
        for chunk in in_chunks(share):
            text = np.empty(lengths[chunk].sum(), np.uint8)
            in_line = _spell(chunk, letters, starts, in_line, text)
            stream.write(text.data)
        stream.write(b" " * (max(sizes) - size))


def _share_words(tokens: np.ndarray, boundary: int, count: int) -> list[np.ndarray]:
    """`count` stretches of the tokens, with equal numbers of words."""
    chunks = enumerate(in_chunks(tokens))
    ends = np.concatenate([np.flatnonzero(c == boundary) + n * CHUNK_TOKENS for n, c in chunks])
    words_before = (len(tokens) - len(ends)) * np.arange(1, count) // count
    ends_before = np.searchsorted(ends - np.arange(len(ends)), words_before, "right")
    return np.split(tokens, words_before + ends_before)


@kernel
def _spell(
    tokens: np.ndarray, letters: np.ndarray, starts: np.ndarray, in_line: int, text: np.ndarray
) -> int:
    """Fill `text`. `in_line` counts the words since the last newline, before and after."""
    at = 0
    for token in tokens:
        for letter in range(starts[token], starts[token + 1]):
            text[at] = letters[letter]
            at += 1
        in_line += 1
        if text[at - 1] == _NEWLINE or in_line == _LONGEST_LINE:
            text[at - 1] = _NEWLINE
            in_line = 0
    return in_line
