"""Head rules from a treebank alone.

A phrase has exactly one head, and any number of other children. So heads are the labels that a
phrase seldom lacks and seldom has two of, such as the finite verbs, and EM finds them. A phrase
with a function tag is a dependent, unless the tag says that it is the head.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from treebanks.trees.heads import HeadRules, is_mark
from treebanks.trees.tree import Tree

Children = tuple[tuple[str, float], ...]  # each one's label, and its prior weight as the head

_HEAD_TAGS = frozenset({"HD", "H", "HEAD", "hd"})
_ITERATIONS = 15


def learn_head_rules(trees: Iterable[Tree]) -> HeadRules:
    found: dict[str, Counter[Children]] = defaultdict(Counter)
    for tree in trees:
        for phrase in tree.phrases():
            if children := [child for child in phrase.children if not is_mark(child)]:
                found[phrase.label][tuple((c.label, _prior(c, phrase)) for c in children)] += 1
    return HeadRules({label: _steps(phrases) for label, phrases in sorted(found.items())})


def _prior(child: Tree, phrase: Tree) -> float:
    if _HEAD_TAGS.intersection(child.functions):
        return 1e4
    if child.word is not None:
        return 1
    if child.label == phrase.label:
        return 0.1
    return 1e-3 if child.functions else 0.3


def _steps(phrases: Counter[Children]) -> list[str]:
    odds: dict[str, float] = defaultdict(lambda: 1.0)  # of a label: its rate as head to elsewhere
    for _ in range(_ITERATIONS):
        heads: dict[str, float] = defaultdict(float)
        others: dict[str, float] = defaultdict(float)
        lateness = 0.0
        for children, count in phrases.items():
            weights = [prior * odds[label] for label, prior in children]
            total = sum(weights)
            for place, ((label, _), weight) in enumerate(zip(children, weights, strict=True)):
                heads[label] += count * weight / total
                others[label] += count * (1 - weight / total)
                lateness += count * weight / total * (2 * place + 1 - len(children))
        odds = {label: (heads[label] + 1e-3) / (others[label] + 1) for label in heads}
    ranked = sorted(odds, key=lambda label: -odds[label])
    return [" ".join(["right" if lateness > 0 else "left", *ranked])]
