"""Our lexicon: guess a word's tag and substate from its vector and spelling; add its counts."""

from dataclasses import replace

import numpy as np

from parsing_ext.lexicon.features import Features
from parsing_ext.lexicon.lexicon import Lexicon
from parsing_ext.lexicon.trainers.protocol import Estimate, Uses
from parsing_ext.lexicon.trainers.regression import feature_mass, fit_tags, seen_keys
from parsing_ext.settings import Settings
from parsing_ext.sparse_rows import grouping
from treebanks.vectors.word_vectors import WordVectors

_TAG_TEMPLATES = ["lower", "signature", "suffixes", "shape", "script"]
_SUBSTATE_TEMPLATES = ["signature"]
_TAG_PENALTY = 0.5
_SUBSTATE_PENALTY = 0.7
_TAG_STRENGTH = 3.0
_SMOOTHING = 0.06
_MOMENTUM = 0.7
_MAX_DENSE = 128  # wider vectors keep their main directions
# With more trees the guesses earn more trust. Each pair goes with the two numbers of tokens.
_TOKENS = (7_000, 60_000)
_VECTOR_LENGTH = (1.6, 3.0)
_SUBSTATE_STRENGTH = (6.0, 20.0)


class LearnedLexicon:
    def __init__(self, uses: Uses, settings: Settings, vectors: WordVectors | None) -> None:
        features = Features.collect(uses.forms, _TAG_TEMPLATES, vectors)
        length, strength = (
            float(np.interp(uses.counts.sum(), _TOKENS, ends))
            for ends in (_VECTOR_LENGTH, _SUBSTATE_STRENGTH)
        )
        if vectors is not None:
            features = replace(features, projection=_standardising(vectors, uses.words, length))
        design = features.encode(uses.forms)
        # The guesses matter for rare words, so a word weighs only as the root of its count.
        self._discounts = (uses.word_counts[uses.rows] ** -0.5)[:, None]
        importance = uses.counts * self._discounts[:, 0]
        slots = [slot for template in _SUBSTATE_TEMPLATES for slot in features.slots(template)]
        self.lexicon = Lexicon(
            signatures=str(settings.signatures),
            words=uses.words,
            classes=[],
            entry_keys=uses.entries[0],
            entry_counts=uses.entry_counts,
            strengths=np.full(len(uses.words) + 1, _TAG_STRENGTH, np.float32),
            tag_shares=uses.tag_shares,
            features=features,
            tag_weights=fit_tags(design, uses, importance, _TAG_PENALTY),
            sparse_keys=seen_keys(design, slots, uses),
            substate_strength=strength,
            smoothing=_SMOOTHING,
        )
        self.leaves = uses.leaves(self.lexicon)
        self._by_entry = grouping(uses.entries[1], len(uses.entry_counts))
        self._importance = importance[:, None]
        self._prepare_steps(uses, design.values[:, : features.dense], 1 + len(slots))

    def _prepare_steps(self, uses: Uses, dense: np.ndarray, blocks: int) -> None:
        """Invert a bound on the curvature: whole for a tag's dense features, else its diagonal."""
        bound = 0.35 * blocks
        weighted = [
            (dense * np.sqrt(self._importance))[uses.tags == t] for t in range(uses.tag_count)
        ]
        ridge = 2 * _SUBSTATE_PENALTY * np.eye(dense.shape[1], dtype=np.float32)
        self._dense_steps = np.linalg.inv([bound * (rows.T @ rows) + ridge for rows in weighted])
        mass = feature_mass(self.leaves.design, self._importance[:, 0])
        self._sparse_steps = 1 / (bound * mass + 2 * _SUBSTATE_PENALTY)

    def update(
        self, expected: np.ndarray, previous: Estimate, guess: np.ndarray, sizes: np.ndarray
    ) -> Estimate:
        """Take one preconditioned step, with Nesterov's momentum, toward the expected counts."""
        errors = expected * self._discounts - guess * self._importance
        gradient = self.leaves.design.transposed_times(errors)
        gradient -= 2 * _SUBSTATE_PENALTY * previous.weights
        step = gradient * self._sparse_steps
        tags, dense, _ = self._dense_steps.shape
        blocks = gradient[: tags * dense].reshape(tags, dense, -1)
        step[: tags * dense] = (self._dense_steps @ blocks).reshape(tags * dense, -1)
        velocity = step if previous.velocity is None else _MOMENTUM * previous.velocity + step
        weights = previous.weights + step + _MOMENTUM * velocity
        return Estimate(self._by_entry.transposed_times(expected), weights, velocity)


def _standardising(vectors: WordVectors, words: list[str], length: float) -> np.ndarray:
    """The projection that centres the words' vectors and gives them a typical `length`."""
    matrix, found = vectors.lookup(words)
    mean = matrix[found].mean(0, dtype=np.float64)
    centred = matrix[found] - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    variances, axes = variances[-_MAX_DENSE:], axes[:, -_MAX_DENSE:]
    axes = axes * length / np.sqrt(variances.sum() + 1e-12)
    return np.vstack([axes, -mean @ axes]).astype(np.float32)
