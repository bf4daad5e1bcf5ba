"""Bracketed text to arrays, with labels and words as they are written.

Text is cut at each opening bracket. The pieces, such as `NP ` and `NN owl)) `, repeat a lot, so
each distinct one is analysed once and the rest is arithmetic on arrays.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import IO

import numpy as np

from treebanks.formats import layouts
from treebanks.formats.bracket_text import BracketText, without_markup
from treebanks.support.errors import SynparseError, error_at
from treebanks.support.progress import log
from treebanks.trees.arrays import TreeArrays, number, running_total
from treebanks.trees.labels import ROOT_LABELS

CHUNK_CHARACTERS = 1 << 22
_SLICE_BYTES = 1 << 16

# Label, word and stray text. Only ASCII space ends a word, but any space may indent.
_PIECE = re.compile(
    r"\(\s*+([^\s()]*+)"
    r"(?:(?:[ \t-\r\u3000]++|[ \t-\r]++|\s++(?<=[ \t-\r])|\s)([^ \t-\r()]++)(?=\s*+\)))?"
    r"[\s)]*+([^(]*+)"
)
# MASC has `(NP -NONE- *)`.
_TRACE_WITHOUT_BRACKETS = re.compile(r"(?<=[^\s()]) (-NONE- [^\s()]+\s*\))")
_UNCLOSED = "a comment that starts with /* or /~* is never closed"


class NoTreesError(SynparseError):
    """A file that is not a treebank at all."""


class Pieces:
    """A row for each opening bracket of a text, holding what follows it up to the next."""

    def __init__(self, text: str) -> None:
        self._distinct, self._kind = _cut(text.encode(errors="surrogatepass"))
        joined = b"(".join([b"", *self._distinct])
        if b" -NONE- " in joined:
            text = _TRACE_WITHOUT_BRACKETS.sub(r" (\1)", text)
            self._distinct, self._kind = _cut(text.encode(errors="surrogatepass"))
            joined = b"(".join([b"", *self._distinct])
        found = _PIECE.findall(joined.decode(errors="surrogatepass"))
        self.labels, label = number([label for label, _, _ in found])
        self.words = [word for _, word, _ in found]
        self._strays = [stray for _, _, stray in found]

        # These are [distinct pieces].
        codes = np.frombuffer(joined, np.uint8)
        edges = np.append(np.flatnonzero(codes == ord("(")), len(codes))
        closes, newlines = (
            np.add.reduceat(codes == ord(character), edges[:-1], dtype=np.int32)
            for character in ")\n"
        )
        is_word = np.fromiter(map(bool, self.words), bool, len(found))
        is_root = np.array([name in ROOT_LABELS for name in self.labels])[label] & ~is_word
        faulty = np.fromiter(map(bool, self._strays), bool, len(found))
        faulty |= (closes > 0) & ~is_word & ~is_root
        ends_line = codes[edges[1:] - 1] == ord("\n")

        # These are [rows], but `level` (brackets open before a row) and `line` are [rows + 1].
        self.label = label.astype(np.int32).take(self._kind)
        self.word = np.where(is_word, np.arange(len(found), dtype=np.int32), -1).take(self._kind)
        self.is_root = is_root.take(self._kind)
        self.faulty = faulty.take(self._kind)
        self.after_close = np.roll(((closes > 0) | faulty).take(self._kind), 1)
        self.at_margin = np.roll(ends_line.take(self._kind), 1)
        self.at_margin[0] = True
        self.level = running_total((1 - closes).take(self._kind))
        self.line = running_total(newlines.take(self._kind))

    def __len__(self) -> int:
        return len(self._kind)

    def text(self, first: int, last: int) -> str:
        pieces = map(self._distinct.__getitem__, self._kind[first:last].tolist())
        return b"(".join([b"", *pieces]).decode(errors="surrogatepass")

    def stray(self, row: int) -> str:
        return str(self._strays[self._kind[row]])

    def arrays(self, bounds: np.ndarray, chosen: np.ndarray, first_line: int) -> TreeArrays:
        """The trees of the blocks marked in bool [blocks], which must be valid."""
        rows: slice | np.ndarray = slice(bounds[-1])
        depth = self.level[: bounds[-1] + 1]
        if not chosen.all():
            rows = np.flatnonzero(np.repeat(chosen, np.diff(bounds)))
            depth = running_total(np.diff(self.level)[rows])
        tops = np.flatnonzero(depth == 0)
        lines = self.line[rows][tops[:-1]] + first_line
        end = subtree_ends(depth)
        label, word = self.label[rows], self.word[rows]
        return TreeArrays(self.labels, self.words, label, word, end, tops, lines)


def _cut(data: bytes) -> tuple[list[bytes], np.ndarray]:
    """The distinct pieces, and int [rows]: which one each is. `data` starts with a bracket."""
    index: dict[bytes, int] = defaultdict(count().__next__)
    kinds = []
    start = 0
    while start >= 0:  # a slice at a time, so that the short-lived pieces stay in the cache
        stop = data.find(b"(", start + _SLICE_BYTES)
        pieces = data[start + 1 : stop if stop >= 0 else None].split(b"(")
        kinds.append(np.fromiter(map(index.__getitem__, pieces), np.intp, len(pieces)))
        start = stop
    return list(index), np.concatenate(kinds)


def subtree_ends(depth: np.ndarray) -> np.ndarray:
    """int [rows]: for each row the next one that is no deeper. `depth` is int [rows + 1]."""
    end = np.arange(1, len(depth))
    step = np.diff(depth)
    parents, closers = np.flatnonzero(step > 0), np.flatnonzero(step < 0)
    closing = np.repeat(closers, -step[closers])  # a row for each parent that ends with it
    # At any one depth, the nth bracket to close is the nth that opened.
    small = np.min_scalar_type(depth.max())  # NumPy sorts small integers by radix
    opened = depth[parents].astype(small)
    already = running_total(-step[closers])[:-1]
    closed = np.repeat(depth[closers] + already, -step[closers]) - np.arange(1, len(closing) + 1)
    end[parents[np.argsort(opened, kind="stable")]] = (
        closing[np.argsort(closed.astype(small), kind="stable")] + 1
    )
    return end


def read_brackets(
    stream: IO[str], name: object, skip: bool = False, comments: bool = False
) -> Iterator[TreeArrays]:
    """A file's trees, a chunk at a time. An invalid tree raises, or with `skip` is left out."""
    source = BracketText(stream, comments)
    text, line = _skip_header(source, name)
    finished, first = False, True
    wanted = CHUNK_CHARACTERS // 16  # a caller may want only the first few trees
    while not finished:
        text += source.read(wanted, CHUNK_CHARACTERS)
        finished = source.finished
        source.set_markup_aside(line, text)
        pieces = Pieces(without_markup(text))
        bounds = np.array(_find_blocks(pieces, finished) + [len(pieces)] * finished)
        valid = _valid_blocks(pieces, bounds)
        if first and not valid.all() and (layout := layouts.layout_of_brackets(text)):
            raise SynparseError(f"{name}: {layout}")
        first &= not len(valid)
        for block in np.flatnonzero(~valid).tolist():
            row, cause = _diagnose(pieces, bounds[block], bounds[block + 1])
            error = error_at(name, line + int(pieces.line[row]), cause)
            if not skip:
                arrays = pieces.arrays(bounds[: block + 1], valid[:block], line)
                yield arrays._replace(comments=source.take_comments())
                raise error
            log.warning(f"Left out an invalid tree: {error}")
        arrays = pieces.arrays(bounds, valid, line)
        # The last block may go on in the next chunk.
        text = pieces.text(bounds[-1], len(pieces))
        line += int(pieces.line[bounds[-1]])
        wanted = max(CHUNK_CHARACTERS, len(text))
        del pieces
        yield arrays._replace(comments=source.take_comments())
    if source.unclosed:
        raise SynparseError(f"{name}: {_UNCLOSED}")


