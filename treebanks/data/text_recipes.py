"""From the makers' files to plain English text, a sentence or paragraph a line."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from treebanks.support.files import open_text, write_text

Extractor = Callable[[IO[str]], Iterable[str]]

_NUMBERED_STEP = re.compile(r"^ *\d+\. +(.+(?:\n *(?!\d+\. |[-*#]+ )\S.*)*)", re.MULTILINE)
_MARKDOWN = re.compile(r"!\[.*?\]\(.*?\)|\]\(.*?\)|[\[*_`]")
_WIKINEWS_MARKUP = re.compile(r"\(\(.*?\)\)|-?Article last amended.*")  # speakers and notices


def _steps(stream: IO[str]) -> Iterator[str]:
    return (_MARKDOWN.sub("", step) for step in _NUMBERED_STEP.findall(stream.read()))


def _articles(stream: IO[str]) -> Iterator[str]:
    for row in csv.DictReader(stream):
        yield from _WIKINEWS_MARKUP.sub("", row["text"]).splitlines()


EXTRACTORS: dict[str, Extractor] = {
    "lines": lambda stream: stream,
    "clinc": lambda stream: (text for part in json.load(stream).values() for text, _ in part),
    "questions": lambda stream: (pair["original"] for pair in json.load(stream).values()),
    "turns": lambda stream: (
        turn["utterance"] for dialogue in json.load(stream) for turn in dialogue["turns"]
    ),
    "steps": _steps,
    "headlines": lambda stream: (row["title"] for row in csv.DictReader(stream)),
    "articles": _articles,
}


def write_lines(extract: Extractor, downloads: dict[str, list[Path]], target: Path) -> None:
    """Each text that `extract` finds, once, in the makers' order."""
    lines: list[str] = []
    for path in downloads["texts"]:
        with open_text(path) as source:
            lines += (" ".join(text.split()) for text in extract(source))
    with write_text(target) as stream:
        stream.writelines(f"{line}\n" for line in dict.fromkeys(lines) if line)
