"""Short, plain sentences cut out of long ones. Edited text has few, and users try them first."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from treebanks.trees.tree import ROOT, Tree

_NEED_MORE = {"am", "is", "are", "was", "were", "be", "has", "have", "had", "do", "does", "did"}
_NEED_MORE |= {"said", "says", "say", "'s", "'re", "'m", "'ve", "'d"}
_COMPLEMENTS = {"NP", "S", "SBAR", "VP", "ADJP", "UCP", "FRAG", "SQ", "SBARQ", "CC"}
_TIMES = ("year", "month", "week", "night", "summer", "winter", "spring", "season", "weekend")


def short_clauses(trees: Iterable[Tree], seed: int) -> Iterator[Tree]:
    """A clause's subject, verb and any object: as a statement, with a time, and as a question."""
    chance = random.Random(seed)
    for clause in (node for tree in trees for node in tree.phrases() if node.label == "S"):
        labels = [child.label for child in clause.children]
        if "NP" not in labels or "VP" not in labels:
            continue
        subject = _base(clause.children[labels.index("NP")])
        predicate = _core(clause.children[labels.index("VP")])
        if subject is None or predicate is None or subject.children[-1].label[:2] != "NN":
            continue
        verb, *objects = predicate
        is_amount = bool(objects) and objects[0].children[0].label == "CD"
        if objects and not is_amount and chance.random() < 0.7:
            continue
        if verb.label != "VB":
            yield _sentence("S", [subject, Tree("VP", predicate)], ".")
            if subject.children[0].label == "DT" and subject.children[-1].label == "NNS":
                yield _sentence("S", [Tree("NP", subject.children[1:]), Tree("VP", predicate)], ".")
        if verb.label == "VBD" and (is_amount or chance.random() < 0.3):
            time = [Tree("JJ", word="last"), Tree("NN", word=chance.choice(_TIMES))]
            yield _sentence("S", [subject, Tree("VP", [*predicate, Tree("NP", time)])], ".")
        if verb.label in ("VB", "VBP"):
            tag, word = chance.choice([("VBD", "did"), ("VBD", "did"), ("MD", "will")])
            asked = Tree("VP", [Tree("VB", word=verb.word), *objects])
            yield _sentence(
                "SQ", [Tree(tag, word=word), _respelled(subject, str.lower), asked], "?"
            )


def _base(phrase: Tree) -> Tree | None:
    """The noun phrase without what follows its noun, if that is a few plain words."""
    while phrase.children[0].label == "NP" and phrase.children[0].children:
        if any(child.word and child.label != "," for child in phrase.children):
            return None
        phrase = phrase.children[0]
    plain = all(
        child.word and (child.word.isalnum() or child.word == "%") for child in phrase.children
    )
    return phrase if plain and len(phrase.children) <= 4 else None


def _core(phrase: Tree) -> list[Tree] | None:
    """The verb, past any modal, and its object if it has one."""
    if phrase.children[0].label == "MD" and phrase.children[-1].label == "VP":
        phrase = phrase.children[-1]
    verb, *rest = phrase.children
    if verb.label not in ("VB", "VBD", "VBP", "VBZ") or (verb.word or "is").lower() in _NEED_MORE:
        return None
    complements = [child for child in rest if child.label in _COMPLEMENTS]
    if not complements:
        return [verb]
    only = complements[0] if complements == rest[:1] and rest[0].label == "NP" else None
    return [verb, base] if only and (base := _base(only)) else None


def _respelled(phrase: Tree, change: Callable[[str], str]) -> Tree:
    """With its first letter changed, unless that starts a name."""
    first, *rest = phrase.children
    if first.word is None:
        return Tree(phrase.label, [_respelled(first, change), *rest])
    word = first.word if first.label.startswith("NNP") else change(first.word[0]) + first.word[1:]
    return Tree(phrase.label, [Tree(first.label, word=word), *rest])


def _sentence(label: str, children: Sequence[Tree], mark: str) -> Tree:
    return Tree(ROOT, [_respelled(Tree(label, [*children, Tree(".", word=mark)]), str.upper)])
