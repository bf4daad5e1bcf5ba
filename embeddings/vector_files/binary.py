"""word2vec's binary format: a line of the two sizes, then each word, a space and float32s."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import StrPath, open_bytes
from treebanks.word_vectors import check_dim

HEADER = re.compile(rb"([0-9]{1,18}) ([1-9][0-9]{0,8}) *\r?\n")
FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")  # opens its .bin, which is another format
_CHUNK = 1 << 20  # bytes


def read_binary(path: StrPath, encoding: str) -> tuple[list[str], np.ndarray]:
    keys: list[bytes] = []
    numbers = bytearray()
    with open_bytes(path) as stream:
        header = HEADER.fullmatch(stream.readline(100))
        if not header:
            raise error_at(path, 1, "not word2vec's binary format: the two sizes are missing")
        promised, dim = map(int, header.groups())
        check_dim(dim, path)
        rest, width = b"", 4 * dim
        while chunk := stream.read(_CHUNK):
            data, start = rest + chunk, 0
            while 0 <= (space := data.find(b" ", start)) < len(data) - width:
                keys.append(data[start:space].lstrip(b"\n"))
                start = space + 1 + width
                numbers += data[space + 1 : start]
            rest = data[start:]
    if len(keys) != promised or rest.strip() or not keys:
        cause = "the file is cut off" if len(keys) < promised else "the header is wrong"
        raise SynparseError(f"{path}: {cause}: {len(keys):,} words, and it promises {promised:,}")
    return _decode(keys, path, encoding), np.frombuffer(numbers, "<f4").reshape(-1, dim)


def _decode(keys: list[bytes], path: StrPath, encoding: str) -> list[str]:
    try:
        # The leading space keeps a first word from being taken for a byte-order mark.
        return codecs.decode(b" " + b" ".join(keys), encoding).split(" ")[1:]
    except LookupError as error:
        raise SynparseError(f"unknown --encoding {encoding!r}") from error
    except UnicodeDecodeError as error:
        word = error.object.count(b" ", 0, error.start)
        raise SynparseError(
            f"{path}: word {word:,} is not {encoding.removesuffix('-sig')} text; "
            "name its encoding with --encoding (such as latin-1)"
        ) from error


def binary_chunks(words: list[str], matrix: np.ndarray) -> Iterator[bytes]:
    """The rows, without the header."""
    for word, row in zip(words, matrix.astype("<f4", copy=False), strict=True):
        yield b"%s %s\n" % (word.encode(), row.tobytes())
