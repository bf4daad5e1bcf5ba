"""The coarse pass, top down: from the inside chart to a forest of the likely edges.

An edge's posterior is its parent's, times its share of the parent's inside score. So only the
items that survive are ever expanded, and no outside chart is filled.
"""

from typing import Any, NamedTuple

import numpy as np

from parsing_ext.forests.forest import END, NOTHING, START, SYMBOL, TOP, Forest, cell_of
from parsing_ext.forests.scaling import power_of_two
from parsing_ext.grammar.skeleton import ROOT_SYMBOL
from parsing_ext.inference.chart import ABOVE, BELOW, Chart
from parsing_ext.inference.coarse_grammar import CoarseGrammar
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import helper, kernel, routine
from treebanks.kernels.simd import (
    FLUSH_DENORMALS,
    LANES,
    exceeding,
    load,
    lowest_bit,
    splat,
    swap_float_mode,
)

_EDGES, _ITEMS = 0, 1
_MAX_EDGES = 1 << 22
_BITS = 64  # symbols that one integer can mark

_Item = tuple[Any, int, int]  # symbol, start, end
_Parent = tuple[int, int, int]  # its number among the items, its symbol and its end
_Lanes = tuple[np.ndarray, int]  # an array, and where in it the lanes start


class _Draft(NamedTuple):
    edges: np.ndarray  # int32 [room, 4]
    items: np.ndarray  # int32 [room, 3]
    posteriors: np.ndarray  # float32 [room]: of the items
    names: np.ndarray  # int32 [cells, 2, width]: each item's number, or NOTHING
    used: np.ndarray  # int64 [2]: edges and items so far
    threshold: np.float32


@helper
def _reach(draft: _Draft, cell: int, layer: int, item: _Item, posterior: float) -> int:
    """Add to the posterior of `item`, which may be new; return its number."""
    name = draft.names[cell, layer, item[0]]
    if name == NOTHING:
        name = draft.names[cell, layer, item[0]] = draft.used[_ITEMS]
        draft.used[_ITEMS] += 1
        draft.items[name, 0], draft.items[name, 1], draft.items[name, 2] = item
        draft.posteriors[name] = 0
    draft.posteriors[name] += posterior
    return name


@helper
def _add_edge(draft: _Draft, parent: int, rule: int, left: int, right: int) -> None:
    edge = draft.edges[draft.used[_EDGES]]
    edge[0], edge[1], edge[2], edge[3] = parent, rule, left, right
    draft.used[_EDGES] += 1


@helper
def _full(draft: _Draft) -> bool:
    return max(draft.used[_EDGES], draft.used[_ITEMS]) + 2 > len(draft.edges)


@helper
def _expand_chains(grammar: CoarseGrammar, chart: Chart, item: _Item, draft: _Draft) -> None:
    symbol, start, end = item
    cell = cell_of(chart.words, start, end)
    parent = draft.names[cell, ABOVE, symbol]
    share = draft.posteriors[parent] / chart.inside[cell, ABOVE, symbol]
    starts, children, probabilities = grammar.unary
    for chain in range(starts[symbol], starts[symbol + 1]):
        child = np.int64(children[chain])
        posterior = share * probabilities[chain] * chart.inside[cell, BELOW, child]
        if posterior > draft.threshold and not _full(draft):
            below = _reach(draft, cell, BELOW, (child, start, end), posterior)
            _add_edge(draft, parent, len(grammar.binary.sources) + chain, below, NOTHING)


@helper
def _likely(first: _Lanes, second: _Lanes, lanes: int, least: np.float32) -> int:
    """A bit for each of up to 64 products that exceed `least`."""
    bits = 0
    for lane in range(0, min(lanes, _BITS), LANES):
        products = load(first[0], first[1] + lane) * load(second[0], second[1] + lane)
        bits |= exceeding(products, splat(least)) << lane
    return bits


@helper
def _expand_pairs(grammar: CoarseGrammar, chart: Chart, item: _Item, draft: _Draft) -> None:
    symbol, start, end = item
    words, inside, exponents, peaks = chart
    rows, width = grammar.rows, inside.shape[2]
    cell = cell_of(words, start, end)
    parent = draft.names[cell, BELOW, symbol]
    outside = draft.posteriors[parent] / inside[cell, BELOW, symbol]
    for middle in range(start + 1, end):
        left, right = cell_of(words, start, middle), cell_of(words, middle, end)
        scale = outside * power_of_two(exponents[left] + exponents[right] - exponents[cell])
        least = draft.threshold / (scale * peaks[right])
        if not peaks[left] > least:
            continue
        lanes = width if middle == start + 1 else grammar.phrase_width
        for first in range(0, lanes, _BITS):
            scores = (inside, (2 * left + ABOVE) * width + first)
            bits = _likely(scores, (rows.peaks, symbol * width + first), lanes - first, least)
            while bits:
                b = first + lowest_bit(bits)
                bits ^= 1 << (b - first)
                share = scale * inside[left, ABOVE, b]
                _add_pairs(grammar, chart, (parent, symbol, end), (b, start, middle), share, draft)


