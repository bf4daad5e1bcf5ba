"""A corpus as integer ids in a temporary file, so that it may be larger than memory."""

import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from embeddings.corpus.index import TokenIndex
from treebanks.kernels.jit import kernel
from treebanks.support.errors import SynparseError
from treebanks.support.progress import task
from treebanks.vectors.word_vectors import AnySubwords, WordVectors

UNKNOWN = "UNK"
CHUNK_TOKENS = 1 << 20
_DROPPED = -1
_LEAST_THINNED_COUNT = 100  # or nearly every token of a small text would be discarded
_BRACKETS = {"-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"}


@dataclass(frozen=True)
class Corpus:
    """Ids are positions in `words`, and then two that get no vector: `rare` and `boundary`."""

    words: list[str]  # commonest first
    counts: np.ndarray  # int64 [ids]
    tokens: np.ndarray  # int32, mapped from disk; a boundary stands before and after each sentence

    @property
    def rare(self) -> int:
        """Holds the place of any word below the minimum count."""
        return len(self.words)

    @property
    def boundary(self) -> int:
        return len(self.words) + 1

    @property
    def size(self) -> int:
        return len(self.words) + 2

    def vectors(self, matrix: np.ndarray, subwords: AnySubwords | None = None) -> WordVectors:
        """The words, each with the row of its id."""
        return WordVectors(self.words, matrix[: self.rare], self.counts[: self.rare], subwords)

    def keep_chances(self, share: float) -> np.ndarray:
        """float32 [ids]: word2vec's subsampling of the words above this share of the text."""
        count = max(share * len(self.tokens), _LEAST_THINNED_COUNT)
        chances = np.minimum(np.sqrt(count / np.maximum(self.counts, 1)), 1)
        chances[self.boundary] = 1
        return chances.astype(np.float32)


def encode_corpus(blocks: Iterable[str], min_count: int, paper_preparation: bool = False) -> Corpus:
    """Number tokenised text, whose lines are sentences."""
    index = TokenIndex()
    with task("Reading tokens") as advance:

        def numbered() -> Iterator[np.ndarray]:
            yield index.add("\n")
            for block in blocks:
                ids = index.add(block)
                advance(len(ids))
                yield ids
            yield index.add("\n")

        first_ids = spill(numbered())
    # Spellings are settled once for each distinct token, not once for each occurrence.
    forms = [unicodedata.normalize("NFC", word) for word in index.words()]
    if paper_preparation:
        forms = [_paper_form(form) for form in forms]
    words = _vocabulary(forms, index.counts(), min_count)
    if paper_preparation:
        kept = {"", *words}
        forms = [form if form in kept else UNKNOWN for form in forms]
        words = _vocabulary(forms, index.counts(), 1)
    ids = {word: number for number, word in enumerate(words)} | {"": _DROPPED}
    rare, boundary = len(words), len(words) + 1
    new_ids = np.array([boundary, *(ids.get(form, rare) for form in forms)], np.int32)
    counts = np.zeros(boundary + 1, np.int64)
    return Corpus(words, counts, spill(_renumbered(first_ids, new_ids, counts)))


def spill(chunks: Iterable[np.ndarray]) -> np.ndarray:
    """Join int32 arrays in a nameless file, which goes when the array does."""
    with tempfile.TemporaryFile() as file:
        for chunk in chunks:
            file.write(chunk.data)
        file.flush()
        return np.asarray(np.memmap(file, np.int32, "r"))


def in_chunks(tokens: np.ndarray) -> Iterator[np.ndarray]:
    """Consecutive slices that fit in memory."""
    for start in range(0, len(tokens), CHUNK_TOKENS):
        yield tokens[start : start + CHUNK_TOKENS]


def _paper_form(word: str) -> str:
    """The word in lower case; nothing for punctuation and numerals."""
    word = word.lower()
    return word if word not in _BRACKETS and any(map(str.isalpha, word)) else ""


def _vocabulary(forms: list[str], counts: np.ndarray, min_count: int) -> list[str]:
    totals: Counter[str] = Counter()
    for form, count in zip(forms, counts.tolist(), strict=True):
        totals[form] = totals.get(form, 0) + count
    del totals[""]
    if not totals:
        raise SynparseError("the text has no words")
    words = [word for word, count in totals.most_common() if count >= min_count]
    if not words:
        raise SynparseError(
            f"no word occurs {min_count} times (the commonest: {max(totals.values())}); "
            "give more text or a lower `min_count`"
        )
    return words


def _renumbered(ids: np.ndarray, new_ids: np.ndarray, counts: np.ndarray) -> Iterator[np.ndarray]:
    previous = _DROPPED
    for chunk in in_chunks(ids):
        result = np.empty(len(chunk), np.int32)
        length, previous = _renumber(chunk, new_ids, previous, result, counts)
        yield result[:length]


@kernel
def _renumber(
    ids: np.ndarray, new_ids: np.ndarray, previous: int, result: np.ndarray, counts: np.ndarray
) -> tuple[int, int]:
    """Fill `result` and add to `counts`, without dropped words or empty sentences.

    Returns how many ids were written, and the last one.
    """
    boundary = len(counts) - 1
    length = 0
    for old in ids:
        new = new_ids[old]
        if new != _DROPPED and not (new == boundary and previous == boundary):
            result[length] = previous = new
            counts[new] += 1
            length += 1
    return length, previous
