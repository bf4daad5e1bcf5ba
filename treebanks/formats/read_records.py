"""Reading documents with their own fields: JSON lines, CSV, TSV, or dictionaries in memory."""

import csv
import json
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, cast

from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import input_name, open_text, plain_suffix
from treebanks.support.progress import log

LONGEST_DOCUMENT = 50_000_000  # characters in a record, which is held whole

_MOST_IN_DOUBT = 1000  # records read before one shows which field has the text
_MARK = "\ufeff"  # of byte order, which joined files have at the start of each
_SEPARATORS = ",\t;|"
_EXCEL_SEPARATOR = re.compile(r"sep=([,\t;|])\s*")
_QUOTED = re.compile(r'"[^"]*"')
_ID_FIELD = re.compile(r"(.*[\W_])?(id|ID|Id)|.*[a-z]I[dD]")
_FIELD_NAME = re.compile(r"[^\W\d][\w-]*")
_BAD_QUOTE = 'a field opens with " and does not end with one; inside a field, write it ""'

type _Lines = Iterator[tuple[int, str]]
type _Rows = Iterator[tuple[int, Mapping[str, Any]]]
type _Refuse = Callable[[int, str], None]  # told of a malformed record's line and fault


class Record(NamedTuple):
    line: int  # where it starts in its file, or its place among records in memory; from 1
    text: str
    fields: dict[str, Any]  # all but the text


def read_records(
    path: Path, text_field: str | None, encoding: str, skip_invalid: bool
) -> Iterator[Record]:
    """Stream the records of a file that have text."""
    name = input_name(path)

    def refuse(line: int, cause: str) -> None:
        _refuse(error_at(name, line, cause), skip_invalid)

    with open_text(path, encoding) as stream:
        cast(Any, stream).reconfigure(newline="")  # offsets count a field's own line endings
        lines = _checked(iter(partial(stream.readline, LONGEST_DOCUMENT), ""), name)
        if (first := next((each for each in lines if each[1].strip()), None)) is None:
            return
        lines, suffix = chain([first], lines), plain_suffix(path)
        rows: _Rows
        if re.match(r'\s*\[\s*($|[{"\]])', first[1]):
            cause = "a JSON array; write an object a line, as `jq -c '.[]'` does"
            raise error_at(name, first[0], cause)
        if first[1].lstrip(f" \t{_MARK}").startswith("{") or suffix in (
            ".jsonl",
            ".ndjson",
            ".json",
        ):
            rows = _json_rows(lines, refuse)
        elif declared := _EXCEL_SEPARATOR.fullmatch(first[1]):
            next(lines)
            rows = _RecordTable(lines, declared[1], name).rows(text_field, refuse)
        else:
            rows = _RecordTable(lines, _separator(first[1], suffix), name).rows(text_field, refuse)
        yield from _with_text(rows, text_field, name, refuse)


def given_records(
    records: Iterable[Any], text_field: str | None, skip_invalid: bool
) -> Iterator[Record]:
    """Like `read_records`, for dictionaries."""

    def rows() -> _Rows:
        for place, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                raise TypeError(f"at index {place - 1}: {type(record).__name__} is not a dict")
            yield place, record

    def refuse(place: int, cause: str) -> None:
        _refuse(SynparseError(f"at index {place - 1}: {cause}"), skip_invalid)

    return _with_text(rows(), text_field, "the records", refuse)


def json_value(line: str) -> Any:
    try:
        value = json.loads(line)
        if "\\u" in line:
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError as error:
        raise SynparseError("a \\u escape is half of a surrogate pair") from error
    except (ValueError, RecursionError) as error:
        raise SynparseError(f"not one JSON value ({getattr(error, 'msg', error)})") from error
    return value


def _refuse(error: SynparseError, skip_invalid: bool) -> None:
    if not skip_invalid:
        raise error
    log.warning(f"Left out an invalid record: {error}")


def _checked(lines: Iterable[str], name: str) -> _Lines:
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise error_at(name, number, "has zero bytes; if it is text, name its `encoding`")
        if len(line) == LONGEST_DOCUMENT:
            raise error_at(name, number, f"a record must be under {LONGEST_DOCUMENT:,} characters")
        yield number, line


def _separator(header: str, suffix: str) -> str:
    """A field's name may have commas, but no tab. A single column goes by its file's name."""
    bare = _QUOTED.sub("", header)
    if "\t" in bare.strip() or (suffix == ".tsv" and set(bare).isdisjoint(_SEPARATORS)):
        return "\t"
    return max(_SEPARATORS, key=bare.count)


def _json_rows(lines: _Lines, refuse: _Refuse) -> _Rows:
    for number, written in lines:
        if not (line := written.removeprefix(_MARK)).strip():
            continue
        try:
            row = json_value(line)
        except SynparseError as error:
            refuse(number, f"{error}; each line must hold a whole record")
            continue
        if isinstance(row, dict):
            yield number, row
        else:
            refuse(number, 'expected an object, such as {"id": 1, "text": "Owls hunt."}')