@helper
def _add_pairs(
    grammar: CoarseGrammar,
    chart: Chart,
    above: _Parent,
    child: _Item,
    share: np.float32,
    draft: _Draft,
) -> None:
    """The likely edges with this left `child`."""
    parent, symbol, end = above
    b, start, middle = child
    rows, inside, width = grammar.rows, chart.inside, chart.inside.shape[2]
    left, right = cell_of(chart.words, start, middle), cell_of(chart.words, middle, end)
    row, least = np.int64(rows.numbers[symbol, b]), draft.threshold / share
    lanes = width if middle == end - 1 else grammar.phrase_width
    for first in range(0, lanes, _BITS):
        scores = (inside, (2 * right + ABOVE) * width + first)
        bits = _likely(scores, (rows.probabilities, row * width + first), lanes - first, least)
        while bits and not _full(draft):
            c = first + lowest_bit(bits)
            bits ^= 1 << (c - first)
            posterior = share * rows.probabilities[row, c] * inside[right, ABOVE, c]
            first_child = _reach(draft, left, ABOVE, child, posterior)
            second_child = _reach(draft, right, ABOVE, (c, middle, end), posterior)
            _add_edge(draft, parent, rows.rules[row, c], first_child, second_child)


@helper
def _expand(grammar: CoarseGrammar, chart: Chart, draft: _Draft) -> bool:
    """Fill the draft from the root down; false if it ran out of room."""
    mode = swap_float_mode(FLUSH_DENORMALS)
    words = chart.words
    _reach(draft, cell_of(words, 0, words), ABOVE, (ROOT_SYMBOL, 0, words), 1.0)
    for length in range(words, 0, -1):
        symbols = grammar.first_tag if length > 1 else len(grammar.unary.starts) - 1
        for start in range(words - length + 1):
            cell = cell_of(words, start, start + length)
            for symbol in range(symbols):
                if draft.names[cell, ABOVE, symbol] != NOTHING:
                    _expand_chains(grammar, chart, (symbol, start, start + length), draft)
            for symbol in range(grammar.first_tag):
                if draft.names[cell, BELOW, symbol] != NOTHING:
                    _expand_pairs(grammar, chart, (symbol, start, start + length), draft)
    swap_float_mode(mode)
    return not _full(draft)


@routine
def _blank_draft(chart: Chart, room: int, threshold: float) -> _Draft:
    draft = _Draft(
        empty((room, 4), np.int32),
        empty((room, 3), np.int32),
        empty(room, np.float32),
        zeros(chart.inside.shape, np.int32),
        empty(2, np.int64),
        np.float32(threshold),
    )
    draft.used[_EDGES], draft.used[_ITEMS] = 0, TOP
    draft.items[NOTHING, SYMBOL] = draft.items[NOTHING, START] = draft.items[NOTHING, END] = 0
    return draft


@routine
def _finish(grammar: CoarseGrammar, words: int, draft: _Draft) -> Forest:
    leaves, count = empty(words * draft.names.shape[2], np.int32), 0
    for word in range(words):
        for name in draft.names[cell_of(words, word, word + 1), BELOW, grammar.first_tag :]:
            leaves[count] = name
            count += name != NOTHING
    edges, items = draft.used[_EDGES], draft.used[_ITEMS]
    return Forest(draft.edges[:edges], draft.items[:items], leaves[:count])


@kernel
def expand(grammar: CoarseGrammar, chart: Chart, threshold: float) -> Forest | None:
    """The edges with a posterior above `threshold`; None if there is no parse or far too many."""
    if not chart.inside[chart.words - 1, ABOVE, ROOT_SYMBOL] > 0:
        return None
    room = 1024 * chart.words
    while room <= _MAX_EDGES:
        draft = _blank_draft(chart, room, threshold)
        if _expand(grammar, chart, draft):
            return _finish(grammar, chart.words, draft)
        room *= 4
    return None
