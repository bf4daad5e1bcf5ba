"""The formats that gensim reads for us: its own, and fastText's binary models."""

import mmap
import pickle
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models.fasttext import load_facebook_vectors
from gensim.utils import SaveLoad

from embeddings.keyed import from_keyed_vectors
from embeddings.vector_files.binary import FASTTEXT_MAGIC
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, list_files, open_bytes, plain_suffix
from treebanks.word_vectors import WordVectors

_DAMAGE = (
    AssertionError,
    AttributeError,
    EOFError,
    ImportError,
    LookupError,
    MemoryError,
    NotImplementedError,
    TypeError,
    ValueError,
    pickle.UnpicklingError,
    struct.error,
)


def read_gensim(path: StrPath) -> WordVectors:
    """Unpickles, so it runs whatever code the file holds."""
    name = _local_name(path)
    try:
        return from_keyed_vectors(SaveLoad.load(name))
    except _DAMAGE as error:
        raise SynparseError(f"{path}: not vectors saved by gensim ({error})") from error


def read_fasttext(path: StrPath, encoding: str) -> WordVectors:
    with _unpacked(path) as name:
        try:
            _require_whole_words(name)
            return from_keyed_vectors(load_facebook_vectors(name, encoding.removesuffix("-sig")))
        except _DAMAGE as error:
            raise SynparseError(
                f"{path}: the fastText model is cut off, supervised or damaged ({error})"
            ) from error


@contextmanager
def _unpacked(path: StrPath) -> Iterator[str]:
    """Given a compressed model, gensim would take the compressed bytes for its numbers."""
    if plain_suffix(path) == Path(path).suffix.lower():
        yield _local_name(path)
        return
    with TemporaryDirectory() as folder:
        plain = Path(folder, "model.bin")
        with open_bytes(path) as source, plain.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield str(plain)


def _require_whole_words(name: str) -> None:
    """gensim never returns from a file that ends inside its list of words."""
    with open_bytes(name) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        # Where the number of words is, and the first word. Early models have no magic number.
        count_at, place = (64, 92) if data[:4] == FASTTEXT_MAGIC else (56, 76)
        for _ in range(struct.unpack_from("i", data, count_at)[0]):
            if (end := data.find(b"\0", place)) < 0:
                raise ValueError("it ends among its words")
            place = end + 10  # the zero, an int64 count and a byte for the kind


def _local_name(path: StrPath) -> str:
    """An existing file's full name: gensim would fetch a name that looks like a URL."""
    list_files(path)
    return str(Path(path).absolute())
