"""Choosing trees from a forest's posteriors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.closure import Closure
from parsing_ext.inference.best_trees import Derivations
from parsing_ext.inference.calibration import Calibration
from parsing_ext.inference.chart import cell_of
from parsing_ext.inference.forest import END, PARENT, RULE, START
from parsing_ext.inference.search import Posteriors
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


class Decoder:
    def __init__(self, closure: Closure, calibration: Calibration) -> None:
        self._calibration = calibration
        self._closure = closure
        self._phrases = {label: number for number, label in enumerate(closure.skeleton.phrases)}
        self._none = len(self._phrases)
        # The phrases that each rule opens, int [rules, longest chain], padded with `_none`.
        self._opened = np.full((len(closure.opened), max(map(len, closure.opened))), self._none)
        for rule, symbols in enumerate(closure.opened):
            phrases = [symbol - 1 for symbol in symbols if 0 < symbol <= self._none]
            self._opened[rule, : len(phrases)] = phrases
        self._opened = self._opened[:, (self._opened < self._none).any(0)]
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
        rules, parents = forest.edges[:, RULE], forest.items[forest.edges[:, PARENT]]
        cells = _cell_of(count, parents[:, START], parents[:, END])
        brackets = cells[:, None] * (self._none + 1) + self._opened[rules]
        shares = np.repeat(found.edges.mean(0), brackets.shape[1])
        size = count * (count + 1) // 2 * (self._none + 1)
        table = (
            np.bincount(brackets.ravel(), shares, size).astype(float).reshape(-1, self._none + 1)
        )
        if spans is not None:
            table[:, :-1] += _SCORER_SHARE * (spans - table[:, :-1])
        if decoder == "brackets":
            table[:, -1] = _BRACKET_COST
            edges = (np.minimum(table.ravel()[brackets], 1) - _BRACKET_COST).sum(1)
            leaves = _TAG_WEIGHT * found.leaves.mean(0)
        else:
            edges = np.log(found.edges + _LEAST_POSTERIOR).mean(0) * self._is_rule[rules]
            leaves = np.log(found.leaves + _LEAST_POSTERIOR).mean(0)
        ranking = Derivations(forest, edges, leaves, k)
        trees = [ranking.tree(rank, self._closure, words) for rank in range(len(ranking.scores))]
        return [
            Candidate(tree, score, self._confidences(tree, count, table))
            for tree, score in zip(trees, ranking.scores, strict=True)
        ]

    def _confidences(self, tree: Tree, words: int, table: np.ndarray) -> list[float]:
        _, *spans = tree.spans()
        cells = [_cell_of(words, start, end) for _, start, end in spans]
        posteriors = table[cells, [self._phrases[label] for label, _, _ in spans]]
        return [1.0, *self._calibration.confidences(posteriors).tolist()]
