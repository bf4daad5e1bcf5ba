"""The E-step: expected counts of substates over the gold trees.

Threads first share out the trees, then the rules. Every sum is thus taken by one thread in one
order, and the number of threads cannot change the result.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.latent import Grammar
from parsing_ext.inference.inside_outside import (
    Scores,
    add_rule_counts,
    blank_scores,
    inside_outside,
)
from parsing_ext.inference.scaling import IMPOSSIBLE
from parsing_ext.lexicon.design import grouping
from parsing_ext.training.flat_treebank import Block, FlatTreebank
from treebanks.support.threads import ordered_map


class Expectations(NamedTuple):
    rules: Grammar  # its weights are counts
    uses: np.ndarray  # float32 [uses, width]
    log_likelihood: float  # less a constant for the words' tags


def _scored_blocks(
    treebank: FlatTreebank, grammar: Grammar, emissions: np.ndarray, jobs: int
) -> Iterator[tuple[Block, Scores]]:
    """Each block with its inside and outside scores, which the next block overwrites."""
    room = max(len(block.symbols) for block in treebank.blocks)
    scores = blank_scores(room, room, emissions.shape[1])
    for block in treebank.blocks:
        leaves, trees = len(block.uses), len(block.roots)
        np.take(emissions, block.uses, axis=0, out=scores.inside[:leaves], mode="clip")
        scores.inside[leaves : leaves + trees] = 1
        scores.exponents[: leaves + trees] = 0
        scores.outside.fill(0)

        def score(part: tuple[int, int], block: Block = block) -> None:
            edges = slice(*block.tree_starts[list(part)])
            own = scores._replace(posteriors=scores.posteriors[edges])
            inside_outside(grammar, block.edges[edges], block.roots[slice(*part)], own)

        list(ordered_map(score, _share_out(block.tree_starts, jobs), jobs))
        yield block, scores


def _share_out(costs_before: np.ndarray, jobs: int) -> list[tuple[int, int]]:
    """Ranges of about equal cost, from the running total of the costs [n + 1]."""
    cuts = np.searchsorted(costs_before, np.arange(1, jobs) * (costs_before[-1] / jobs))
    return list(pairwise([0, *cuts.tolist(), len(costs_before) - 1]))


def expect(
    treebank: FlatTreebank, grammar: Grammar, emissions: np.ndarray, jobs: int
) -> Expectations:
    """`emissions` scores each use of a word, float32 [uses, width]."""
    rules, uses = np.zeros_like(grammar.weights), np.zeros_like(emissions)
    log_likelihood = 0.0
    for block, scores in _scored_blocks(treebank, grammar, emissions, jobs):

        def count(part: tuple[int, int], block: Block = block, scores: Scores = scores) -> None:
            edges = block.by_rule[slice(*block.rule_starts[list(part)])]
            add_rule_counts(grammar, edges, scores, rules)

        costs = np.diff(block.rule_starts) * (np.diff(grammar.starts) + 10)
        list(ordered_map(count, _share_out(np.append(0, costs.cumsum()), jobs), jobs))
        uses += grouping(block.uses, len(uses)).transposed_times(scores.outside[: len(block.uses)])
        roots = block.roots[scores.exponents[block.roots] != IMPOSSIBLE]
        logs = np.log2(scores.inside[roots, 0], dtype=np.float64) + scores.exponents[roots]
        log_likelihood += logs.sum() * np.log(2)
    rules *= grammar.weights
    return Expectations(grammar._replace(weights=rules), uses * emissions, log_likelihood)


def merge_losses(
    treebank: FlatTreebank, grammar: Grammar, emissions: np.ndarray, frequencies: np.ndarray
) -> np.ndarray:
    """The log-likelihood lost by joining substates 2x and 2x + 1, [symbols, width / 2]."""
    siblings = frequencies.reshape(len(frequencies), -1, 2) + np.float32(1e-20)
    first_share = siblings[..., 0] / siblings.sum(2)
    losses = np.zeros(first_share.shape)
    for block, scores in _scored_blocks(treebank, grammar, emissions, 1):
        inside, outside = scores.inside[: len(block.symbols)], scores.outside[: len(block.symbols)]
        share = first_share[block.symbols]
        # L′ − L at a node, where L is 1: the two substates trade inside scores for their mean.
        gap = inside[:, 0::2] - inside[:, 1::2]
        change = gap * (share * outside[:, 1::2] - (1 - share) * outside[:, 0::2])
        for pair, column in enumerate(np.log1p(np.maximum(change, -0.999999)).T):
            losses[:, pair] -= np.bincount(block.symbols, column, len(losses))
    return losses
