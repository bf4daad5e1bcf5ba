"""Keeping parses on a spaCy document, and reading them over the tokens that it has now.

They are the attributes of an empty span group. `DocBin` always keeps those, unlike user data. They
count characters, since spaCy cannot save spans whose tokens were merged after they were made.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    extents: dict[int, tuple[int, int]]  # the tokens of each node with words, by `id`
    heads: dict[int, int]  # the token that heads a phrase, likewise
    fallback: bool


def is_word(token: Token) -> bool:
    return not token.text.isspace()  # `is_space` is never set under a bare `Vocab()`


def store_parses(doc: Doc, parses: Iterable[tuple[Span, Parse]]) -> None:
    from spacy.tokens import SpanGroup

    record: dict[str, list[Any]] = {
        "phrases": [],  # (label, start, end), parents first; a ROOT over all of it opens a sentence
        "details": [],  # of each phrase: (confidence, its head word's start)
        "empties": [],  # (its phrase's number, the end of the word before or -1, `_flattened`)
        "tags": [],  # (tag, start)
        "fallbacks": [],  # the starts of those sentences
    }
    for sentence, parse in parses:
        if parse.tree is not None:
            _add_tree(record, sentence, parse.tree)
            record["fallbacks"] += [sentence.start_char] * parse.fallback
    for name in _FIRST_LAYOUT:
        doc.spans.pop(name, None)
    doc.spans[_GROUP] = SpanGroup(doc, name=_GROUP, attrs=record)


def _add_tree(record: dict[str, list[Any]], sentence: Span, tree: Tree) -> None:
    edges = [_text_edges(token) for token in sentence if is_word(token)]
    spans = list(zip(tree.phrases(), tree.spans(), strict=True))
    widths = {id(node): end - start for node, (_, start, end) in spans}
    for node, (_, start, end) in spans:
        if start == end:
            continue
        place = start
        for child in node.children:
            if not (width := widths.get(id(child), not child.empty)):
                after = edges[place - 1][1] if place > start else -1
                record["empties"].append((len(record["phrases"]), after, _flattened(child)))
            place += width
        row = node.full_label, edges[start][0], edges[end - 1][1]
        record["phrases"].append(
            (ROOT, sentence.start_char, sentence.end_char) if node is tree else row
        )
        record["details"].append(
            (node.confidence, None if node.head is None else edges[node.head][0])
        )
    tags = (leaf.full_label for leaf in tree.leaves())
    record["tags"] += zip(tags, (start for start, _ in edges), strict=True)


def _flattened(tree: Tree) -> list[tuple[str, int, str | None]]:
    """Each node's label, number of children and word, parents first."""
    return [(node.full_label, len(node.children), node.word) for node in tree.nodes()]


def _wordless_tree(rows: Sequence[tuple[str, int, str | None]]) -> Tree:
    built: list[Tree] = []
    for label, count, word in reversed(rows):
        built.append(Tree(label, [built.pop() for _ in range(count)], word))
        built[-1].empty = word is not None
    return built[0]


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
    nodes = [Tree(label) for label, _, _ in record["phrases"]]
    rows = [
        (starts[start], ends[end], node)
        for node, (_, start, end) in zip(nodes, record["phrases"], strict=True)
        if start in starts and end in ends
    ]
    # A stable sort: at each token the phrases open, outermost first, and then comes the word.
    rows = sorted(rows + words, key=lambda row: row[0])
    extents = {id(node): (start, end) for start, end, node in rows}
    tops = from_spans(rows)
    token_starts = [token.idx for token in doc]
    heads = {}
    for node, (confidence, head) in zip(nodes, record.get("details", ()), strict=False):
        node.confidence = confidence
        if head is not None:
            heads[id(node)] = bisect_right(token_starts, head) - 1
    for number, after, flattened in reversed(record.get("empties", ())):
        if id(parent := nodes[number]) in extents:
            # Since the last comes first, it goes straight after the children that start before it.
            firsts = (extents.get(id(child)) for child in parent.children)
            place = sum(first is not None and token_starts[first[0]] < after for first in firsts)
            parent.children = [
                *parent.children[:place],
                _wordless_tree(flattened),
                *parent.children[place:],
            ]
    fallbacks = {starts.get(start) for start in record["fallbacks"]}
    # Sentences that a merge has joined have no ROOT, and their pieces stand alone.
    return (StoredTree(top, extents, heads, extents[id(top)][0] in fallbacks) for top in tops)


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
