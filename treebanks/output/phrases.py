"""A parse's phrases, each with its place in the user's text."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from treebanks.text.sentence import Sentence
from treebanks.trees.labels import category, suffixes
from treebanks.trees.tree import Tree


class Phrase(NamedTuple):
    """A phrase of a parse. Every end is excluded, so `document[start_char:end_char]` is `text`."""

    label: str
    text: str
    start_char: int | None  # None if the sentence came as a list of tokens
    end_char: int | None
    confidence: float | None
    head: str | None
    start: int  # these three count tokens
    end: int
    head_index: int | None
    empty: str | None = None  # what stands in a phrase with no words: `*T*-1`


Phrase.__module__ = "synparse"  # the name that users' pickles hold


def find_phrases(tree: Tree, sentence: Sentence) -> list[Phrase]:
    """Parents first, from the root. An empty element that no wordless phrase holds is one too."""
    phrases = []
    for node, start, end in _placed(tree):
        head = None if node.head is None else sentence.cut(node.head, node.head + 1)[0]
        empty = " ".join(each.word for each in node.nodes() if each.word) if start == end else None
        label, (text, first, last) = node.full_label, sentence.cut(start, end)
        phrases.append(
            Phrase(label, text, first, last, node.confidence, head, start, end, node.head, empty)
        )
    return phrases


def split_labels(given: str | Iterable[str]) -> list[str]:
    """Commas or spaces may separate them."""
    return (given if isinstance(given, str) else ",".join(given)).replace(",", " ").split()


def label_filter(wanted: Iterable[str]) -> Callable[[str], bool]:
    """`NP` accepts `NP-SBJ-1`, and `NP-SBJ` accepts `NP-SBJ-RSP`. No choice accepts all."""
    choices = [(category(label), set(suffixes(label)[0])) for label in split_labels(wanted)]

    @cache
    def accepts(label: str) -> bool:
        name, functions = category(label), set(suffixes(label)[0])
        return not choices or any(name == other and tags <= functions for other, tags in choices)

    return accepts


def _placed(tree: Tree) -> list[tuple[Tree, int, int]]:
    """Each phrase, with the words that it starts at and ends before."""
    found: list[tuple[Tree, int, int]] = []
    position = 0
    stack: list[Tree | int] = [tree]  # a number closes the phrase at that index
    while stack:
        node = stack.pop()
        if isinstance(node, int):
            phrase, start, _ = found[node]
            found[node] = phrase, start, position
            if start == position:
                found[node + 1 :] = [row for row in found[node + 1 :] if row[0].word is None]
        elif node.word is None:
            stack.append(len(found))
            found.append((node, position, position))
            stack += reversed(node.children)
        elif node.empty:
            found.append((node, position, position))
        else:
            position += 1
    return found
