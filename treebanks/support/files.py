"""Reading users' files, and writing ours so that nothing is lost."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from treebanks.support.errors import SynparseError

StrPath = str | os.PathLike[str]
DEFAULT_ENCODING = "utf-8-sig"  # UTF-8, with or without a byte-order mark
STANDARD_STREAM = "-"

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix under any compression: `.mrg` for `a.mrg.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSORS else name).suffix


def list_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """The files named, with each folder replaced by its visible files in name order."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file()
                and not any(p.startswith(".") for p in file.relative_to(path).parts)
            ]
            if not inside:
                raise SynparseError(f"{path}: the folder has no files")
            files += inside
        elif path.exists() or str(path) == STANDARD_STREAM:
            files.append(path)
        else:
            raise SynparseError(f"{path}: no such file or folder")
    return files


@contextmanager
def open_bytes(path: StrPath) -> Iterator[IO[bytes]]:
    """Read a file, decompressed as its suffix says; `-` is standard input."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    try:
        stream = _COMPRESSORS.get(Path(path).suffix.lower(), open)(path, "rb")
    except OSError as error:
        raise SynparseError(f"{path}: {error.strerror}") from error
    try:
        with stream:
            yield stream
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise SynparseError(f"{path}: cannot decompress it ({error})") from error


@contextmanager
def open_text(path: StrPath, encoding: str = DEFAULT_ENCODING) -> Iterator[IO[str]]:
    """Read a file as text, with any line ending turned into a newline."""
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding=encoding)
        except LookupError as error:
            raise SynparseError(f"unknown --encoding {encoding!r}") from error
        try:
            yield text
        except UnicodeError as error:
            raise SynparseError(
                f"{path}: not {encoding.removesuffix('-sig')} text; "
                "name its encoding with --encoding (such as latin-1 or utf-16)"
            ) from error
        finally:
            if not stream.closed:
                text.detach()


def check_output(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    path = Path(path)
    if path.is_dir():
        raise SynparseError(f"{path}: the output is a folder; name a file")
    if not path.parent.is_dir():
        raise SynparseError(f"{path}: the folder {path.parent} does not exist")
    if not os.access(path if _is_device(path) else path.parent, os.W_OK):
        raise SynparseError(f"{path}: the folder {path.parent} is read-only")
    if path.is_file():
        for source in list_files(p for p in inputs if p is not None and Path(p).exists()):
            if path.samefile(source):
                raise SynparseError(f"{path}: the output would replace an input")


@contextmanager
def write_bytes(path: StrPath, companion: Callable[[], None] = lambda: None) -> Iterator[IO[bytes]]:
    """Write a file, compressed as its suffix says. It appears whole or not at all.

    `companion` writes a file that goes with it, at the last moment. A pipe has none.
    """
    with _replacing(Path(path), companion) as stream:
        suffix = Path(path).suffix.lower()
        if suffix not in _COMPRESSORS:
            yield stream
            return
        # A gzip header holds a name and a time; without them the same content gives the same bytes.
        packed: Any = (
            gzip.GzipFile("", "wb", 6, stream, mtime=0)
            if suffix == ".gz"
            else _COMPRESSORS[suffix](stream, "wb")
        )
        with packed:
            yield packed


@contextmanager
def write_text(path: StrPath | None) -> Iterator[IO[str]]:
    """Like `write_bytes`, for UTF-8 text; None or `-` is standard output."""
    if path is None or str(path) == STANDARD_STREAM:
        yield sys.stdout
        return
    with write_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="\n")
        try:
            yield text
        finally:
            text.detach()


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _replacing(path: Path, companion: Callable[[], None]) -> Iterator[IO[bytes]]:
    check_output(path)
    if _is_device(path):  # renaming over a pipe or /dev/null would destroy it
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        companion()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
