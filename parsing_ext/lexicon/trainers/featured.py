"""The Maryland lexicon: a log-linear model of each tag's substates.

P(w|t_x) = c(w,t)·q(x|w,t) / Z(t_x),   q(x|w,t) ∝ exp Σ θ(f,t,x) over the features f of w
"""

from dataclasses import replace
from functools import partial

import numpy as np

from parsing_ext.lexicon.emission import guess_substates
from parsing_ext.lexicon.features import Features
from parsing_ext.lexicon.lexicon import IGNORE_COUNTS, Lexicon
from parsing_ext.lexicon.trainers.protocol import Estimate, Uses
from parsing_ext.lexicon.trainers.regression import feature_mass, fit_tags, minimise, seen_keys
from parsing_ext.settings import Settings
from treebanks.vectors.word_vectors import WordVectors

_PENALTY = 1.0
_STEPS = 3  # of L-BFGS in each M-step, which starts where the last one ended
_KNOWN_BACKOFF = 0.0001
_GUESSED_MASS = 0.9


class FeaturedLexicon:
    def __init__(self, uses: Uses, settings: Settings, vectors: WordVectors | None) -> None:
        self._uses = uses
        features = _choose_features(uses, settings, vectors)
        design = features.encode(uses.forms)
        self.lexicon = Lexicon(
            signatures=str(settings.signatures),
            words=uses.words,
            classes=[],
            entry_keys=uses.entries[0],
            entry_counts=uses.entry_counts,
            strengths=np.append(_KNOWN_BACKOFF * uses.word_counts, np.float32(1)),
            tag_shares=uses.tag_shares,
            features=features,
            tag_weights=fit_tags(design, uses, uses.counts, _PENALTY),
            sparse_keys=seen_keys(design, list(range(1, design.columns.shape[1])), uses),
            substate_strength=IGNORE_COUNTS,
            smoothing=0.0001,
            guessed_mass=_GUESSED_MASS,
        )
        self.leaves = uses.leaves(self.lexicon)
        # Every feature of a word pulls the same way, so together they must share one step.
        sharing = self.leaves.design.values.sum(1) ** 0.5
        mass = feature_mass(self.leaves.design, uses.counts * sharing)
        self._scales = 1 / (0.25 * mass + 2 * _PENALTY)

    def objective(
        self, expected: np.ndarray, sizes: np.ndarray, weights: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """−Σ e(w,t_x)·log P(w|t_x) + λ‖θ‖², and its gradient."""
        uses = self._uses
        guess = guess_substates(self.leaves, weights, sizes)
        joint = guess * uses.counts[:, None]
        emission = joint / np.maximum(uses.by_tag(joint), 1e-30)[uses.tags]
        loss = -(expected * np.log(np.maximum(emission, 1e-30))).sum(dtype=np.float64)
        errors = uses.by_tag(expected)[uses.tags] * emission - expected
        errors -= guess * errors.sum(1, keepdims=True)
        gradient = self.leaves.design.transposed_times(errors) + 2 * _PENALTY * weights
        return loss + _PENALTY * float(np.vdot(weights, weights)), gradient

    def update(
        self, expected: np.ndarray, previous: Estimate, guess: np.ndarray, sizes: np.ndarray
    ) -> Estimate:
        objective = partial(self.objective, expected, sizes)
        weights = minimise(objective, previous.weights, self._scales, _STEPS)
        return Estimate(np.zeros_like(previous.counts), weights)


def _choose_features(uses: Uses, settings: Settings, vectors: WordVectors | None) -> Features:
    sets = settings.features or ()
    templates: list[str] = [name for name in ("identity", "morphology") if name in sets]
    if "embedding" not in sets:
        return Features.collect(uses.forms, templates)
    assert vectors is not None
    matrix, found = vectors.lookup(uses.words)
    low, high = matrix[found].min(0), matrix[found].max(0)
    edges = np.linspace(low, high, settings.buckets + 1, axis=1, dtype=np.float32)[:, 1:-1]
    return replace(Features.collect(uses.forms, templates, vectors), edges=edges)
