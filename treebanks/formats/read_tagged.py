"""Words and their tags, from treebanks, BNC XML, CoNLL-U and `word/TAG` text."""

import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any, cast
from xml.etree import ElementTree

from treebanks.formats.layouts import WORD_IN_A_PHRASE, word_and_tag
from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import (
    DEFAULT_ENCODING,
    StrPath,
    list_files,
    open_bytes,
    open_text,
    plain_suffix,
)
from treebanks.support.progress import log, task

Tagged = tuple[str, str]  # a word and its tag
# Paths, trees, sentences of (word, tag) pairs, a table of word -> tag, or `count_tags`'s result.
TagSource = StrPath | Iterable[Any] | Mapping[str, str] | Mapping[Tagged, int]

_CONLLU_COLUMNS = 10
_CONLLU_ROW = re.compile(r"^1(-\d+)?(\t[^\t\n]*){9}", re.MULTILINE)
_BNC = re.compile(r"<bncDoc|\sc5=")
_BNC_TOKENS = ("w", "c")  # words and punctuation
_SLASHED = re.compile(r"(?!.*://)[^/].*/.+")  # not an address or a full path
_MARKUP = re.compile(r"[][]|=====+")  # the Penn Treebank's noun chunks and dividers
_EXPECTED = "expected a treebank, BNC XML, CoNLL-U or word/TAG text"
_BROWN_MARKS = re.compile("(?<=.)(-(TL|HL|NC))+$")  # in a title, in a headline, cited


def count_tags(
    source: TagSource, *, format: str | None = None, encoding: str = DEFAULT_ENCODING
) -> Counter[Tagged]:
    """How often each word has each tag. `format` is one of `FORMATS`; by default files show it."""
    if format is not None and format not in FORMATS:
        raise SynparseError(f"unknown tag format {format!r}; choose from {', '.join(FORMATS)}")
    counts: Counter[Tagged] = Counter()
    if isinstance(source, Mapping):
        for key, value in source.items():
            pair, count = ((key, value), 1) if isinstance(key, str) else (key, value)
            counts[pair] = count  # type: ignore[index, assignment]
    else:
        items = [source] if isinstance(source, str | os.PathLike) else source
        # Trees go together, since one alone does not show its treebank's conventions.
        for are_trees, run in groupby(items, lambda item: hasattr(item, "label")):
            if are_trees:
                counts.update(_read_treebank(run, encoding))
            for item in () if are_trees else run:
                counts.update(_tokens(item, format, encoding))
    if not counts:
        named = source if isinstance(source, str | os.PathLike) else "`tags`"
        raise SynparseError(f"{named}: no tagged words found")
    return counts


def _tokens(item: Any, format: str | None, encoding: str) -> Iterable[Tagged]:
    if isinstance(item, str | os.PathLike):
        return _read_path(Path(item), format, encoding)
    is_pair = isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str)
    return ((word, _plain_tag(tag)) for word, tag in ([item] if is_pair else item))


@lru_cache(maxsize=1024)
def _plain_tag(tag: str) -> str:
    return _BROWN_MARKS.sub("", tag.upper())


def _read_path(path: Path, format: str | None, encoding: str) -> Iterator[Tagged]:
    if path.is_dir():
        files = list_files(path)
        named = ((str(file), file) for file in files)
        yield from _read_collection(path, named, len(files), format, encoding)
    elif path.is_file() and _is_archive(path):
        with closing(_members(path)) as members:
            yield from _read_collection(path, members, None, format, encoding)
    else:
        list_files(path)
        if not (chosen := format or _format_of(path, encoding)):
            raise SynparseError(f"{path}: no tags found; {_EXPECTED}")
        yield from _READERS[chosen](path, encoding)


def _read_collection(
    path: Path,
    files: Iterable[tuple[str, Path]],
    count: int | None,
    format: str | None,
    encoding: str,
) -> Iterator[Tagged]:
    """The tagged files of a folder or archive, each given with its name for messages."""
    others, treebank, has_tags = [], [], False
    with task("Reading tags", count) as advance:
        for name, file in files:
            try:
                found = _format_among_others(file, encoding)
                has_tags |= found is not None
                if found is None:
                    others.append(file.name)
                elif (format or found) == "treebank" and path.is_dir():
                    treebank.append(file)
                else:
                    yield from _READERS[format or found](file, encoding)
            except SynparseError as error:
                raise SynparseError(str(error).replace(str(file), name)) from error
            advance(1)
    yield from _read_treebank(treebank, encoding)
    if not has_tags:
        raise SynparseError(f"{path}: no file in it has tags; {_EXPECTED}, in the `encoding` given")
    if others:
        listed = ", ".join(others[:5]) + ", …" * (len(others) > 5)
        log.info(f"Left out {len(others):,} file{'s' * (len(others) > 1)} with no tags: {listed}.")


def _is_archive(path: Path) -> bool:
    return plain_suffix(path) in (".tar", ".tgz")


