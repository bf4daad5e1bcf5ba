"""The trees that the English models learn from: CRAFT and MASC in one style, and varied copies."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence

import synparse
from treebanks.data.masc import clean_masc
from treebanks.formats.read_trees import read_trees
from treebanks.trees.normalise import Keep
from treebanks.trees.tree import Tree, rebuild

ANNOTATION = Keep.FUNCTIONS | Keep.INDICES | Keep.EMPTIES
# CRAFT's labels for a place in an article, which a sentence alone does not show.
LAYOUT = ("HEADING", "TITLE", "CAPTION", "CIT")


def gold_trees(name: str, part: str, keep: Keep = Keep.NOTHING) -> list[Tree]:
    found = read_trees(synparse.find_data(f"{name}/{part}.mrg"), keep=keep)
    return list(clean_masc(found) if name == "masc" else found)


def training_trees() -> list[Tree]:
    """With their annotation."""
    trees = gold_trees("craft", "train", ANNOTATION) + gold_trees("masc", "train", ANNOTATION)
    return list(map(without_layout, trees))


def without_layout(tree: Tree) -> Tree:
    def make(node: Tree, children: list[Tree]) -> Tree:
        if node.empty and node.word == "*0*":
            node.word = "0"
        if node.label not in LAYOUT or node.word is not None:
            return node.over(children)
        phrases = [child for child in children if child.word is None]
        if len(phrases) != 1:
            return Tree("FRAG", children)
        (top,) = phrases
        return top.over([n for c in children for n in (c.children if c is top else [c])])

    return rebuild(tree, make)


def varied_copies(trees: Iterable[Tree], seed: int) -> Iterator[Tree]:
    """Of some of the trees: as people type in a hurry, in headlines, and to shout."""
    chance = random.Random(seed)

    def stressed(word: str) -> str:
        return word.upper() if chance.random() < 0.15 else word

    ways: Sequence[tuple[float, Callable[[str], str], bool]] = (
        (0.07, str.lower, False),
        (0.03, str, False),
        (0.03, lambda word: word[0].upper() + word[1:] if len(word) > 3 else word, False),
        (0.02, stressed, True),
        (0.01, str.upper, True),
    )
    for tree in trees:
        for share, respell, final_mark in ways:
            if chance.random() < share and len(tree.leaves()) > 2:
                yield _copy(tree, respell, final_mark)


def _copy(tree: Tree, respell: Callable[[str], str], final_mark: bool) -> Tree:
    last = tree.leaves()[-1]

    def make(node: Tree, children: list[Tree | None]) -> Tree | None:
        if node.word is None:
            return Tree(node.label, kept) if (kept := list(filter(None, children))) else None
        if node is last and node.label == "." and not final_mark:
            return None
        return Tree(node.label, word=node.word if node.word[0] == "-" else respell(node.word))

    copy = rebuild(tree, make)
    assert copy is not None
    return copy
