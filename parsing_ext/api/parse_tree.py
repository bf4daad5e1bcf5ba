"""The trees that the library returns. Importing this module loads NLTK, which is slow."""

from typing import Any

import nltk

from treebanks.output.phrases import Phrase, find_phrases, label_filter
from treebanks.support.errors import SynparseError
from treebanks.text.sentence import Origin, Parse, Sentence
from treebanks.trees.nltk_bridge import from_nltk
from treebanks.trees.tree import Tree, rebuild

_OF_A_NODE = ("confidence", "head", "empty")


class ParseTree(nltk.Tree):
    """An `nltk.Tree` whose copies keep their attributes. It equals a plain tree of its shape.

    The root has `score`, `text`, `offsets`, `fallback`, `tags_ignored` and `unknown_tags`, and for
    a record's sentence `record`, `number`, `line` and `file`. Each phrase has a `confidence`, and
    its `head` word's place among the words. An empty element has `empty` set, and is no word.
    """

    __module__ = "synparse"  # the name that users' pickles hold

    head: int | None = None
    empty = False
    text: str | None = None
    record: dict[str, Any] | None = None
    number: int | None = None
    line: int | None = None
    file: str | None = None

    def phrases(self, *labels: str) -> list[Phrase]:
        """The phrases under the root, parents first: all, or those with one of these labels."""
        if not all(isinstance(label, str) for label in labels):
            raise TypeError('give each label on its own, as in phrases("NP", "S")')
        parse, accepts = from_parse_tree(self), label_filter(labels)
        assert parse.tree is not None
        return [
            each for each in find_phrases(parse.tree, parse.sentence)[1:] if accepts(each.label)
        ]

    def copy(self, deep: bool = False) -> "ParseTree":
        copied = super().copy(deep)
        pairs = zip(self.subtrees(), copied.subtrees(), strict=True) if deep else [(self, copied)]
        for node, twin in pairs:
            attributes = vars(node).items()
            vars(twin).update(
                {k: v.copy() if isinstance(v, list | dict) else v for k, v in attributes}
            )
        return copied

    def __eq__(self, other: Any) -> bool:
        comparable = type(other) in (nltk.Tree, ParseTree)
        return comparable and self.label() == other.label() and list.__eq__(self, other)

    def __repr__(self) -> str:
        return super().__repr__().removeprefix("Parse")


def to_parse_tree(parse: Parse) -> ParseTree:
    assert parse.tree is not None
    tree, sentence = rebuild(parse.tree, _convert), parse.sentence
    tree.score, tree.offsets, tree.fallback = parse.score, sentence.offsets, parse.fallback
    tree.tags_ignored, tree.unknown_tags = parse.tags_ignored, parse.unknown_tags
    tree.text, origin = sentence.text, sentence.origin
    if origin.record is not None:
        tree.record, tree.number, tree.line = dict(origin.record), origin.number, sentence.line
        tree.file = origin.file
    return tree


def _convert(node: Tree, children: list[ParseTree]) -> ParseTree:
    copy = ParseTree(node.full_label, children if node.word is None else [node.word])
    if node.word is None:
        copy.confidence, copy.head = node.confidence, node.head
    elif node.empty:
        copy.empty = True
    return copy


def from_parse_tree(root: ParseTree) -> Parse:
    """What phrases are found in: the tree as it is now, and its sentence."""
    if not hasattr(root, "offsets"):
        raise SynparseError(
            "expected the root of a parser's tree, not a part of it or another tree"
        )
    tree = from_nltk(root)
    for node, twin in zip(tree.nodes(), root.subtrees(), strict=True):
        vars(node).update({name: vars(twin)[name] for name in _OF_A_NODE if name in vars(twin)})
    words = tree.words()
    if root.offsets is not None and len(root.offsets) != len(words):
        raise SynparseError("the tree's words have changed since it was parsed")
    origin = Origin(file=root.file, number=root.number, record=root.record)
    sentence = Sentence(words, None, root.offsets, root.line or 0, root.text, origin)
    return Parse(sentence, tree, fallback=root.fallback)
