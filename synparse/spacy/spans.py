"""benepar's attributes and our phrases, for reading the trees on a spaCy document."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from synparse.spacy.storage import StoredTree, is_word, stored_record, stored_trees
from treebanks.formats.write_trees import format_tree
from treebanks.output.phrases import Phrase, find_phrases
from treebanks.support.errors import SynparseError
from treebanks.text.sentence import Sentence
from treebanks.trees.tree import ROOT, Tree

if TYPE_CHECKING:  # spaCy is an extra, and `from synparse import *` reaches this module
    from spacy.tokens import Doc, Span, Token


@dataclass
class _Constituent:
    """A run of tokens that is a word or a phrase, or a unary chain of them."""

    start: int
    end: int
    tree: Tree
    parent: _Constituent | None
    fallback: bool
    head: int | None  # a token
    labels: tuple[str, ...] = ()
    children: list[_Constituent] = field(default_factory=list)


@dataclass
class _Index:
    # By first and last word, so that spaces at a span's edges make no difference.
    constituents: dict[tuple[int, int], _Constituent]
    trees: list[StoredTree]
    # What it was built from, to see when the document has been parsed or tokenised again.
    record: Mapping[str, Any]
    offsets: list[int]  # of each token


_indexes: WeakKeyDictionary[Doc, _Index] = WeakKeyDictionary()


def _build_index(doc: Doc) -> _Index:
    index = _Index({}, list(stored_trees(doc)), stored_record(doc), [token.idx for token in doc])
    for root, extents, heads, fallback in index.trees:
        stack: list[tuple[Tree, _Constituent | None]] = [(root, None)]
        while stack:
            node, parent = stack.pop()
            start, end = extents[id(node)]
            node = node.children[0] if node.label == ROOT and len(node.children) == 1 else node
            head = heads.get(id(node)) if node.word is None else start
            found = index.constituents[_edge_words(doc[start:end])] = _Constituent(
                start, end, node, parent, fallback, head
            )
            if parent:
                parent.children.append(found)
            while node.word is None:
                found.labels += (node.label,)
                children = [child for child in node.children if id(child) in extents]
                if len(children) > 1:
                    stack += [(child, found) for child in reversed(children)]
                    break
                node = children[0]
    return index


def _edge_words(span: Span) -> tuple[int, int]:
    first = next((token.i for token in span if is_word(token)), -1)
    backwards = range(span.end - 1, span.start - 1, -1)
    return first, next((i for i in backwards if is_word(span.doc[i])), -1)


def _current_index(span: Span) -> _Index:
    doc, index = span.doc, _indexes.get(span.doc)
    if (
        index is None
        or index.record is not stored_record(doc)
        or len(index.offsets) != len(doc)
        # A merge and a split can leave as many tokens as before.
        or any(index.offsets[token.i] != token.idx for token in doc[span.start : span.end + 1])
    ):
        index = _indexes[doc] = _build_index(doc)
    return index


def _find(span: Span) -> _Constituent | None:
    """None for a span without words."""
    index = _current_index(span)
    if (edges := _edge_words(span)) == (-1, -1):
        return None
    if edges not in index.constituents:
        raise SynparseError(f"the span {span.text[:60]!r} is not a constituent")
    return index.constituents[edges]


def _labels(span: Span) -> tuple[str, ...]:
    return found.labels if (found := _find(span)) else ()


def _parse_string(span: Span) -> str:
    return format_tree(found.tree) if (found := _find(span)) else ""


def _parse_fallback(span: Span) -> bool:
    return found.fallback if (found := _find(span)) else False


def _parse_head(span: Span) -> Token | None:
    found = _find(span)
    return None if found is None or found.head is None else span.doc[found.head]


def _parse_phrases(part: Doc | Span) -> list[Phrase]:
    span = part[:]
    trees = _current_index(span).trees
    first = bisect_right(trees, span.start, key=lambda tree: tree.extents[id(tree.root)][1])
    after = bisect_left(trees, span.end, key=lambda tree: tree.extents[id(tree.root)][0])
    found = (phrase for tree in trees[first:after] for phrase in _phrases_of(tree, span.doc))
    return [phrase for phrase in found if span.start <= phrase.start and phrase.end <= span.end]


def _phrases_of(tree: StoredTree, doc: Doc) -> Iterator[Phrase]:
    """With the document's numbers for tokens, which count those that are only space."""
    tokens = [doc[tree.extents[id(leaf)][0]] for leaf in tree.root.leaves()]
    numbers = [token.i for token in tokens]
    for node in tree.root.phrases():
        head = tree.heads.get(id(node))
        node.head = None if head is None else bisect_left(numbers, head)
    offsets = [(token.idx, token.idx + len(token)) for token in tokens]
    text = doc[numbers[0] : numbers[-1] + 1].text
    phrases = find_phrases(tree.root, Sentence(tree.root.words(), None, offsets, text=text))
    numbers.append(numbers[-1] + 1)
    for phrase in phrases[tree.root.label == ROOT :]:
        start = numbers[phrase.start]
        end = start if phrase.start == phrase.end else numbers[phrase.end - 1] + 1
        head = None if phrase.head_index is None else numbers[phrase.head_index]
        yield phrase._replace(start=start, end=end, head_index=head)


def _parent(span: Span) -> Span | None:
    if parent := (found := _find(span)) and found.parent:
        _current_index(span.doc[parent.start : parent.end])  # its other tokens may have changed
        parent = (found := _find(span)) and found.parent
    return span.doc[parent.start : parent.end] if parent else None


def _children(span: Span) -> Iterator[Span]:
    children = found.children if (found := _find(span)) else []
    return (span.doc[child.start : child.end] for child in children)


def _constituents(span: Span) -> Iterator[Span]:
    stack = [found] if (found := _find(span)) else []
    while stack:
        found = stack.pop()
        yield span.doc[found.start : found.end]
        stack += reversed(found.children)


def _of_token(getter: Callable[[Span], Any], token: Token) -> Any:
    return getter(token.doc[token.i : token.i + 1])


def add_spacy_extensions() -> None:
    """Define `span._.parse_string` and the rest, to read saved documents without the pipeline."""
    from spacy.tokens import Doc, Span, Token

    ours = _parse_fallback, _parse_head, _parse_phrases
    for getter in (_labels, _parse_string, _parent, _children, _constituents, *ours):
        Span.set_extension(getter.__name__[1:], getter=getter, force=True)
    Doc.set_extension("parse_phrases", getter=_parse_phrases, force=True)
    for getter in (_labels, _parse_string, _parent):
        Token.set_extension(getter.__name__[1:], getter=partial(_of_token, getter), force=True)
