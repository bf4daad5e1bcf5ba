"""The file beside the vectors, for what their format cannot hold: counts, subwords, settings."""

import hashlib
import zlib
from typing import IO
from zipfile import BadZipFile

import numpy as np

from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, extras_path
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.support.progress import log
from treebanks.vectors.word_vectors import WordVectors

_FORMAT = 1


def _fingerprint(words: list[str], matrix: np.ndarray) -> str:
    """A hash of the content, so that a change of line endings does not untie the two files."""
    digest = hashlib.sha256("\n".join(words).encode())
    digest.update(np.ascontiguousarray(matrix, "<f4").data)
    return digest.hexdigest()


def write_extras(vectors: WordVectors, keys: list[str], stream: IO[bytes]) -> None:
    """Nothing, if there are none. `keys` are the words as the vector file spells them."""
    is_plain = vectors.counts is None and vectors.subwords is None and not vectors.settings
    if is_plain and keys == vectors.words:
        return
    pairs = zip(keys, vectors.words, strict=True)
    header = {
        "format": _FORMAT,
        "vectors": _fingerprint(keys, vectors.matrix),
        "spellings": {key: word for key, word in pairs if key != word},
    }
    # NumPy 2.0's savez would store an `allow_pickle` argument as one more array.
    np.savez(stream, header=pack_json(header), **vectors.extra_arrays())


def add_extras(vectors: WordVectors, path: StrPath) -> WordVectors:
    """The vectors read from `path`, with their extras if that file is there and is theirs."""
    file = extras_path(path)
    if not file.is_file():
        return vectors
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            header = unpack_json(arrays["header"])
            if header["format"] != _FORMAT:
                raise ValueError(f"it has format {header['format']}; upgrade synparse")
            if header["vectors"] != _fingerprint(vectors.words, vectors.matrix):
                log.warning(f"{file} belongs to other vectors than {path}, and is not used.")
                return vectors
            words = list(map(header["spellings"].get, vectors.words, vectors.words, strict=False))
            return WordVectors.with_extras(words, vectors.matrix, arrays)
    except (AttributeError, BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as e:
        raise SynparseError(
            f"{file}: cannot read it ({e}); without it the vectors load, less counts and subwords"
        ) from e
