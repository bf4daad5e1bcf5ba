"""Restoring a tree's annotation: function tags first, then empty elements, then their indices."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from parsing_ext.annotation.features import Antecedent, gap_rows, link_rows, node_features
from parsing_ext.annotation.network import UNKNOWN, Network, Rows
from parsing_ext.annotation.outline import HeadedOutline, Outline
from parsing_ext.annotation.restoring import Filling, add_functions
from parsing_ext.annotation.scheme import Scheme
from parsing_ext.sparse_rows import multiply
from parsing_ext.storage.archive import Archive, Fields
from treebanks.support.json_arrays import unpack_json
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
    features: np.ndarray  # their names, as packed JSON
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
        add_functions(tree, scores, self.scheme)
        if empties and (gaps := self.scheme.open_gaps(tree)):
            rows = self._rows(*gap_rows(tree, gaps, self.scheme.operators), len(gaps))
            scores = self.network.read(states, rows, self.network.gap, self.network.fillers)
            scores += self.scheme.filler_bars[labels[rows.reads[:, 0]]]
            Filling(tree, gaps, scores, self.scheme).apply(partial(self._link_scores, tree, states))
        for node in () if functions else plain.nodes():
            node.functions = ()

    def _link_scores(
        self,
        tree: HeadedOutline,
        states: np.ndarray,
        whole: Outline,
        leaf: int,
        found: Sequence[Antecedent],
        homes: list[int],
    ) -> np.ndarray:
        rows = self._rows(*link_rows(whole, leaf, found, tree, homes), len(found) + 1)
        return self.network.read(states, rows, self.network.pair, self.network.link)[:, 0]


def word_inputs(vectors: WordVectors | None, spelled: Spelled) -> np.ndarray:
    """float32 [words, inputs]: each word's unit vector, then the last of its states."""
    parts = [np.zeros((len(spelled.words), 0), np.float32)]
    if vectors is not None:
        matrix = vectors.lookup(spelled.words)[0]
        parts.append(matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + np.float32(1e-9)))
    if spelled.states is not None:
        parts.append(spelled.states[:, -STATE_WIDTH:])
    return np.hstack(parts)
