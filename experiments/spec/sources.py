"""The files that a spec names: where they are, and a hash of what they hold."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from treebanks.data.catalogue import find_data, list_data
from treebanks.support.errors import SynparseError
from treebanks.support.files import list_files, write_text

CATALOGUE = "data:"
_WORTH_REMEMBERING = 1 << 16  # bytes


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Source:
    """Files or folders, as they were when the study was planned."""

    paths: tuple[Path, ...]
    digest: str
    stamp: str

    def require_unchanged(self) -> None:
        """Otherwise a result would be filed under the hash of other content."""
        if _stamp(self.paths) != self.stamp:
            raise SynparseError(f"{self.paths[0]} changed after the study began; run it again")


def _stamp(paths: Iterable[Path]) -> str:
    stats = map(Path.stat, list_files(paths))
    return digest_of([(stat.st_size, stat.st_mtime_ns) for stat in stats])


class Sources:
    """Finds and hashes files. `memory` keeps the hashes of large ones between runs."""

    def __init__(self, folder: Path, memory: Path | None) -> None:
        self._folder, self._memory = folder.absolute(), memory
        self._known: dict[tuple[Path, ...], Source] = {}
        self._hashes: dict[str, str] = {}
        self.absent: dict[str, str] = {}  # a data set of the catalogue -> how to get it
        if memory is not None:
            with suppress(OSError, ValueError, TypeError):
                self._hashes = dict(json.loads(memory.read_bytes()))

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(path for paths in self._known for path in paths))

    def locate(self, name: str) -> Path | None:
        """None for a data set of the catalogue that is not on this machine."""
        if not name.startswith(CATALOGUE):
            if not name or "\0" in name:
                raise SynparseError(f"{name!r} is not a path")
            path = self.beside_spec(name)
            if not (path.is_file() or path.is_dir()):
                raise SynparseError(f"{path}: no such file or folder")
            return path
        name = name.removeprefix(CATALOGUE)
        try:
            return find_data(name).absolute()
        except SynparseError as error:
            dataset = name.partition("/")[0]
            if not any(each.name == dataset and each.location is None for each in list_data()):
                raise
            self.absent[dataset] = str(error)
            return None

    def beside_spec(self, name: str) -> Path:
        return self._folder / (Path(name).expanduser() if name.startswith("~/") else name)

    def named(self, names: Iterable[str]) -> Source:
        found = {name: self.locate(name) for name in names}
        paths = [path for path in found.values() if path is not None]
        if len(paths) < len(found):  # enough for a dry run to tell its jobs apart
            return Source((), digest_of(list(found)), "")
        return self.at(paths)

    def at(self, paths: Iterable[Path]) -> Source:
        paths = tuple(paths)
        if paths not in self._known:
            stamp = _stamp(paths)
            # Within a folder names count too: they give sections, and tell benchmarks apart.
            content = [
                (file.relative_to(path).as_posix(), self._hash(file))
                for path in paths
                for file in list_files(path)
            ]
            self._known[paths] = Source(paths, digest_of(content), stamp)
        return self._known[paths]

    def remember(self) -> None:
        if self._memory is not None:
            with write_text(self._memory) as stream:
                json.dump(self._hashes, stream)

    def _hash(self, file: Path) -> str:
        stat = file.stat()
        state = f"{file}|{stat.st_ino}|{stat.st_size}|{stat.st_mtime_ns}|{stat.st_ctime_ns}"
        if state in self._hashes:
            return self._hashes[state]
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if stat.st_size >= _WORTH_REMEMBERING:
            self._hashes[state] = digest
        return digest
