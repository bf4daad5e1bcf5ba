"""A second opinion on binary rules, from the vectors of the words around their split point.

Each gap between two words is where exactly one binary rule of a tree divides. A small network
predicts that rule's parent, left child and right child. A rule's probability is then multiplied by
(P(symbol | words) / P(symbol)) ** weight for each of the three.
"""

from typing import NamedTuple

import numpy as np

from parsing_ext.inference.forest import LEFT, NOTHING, PARENT, RIGHT, START, SYMBOL, Forest
from parsing_ext.lexicon.design import dense_design

REACH = 2  # words on each side of a gap
ROLES = (PARENT, LEFT, RIGHT)
_WEIGHT = 0.15  # small, since the grammar already knows most of what the network does


class GapNetwork(NamedTuple):
    hidden: np.ndarray  # float32 [2 × REACH × a word's features, units]
    output: np.ndarray  # float32 [units, roles × padded symbols]

    def log_factors(self, words: np.ndarray) -> np.ndarray:
        """From dense features [words, n] to float32 [words − 1, roles, padded symbols]."""
        units = np.maximum(dense_design(windows(words)).times(self.hidden), 0)
        scores = dense_design(units).times(self.output)
        scores = scores.reshape(len(units), len(ROLES), self.output.shape[1] // len(ROLES))
        return np.clip(_WEIGHT * scores, -3, 3)


def windows(words: np.ndarray) -> np.ndarray:
    """Each gap's words side by side. Past the ends all is zero, the constant feature included."""
    margin = np.zeros((REACH - 1, words.shape[1]), np.float32)
    rows = np.concatenate([margin, words, margin])
    return np.hstack([rows[first : first + len(words) - 1] for first in range(2 * REACH)])


def edge_factors(forest: Forest, log_factors: np.ndarray) -> np.ndarray:
    """float32 [edges]"""
    binary = forest.edges[:, RIGHT] != NOTHING
    edges, symbols = forest.edges[binary], forest.items[:, SYMBOL]
    gaps = forest.items[edges[:, RIGHT], START] - 1
    logs = np.zeros(len(binary), np.float32)
    logs[binary] = sum(
        log_factors[gaps, n, symbols[edges[:, role]]] for n, role in enumerate(ROLES)
    )
    return np.exp(logs)
