"""Reading a tree a line as the EVALB program does: nothing is cleaned and nothing is refused.

The treebank reader cannot serve here, because the report also has figures for malformed lines.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_LEAF = re.compile(r"([^\s)]*)\s+([^\s)]*)\)", re.ASCII)
_LABEL = re.compile(r"[^\s)]*", re.ASCII)
_NOT_STRAY = re.compile(r"[\s)]+", re.ASCII)


class Line(NamedTuple):
    tags: list[str]
    words: list[str]
    labels: list[str]  # of the phrases, in opening order
    starts: list[int]
    ends: list[int]  # -1 for a bracket that never closes
    errors: list[str]  # one for each time that the program would count an error


@lru_cache(maxsize=1 << 17)
def _analyse(piece: str) -> tuple[str, str | None, int, tuple[str, ...]]:
    """The label, word, further closing brackets and errors of what follows an opening bracket."""
    if leaf := _LEAF.match(piece):
        rest = piece[leaf.end() :]
        return leaf[1], leaf[2], rest.count(")"), _stray_errors(rest)
    label = _LABEL.findall(piece)[0]
    rest = piece[len(label) :]
    errors = _stray_errors(rest)
    # One word and then straight away a bracket is only stray text.
    if errors and not rest.startswith(")") and not re.fullmatch(r"\s+[^\s)]+", rest, re.ASCII):
        errors = ("more than two elements in a bracket", *errors)
    return label, None, rest.count(")"), errors


def _stray_errors(text: str) -> tuple[str, ...]:
    return ("text outside a tag",) * len(_NOT_STRAY.sub("", text).encode())


def read_line(text: str) -> Line:
    before, *pieces = text.split("(")
    line = tags, words, labels, starts, ends, errors = Line([], [], [], [], [], [])
    errors += _stray_errors(before)
    extra = before.count(")")
    unclosed: list[int] = []
    for label, word, closes, faults in map(_analyse, pieces):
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
        if faults:
            errors += faults
    if extra != len(unclosed):
        errors += ["unbalanced brackets"] * max(extra - len(unclosed), 1)
    return line
