"""A treebank flattened once into the arrays that every EM iteration reads."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import LEFT, PARENT, RIGHT, RULE
from parsing_ext.grammar.closure import MAX_CHAIN, Chain
from parsing_ext.grammar.skeleton import NO_CHILD, ROOT_SYMBOL, Skeleton
from parsing_ext.lexicon.lexicon import form_of
from parsing_ext.lexicon.trainers.protocol import Uses
from treebanks.trees.binarise import INTERMEDIATE, binary_children
from treebanks.trees.tree import ROOT, Tree

_EDGES_PER_BLOCK = 32_000  # a block's scores stay in the CPU's cache
_ROOT, _PHRASE, _INTERMEDIATE, _TAG = range(4)  # the order of symbols
_NONE = -1


class Block(NamedTuple):
    """Some trees as one forest.

    Its items are all the leaves, then one per tree that stands for the missing right child of its
    unary rules, then the phrases.
    """

    edges: np.ndarray  # int32 [edges, 4], tree by tree
    roots: np.ndarray  # int32 [trees]
    symbols: np.ndarray  # int [items]
    uses: np.ndarray  # int32 [leaves]
    by_rule: np.ndarray  # the edges again, sorted by rule


@dataclass(frozen=True)
class FlatTreebank:
    skeleton: Skeleton
    chains: set[Chain]  # the unary chains that the trees show
    uses: Uses
    blocks: list[Block]
    signatures: str
    sentences: list[np.ndarray]  # each tree's uses, int [words]
    gaps: np.ndarray  # int [gaps, 3]: the binary rule that divides each two neighbouring words


class _Nodes(NamedTuple):
    """Every node of every binarised tree, each tree's root first."""

    symbols: np.ndarray  # int [nodes]
    branches: np.ndarray  # int [edges, 3]: parent, left and right node, top down
    leaves: np.ndarray  # int [leaves, 2]: node and use
    roots: np.ndarray  # int [trees + 1]: ends with the number of nodes
    right_children: np.ndarray  # int [gaps]: the largest node that starts after each gap


