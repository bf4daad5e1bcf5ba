"""An annotated tree taken apart, and the scheme that a treebank of them shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, groupby

from parsing_ext.annotation.empties import (
    Filler,
    bare_word,
    find_links,
    without_empties,
)
from parsing_ext.annotation.features import (
    Gap,
    candidates,
    gap_sides,
    tagged_label,
    trace_kind,
)
from parsing_ext.annotation.outline import NOBODY, HeadedOutline, Outline
from parsing_ext.annotation.scheme import Scheme
from treebanks.trees.heads import HeadRules
from treebanks.trees.tree import Tree

_LEAST = 2  # uses, below which a filler or a kind of link is taken for a slip


class Gold:
    def __init__(self, annotated: Tree, heads: HeadRules) -> None:
        self.whole = whole = Outline(annotated)
        self.tree = HeadedOutline(without_empties(annotated, True), annotated.words(), heads)
        spoken = [node.word is not None and not node.empty for node in whole.nodes]
        for node in range(len(spoken) - 1, 1, -1):
            spoken[whole.parent[node]] |= spoken[node]
        self.homes, kept = [NOBODY], count(1)  # as in `homes_of`
        for node, parent in enumerate(whole.parent[1:], 1):
            repeats = (
                whole.nodes[node].label == whole.nodes[parent].label
                and whole.children[node]
                and sum(spoken[sister] for sister in whole.children[parent]) == 1
            )
            self.homes.append(next(kept) if spoken[node] and not repeats else self.homes[parent])
        self.empties = [number for number, node in enumerate(whole.nodes) if node.empty]
        self.links = find_links(whole) if self.empties else {}
        self.fillers: dict[Gap, Filler] = {}
        for parent in sorted({whole.parent[n] for n in range(2, len(spoken)) if not spoken[n]}):
            if spoken[parent]:
                self._find_fillers(parent, spoken)

    def _find_fillers(self, parent: int, spoken: list[bool]) -> None:
        home, children = self.homes[parent], self.whole.children[parent]
        outside = any(spoken[child] and self.homes[child] == home for child in children)
        plain, place = [NOBODY, *self.tree.children[home], NOBODY], 0
        for has_words, run in groupby(children, spoken.__getitem__):
            nodes = [self.whole.nodes[child] for child in run]
            if has_words:
                place += len(plain) - 2 if outside else len(nodes)
            else:
                self.fillers[Gap(home, *plain[place : place + 2])] = Filler.of(nodes, outside)


def learn_scheme(golds: Sequence[Gold]) -> Scheme:
    uses = Counter((n.label, n.functions) for gold in golds for n in gold.tree.nodes[1:])
    functions = sorted({(), *(tags for _, tags in uses)})
    counts = Counter(filler for gold in golds for filler in gold.fillers.values())
    fillers = {f: n for n, f in enumerate([Filler(), *(f for f in counts if counts[f] >= _LEAST)])}
    label_functions, sides = defaultdict(list), set[str]()
    label_fillers: dict[str, set[int]] = defaultdict(lambda: {0})
    for label, tags in uses:
        label_functions[label].append(functions.index(tags))
    for gold in golds:
        for gap, filler in gold.fillers.items():
            if filler in fillers:
                label_fillers[gold.tree.labels[gap.parent]].add(fillers[filler])
                sides.update(gap_sides(gold.tree, gap))
    links = [(gold.whole, leaf, link) for gold in golds for leaf, link in gold.links.items()]
    kinds = Counter(
        found.kind
        for whole, leaf, link in links
        for found in candidates(whole, leaf)
        if found.node in link.antecedents
    )
    nodes = (node for gold in golds for node in gold.whole.nodes)
    traces = ((gold, leaf) for gold in golds for leaf in gold.empties)
    return Scheme(
        functions=functions,
        fillers=list(fillers),
        label_functions=dict(label_functions),
        label_fillers={label: sorted(allowed) for label, allowed in label_fillers.items()},
        unique=_mostly(_alone_among_sisters(golds), 0.98),
        sides=sides,
        operators=_mostly(((tagged_label(node), node.index is not None) for node in nodes), 0.7),
        kinds={kind for kind, uses in kinds.items() if uses >= _LEAST},
        sharing=_mostly(((bare_word(w.nodes[n]), link.shared) for w, n, link in links), 0.5, 1),
        bound=_mostly(((trace_kind(g.whole, leaf), leaf in g.links) for g, leaf in traces), 0.9),
    )


def _alone_among_sisters(golds: Sequence[Gold]) -> Iterable[tuple[str, bool]]:
    for phrase in (node for gold in golds for node in gold.whole.nodes if node.children):
        tags = [tag for child in phrase.children for tag in child.functions]
        yield from ((tag, tags.count(tag) == 1) for tag in tags)


def _mostly(cases: Iterable[tuple[str, bool]], share: float, least: int = 10) -> set[str]:
    """The names that are true at least `least` times, and in more than this share of cases."""
    counts = Counter(cases)
    true = {name: n for (name, holds), n in counts.items() if holds and n >= least}
    return {name for name, n in true.items() if n > share * (n + counts[name, False])}
