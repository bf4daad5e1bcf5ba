"""word2vec's binary format: a line of the two sizes, then each word, a space and float32s."""

import re
from collections.abc import Iterator

import numpy as np

from embeddings.files.keys import codec_name, decode_keys
from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import StrPath, open_bytes
from treebanks.vectors.word_vectors import check_dim

HEADER = re.compile(rb"([0-9]{1,18}) ([1-9][0-9]{0,8}) *\r?\n")
_CHUNK = 1 << 20  # bytes
_REACH = 256  # bytes of a key after its first space
_TEXT = rb"[^\x00-\x08\x0b\x0c\x0e-\x1f]{0,%d}" % _REACH
_MORE_WORDS = re.compile(_TEXT + rb" ")
_NEXT_KEY = re.compile(_TEXT + rb"( |\Z)")
_USUAL_EXPONENT = 124  # as a float32 stores that of 0.125
_MISFIT = 64  # about how far the exponent of four random bytes lies from a true one
_DOUBT = 16  # how much better a later space must fit than the first


def read_binary(path: StrPath, encoding: str) -> tuple[list[str], np.ndarray]:
    keys: list[bytes] = []
    numbers = bytearray()
    codec = codec_name(encoding)
    with open_bytes(path) as stream:
        header = HEADER.fullmatch(stream.readline(100))
        if not header:
            raise error_at(path, 1, "not word2vec's binary format: the two sizes are missing")
        promised, dim = map(int, header.groups())
        check_dim(dim, path)
        rest, width, has_more = b"", 4 * dim, True
        while has_more:
            chunk = stream.read(_CHUNK)
            data, start, has_more = rest + chunk, 0, bool(chunk)
            limit = len(data) - width - has_more * 3 * _REACH  # leaves enough to look ahead
            while 0 <= (space := data.find(b" ", start)) < limit:
                if more := _MORE_WORDS.match(data, space + 1, len(data) - width):
                    ends = _possible_ends(data, space, more.end(), codec)
                    space = _key_end(data, start, ends, numbers[-width:] or bytearray(width))
                keys.append(data[start:space])
                start = space + 1 + width
                numbers += data[space + 1 : start]
            rest = data[start:]
    if len(keys) != promised or rest.strip() or not keys:
        cause = "the file is cut off" if len(keys) < promised else "the header is wrong"
        raise SynparseError(f"{path}: {cause}: {len(keys):,} words, and it promises {promised:,}")
    # word2vec ends each row with a newline. gensim does not, and its key may be one.
    if rest or 2 * sum(key.startswith(b"\n") for key in keys) >= len(keys):
        keys = [key.lstrip(b"\n") or key[-1:] for key in keys]
    return decode_keys(keys, path, encoding), np.frombuffer(numbers, "<f4").reshape(-1, dim)


def _possible_ends(data: bytes, first: int, stop: int, codec: str) -> list[int]:
    """The first space, and the later ones before `stop` that only text lies before."""
    ends = [first]
    while (space := data.find(b" ", ends[-1] + 1, stop)) >= 0:
        if "\N{REPLACEMENT CHARACTER}" in data[first:space].decode(codec, "replace"):
            break
        ends.append(space)
    return ends


def _key_end(data: bytes, start: int, ends: list[int], last_row: bytearray) -> int:
    """Which space ends the key at `start`: a key may hold spaces, and so may a number's bytes.

    A row read from the right place has numbers of like size, and the next key follows it.
    """
    if len(ends) == 1:
        return ends[0]
    usual = _middle(_exponents(last_row))

    def misfit(end: int) -> float:
        after = end + 1 + len(last_row)
        exponents = _exponents(data[end + 1 : after])
        middle = _middle(exponents)
        lacks_newline = data.startswith(b"\n", start) and data[after : after + 1] not in b"\n"
        faults = (exponents <= 1).sum() + lacks_newline + (not _NEXT_KEY.match(data, after))
        spread = np.abs(exponents - middle).sum() + abs(middle - usual)
        return float(spread + _MISFIT * faults + _DOUBT * (end != ends[0]))

    return min(ends, key=misfit)


def _exponents(row: bytes | bytearray) -> np.ndarray:
    """The stored exponents, from 0 to 255, of the float32s that are not zero."""
    bits = np.frombuffer(row, "<i4") & 0x7FFFFFFF
    return bits[bits > 0] >> 23


def _middle(exponents: np.ndarray) -> int:
    return int(np.sort(exponents)[len(exponents) // 2]) if len(exponents) else _USUAL_EXPONENT


def binary_chunks(words: list[str], matrix: np.ndarray) -> Iterator[bytes]:
    """The rows, without the header."""
    for word, row in zip(words, matrix.astype("<f4", copy=False), strict=True):
        yield b"%s %s\n" % (word.encode(), row.tobytes())
