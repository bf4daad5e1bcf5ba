"""The one form that every trained lexicon takes: counts, backed off to log-linear guesses.

    P(t|w)   = (c(w,t) + h·P̂(t|w)) / (c(w) + h)
    q(x|t,w) = (c(w,t_x) + κ·q̂(x|t,w)) / (c(w,t) + κ),   κ = substate strength + h·P̂(t|w)
    score    = P(t|w)/P(t) · ((1 − α)·q(x|t,w)/P(x|t) + α)

The score is P(w|t_x) up to a factor for each word. Lexicons differ in how they estimate the parts.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from parsing_ext.lexicon.features import RECENT_WORDS, Features, Form
from parsing_ext.lexicon.signatures import SIGNATURES
from parsing_ext.sparse_rows import SparseRows, softmax
from parsing_ext.storage.archive import Archive, Fields, require
from parsing_ext.storage.packing import pack
from treebanks.kernels.arrays import empty
from treebanks.kernels.jit import kernel
from treebanks.kernels.simd import padded

IGNORE_COUNTS = 1e12  # as the substate strength
_NUMBERS = ("substate_strength", "smoothing", "guessed_mass")
_LISTS = (
    "words",
    "classes",
    "entry_keys",
    "entry_counts",
    "strengths",
    "tag_shares",
    "sparse_keys",
)


def form_of(word: str, initial: bool, signatures: str, known: Container[str]) -> Form:
    if initial:
        return Form(word, SIGNATURES[signatures](word, True, known))
    return _later_form(word, signatures)


@lru_cache(RECENT_WORDS)
def _later_form(word: str, signatures: str) -> Form:
    """Only a first word's signature depends on which words are known."""
    return Form(word, SIGNATURES[signatures](word, False, ()))


class Tables(NamedTuple):
    """The numbers of a `Lexicon` that the kernels read."""

    entries: np.ndarray  # int32 [rows, tags]; the last entry is empty
    entry_counts: np.ndarray
    strengths: np.ndarray
    tag_shares: np.ndarray
    sparse_keys: np.ndarray
    dense: int
    substate_strength: np.float32


class Words(NamedTuple):
    """What all grammars know about some words."""

    features: SparseRows
    entries: np.ndarray  # int32 [words, tags]
    backoff: np.ndarray  # float32 [words, tags]: h·P̂(t|w)
    scores: np.ndarray  # float32 [words, tags]: P(t|w)/P(t)


class Substates(NamedTuple):
    """One grammar's part of the lexicon."""

    counts: np.ndarray  # float32 [entries + 1, width]: c(w,t_x)
    weights: np.ndarray  # float32 [parameters, width]: of q̂
    shares: np.ndarray  # float32 [tags, width]: P(x|t)


