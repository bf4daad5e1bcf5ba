"""Reading the sentences to parse from files."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING

from treebanks.formats.layouts import PENN_OPENING, holds_trees, word_and_tag
from treebanks.formats.read_records import Record, json_value, read_records
from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import (
    DEFAULT_ENCODING,
    STANDARD_STREAM,
    StrPath,
    input_name,
    list_files,
    open_text,
    plain_suffix,
)
from treebanks.support.progress import log
from treebanks.text.sentence import Origin, Sentence
from treebanks.text.splitting import BLOCK
from treebanks.text.tokeniser import Token, Tokeniser

if TYPE_CHECKING:
    from treebanks.formats.whole_trees import WholeTree

INPUT_KINDS = ("text", "lines", "tokens", "tagged", "trees", "jsonl", "records")
LONGEST_RECORD = 100_000  # characters in a line that is one sentence, and so is held whole

# Only ASCII spaces separate given tokens, since treebanks have words with a no-break space.
_FIELD = re.compile(r"[^ \t\n\r\f\v\ufeff]+")
_ANY_FIELD = re.compile(r"[^\s\ufeff]+")
_NOT_IN_ID = re.compile(r"[^\w./-]+")
_HOLDS_TREES = "holds trees; to parse their words, use `input='trees'`"


def read_sentences(
    source: StrPath | Iterable[StrPath] | None,
    kind: str,
    tokeniser: Tokeniser,
    *,
    encoding: str = DEFAULT_ENCODING,
    sections: str | None = None,
    skip_invalid: bool = False,
    text_field: str | None = None,
    wordless_trees: bool = False,
) -> Iterator[Sentence]:
    """Stream the sentences of files or folders; None or `-` is standard input.

    Offsets count characters: of the file for `text`, where a line ending is one and a byte-order
    mark none; of the line for `lines` and `tokens`; of the text's field for `jsonl` and `records`.
    With `skip_invalid`, a bad tree or record is left out and a bad line counts as a blank one.
    So does a tree with no words, with `wordless_trees`.
    """
    if kind not in INPUT_KINDS:
        raise SynparseError(f"unknown `input` {kind!r}; choose from {', '.join(INPUT_KINDS)}")
    if text_field is not None and kind != "records":
        raise SynparseError("`text_field` needs `input='records'`")
    source = STANDARD_STREAM if source is None else source
    origin_of = partial(_file_origin, source, Counter())
    if kind == "trees":
        from treebanks.formats.whole_trees import read_whole_trees  # loads NumPy

        trees = read_whole_trees(
            source, encoding=encoding, sections=sections, skip_invalid=skip_invalid
        )
        return _tree_sentences(trees, origin_of, wordless_trees)
    if sections is not None:
        raise SynparseError("`sections` needs `input='trees'`")

    def of_file(path: Path) -> Iterator[Sentence]:
        origin = origin_of(path)
        if kind == "records":
            records = read_records(path, text_field, encoding, skip_invalid)
            return record_sentences(records, tokeniser, origin)
        return _numbered(_read_file(path, kind, tokeniser, encoding, skip_invalid), origin)

    return chain.from_iterable(map(of_file, list_files(source)))


def record_sentences(
    records: Iterable[Record], tokeniser: Tokeniser, of_file: Origin
) -> Iterator[Sentence]:
    for line, text, fields in records:
        for number, tokens in enumerate(tokeniser.sentences(text), 1):
            origin = Origin(f"{of_file.id},{line}.{number}", of_file.file, number, fields)
            yield Sentence.from_tokens(tokens, line, source=text, origin=origin)


def _tree_sentences(
    trees: Iterable["WholeTree"], origin_of: Callable[[Path], Origin], wordless_trees: bool
) -> Iterator[Sentence]:
    from treebanks.formats.read_trees import note_wordless

    left_out = 0
    for file, run in groupby(trees, lambda tree: tree.file):
        sentences = (Sentence(t.words, line=t.line, origin=Origin(t.id, old=t)) for t in run)
        for sentence in _numbered(sentences, origin_of(Path(file or ""))):
            if sentence.words or wordless_trees:
                yield sentence
            else:
                left_out += 1
    note_wordless(left_out)


def _file_origin(source: StrPath | Iterable[StrPath], used: Counter[str], path: Path) -> Origin:
    """Its ID is the file's name within the folder that was named, as the corpora write it."""
    named = Path(source) if isinstance(source, str | os.PathLike) else None
    if str(path) == STANDARD_STREAM:
        return Origin("STDIN")
    name = path.relative_to(named).as_posix() if named and named != path else path.name
    suffix = plain_suffix(name)
    stem = name[: name.lower().rindex(suffix)] if suffix else name
    shown = os.fsencode(path).decode(errors="replace")
    used[id := _NOT_IN_ID.sub("_", stem).upper()] += 1
    return Origin(id if used[id] == 1 else f"{id}~{used[id]}", None if named == path else shown)


