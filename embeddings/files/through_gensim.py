"""gensim's own format, which it reads for us."""

import pickle
import struct
from pathlib import Path

from gensim.utils import SaveLoad

from embeddings.files.keyed import from_keyed_vectors
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, list_files
from treebanks.vectors.word_vectors import WordVectors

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


def _local_name(path: StrPath) -> str:
    """An existing file's full name: gensim would fetch a name that looks like a URL."""
    list_files(path)
    return str(Path(path).absolute())