@dataclass(frozen=True)
class Lexicon:
    """What a model's grammars share. Rows are `words`, then `classes`, then one for the rest."""

    signatures: str
    words: list[str]
    classes: list[str]  # signatures with counts of their own
    entry_keys: np.ndarray  # int64 [entries], sorted: row × tags + tag
    entry_counts: np.ndarray  # float32 [entries + 1]: c(w,t), and a last zero
    strengths: np.ndarray  # float32 [rows]: h
    tag_shares: np.ndarray  # float32 [tags]: P(t)
    features: Features
    tag_weights: np.ndarray  # float32 [features, padded tags]: of P̂
    sparse_keys: np.ndarray  # int64, sorted: feature × tags + tag, where q̂ has a weight
    substate_strength: float
    smoothing: float  # α
    guessed_mass: float = 1.0  # an unknown word keeps its best tags up to this probability

    def fields(self) -> Fields:
        own = {name: getattr(self, name) for name in (*_LISTS, *_NUMBERS)}
        return own | self.features.fields() | {"tag_weights": pack(self.tag_weights)}

    @classmethod
    def load(cls, archive: Archive, signatures: str, tags: int, features: Features) -> "Lexicon":
        words, classes = archive.strings("words"), archive.strings("classes")
        require(words and all(words) and signatures in SIGNATURES, "words")
        rows = len(words) + len(classes) + 1
        entry_keys = archive.indices("entry_keys", np.int64, (rows - 1) * tags, None)
        lexicon = cls(
            signatures=signatures,
            words=words,
            classes=classes,
            entry_keys=entry_keys,
            entry_counts=archive.array("entry_counts", np.float32, len(entry_keys) + 1),
            strengths=archive.array("strengths", np.float32, rows),
            tag_shares=archive.array("tag_shares", np.float32, tags),
            features=features,
            tag_weights=archive.weights("tag_weights", features.size, padded(tags)),
            sparse_keys=archive.indices("sparse_keys", np.int64, features.size * tags, None),
            **{name: float(archive[name]) for name in _NUMBERS},
        )
        require((lexicon.strengths > 0).all() and (lexicon.tag_shares > 0).all(), "lexicon")
        return lexicon

    @property
    def tag_count(self) -> int:
        return len(self.tag_shares)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _class_rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.classes, len(self.words))}

    @cached_property
    def tables(self) -> Tables:
        entries = np.full((len(self.strengths), self.tag_count), len(self.entry_keys), np.int32)
        entries.flat[self.entry_keys] = np.arange(len(self.entry_keys))
        return Tables(
            entries,
            self.entry_counts,
            self.strengths,
            self.tag_shares,
            self.sparse_keys,
            self.features.dense,
            np.float32(self.substate_strength + 1e-12),
        )

    @cached_property
    def parameter_tags(self) -> np.ndarray:
        """The tag of each row of `Substates.weights`: the dense features by tag, then the rest."""
        dense = np.repeat(np.arange(self.tag_count), self.features.dense)
        return np.concatenate([dense, self.sparse_keys % self.tag_count])

    def forms(self, words: Sequence[str]) -> list[Form]:
        """The forms of one sentence's words."""
        return [form_of(word, i == 0, self.signatures, self.rows) for i, word in enumerate(words)]

    def look_up(self, forms: Sequence[Form]) -> Words:
        known, classes, rest = self.rows.get, self._class_rows.get, len(self.strengths) - 1
        rows = np.array([known(word, classes(signature, rest)) for word, signature in forms])
        features = self.features.encode(forms)
        sizes = np.full(len(rows), self.tag_count, np.int32)
        guess = softmax(features.times(self.tag_weights), sizes)
        if self.guessed_mass < 1:
            unknown = rows == rest, slice(self.tag_count)
            guess[unknown] = _keep_best(guess[unknown], self.guessed_mass)
        return _score_tags(self.tables, rows, features, guess)

    def dense_features(self, words: Words) -> np.ndarray:
        """A constant and the projected vector, float32 [words, dense]."""
        return words.features.values[:, : self.features.dense]


@kernel
def _score_tags(tables: Tables, rows: np.ndarray, features: SparseRows, guess: np.ndarray) -> Words:
    """`rows` are the words' own, int [words]; `guess` is P̂, float32 [words, padded tags]."""
    shape = len(rows), len(tables.tag_shares)
    entries = empty(shape, np.int32)
    backoff, scores = empty(shape, np.float32), empty(shape, np.float32)
    for word in range(len(rows)):
        row = rows[word]
        strength, count = tables.strengths[row], np.float32(0)
        for tag in range(shape[1]):
            entries[word, tag] = tables.entries[row, tag]
            count += tables.entry_counts[entries[word, tag]]
        for tag in range(shape[1]):
            backoff[word, tag] = strength * guess[word, tag]
            smoothed = tables.entry_counts[entries[word, tag]] + backoff[word, tag]
            scores[word, tag] = smoothed / ((count + strength) * tables.tag_shares[tag])
    return Words(features, entries, backoff, scores)


def _keep_best(probabilities: np.ndarray, mass: float, most: int = 10) -> np.ndarray:
    ranked = -np.sort(-probabilities, axis=1)
    last = np.minimum((ranked.cumsum(1) <= mass).sum(1), min(most, ranked.shape[1]) - 1)
    return probabilities * (probabilities >= ranked[np.arange(len(ranked)), last, None])
