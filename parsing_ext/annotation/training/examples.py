"""The annotator's training trees as arrays."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from parsing_ext.annotation.empties import Filler
from parsing_ext.annotation.features import (
    GAP_FEATURES,
    GAP_READS,
    LINK_FEATURES,
    LINK_READS,
    NODE_FEATURES,
    gap_rows,
    link_rows,
    node_features,
)
from parsing_ext.annotation.network import UNKNOWN
from parsing_ext.annotation.scheme import Scheme
from parsing_ext.annotation.training.gold import Gold

_MOST_FEATURES = 30_000
_LEAST_USES = 4


class Cases(NamedTuple):
    """All int32."""

    features: np.ndarray  # [cases, slots]
    reads: np.ndarray  # [cases, n]
    answers: np.ndarray  # [cases, 2]: see `TreeCases`


class TreeCases(NamedTuple):
    nodes: Cases  # with a row of the scheme's bars, and the right set of function tags
    gaps: Cases  # likewise, and the right filler
    links: Cases  # with whether it is a trace's first candidate, and whether it is right
    words: np.ndarray  # int32 [nodes]: the word's place in the treebank, from 1; 0 for a phrase


class Casebook:
    def __init__(self, golds: Sequence[Gold], scheme: Scheme) -> None:
        self._scheme = scheme
        self._functions = {tags: number for number, tags in enumerate(scheme.functions)}
        self._fillers = {filler: number for number, filler in enumerate(scheme.fillers)}
        self._features: dict[str, int] = defaultdict(count(1).__next__, {"": UNKNOWN})
        self._places = count(1)
        self.examples = [self._example(gold) for gold in golds]

        tables = [cases.features for example in self.examples for cases in example[:3]]
        counts = np.bincount(np.concatenate([table.ravel() for table in tables]))
        counts[UNKNOWN] = 0
        kept = np.argsort(-counts, kind="stable")[
            : min(_MOST_FEATURES, (counts >= _LEAST_USES).sum())
        ]
        numbers, names = np.zeros(len(counts), np.int32), list(self._features)
        numbers[kept] = np.arange(1, len(kept) + 1)
        for table in tables:
            table[:] = numbers[table]
        self.features = [names[old] for old in kept]
        self.counts = np.append(0, counts[kept]).astype(np.float32)  # [features + 1]

    def _example(self, gold: Gold) -> TreeCases:
        tree, scheme = gold.tree, self._scheme
        labels, words = scheme.label_rows(tree), np.zeros(len(tree.nodes), np.int32)
        words[tree.leaves] = [next(self._places) for _ in tree.leaves]
        tags = [self._functions[node.functions] for node in tree.nodes]
        nodes = Cases(
            self._numbered(node_features(tree), NODE_FEATURES),
            np.array(tree.relatives(), np.int32).T,
            np.array([labels, tags], np.int32).T,
        )
        return TreeCases(nodes, self._gaps(gold, labels), self._links(gold), words)

    def _gaps(self, gold: Gold, labels: np.ndarray) -> Cases:
        fillers = {
            gap: gold.fillers.get(gap, Filler()) for gap in self._scheme.open_gaps(gold.tree)
        }
        gaps = [gap for gap, filler in fillers.items() if filler in self._fillers]
        features, reads = gap_rows(gold.tree, gaps, self._scheme.operators)
        answers = [(labels[gap.parent], self._fillers[fillers[gap]]) for gap in gaps]
        numbered = self._numbered(features, GAP_FEATURES)
        return Cases(numbered, _table(reads, GAP_READS), _table(answers, 2))

    def _links(self, gold: Gold) -> Cases:
        features, reads, answers = [], [], list[tuple[int, bool]]()
        for leaf in gold.empties:
            found, link = self._scheme.antecedents(gold.whole, leaf), gold.links.get(leaf)
            right = [(0, link is not None and each.node in link.antecedents) for each in found]
            if found and (link is None or (0, True) in right):
                rows = link_rows(gold.whole, leaf, found, gold.tree, gold.homes)
                features += rows[0]
                reads += rows[1]
                answers += (1, link is None), *right
        numbered = self._numbered(features, LINK_FEATURES)
        return Cases(numbered, _table(reads, LINK_READS), _table(answers, 2))

    def _numbered(self, features: list[str], slots: int) -> np.ndarray:
        return np.fromiter(map(self._features.__getitem__, features), np.int32).reshape(-1, slots)


def _table(values: Sequence[object], columns: int) -> np.ndarray:
    return np.array(values, np.int32).reshape(-1, columns)


def join(examples: Sequence[TreeCases]) -> TreeCases:
    """One example of several trees."""
    firsts = np.cumsum([0, *(len(example.words) for example in examples[:-1])], dtype=np.int32)

    def joined(parts: Sequence[Cases]) -> Cases:
        features, reads, answers = map(np.concatenate, zip(*parts, strict=True))
        shifts = firsts.repeat([len(part.reads) for part in parts])
        return Cases(features, reads + shifts[:, None], answers)

    nodes, gaps, links, words = zip(*examples, strict=True)
    return TreeCases(joined(nodes), joined(gaps), joined(links), np.concatenate(words))
