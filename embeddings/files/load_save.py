"""Loading word vectors in any format, and saving them in word2vec's."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from embeddings.files.binary import HEADER, binary_chunks, read_binary
from embeddings.files.extras import add_extras, write_extras
from embeddings.files.fasttext import is_fasttext, read_fasttext
from embeddings.files.text import read_senna, read_text, text_chunks
from treebanks.support.errors import SynparseError, within
from treebanks.support.files import (
    DEFAULT_ENCODING,
    StrPath,
    check_output,
    open_bytes,
    plain_suffix,
    write_bytes,
)
from treebanks.support.progress import log
from treebanks.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

type VectorSource = StrPath | WordVectors | KeyedVectors

_READERS: dict[str, Callable[[StrPath, str], tuple[list[str], np.ndarray]]] = {
    "text": read_text,
    "binary": read_binary,
    "senna": read_senna,
}
FORMATS = (*_READERS, "fasttext", "gensim")
_PICKLE_START = re.compile(rb"\x80[\x02-\x05]")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_TEXT_ROW = rb"\s*[^\n]*?([ \t]+[-+.0-9eE]+){%d}[ \t\r]*\n"  # that ends in so many numbers
_SEPARATOR = re.compile("[ \t\n\r]")


def load_vectors(
    source: VectorSource, *, format: str | None = None, encoding: str = DEFAULT_ENCODING
) -> WordVectors:
    """Word vectors from a file, SENNA's folder or gensim's `KeyedVectors`.

    `format` is one of `FORMATS`. The file shows which, but `gensim` is never assumed: it is a
    pickle, and loading one runs whatever code it holds.
    """
    if isinstance(source, WordVectors):
        return source
    if not isinstance(source, str | os.PathLike):
        from embeddings.files.keyed import from_keyed_vectors

        return from_keyed_vectors(source)
    format = format or _format_of(Path(source))
    if format not in FORMATS:
        raise SynparseError(f"unknown vector format {format!r}; choose from {', '.join(FORMATS)}")
    if format == "fasttext":
        return read_fasttext(source, encoding)
    if format == "gensim":
        from embeddings.files.keyed import read_gensim

        return read_gensim(source)
    words, matrix = _drop_repeats(*_READERS[format](source, encoding), source)
    with within(source):
        vectors = WordVectors(words, matrix)
    return add_extras(vectors, source)


def save_vectors(vectors: VectorSource, path: StrPath) -> None:
    """Write word2vec's text format, or its binary one for `.bin`, and any extras beside it."""
    check_output(path, [vectors], side=True)
    vectors = load_vectors(vectors)
    # Other readers end a word at a space, so the true spelling goes with the extras.
    keys = [_SEPARATOR.sub("\N{NO-BREAK SPACE}", word) for word in vectors.words]
    if len(set(keys)) < len(keys) or not all(keys):
        raise SynparseError(f"{path}: cannot save vectors with an empty or repeated word")
    chunks = binary_chunks if plain_suffix(path) == ".bin" else text_chunks
    with write_bytes(path, partial(write_extras, vectors, keys)) as stream:
        stream.write(b"%d %d\n" % vectors.matrix.shape)
        stream.writelines(chunks(keys, vectors.matrix))


def _format_of(path: Path) -> str:
    if path.is_dir():
        return "senna"
    if not path.is_file():  # a pipe can be read only once
        return "text"
    with open_bytes(path) as stream:
        head = stream.read(1 << 16)
    if is_fasttext(head):
        return "fasttext"
    if _PICKLE_START.match(head):
        raise SynparseError(
            f"{path}: this is a pickle, and loading one can run any code; "
            "if it is gensim's and you trust it, name the format: `format='gensim'`"
        )
    if head.startswith(b"PK\x03\x04"):
        raise SynparseError(f"{path}: this is a zip archive or a parser model, not word vectors")
    header = HEADER.match(head)
    if not header or re.match(_TEXT_ROW % min(int(header[2]), 3), head[header.end() :]):
        return "text"
    return "binary" if plain_suffix(path) == ".bin" or _CONTROL_BYTE.search(head) else "text"


def _drop_repeats(
    words: list[str], matrix: np.ndarray, path: StrPath
) -> tuple[list[str], np.ndarray]:
    if len(set(words)) == len(words):
        return words, matrix
    first: dict[str, int] = {}
    for row, word in enumerate(words):
        first.setdefault(word, row)
        if not matrix[first[word]].any():
            first[word] = row
    log.info(f"{path}: {len(words) - len(first):,} repeated words keep their first vector.")
    return list(first), matrix[list(first.values())]