def flatten(trees: Iterable[Tree], signatures: str | None = None) -> FlatTreebank:
    names, found, nodes = _walk(trees)
    frequency = np.bincount(nodes.symbols)
    order = sorted(range(len(names)), key=lambda s: (names[s][0], -frequency[s], names[s][1]))
    symbols = np.argsort(order)[nodes.symbols]
    first_tag = sum(kind != _TAG for kind, _ in names)
    triples = np.where(nodes.branches == _NONE, NO_CHILD, symbols[nodes.branches])
    shape = (len(names),) * 3
    keys, rule_of, counts = np.unique(
        np.ravel_multi_index(triples.T, shape), return_inverse=True, return_counts=True
    )
    rules = np.column_stack(np.unravel_index(keys, shape)).astype(np.int32)
    skeleton = Skeleton([names[s][1] for s in order], first_tag, rules, counts.astype(np.float32))
    nodes = nodes._replace(symbols=symbols)
    edge_starts = np.searchsorted(np.maximum.accumulate(nodes.branches[:, 0]), nodes.roots)
    blocks = -(-edge_starts[-1] // _EDGES_PER_BLOCK)
    cuts = np.unique(np.searchsorted(edge_starts, np.linspace(0, edge_starts[-1], blocks + 1)))
    signatures = signatures or ("english" if {"NN", "IN"} <= set(skeleton.tags) else "general")
    tree_of_leaf = np.searchsorted(nodes.roots, nodes.leaves[:, 0], "right")
    branch_of = np.zeros(len(symbols), np.intp)  # of each right child
    branch_of[nodes.branches[:, 2].clip(0)] = np.arange(len(triples))
    return FlatTreebank(
        skeleton=skeleton,
        chains=_seen_chains(nodes),
        uses=_collect_uses(found, nodes, skeleton, signatures),
        blocks=[_block(nodes, edge_starts, rule_of, range(a, b)) for a, b in pairwise(cuts)],
        signatures=signatures,
        sentences=np.split(nodes.leaves[:, 1], np.flatnonzero(np.diff(tree_of_leaf)) + 1),
        gaps=triples[branch_of[nodes.right_children]],
    )


def _walk(trees: Iterable[Tree]) -> tuple[list[tuple[int, str]], list[tuple], _Nodes]:
    """Number the symbols (kind, label), the uses (word, is it initial, tag) and the nodes."""
    names: dict[tuple[int, str], int] = {(_ROOT, ROOT): ROOT_SYMBOL}
    found: dict[tuple[str, bool, str], int] = {}
    symbols: list[int] = []
    branches: list[int] = []
    leaves: list[int] = []
    roots, right_children = [], []
    for tree in trees:
        roots.append(len(symbols))
        stack = [(tree, len(symbols))]
        symbols.append(ROOT_SYMBOL)
        initial = True
        while stack:
            node, number = stack.pop()
            if node.word is not None:
                key = (node.word, initial and node.word[0].isupper(), node.label)
                leaves += (number, found.setdefault(key, len(found)))
                initial = False
                if stack:
                    right_children.append(stack[-1][1])
                continue
            first, children = len(symbols), binary_children(node)
            branches += (number, first, first + 1 if len(children) == 2 else _NONE)
            for child in children:
                inner = _INTERMEDIATE if child.label.startswith(INTERMEDIATE) else _PHRASE
                name = (inner if child.word is None else _TAG, child.label)
                symbols.append(names.setdefault(name, len(names)))
            if len(children) == 2:
                stack.append((children[1], first + 1))
            stack.append((children[0], first))
    nodes = _Nodes(
        np.array(symbols),
        np.array(branches).reshape(-1, 3),
        np.array(leaves).reshape(-1, 2),
        np.array([*roots, len(symbols)]),
        np.array(right_children, np.intp),
    )
    return list(names), list(found), nodes


def _seen_chains(nodes: _Nodes) -> set[Chain]:
    below = dict(nodes.branches[nodes.branches[:, 2] == _NONE, :2].tolist())
    symbols = nodes.symbols.tolist()
    chains = set()
    for node in below:
        chain = [symbols[node]]
        while node in below and len(chain) < MAX_CHAIN:
            node = below[node]
            chain.append(symbols[node])
        chains.add(tuple(chain))
    return chains


def _collect_uses(found: list[tuple], nodes: _Nodes, skeleton: Skeleton, signatures: str) -> Uses:
    rows = {word: row for row, word in enumerate(Counter(word for word, _, _ in found))}
    tags = {tag: number for number, tag in enumerate(skeleton.tags)}
    return Uses(
        words=list(rows),
        forms=[form_of(word, initial, signatures, rows) for word, initial, _ in found],
        rows=np.array([rows[word] for word, _, _ in found]),
        tags=np.array([tags[tag] for _, _, tag in found]),
        counts=np.bincount(nodes.leaves[:, 1]).astype(np.float32),
        tag_count=len(tags),
    )


def _block(nodes: _Nodes, edge_starts: np.ndarray, rule_of: np.ndarray, trees: range) -> Block:
    low, high = nodes.roots[trees.start], nodes.roots[trees.stop]
    starts = edge_starts[trees.start : trees.stop + 1]
    branches = nodes.branches[starts[0] : starts[-1]] - low
    leaves = nodes.leaves[(low <= nodes.leaves[:, 0]) & (nodes.leaves[:, 0] < high)]
    item_of = np.empty(high - low, np.int32)
    item_of[leaves[:, 0] - low] = np.arange(len(leaves))
    item_of[branches[:, 0]] = len(leaves) + len(trees) + np.arange(len(branches))
    empty = len(leaves) + np.repeat(np.arange(len(trees)), np.diff(starts))
    edges = np.empty((len(branches), 4), np.int32)
    edges[:, [PARENT, LEFT]] = item_of[branches[:, :2]]
    edges[:, RIGHT] = np.where(branches[:, 2] < 0, empty, item_of[np.maximum(branches[:, 2], 0)])
    edges[:, RULE] = rule_of[starts[0] : starts[-1]]
    symbols = np.full(len(item_of) + len(trees), NO_CHILD)
    symbols[item_of] = nodes.symbols[low:high]
    return Block(
        edges,
        item_of[nodes.roots[trees.start : trees.stop] - low],
        symbols,
        leaves[:, 1].astype(np.int32),
        edges[np.argsort(edges[:, RULE], kind="stable")],
    )
