"""What the trainer asks of a lexicon, and what it gives one to learn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from parsing_ext.lexicon.emission import Leaves, select
from parsing_ext.lexicon.features import Form
from parsing_ext.lexicon.lexicon import Lexicon
from parsing_ext.sparse_rows import grouping


@dataclass(frozen=True)
class Uses:
    """The distinct (form, tag) pairs of a treebank."""

    words: list[str]  # the vocabulary
    forms: list[Form]  # [uses]
    rows: np.ndarray  # int [uses]: into `words`
    tags: np.ndarray  # int [uses]
    counts: np.ndarray  # float32 [uses]
    tag_count: int

    @cached_property
    def word_counts(self) -> np.ndarray:
        return np.bincount(self.rows, self.counts).astype(np.float32)

    @cached_property
    def tag_shares(self) -> np.ndarray:
        return (np.bincount(self.tags, self.counts) / self.counts.sum()).astype(np.float32)

    @cached_property
    def entries(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted keys of the (word, tag) pairs, and each use's place among them."""
        return np.unique(
            self.rows.astype(np.int64) * self.tag_count + self.tags, return_inverse=True
        )

    @cached_property
    def entry_counts(self) -> np.ndarray:
        keys, places = self.entries
        return np.bincount(places, self.counts, len(keys) + 1).astype(np.float32)

    def by_tag(self, values: np.ndarray) -> np.ndarray:
        """Sum float32 [uses, width] to [tags, width]."""
        return grouping(self.tags, self.tag_count).transposed_times(values)

    def leaves(self, lexicon: Lexicon) -> Leaves:
        return select(
            lexicon.tables, lexicon.look_up(self.forms), np.arange(len(self.forms)), self.tags
        )


class Estimate(NamedTuple):
    """One grammar's lexicon during training."""

    counts: np.ndarray  # as in `Substates`
    weights: np.ndarray
    velocity: np.ndarray | None = None  # an optimiser's memory; a split or merge clears it
    totals: np.ndarray | None = None  # float32 [tags, width]: c(t_x), if not Σ c(w,t)·q over uses


class LexiconTrainer(Protocol):
    """Built as `Trainer(uses, settings, vectors)`. Grammars share it from several threads."""

    lexicon: Lexicon
    leaves: Leaves  # of the uses

    def update(
        self, expected: np.ndarray, previous: Estimate, guess: np.ndarray, sizes: np.ndarray
    ) -> Estimate:
        """The M-step.

        `expected` is c(use, x) and `guess` is q̂ under the previous weights, both float32
        [uses, width]. `sizes` counts each tag's substates.
        """
