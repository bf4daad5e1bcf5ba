"""The unsplit grammar, laid out for the kernels of the coarse pass."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.skeleton import NO_CHILD
from treebanks.kernels.simd import padded

GROUP = 4  # right children that share each load of a left child
NO_RULE = -1


class RuleList(NamedTuple):
    """Rules grouped by parent, each reading one number: a pair of children, or one child."""

    starts: np.ndarray  # uint32 [symbols + 1]
    sources: np.ndarray  # uint32 [rules]
    probabilities: np.ndarray  # float32 [rules]


class RuleRows(NamedTuple):
    """Binary rules again: a row for each parent and left child, a column a right child."""

    numbers: np.ndarray  # uint32 [parents, width]: the row of each left child
    peaks: np.ndarray  # float32 [parents, width]: its largest probability; zero if it has no row
    probabilities: np.ndarray  # float32 [rows, width]
    rules: np.ndarray  # int32 [rows, width]: the closure's number for the rule


class CoarseGrammar(NamedTuple):
    first_tag: int
    phrase_width: int  # the lanes that hold every child wider than a word
    groups: np.ndarray  # uint32 [groups, 1 + GROUP]: a left child, then right ones of one kind
    binary: RuleList  # sources are places among the groups' right children
    unary: RuleList  # the closure's chains, in order
    rows: RuleRows
    first_chains: np.ndarray  # int32 [symbols, symbols]: the first rule from a top to a bottom
    next_chains: np.ndarray  # int32 [rules]: the next with the same two ends, or NO_RULE


def lay_out(closure: Closure) -> CoarseGrammar:
    skeleton = closure.skeleton
    symbols = len(skeleton.labels)
    probabilities = closure.unsplit().weights[:, 0].copy()
    count = len(closure.binary)
    binary, unary = closure.rules[:count], closure.rules[count:]

    def by_parent(rules: np.ndarray, sources: np.ndarray, values: np.ndarray) -> RuleList:
        starts = np.searchsorted(rules[:, 0], np.arange(symbols + 1))
        return RuleList(starts.astype(np.uint32), sources.astype(np.uint32), values)

    groups, places = _group_children(binary[:, 1:], skeleton.first_tag)
    return CoarseGrammar(
        skeleton.first_tag,
        padded(skeleton.first_tag),
        groups,
        by_parent(binary, places, probabilities[:count]),
        by_parent(unary, unary[:, 1], probabilities[count:]),
        _rows(binary, probabilities[:count], skeleton.first_tag, padded(symbols)),
        *_link_chains(closure.rules, probabilities, symbols),
    )


def _link_chains(
    rules: np.ndarray, probabilities: np.ndarray, symbols: int
) -> tuple[np.ndarray, np.ndarray]:
    firsts = np.full((symbols, symbols), NO_RULE, np.int32)
    nexts = np.full(len(rules), NO_RULE, np.int32)
    chains = np.flatnonzero((rules[:, 2] == NO_CHILD) & (probabilities > 0))[::-1]
    for rule, (top, bottom, _) in zip(chains.tolist(), rules[chains].tolist(), strict=True):
        nexts[rule], firsts[top, bottom] = firsts[top, bottom], rule
    return firsts, nexts


def _group_children(children: np.ndarray, first_tag: int) -> tuple[np.ndarray, np.ndarray]:
    """The groups that hold these pairs, int [rules, 2], and each pair's place in them."""
    pairs = list(map(tuple, children.tolist()))
    groups: list[list[int]] = []
    places: dict[tuple[int, ...], int] = {}
    for (left, _), own in groupby(sorted(set(pairs)), lambda pair: (pair[0], pair[1] >= first_tag)):
        rights = [right for _, right in own]
        places |= {(left, right): len(groups) * GROUP + n for n, right in enumerate(rights)}
        rights += rights[-1:] * (-len(rights) % GROUP)
        groups += [[left, *rights[n : n + GROUP]] for n in range(0, len(rights), GROUP)]
    return np.array(groups, np.uint32).reshape(-1, 1 + GROUP), np.array([places[p] for p in pairs])


def _rows(binary: np.ndarray, probabilities: np.ndarray, parents: int, width: int) -> RuleRows:
    heads, row = np.unique(binary[:, 0] * width + binary[:, 1], return_inverse=True)
    rows = RuleRows(
        np.zeros((parents, width), np.uint32),
        np.zeros((parents, width), np.float32),
        np.zeros((len(heads), width), np.float32),
        np.zeros((len(heads), width), np.int32),
    )
    rows.probabilities[row, binary[:, 2]] = probabilities
    rows.rules[row, binary[:, 2]] = np.arange(len(binary))
    rows.numbers.flat[heads] = np.arange(len(heads))
    rows.peaks.flat[heads] = rows.probabilities.max(1)
    return rows
