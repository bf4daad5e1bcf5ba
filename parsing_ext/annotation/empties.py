"""Taking empty elements and their indices out of a tree, and putting them back.

A trace names its antecedent in one of two ways. Its word ends with the antecedent's index, as in
`(NP (-NONE- *T*-1))` and Helsinki's `(NP *T*-1)`; or both labels have the index, as in CRAFT's
`(NP-1 (-NONE- *T*))`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from parsing_ext.annotation.outline import NOBODY, Outline
from treebanks.trees.tree import Tree, from_spans, rebuild

_POINTING = re.compile(r"(.+)-(\d{1,9})")


class Filler(NamedTuple):
    """What stands in one gap between children."""

    # For each node, parents first: the row after its last descendant, its label, its function
    # tags, and its word without an index.
    rows: tuple[tuple[int, str, tuple[str, ...], str | None], ...] = ()
    outside: bool = False  # as in (NP (NP It) (SBAR *EXP*)), where a plain tree has one NP

    @staticmethod
    def of(tops: Iterable[Tree], outside: bool) -> "Filler":
        nodes = enumerate(node for top in tops for node in top.nodes())
        rows = (
            (
                row + len(list(node.nodes())),
                node.label,
                node.functions,
                node.word and bare_word(node),
            )
            for row, node in nodes
        )
        return Filler(tuple(rows), outside)

    def build(self) -> list[Tree]:
        nodes = []
        for row, (end, label, functions, word) in enumerate(self.rows):
            node = Tree(label, (), word)
            node.functions, node.empty = functions, word is not None
            nodes.append((row, end, node))
        return from_spans(nodes)


class Link(NamedTuple):
    antecedents: list[int]  # any of which gives the trace its index
    shared: bool  # whether that index is on its label


def is_empty(node: Tree) -> bool:
    return not node.leaves()


def bare_word(leaf: Tree) -> str:
    word = leaf.word or ""
    return match[1] if (match := _POINTING.fullmatch(word)) else word


def carrier(outline: Outline, leaf: int) -> int:
    """The node whose label says what the empty leaf stands for."""
    parent = outline.parent[leaf]
    alone = outline.nodes[leaf].label == "-NONE-" and len(outline.children[parent]) == 1
    return parent if alone else leaf


def without_empties(tree: Tree, as_parsed: bool = False) -> Tree:
    """A plain copy; or `as_parsed`, with its function tags and no label twice over a span."""

    def make(node: Tree, children: list[Tree | None]) -> Tree | None:
        kept = [child for child in children if child is not None]
        if node.empty or not (kept or node.word):
            return None
        copy = Tree(node.label, kept or (), node.word)
        if as_parsed:
            copy.functions = node.functions
            if len(kept) == 1 and kept[0].label == node.label and kept[0].word is None:
                copy.children = kept[0].children
                copy.functions = tuple(dict.fromkeys(node.functions + kept[0].functions))
        return copy

    plain = rebuild(tree, make)
    assert plain is not None
    return plain


def find_links(whole: Outline) -> dict[int, Link]:
    """By the number of each empty leaf that has an antecedent."""
    nodes, indexed = whole.nodes, defaultdict(list)
    for number, node in enumerate(nodes):
        if node.index is not None:
            indexed[node.index].append(number)
    for group in indexed.values():
        group.sort(key=lambda number: (is_empty(nodes[number]), whole.depth[number]))
    links = {}
    for leaf in (number for number, node in enumerate(nodes) if node.empty):
        own = carrier(whole, leaf)
        if match := _POINTING.fullmatch(nodes[leaf].word or ""):
            links[leaf] = Link([n for n in indexed[int(match[2])] if n != own], False)
        elif (index := nodes[own].index) is not None:
            links[leaf] = Link(indexed[index][: indexed[index].index(own)], True)
    return {leaf: link for leaf, link in links.items() if link.antecedents}


def write_indices(
    whole: Outline, pairs: Sequence[tuple[int, int]], sharing: Collection[str]
) -> None:
    """Number the antecedents of (leaf, antecedent) pairs. `sharing` are words of the second way."""
    nodes, joined = whole.nodes, dict[int, int]()

    def top(node: int) -> int:
        while joined.get(node, NOBODY):
            node = joined[node]
        return node

    for leaf, antecedent in pairs:
        if nodes[leaf].word in sharing and top(antecedent) != (own := carrier(whole, leaf)):
            joined[own] = antecedent
    indices: dict[int, int] = defaultdict(count(1).__next__)
    for node in sorted({*joined, *(antecedent for _, antecedent in pairs)}):
        nodes[node].index = indices[top(node)]
    for leaf, antecedent in pairs:
        if nodes[leaf].word not in sharing:
            nodes[leaf].word = f"{nodes[leaf].word}-{nodes[antecedent].index}"
