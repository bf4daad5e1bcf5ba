"""The Berkeley lexicon: counts, with rare words tied together and signatures for unknown ones."""

import numpy as np
from scipy import sparse

from parsing_ext.lexicon.features import Features
from parsing_ext.lexicon.lexicon import Lexicon
from parsing_ext.lexicon.trainers.protocol import Estimate, Uses
from parsing_ext.settings import Settings
from parsing_ext.sparse_rows import grouping
from treebanks.kernels.simd import padded
from treebanks.vectors.word_vectors import WordVectors

_RARE = 20  # words seen at most this often share their substates, and teach the signatures
_COMMON = 100
_COMMON_STRENGTH, _KNOWN_STRENGTH, _SIGNATURE_STRENGTH = 0.0001, 0.1, 0.5
_SMOOTHING = 0.1


class CountLexicon:
    def __init__(self, uses: Uses, settings: Settings, vectors: WordVectors | None) -> None:
        self._uses = uses
        self._rare = uses.word_counts[uses.rows] <= max(_RARE, uses.word_counts.min())
        rare = np.flatnonzero(self._rare)
        classes, rows = np.unique([uses.forms[use].signature for use in rare], return_inverse=True)
        class_keys, self._to_classes = self.summing(
            rows + len(uses.words), rare, np.ones(len(rare))
        )
        word_keys, self._to_words = self.word_counts(uses, settings, vectors)
        self._word_tags = word_keys % uses.tag_count
        word_counts = self._to_words @ uses.counts
        strengths = np.full(len(uses.words) + len(classes) + 1, _SIGNATURE_STRENGTH, np.float32)
        common = uses.word_counts > _COMMON
        strengths[: len(uses.words)] = np.where(common, _COMMON_STRENGTH, _KNOWN_STRENGTH)
        rare_tags = np.bincount(uses.tags[rare], uses.counts[rare], padded(uses.tag_count))
        tag_counts = np.bincount(self._word_tags, word_counts, uses.tag_count)
        self.lexicon = Lexicon(
            signatures=str(settings.signatures),
            words=uses.words,
            classes=classes.tolist(),
            entry_keys=np.concatenate([word_keys, class_keys]),
            entry_counts=np.hstack([word_counts, self._to_classes @ uses.counts, np.float32(0)]),
            strengths=strengths,
            tag_shares=(tag_counts / tag_counts.sum()).astype(np.float32),
            features=Features.collect([], []),
            tag_weights=_log(rare_tags)[None],
            sparse_keys=np.zeros(0, np.int64),
            substate_strength=0.0,
            smoothing=_SMOOTHING,
        )
        self.leaves = uses.leaves(self.lexicon)

    def word_counts(
        self, uses: Uses, settings: Settings, vectors: WordVectors | None
    ) -> tuple[np.ndarray, sparse.csr_array]:
        """The keys of the words' entries, and the matrix from uses' counts to theirs."""
        return self.summing(uses.rows, np.arange(len(uses.rows)), np.ones(len(uses.rows)))

    def summing(
        self, rows: np.ndarray, sources: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, sparse.csr_array]:
        """Entries in which each of `rows` takes the weighted count of the use in `sources`."""
        uses = self._uses
        keys = rows.astype(np.int64) * uses.tag_count + uses.tags[sources]
        keys, entries = np.unique(keys, return_inverse=True)
        shape = (len(keys), len(uses.rows))
        return keys, sparse.csr_array((weights.astype(np.float32), (entries, sources)), shape)

    def update(
        self, expected: np.ndarray, previous: Estimate, guess: np.ndarray, sizes: np.ndarray
    ) -> Estimate:
        uses, rare = self._uses, self._rare[:, None]
        # Tags without rare words fall back on the substates of all their words.
        tied = uses.by_tag(expected * (rare + np.float32(1e-6))) + np.float32(1e-20)
        tied /= tied.sum(1, keepdims=True)
        words = self._to_words @ np.where(rare, tied[uses.tags] * uses.counts[:, None], expected)
        counts = np.vstack([words, self._to_classes @ expected, np.zeros_like(expected[:1])])
        totals = grouping(self._word_tags, uses.tag_count).transposed_times(words)
        return Estimate(counts, _log(tied), totals=totals)


def _log(counts: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(counts, 1e-20)).astype(np.float32)
