"""Reading word benchmarks as people find them."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile

from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import DEFAULT_ENCODING, StrPath, open_text

_COLUMN_NAME = re.compile(r"word[ _]?[1-4]?|target|answer|type|category|class|label", re.IGNORECASE)
_LEMMA = re.compile(".+-[nvj]")  # MEN's other form: sun-n

Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass(frozen=True)
class Item:
    words: tuple[str, ...]  # two, four or one, by the kind of benchmark
    rating: float = 0.0  # of a similarity
    group: str = ""  # a word's category, or an analogy's section


@dataclass(frozen=True)
class Benchmark:
    name: str
    kind: str  # similarity, analogy or categorisation
    items: list[Item]


def read_benchmark(path: StrPath, kind: str, *, encoding: str = DEFAULT_ENCODING) -> Benchmark:
    """A benchmark of the user's own, with cells split by tabs, semicolons, commas or spaces."""
    if kind not in _READERS:
        raise SynparseError(
            f"unknown kind of benchmark {kind!r}; choose from {', '.join(_READERS)}"
        )
    items = _READERS[kind](_read_rows(path, encoding), path)
    if not items:
        raise SynparseError(f"{path}: no rows of {_LAYOUTS[kind]}")
    return Benchmark(str(path), kind, items)


def _read_rows(path: StrPath, encoding: str) -> list[Row]:
    """The rows that are neither empty nor comments, less a column of row numbers."""
    with open_text(path, encoding) as stream:
        lines = [
            (number, unicodedata.normalize("NFC", line.rstrip("\n")))
            for number, line in enumerate(stream, 1)
            if line.strip() and line.split(maxsplit=1)[0].strip("#")
        ]
    data = [line for _, line in lines if not line.startswith(": ")]
    separator = next(
        (s for s in "\t;," if sum(s in line.strip() for line in data) > len(data) / 2), ""
    )
    rows = []
    for number, line in lines:
        if "\0" in line:
            raise error_at(path, number, "it has zero bytes; if it is text, name its `encoding`")
        try:
            cells = (
                next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if separator
                else line.split()
            )
        except csv.Error as error:
            raise error_at(path, number, str(error)) from error
        if any(cells := [cell.strip() for cell in cells]):
            rows.append((number, cells))
    if sum(cells[0].isdecimal() for _, cells in rows) > len(rows) / 2 and any(
        not cells[0] for _, cells in rows[:5]
    ):
        return [(number, cells[1:]) for number, cells in rows if any(cells[1:])]
    return rows


def _rating(cell: str) -> float | None:
    try:
        rating = float(cell.replace(",", "."))
    except ValueError:
        return None
    return rating if math.isfinite(rating) else None


def _rating_column(cells: list[str]) -> int | None:
    return next((n for n in range(2, len(cells)) if _rating(cells[n]) is not None), None)


def _with_ratings_last(rows: list[Row]) -> list[Row]:
    """Of three columns, the only one with numbers holds the ratings, wherever it stands."""
    numeric = {n for _, cells in rows for n, cell in enumerate(cells) if _rating(cell) is not None}
    if len(numeric) != 1 or (place := numeric.pop()) > 1:
        return rows
    return [(n, [*c[:place], *c[place + 1 :], c[place]] if len(c) == 3 else c) for n, c in rows]


def _names_a_rating(cells: list[str]) -> bool:
    return any(cell.lower() not in ("", "nan", "inf", "na", "n/a") for cell in cells[2:])


def _similarities(rows: list[Row], path: StrPath) -> list[Item]:
    """The rating is the first number after the two words."""
    rows = list(dropwhile(lambda row: not all(row[1][:2]) or len(row[1]) < 2, rows))  # titles
    rows = _with_ratings_last(rows)
    if rows and _rating_column(rows[0][1]) is None and _names_a_rating(rows[0][1]):
        del rows[0]
    column = _rating_column(rows[0][1]) if rows else None
    items = []
    for number, cells in rows:
        rating = _rating(cells[column]) if column and column < len(cells) else None
        if rating is None or not all(cells[:2]):
            raise _bad_row(path, number, cells, "similarity")
        items.append(Item(tuple(cells[:2]), rating))
    if all(_LEMMA.fullmatch(word) for item in items for word in item.words):
        return [replace(item, words=tuple(word[:-2] for word in item.words)) for item in items]
    return items


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The column names in lower case, if there are any, and the rows below them."""
    for place, (_, cells) in enumerate(rows[:5]):
        if sum(bool(_COLUMN_NAME.fullmatch(cell)) for cell in cells) >= 2 and (
            len(cells) < 4 or any(cell[-1:].isdigit() for cell in cells)
        ):
            return [cell.lower() for cell in cells], rows[place + 1 :]
    return [], rows


def _analogies(rows: list[Row], path: StrPath) -> list[Item]:
    header, rows = _split_header(rows)
    named = {name: n for n, name in enumerate(header) if name.startswith("word")}
    columns = [named[name] for name in sorted(named)]
    columns += [n for n, name in enumerate(header) if name in ("target", "answer")]
    items, section = [], ""
    for number, cells in rows:
        if cells[0] == ":" or cells[0].startswith(": "):
            section = " ".join(cells)[1:].strip()
            continue
        words = [cells[n] for n in columns or range(4) if n < len(cells)]
        if len(words) != 4 or not all(words) or (not header and any(cells[4:])):
            raise _bad_row(path, number, cells, "analogy")
        items.append(Item(tuple(words), group=section))
    return items


def _categories(rows: list[Row], path: StrPath) -> list[Item]:
    header, rows = _split_header(rows)
    word = header.index("word") if "word" in header else 1
    named = [n for n, name in enumerate(header) if n != word and _COLUMN_NAME.fullmatch(name)]
    category = named[0] if named else 0
    items = []
    groups: dict[str, str] = {}  # each category's first spelling
    for number, cells in rows:
        if (
            len(cells) <= max(word, category)
            or not cells[category]
            or (not header and any(cells[2:]))
        ):
            raise _bad_row(path, number, cells, "categorisation")
        if cells[word]:  # the usual copies end each category with a row that has no word
            name = unicodedata.normalize("NFKC", cells[category]).casefold().rstrip(".")
            items.append(Item((cells[word],), group=groups.setdefault(name, cells[category])))
    if len({item.group for item in items}) == len(items) > 2:
        raise SynparseError(f"{path}: no two words share a category; the category must come first")
    return items


def _bad_row(path: StrPath, number: int, cells: list[str], kind: str) -> SynparseError:
    return error_at(path, number, f"expected {_LAYOUTS[kind]}, not {str(cells)[:100]}")


_LAYOUTS = {
    "similarity": "two words and a rating",
    "analogy": "four words",
    "categorisation": "a category and a word",
}
_READERS: dict[str, Callable[[list[Row], StrPath], list[Item]]] = {
    "similarity": _similarities,
    "analogy": _analogies,
    "categorisation": _categories,
}
