"""The tree that every layer passes around. Nothing here recurses, so depth is no limit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

ROOT = "ROOT"


class Tree:
    """A phrase, with `children`, or a tagged word, with `word` and its tag as `label`."""

    __slots__ = ("__dict__", "children", "label", "word")  # most nodes need no dictionary

    confidence: float | None = None  # of a parsed phrase
    head: int | None = None  # of a parsed phrase: its head word's place among `words`
    # A treebank's annotation, where the reader was asked to keep it or the parser to restore it.
    functions: tuple[str, ...] = ()  # SBJ in `NP-SBJ-1`, and the case in Helsinki's `NS-N`
    index: int | None = None  # 1 in `NP-SBJ-1`
    gap_index: int | None = None  # 2 in `NP=2`
    lemma: str | None = None
    empty: bool = False  # an empty element, whose `word` is as written: `*T*-1`

    def __init__(
        self, label: str, children: Sequence["Tree"] = (), word: str | None = None
    ) -> None:
        self.label = label
        self.children = children
        self.word = word

    @property
    def full_label(self) -> str:
        """The label with whatever annotation the node has: `NP-SBJ-1=2`."""
        label = "-".join((self.label, *self.functions)) if self.functions else self.label
        if self.index is not None:
            label = f"{label}-{self.index}"
        return label if self.gap_index is None else f"{label}={self.gap_index}"

    def over(self, children: Sequence["Tree"]) -> "Tree":
        """A copy of this node, with all its attributes, over other children."""
        copy = Tree(self.label, children, self.word)
        vars(copy).update(vars(self))
        return copy

    def nodes(self) -> Iterator["Tree"]:
        """Every node, parents first and left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def leaves(self) -> list["Tree"]:
        """The tagged words in order. Here and in `spans`, an empty element is no word."""
        stack, found = [self], []
        while stack:  # from the right, which spares reversing each node's children
            node = stack.pop()
            if node.word is None:
                stack += node.children
            elif not node.empty:
                found.append(node)
        return found[::-1]

    def phrases(self) -> list["Tree"]:
        """In the order of `spans`."""
        return [node for node in self.nodes() if node.word is None]

    def tagged(self) -> list[tuple[str, str]]:
        """The (word, tag) pairs in order."""
        return [(leaf.word or "", leaf.label) for leaf in self.leaves()]

    def words(self) -> list[str]:
        return [leaf.word or "" for leaf in self.leaves()]

    def spans(self) -> list[tuple[str, int, int]]:
        """The (label, start, end) of each phrase, parents first; `end` is past the last word."""
        spans: list[tuple[str, int, int]] = []
        position = 0
        stack: list[Tree | int] = [self]  # a number closes the span at that index
        while stack:
            node = stack.pop()
            if isinstance(node, int):
                spans[node] = (*spans[node][:2], position)
            elif node.word is not None:
                position += not node.empty
            else:
                stack.append(len(spans))
                spans.append((node.label, position, position))
                stack.extend(reversed(node.children))
        return spans

    def _shape(self) -> list[tuple[str, int, str | None]]:
        return [(node.label, len(node.children), node.word) for node in self.nodes()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._shape() == other._shape()

    def __repr__(self) -> str:
        return f"<Tree {self.label}: {' '.join(self.words())}>"


def rebuild[Built](tree: Tree, make: Callable[[Tree, list[Built]], Built]) -> Built:
    """Call `make` with each node and what it made of that node's children, from the words up."""
    built: list[Built] = []
    for node in reversed(list(tree.nodes())):
        built.append(make(node, [built.pop() for _ in node.children]))
    return built[0]


def from_spans(rows: Iterable[tuple[int, float, Tree]]) -> list[Tree]:
    """Nest (start, end, childless node), given parents first; the result is the topmost nodes."""
    tops: list[Tree] = []
    stack: list[tuple[float, Any]] = [(float("inf"), tops)]  # where a phrase ends, its children
    for start, end, node in rows:
        while stack[-1][0] <= start:
            stack.pop()
        stack[-1][1].append(node)
        if node.word is None:
            node.children = []
            stack.append((end, node.children))
    return tops
