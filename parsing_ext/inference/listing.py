"""The coarse pass where a span scorer has closed most of the chart: list every edge that is left.

The work grows with the open symbols, where that of `chart.py` is cubic in the length.
"""

from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import (
    END,
    LEFT,
    NOTHING,
    PARENT,
    RIGHT,
    RULE,
    START,
    SYMBOL,
    TOP,
    Forest,
    cell_of,
)
from parsing_ext.inference.chart import ABOVE, BELOW
from parsing_ext.inference.coarse_grammar import NO_RULE, CoarseGrammar
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import helper, kernel

_EDGES, _ITEMS = 0, 1


class _Slots(NamedTuple):
    """A slot is a symbol that may stand in a cell."""

    firsts: np.ndarray  # int64 [cells + 1]: each cell's slots
    symbols: np.ndarray  # int32 [slots]
    names: np.ndarray  # int32 [slots, 2]: its items below and above, or NOTHING
    edges: np.ndarray  # int32 [room, 4]
    used: np.ndarray  # int64 [2]: edges, of which only those that fit are kept, and items


@helper
def _name(slots: _Slots, slot: int, layer: int) -> int:
    if slots.names[slot, layer] == NOTHING:
        slots.names[slot, layer] = slots.used[_ITEMS]
        slots.used[_ITEMS] += 1
    return slots.names[slot, layer]


@helper
def _add_edge(slots: _Slots, parent: int, rule: int, left: int, right: int) -> None:
    edges, edge = slots.edges, slots.used[_EDGES]
    if edge < len(edges):
        edges[edge, PARENT], edges[edge, RULE] = parent, rule
        edges[edge, LEFT], edges[edge, RIGHT] = left, right
    slots.used[_EDGES] = edge + 1


@helper
def _add_chains(grammar: CoarseGrammar, slots: _Slots, cell: int, slot: int, lowest: int) -> None:
    """Down to the cell's symbols from `lowest` on."""
    firsts, symbols, names, _, _ = slots
    for child in range(firsts[cell], firsts[cell + 1]):
        rule = grammar.first_chains[symbols[slot], symbols[child]]
        while rule != NO_RULE and symbols[child] >= lowest:
            below = _name(slots, child, BELOW)
            _add_edge(slots, names[slot, ABOVE], rule, below, NOTHING)
            rule = grammar.next_chains[rule]


@helper
def _add_pairs(grammar: CoarseGrammar, slots: _Slots, slot: int, left: int, right: int) -> None:
    """With children in these two cells."""
    (firsts, symbols, names, _, _), rows = slots, grammar.rows
    for b in range(firsts[left], firsts[left + 1]):
        if rows.peaks[symbols[slot], symbols[b]] > 0:
            row = rows.numbers[symbols[slot], symbols[b]]
            for c in range(firsts[right], firsts[right + 1]):
                if rows.probabilities[row, symbols[c]] > 0:
                    first, second = _name(slots, b, ABOVE), _name(slots, c, ABOVE)
                    _add_edge(slots, names[slot, BELOW], rows.rules[row, symbols[c]], first, second)


@helper
def _descend(grammar: CoarseGrammar, slots: _Slots, words: int) -> None:
    firsts, _, names, edges, used = slots
    used[_EDGES], used[_ITEMS] = 0, TOP
    _name(slots, firsts[words - 1], ABOVE)  # the root is its cell's first symbol
    for length in range(words, 0, -1):
        for start in range(words - length + 1 if used[_EDGES] <= len(edges) else 0):
            end = start + length
            cell = cell_of(words, start, end)
            for slot in range(firsts[cell], firsts[cell + 1]):
                if names[slot, ABOVE] != NOTHING:
                    _add_chains(grammar, slots, cell, slot, grammar.first_tag * (length == 1))
            for slot in range(firsts[cell], firsts[cell + 1]):
                for middle in range(start + 1, end if names[slot, BELOW] != NOTHING else 0):
                    left, right = cell_of(words, start, middle), cell_of(words, middle, end)
                    _add_pairs(grammar, slots, slot, left, right)


@kernel
def list_edges(
    grammar: CoarseGrammar, tag_scores: np.ndarray, opened: np.ndarray, room: int
) -> Forest | None:
    """What the root reaches, dead ends included; None if that is more edges than `room`.

    `tag_scores` and `opened` are as for `fill_chart`.
    """
    (words, tags), (cells, first_tag) = tag_scores.shape, opened.shape
    firsts, symbols = empty(cells + 1, np.int64), empty(opened.size + words * tags, np.int32)
    size = 0
    for start in range(words):
        for end in range(start + 1, words + 1):
            cell = cell_of(words, start, end)
            firsts[cell] = size
            for symbol in range(first_tag + tags * (end == start + 1)):
                tag = symbol - first_tag
                if opened[cell, symbol] if tag < 0 else tag_scores[start, tag] > 0:
                    symbols[size] = symbol
                    size += 1
    firsts[cells] = size
    names, edges, used = zeros((size, 2), np.int32), empty((room, 4), np.int32), empty(2, np.int64)
    _descend(grammar, _Slots(firsts, symbols, names, edges, used), words)
    if used[_EDGES] > room:
        return None
    items, leaves, count = zeros((used[_ITEMS], 3), np.int32), empty(size, np.int32), 0
    for start in range(words):
        for end in range(start + 1, words + 1):
            cell = cell_of(words, start, end)
            for slot in range(firsts[cell], firsts[cell + 1]):
                for layer in range(2):
                    item = names[slot, layer]
                    if item != NOTHING:
                        items[item, SYMBOL] = symbols[slot]
                        items[item, START], items[item, END] = start, end
                if symbols[slot] >= first_tag and names[slot, BELOW] != NOTHING:
                    leaves[count] = names[slot, BELOW]
                    count += 1
    return Forest(edges[: used[_EDGES]], items, leaves[:count])
