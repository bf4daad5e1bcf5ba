"""A small network over a tree. Each node has a state, which takes in those of its relatives.

Three readers then score a node's function tags, a gap's fillers, and a trace's link.
"""

from typing import NamedTuple

import numpy as np

from parsing_ext.annotation.features import GAP_READS, LINK_READS
from parsing_ext.annotation.outline import RELATIVES
from parsing_ext.sparse_rows import SparseRows, multiply
from parsing_ext.storage.archive import Archive, Fields, require
from parsing_ext.storage.packing import pack
from treebanks.kernels.simd import padded

UNKNOWN = 0  # a feature whose embedding is zero
LAYERS = 2


class Rows(NamedTuple):
    features: np.ndarray  # int32 [rows, slots]
    reads: np.ndarray  # int32 [rows, n]: nodes


class Network(NamedTuple):
    """All float32."""

    embeddings: np.ndarray  # [features, width]
    vector: np.ndarray  # [inputs, width], for a word's vector and states
    layers: np.ndarray  # [LAYERS, RELATIVES × width, width]
    functions: np.ndarray  # [width, padded sets of function tags]
    gap: np.ndarray  # [GAP_READS × width, width]
    fillers: np.ndarray  # [width, padded fillers]
    pair: np.ndarray  # [LINK_READS × width, width]
    link: np.ndarray  # [width, padded(1)]

    @staticmethod
    def shapes(
        width: int, features: int, dim: int, functions: int, fillers: int
    ) -> list[tuple[int, ...]]:
        return [
            *((features, width), (dim, width), (LAYERS, RELATIVES * width, width)),
            *((width, padded(functions)), (GAP_READS * width, width), (width, padded(fillers))),
            *((LINK_READS * width, width), (width, padded(1))),
        ]

    def fields(self) -> Fields:
        return {name: pack(values) for name, values in self._asdict().items()}

    @staticmethod
    def load(archive: Archive, *sizes: int) -> "Network":
        width = archive.weights("link", None, None).shape[0]
        require(width == padded(width) > 0, "width")
        shapes = zip(Network._fields, Network.shapes(width, *sizes), strict=True)
        return Network(*(archive.weights(name, *shape) for name, shape in shapes))

    def states(self, nodes: Rows, leaves: list[int], vectors: np.ndarray) -> np.ndarray:
        """[nodes, width]"""
        states = self._embed(nodes)
        states[leaves] += multiply(vectors, self.vector[: vectors.shape[1]])
        for layer in self.layers:
            states += np.maximum(multiply(gather(states, nodes.reads), layer), 0)
        return states

    def read(
        self, states: np.ndarray, rows: Rows, hidden: np.ndarray, output: np.ndarray
    ) -> np.ndarray:
        """[rows, outputs]"""
        units = self._embed(rows) + multiply(gather(states, rows.reads), hidden)
        return multiply(np.maximum(units, 0), output)

    def _embed(self, rows: Rows) -> np.ndarray:
        ones = np.ones(rows.features.shape, np.float32)
        return SparseRows(rows.features, ones, len(self.embeddings)).times(self.embeddings)


def gather(states: np.ndarray, reads: np.ndarray) -> np.ndarray:
    """[rows, n × width]"""
    return states.take(reads, 0).reshape(len(reads), reads.shape[1] * states.shape[1])
