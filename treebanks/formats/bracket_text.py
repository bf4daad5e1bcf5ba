"""A treebank file's text, less what stands between the trees. Every line keeps its number."""

import re
from typing import IO

_MARKUP_LINE = re.compile(r"\n(?:\*x\*.*|</?[A-Za-z][^()\n]*>$)", re.MULTILINE)
_OPENING = re.compile(r"/~?\*")
_CLOSING = {"/*": re.compile(r"\*/(?![^\s(])"), "/~*": re.compile(r"\*~/")}
# CorpusSearch can number the nodes, and puts a part of a tree under NODE.
_ADDED_BY_SEARCH = re.compile(r"\((?:\d+(?: +(?=[^\s(])|(?=\s)))?(?:NODE(?=\s))?")
_LONGEST_LINE = 1 << 22  # held at once while a comment is passed over


class BracketText:
    """Reads a stream without CorpusSearch's `/* comments */` and `/~* sentences *~/`."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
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

    def _without_comments(self, text: str) -> str:
        kept = []
        start, position = 0, 1
        while opening := _OPENING.search(text, position):
            position = opening.end()
            if not _starts_comment(text, opening.start()):
                continue
            kept.append(text[start : opening.start()])
            self._searched |= opening[0] == "/~*"
            while not (closing := _CLOSING[opening[0]].search(text, position)):
                kept.append(self._blank(text[position:]))
                text, position = self._stream.readline(_LONGEST_LINE), 0
                if not text:
                    self.finished = self.unclosed = True
                    return "".join(kept)
            kept.append(self._blank(text[position : closing.start()]))
            start = position = closing.end()
        return "".join([*kept, text[start:]])

    def _blank(self, comment: str) -> str:
        self._searched |= "CorpusSearch" in comment
        return "\n" * comment.count("\n")


def without_markup(text: str) -> str:
    """Less the `*x*` and SGML lines after the first."""
    return _MARKUP_LINE.sub("\n", text)


def _starts_comment(text: str, place: int) -> bool:
    """After a tag the same characters are a word."""
    while place and text[place - 1] in " \t":
        place -= 1
    return text[place - 1 : place] in ("\n", ")") or text[place - 2 : place] in ("*/", "~/")
