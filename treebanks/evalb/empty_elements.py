"""Scoring empty elements and their antecedents, after Johnson (2002)."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from treebanks.evalb.counts import Brackets, as_dicts, matches, pooled
from treebanks.evalb.placing import Placed
from treebanks.support.progress import log
from treebanks.trees.tree import Tree

_WORD = re.compile(r"(.+?)(?:-([0-9]{1,9}))?(?:=[0-9]+)?")  # the kind, and the index it points to
_NULL_OPERATORS = ("0", "*0*")


@dataclass(frozen=True)
class EmptiesScore:
    """The tables are by type, such as `NP *T*`, with the commonest first."""

    by_type: dict[str, Brackets]
    by_type_with_antecedents: dict[str, Brackets]

    @property
    def elements(self) -> Brackets:
        return pooled(self.by_type)

    @property
    def with_antecedents(self) -> Brackets:
        return pooled(self.by_type_with_antecedents)

    @property
    def f1(self) -> float:
        return self.elements.f1

    def to_dict(self) -> dict[str, Any]:
        totals = {"elements": self.elements, "with_antecedents": self.with_antecedents}
        return as_dicts(totals | vars(self))


class _Element(NamedTuple):
    type: str
    sentence: int
    position: int
    antecedents: frozenset[tuple[str, int, int]]  # label, start and end


def score_empties(
    gold_trees: Iterable[list[Placed]],
    test_trees: Iterable[list[Placed]],
    renamed: Mapping[str, str],
) -> EmptiesScore:
    gold, test = (
        [element for nodes in trees for element in _elements(nodes, renamed)]
        for trees in (gold_trees, test_trees)
    )
    if not gold:
        log.warning("The gold trees have no empty elements; use the treebank's own files.")
    elif not test:
        log.warning("The parses have no empty elements; parse with `empties` to get them.")
    unlinked = matches(*([element[:-1] for element in side] for side in (gold, test)))
    return EmptiesScore(unlinked, matches(gold, test))


def _elements(nodes: list[Placed], renamed: Mapping[str, str]) -> Iterator[_Element]:
    found = list(_carriers(nodes))
    chain = _chains(found)
    members = defaultdict(list)
    for each in nodes if found else ():
        if each.node.index is not None:
            members[chain.get(each.node.index, each.node.index)].append(each)
    kinds = {id(carrier.node): (kind, target) for carrier, kind, target in found}

    for carrier, kind, target in found:
        index = carrier.node.index if target is None else target
        heads = [] if index is None else _heads(members[chain.get(index, index)], kinds)
        antecedents = frozenset(
            (renamed.get(head.node.label, head.node.label), head.start, head.end)
            for head in heads
            if head is not carrier
        )
        label = carrier.node.label
        name = kind if label == "-NONE-" else f"{renamed.get(label, label)} {kind}"
        yield _Element(name, carrier.sentence, carrier.start, antecedents)


def _carriers(nodes: list[Placed]) -> Iterator[tuple[Placed, str, int | None]]:
    """For each element, the node with its category, its kind, and the index that it points to."""
    done: set[int] = set()
    for each in nodes:
        leaves = [] if each.words else _leaves_of_element(each.node)
        if leaves and id(leaves[-1]) not in done:
            done.update(map(id, leaves))
            kind, target = _parts(leaves[-1])
            if target is None and len(leaves) > 1:  # CRAFT has the index on the S
                target = each.node.children[1].index
            yield each, kind, target


def _leaves_of_element(node: Tree) -> list[Tree]:
    """The leaves of the one empty element whose category the node gives, if it gives one."""
    match node.label, node.children:
        case _ if node.empty:
            return [node]
        case _, [leaf] if leaf.label == "-NONE-" and leaf.empty:
            return [leaf]
        # Johnson counts `(SBAR (-NONE- 0) (S (-NONE- *T*-1)))` once.
        case "SBAR", [zero, Tree(label="S", children=[trace])] if zero.word in _NULL_OPERATORS:
            return [zero, trace] if trace.empty and _parts(trace)[0] == "*T*" else []
    return []


def _parts(leaf: Tree) -> tuple[str, int | None]:
    found = _WORD.fullmatch(leaf.word or "")
    return (found[1], int(found[2]) if found[2] else None) if found else ("", None)


def _chains(found: list[tuple[Placed, str, int | None]]) -> dict[int, int]:
    """One index for all those that elements such as `(NP-2 *T*-1)` join."""
    chain: dict[int, int] = {}
    for carrier, _, target in found:
        if target is not None and (own := carrier.node.index) is not None:
            old, new = chain.setdefault(own, own), chain.setdefault(target, target)
            chain = {index: new if name == old else name for index, name in chain.items()}
    return chain


def _heads(members: list[Placed], kinds: dict[int, tuple[str, int | None]]) -> list[Placed]:
    """Where a chain ends: at its phrases with words, else a null operator, else its first node."""
    if with_words := [member for member in members if member.words]:
        return with_words
    described = [(member, *kinds.get(id(member.node), ("", None))) for member in members]
    operators = [member for member, kind, _ in described if kind in _NULL_OPERATORS]
    return (operators or [member for member, _, target in described if target is None])[:1]
