"""fastText's binary models: settings, a dictionary, and a row for each word and each bucket."""

import struct
from typing import IO, NamedTuple

import numpy as np

from embeddings.files.keys import decode_keys
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, open_bytes
from treebanks.vectors.word_vectors import MAX_DIM, WordVectors

_MAGIC = (793712314).to_bytes(4, "little")  # and then a version; early models have neither
_SETTINGS = struct.Struct("<i20x5i12x")
_SUPERVISED = 3
_LAST_VERSION_WITHOUT_SUPERVISED_NGRAMS = 11
_BLOCK = 1 << 12  # rows


class _Settings(NamedTuple):
    dim: int
    loss: int
    model: int
    buckets: int
    shortest: int  # character n-gram
    longest: int

    @property
    def are_possible(self) -> bool:
        kinds = 1 <= self.loss <= 4 and 1 <= self.model <= _SUPERVISED
        return kinds and 1 <= self.dim <= MAX_DIM and min(self) >= 0


def is_fasttext(head: bytes) -> bool:
    if head.startswith(_MAGIC):
        return True
    return len(head) >= _SETTINGS.size and _Settings(*_SETTINGS.unpack_from(head)).are_possible


def read_fasttext(path: StrPath, encoding: str) -> WordVectors:
    """The vectors of a model's words; a supervised model's labels are not words."""
    with open_bytes(path) as stream:
        try:
            settings, keys, counts, rows = _read_parts(stream, path)
        except struct.error as error:
            raise SynparseError(f"{path}: the fastText model is cut off") from error
    words = decode_keys(keys, path, encoding)
    if not (settings.buckets and settings.longest):
        return WordVectors(words, rows[: len(words)].copy(), counts)

    from embeddings.files.keyed import FastTextKeyedVectors, ngram_subwords

    keyed = FastTextKeyedVectors(
        settings.dim, settings.shortest, settings.longest, settings.buckets
    )
    keyed.index_to_key = words
    keyed.init_post_load(rows)  # a word's vector is the mean of its own row and its n-grams'
    return WordVectors(words, keyed.vectors, counts, ngram_subwords(keyed))


def _read_parts(
    stream: IO[bytes], path: StrPath
) -> tuple[_Settings, list[bytes], np.ndarray, np.ndarray]:
    """The settings, the words, their counts [words] and the rows [words + buckets, dim]."""
    start, version = stream.read(len(_MAGIC)), 0
    if start == _MAGIC:
        start, (version,) = b"", _unpack(stream, "<i")
    settings = _Settings(*_SETTINGS.unpack(start + stream.read(_SETTINGS.size - len(start))))
    entries, words, _labels, _tokens = _unpack(stream, "<3iq")
    if not settings.are_possible or not 0 < words <= entries:
        raise SynparseError(f"{path}: not a fastText model: it does not open with its settings")
    if settings.model == _SUPERVISED and version == _LAST_VERSION_WITHOUT_SUPERVISED_NGRAMS:
        settings = settings._replace(longest=0)
    (pruned,) = _unpack(stream, "<q") if version else (-1,)
    keys, counts = zip(*[_read_entry(stream) for _ in range(entries)][:words], strict=True)
    if version and (pruned >= 0 or _unpack(stream, "?")[0]):
        raise SynparseError(
            f"{path}: a quantised fastText model (.ftz) is not read; give its .bin or .vec"
        )
    shape = _unpack(stream, "<2q")
    if shape != (words + settings.buckets, settings.dim):
        raise SynparseError(f"{path}: the fastText model is damaged: its rows do not fit its words")
    rows = np.empty(shape, np.float32)
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        (numbers,) = struct.unpack(f"{block.nbytes}s", stream.read(block.nbytes))
        block[:] = np.frombuffer(numbers, "<f4").reshape(block.shape)
    return settings, list(keys), np.array(counts), rows


def _read_entry(stream: IO[bytes]) -> tuple[bytes, int]:
    """A word or label, and its count."""
    key = bytearray()
    while (byte := stream.read(1)) not in (b"", b"\0"):
        key += byte
    return bytes(key), _unpack(stream, "<qx")[0]


def _unpack(stream: IO[bytes], layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))
