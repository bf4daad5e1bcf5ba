"""The coarse pass, bottom up: inside scores of every unsplit symbol over every span.

Eight neighbouring spans of one length are scored at once, a span a lane. So the lanes are full
however sparse the grammar is, and only pairs of children that some rule has are multiplied.
"""

from typing import Any, NamedTuple

import numpy as np

from parsing_ext.forests.forest import cell_of
from parsing_ext.forests.scaling import IMPOSSIBLE, exponent_of, power_of_two
from parsing_ext.grammar.skeleton import ROOT_SYMBOL
from parsing_ext.inference.coarse_grammar import GROUP, CoarseGrammar, RuleList
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import helper, kernel, routine
from treebanks.kernels.simd import (
    FLUSH_DENORMALS,
    LANES,
    load,
    padded,
    splat,
    store,
    swap_float_mode,
)

BELOW, ABOVE = 0, 1  # a span's scores before and after its chain of unary rules
ALL_OPEN = np.empty((0, 0), bool)


class Chart(NamedTuple):
    words: int
    inside: np.ndarray  # float32 [cells, 2, width]: true scores / 2 ** exponent
    exponents: np.ndarray  # int32 [cells]
    peaks: np.ndarray  # float32 [cells]: the largest score above


class _Strips(NamedTuple):
    """The chart's upper scores again, with spans of one length side by side."""

    scores: np.ndarray  # float32 [rows, starts]; see `_strip`
    exponents: np.ndarray  # int32 [lengths, starts]


class _Block(NamedTuple):
    """Work on eight spans."""

    children: np.ndarray  # float32 [2, symbols × splits × LANES]: left and right, on one scale
    pairs: np.ndarray  # float32 [groups × GROUP, LANES]: their products, summed over splits
    scores: np.ndarray  # float32 [2, symbols, LANES]: below and above
    exponents: np.ndarray  # int32 [LANES]
    scales: np.ndarray  # float32 [LANES]


@helper
def _strip(grammar: CoarseGrammar, strips: _Strips, length: int, start: int) -> int:
    """The offset of a span's first symbol. Single words come last, since only they have tags."""
    longest = len(strips.exponents) - 1
    return (longest - length) * grammar.first_tag * strips.scores.shape[1] + start


@helper
def _gather(
    grammar: CoarseGrammar, strips: _Strips, length: int, start: int, block: _Block
) -> None:
    """Line up the children at each split, and set the exponents of their products."""
    scores, exponents = strips
    stride, symbols, splits = scores.shape[1], block.scores.shape[1], length - 1
    for lane in range(LANES):
        block.exponents[lane] = 2 * IMPOSSIBLE
    for cut in range(1, length):
        left, right = exponents[cut, start:], exponents[length - cut, start + cut :]
        for lane in range(LANES):
            block.exponents[lane] = max(block.exponents[lane], left[lane] + right[lane])
    for cut in range(1, length):
        left, right = exponents[cut, start:], exponents[length - cut, start + cut :]
        for lane in range(LANES):
            block.scales[lane] = power_of_two(left[lane] + right[lane] - block.exponents[lane])
        scale, to = load(block.scales, 0), (cut - 1) * LANES
        source = _strip(grammar, strips, cut, start)
        for symbol in range(symbols if cut == 1 else grammar.first_tag):
            values = load(scores, source + symbol * stride) * scale
            store(block.children, to + symbol * splits * LANES, values)
        to += block.children.shape[1]
        source = _strip(grammar, strips, length - cut, start + cut)
        for symbol in range(symbols if cut == splits else grammar.first_tag):
            values = load(scores, source + symbol * stride)
            store(block.children, to + symbol * splits * LANES, values)


@helper
def _multiply(grammar: CoarseGrammar, splits: int, block: _Block) -> None:
    """pairs[b, c] = Σ left[b] · right[c] over the splits."""
    children, groups, size = block.children, grammar.groups, splits * LANES
    rights = children.shape[1]
    for group in range(len(groups)):
        b, c = np.int64(groups[group, 0]), np.int64(groups[group, 1])
        # A tag covers one word: on the left only at the first split, on the right at the last.
        first = size - LANES if c >= grammar.first_tag else 0
        last = LANES if b >= grammar.first_tag else size
        c0, c1 = rights + c * size, rights + np.int64(groups[group, 2]) * size
        c2 = rights + np.int64(groups[group, 3]) * size
        c3 = rights + np.int64(groups[group, 4]) * size
        s0 = s1 = s2 = s3 = splat(0.0)
        while first < last:
            left = load(children, b * size + first)
            s0 += left * load(children, c0 + first)
            s1 += left * load(children, c1 + first)
            s2 += left * load(children, c2 + first)
            s3 += left * load(children, c3 + first)
            first += LANES
        for place, sums in enumerate((s0, s1, s2, s3)):
            store(block.pairs, (group * GROUP + place) * LANES, sums)


@helper
def _apply(rules: RuleList, parent: int, values: np.ndarray) -> Any:
    """Lanes of Σ probability · values[source] over a parent's rules."""
    starts, sources, probabilities = rules
    rule, last = np.uint64(starts[parent]), np.uint64(starts[parent + 1])
    one = np.uint64(1)
    even = odd = splat(0.0)  # two sums hide the latency of adding
    while rule + one < last:
        even += splat(probabilities[rule]) * load(values, np.int64(sources[rule]) * LANES)
        rule += one
        odd += splat(probabilities[rule]) * load(values, np.int64(sources[rule]) * LANES)
        rule += one
    if rule < last:
        even += splat(probabilities[rule]) * load(values, np.int64(sources[rule]) * LANES)
    return even + odd