class _RecordTable:
    """The rows under a header. A quote that never closes spoils only its own line."""

    def __init__(self, lines: _Lines, separator: str, name: str) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
        self._lines, self._separator, self._name = lines, separator, name
        self._header_line, header = next(lines, (1, "text"))
        self._again = deque([(self._header_line, header)])  # lines to read before any more
        self._taken: list[tuple[int, str]] = []  # by the latest row
        self._spaced = separator != "\t" and f"{separator} " in header
        self._tabs = header.count("\t") if separator == "\t" else None

    def rows(self, text_field: str | None, refuse: _Refuse) -> _Rows:
        header = self._cells()
        if header is None:
            raise error_at(self._name, self._header_line, _BAD_QUOTE)
        names = self._names(header)
        width = len(names)
        if text_field not in (None, *names):
            raise error_at(self._name, self._header_line, _lacking(text_field, names))
        while (cells := self._cells()) is not None or self._taken:
            number = self._taken[0][0]
            if cells is None:
                refuse(number, _BAD_QUOTE)
            elif not "".join(cells).strip() or (width > 1 and cells == header):
                continue  # joined files repeat their header
            elif len(cells) < width or any(cells[width:]):
                refuse(number, self._misfit(len(cells), names))
            else:
                yield number, dict(zip(names, cells, strict=False))

    def _names(self, header: list[str]) -> list[str]:
        """A column without a name, such as the index that pandas writes, gets its number."""
        last = max((place for place, cell in enumerate(header, 1) if cell.strip()), default=0)
        names = [cell.strip() or f"column {n}" for n, cell in enumerate(header[:last], 1)]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise error_at(self._name, self._header_line, f"two columns are named {repeated[0]!r}")
        return names

    def _misfit(self, count: int, names: list[str]) -> str:
        cause = f"{count} field{'s' * (count > 1)}, but line {self._header_line} names {len(names)}"
        advice = "remove any title above the header, and quote each field that has"
        return f"{cause} ({_listed(names)}); {advice} {self._separator!r} or a line break"

    def _cells(self) -> list[str] | None:
        """The next row; None if its quotes are wrong, or if no line is left to take."""
        self._taken = []
        reader = csv.reader(
            self._feed(), delimiter=self._separator, skipinitialspace=self._spaced, strict=True
        )
        try:
            cells = next(reader, None)
        except csv.Error:
            cells = None
        if not self._taken or (cells is not None and len(self._taken) == 1):
            return cells
        # Many programs write TSV with no quoting, so that a text may simply start with a quote.
        whole = [line.count("\t") == self._tabs for _, line in self._taken[:2]]
        unquoted = whole[0] if cells is None else all(whole) and bool(self._tabs)
        if cells is None or unquoted:
            self._again.extendleft(reversed(self._taken[1:]))
        return self._taken[0][1].rstrip("\r\n").split("\t") if unquoted else cells

    def _feed(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else next(self._lines, None):
            self._taken.append(line)
            yield line[1] if len(self._taken) > 1 else line[1].removeprefix(_MARK)


def _with_text(rows: _Rows, text_field: str | None, name: str, refuse: _Refuse) -> Iterator[Record]:
    choice = _TextField(text_field, name)
    total = textless = 0
    for line, row in rows:
        total += 1
        field = choice.of(row)
        text = None if field is None else row.get(field)
        if isinstance(text, str) and text.strip():
            yield Record(line, text, {key: value for key, value in row.items() if key != field})
        elif text is None or isinstance(text, str) or (isinstance(text, float) and text != text):
            textless += 1  # pandas has NaN for a missing text
        else:
            refuse(line, f"the field {field!r} holds {str(text)[:40]}, which is not a string")
    choice.check()
    if textless:
        verb = "has" if textless == 1 else "have"
        log.warning(f"{name}: {textless:,} of {total:,} records {verb} no text.")


class _TextField:
    """The field that was named, or is called `text`, or else is the only string but for IDs.

    The first records may lack it. So a doubt waits for more, and each must bear out a guess.
    """

    def __init__(self, named: str | None, source: str) -> None:
        self._field, self._source = named, source
        self._met = self._guessed = False
        self._names: dict[str, None] = {}  # of all fields, and of the candidates, so far
        self._strings: dict[str, None] = {}
        self._waited = 0

    def of(self, row: Mapping[str, Any]) -> str | None:
        if self._met and not self._guessed:
            return self._field
        self._names |= dict.fromkeys(row)
        if self._field is None or self._guessed:
            self._choose(row)
        self._met |= self._field in row
        self._waited += self._field is None
        if self._waited > _MOST_IN_DOUBT:
            self.check()
        return self._field

    def check(self) -> None:
        if self._names and not self._met:
            raise self._error()

    def _choose(self, row: Mapping[str, Any]) -> None:
        strings = (key for key, value in row.items() if isinstance(value, str))
        self._strings |= dict.fromkeys(key for key in strings if not _ID_FIELD.fullmatch(str(key)))
        called = [key for key in row if str(key).casefold() == "text"]
        if self._guessed:
            if len(self._strings) > 1:
                self._field = None
                raise self._error()
        elif len(called) == 1 or "text" in called:
            self._field = max(called)  # lower case comes last
        # A sentence is no name: that file has no header.
        elif len(self._strings) == 1 and _FIELD_NAME.fullmatch(str(only := min(self._strings))):
            self._field, self._guessed = only, True
            log.info(f"{self._source}: taking the field {only!r} for the text.")

    def _error(self) -> SynparseError:
        return SynparseError(f"{self._source}: {_lacking(self._field, self._names)}")


def _lacking(field: str | None, names: Iterable[str]) -> str:
    cause = "which field has the text?" if field is None else f"no field is named {field!r}."
    return (
        f"{cause} Choose with `text_field` from {_listed(names)}. "
        "A table's first line must name its fields"
    )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(str(name)[:40]) for name in names)