def _members(path: Path) -> Generator[tuple[str, Path]]:
    """Each visible file in turn, as a scratch copy. The archive's own paths are never written."""
    try:
        with TemporaryDirectory() as folder, tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                is_hidden = not name.name or any(part.startswith(".") for part in name.parts)
                if member.isfile() and not is_hidden:
                    copy = Path(folder, name.name)
                    with copy.open("wb") as stream:
                        shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), stream)
                    yield f"{path}/{name}", copy
                    copy.unlink()
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise SynparseError(f"{path}: cannot unpack it; is it whole?") from error


def _format_among_others(path: Path, encoding: str) -> str | None:
    """None for what lies beside a corpus: paperwork that may quote it, statistics, pictures."""
    from treebanks.formats.read_trees import PAPERWORK

    if PAPERWORK.match(path.name) or _is_archive(path):
        return None
    if plain_suffix(path) == ".xml":
        return "bnc" if _BNC.search(_head(path, encoding, "replace")) else None
    return _format_of(path, encoding, "replace")


def _head(path: Path, encoding: str, errors: str) -> str:
    with open_text(path, encoding) as stream:
        cast(io.TextIOWrapper, stream).reconfigure(errors=errors)
        return stream.read(1 << 14)


def _format_of(path: Path, encoding: str, errors: str = "strict") -> str | None:
    if plain_suffix(path) == ".xml":
        return "bnc"
    if plain_suffix(path) == ".conllu":
        return "conllu"
    if not path.is_file():  # a pipe can be read only once
        return "treebank"
    head = _head(path, encoding, errors)
    if "\0" in head:  # not text
        return None
    if _CONLLU_ROW.search(head):
        return "conllu"
    tokens = [token for token in head.split() if not _MARKUP.fullmatch(token)]
    if sum(bool(_SLASHED.match(token)) for token in tokens) > len(tokens) / 2:
        return "slash"
    return "treebank" if WORD_IN_A_PHRASE.search(head) else None


def _read_treebank(source: Any, encoding: str) -> Iterator[Tagged]:
    from treebanks.formats.read_trees import read_trees

    for tree in read_trees(source, encoding=encoding):
        yield from tree.tagged()


def bnc_sentences(path: Path) -> Iterator[str]:
    """Each sentence of a BNC file, with spaces between its tokens."""
    for sentence in _bnc_elements(path, ("s",)):
        tokens = ("".join(each.itertext()) for each in sentence.iter() if each.tag in _BNC_TOKENS)
        yield " ".join(" ".join(tokens).split())


def _read_bnc(path: Path, _encoding: str) -> Iterator[Tagged]:
    """A multi-word unit counts as its words; a word with an ambiguity tag is left out."""
    for token in _bnc_elements(path, _BNC_TOKENS):
        text = "".join(token.itertext()) if len(token) else token.text or ""
        if (word := text.strip()) and (tag := token.get("c5")) and "-" not in tag:
            yield _composed(word), tag


def _bnc_elements(path: Path, wanted: tuple[str, ...]) -> Iterator[ElementTree.Element]:
    with open_bytes(path) as stream:  # XML names its own encoding
        try:
            for _, element in ElementTree.iterparse(stream):
                if element.tag in wanted:
                    yield element
                if element.tag == "s":
                    element.clear()
        except ElementTree.ParseError as error:
            raise error_at(path, error.position[0], f"not well-formed XML ({error})") from error


def _read_conllu(column: int, path: Path, encoding: str) -> Iterator[Tagged]:
    with open_text(path, encoding) as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace() or line.startswith("#"):
                continue
            fields = _composed(line).strip().split("\t")
            if len(fields) < _CONLLU_COLUMNS:
                cause = f"CoNLL-U has {_CONLLU_COLUMNS} tab-separated columns, not {len(fields)}"
                raise error_at(path, number, cause)
            if fields[0].isdigit() and fields[column] != "_":  # not a range or an empty node
                yield fields[1], fields[column]


def _read_slash(path: Path, encoding: str) -> Iterator[Tagged]:
    with open_text(path, encoding) as stream:
        for number, line in enumerate(stream, 1):
            if line.startswith(("*x*", "=====")):  # the Penn Treebank's headers and dividers
                continue
            for token in _composed(line).rstrip("\n").replace("\t", " ").split(" "):
                if pair := word_and_tag(token):
                    yield pair[0], _plain_tag(pair[1])
                elif token.strip() not in ("", "[", "]"):  # its marks of noun chunks
                    raise error_at(path, number, f"{token[:40]!r} is not of the form word/TAG")


_composed = partial(unicodedata.normalize, "NFC")
_READERS: dict[str, Callable[[Path, str], Iterator[Tagged]]] = {
    "treebank": _read_treebank,
    "bnc": _read_bnc,
    "conllu": partial(_read_conllu, 3),
    "conllu-xpos": partial(_read_conllu, 4),
    "slash": _read_slash,
}
FORMATS = tuple(_READERS)