@helper
def _close(grammar: CoarseGrammar, symbols: int, first_parent: int, block: _Block) -> None:
    """Rescale the lower scores of the first `symbols`, and apply the unary chains to them."""
    below, above = block.scores[BELOW], block.scores[ABOVE]
    masses = splat(0.0)
    for symbol in range(symbols):
        masses += load(below, symbol * LANES)
    store(block.scales, 0, masses)
    for lane in range(LANES):
        mass = block.scales[lane]
        shift = exponent_of(mass) if mass > 0 else 0
        block.exponents[lane] = block.exponents[lane] + shift if mass > 0 else IMPOSSIBLE
        block.scales[lane] = power_of_two(-shift)
    for symbol in range(symbols):
        scaled = load(below, symbol * LANES) * load(block.scales, 0)
        store(below, symbol * LANES, scaled)
        store(above, symbol * LANES, scaled)
    for symbol in range(first_parent, grammar.first_tag):
        store(above, symbol * LANES, _apply(grammar.unary, symbol, below))


@helper
def _shut(opened: np.ndarray, words: int, run: tuple[int, int, int], scores: np.ndarray) -> None:
    """Clear `scores` [symbols, LANES] where they may not stand. `run` is start, length, spans."""
    start, length, spans = run
    for lane in range(spans if len(opened) else 0):
        cell = cell_of(words, start + lane, start + lane + length)
        for symbol in range(opened.shape[1]):
            scores[symbol, lane] *= np.float32(opened[cell, symbol])


@helper
def _record(chart: Chart, cell: int, symbols: int, lane: int, block: _Block) -> None:
    below, above = chart.inside[cell, BELOW], chart.inside[cell, ABOVE]
    lower, upper, peak = block.scores[BELOW, :, lane], block.scores[ABOVE, :, lane], np.float32(0)
    for symbol in range(symbols):
        below[symbol], above[symbol] = lower[symbol], upper[symbol]
        peak = max(peak, upper[symbol])
    chart.exponents[cell], chart.peaks[cell] = block.exponents[lane], peak


@routine
def _make_room(grammar: CoarseGrammar, tag_scores: np.ndarray) -> tuple[Chart, _Strips, _Block]:
    words, symbols = len(tag_scores), grammar.first_tag + tag_scores.shape[1]
    cells, starts = words * (words + 1) // 2, padded(words) + LANES
    chart = Chart(
        words,
        zeros((cells, 2, padded(symbols)), np.float32),
        empty(cells, np.int32),
        empty(cells, np.float32),
    )
    strips = _Strips(
        zeros(((words - 1) * grammar.first_tag + symbols, starts), np.float32),
        zeros((words + 1, starts), np.int32),
    )
    block = _Block(
        empty((2, symbols * words * LANES), np.float32),
        empty((len(grammar.groups) * GROUP, LANES), np.float32),
        empty((2, symbols, LANES), np.float32),
        zeros(LANES, np.int32),
        empty(LANES, np.float32),
    )
    return chart, strips, block


@kernel
def fill_chart(grammar: CoarseGrammar, tag_scores: np.ndarray, opened: np.ndarray) -> Chart:
    """The inside chart of a sentence with emission scores `tag_scores`, float32 [words, tags].

    `opened` is where each symbol but a tag may stand, bool [cells, symbols], or `ALL_OPEN`.
    """
    chart, strips, block = _make_room(grammar, tag_scores)
    mode = swap_float_mode(FLUSH_DENORMALS)
    words, first_tag, stride = chart.words, grammar.first_tag, strips.scores.shape[1]
    for length in range(1, words + 1):
        symbols = block.scores.shape[1] if length == 1 else first_tag
        first_parent = ROOT_SYMBOL if length == words else ROOT_SYMBOL + 1
        for start in range(0, words - length + 1, LANES):
            spans = min(LANES, words - length + 1 - start)
            for symbol in range(block.scores.shape[1]):
                store(block.scores, symbol * LANES, splat(0.0))
            if length == 1:
                for lane in range(spans):
                    block.exponents[lane] = 0
                    for tag in range(tag_scores.shape[1]):
                        block.scores[BELOW, first_tag + tag, lane] = tag_scores[start + lane, tag]
            else:
                _gather(grammar, strips, length, start, block)
                _multiply(grammar, length - 1, block)
                for symbol in range(first_parent, first_tag):
                    store(block.scores, symbol * LANES, _apply(grammar.binary, symbol, block.pairs))
                _shut(opened, words, (start, length, spans), block.scores[BELOW])
            _close(grammar, symbols, first_parent, block)
            _shut(opened, words, (start, length, spans), block.scores[ABOVE])
            to, above = _strip(grammar, strips, length, start), block.scores[ABOVE]
            for symbol in range(symbols):
                store(strips.scores, to + symbol * stride, load(above, symbol * LANES))
            for lane in range(spans):
                cell = cell_of(words, start + lane, start + lane + length)
                strips.exponents[length, start + lane] = block.exponents[lane]
                _record(chart, cell, symbols, lane, block)
    swap_float_mode(mode)
    return chart
