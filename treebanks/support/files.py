"""Reading users' files, and writing ours so that nothing is lost."""

import bz2
import gzip
import io
import lzma
import operator
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, reduce
from pathlib import Path
from typing import IO, Any, cast

from treebanks.support.errors import SynparseError
from treebanks.support.progress import log

StrPath = str | os.PathLike[str]
DEFAULT_ENCODING = "utf-8-sig"  # UTF-8, with or without a byte-order mark
STANDARD_STREAM = "-"
EXTRAS_SUFFIX = ".synparse.npz"  # of the file beside word vectors

_MOST_LINKS = 40
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix under any compression: `.mrg` for `a.mrg.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSORS else name).suffix


def input_name(path: StrPath) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def list_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """The files named, with each folder replaced by its visible files in name order.

    Links are followed, but no folder gives a file that is named or that another has given.
    """
    named = list(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))
    files, given = [], set(map(_real, named))
    for path in named:
        if path.is_dir():
            if not (inside := _files_under(path)):
                raise SynparseError(f"{path}: the folder has no files")
            for real, file in inside.items():
                if not file.exists():
                    log.warning(f"{file} is a link that leads nowhere, and is left out.")
                elif real not in given:
                    files.append(file)
            given |= inside.keys()
        elif path.exists() or str(path) == STANDARD_STREAM:
            files.append(path)
        else:
            raise SynparseError(f"{path}: no such file or folder")
    return files


def _files_under(folder: Path) -> dict[Path, Path]:
    """Files and broken links in name order, each by its real path."""
    root = _real(folder)
    files, seen = {}, set(root.parents)  # a link upwards is a loop, and no way to the siblings
    # Links wait at the back, so that a file keeps its own name, which may give its section.
    waiting = deque([(folder, root)])
    while waiting:
        path, real = waiting.popleft()
        if real in seen:
            continue
        seen.add(real)
        if path.is_file() or not path.exists():
            files[real] = path
        elif path.is_dir():
            for child in sorted(c for c in path.iterdir() if not c.name.startswith(".")):
                if child.is_symlink():
                    waiting.append((child, _real(child)))
                else:
                    waiting.appendleft((child, real / child.name))
    return dict(sorted(files.items(), key=operator.itemgetter(1)))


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
            raise SynparseError(f"unknown `encoding` {encoding!r}") from error
        try:
            yield text
        except UnicodeError as error:
            raise SynparseError(
                f"{path}: not {encoding.removesuffix('-sig')} text; "
                "name its encoding with `encoding` (such as latin-1 or utf-16)"
            ) from error
        finally:
            if not stream.closed:
                text.detach()


def check_output(path: StrPath | None, inputs: Iterable[object] = (), side: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or would lose an input.

    `inputs` are files, folders, `-` or lists of them; data in memory is passed over. With `side`,
    the file beside the output is checked too. None or `-` is standard output.
    """
    path = STANDARD_STREAM if path is None else path
    _check_writable(path)
    targets = [path]
    if not is_stream(path):
        if _real(path).name.endswith(EXTRAS_SUFFIX):
            raise SynparseError(f"{path}: this name is kept for the file beside word vectors")
        if side:
            _check_writable(extras_path(path))
            targets.append(extras_path(path))
    written = {_identity(target, sys.stdout): target for target in targets}
    written.pop(None, None)
    for source in _paths_among(inputs) if written else ():
        for file in _files_under(Path(source)).values() if Path(source).is_dir() else [source]:
            for read in (file, extras_path(file)):
                if clash := written.get(_identity(read, sys.stdin)):
                    name = "standard output" if str(clash) == STANDARD_STREAM else clash
                    raise SynparseError(f"{name}: the output would replace an input")


def check_folder(folder: Path) -> None:
    """Refuse a folder in which no file can be made."""
    if not folder.is_dir():
        raise SynparseError(f"the folder {folder} does not exist")
    if _is_read_only(folder):
        raise SynparseError(f"the folder {folder} is read-only")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SynparseError(f"no file can be made in {folder}: {error.strerror}") from error


def is_stream(path: StrPath) -> bool:
    """Whether an output is written as it goes: `-`, an open descriptor, a pipe or a device."""
    if _descriptor(path) is not None:
        return True
    with suppress(OSError):
        return stat.S_IFMT(Path(path).stat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR)
    return False


def extras_path(path: StrPath) -> Path:
    return Path(f"{path}{EXTRAS_SUFFIX}")


@contextmanager
def write_bytes(
    path: StrPath, side: Callable[[IO[bytes]], None] | None = None
) -> Iterator[IO[bytes]]:
    """Write a file, compressed as its suffix says. It appears whole or not at all.

    `side` writes the file beside it, which goes if nothing is written. A stream has none.
    """
    check_output(path, side=side is not None)
    with _streaming(path) if is_stream(path) else _replacing(Path(path), side) as stream:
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
    """Like `write_bytes`, for UTF-8 text; None is standard output too."""
    if path is None or str(path) == STANDARD_STREAM:
        yield sys.stdout
        return
    with write_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="\n")
        try:
            yield text
        finally:
            text.detach()


def _paths_among(sources: Iterable[object]) -> Iterator[StrPath]:
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield source
        elif type(source) in (list, tuple, dict):  # not a subclass: an `nltk.Tree` is a list
            yield from _paths_among(
                source.values() if isinstance(source, dict) else cast(Any, source)
            )


def _real(path: StrPath) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop in some versions of Python


def _identity(path: StrPath, standard: IO[str]) -> tuple[int, int] | None:
    """The same for every name of a regular file, and None for anything else."""
    with suppress(OSError, ValueError, AttributeError):  # or the stream is closed, or no file
        found = os.fstat(standard.fileno()) if str(path) == STANDARD_STREAM else Path(path).stat()
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None


def _descriptor(path: StrPath) -> int | None:
    """The open file that `-`, `/dev/stdout`, `/dev/fd/3` or a link to one of them means."""
    if str(path) == STANDARD_STREAM:
        return 1
    path = Path(path)
    with suppress(OSError):  # at the first name that is no link
        for _ in range(_MOST_LINKS):
            if path.name.isdecimal() and _real(path.parent) == _real("/dev/fd"):
                return int(path.name)
            path = path.parent / path.readlink()
    return None


def _is_read_only(path: Path) -> bool:
    """By its mode too, since the system lets root write to anything."""
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def _check_writable(path: StrPath) -> None:
    if str(path) == STANDARD_STREAM:
        return
    try:
        if (descriptor := _descriptor(path)) is not None:
            os.write(descriptor, b"")
            return
        with suppress(FileNotFoundError, NotADirectoryError):
            if stat.S_ISDIR(Path(path).stat().st_mode):
                raise SynparseError("the output is a folder; name a file")
            if _is_read_only(Path(path)):
                raise SynparseError("the file is read-only")
        if not is_stream(path):
            check_folder(_real(path).parent)
    except (OSError, SynparseError) as error:
        raise SynparseError(f"{path}: {getattr(error, 'strerror', error)}") from error


@contextmanager
def _streaming(path: StrPath) -> Iterator[IO[bytes]]:
    """Renaming over a device would destroy it, and opening a descriptor anew would empty it."""
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    number = _descriptor(path)
    with Path(path).open("wb") if number is None else os.fdopen(os.dup(number), "wb") as stream:
        yield stream


@contextmanager
def _replacing(path: Path, side: Callable[[IO[bytes]], None] | None) -> Iterator[IO[bytes]]:
    with ExitStack() as tidying:
        # Nameless while the work goes on, so that even `kill -9` leaves nothing.
        spool = tidying.enter_context(tempfile.TemporaryFile(dir=_real(path).parent))
        yield spool
        spool.seek(0)
        drafts = {path: _draft(path, path, partial(shutil.copyfileobj, spool), tidying)}
        if side is not None:
            drafts[extras_path(path)] = _draft(extras_path(path), path, side, tidying)
        try:
            _put_in_place(drafts, path)
        except KeyboardInterrupt:  # one file of a pair is no use
            _put_in_place(drafts, path)
            raise


def _draft(path: Path, main: Path, fill: Callable[[IO[bytes]], None], tidying: ExitStack) -> Path:
    """A finished copy beside `path`, open to nobody whom it or the `main` file keeps out."""
    draft = _real(path).with_name(f".synparse-{os.urandom(6).hex()}.part")
    tidying.callback(draft.unlink, missing_ok=True)
    modes = [stat.S_IMODE(file.stat().st_mode) for file in (path, main) if file.exists()]
    mode = reduce(operator.and_, modes) if modes else 0o666
    with open(draft, "xb", opener=partial(os.open, mode=mode)) as stream:
        if modes:
            draft.chmod(mode)  # whatever the umask
        fill(stream)
        stream.flush()
        os.fsync(stream.fileno())
    return draft


def _put_in_place(drafts: dict[Path, Path], main: Path) -> None:
    for path, draft in drafts.items():
        if not draft.exists():
            continue
        if path == main or draft.stat().st_size:
            draft.replace(_real(path))
        else:
            path.unlink(missing_ok=True)
