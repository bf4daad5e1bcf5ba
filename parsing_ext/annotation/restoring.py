"""From the network's scores to an annotation that holds together."""

from collections.abc import Callable, Sequence

import numpy as np

from parsing_ext.annotation.empties import Filler, carrier, is_empty, write_indices
from parsing_ext.annotation.features import Antecedent, Gap, homes_of, tagged_label, trace_kind
from parsing_ext.annotation.outline import NOBODY, HeadedOutline, Outline
from parsing_ext.annotation.scheme import BARRED, Scheme
from treebanks.trees.tree import Tree

# Given an empty leaf of a whole tree and its `homes`, scores of no antecedent and of each of these.
LinkScores = Callable[[Outline, int, Sequence[Antecedent], list[int]], np.ndarray]
Pairs = list[tuple[int, int]]  # of a trace's leaf and its antecedent

_MOST_TRIES = 8  # traces for one operator
_MOST_FORCED = 6.0  # the log-odds against a trace that an operator may overrule


def add_functions(tree: HeadedOutline, scores: np.ndarray, scheme: Scheme) -> None:
    """The surest nodes choose first, so that a clause gets one subject."""
    sets, unique = scheme.functions, scheme.unique
    best, margins = scores.argmax(1).tolist(), np.diff(np.sort(scores)[:, -2:])[:, 0]
    taken: set[tuple[int, str]] = set()
    for node in np.argsort(-margins, kind="stable").tolist():
        if not (tags := sets[best[node]]):
            continue
        if not unique.isdisjoint(tags):
            parent = tree.parent[node]
            if any((parent, tag) in taken for tag in tags):
                order = np.argsort(-scores[node], kind="stable")
                allowed = (sets[n] for n in order if scores[node, n] > BARRED / 2)
                tags = next((s for s in allowed if all((parent, t) not in taken for t in s)), tags)
            taken.update((parent, tag) for tag in unique.intersection(tags))
        tree.nodes[node].functions = tags


