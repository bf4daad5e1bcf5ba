"""A zip of plain NumPy arrays and one JSON header. Opening it runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, open_bytes, write_bytes
from treebanks.support.version import __version__

MAX_UNPACKED_BYTES = 8 << 30
_HEADER = "header.json"
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
    *(EOFError, RuntimeError, MemoryError, OSError, zipfile.BadZipFile, zlib.error),
)


def write_archive(
    path: StrPath,
    kind: str,
    version: int,
    header: dict[str, Any],
    arrays: Mapping[str, np.ndarray],
    *,
    compress: bool = True,
) -> None:
    """The same content gives the same bytes."""
    header = {"kind": f"synparse {kind}", "format": version, "written_by": __version__, **header}
    with write_bytes(path) as stream, zipfile.ZipFile(_forward_only(stream), "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            if compress and _shrinks(array):
                member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.ascontiguousarray(array), allow_pickle=False)


def _forward_only(stream: IO[bytes]) -> Any:
    """Or zipfile would seek back to mend headers, which fails under gzip and when appending."""
    return SimpleNamespace(write=stream.write, flush=stream.flush)


def _shrinks(array: np.ndarray) -> bool:
    """Most floats hardly do, and unpacking them would slow every load."""
    sample = array.ravel()[:100_000].tobytes()
    return len(zlib.compress(sample, 1)) < 0.85 * len(sample)


class Archive:
    """Its getters check what they return, and raise ValueError."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self.header = json.loads(file.read(_HEADER))

    def _read(self, member: str) -> np.ndarray:
        with self._file.open(member) as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
            require(not file.read(1), member)  # reaching the end also checks the checksum
        return np.ascontiguousarray(array)

    def group(self, prefix: str) -> dict[str, np.ndarray]:
        """The arrays under a prefix, unchecked."""
        members = [name for name in self._file.namelist() if name.startswith(prefix)]
        return {name[len(prefix) : -len(".npy")]: self._read(name) for name in members}

    def array(self, name: str, dtype: type, *shape: int | None) -> np.ndarray:
        """None in `shape` allows any length."""
        array = self._read(f"{name}.npy")
        require(array.dtype == dtype and array.ndim == len(shape), name)
        require(
            all(want in (None, got) for want, got in zip(shape, array.shape, strict=True)), name
        )
        require(array.dtype.kind != "f" or np.isfinite(array).all(), name)
        return array

    def indices(self, name: str, dtype: type, limit: int, *shape: int | None) -> np.ndarray:
        array = self.array(name, dtype, *shape)
        require(not array.size or 0 <= int(array.min()) <= int(array.max()) < limit, name)
        return array

    def strings(self, name: str) -> list[str]:
        values = self.header[name]
        require(isinstance(values, list) and set(map(type, values)) <= {str}, name)
        return values


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


@contextmanager
def read_archive(path: StrPath, kind: str, newest: int) -> Iterator[Archive]:
    """A file of any format up to `newest`. Whatever goes wrong in the block is damage to it."""
    with open_bytes(path) as stream:
        start = stream.read(2)
        if start != b"PK":
            cause = f"not a synparse {kind}" if start else "the file is empty"
            raise SynparseError(f"{path}: {cause}")
        try:
            whole = stream if stream.seekable() else io.BytesIO(start + stream.read())
            with zipfile.ZipFile(whole) as file:
                if sum(member.file_size for member in file.infolist()) > MAX_UNPACKED_BYTES:
                    raise SynparseError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
                archive = Archive(file) if _HEADER in file.namelist() else None
                if archive is None or archive.header["kind"] != f"synparse {kind}":
                    raise SynparseError(f"not a synparse {kind}")
                if archive.header["format"] not in range(1, newest + 1):
                    raise SynparseError(
                        f"its format is {archive.header['format']!r} and this synparse reads "
                        f"formats up to {newest}; upgrade synparse"
                    )
                yield archive
        except SynparseError as error:
            raise SynparseError(f"{path}: {error}") from error
        except _DAMAGE as error:
            cause = " ".join(str(error).split())[:200]
            raise SynparseError(f"{path}: the {kind} is damaged or cut off ({cause})") from error
