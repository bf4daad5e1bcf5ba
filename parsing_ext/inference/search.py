"""Coarse to fine: from a sentence's emission scores to a small forest with posteriors."""

from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.gaps import edge_factors
from parsing_ext.grammar.latent import Grammar
from parsing_ext.inference.chart import fill_chart
from parsing_ext.inference.coarse_grammar import lay_out
from parsing_ext.inference.expansion import expand
from parsing_ext.inference.forest import NOTHING, START, SYMBOL, TOP, Forest, prune
from parsing_ext.inference.inside_outside import blank_scores, inside_outside
from parsing_ext.inference.scaling import IMPOSSIBLE
from parsing_ext.lexicon.lexicon import Leaves, Words
from parsing_ext.model import Member, Model

_ROOTS = np.array([TOP], np.int32)
_RELAXATIONS = (1.0, 1e-3)
_FLOOR = 1e-6  # under every tag's score, once the lexicon's own admit no parse


class Pruning(NamedTuple):
    """The least posterior of an edge that survives each pass."""

    coarse: float
    projected: float
    first: float  # the first grammar prunes for the others


THOROUGH = Pruning(3e-6, 1e-5, 1e-5)
FAST = Pruning(3e-5, 1e-4, 1e-4)  # for a lone grammar


class Posteriors(NamedTuple):
    forest: Forest
    edges: np.ndarray  # float32 [grammars, edges]
    leaves: np.ndarray  # float32 [grammars, leaves]


class Search:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._coarse = lay_out(model.closure)
        self._first_tag = model.closure.skeleton.first_tag
        self._unsplit = model.closure.unsplit()

    def run(self, words: Words, allowed: np.ndarray | None, fast: bool) -> Posteriors | None:
        """Relax the pruning, then the lexicon, until a parse appears; None if none does.

        `allowed` limits the tags, bool [words, tags].
        """
        members = self._model.members[:1] if fast else self._model.members
        usual = FAST if len(members) == 1 else THOROUGH
        for floor in (0.0, _FLOOR):
            scores = np.maximum(words.scores, np.float32(floor))
            if allowed is not None:
                scores *= allowed
            chart = fill_chart(self._coarse, scores)
            last_resort = None
            for relaxation in _RELAXATIONS:
                pruning = Pruning(*(least * relaxation for least in usual))
                forest = expand(self._coarse, chart, pruning.coarse)
                if forest is None or not len(forest.leaves):
                    continue
                found = self._refine(forest, words._replace(scores=scores), members, pruning)
                if found is not None:
                    return found
                last_resort = self._unsplit_posteriors(forest, scores) or last_resort
            if last_resort is not None:
                return last_resort
        return None

    def _tagged(self, forest: Forest) -> tuple[np.ndarray, np.ndarray]:
        """The position and tag of each leaf."""
        return forest.items[forest.leaves, START], forest.items[
            forest.leaves, SYMBOL
        ] - self._first_tag

    def _unsplit_posteriors(self, forest: Forest, scores: np.ndarray) -> Posteriors | None:
        emissions = np.zeros((len(forest.leaves), self._unsplit.weights.shape[1]), np.float32)
        emissions[:, 0] = scores[self._tagged(forest)]
        return score_forest(forest, self._unsplit, emissions)

    def _refine(
        self, forest: Forest, words: Words, members: list[Member], pruning: Pruning
    ) -> Posteriors | None:
        lexicon, projection = self._model.lexicon, self._model.projection
        positions, tags = self._tagged(forest)
        leaves, tag_scores = lexicon.select(words, positions, tags), words.scores[positions, tags]

        def emit(member: Member, leaves: Leaves, tag_scores: np.ndarray) -> np.ndarray:
            sizes = member.grammar.sizes[self._first_tag :]
            return lexicon.emissions(leaves, member.substates, sizes) * tag_scores[:, None]

        emissions = emit(members[0], leaves, tag_scores)
        alive = np.arange(len(tags))
        if projection is not None:
            averaged = np.einsum("lx,lxy->ly", emissions, projection.averaging[tags], order="C")
            rough = score_forest(forest, projection.grammar, averaged)
            if rough is None:
                return None
            forest, alive = prune(forest, rough.edges[0] > pruning.projected)
        gaps = self._model.gaps
        logs = None if gaps is None else gaps.log_factors(lexicon.dense_features(words))
        factors = 1.0 if logs is None else edge_factors(forest, logs)
        first = score_forest(forest, members[0].grammar, emissions[alive], factors)
        if first is None or len(members) == 1:
            return first
        forest, kept = prune(forest, first.edges[0] > pruning.first)
        alive = alive[kept]
        leaves, tag_scores = leaves.take(alive), tag_scores[alive]
        factors = 1.0 if logs is None else edge_factors(forest, logs)
        found = [score_forest(forest, members[0].grammar, emissions[alive], factors)]
        found += [
            score_forest(forest, member.grammar, emit(member, leaves, tag_scores), factors)
            for member in members[1:]
        ]
        parsed = [result for result in found if result is not None]
        if not parsed:
            return first
        return Posteriors(
            forest, np.vstack([r.edges for r in parsed]), np.vstack([r.leaves for r in parsed])
        )


def score_forest(
    forest: Forest, grammar: Grammar, emissions: np.ndarray, factors: np.ndarray | float = 1.0
) -> Posteriors | None:
    """None if the grammar gives the forest no probability.

    `emissions` is [leaves, width]; `factors` [edges] multiply the rules' probabilities.
    """
    scores = blank_scores(len(forest.items), len(forest.edges), emissions.shape[1])
    scores.factors[:] = factors
    scores.inside[NOTHING, 0], scores.exponents[NOTHING] = 1, 0
    scores.inside[forest.leaves], scores.exponents[forest.leaves] = emissions, 0
    inside_outside(grammar, forest.edges, _ROOTS, scores)
    if scores.exponents[TOP] == IMPOSSIBLE:
        return None
    leaves = np.einsum("lx,lx->l", emissions, scores.outside[forest.leaves])
    return Posteriors(forest, scores.posteriors[None], leaves[None])