class Filling:
    """One tree's empty elements. A trace that needs an antecedent gets one or goes, and an
    operator such as WHNP gets a trace wherever one is plausible, and two only in conjuncts."""

    def __init__(
        self, tree: HeadedOutline, gaps: list[Gap], scores: np.ndarray, scheme: Scheme
    ) -> None:
        self._tree, self._gaps, self._scheme = tree, gaps, scheme
        self._odds = scores - scores[:, :1]  # [gaps, fillers]
        self._numbers = {id(node): number for number, node in enumerate(tree.nodes)}
        self._chosen: dict[Gap, tuple[Filler, list[Tree]]] = {}
        self._changed: set[int] = set()

    def apply(self, link_scores: LinkScores) -> None:
        best, odds = self._odds.argmax(1), self._odds.max(1)
        for row in sorted(np.flatnonzero(best).tolist(), key=lambda row: -odds[row]):
            self._choose(row, best[row])
        if not self._chosen and self._scheme.operators.isdisjoint(self._tree.labels):
            return
        whole, pairs, strays = self._link(link_scores)
        while strays:
            self._chosen = {
                gap: (filler, tops)
                for gap, (filler, tops) in self._chosen.items()
                if strays.isdisjoint(id(node) for top in tops for node in top.nodes())
            }
            whole, pairs, strays = self._link(link_scores)
        served = {antecedent for _, antecedent in pairs}
        idle = [
            (node, self._numbers.get(id(whole.nodes[whole.parent[number]]), NOBODY))
            for number, node in enumerate(whole.nodes)
            if number not in served and tagged_label(node) in self._scheme.operators
        ]
        for operator, clause in idle:
            whole, pairs = self._serve(operator, clause, link_scores)
        write_indices(whole, pairs, self._scheme.sharing)

    def _choose(self, row: int, number: int) -> bool:
        gap, filler, tree = self._gaps[row], self._scheme.fillers[number], self._tree
        tops, sisters = filler.build(), [tree.nodes[child] for child in tree.children[gap.parent]]
        sisters += [n for g, (_, ns) in self._chosen.items() if g.parent == gap.parent for n in ns]
        taken = self._scheme.unique.intersection(tag for node in sisters for tag in node.functions)
        if gap in self._chosen or not all(taken.isdisjoint(top.functions) for top in tops):
            return False
        self._chosen[gap] = filler, tops
        self._changed.add(gap.parent)
        return True

    def _insert(self) -> None:
        tree, nothing = self._tree, (Filler(), list[Tree]())
        for parent in self._changed:
            phrase, children = tree.nodes[parent], tree.children[parent]
            inside: list[Tree] = []
            before: list[Tree] = []
            after: list[Tree] = []
            for left, right in zip([0, *children], [*children, 0], strict=True):
                filler, tops = self._chosen.get(Gap(parent, left, right), nothing)
                (inside if not filler.outside else before if right else after).extend(tops)
                inside += [tree.nodes[right]] if right else []
            if before or after:
                inside = [*before, phrase.over(inside), *after]
                inside[len(before)].functions = ()
            phrase.children = inside

    def _link(self, link_scores: LinkScores) -> tuple[Outline, Pairs, set[int]]:
        """The tree, its pairs, and the `id`s of traces that lack one."""
        self._insert()
        whole, pairs, strays = Outline(self._tree.nodes[1]), Pairs(), set()
        homes = homes_of(whole, self._numbers)
        leaves = {id(node): number for number, node in enumerate(whole.nodes) if node.empty}
        surest_first = (n for _, tops in self._chosen.values() for top in tops for n in top.nodes())
        for leaf in (leaves[id(node)] for node in surest_first if node.empty):
            bound, best = trace_kind(whole, leaf) in self._scheme.bound, 0
            if found := self._scheme.antecedents(whole, leaf):
                scores = link_scores(whole, leaf, found, homes)
                taken = {
                    node for other, node in pairs if self._are_rivals(whole, leaf, other, node)
                }
                scores[np.array([bound, *(each.node in taken for each in found)])] = -np.inf
                best = int(scores.argmax())
            if best:
                pairs.append((leaf, found[best - 1].node))
            elif bound:
                strays.add(id(whole.nodes[leaf]))
        return whole, pairs, strays

    def _are_rivals(self, whole: Outline, leaf: int, other: int, antecedent: int) -> bool:
        """Whether the two cannot share it: it is an operator, and one's parent is over both."""
        nodes = whole.nodes
        if tagged_label(nodes[antecedent]) not in self._scheme.operators:
            return False
        parents = (whole.parent[carrier(whole, each)] for each in (leaf, other))
        upper, lower = sorted(parents)
        while lower > upper:
            lower = whole.parent[lower]
        return lower == upper and nodes[leaf].word == nodes[other].word

    def _serve(self, operator: Tree, clause: int, link_scores: LinkScores) -> tuple[Outline, Pairs]:
        """Add the likeliest trace that the operator would bind, if there is one."""
        last = self._tree.last[clause]
        rows = [n for n, gap in enumerate(self._gaps) if clause < gap.parent <= last]
        fillers = self._scheme.traces_of(operator.label)
        odds = self._odds[np.ix_(rows, fillers)]
        least = BARRED / 2 if is_empty(operator) else -_MOST_FORCED  # it is there only to bind
        for cell in np.argsort(-odds, None, "stable")[: min((odds > least).sum(), _MOST_TRIES)]:
            if self._choose(row := rows[cell // len(fillers)], fillers[cell % len(fillers)]):
                whole, pairs, strays = self._link(link_scores)
                if not strays and any(whole.nodes[node] is operator for _, node in pairs):
                    return whole, pairs
                del self._chosen[self._gaps[row]]
        return self._link(link_scores)[:2]
