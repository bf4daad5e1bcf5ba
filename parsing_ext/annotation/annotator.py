"""Restoring a tree's annotation: function tags first, then empty elements, then their indices."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from parsing_ext.annotation.empties import from_filler, write_indices
from parsing_ext.annotation.features import Gap, gap_rows, homes_of, link_rows, node_features
from parsing_ext.annotation.network import UNKNOWN, Network, Rows
from parsing_ext.annotation.outline import HeadedOutline, Outline
from parsing_ext.annotation.scheme import BARRED, Scheme
from parsing_ext.sparse_rows import multiply
from parsing_ext.storage.archive import Archive, Fields
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.trees.heads import HeadRules
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

STATE_WIDTH = 768  # a base-sized encoder's last layer


class Spelled(NamedTuple):
    """A sentence as the parser saw it."""

    words: Sequence[str]
    states: np.ndarray | None = None  # [words, width]: an encoder's


@dataclass(frozen=True)
class Annotator:
    scheme: Scheme
    features: np.ndarray  # their names as packed JSON, which plain parsing need not open
    network: Network
    centre: np.ndarray  # float32 [inputs]: the mean of `word_inputs` in training
    heads: HeadRules
    vectors: WordVectors | None

    def fields(self) -> Fields:
        own = {"features": self.features, "centre": self.centre}
        return own | self.scheme.fields() | self.network.fields()

    @staticmethod
    def load(archive: Archive, heads: HeadRules | None, vectors: WordVectors | None) -> "Annotator":
        if heads is None:
            raise ValueError("no head rules")
        scheme, features = Scheme.load(archive), archive.array("features", np.uint8, None)
        centre = archive.array("centre", np.float32, None)
        sizes = len(unpack_json(features)) + 1, len(centre), len(scheme.functions)
        network = Network.load(archive, *sizes, len(scheme.fillers))
        return Annotator(scheme, features, network, centre, heads, vectors)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(unpack_json(self.features), UNKNOWN + 1)}

    def _rows(self, features: list[str], reads: Sequence[int] | np.ndarray, size: int) -> Rows:
        numbers = np.fromiter(map(self._numbers.get, features, repeat(UNKNOWN)), np.int32)
        return Rows(numbers.reshape(size, -1), np.reshape(reads, (size, -1)))

    def annotate(self, plain: Tree, spelled: Spelled, functions: bool, empties: bool) -> None:
        """Change the tree in place."""
        tree = HeadedOutline(plain, spelled.words, self.heads)
        nodes = self._rows(node_features(tree), np.transpose(tree.relatives()), len(tree.nodes))
        # With `fast` there are no states, and their weights go unused.
        inputs = word_inputs(self.vectors, spelled)[:, : len(self.centre)]
        inputs = inputs - self.centre[: inputs.shape[1]]
        states = self.network.states(nodes, tree.leaves, inputs)
        labels = self.scheme.label_rows(tree)
        scores = multiply(states, self.network.functions) + self.scheme.function_bars[labels]
        self._add_functions(tree, scores)
        if empties and (gaps := self.scheme.open_gaps(tree)):
            rows = self._rows(*gap_rows(tree, gaps, self.scheme.operators), len(gaps))
            scores = self.network.read(states, rows, self.network.gap, self.network.fillers)
            scores += self.scheme.filler_bars[labels[rows.reads[:, 0]]]
            if self._fill(tree, gaps, scores):
                self._link(tree, states)
        for node in () if functions else plain.nodes():
            node.functions = ()

    def _add_functions(self, tree: HeadedOutline, scores: np.ndarray) -> None:
        """The surest nodes choose first, so that a clause gets one subject."""
        sets, unique = self.scheme.functions, self.scheme.unique
        best, margins = scores.argmax(1).tolist(), np.diff(np.sort(scores)[:, -2:])[:, 0]
        taken: set[tuple[int, str]] = set()
        for node in np.argsort(-margins, kind="stable").tolist():
            tags = sets[best[node]]
            if not unique.isdisjoint(tags):
                parent, order = tree.parent[node], np.argsort(-scores[node], kind="stable")
                allowed = (sets[n] for n in order if scores[node, n] > BARRED / 2)
                free = (s for s in allowed if taken.isdisjoint((parent, tag) for tag in s))
                tags = next(free, ())
                taken.update((parent, tag) for tag in unique.intersection(tags))
            if tags:
                tree.nodes[node].functions = tags

    def _fill(self, tree: HeadedOutline, gaps: list[Gap], scores: np.ndarray) -> bool:
        """Whether any gap was filled."""
        best, margins = scores.argmax(1), scores.max(1) - scores[:, 0]
        chosen = sorted(np.flatnonzero(best).tolist(), key=lambda row: -margins[row])
        for row in chosen:
            parent, right = tree.nodes[gaps[row].parent], tree.nodes[gaps[row].right]
            new, children = from_filler(self.scheme.fillers[best[row]]), list(parent.children)
            taken = self.scheme.unique.intersection(t for c in children for t in c.functions)
            if all(taken.isdisjoint(node.functions) for node in new):
                place = next((n for n, c in enumerate(children) if c is right), len(children))
                parent.children = [*children[:place], *new, *children[place:]]
        return bool(chosen)

    def _link(self, tree: HeadedOutline, states: np.ndarray) -> None:
        whole, network, pairs = Outline(tree.nodes[1]), self.network, []
        homes = homes_of(whole, {id(node): number for number, node in enumerate(tree.nodes)})
        for leaf, node in enumerate(whole.nodes):
            if node.empty and (found := self.scheme.antecedents(whole, leaf)):
                rows = self._rows(*link_rows(whole, leaf, found, tree, homes), len(found) + 1)
                if best := network.read(states, rows, network.pair, network.link)[:, 0].argmax():
                    pairs.append((leaf, found[best - 1].node))
        write_indices(whole, pairs, self.scheme.sharing)


def word_inputs(vectors: WordVectors | None, spelled: Spelled) -> np.ndarray:
    """float32 [words, inputs]: each word's unit vector, then the last of its states."""
    parts = [np.zeros((len(spelled.words), 0), np.float32)]
    if vectors is not None:
        matrix = vectors.lookup(spelled.words)[0]
        parts.append(matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + np.float32(1e-9)))
    if spelled.states is not None:
        parts.append(spelled.states[:, -STATE_WIDTH:])
    return np.hstack(parts)
