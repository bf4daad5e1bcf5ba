"""Coarse to fine: from a sentence's emission scores to a small forest with posteriors."""

from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import NOTHING, TOP, Forest, prune, tagged
from parsing_ext.forests.inside_outside import blank_scores, inside_outside, set_leaf
from parsing_ext.forests.scaling import IMPOSSIBLE
from parsing_ext.gaps import edge_factors
from parsing_ext.grammar.latent import Grammar
from parsing_ext.inference.chart import ALL_OPEN, fill_chart
from parsing_ext.inference.coarse_grammar import lay_out
from parsing_ext.inference.expansion import expand
from parsing_ext.inference.listing import list_edges
from parsing_ext.lexicon.emission import Leaves, emit, select
from parsing_ext.lexicon.lexicon import Words
from parsing_ext.model import Member, Model, Projection
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import kernel
from treebanks.kernels.simd import LANES, load, splat, store

_ROOTS = np.array([TOP], np.int32)
NO_FACTORS = np.empty(0, np.float32)
_RELAXATIONS = (1.0, 1e-3)
# Open symbols and edges over words × (words + 16). Up to these, listing beats the dense chart.
_MOST_OPEN, _MOST_EDGES = 0.8, 16
_WARM_UP_EDGES = 1 << 20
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
        for floor in (0.0, _FLOOR):
            scores = np.maximum(words.scores, np.float32(floor))
            if allowed is not None:
                scores *= allowed
            if found := self.within(words._replace(scores=scores), ALL_OPEN, fast):
                return found
        return None

    def within(self, words: Words, opened: np.ndarray, fast: bool) -> Posteriors | None:
        """Over the trees whose symbols stand where `opened` lets them."""
        members = self._model.members[:1] if fast else self._model.members
        usual = FAST if len(members) == 1 else THOROUGH
        listed, last_resort = self._list(words.scores, opened), None
        rough = None if listed is None else self._unsplit_posteriors(listed, words.scores)
        if listed is None:
            chart = fill_chart(self._coarse, words.scores, opened)
        elif rough is None:
            return None
        for relaxation in _RELAXATIONS:
            pruning = Pruning(*(least * relaxation for least in usual))
            if rough is None:
                forest = expand(self._coarse, chart, pruning.coarse)
            else:
                forest, _ = prune(rough.forest, rough.edges[0], pruning.coarse)
            if forest is None or not len(forest.leaves):
                continue
            # A listed forest is too small to gain by the projection's pruning.
            projection = self._model.projection if listed is None else None
            if found := self._refine(forest, words, members, pruning, projection):
                return found
            last_resort = self._unsplit_posteriors(forest, words.scores) or last_resort
        return last_resort

    def warm_up(self, words: Words) -> None:
        """Take the ways that only some sentences take."""
        opened = np.ones((len(words.scores) * (len(words.scores) + 1) // 2, self._first_tag), bool)
        listed = list_edges(self._coarse, words.scores, opened, _WARM_UP_EDGES)
        if listed and (rough := self._unsplit_posteriors(listed, words.scores)):
            prune(listed, rough.edges[0], FAST.coarse)

    def _list(self, scores: np.ndarray, opened: np.ndarray) -> Forest | None:
        """Every open edge, unless a dense chart would take less time."""
        size = len(scores) * (len(scores) + 16)
        if not 0 < np.count_nonzero(opened) <= _MOST_OPEN * size:
            return None
        return list_edges(self._coarse, scores, opened, _MOST_EDGES * size)

    def _unsplit_posteriors(self, forest: Forest, scores: np.ndarray) -> Posteriors | None:
        emissions = np.zeros((len(forest.leaves), self._unsplit.weights.shape[1]), np.float32)
        emissions[:, 0] = scores[tagged(forest, self._first_tag)]
        return score_forest(forest, self._unsplit, emissions, NO_FACTORS)

    def _leaves(self, forest: Forest, words: Words) -> Leaves:
        return select(self._model.lexicon.tables, words, *tagged(forest, self._first_tag))

    def _emit(self, leaves: Leaves, member: Member) -> np.ndarray:
        sizes = member.grammar.sizes[self._first_tag :]
        return emit(leaves, member.substates, sizes, self._model.lexicon.smoothing)

    def _refine(
        self,
        forest: Forest,
        words: Words,
        members: list[Member],
        pruning: Pruning,
        projection: Projection | None,
    ) -> Posteriors | None:
        gaps, leaves = self._model.gaps, self._leaves(forest, words)
        emissions = self._emit(leaves, members[0])
        if projection is not None:
            averaged = _average(emissions, leaves.tags, projection.averaging)
            rough = score_forest(forest, projection.grammar, averaged, NO_FACTORS)
            if rough is None:
                return None
            forest, kept = prune(forest, rough.edges[0], pruning.projected)
            emissions = emissions.take(kept, 0)
        logs = None if gaps is None else gaps.log_factors(self._model.lexicon.dense_features(words))
        factors = NO_FACTORS if logs is None else edge_factors(forest, logs)
        first = score_forest(forest, members[0].grammar, emissions, factors)
        if first is None or len(members) == 1:
            return first
        forest, kept = prune(forest, first.edges[0], pruning.first)
        leaves = self._leaves(forest, words)
        factors = NO_FACTORS if logs is None else edge_factors(forest, logs)
        found = [score_forest(forest, members[0].grammar, emissions.take(kept, 0), factors)]
        found += [
            score_forest(forest, member.grammar, self._emit(leaves, member), factors)
            for member in members[1:]
        ]
        parsed = [result for result in found if result is not None]
        if not parsed:
            return first
        _, edges, posteriors = zip(*parsed, strict=True)
        return Posteriors(forest, np.concatenate(edges), np.concatenate(posteriors))


@kernel
def _average(emissions: np.ndarray, tags: np.ndarray, averaging: np.ndarray) -> np.ndarray:
    """Each leaf's row [leaves, width] times its tag's matrix [tags, width, narrower width]."""
    _, width, narrow = averaging.shape
    averaged = empty((len(tags), narrow), np.float32)
    for leaf, tag in enumerate(tags):
        for lane in range(0, narrow, LANES):
            sums = splat(0.0)
            for x in range(width):
                sums += splat(emissions[leaf, x]) * load(
                    averaging, (tag * width + x) * narrow + lane
                )
            store(averaged, leaf * narrow + lane, sums)
    return averaged


@kernel
def score_forest(
    forest: Forest, grammar: Grammar, emissions: np.ndarray, factors: np.ndarray
) -> Posteriors | None:
    """None if the grammar gives the forest no probability.

    `emissions` is [leaves, width]; `factors` [edges] multiply the rules' probabilities.
    """
    scores = blank_scores(len(forest.items), len(forest.edges), emissions.shape[1])
    for edge in range(len(factors)):
        scores.factors[edge] = factors[edge]
    scores.inside[NOTHING, 0], scores.exponents[NOTHING] = 1, 0
    for leaf in range(len(forest.leaves)):
        set_leaf(scores, forest.leaves[leaf], emissions, leaf)
    inside_outside(grammar, forest.edges, _ROOTS, scores)
    if scores.exponents[TOP] == IMPOSSIBLE:
        return None
    edges = empty((1, len(forest.edges)), np.float32)
    leaves = zeros((1, len(forest.leaves)), np.float32)
    for edge in range(len(forest.edges)):
        edges[0, edge] = scores.posteriors[edge]
    for leaf in range(len(forest.leaves)):
        for x in range(emissions.shape[1]):
            leaves[0, leaf] += emissions[leaf, x] * scores.outside[forest.leaves[leaf], x]
    return Posteriors(forest, edges, leaves)
