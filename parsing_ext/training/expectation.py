"""The E-step: expected counts of substates over the gold trees.

Threads share out the blocks of trees. Sums are taken in the order of the blocks, so the number of
threads cannot change the result.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from parsing_ext.forests.inside_outside import (
    Scores,
    add_rule_counts,
    blank_scores,
    inside_outside,
    set_leaf,
)
from parsing_ext.forests.scaling import IMPOSSIBLE
from parsing_ext.grammar.latent import Grammar
from parsing_ext.sparse_rows import grouping
from parsing_ext.training.flat_treebank import Block, FlatTreebank
from treebanks.kernels.jit import kernel
from treebanks.support.threads import in_turn, ordered_map


class Expectations(NamedTuple):
    rules: Grammar  # its weights are counts
    uses: np.ndarray  # float32 [uses, width]
    log_likelihood: float  # less a constant for the words' tags


@kernel
def _score(grammar: Grammar, emissions: np.ndarray, block: Block) -> Scores:
    scores = blank_scores(len(block.symbols), len(block.edges), emissions.shape[1])
    for leaf, use in enumerate(block.uses):
        set_leaf(scores, leaf, emissions, use)
    for empty in range(len(block.uses), len(block.uses) + len(block.roots)):
        scores.inside[empty, 0], scores.exponents[empty] = 1, 0
    inside_outside(grammar, block.edges, block.roots, scores)
    return scores


def expect(
    treebank: FlatTreebank, grammar: Grammar, emissions: np.ndarray, jobs: int
) -> Expectations:
    """`emissions` scores each use of a word, float32 [uses, width]."""
    rules, uses = np.zeros_like(grammar.weights), np.zeros_like(emissions)

    def count(block: Block, scores: Scores) -> float:
        add_rule_counts(grammar, block.by_rule, scores, rules)
        outside = scores.outside[: len(block.uses)]
        uses[...] += grouping(block.uses, len(uses)).transposed_times(outside)
        roots = block.roots[scores.exponents[block.roots] != IMPOSSIBLE]
        logs = np.log2(scores.inside[roots, 0], dtype=np.float64) + scores.exponents[roots]
        return logs.sum() * np.log(2)

    log_likelihood = sum(in_turn(partial(_score, grammar, emissions), count, treebank.blocks, jobs))
    rules *= grammar.weights
    return Expectations(grammar._replace(weights=rules), uses * emissions, log_likelihood)


def merge_losses(
    treebank: FlatTreebank,
    grammar: Grammar,
    emissions: np.ndarray,
    frequencies: np.ndarray,
    jobs: int,
) -> np.ndarray:
    """The log-likelihood lost by joining substates 2x and 2x + 1, [symbols, width / 2]."""
    siblings = frequencies.reshape(len(frequencies), -1, 2) + np.float32(1e-20)
    first_share = siblings[..., 0] / siblings.sum(2)

    def losses(block: Block) -> np.ndarray:
        inside, outside, *_ = _score(grammar, emissions, block)
        share = first_share[block.symbols]
        # L′ − L at a node, where L is 1: the two substates trade inside scores for their mean.
        gap = inside[:, 0::2] - inside[:, 1::2]
        change = gap * (share * outside[:, 1::2] - (1 - share) * outside[:, 0::2])
        logs = np.log1p(np.maximum(change, -0.999999))
        return -np.column_stack(
            [np.bincount(block.symbols, pair, len(siblings)) for pair in logs.T]
        )

    return sum(ordered_map(losses, treebank.blocks, jobs), np.zeros(first_share.shape))
