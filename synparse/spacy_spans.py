"""Trees on a spaCy document, and benepar's attributes for reading them.

They are kept as span groups, which `DocBin` always keeps, unlike user data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from treebanks.support.errors import SynparseError
from treebanks.tree import ROOT, Tree
from treebanks.writer import format_tree

if TYPE_CHECKING:  # spaCy is an extra, and `from synparse import *` reaches this module
    from spacy.tokens import Doc, Span, Token

    from treebanks.sentences import Parse

PHRASES = "synparse"  # parents first; each sentence opens with a ROOT over all of it
TAGS = "synparse_tags"

_RETOKENISED = "the tokens have changed since the parse; run synparse again"


@dataclass
class _Constituent:
    """A run of tokens that is a word or a phrase, or a unary chain of them."""

    start: int
    end: int
    tree: Tree
    parent: _Constituent | None
    fallback: bool
    labels: tuple[str, ...] = ()
    children: list[_Constituent] = field(default_factory=list)


@dataclass
class _Index:
    # By first and last word, so that spaces at a span's edges make no difference.
    constituents: dict[tuple[int, int], _Constituent]
    lengths: dict[int, int]  # in characters, of the word that was parsed at each token


_indexes: WeakKeyDictionary[Doc, _Index] = WeakKeyDictionary()


def is_word(token: Token) -> bool:
    return not token.text.isspace()  # `is_space` is never set under a bare `Vocab()`


def store_parses(doc: Doc, parses: Iterable[tuple[Span, Parse]]) -> None:
    from spacy.tokens import Span, SpanGroup

    phrases, tags, fallbacks = [], [], []
    for sentence, parse in parses:
        if parse.tree is None:
            continue
        at = [token.i for token in sentence if is_word(token)]
        phrases.append(Span(doc, sentence.start, sentence.end, ROOT))
        phrases += [Span(doc, at[i], at[j - 1] + 1, name) for name, i, j in parse.tree.spans()[1:]]
        tags += [Span(doc, i, i + 1, t) for i, (_, t) in zip(at, parse.tree.tagged(), strict=True)]
        fallbacks += [sentence.start] * parse.fallback
    facts = {"tokens": len(doc), "fallbacks": fallbacks}
    doc.spans[PHRASES] = SpanGroup(doc, name=PHRASES, attrs=facts, spans=phrases)
    doc.spans[TAGS] = SpanGroup(doc, name=TAGS, spans=tags)
    _indexes.pop(doc, None)


def _stored_trees(doc: Doc) -> Iterator[tuple[Tree, dict[int, tuple[int, int]]]]:
    """Each sentence's tree, with the (start, end) in tokens of each node by its `id`."""
    # A stable sort: at each token the phrases open, outermost first, and then comes the word.
    rows = [(span.start, span.end, Tree(span.label_, [])) for span in doc.spans[PHRASES]]
    rows += [(span.start, span.end, Tree(span.label_, word=span.text)) for span in doc.spans[TAGS]]
    rows.sort(key=lambda row: row[0])
    extents = {id(node): (start, end) for start, end, node in rows}
    roots: list[Tree] = []
    stack: list[tuple[int, Any]] = [(len(doc), roots)]  # where a phrase ends, and its children
    for start, end, node in rows:
        while stack[-1][0] <= start:
            stack.pop()
        stack[-1][1].append(node)
        if node.word is None:
            stack.append((end, node.children))
    return ((root, extents) for root in roots)


def _build_index(doc: Doc) -> _Index:
    index = _Index({}, {tag.start: tag.end_char - tag.start_char for tag in doc.spans[TAGS]})
    fallbacks = set(doc.spans[PHRASES].attrs["fallbacks"])
    for root, extents in _stored_trees(doc):
        fallback = extents[id(root)][0] in fallbacks
        stack: list[tuple[Tree, _Constituent | None]] = [(root, None)]
        while stack:
            node, parent = stack.pop()
            start, end = extents[id(node)]
            node = node.children[0] if node is root and len(node.children) == 1 else node
            found = index.constituents[_edge_words(doc[start:end])] = _Constituent(
                start, end, node, parent, fallback
            )
            if parent:
                parent.children.append(found)
            while node.word is None:
                found.labels += (node.label,)
                if len(node.children) > 1:
                    stack += [(child, found) for child in reversed(node.children)]
                    break
                node = node.children[0]
    return index


def _edge_words(span: Span) -> tuple[int, int]:
    first = next((token.i for token in span if is_word(token)), -1)
    backwards = range(span.end - 1, span.start - 1, -1)
    return first, next((i for i in backwards if is_word(span.doc[i])), -1)


def _find(span: Span) -> _Constituent | None:
    """None for a span without words."""
    doc = span.doc
    if PHRASES not in doc.spans:
        raise SynparseError('the document is not parsed; use nlp.add_pipe("synparse")')
    if "tokens" not in doc.spans[PHRASES].attrs:
        raise SynparseError(
            "Doc.from_json and Doc.from_docs lose part of a parse; run synparse again"
        )
    if doc.spans[PHRASES].attrs["tokens"] != len(doc):
        raise SynparseError(_RETOKENISED)
    if doc not in _indexes:
        _indexes[doc] = _build_index(doc)
    index = _indexes[doc]
    # A merge and a split can leave as many tokens as before.
    if any(index.lengths.get(token.i) != len(token) for token in span if is_word(token)):
        raise SynparseError(_RETOKENISED)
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


def _parent(span: Span) -> Span | None:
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
    from spacy.tokens import Span, Token

    for getter in (_labels, _parse_string, _parse_fallback, _parent, _children, _constituents):
        Span.set_extension(getter.__name__[1:], getter=getter, force=True)
    for getter in (_labels, _parse_string, _parent):
        Token.set_extension(getter.__name__[1:], getter=partial(_of_token, getter), force=True)
