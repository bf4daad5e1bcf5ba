"""Choosing trees from a forest's posteriors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsing_ext.calibration import Calibration
from parsing_ext.forests.forest import END, PARENT, RULE, START, SYMBOL, TOP, Forest, cell_of
from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.skeleton import NO_CHILD
from parsing_ext.inference.best_trees import build_tree, rank_derivations, unfold
from parsing_ext.inference.search import Posteriors
from treebanks.kernels.jit import helper, kernel, routine
from treebanks.trees.tree import Tree

DECODERS = ("brackets", "max-rule")

_BRACKET_COST = 0.45
_TAG_WEIGHT = 0.1
_LEAST_POSTERIOR = 1e-12
# The cost of each nat of an edge's surprise, and its further cost once the edge is implausible.
_SURPRISE_COST, _IMPLAUSIBLE_COST = 0.02, 0.2
_IMPLAUSIBLE = 0.01  # as the chance of an edge, given its parent


class Candidate(NamedTuple):
    tree: Tree
    score: float


@helper
def _edge_cell(forest: Forest, edge: int) -> int:
    span = forest.items[forest.edges[edge, PARENT]]
    return cell_of(forest.items[TOP, END], span[START], span[END])


@kernel
def _tally(found: Posteriors, opened: np.ndarray, phrases: int) -> np.ndarray:
    """Each bracket's mean posterior, float64 [cells, phrases], from the edges that open it."""
    forest, posteriors, _ = found
    words = forest.items[TOP, END]
    table = np.zeros((words * (words + 1) // 2, phrases))
    for edge in range(len(forest.edges)):
        for symbol in opened[forest.edges[edge, RULE]]:
            if symbol != NO_CHILD:
                for grammar in range(len(posteriors)):
                    share = posteriors[grammar, edge] / len(posteriors)
                    table[_edge_cell(forest, edge), symbol - 1] += share
    return table


@routine
def _plausibility(found: Posteriors) -> np.ndarray:
    """What each edge gains, float64 [edges], from its chance given its parent: at most zero.

    Brackets that are each likely may come from different trees, and make no sense together.
    """
    forest, posteriors, _ = found
    edges, parents = np.zeros(len(forest.edges)), np.zeros(len(forest.items))
    for edge in range(len(edges)):
        for grammar in range(len(posteriors)):
            edges[edge] += posteriors[grammar, edge] + _LEAST_POSTERIOR
        parents[forest.edges[edge, PARENT]] += edges[edge]
    for edge in range(len(edges)):
        log = np.log(edges[edge] / parents[forest.edges[edge, PARENT]])
        edges[edge] = _SURPRISE_COST * log + _IMPLAUSIBLE_COST * min(log - np.log(_IMPLAUSIBLE), 0)
    return edges


@kernel
def _bracket_gains(
    found: Posteriors, opened: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the edges and of the leaves, both float64."""
    forest, _, posteriors = found
    edges, leaves = _plausibility(found), np.zeros(len(forest.leaves))
    for edge in range(len(edges)):
        for symbol in opened[forest.edges[edge, RULE]]:
            if symbol != NO_CHILD:
                edges[edge] += min(table[_edge_cell(forest, edge), symbol - 1], 1) - _BRACKET_COST
    for grammar in range(len(posteriors)):
        for leaf in range(len(leaves)):
            leaves[leaf] += _TAG_WEIGHT / len(posteriors) * posteriors[grammar, leaf]
    return edges, leaves


@kernel
def _phrase_posteriors(nodes: np.ndarray, words: int, table: np.ndarray) -> np.ndarray:
    posteriors, count = np.empty(len(nodes)), 0
    for node in nodes:
        if node[SYMBOL] <= table.shape[1]:
            posteriors[count] = table[cell_of(words, node[START], node[END]), node[SYMBOL] - 1]
            count += 1
    return posteriors[:count]


class Decoder:
    def __init__(self, closure: Closure, calibration: Calibration, scorer_share: float) -> None:
        self._calibration, self._scorer_share = calibration, scorer_share
        self._skeleton = closure.skeleton
        self._phrases = len(closure.skeleton.phrases)
        opened = [[s for s in symbols if 0 < s <= self._phrases] for symbols in closure.opened]
        most = max(1, *map(len, opened))
        self._opened = np.array([row + [NO_CHILD] * (most - len(row)) for row in opened], np.int32)
        self._is_rule = np.array([bool(symbols) for symbols in closure.opened])

    def decode(
        self,
        found: Posteriors,
        words: Sequence[str],
        *,
        decoder: str = "brackets",
        k: int = 1,
        spans: np.ndarray | None = None,
    ) -> list[Candidate]:
        """The k best trees. `spans` is a second opinion on each bracket, [cells, phrases].

        `brackets` maximises Σ(posterior − cost) over a tree's brackets, with the grammars'
        posteriors averaged, plus the plausibility of its edges. `max-rule` maximises the product
        of its rules' posteriors.
        """
        forest, table = found.forest, _tally(found, self._opened, self._phrases)
        if spans is not None:
            table += self._scorer_share * (spans - table)
        if decoder == "brackets":
            edges, leaves = _bracket_gains(found, self._opened, table)
        else:
            edges, leaves = (
                np.log(posteriors + _LEAST_POSTERIOR).mean(0).astype(np.float64)
                for posteriors in (found.edges, found.leaves)
            )
            edges *= self._is_rule[forest.edges[:, RULE]]
        ranking = rank_derivations(forest, edges, leaves, k)
        return [
            self._candidate(unfold(forest, ranking.backs, rank, self._opened), score, words, table)
            for rank, score in enumerate(ranking.best_scores())
        ]

    def _candidate(
        self, nodes: np.ndarray, score: float, words: Sequence[str], table: np.ndarray
    ) -> Candidate:
        posteriors = _phrase_posteriors(nodes, len(words), table)
        confidences = [1.0, *self._calibration.confidences(posteriors).tolist()]
        tree = build_tree(nodes, self._skeleton, words)
        for phrase, confidence in zip(tree.phrases(), confidences, strict=True):
            phrase.confidence = confidence
        return Candidate(tree, score)
