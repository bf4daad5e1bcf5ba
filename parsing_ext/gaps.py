"""A second opinion on binary rules, from the vectors of the words around their split point.

Each gap between two words is where exactly one binary rule of a tree divides. A small network
predicts that rule's parent, left child and right child. A rule's probability is then multiplied by
(P(symbol | words) / P(symbol)) ** weight for each of the three.
"""

from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import LEFT, NOTHING, PARENT, RIGHT, START, SYMBOL, Forest
from parsing_ext.sparse_rows import multiply
from parsing_ext.storage.archive import Archive, Fields, require
from parsing_ext.storage.packing import pack
from treebanks.kernels.arrays import empty
from treebanks.kernels.jit import kernel
from treebanks.kernels.simd import padded

REACH = 2  # words on each side of a gap
ROLES = (PARENT, LEFT, RIGHT)
_WEIGHT = 0.15  # small, since the grammar already knows most of what the network does


class GapNetwork(NamedTuple):
    hidden: np.ndarray  # float32 [2 × REACH × a word's features, units]
    output: np.ndarray  # float32 [units, roles × padded symbols]

    def fields(self) -> Fields:
        return {"hidden": pack(self.hidden), "output": pack(self.output)}

    @staticmethod
    def load(archive: Archive, dense: int, symbols: int) -> "GapNetwork":
        hidden = archive.weights("hidden", 2 * REACH * dense, None)
        units = hidden.shape[1]
        require(units == padded(units), "gaps")
        return GapNetwork(hidden, archive.weights("output", units, len(ROLES) * padded(symbols)))

    def log_factors(self, words: np.ndarray) -> np.ndarray:
        """From dense features [words, n] to float32 [words − 1, roles, padded symbols]."""
        units = np.maximum(multiply(windows(words), self.hidden), 0)
        scores = multiply(units, self.output)
        scores = scores.reshape(len(units), len(ROLES), self.output.shape[1] // len(ROLES))
        return np.clip(_WEIGHT * scores, -3, 3)


def windows(words: np.ndarray) -> np.ndarray:
    """Each gap's words side by side. Past the ends all is zero, the constant feature included."""
    margin = np.zeros((REACH - 1, words.shape[1]), np.float32)
    rows = np.concatenate([margin, words, margin])
    return np.hstack([rows[first : first + len(words) - 1] for first in range(2 * REACH)])


@kernel
def edge_factors(forest: Forest, log_factors: np.ndarray) -> np.ndarray:
    """float32 [edges]"""
    edges, items, _ = forest
    factors = empty(len(edges), np.float32)
    for edge in range(len(edges)):
        log = np.float32(0)
        if edges[edge, RIGHT] != NOTHING:
            gap = items[edges[edge, RIGHT], START] - 1
            for number, role in enumerate(ROLES):
                log += log_factors[gap, number, items[edges[edge, role], SYMBOL]]
        factors[edge] = np.exp(log)
    return factors
