"""A zip of plain NumPy arrays and one JSON header. Opening it runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from parsing_ext.storage.packing import unpack
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, open_bytes
from treebanks.support.version import __version__

Fields = dict[str, Any]  # each array becomes a member, and the rest the header

MAX_UNPACKED_BYTES = 8 << 30
_HEADER = "header.json"
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
    *(EOFError, RuntimeError, MemoryError, OSError, zipfile.BadZipFile, zlib.error),
)


def write_archive(
    stream: IO[bytes], kind: str, version: int, fields: Fields, *, compress: bool = True
) -> None:
    """The same content gives the same bytes."""
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    header = {"kind": f"synparse {kind}", "format": version, "written_by": __version__}
    header |= {name: value for name, value in fields.items() if name not in arrays}
    with zipfile.ZipFile(_forward_only(stream), "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            if compress and _shrinks(array):
                member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.ascontiguousarray(array), allow_pickle=False)


def prefixed(part: object, fields: Fields) -> Fields:
    """The fields as `Archive.part` finds them."""
    return {f"{part}/{name}": value for name, value in fields.items()}


def _forward_only(stream: IO[bytes]) -> Any:
    """Or zipfile would seek back to mend headers, which fails under gzip and when appending."""
    return SimpleNamespace(write=stream.write, flush=stream.flush)


def _shrinks(array: np.ndarray) -> bool:
    """Most floats hardly do, and unpacking them would slow every load."""
    sample = array.ravel()[:100_000].tobytes()
    return len(zlib.compress(sample, 1)) < 0.85 * len(sample)


@dataclass(frozen=True)
class Archive:
    """Its getters check what they return, and raise ValueError."""

    file: zipfile.ZipFile
    header: dict[str, Any]
    prefix: str = ""

    def __getitem__(self, name: str) -> Any:
        return self.header[self.prefix + name]

    def part(self, name: object) -> "Archive":
        return replace(self, prefix=f"{self.prefix}{name}/")

    def _read(self, name: str) -> np.ndarray:
        with self.file.open(f"{self.prefix}{name}.npy") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
            require(not file.read(1), name)  # reaching the end also checks the checksum
        return np.ascontiguousarray(array)

    def arrays(self) -> dict[str, np.ndarray]:
        """All of this part's, unchecked."""
        members = (name for name in self.file.namelist() if name.startswith(self.prefix))
        names = [member[len(self.prefix) : -len(".npy")] for member in members]
        return {name: self._read(name) for name in names}

    def array(self, name: str, dtype: type, *shape: int | None) -> np.ndarray:
        """None in `shape` allows any length."""
        array = self._read(name)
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

    def weights(self, name: str, *shape: int | None) -> np.ndarray:
        """float32, stored with `pack`."""
        values = unpack(self.array(name, np.uint16, *shape))
        require(np.isfinite(values).all(), name)
        return values

    def strings(self, name: str) -> list[str]:
        values = self[name]
        require(isinstance(values, list) and set(map(type, values)) <= {str}, name)
        return values


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


@contextmanager
def read_archive(source: StrPath | bytes, kind: str, newest: int) -> Iterator[Archive]:
    """A file of any format up to `newest`. Whatever goes wrong in the block is damage to it."""
    path = "the saved parser" if isinstance(source, bytes) else source
    with io.BytesIO(source) if isinstance(source, bytes) else open_bytes(source) as stream:
        start = stream.read(2)
        if start != b"PK":
            cause = f"not a synparse {kind}" if start else "the file is empty"
            raise SynparseError(f"{path}: {cause}")
        try:
            whole = stream if stream.seekable() else io.BytesIO(start + stream.read())
            with zipfile.ZipFile(whole) as file:
                if sum(member.file_size for member in file.infolist()) > MAX_UNPACKED_BYTES:
                    raise SynparseError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
                header = json.loads(file.read(_HEADER)) if _HEADER in file.namelist() else {}
                if header.get("kind") != f"synparse {kind}":
                    raise SynparseError(f"not a synparse {kind}")
                if header["format"] not in range(1, newest + 1):
                    raise SynparseError(
                        f"its format is {header['format']!r} and this synparse reads "
                        f"formats up to {newest}; upgrade synparse"
                    )
                yield Archive(file, header)
        except SynparseError as error:
            raise SynparseError(f"{path}: {error}") from error
        except _DAMAGE as error:
            cause = " ".join(str(error).split())[:200]
            raise SynparseError(f"{path}: the {kind} is damaged or cut off ({cause})") from error
