"""A space of word vectors, and how a treebank's words are found in it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.support.progress import log
from treebanks.trees.labels import BRACKETS
from treebanks.vectors.affixes import Subwords
from treebanks.vectors.lengths import halved, tame
from treebanks.vectors.ngrams import NgramSubwords

_LITERALS = BRACKETS | {"``": '"', "''": '"'}
_OTHER_SPELLING = _LITERALS | {mark: name for name, mark in _LITERALS.items() if mark != '"'}
_PLACEHOLDERS = {"UNK", "<UNK>", "UNKNOWN", "PADDING"}  # capitals even in a lower-case space
_DIGIT = re.compile("[0-9]")
_NUMBER = re.compile("[0-9]+(?:[.,][0-9]+)*")
_SUBWORDS = "subwords."
_TAMED = "tamed"
_LEAST_COVERAGE = 0.05
_RECENT_WORDS = 1 << 12
MAX_DIM = 1 << 14
AnySubwords = Subwords | NgramSubwords


@dataclass(eq=False, repr=False)
class WordVectors:
    """Words and their vectors; a row of zeros is no vector.

    Treat it as read-only: the word index is built once.
    """

    words: list[str]
    matrix: np.ndarray  # float32 [words, dim]
    counts: np.ndarray | None = None  # int64 [words], occurrences in the training text
    subwords: AnySubwords | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    # From a model that learned from its rows just as they are, zero and stray ones too.
    verbatim: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.matrix = np.ascontiguousarray(self.matrix, dtype=np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not self.matrix.size:
            raise SynparseError(
                f"{len(self.words):,} words do not fit vectors of shape {self.matrix.shape}"
            )
        check_dim(self.dim, "the vectors")
        if not np.isfinite([self.matrix.min(), self.matrix.max()]).all():
            word = self.words[np.isfinite(self.matrix).all(axis=1).argmin()]
            raise SynparseError(f"the vector of {word!r} holds NaN or infinity")
        if self.counts is not None:
            self.counts = np.asarray(self.counts, dtype=np.int64)
            if self.counts.shape != (len(self.words),):
                raise SynparseError("the word counts do not fit the words")

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self.words):,} words, {self.dim} dimensions>"

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def filled_rows(self) -> np.ndarray:
        """int64 [words with a vector], rising."""
        return np.flatnonzero(self.matrix.any(axis=1) | self.verbatim)

    @cached_property
    def filled_words(self) -> list[str]:
        """The words of `filled_rows`."""
        if len(self.filled_rows) == len(self.words):
            return self.words
        return [self.words[row] for row in self.filled_rows.tolist()]

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row, or -1: as it is spelled, else by this space's conventions."""
        exact = self._index.get
        found = (
            self._respelled_row(word) if (row := exact(word)) is None else row for word in words
        )
        return np.fromiter(found, dtype=np.int64)

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Vectors [n, dim], and which words have one [n]: a row, else subwords, else zeros."""
        exact = self._index.get
        rows = [exact(word, -1) for word in words]
        vectors, found = self.matrix.take(rows, 0), np.ones(len(rows), bool)
        if others := [place for place, row in enumerate(rows) if row < 0]:
            new = [words[place] for place in others]
            for place, other in zip(others, self._others(new), strict=True):
                vectors[place], found[place] = other
        return vectors, found

    @cached_property
    def _recent(self) -> dict[str, tuple[np.ndarray, bool]]:
        return {}

    def _others(self, words: list[str]) -> list[tuple[np.ndarray, bool]]:
        """For words with no row as they are spelled. Parsing asks for each several times."""
        known = {word: self._recent.get(word) for word in words}
        new = [word for word, other in known.items() if other is None]
        fresh = dict(zip(new, zip(*self._work_out(new), strict=True), strict=True)) if new else {}
        if len(self._recent) + len(fresh) > _RECENT_WORDS:
            self._recent.clear()
        if len(fresh) <= _RECENT_WORDS:
            self._recent.update(fresh)
        return [known[word] or fresh[word] for word in words]

    def _work_out(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        rows = self.rows(words)
        vectors, found = self.matrix[rows], rows >= 0
        missing = np.flatnonzero(~found)
        vectors[missing] = 0
        if self.subwords is not None and len(missing):
            unseen = [words[position] for position in missing.tolist()]
            vectors[missing] = self.subwords.vectors(
                [word.lower() for word in unseen] if self.is_lower_case else unseen
            )
            found[missing] = vectors[missing].any(axis=1)
        return vectors, found

    @cached_property
    def is_lower_case(self) -> bool:
        return self._is_rare(lambda word: word != word.lower() and not _is_placeholder(word))

    @cached_property
    def _has_zeroed_digits(self) -> bool:
        return self._is_rare(re.compile("[1-9]").search, share=0.0001)

    def _is_rare(self, test: Callable[[str], object], share: float = 0.002) -> bool:
        """Whether next to no words pass the test, judged on an even sample to keep loading fast."""
        sample = self.filled_words[:: 1 + len(self.filled_words) // 5000]
        return sum(1 for word in sample if test(word)) <= share * len(sample)

    @cached_property
    def _index(self) -> dict[str, int]:
        words = self.filled_words
        if not unicodedata.is_normalized("NFC", "\n".join(words)):
            words = [unicodedata.normalize("NFC", word) for word in words] + words
        # Backwards, so that the first of a repeated word wins; an exact spelling comes first.
        rows = self.filled_rows[::-1].tolist()
        index = dict(zip(reversed(words[: len(rows)]), rows, strict=True))
        index.update(zip(reversed(words[len(rows) :]), rows, strict=False))
        return index

    def _respelled_row(self, word: str) -> int:
        word = unicodedata.normalize("NFC", word)
        forms = [word, _OTHER_SPELLING.get(word) or word.replace("\\/", "/").replace("\\*", "*")]
        if self.is_lower_case:
            forms += [form.lower() for form in forms]
        if _DIGIT.search(word) and self._has_zeroed_digits:
            forms += [digits.sub("0", form) for digits in (_DIGIT, _NUMBER) for form in forms]
        return next((self._index[form] for form in forms if form in self._index), -1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Pickle-free arrays for a model: the vectors tamed, and at half precision."""
        kept, marks = self, {}
        if not self.verbatim:
            matrix, factor = tame(self.matrix)
            kept, marks = replace(self, matrix=matrix), {_TAMED: np.ones(1, np.uint8)}
            if isinstance(self.subwords, NgramSubwords):  # the other kind gives unit lengths
                kept.subwords = replace(self.subwords, table=self.subwords.table * factor)
        arrays = {"words": pack_json(self.words), "matrix": halved(kept.matrix)}
        return arrays | marks | kept.extra_arrays()

    def extra_arrays(self) -> dict[str, Any]:
        """The part of `to_arrays` that no vector format can hold."""
        arrays = {"settings": pack_json(self.settings)}
        if self.counts is not None:
            arrays["counts"] = self.counts
        if self.subwords is not None:
            arrays |= {_SUBWORDS + name: part for name, part in self.subwords.to_arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "WordVectors":
        """The checked inverse of `to_arrays`."""
        try:
            words, matrix = unpack_json(arrays["words"]), arrays["matrix"]
            if not isinstance(words, list) or set(map(type, words)) != {str}:
                raise ValueError("the words are not a list of strings")
            vectors = cls.with_extras(words, matrix, arrays)
            vectors.verbatim = _TAMED not in arrays
            return vectors
        except (KeyError, TypeError, ValueError) as error:
            raise SynparseError(f"the word vectors are damaged ({error})") from error

    @classmethod
    def with_extras(
        cls, words: list[str], matrix: np.ndarray, extras: Mapping[str, np.ndarray]
    ) -> "WordVectors":
        """Join words and vectors to the result of `extra_arrays`."""
        vectors = cls(words, matrix, extras.get("counts"), None, unpack_json(extras["settings"]))
        if not isinstance(vectors.settings, dict):
            raise SynparseError("the settings are not a table")
        parts = {n.removeprefix(_SUBWORDS): extras[n] for n in extras if n.startswith(_SUBWORDS)}
        if parts:
            vectors.subwords = (NgramSubwords if "ngrams" in parts else Subwords).from_arrays(parts)
            if vectors.subwords.vectors(["a"]).shape != (1, vectors.dim):
                raise SynparseError("the subwords do not have the width of the vectors")
        return vectors


def check_dim(dim: int, name: object) -> None:
    if dim > MAX_DIM:
        raise SynparseError(f"{name}: a vector may have at most {MAX_DIM:,} numbers")


def _is_placeholder(word: str) -> bool:
    return word in _PLACEHOLDERS or word in _LITERALS


def require_coverage(
    vectors: WordVectors,
    words: Iterable[str] | Mapping[str, int],
    *,
    name: str = "the vectors",
    source: str = "the treebank",
) -> float:
    """Report and return the share of tokens that have a row; near zero is an error.

    `words` is running text, or each word's count. Subword vectors do not count, since any string
    has one. Nor does punctuation, which vectors of the wrong language cover too.
    """
    counts = {word: n for word, n in Counter(words).items() if _is_wordlike(word)}
    if not counts:
        raise SynparseError(f"{source} has no words with letters to look up in {name}")
    found = vectors.rows(counts) >= 0
    share = float(np.average(found, weights=list(counts.values())))
    coverage = (
        f"{found.sum():,} of the {len(counts):,} words of {source} "
        f"({share:.1%} of its tokens) are in {name}"
    )
    if share < _LEAST_COVERAGE:
        if 2 * len(vectors.filled_rows) < len(vectors.words):
            raise SynparseError(f"only {coverage}, since most of their rows are zero")
        raise SynparseError(f"only {coverage}; are they of the same language and `encoding`?")
    log.info(f"{coverage}.")
    return share


def _is_wordlike(word: str) -> bool:
    return word not in _LITERALS and any(map(str.isalpha, word))
