"""Vectors as text: word2vec and fastText `.vec` (with a header), GloVe (without), and SENNA."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import IO, cast

import numpy as np

from embeddings.files.keys import KEEP_BYTES, mend_cuts
from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import StrPath, open_text
from treebanks.vectors.word_vectors import MAX_DIM, check_dim

_HEADER = re.compile(r"\s*([0-9]{1,18})[ \t]+([0-9]{1,9})\s*")
_COORDINATE = re.compile(r"-?[0-9]*\.[0-9]{3,}(e[-+]?[0-9]+)?")  # unlike the end of `web 2.0`
_SPACE = " \t\n"  # a no-break space belongs to its word
_GAP = re.compile("[ \t]+")
_LONGEST_ROW = 32 * MAX_DIM  # characters: enough to see that a row has too many numbers
_BLOCK = 2048  # lines

Line = tuple[int, str]  # its number and its text


def read_text(path: StrPath, encoding: str) -> tuple[list[str], np.ndarray]:
    """A word and its numbers on each line, after an optional line of the two sizes."""
    with open_text(path, encoding) as stream:
        lines = _filled_lines(stream)
        head = list(islice(lines, 20))
        if not head:
            raise SynparseError(f"{path}: the file is empty")
        last, promised = head[0][0], None
        if header := _HEADER.fullmatch(head[0][1]):
            promised, dim = map(int, header.groups())
            del head[0]
        else:
            dim = mode(_trailing_numbers(text) for _, text in head)
        if not dim:
            raise error_at(path, last, "not word vectors: expected a word and then its numbers")
        check_dim(dim, path)
        words: list[str] = []
        blocks = []
        for block in _blocks(chain(head, lines)):
            block_words, numbers = _parse_rows(block, dim, path)
            words += block_words
            blocks.append(numbers)
            last = block[-1][0]
    # GloVe's -write-header does not count the <unk> that it adds last.
    if promised is not None and promised != len(words) and words[promised:] != ["<unk>"]:
        cause = "the file is cut off" if len(words) < promised else "the header is wrong"
        raise error_at(path, last, f"{cause}: {len(words):,} words, and it promises {promised:,}")
    if not words:
        raise SynparseError(f"{path}: the file has no vectors")
    return words, _join(blocks)


def read_senna(folder: StrPath, encoding: str) -> tuple[list[str], np.ndarray]:
    """SENNA's folder: the words in one file, and their numbers in another."""
    word_file = Path(folder, "hash", "words.lst")
    number_file = Path(folder, "embeddings", "embeddings.txt")
    if not (word_file.is_file() and number_file.is_file()):
        raise SynparseError(
            f"{folder}: a folder of vectors must be SENNA's, "
            "with hash/words.lst and embeddings/embeddings.txt"
        )
    with open_text(word_file, encoding) as stream:
        words = [text for _, text in _filled_lines(stream)]
    blocks: list[np.ndarray] = []
    with open_text(number_file, encoding) as stream:
        for block in _blocks(_filled_lines(stream)):
            dim = blocks[0].shape[1] if blocks else len(block[0][1].split())
            rows = [(number, f"word {text}") for number, text in block]
            blocks.append(_parse_rows(rows, dim, number_file)[1])
    if (count := sum(map(len, blocks))) != len(words) or not words:
        raise SynparseError(f"{number_file}: {count:,} vectors for {len(words):,} words")
    return words, _join(blocks)


def text_chunks(words: list[str], matrix: np.ndarray) -> Iterator[bytes]:
    """The rows of word2vec's text format. Nine digits give back the same float32."""
    template = "%s" + " %.9g" * matrix.shape[1] + "\n"
    for start in range(0, len(words), _BLOCK):
        block = slice(start, start + _BLOCK)
        rows = zip(words[block], matrix[block].tolist(), strict=True)
        yield "".join([template % (word, *row) for word, row in rows]).encode()


def _filled_lines(stream: IO[str]) -> Iterator[Line]:
    cast(io.TextIOWrapper, stream).reconfigure(errors=KEEP_BYTES)
    lines = (mend_cuts(line.rstrip(_SPACE)) for line in stream)
    return ((number, text) for number, text in enumerate(lines, 1) if text)


def _blocks(lines: Iterator[Line]) -> Iterator[list[Line]]:
    while block := list(islice(lines, _BLOCK)):
        yield block


def _join(blocks: list[np.ndarray]) -> np.ndarray:
    """Concatenate, freeing each block once it is copied, so that memory does not double."""
    end = sum(map(len, blocks))
    matrix = np.empty((end, blocks[0].shape[1]), np.float32)
    while blocks:
        block = blocks.pop()
        matrix[end - len(block) : end] = block
        end -= len(block)
    return matrix


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _trailing_numbers(text: str) -> int:
    fields = _GAP.split(text[-_LONGEST_ROW:])[:0:-1]
    return next((n for n, field in enumerate(fields) if not _is_number(field)), len(fields))


def _parse_rows(block: list[Line], dim: int, path: StrPath) -> tuple[list[str], np.ndarray]:
    """Parse a block in one call; only one with an unusual row is read line by line."""
    words, gaps, numbers = zip(
        *(t.replace("\t", " ").partition(" ") for _, t in block), strict=True
    )
    try:
        if all(gaps) and all(words):
            matrix = np.loadtxt(numbers, dtype=np.float32, comments=None, ndmin=2)
            if matrix.shape == (len(block), dim) and np.isfinite(matrix).all():
                return list(words), matrix
    except ValueError:
        pass
    rows = [_parse_row(line, dim, path) for line in block]
    return [word for word, _ in rows], np.array([vector for _, vector in rows])


def _parse_row(line: Line, dim: int, path: StrPath) -> tuple[str, np.ndarray]:
    number, text = line
    fields = _GAP.split(text)
    word_parts, numbers = fields[:-dim], fields[-dim:]
    try:
        if not word_parts or (len(word_parts) > 1 and _COORDINATE.fullmatch(word_parts[-1])):
            raise ValueError
        with np.errstate(over="ignore"):
            vector = np.array(numbers, dtype=np.float32)
    except ValueError:
        cause = f"expected a word and {dim} numbers, but the row ends in {_trailing_numbers(text)}"
        raise error_at(path, number, cause) from None
    if not np.isfinite(vector).all():
        raise error_at(path, number, "the vector holds NaN or infinity")
    word_end = list(_GAP.finditer(text))[-dim].start()
    return text[:word_end].lstrip(_SPACE) or " ", vector
