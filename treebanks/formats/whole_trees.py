"""Trees as their files have them, and new parses that keep an old tree's ID, lemmas and notes."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from treebanks.formats import layouts
from treebanks.formats.bracket_text import is_comment
from treebanks.formats.conventions import with_conventions
from treebanks.formats.read_trees import read_files
from treebanks.formats.write_trees import escape, format_aligned, format_tree
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, StrPath
from treebanks.trees.annotation import Conventions, beside_tree, may_be_misread, recognise
from treebanks.trees.arrays import TreeArrays
from treebanks.trees.labels import ROOT_LABELS, category
from treebanks.trees.leaves import HYPHEN_ESCAPE, WORD_ESCAPE, Shape, keep_from_unescape, shapes
from treebanks.trees.tree import Tree, rebuild


class Note(NamedTuple):
    """An ID, a comment, metadata or markup, with all that is under it."""

    place: int  # the number of words before it
    node: Tree
    beside: bool  # directly under the root, and so outside the sentence


@dataclass
class WholeTree:
    """One tree of a file, which may have no words."""

    tree: Tree  # with its own root; each `label` and `word` is as written
    file: Path | None
    line: int
    words: list[str] = field(default_factory=list)  # as `read_trees` gives them
    leaves: list[str] = field(default_factory=list)  # the same as written: `flew-fly`
    has_lemmas: bool = False
    notes: list[Note] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)  # above it
    closing_comments: list[str] = field(default_factory=list)  # below a file's last tree

    @property
    def id(self) -> str | None:
        ids = (node for _, node, beside in self.notes if beside and category(node.label) == "ID")
        return next((node.word for node in ids), None)


def read_whole_trees(
    source: StrPath | Iterable[StrPath],
    *,
    encoding: str = DEFAULT_ENCODING,
    sections: str | None = None,
    skip_invalid: bool = False,
) -> Iterator[WholeTree]:
    """Stream every tree of files or folders. Each waits for the next, to know if it is the last."""
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError("expected a path or a list of paths")
    held: WholeTree | None = None
    comments: deque[tuple[int, str]] = deque()

    def end_file() -> Iterator[WholeTree]:
        if held is not None:
            held.closing_comments = [text for _, text in comments]
            comments.clear()
            yield held

    batches = read_files(paths, encoding, sections, skip_invalid, comments=True)
    try:
        for (file, arrays), conventions in with_conventions(batches):
            if held is not None and held.file is not file:
                yield from end_file()
                held = None
            comments += arrays.comments
            for whole in _whole_trees(file, arrays, conventions):
                while comments and comments[0][0] <= whole.line:
                    whole.comments.append(comments.popleft()[1])
                if held is not None:
                    yield held
                held = whole
    except SynparseError:
        if held is not None:
            yield held  # the trees before a fault are sound
        raise
    yield from end_file()


def _whole_trees(
    file: Path | None, raw: TreeArrays, conventions: Conventions
) -> Iterator[WholeTree]:
    arrays, lemmas, empty, note = recognise(raw, conventions)
    beside = beside_tree(raw, np.arange(len(note)))
    entries, ends = np.where(empty, -1, arrays.word).tolist(), raw.end.tolist()
    trees = zip(raw.trees(), raw.lines.tolist(), pairwise(raw.bounds.tolist()), strict=True)
    for root, line, (first, _) in trees:
        whole, passed = WholeTree(root.children[0], file, line), first
        for row, node in enumerate(whole.tree.nodes(), first):
            if row < passed:
                continue
            if note[row]:
                whole.notes.append(Note(len(whole.words), node, bool(beside[row])))
                passed = ends[row]
            elif entries[row] >= 0:
                whole.words.append(normalize("NFC", arrays.words[entries[row]]))
                whole.leaves.append(node.word or "")
                whole.has_lemmas |= entries[row] in lemmas
        yield whole


def format_whole(
    tree: Tree,
    above: Sequence[str] = (),
    below: Sequence[str] = (),
    pretty: bool = True,
    heads_file: bool = False,
) -> str:
    """A tree between its comments. Plain text may stand bare only where it `heads_file`."""
    if isinstance(above, str) or isinstance(below, str):
        raise TypeError("expected a list of comments, not a string")
    lines = [text if heads_file and _is_header(text) else _as_comment(text) for text in above]
    lines.append(format_aligned(tree) + "\n" if pretty else format_tree(tree))
    return "\n".join([*lines, *map(_as_comment, below), ""])


def _is_header(text: str) -> bool:
    """Whether the reader passes over it, above the first tree."""
    return not (
        "\n" in text
        or text.lstrip().startswith(("/*", "/~*"))
        or layouts.opens_tree(text)
        or layouts.PART_OF_A_TREE.search(text)
    )


def _as_comment(text: str) -> str:
    return text if is_comment(text) else f"/* {text.replace('*/', '* /')} */"


def format_psd(parse: Tree | None, old: WholeTree | None = None, new_id: str | None = None) -> str:
    """A parse, dressed, with `old`'s comments. With no parse, `old` is written as it stands."""
    if old is None:
        return "" if parse is None else format_whole(dress(parse, None, new_id))
    tree = old.tree if parse is None else dress(parse, old, new_id)
    return format_whole(tree, old.comments, old.closing_comments)