def _skip_header(source: BracketText, name: object) -> tuple[str, int]:
    """The first line that opens a tree, and its number."""
    damaged, following = 0, 1
    cause = "the file is empty"
    while not source.finished:
        whole = source.read(0, CHUNK_CHARACTERS)  # a line, or a comment's several
        text = whole.lstrip("\n")
        line = following + len(whole) - len(text)
        following += whole.count("\n")
        if layout := layouts.layout_of_line(text):
            raise NoTreesError(f"{name}: no bracketed trees; {layout}")
        if layouts.starts_with_id(text):
            raise error_at(name, line, layouts.ID_AND_TAB)
        if layouts.opens_tree(text):
            if damaged:
                break
            return text.lstrip(), line
        source.set_aside(line, text)
        if not damaged and layouts.PART_OF_A_TREE.search(text):
            damaged = line
        if text.count("\t") == 9:
            cause = "it looks like CoNLL-U, which holds dependencies"
        elif text.strip() and "CoNLL" not in cause:
            cause = "expected trees such as (S (NP (NNS Owls)) (VP (VBP hunt)))"
    if source.unclosed:
        cause = _UNCLOSED
    if damaged:
        raise error_at(name, damaged, "text before the tree's opening bracket, or it has none")
    raise NoTreesError(f"{name}: no bracketed trees; {cause}")


