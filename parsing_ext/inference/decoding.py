"""Choosing trees from a forest's posteriors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsing_ext.calibration import Calibration
from parsing_ext.forests.forest import END, PARENT, RULE, START, TOP, Forest, cell_of
from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.skeleton import NO_CHILD, ROOT_SYMBOL
from parsing_ext.inference.best_trees import rank_derivations, unfold
from parsing_ext.inference.search import Posteriors
from treebanks.kernels.arrays import zeros
from treebanks.kernels.jit import helper, kernel
from treebanks.trees.tree import Tree, from_spans

DECODERS = ("brackets", "max-rule")

_BRACKET_COST = 0.45
_TAG_WEIGHT = 0.1
_LEAST_POSTERIOR = 1e-12
# The cost of each nat of an edge's surprise, and its further cost once the edge is implausible.
_SURPRISE_COST, _IMPLAUSIBLE_COST = 0.02, 0.2
_LOG_IMPLAUSIBLE = math.log(0.01)  # as the chance of an edge, given its parent


class Candidate(NamedTuple):
    tree: Tree
    score: float


@helper
def _edge_cell(forest: Forest, edge: int) -> int:
    items, parent = forest.items, forest.edges[edge, PARENT]
    return cell_of(items[TOP, END], items[parent, START], items[parent, END])


@kernel
def _tally(
    found: Posteriors, opened: np.ndarray, table: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Add this share of each bracket's mean posterior to `table`, float32 [cells, phrases].

    Returns what `brackets` gains by each edge and by each leaf, both float64. An edge pays for its
    surprise, since brackets that are each likely may come from different trees.
    """
    forest, posteriors, leaf_posteriors = found
    edges, grammars = forest.edges, len(posteriors)
    gains, parents = zeros(len(edges), np.float64), zeros(len(forest.items), np.float64)
    leaf_gains = zeros(len(forest.leaves), np.float64)
    for grammar in range(grammars):
        for edge in range(len(edges)):
            gains[edge] += (posteriors[grammar, edge] + _LEAST_POSTERIOR) / grammars
        for leaf in range(len(leaf_gains)):
            leaf_gains[leaf] += _TAG_WEIGHT / grammars * leaf_posteriors[grammar, leaf]
    for edge in range(len(edges)):
        parents[edges[edge, PARENT]] += gains[edge]
        for place in range(opened.shape[1]):
            symbol = opened[edges[edge, RULE], place]
            if symbol != NO_CHILD:
                table[_edge_cell(forest, edge), symbol - 1] += share * gains[edge]
    for edge in range(len(edges)):
        log = math.log(gains[edge] / parents[edges[edge, PARENT]])
        gains[edge] = _SURPRISE_COST * log + _IMPLAUSIBLE_COST * min(log - _LOG_IMPLAUSIBLE, 0.0)
        for place in range(opened.shape[1]):
            symbol = opened[edges[edge, RULE], place]
            if symbol != NO_CHILD:
                posterior = np.float64(table[_edge_cell(forest, edge), symbol - 1])
                gains[edge] += min(posterior, 1.0) - _BRACKET_COST
    return gains, leaf_gains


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
        forest, share = found.forest, 0.0 if spans is None else self._scorer_share
        if spans is None:
            table = np.zeros((len(words) * (len(words) + 1) // 2, self._phrases), np.float32)
        else:
            table = np.multiply(spans, share, dtype=np.float32, order="C")
        edges, leaves = _tally(found, self._opened, table, 1.0 - share)
        if decoder != "brackets":
            edges, leaves = (
                np.log(posteriors + _LEAST_POSTERIOR).mean(0).astype(np.float64)
                for posteriors in (found.edges, found.leaves)
            )
            edges *= self._is_rule[forest.edges[:, RULE]]
        ranking = rank_derivations(forest, edges, leaves, k)
        return [
            Candidate(
                self._tree(*unfold(forest, ranking.backs, rank, self._opened, table), words), score
            )
            for rank, score in enumerate(ranking.best_scores())
        ]

    def _tree(self, nodes: np.ndarray, posteriors: np.ndarray, words: Sequence[str]) -> Tree:
        labels, first_tag = self._skeleton.labels, self._skeleton.first_tag
        confidences = self._calibration.confidences(posteriors).tolist()
        rows = []
        for (symbol, start, end), confidence in zip(nodes.tolist(), confidences, strict=True):
            if symbol >= first_tag:
                node = Tree(labels[symbol], (), words[start])
            else:
                node = Tree(labels[symbol])
                node.confidence = confidence
            rows.append((start, end, node))
        root = Tree(labels[ROOT_SYMBOL], from_spans(rows))
        root.confidence = 1.0
        return root
