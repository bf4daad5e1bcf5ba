"""Inside and outside scores of substates over a forest, for both training and parsing.

An item's true inside scores are `inside[item] * 2 ** exponents[item]`. Its outside scores are
scaled so that `inside * outside` is the posterior.
"""

from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import LEFT, PARENT, RIGHT, RULE
from parsing_ext.forests.scaling import IMPOSSIBLE, exponent_of, power_of_two
from parsing_ext.grammar.latent import Grammar
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import helper, kernel, routine
from treebanks.kernels.simd import (
    FLUSH_DENORMALS,
    LANES,
    load,
    minimum,
    splat,
    store,
    swap_float_mode,
    total,
)

# These keep every product of scaled scores within float32.
_MIN_INSIDE = 1e-20
_MAX_OUTSIDE = 1e15


class Scores(NamedTuple):
    inside: np.ndarray  # float32 [items, width]
    outside: np.ndarray  # float32 [items, width]
    exponents: np.ndarray  # int32 [items]; IMPOSSIBLE where the inside is zero
    factors: np.ndarray  # float32 [edges]: each edge's rule probabilities are multiplied by this
    posteriors: np.ndarray  # float32 [edges]


@routine
def blank_scores(items: int, edges: int, width: int) -> Scores:
    """Scores in which everything is impossible until its leaves are filled in."""
    inside, outside = zeros((items, width), np.float32), zeros((items, width), np.float32)
    exponents, factors = empty(items, np.int32), empty(edges, np.float32)
    for item in range(items):
        exponents[item] = IMPOSSIBLE
    for edge in range(edges):
        factors[edge] = 1
    return Scores(inside, outside, exponents, factors, empty(edges, np.float32))


@helper
def set_leaf(scores: Scores, item: int, emissions: np.ndarray, row: int) -> None:
    width = emissions.shape[1]
    for lane in range(0, width, LANES):
        store(scores.inside, item * width + lane, load(emissions, row * width + lane))
    scores.exponents[item] = 0


@helper
def _add_inside(grammar: Grammar, edge: tuple, scale: float, inside: np.ndarray) -> None:
    """inside[parent, x] += scale · Σ weight[(y, z), x] · inside[left, y] · inside[right, z]"""
    parent, rule, left, right = edge
    pairs, weights = grammar.pairs, grammar.weights
    width = weights.shape[1]
    first, last = np.uint64(grammar.starts[rule]), np.uint64(grammar.starts[rule + 1])
    for lane in range(0, grammar.widths[rule], 2 * LANES):
        # Two blocks of lanes share each row's product; a lone block is simply computed twice.
        other = min(lane + LANES, grammar.widths[rule] - LANES)
        low = high = splat(0.0)
        for row in range(first, last):
            product = splat(inside[left, pairs[row, 0]] * inside[right, pairs[row, 1]])
            offset = np.int64(row) * width
            low += product * load(weights, offset + lane)
            high += product * load(weights, offset + other)
        offset = np.int64(parent) * width
        low = load(inside, offset + lane) + low * splat(scale)
        high = load(inside, offset + other) + high * splat(scale)
        store(inside, offset + lane, low)
        store(inside, offset + other, high)


@helper
def _edge_at(edges: np.ndarray, edge: int) -> tuple:
    # Unsigned indices spare the kernels a test for negative ones.
    return (
        np.uint32(edges[edge, PARENT]),
        np.uint32(edges[edge, RULE]),
        np.uint32(edges[edge, LEFT]),
        np.uint32(edges[edge, RIGHT]),
    )


@helper
def _fill_inside(grammar: Grammar, edges: np.ndarray, scores: Scores) -> None:
    inside, exponents = scores.inside, scores.exponents
    width = inside.shape[1]
    last = len(edges)
    while last > 0:
        parent = edges[last - 1, PARENT]
        first, largest = last, 2 * IMPOSSIBLE
        while first > 0 and edges[first - 1, PARENT] == parent:
            first -= 1
            largest = max(largest, exponents[edges[first, LEFT]] + exponents[edges[first, RIGHT]])
        for lane in range(parent * width, (parent + 1) * width, LANES):
            store(inside, lane, splat(0.0))
        for edge in range(first, last):
            exponent = exponents[edges[edge, LEFT]] + exponents[edges[edge, RIGHT]]
            scale = power_of_two(exponent - largest) * scores.factors[edge]
            _add_inside(grammar, _edge_at(edges, edge), scale, inside)
        sums = splat(0.0)
        for lane in range(parent * width, (parent + 1) * width, LANES):
            sums += load(inside, lane)
        mass = total(sums)
        shift = exponent_of(mass) if mass > _MIN_INSIDE else -IMPOSSIBLE
        exponents[parent] = largest + shift if mass > _MIN_INSIDE else IMPOSSIBLE
        for lane in range(parent * width, (parent + 1) * width, LANES):
            store(inside, lane, load(inside, lane) * splat(power_of_two(-shift)))
        last = first


