"""What the network is told about a node, a gap between children, and a trace's possible link.

Each is a row of named features, and a row of the nodes whose states it reads.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from parsing_ext.annotation.empties import bare_word, carrier
from parsing_ext.annotation.outline import NOBODY, HeadedOutline, Outline
from parsing_ext.spans.spelling import spelling_features
from treebanks.trees.tree import Tree

NODE_FEATURES = 12
GAP_FEATURES, GAP_READS = 22, 6
LINK_FEATURES, LINK_READS = 10, 3

_SISTERS = 6
_MOST_STEPS = 4  # down from a trace's ancestor to its antecedent
_MOST_RISES = 40


class Gap(NamedTuple):
    parent: int
    left: int
    right: int


def tagged_label(node: Tree) -> str:
    return "-".join((node.label, *node.functions)) if node.functions else node.label


def node_features(tree: HeadedOutline) -> list[str]:
    """[nodes × NODE_FEATURES]"""
    labels, words, spelled = tree.labels, tree.words, iter(tree.spelled)
    found = [""] * NODE_FEATURES
    for node in range(1, len(labels)):
        label, word, parent = labels[node], words[node], tree.parent[node]
        found += label, f"^{label} {labels[parent]}", f"h{label} {word}"
        if not (children := tree.children[node]):
            found += *spelling_features(next(spelled)), f"e{label} {word[-2:]}"
            continue
        first, last, head = tree.first[node], tree.last[node], tree.head[node]
        side = (head > tree.head[parent]) - (head < tree.head[parent])
        found += (
            f">{label} {' '.join([labels[child] for child in children])}",
            f"n{label} {(last - first).bit_length()}",
            f"f{label} {words[first]}",
            f"z{label} {words[last]}",
            f"t{label} {labels[head]} {word[-2:]}",
            f"l{label} {labels[tree.left[node]]} {side}",
            f"r{label} {labels[tree.right[node]]} {side}",
            f"g{label} {words[tree.governor[node]]}",
            f"d{label} {labels[tree.governor[node]]} {side} {labels[tree.above[parent]]}",
        )
    return found


def gaps_of(tree: HeadedOutline) -> Iterator[Gap]:
    for node in range(2, len(tree.nodes)):
        yield Gap(tree.parent[node], tree.left[node], node)
        if not tree.right[node]:
            yield Gap(tree.parent[node], node, NOBODY)


def gap_sides(tree: HeadedOutline, gap: Gap) -> tuple[str, str]:
    parent, left, right = (tree.labels[node] for node in gap)
    return f"{parent} {left} _", f"{parent} _ {right}"


def gap_rows(
    tree: HeadedOutline, gaps: Sequence[Gap], operators: Collection[str]
) -> tuple[list[str], list[int]]:
    """[gaps × GAP_FEATURES] and [gaps × GAP_READS]. The nodes have their function tags by now."""
    names, words = [tagged_label(node) for node in tree.nodes], tree.words
    features: list[str] = []
    reads: list[int] = []
    shared: dict[int, list[str]] = {}
    for parent, left, right in gaps:
        if parent not in shared:
            shared[parent] = _phrase_features(tree, names, parent, operators)
        name, before, after = names[parent], names[left], names[right]
        features += shared[parent]
        features += (
            f"L{name} {before}",
            f"R{name} {after}",
            f"B{name} {before} {after}",
            f"V{name} {words[tree.last[left]]} {tree.labels[right]}",
            f"W{name} {words[tree.first[right]]} {tree.labels[left]}",
            f"X{name} {names[tree.left[left]]} {before} {tree.labels[tree.head[right]]}",
            f"Y{before} {after} {names[tree.right[right]]} {words[tree.above[parent]]}",
        )
        above = tree.above[parent]
        reads += parent, left, right, tree.head[parent], above, tree.above[above]
    return features, reads


def _phrase_features(
    tree: HeadedOutline, names: list[str], phrase: int, operators: Collection[str]
) -> list[str]:
    name, children = names[phrase], tree.children[phrase]
    sisters = [f"S{name} {sister}" for sister in dict.fromkeys(names[c] for c in children)]
    found = [*sisters, *[""] * _SISTERS][:_SISTERS]
    found += f"P{name}", f"H{name} {tree.words[phrase]}", f"T{name} {names[tree.parent[phrase]]}"
    path, node = name, phrase
    for _ in range(4):
        node = tree.above[node]
        path += f" {names[node]}"
        found.append(f"A{path} {names[node + 1] if node else ''}")
    path, node = "", phrase
    for _ in range(_MOST_RISES):
        parent = tree.parent[node]
        if names[node] != names[parent]:
            path += f" {tree.labels[node]}"
        sisters_before = (c for c in tree.children[parent] if c < node and names[c] in operators)
        if operator := next(sisters_before, NOBODY):
            return [*found, f"O{names[operator]}{path}", f"Q{tree.words[operator]} {name}"]
        if not (node := parent):
            break
    return [*found, "O", ""]


class Antecedent(NamedTuple):
    """A possible antecedent; NOBODY is one too."""

    node: int
    common: int  # the lowest node over both it and the trace
    rises: str  # the labels from the trace up to that
    falls: str  # and from that down
    kind: str  # only kinds that the treebank has are tried


def trace_kind(whole: Outline, leaf: int) -> str:
    return f"{whole.nodes[carrier(whole, leaf)].label} {bare_word(whole.nodes[leaf])}"


def candidates(whole: Outline, leaf: int) -> Iterator[Antecedent]:
    """Nearest first."""
    nodes, trace, below = whole.nodes, trace_kind(whole, leaf), carrier(whole, leaf)
    rises, label = "", ""
    for _ in range(_MOST_RISES):
        if not (common := whole.parent[below]):
            return
        if nodes[common].label != label:
            label = nodes[common].label
            rises += f" {label}"
        yield Antecedent(common, common, rises, "", f"{trace} {label} 0")
        sisters = sorted(whole.children[common], key=lambda sister: abs(sister - below))
        level = [(sister, "") for sister in sisters[1:]]
        for steps in range(1, _MOST_STEPS + 1):
            for node, falls in level:
                kind = f"{trace} {nodes[node].label} {steps if node > leaf else -steps}"
                yield Antecedent(node, common, rises, falls, kind)
            level = [
                (child, f"{falls} {nodes[node].label}")
                for node, falls in level
                for child in whole.children[node]
            ]
        below = common


def link_rows(
    whole: Outline, leaf: int, found: Sequence[Antecedent], tree: HeadedOutline, homes: list[int]
) -> tuple[list[str], list[int]]:
    """As `gap_rows`, for NOBODY and then each candidate. `homes` maps `whole`'s nodes to `tree`."""
    nodes, own = whole.nodes, carrier(whole, leaf)
    word, home = bare_word(nodes[leaf]), homes[leaf]
    trace = f"{tagged_label(nodes[own])} {word}"
    around = [tagged_label(tree.nodes[n]) for n in (home, tree.parent[home], tree.above[home])]
    features = [f"0{trace} {' '.join(around[:size])}" for size in range(4)]
    features += f"1{trace} {around[0]} {tree.words[tree.parent[home]]}", f"2{word}"
    features += f"3{trace} {around[2]} {tree.labels[tree.above[tree.above[home]]]}", "", "", ""
    reads, seen = [home, NOBODY, NOBODY], dict[str, int]()
    for node, common, rises, falls, kind in found:
        name, first = tagged_label(nodes[node]), node
        while whole.children[first]:
            first += 1
        seen[name] = rank = seen.get(name, 0) + 1
        pair = f"{trace} {name} {node > leaf}"
        features += (
            f"4{kind}",
            f"5{pair}",
            f"6{word} {name} {node > leaf} {min(rank, 3)}",
            f"7{word}{rises} {node > leaf}",
            f"8{pair}{rises} /{falls}",
            f"9{word} {name} {nodes[common].label} /{falls}",
            f"@{word} {name} {bare_word(nodes[first]) if nodes[first].empty else ''}",
            f"%{word} {name} {tree.words[homes[common]]}",
            f"&{word} {name} {tree.words[tree.governor[home]]}",
            f"+{trace} {name} {around[0]} {around[1]} {min(rank, 2)}",
        )
        reads += home, homes[node], homes[common]
    return features, reads


def homes_of(whole: Outline, numbers: dict[int, int]) -> list[int]:
    """Each node's number in the plain tree, given by its `id`; an empty one has its parent's."""
    homes = [NOBODY]
    for node, parent in zip(whole.nodes[1:], whole.parent[1:], strict=True):
        homes.append(numbers.get(id(node), homes[parent]))
    return homes
