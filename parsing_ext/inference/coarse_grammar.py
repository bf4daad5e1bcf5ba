"""The unsplit grammar, laid out for the two kernels of the coarse pass."""

from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.closure import Closure
from treebanks.support.simd import LANES, padded


class RuleList(NamedTuple):
    """Rules grouped by parent, each reading one number: a pair of children, or one child."""

    starts: np.ndarray  # uint32 [symbols + 1]
    sources: np.ndarray  # uint32 [rules]
    probabilities: np.ndarray  # float32 [rules]


class RuleRows(NamedTuple):
    """Binary rules again: a row for each parent and left child, a column a right child."""

    starts: np.ndarray  # int32 [symbols + 1]: each parent's rows, ordered by left child
    lefts: np.ndarray  # uint32 [rows]
    probabilities: np.ndarray  # float32 [rows, width]
    rules: np.ndarray  # int32 [rows, width]: the closure's number for the rule


class CoarseGrammar(NamedTuple):
    first_tag: int
    phrase_width: int  # the lanes that hold every right child wider than a word
    tiles: np.ndarray  # int32 [tiles, 2]: first left and right child of each 8 × 8 block in use
    binary: RuleList  # sources are places in the tiles
    unary: RuleList  # the closure's chains, in order
    rows: RuleRows


def lay_out(closure: Closure) -> CoarseGrammar:
    skeleton = closure.skeleton
    symbols = len(skeleton.labels)
    probabilities = closure.unsplit().weights[:, 0].copy()
    count = len(closure.binary)
    binary, unary = closure.rules[:count], closure.rules[count:]

    def by_parent(rules: np.ndarray, sources: np.ndarray, values: np.ndarray) -> RuleList:
        starts = np.searchsorted(rules[:, 0], np.arange(symbols + 1))
        return RuleList(starts.astype(np.uint32), sources.astype(np.uint32), values)

    tiles, tile = np.unique(binary[:, 1:] // LANES * LANES, axis=0, return_inverse=True)
    places = (tile.ravel() * LANES + binary[:, 1] % LANES) * LANES + binary[:, 2] % LANES
    heads, row = np.unique(binary[:, :2], axis=0, return_inverse=True)
    rows = RuleRows(
        np.searchsorted(heads[:, 0], np.arange(symbols + 1)).astype(np.int32),
        heads[:, 1].astype(np.uint32),
        np.zeros((len(heads), padded(symbols)), np.float32),
        np.zeros((len(heads), padded(symbols)), np.int32),
    )
    rows.probabilities[row.ravel(), binary[:, 2]] = probabilities[:count]
    rows.rules[row.ravel(), binary[:, 2]] = np.arange(count)
    return CoarseGrammar(
        skeleton.first_tag,
        padded(len(skeleton.phrases) + 1),
        np.ascontiguousarray(tiles, np.int32),
        by_parent(binary, places, probabilities[:count]),
        by_parent(unary, unary[:, 1], probabilities[count:]),
        rows,
    )
