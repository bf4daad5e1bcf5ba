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

from parsing_ext.lexicon.design import Design, softmax
from parsing_ext.lexicon.features import RECENT_WORDS, Features, Form
from parsing_ext.lexicon.signatures import SIGNATURES


def form_of(word: str, initial: bool, signatures: str, known: Container[str]) -> Form:
    if initial:
        return Form(word, SIGNATURES[signatures](word, True, known))
    return _later_form(word, signatures)


@lru_cache(RECENT_WORDS)
def _later_form(word: str, signatures: str) -> Form:
    """Only a first word's signature depends on which words are known."""
    return Form(word, SIGNATURES[signatures](word, False, ()))


class Words(NamedTuple):
    """What all grammars know about some words."""

    features: Design
    entries: np.ndarray  # int32 [words, tags]; the last entry is empty
    backoff: np.ndarray  # float32 [words, tags]: h·P̂(t|w)
    scores: np.ndarray  # float32 [words, tags]: P(t|w)/P(t)


class Leaves(NamedTuple):
    """Some (word, tag) pairs, ready for any grammar's `Substates`."""

    tags: np.ndarray  # int [leaves]
    design: Design  # over the rows of `Substates.weights`
    entries: np.ndarray  # int32 [leaves]
    own: np.ndarray  # float32 [leaves, 1]: 1 / (c(w,t) + κ)
    guessed: np.ndarray  # float32 [leaves, 1]: κ / (c(w,t) + κ)

    def take(self, rows: np.ndarray) -> "Leaves":
        design = Design(self.design.columns[rows], self.design.values[rows], self.design.size)
        return Leaves(
            self.tags[rows], design, self.entries[rows], self.own[rows], self.guessed[rows]
        )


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
    def _entry_table(self) -> np.ndarray:
        table = np.full((len(self.strengths), self.tag_count), len(self.entry_keys), np.int32)
        table.flat[self.entry_keys] = np.arange(len(self.entry_keys))
        return table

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
        guess = softmax(features.times(self.tag_weights), sizes)[:, : self.tag_count]
        if self.guessed_mass < 1:
            guess[rows == rest] = _keep_best(guess[rows == rest], self.guessed_mass)
        entries = self._entry_table[rows]
        counts, strengths = self.entry_counts[entries], self.strengths[rows, None]
        backoff = strengths * guess
        totals = (counts.sum(1, keepdims=True) + strengths) * self.tag_shares
        return Words(features, entries, backoff, (counts + backoff) / totals)

    def dense_features(self, words: Words) -> np.ndarray:
        """A constant and the projected vector, float32 [words, dense]."""
        return words.features.values[:, : self.features.dense]

    def select(self, words: Words, positions: np.ndarray, tags: np.ndarray) -> Leaves:
        """The leaves with these `tags` over the words at these `positions`."""
        dense = self.features.dense
        columns, values = words.features.columns[positions], words.features.values[positions]
        if len(self.sparse_keys):
            keys = columns[:, dense:].astype(np.int64) * self.tag_count + tags[:, None]
            places = np.minimum(np.searchsorted(self.sparse_keys, keys), len(self.sparse_keys) - 1)
            values[:, dense:] *= self.sparse_keys[places] == keys
            columns[:, dense:] = places + dense * self.tag_count
        else:
            columns[:, dense:] = values[:, dense:] = 0
        columns[:, :dense] += (tags * dense).astype(np.int32)[:, None]
        entries = words.entries[positions, tags]
        strength = words.backoff[positions, tags] + np.float32(self.substate_strength + 1e-12)
        own = 1 / (self.entry_counts[entries] + strength)
        design = Design(columns, values, len(self.parameter_tags))
        return Leaves(tags, design, entries, own[:, None], (own * strength)[:, None])

    def emissions(self, leaves: Leaves, substates: Substates, sizes: np.ndarray) -> np.ndarray:
        """Each substate's score over that of its tag, float32 [leaves, width]."""
        guess = guess_substates(leaves, substates.weights, sizes)
        return self.relative_scores(leaves, mix(leaves, substates.counts, guess), substates.shares)

    def relative_scores(self, leaves: Leaves, mixed: np.ndarray, shares: np.ndarray) -> np.ndarray:
        factors = np.float32(1 - self.smoothing) / np.maximum(shares, np.float32(1e-10))
        return mixed * factors[leaves.tags] + np.float32(self.smoothing)


def guess_substates(leaves: Leaves, weights: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """q̂, float32 [leaves, width]; `sizes` counts each tag's substates."""
    return softmax(leaves.design.times(weights), sizes[leaves.tags])


def mix(leaves: Leaves, counts: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """q, float32 [leaves, width]."""
    return counts[leaves.entries] * leaves.own + guess * leaves.guessed


def _keep_best(probabilities: np.ndarray, mass: float, most: int = 10) -> np.ndarray:
    ranked = -np.sort(-probabilities, axis=1)
    last = np.minimum((ranked.cumsum(1) <= mass).sum(1), min(most, ranked.shape[1]) - 1)
    return probabilities * (probabilities >= ranked[np.arange(len(ranked)), last, None])