def dress(parse: Tree, old: WholeTree | None = None, new_id: str | None = None) -> Tree:
    """A parse under a .psd root, with the leaves and notes of an old tree over the same words.

    `new_id` serves if the old tree has no ID. A note inside the sentence goes into the lowest
    phrase that has the words on both sides of it.
    """
    leaves = iter(_spell(parse.leaves(), old))
    notes = [] if old is None else list(old.notes)
    length = len(parse.leaves())
    if new_id is not None and (old is None or old.id is None):
        notes.append(Note(length, Tree("ID", (), new_id), True))

    root = rebuild(parse, Tree.over)
    if root.word is not None or root.label not in ROOT_LABELS:
        root = Tree("", [root])
    for leaf in root.leaves():
        leaf.word = next(leaves)
    inside = defaultdict(list)
    for place, node, beside in notes:
        if not beside or 0 < place < length:
            inside[place].append(node)
    _insert(root, inside)
    before = [node for place, node, beside in notes if beside and place == 0]
    after = [node for place, node, beside in notes if beside and place == length]
    return Tree("", [*before, *root.children, *after])


def _spell(leaves: list[Tree], old: WholeTree | None) -> list[str]:
    """The leaves as they must be written to read back as the same words."""
    words = [escape(normalize("NFC", leaf.word or "")) for leaf in leaves]
    if old is not None and len(old.words) != len(words):
        raise SynparseError(
            f"the parse has {len(words)} words, and the tree in {old.file}, line {old.line} "
            f"has {len(old.words)}"
        )
    pairs = (
        zip(words, words, strict=True) if old is None else zip(old.leaves, old.words, strict=True)
    )
    written = [keep_from_unescape(leaf) if leaf == word else leaf for leaf, word in pairs]
    written = [
        WORD_ESCAPE + text if may_be_misread(leaf.label, shape) else text
        for text, leaf, shape in zip(written, leaves, shapes(written).tolist(), strict=True)
    ]
    shape = shapes(written)
    seems_lemmatised = 2 * np.sum(shape == Shape.PAIRED) > np.sum(shape <= Shape.INDEXED)
    if seems_lemmatised and not (old is not None and old.has_lemmas):
        return [text.replace("-", HYPHEN_ESCAPE) for text in written]
    return written


def _insert(root: Tree, notes: dict[int, list[Tree]]) -> None:
    """Add the nodes that belong at each place among the words."""
    if not notes:
        return
    phrases = root.phrases()
    width = {
        id(node): end - start for node, (_, start, end) in zip(phrases, root.spans(), strict=True)
    }
    top = root.children[0] if len(root.children) == 1 and root.children[0].word is None else root
    for phrase, (_, start, end) in zip(phrases, root.spans(), strict=True):
        children, place = [], start
        for child in phrase.children:
            children.append(child)
            place += width.get(id(child), not child.empty)
            if start < place < end:
                children += notes.pop(place, ())
        if phrase is top:
            children = [*notes.pop(start, ()), *children, *notes.pop(end, ())]
        phrase.children = children
