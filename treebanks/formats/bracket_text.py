"""A treebank file's text, less what stands between the trees. Every line keeps its number."""

import re
from operator import itemgetter
from typing import IO

_MARKUP_LINE = re.compile(r"\n(?:\*x\*.*|</?[A-Za-z][^()\n]*>$)", re.MULTILINE)
_OPENING = re.compile(r"/~?\*")
_CLOSING = {"/*": re.compile(r"\*/(?![^\s(])"), "/~*": re.compile(r"\*~/")}
# CorpusSearch can number the nodes, and puts a part of a tree under NODE.
_ADDED_BY_SEARCH = re.compile(r"\((?:\d+(?: +(?=[^\s(])|(?=\s)))?(?:NODE(?=\s))?")
_LONGEST_LINE = 1 << 22  # held at once while a comment is passed over


class BracketText:
    """Reads a stream without CorpusSearch's `/* comments */` and `/~* sentences *~/`."""

    def __init__(self, stream: IO[str], keep_comments: bool = False) -> None:
        self._stream = stream
        self._keep = keep_comments
        self._comments: list[tuple[int, str]] = []
        self._line = 1  # of the next character to be read; counted only to place comments
        self._last = "\n"  # the last character of the previous text
        self._searched = False  # whether CorpusSearch wrote the file
        self.finished = False
        self.unclosed = False  # whether the file ended inside a comment

    def read(self, characters: int, rest_of_line: int) -> str:
        """So many characters, and then up to `rest_of_line` more to end their last line."""
        text = self._stream.read(characters)
        self.finished = len(text) < characters
        if not self.finished:
            text += self._stream.readline(rest_of_line)
            self.finished = not text
        text = self._without_comments(self._last + text)
        self._last = text[-1]
        return _ADDED_BY_SEARCH.sub("(", text[1:]) if self._searched else text[1:]

    def set_aside(self, line: int, text: str) -> None:
        """Keep, if asked to, something that stands above the trees from `line` on."""
        if self._keep and text.strip():
            self._comments.append((line, text.strip("\n")))

    def set_markup_aside(self, line: int, text: str) -> None:
        """Keep what `without_markup` removes from a text that starts at `line`."""
        counted = 0
        for markup in _MARKUP_LINE.finditer(text) if self._keep else ():
            line += text.count("\n", counted, markup.end())
            counted = markup.end()
            self.set_aside(line, markup[0])

    def take_comments(self) -> list[tuple[int, str]]:
        """All that was set aside since the last call, in order."""
        taken, self._comments = self._comments, []
        return sorted(taken, key=itemgetter(0))

    def _without_comments(self, text: str) -> str:
        kept = []
        start, position = 0, 1
        self._line -= text[0] == "\n"  # it was counted with the previous text
        while opening := _OPENING.search(text, position):
            position = opening.end()
            if not _starts_comment(text, opening.start()):
                continue
            kept.append(self._counted(text[start : opening.start()]))
            self._searched |= opening[0] == "/~*"
            follows_tree = kept[-1].rstrip(" \t").endswith(")")
            line, comment = self._line + follows_tree, [opening[0]]
            while not (closing := _CLOSING[opening[0]].search(text, position)):
                kept.append(self._blank(text[position:], comment))
                text, position = self._stream.readline(_LONGEST_LINE), 0
                if not text:
                    self.finished = self.unclosed = True
                    return "".join(kept)
            kept.append(self._blank(text[position : closing.end()], comment))
            self.set_aside(line, "".join(comment))
            start = position = closing.end()
        return "".join([*kept, self._counted(text[start:])])

    def _blank(self, part: str, comment: list[str]) -> str:
        self._searched |= "CorpusSearch" in part
        if self._keep:
            comment.append(part)
        return self._counted("\n" * part.count("\n"))

    def _counted(self, text: str) -> str:
        if self._keep:
            self._line += text.count("\n")
        return text


def without_markup(text: str) -> str:
    """Less the `*x*` and SGML lines after the first."""
    return _MARKUP_LINE.sub("\n", text)


def is_comment(text: str) -> bool:
    """Whether the text may stand between any two trees."""
    if opening := _OPENING.match(text):
        closing = _CLOSING[opening[0]].search(text, opening.end())
        return closing is not None and closing.end() == len(text)
    return _MARKUP_LINE.fullmatch("\n" + text) is not None


def _starts_comment(text: str, place: int) -> bool:
    """After a tag the same characters are a word."""
    while place and text[place - 1] in " \t":
        place -= 1
    return text[place - 1 : place] in ("\n", ")") or text[place - 2 : place] in ("*/", "~/")