def _numbered(sentences: Iterable[Sentence], of_file: Origin) -> Iterator[Sentence]:
    number = 0
    for sentence in sentences:
        origin = sentence.origin._replace(file=of_file.file)
        if sentence.words:
            number += 1
            origin = origin._replace(id=origin.id or f"{of_file.id},.{number}", number=number)
        yield replace(sentence, origin=origin)


def _read_file(
    path: Path, kind: str, tokeniser: Tokeniser, encoding: str, skip_invalid: bool
) -> Iterator[Sentence]:
    name = input_name(path)
    if holds_trees(path, encoding):
        raise SynparseError(f"{name}: {_HOLDS_TREES}")
    with open_text(path, encoding) as stream:
        pieces = _checked_pieces(stream, name, BLOCK if kind == "text" else LONGEST_RECORD + 1)
        if kind == "text":
            yield from _running_text(pieces, tokeniser, stream.isatty())
            return
        lines = enumerate(_line_starts(pieces), 1)
        records = _tagged_records(lines) if kind == "tagged" else lines
        for number, record in records:
            try:
                yield _sentence(record, number, kind, tokeniser)
            except (SynparseError, TypeError) as cause:
                error = error_at(name, number, str(cause))
                if not skip_invalid:
                    raise error from cause
                log.warning(f"Left out an invalid sentence: {error}")
                yield Sentence([], line=number)


def _checked_pieces(stream: IO[str], name: object, longest: int) -> Iterator[str]:
    """Lines, or parts of them, unless they are plainly not sentences."""
    for index, piece in enumerate(iter(partial(stream.readline, longest), "")):
        if "\0" in piece:
            raise SynparseError(f"{name}: has zero bytes; if it is text, name its `encoding`")
        if index == 0 and PENN_OPENING.match(piece):
            raise SynparseError(f"{name}: {_HOLDS_TREES}")
        yield piece


def _line_starts(pieces: Iterator[str]) -> Iterator[str]:
    """Each line's first piece. The rest is read only if the caller goes on to the next line."""
    for piece in pieces:
        yield piece
        while piece and not piece.endswith("\n"):
            piece = next(pieces, "")


def _sentence(record: str, number: int, kind: str, tokeniser: Tokeniser) -> Sentence:
    if len(record.removesuffix("\n")) > LONGEST_RECORD:
        raise SynparseError(
            f"a sentence may have {LONGEST_RECORD:,} characters, and this has more; "
            "give one sentence at a time, or running text with `input='text'`"
        )
    if kind == "tagged":
        return _tagged_line(record, number)
    if kind == "jsonl":
        return _json_line(record, number, tokeniser)
    tokens = _fields(record) if kind == "tokens" else tokeniser.tokens(record)
    return Sentence.from_tokens(tokens, number, source=record)


