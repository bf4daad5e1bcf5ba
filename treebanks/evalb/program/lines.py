"""Reading one tree per line as the EVALB program does: nothing is cleaned and nothing is refused.

The treebank reader cannot serve here, because the report also has figures for malformed lines.
"""

import re
import string
from functools import lru_cache
from typing import NamedTuple

STRAY_TEXT = "text that is not a word under a tag"  # the program never gets past this error

_PIECE = re.compile(r"([^\s)]*)(?:\s+([^\s)]*)\))?([\s)]*)", re.ASCII)


class Line(NamedTuple):
    tags: list[str]
    words: list[str]
    labels: list[str]  # of the phrases, in opening order
    starts: list[int]
    ends: list[int]  # -1 for a bracket that never closes
    errors: list[str]  # one for each time that the program would count an error


@lru_cache(maxsize=1 << 17)
def _analyse(piece: str) -> tuple[str, str | None, int, bool]:
    """What follows an opening bracket: label, word, phrases closed, and whether text is left."""
    match = _PIECE.match(piece)
    assert match, "every part of the pattern is optional"
    return match[1], match[2], match[3].count(")"), match.end() < len(piece)


def read_line(text: str) -> Line:
    before, *pieces = text.split("(")
    line = tags, words, labels, starts, ends, errors = Line([], [], [], [], [], [])
    stray = bool(before.strip(string.whitespace + ")"))
    extra = before.count(")")
    unclosed: list[int] = []
    for label, word, closes, text_left in map(_analyse, pieces):
        if word is None:
            unclosed.append(len(labels))
            labels.append(label)
            starts.append(len(words))
            ends.append(-1)
        else:
            tags.append(label)
            words.append(word)
        while closes:
            closes -= 1
            if unclosed:
                ends[unclosed.pop()] = len(words)
            else:
                extra += 1
        if text_left:
            stray = True
    if stray:
        errors.append(STRAY_TEXT)
    if extra != len(unclosed):
        errors += ["unbalanced brackets"] * max(extra - len(unclosed), 1)
    return line
