"""Choosing trees from a forest's posteriors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.skeleton import NO_CHILD
from parsing_ext.inference.best_trees import Derivations, build_tree
from parsing_ext.inference.calibration import Calibration
from parsing_ext.inference.chart import cell_of
from parsing_ext.inference.forest import END, PARENT, RULE, START, SYMBOL, TOP, Forest
from parsing_ext.inference.search import Posteriors
from treebanks.support.jit import helper, kernel
from treebanks.tree import Tree

DECODERS = ("brackets", "max-rule")

_BRACKET_COST = 0.45
_TAG_WEIGHT = 0.1
_LEAST_POSTERIOR = 1e-12
_SCORER_SHARE = 0.5

_cell_of = cell_of.py_func  # type: ignore[attr-defined]  # here on whole arrays


class Candidate(NamedTuple):
    tree: Tree
    score: float
    confidences: list[float]  # for each of `tree.spans()`


@helper
def _edge_cell(forest: Forest, edge: int) -> int:
    span = forest.items[forest.edges[edge, PARENT]]
    return cell_of(forest.items[TOP, END], span[START], span[END])


@kernel
def _tally(forest: Forest, posteriors: np.ndarray, opened: np.ndarray, table: np.ndarray) -> None:
    """Add each edge's mean posterior to the brackets that it opens."""
    for edge in range(len(forest.edges)):
        for symbol in opened[forest.edges[edge, RULE]]:
            if symbol != NO_CHILD:
                for grammar in range(len(posteriors)):
                    share = posteriors[grammar, edge] / len(posteriors)
                    table[_edge_cell(forest, edge), symbol - 1] += share


@kernel
def _bracket_gains(
    forest: Forest, opened: np.ndarray, table: np.ndarray, gains: np.ndarray
) -> None:
    for edge in range(len(forest.edges)):
        for symbol in opened[forest.edges[edge, RULE]]:
            if symbol != NO_CHILD:
                gains[edge] += min(table[_edge_cell(forest, edge), symbol - 1], 1) - _BRACKET_COST


class Decoder:
    def __init__(self, closure: Closure, calibration: Calibration) -> None:
        self._calibration = calibration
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
        posteriors averaged. `max-rule` maximises the product of its rules' posteriors.
        """
        forest, count = found.forest, len(words)
        table = np.zeros((count * (count + 1) // 2, self._phrases))
        _tally(forest, found.edges, self._opened, table)
        if spans is not None:
            table += _SCORER_SHARE * (spans - table)
        if decoder == "brackets":
            edges = np.zeros(len(forest.edges))
            _bracket_gains(forest, self._opened, table, edges)
            leaves = _TAG_WEIGHT / len(found.leaves) * found.leaves.sum(0)
        else:
            is_rule = self._is_rule[forest.edges[:, RULE]]
            edges = np.log(found.edges + _LEAST_POSTERIOR).mean(0) * is_rule
            leaves = np.log(found.leaves + _LEAST_POSTERIOR).mean(0)
        ranking = Derivations(forest, edges, leaves, k)
        return [
            self._candidate(ranking.nodes(rank, self._opened), score, words, table)
            for rank, score in enumerate(ranking.scores)
        ]

    def _candidate(
        self, nodes: np.ndarray, score: float, words: Sequence[str], table: np.ndarray
    ) -> Candidate:
        symbols, starts, ends = nodes[nodes[:, SYMBOL] <= self._phrases].T
        posteriors = table[_cell_of(len(words), starts, ends), symbols - 1]
        confidences = [1.0, *self._calibration.confidences(posteriors).tolist()]
        return Candidate(build_tree(nodes, self._skeleton, words), score, confidences)