@helper
def _pass_outside(grammar: Grammar, edge: tuple, scale: np.float32, scores: Scores) -> np.float32:
    """Add an edge's share to its children's outside scores, and return its posterior."""
    parent, rule, left, right = edge
    pairs, weights, inside, outside = grammar.pairs, grammar.weights, scores.inside, scores.outside
    width = weights.shape[1]
    first, last = np.uint64(grammar.starts[rule]), np.uint64(grammar.starts[rule + 1])
    above = np.int64(parent) * width
    posterior = np.float32(0.0)
    for lane in range(0, grammar.widths[rule], 2 * LANES):
        other = min(lane + LANES, grammar.widths[rule] - LANES)
        low = minimum(load(outside, above + lane), splat(_MAX_OUTSIDE)) * splat(scale)
        high = minimum(load(outside, above + other), splat(_MAX_OUTSIDE))
        high *= splat(scale if other > lane else np.float32(0.0))
        for row in range(first, last):
            offset = np.int64(row) * width
            weight = total(
                low * load(weights, offset + lane) + high * load(weights, offset + other)
            )
            y, z = pairs[row, 0], pairs[row, 1]
            left_inside = inside[left, y]
            to_left = weight * inside[right, z]
            outside[left, y] += to_left
            outside[right, z] += weight * left_inside
            posterior += to_left * left_inside
    return posterior


@helper
def _edge_scale(edge: tuple, exponents: np.ndarray) -> np.float32:
    parent, _, left, right = edge
    if exponents[parent] == IMPOSSIBLE:
        return np.float32(0.0)
    return power_of_two(exponents[left] + exponents[right] - exponents[parent])


@helper
def inside_outside(grammar: Grammar, edges: np.ndarray, roots: np.ndarray, scores: Scores) -> None:
    """Fill `scores`, given the inside scores and exponents of the leaves, and zero outsides."""
    mode = swap_float_mode(FLUSH_DENORMALS)
    _fill_inside(grammar, edges, scores)
    for root in roots:
        if scores.exponents[root] != IMPOSSIBLE:
            scores.outside[root, 0] = 1 / scores.inside[root, 0]
    for number in range(len(edges)):
        edge = _edge_at(edges, number)
        scale = _edge_scale(edge, scores.exponents) * scores.factors[number]
        scores.posteriors[number] = _pass_outside(grammar, edge, scale, scores)
    swap_float_mode(mode)


@kernel
def add_rule_counts(grammar: Grammar, edges: np.ndarray, scores: Scores, sums: np.ndarray) -> None:
    """Add to `sums` [rows, width] what, times the rule's probability, is its expected count."""
    mode = swap_float_mode(FLUSH_DENORMALS)
    pairs, inside, outside = grammar.pairs, scores.inside, scores.outside
    width = sums.shape[1]
    for number in range(len(edges)):
        edge = _edge_at(edges, number)
        parent, rule, left, right = edge
        scale = splat(_edge_scale(edge, scores.exponents))
        first, last = np.uint64(grammar.starts[rule]), np.uint64(grammar.starts[rule + 1])
        above = np.int64(parent) * width
        for lane in range(0, grammar.widths[rule], 2 * LANES):
            other = min(lane + LANES, grammar.widths[rule] - LANES)
            low = minimum(load(outside, above + lane), splat(_MAX_OUTSIDE)) * scale
            high = minimum(load(outside, above + other), splat(_MAX_OUTSIDE)) * scale
            for row in range(first, last):
                product = splat(inside[left, pairs[row, 0]] * inside[right, pairs[row, 1]])
                offset = np.int64(row) * width
                low_sum = load(sums, offset + lane) + product * low
                high_sum = load(sums, offset + other) + product * high
                store(sums, offset + lane, low_sum)
                store(sums, offset + other, high_sum)
    swap_float_mode(mode)
