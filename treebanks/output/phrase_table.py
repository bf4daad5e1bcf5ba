"""Parses as CSV, with a row for each phrase."""

import csv
from collections.abc import Callable, Iterable
from itertools import chain
from typing import IO, Any

from treebanks.output.json_values import rounded, to_json
from treebanks.output.phrases import find_phrases
from treebanks.support.spreadsheets import safe_cell
from treebanks.text.sentence import Origin, Parse

_COLUMNS = ("line", "sentence", "label", "text", "start_char", "end_char", "confidence", "head")
_OTHERS = "other_fields"  # the header is written before we know what later records have
_OURS = {"file", *_COLUMNS, "empty", _OTHERS}


def write_phrase_table(
    parses: Iterable[Parse], stream: IO[str], accepts: Callable[[str], bool], empties: bool
) -> None:
    parses = (parse for parse in parses if parse.tree is not None)
    first = next(parses, None)
    origin = first.sentence.origin if first else Origin()
    fields = list(origin.record or ())
    places = ["file"] * bool(origin.file) + ["id"] * bool(origin.old)
    columns = [*places, *_renamed(fields), *_COLUMNS, *["empty"] * empties]
    has_others = origin.record is not None
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*map(safe_cell, columns), *[_OTHERS] * has_others])
    for parse in chain([first] if first else [], parses):
        assert parse.tree is not None
        sentence, record = parse.sentence, dict(parse.sentence.origin.record or {})
        before = [getattr(sentence.origin, name) for name in places]
        before += [record.pop(field, None) for field in fields]
        before = [*map(_cell, before), sentence.line, sentence.origin.number]
        after = [_cell(record or None)] * has_others
        for phrase in find_phrases(parse.tree, sentence)[1:]:
            if accepts(phrase.label):
                label, text, start, end, confidence, head = phrase[:6]
                cells = [label, text, start, end, rounded(confidence), head]
                writer.writerow([*before, *map(_cell, cells + [phrase.empty] * empties), *after])
        stream.flush()


def _renamed(fields: list[str]) -> list[str]:
    """A record's `label` is not its phrase's, nor is `Label` in a database that ignores case."""
    names: list[str] = []
    for field in fields:
        name = field
        while name.lower() in _OURS or name in names or (name != field and name in fields):
            name = f"record_{name}"
        names.append(name)
    return names


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return safe_cell(value)
    if isinstance(value, bool | list | dict):
        return to_json(value)
    return value if value == value else None  # NaN