def _find_blocks(pieces: Pieces, finished: bool) -> list[int]:
    """The rows that surely start a tree, so that a wrong bracket spoils only its own tree."""
    root, margin = pieces.is_root, pieces.at_margin
    likely = ((root | margin) & pieces.after_close) | (root & margin & ~np.roll(root, 1))
    likely[-1] &= finished  # the chunk may end inside a label
    rows = np.flatnonzero(likely[1:]) + 1
    if (pieces.level[rows] == 0).all():
        return [0, *rows.tolist()]
    starts = [0]
    margin_rows = [*rows[margin[rows]].tolist(), len(margin)]
    for row in rows.tolist():
        top = starts[-1]
        if pieces.level[row] <= pieces.level[top]:
            starts.append(row)
        elif not margin[row]:
            # A root label inside a tree is just a node, if the tree still closes in time.
            stop = margin_rows[bisect(margin_rows, row)]
            undecided = stop == len(margin) and not finished
            closes = margin[top] and (undecided or pieces.level[stop] == pieces.level[top])
            if not closes and pieces.label[row] == pieces.label[top]:
                starts.append(row)
        # With no root label to go by, the margin starts a tree, unless nothing is indented.
        elif root[row] or (not root[top] and (row == top + 1 or not margin[top + 1])):
            starts.append(row)
    return starts


def _valid_blocks(pieces: Pieces, bounds: np.ndarray) -> np.ndarray:
    """bool [blocks]: whether the brackets balance and every node is well formed."""
    starts, last = bounds[:-1], bounds[-1]
    level = pieces.level
    lowest = np.minimum.reduceat(level[1 : last + 1], starts)
    faulty = np.logical_or.reduceat(pieces.faulty[:last], starts)
    return (level[bounds[1:]] == level[starts]) & (lowest == level[starts]) & ~faulty


def _diagnose(pieces: Pieces, first: int, last: int) -> tuple[int, str]:
    """The row and the cause of an invalid block's first fault."""
    for row in range(first, last):
        if pieces.faulty[row]:
            text, stray = pieces.text(row, row + 1), pieces.stray(row)
            shown = " ".join(text.split())[:60]
            if not stray:
                return row, f"no word in {shown}"
            if ")" in text.removesuffix(stray):
                return row, f"text with no tag, or a missing opening bracket, in {shown}"
            return row, f"expected one word and a closing bracket in {shown}"
        if pieces.level[row + 1] < pieces.level[first]:
            return row, "an extra closing bracket"
    missing = pieces.level[last] - pieces.level[first]
    plural = "s" if missing > 1 else ""
    return first, f"the tree that starts here is missing {missing} closing bracket{plural}"
