"""Keeping parses on a spaCy document, and reading them over the tokens that it has now.

They are the attributes of an empty span group. `DocBin` always keeps those, unlike user data. They
count characters, since spaCy cannot save spans whose tokens were merged after they were made.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from treebanks.support.errors import SynparseError
from treebanks.trees.tree import ROOT, Tree, from_spans

if TYPE_CHECKING:  # spaCy is an extra, and `from synparse import *` reaches this module
    from spacy.tokens import Doc, Span, Token

    from treebanks.text.sentence import Parse

_GROUP = "synparse_trees"
_FIRST_LAYOUT = ("synparse", "synparse_tags")  # of saved documents: phrases and tags as spans


class StoredTree(NamedTuple):
    root: Tree
    extents: dict[int, tuple[int, int]]  # (start, end) in tokens of each node, by its `id`
    fallback: bool


def is_word(token: Token) -> bool:
    return not token.text.isspace()  # `is_space` is never set under a bare `Vocab()`


def store_parses(doc: Doc, parses: Iterable[tuple[Span, Parse]]) -> None:
    from spacy.tokens import SpanGroup

    phrases = []  # (label, start, end), parents first; a ROOT over all of it opens each sentence
    tags = []  # (tag, start)
    fallbacks = []  # the starts of those sentences
    for sentence, parse in parses:
        if parse.tree is None:
            continue
        words = [token for token in sentence if is_word(token)]
        edges = list(map(_text_edges, words))
        phrases.append((ROOT, sentence.start_char, sentence.end_char))
        phrases += [(name, edges[i][0], edges[j - 1][1]) for name, i, j in parse.tree.spans()[1:]]
        tags += [(tag, at) for (_, tag), (at, _) in zip(parse.tree.tagged(), edges, strict=True)]
        fallbacks += [sentence.start_char] * parse.fallback
    for name in _FIRST_LAYOUT:
        doc.spans.pop(name, None)
    record = {"phrases": phrases, "tags": tags, "fallbacks": fallbacks}
    doc.spans[_GROUP] = SpanGroup(doc, name=_GROUP, attrs=record)


def stored_record(doc: Doc) -> Mapping[str, Any]:
    """What the document keeps; another object after each parse."""
    group = doc.spans.get(_GROUP, doc.spans.get(_FIRST_LAYOUT[0]))
    if group is None:
        raise SynparseError('the document is not parsed; use nlp.add_pipe("synparse")')
    if "fallbacks" not in group.attrs:
        raise SynparseError(
            "Doc.from_json and Doc.from_docs lose part of a parse; run synparse again"
        )
    return group.attrs


def stored_trees(doc: Doc) -> Iterator[StoredTree]:
    """Each sentence's tree, less the phrases that begin or end inside a merged token."""
    record = stored_record(doc) if _GROUP in doc.spans else _from_first_layout(doc)
    starts, ends, words = {}, {}, []
    tag_starts = [start for _, start in record["tags"]]
    for token in doc:
        start, end = _text_edges(token)
        starts[token.idx] = starts[start] = token.i
        ends[token.idx + len(token)] = ends[end] = token.i + 1
        if is_word(token):  # it has the tag of the last parsed word that it overlaps
            tag, _ = record["tags"][bisect_left(tag_starts, end) - 1]
            words.append((token.i, token.i + 1, Tree(tag, word=token.text)))
    rows = [
        (starts[start], ends[end], Tree(label))
        for label, start, end in record["phrases"]
        if start in starts and end in ends
    ]
    # A stable sort: at each token the phrases open, outermost first, and then comes the word.
    rows = sorted(rows + words, key=lambda row: row[0])
    extents = {id(node): (start, end) for start, end, node in rows}
    fallbacks = {starts.get(start) for start in record["fallbacks"]}
    # Sentences that a merge has joined have no ROOT, and their pieces stand alone.
    return (StoredTree(top, extents, extents[id(top)][0] in fallbacks) for top in from_spans(rows))


def _text_edges(token: Token) -> tuple[int, int]:
    """In characters, without any space that a merge has put at either end of a word."""
    text = token.text
    start = token.idx + text.index(text.strip())
    return start, start + len(text.strip() or text)


def _from_first_layout(doc: Doc) -> Mapping[str, Any]:
    facts = stored_record(doc)
    if facts["tokens"] != len(doc):
        raise SynparseError("the tokens have changed since the parse; run synparse again")
    phrases, tags = (doc.spans[name] for name in _FIRST_LAYOUT)
    return {
        "phrases": [(span.label_, span.start_char, span.end_char) for span in phrases],
        "tags": [(span.label_, span.start_char) for span in tags],
        "fallbacks": [doc[start].idx for start in facts["fallbacks"]],
    }
