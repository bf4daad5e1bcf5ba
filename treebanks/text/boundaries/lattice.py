"""A semi-Markov conditional random field over the ways to cut runs of letters.

A way's score is the sum of the weights of its cuts' features and its words' features.
"""

from typing import NamedTuple

import numpy as np

from treebanks.kernels.jit import helper, kernel, routine

_RATE = 0.07
_MARGIN = 1.0  # by which each gold word should win
_LEAST_GRADIENT = 1e-3


class Lattice(NamedTuple):
    """Nodes are each run's start, its possible cuts and its end, in order.

    A node's edge number k is the word that reaches it from k + 1 nodes back.
    """

    first_node: np.ndarray  # int64 [runs + 1]
    first_edge: np.ndarray  # int64 [nodes + 1]
    cut: np.ndarray  # int64 [nodes]: a row of `cut_rows`, or -1 at a run's start or end
    cut_rows: np.ndarray  # int32 [cuts, features]: rows of the weights
    word_rows: np.ndarray  # int32 [edges, features]


@routine
def _edge_scores(lattice: Lattice, weights: np.ndarray, run: int) -> np.ndarray:
    """float64 [the run's edges]. Each includes the cut that it ends at."""
    first_node, first_edge, cut, cut_rows, word_rows = lattice
    offset = first_edge[first_node[run]]
    scores = np.empty(first_edge[first_node[run + 1]] - offset)
    for node in range(first_node[run] + 1, first_node[run + 1]):
        at_cut = _total(weights, cut_rows[cut[node]]) if cut[node] >= 0 else 0.0
        for edge in range(first_edge[node], first_edge[node + 1]):
            scores[edge - offset] = at_cut + _total(weights, word_rows[edge])
    return scores


@helper
def _total(weights: np.ndarray, rows: np.ndarray) -> float:
    total = 0.0
    for row in rows:
        total += weights[row]
    return total


@kernel
def best_cuts(lattice: Lattice, weights: np.ndarray) -> np.ndarray:
    """bool [nodes]: the cuts of each run's best way."""
    first_node, first_edge = lattice.first_node, lattice.first_edge
    chosen = np.zeros(first_node[-1], np.bool_)
    best, previous = np.zeros(first_node[-1]), np.zeros(first_node[-1], np.int64)
    for run in range(len(first_node) - 1):
        start, end = first_node[run], first_node[run + 1]
        scores = _edge_scores(lattice, weights, run)
        for node in range(start + 1, end):
            for k in range(first_edge[node + 1] - first_edge[node]):
                score = best[node - k - 1] + scores[first_edge[node] - first_edge[start] + k]
                if k == 0 or score > best[node]:
                    best[node], previous[node] = score, node - k - 1
        node = previous[end - 1]
        while node > start:
            chosen[node] = True
            node = previous[node]
    return chosen


@kernel
def learn_from(
    lattice: Lattice, gold: np.ndarray, runs: np.ndarray, weights: np.ndarray, squares: np.ndarray
) -> None:
    """An AdaGrad step for each of the `runs`, on `weights` and their gradients' `squares`.

    `gold` is float64 [edges]: 1 for the treebank's words.
    """
    first_node, first_edge, cut, cut_rows, word_rows = lattice
    for run in runs:
        start, size = first_node[run], first_node[run + 1] - first_node[run]
        edges = first_edge[start : start + size + 1]
        scores = _edge_scores(lattice, weights, run)
        forward, backward = np.zeros(size), np.zeros(size)
        for node in range(1, size):
            for k in range(edges[node + 1] - edges[node]):
                edge = edges[node] + k
                scores[edge - edges[0]] -= _MARGIN * gold[edge]
                score = forward[node - k - 1] + scores[edge - edges[0]]
                forward[node] = _log_add(forward[node], score) if k else score
        backward[-1] = 1.0  # each node's posterior
        for node in range(size - 1, 0, -1):
            at_cut = 0.0
            for k in range(edges[node + 1] - edges[node]):
                edge = edges[node] + k
                share = forward[node - k - 1] + scores[edge - edges[0]] - forward[node]
                posterior = backward[node] * np.exp(share)
                backward[node - k - 1] += posterior
                at_cut += gold[edge] - posterior
                _step(weights, squares, word_rows[edge], gold[edge] - posterior)
            if cut[start + node] >= 0:
                _step(weights, squares, cut_rows[cut[start + node]], at_cut)


@helper
def _log_add(first: float, second: float) -> float:
    return max(first, second) + np.log1p(np.exp(-abs(first - second)))


@helper
def _step(weights: np.ndarray, squares: np.ndarray, rows: np.ndarray, gradient: float) -> None:
    if abs(gradient) > _LEAST_GRADIENT:
        for row in rows:
            squares[row] += gradient * gradient
            weights[row] += _RATE * gradient / np.sqrt(squares[row])
