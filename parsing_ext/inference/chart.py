"""The coarse pass, bottom up: inside scores of every unsplit symbol over every span."""

from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.skeleton import ROOT_SYMBOL
from parsing_ext.inference.coarse_grammar import CoarseGrammar, RuleList
from parsing_ext.inference.scaling import IMPOSSIBLE, exponent_of, power_of_two
from treebanks.support.jit import helper, kernel
from treebanks.support.simd import FLUSH_DENORMALS, LANES, load, splat, store, swap_float_mode

BELOW, ABOVE = 0, 1  # a span's scores before and after its chain of unary rules


class Chart(NamedTuple):
    words: int
    inside: np.ndarray  # float32 [cells, 2, width]: true scores / 2 ** exponent
    exponents: np.ndarray  # int32 [cells]


class _Splits(NamedTuple):
    """One span's children at each split point, and their outer products summed over those."""

    lefts: np.ndarray  # float32 [words, width], on a common scale
    rights: np.ndarray  # int64 [words]: where the right cell's scores start in the chart
    pairs: np.ndarray  # float32 [tiles × 64]


@helper
def cell_of(words: int, start: int, end: int) -> int:
    """Spans are numbered as `np.triu_indices(words + 1, 1)` lists them."""
    return start * words - (start * (start - 1) >> 1) + end - start - 1


@helper
def _gather(chart: Chart, start: int, end: int, splits: _Splits) -> int:
    """Line up the children of a span, and return the exponent of their products."""
    words, inside, exponents = chart
    width = inside.shape[2]
    largest = 2 * IMPOSSIBLE
    for middle in range(start + 1, end):
        left, right = cell_of(words, start, middle), cell_of(words, middle, end)
        largest = max(largest, exponents[left] + exponents[right])
    for split in range(end - start - 1):
        middle = start + split + 1
        left, right = cell_of(words, start, middle), cell_of(words, middle, end)
        scale = splat(power_of_two(exponents[left] + exponents[right] - largest))
        splits.rights[split] = (2 * right + ABOVE) * width
        for lane in range(0, width, LANES):
            scores = load(inside, (2 * left + ABOVE) * width + lane)
            store(splits.lefts, split * width + lane, scores * scale)
    return largest


@helper
def _multiply(grammar: CoarseGrammar, inside: np.ndarray, count: int, splits: _Splits) -> None:
    """pairs[b, c] = Σ left[b] · right[c] over `count` splits, a tile at a time in registers."""
    lefts, rights, pairs = splits
    for tile in range(len(grammar.tiles)):
        b, c = np.uint32(grammar.tiles[tile, 0]), np.uint32(grammar.tiles[tile, 1])
        # A tag covers one word: on the left only at the first split, on the right at the last.
        first = count - 1 if c >= grammar.first_tag else 0
        last = 1 if b >= grammar.first_tag else count
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0.0)
        for split in range(np.uint64(first), np.uint64(last)):
            right = load(inside, rights[split] + c)
            left = lefts[split, b:]
            s0 += splat(left[0]) * right
            s1 += splat(left[1]) * right
            s2 += splat(left[2]) * right
            s3 += splat(left[3]) * right
            s4 += splat(left[4]) * right
            s5 += splat(left[5]) * right
            s6 += splat(left[6]) * right
            s7 += splat(left[7]) * right
        for row, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
            store(pairs, (tile * LANES + row) * LANES, sums)


@helper
def _apply(rules: RuleList, parent: int, values: np.ndarray) -> np.float32:
    starts, sources, probabilities = rules
    rule, last = np.uint64(starts[parent]), np.uint64(starts[parent + 1])
    one = np.uint64(1)
    even = odd = np.float32(0.0)  # two sums hide the latency of adding
    while rule + one < last:
        even += probabilities[rule] * values[sources[rule]]
        odd += probabilities[rule + one] * values[sources[rule + one]]
        rule += one + one
    if rule < last:
        even += probabilities[rule] * values[sources[rule]]
    return even + odd


@helper
def _finish(grammar: CoarseGrammar, chart: Chart, cell: int, exponent: int) -> None:
    """Rescale a cell's lower scores, and apply the unary chains to them."""
    below, above = chart.inside[cell, BELOW], chart.inside[cell, ABOVE]
    mass = np.float32(0.0)
    for symbol in range(len(below)):
        mass += below[symbol]
    if mass == 0:
        chart.exponents[cell] = IMPOSSIBLE
        return
    chart.exponents[cell] = exponent + exponent_of(mass)
    scale = splat(power_of_two(-exponent_of(mass)))
    for lane in range(0, len(below), LANES):
        store(below, lane, load(below, lane) * scale)
        store(above, lane, load(below, lane))
    whole = cell == chart.words - 1
    for symbol in range(ROOT_SYMBOL if whole else ROOT_SYMBOL + 1, grammar.first_tag):
        above[symbol] = _apply(grammar.unary, symbol, below)


@kernel
def _fill(grammar: CoarseGrammar, tag_scores: np.ndarray, chart: Chart, splits: _Splits) -> None:
    mode = swap_float_mode(FLUSH_DENORMALS)
    words, inside, _ = chart
    for length in range(1, words + 1):
        for start in range(words - length + 1):
            cell = cell_of(words, start, start + length)
            exponent = 0
            if length == 1:
                for tag in range(tag_scores.shape[1]):
                    inside[cell, BELOW, grammar.first_tag + tag] = tag_scores[start, tag]
            else:
                exponent = _gather(chart, start, start + length, splits)
                _multiply(grammar, inside, length - 1, splits)
                for symbol in range(0 if length == words else 1, grammar.first_tag):
                    inside[cell, BELOW, symbol] = _apply(grammar.binary, symbol, splits.pairs)
            _finish(grammar, chart, cell, exponent)
    swap_float_mode(mode)


def fill_chart(grammar: CoarseGrammar, tag_scores: np.ndarray) -> Chart:
    """The inside chart of a sentence with emission scores `tag_scores`, float32 [words, tags]."""
    words, width = len(tag_scores), grammar.rows.rules.shape[1]
    cells = words * (words + 1) // 2
    chart = Chart(words, np.zeros((cells, 2, width), np.float32), np.empty(cells, np.int32))
    splits = _Splits(
        np.empty((words, width), np.float32),
        np.empty(words, np.int64),
        np.empty(len(grammar.tiles) * LANES * LANES, np.float32),
    )
    _fill(grammar, tag_scores, chart, splits)
    return chart