def _running_text(pieces: Iterable[str], tokeniser: Tokeniser, typed: bool) -> Iterator[Sentence]:
    """Holds at most a few blocks. A block's last sentence waits, since it may go on."""
    held, shift, line = "", 0, 1
    for piece in chain(pieces, [""]):
        blank_line = piece.isspace() and held.endswith("\n") and "\n" in piece
        paragraph_ends = blank_line or not piece or typed  # a person waits for each line's trees
        held += piece
        if not paragraph_ends and len(held) < 2 * BLOCK:
            continue
        sentences = list(tokeniser.sentences(held))
        done = len(held) if paragraph_ends or not sentences else sentences.pop()[0].start
        if len(held) - done >= 2 * BLOCK:  # it has no end in sight
            sentences, done = list(tokeniser.sentences(held)), len(held)
        counted = 0
        for tokens in sentences:
            line += held.count("\n", counted, tokens[0].start)
            counted = tokens[0].start
            yield Sentence.from_tokens(tokens, line, shift, source=held)
        line += held.count("\n", counted, done)
        # What waits keeps its column, since a line's length tells whether it was wrapped.
        column = min(done - held.rfind("\n", 0, done) - 1, 200)
        held, shift = " " * column + held[done:], shift + done - column


def _fields(line: str) -> list[Token]:
    found = [Token(m[0], *m.span()) for m in _FIELD.finditer(line) if not m[0].isspace()]
    pasted_or_typed_in_chinese = len(found) == 1 and (len(line.split()) > 2 or "\u3000" in line)
    if pasted_or_typed_in_chinese:
        return [Token(match[0], *match.span()) for match in _ANY_FIELD.finditer(line)]
    return found


def _tagged_records(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A sentence at a time as word/TAG. A file may instead have a word, tab and tag per line."""
    blank = []
    for first in lines:
        if len(first[1]) > LONGEST_RECORD or _fields(first[1]):
            break
        blank.append(first)
    else:
        yield from blank
        return
    columns = [token.text for token in _fields(first[1])]
    if "\t" not in first[1].strip() or all(map(word_and_tag, columns)):
        yield from chain(blank, [first], lines)
        return
    for has_text, run in groupby(chain([first], lines), lambda row: not row[1].isspace()):
        if has_text:
            number, row = next(run)
            record = _slashed(row)
            while len(record) <= LONGEST_RECORD and (following := next(run, None)):
                record += " " + _slashed(following[1])
            yield number, record


def _slashed(row: str) -> str:
    if len(row) > LONGEST_RECORD:  # only its start was read, which must not pass for all of it
        return row
    columns = [token.text for token in _fields(row)]
    # Any other row keeps no slash, so that it is reported like a word without its tag.
    return "/".join(columns) if len(columns) == 2 else "|".join(columns).replace("/", "|")


def _tagged_line(line: str, number: int) -> Sentence:
    words, tags = [], []
    for token in _fields(line):
        if not (pair := word_and_tag(token.text)):
            raise SynparseError(
                f"expected word/TAG, or a word, a tab and a tag a line, not {token.text[:60]!r}"
            )
        words.append(pair[0])
        tags.append(pair[1])
    return Sentence(words, tags or None, line=number)


def _json_line(line: str, number: int, tokeniser: Tokeniser) -> Sentence:
    if line.isspace():
        return Sentence([], line=number)
    record = json_value(line)
    if not isinstance(record, dict):
        record = {"text" if isinstance(record, str) else "tokens": record}
    used = ("text", "tags", "tokens") if record.get("tokens") is None else ("tokens", "tags")
    origin = Origin(record={key: record[key] for key in record if key not in used})
    if record.get("tokens") is not None:
        return Sentence(record["tokens"], record.get("tags"), line=number, origin=origin)
    if not isinstance(record.get("text"), str):
        raise SynparseError('expected "text" with a string or "tokens" with a list')
    if record.get("tags") is not None:
        raise SynparseError('"tags" need "tokens"')
    text = record["text"]
    return Sentence.from_tokens(tokeniser.tokens(text), number, source=text, origin=origin)
