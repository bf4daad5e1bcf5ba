"""How far each stage of training has come, so that a later run carries on from there."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from parsing_ext.storage.archive import Fields, prefixed, read_archive, write_archive
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, check_output, write_bytes
from treebanks.support.version import __version__

_FORMAT = 1


def check_checkpoint(path: StrPath, inputs: Iterable[object] = ()) -> None:
    """Refuse a place where training cannot write, or would replace anything but a checkpoint."""
    check_output(path, inputs)
    if Path(path).is_file() and Path(path).stat().st_size:
        try:
            with read_archive(path, "checkpoint", _FORMAT):
                pass
        except SynparseError as error:
            raise SynparseError(f"{error}; training would replace it, so move it first") from error


class Checkpoint:
    """One file for all the stages. With no path, it keeps nothing."""

    def __init__(self, path: Path | None = None, resume: bool = False) -> None:
        self._path = path
        self._stages: dict[str, str] = {}  # those in the file, each with its fingerprint
        self._reached: set[str] = set()
        if resume and path is not None and path.exists():
            with read_archive(path, "checkpoint", _FORMAT) as archive:
                self._stages = dict(archive["stages"])

    def stage(self, name: str, inputs: str) -> "Stage":
        """`inputs` says all that the stage's result depends on."""
        fingerprint = digest(f"{__version__} {inputs}".encode())
        self._reached.add(name)
        # Stages come in order, so a new one can only follow all that the file has.
        fits = self._stages.get(name) == fingerprint
        if not fits and (name in self._stages or self._stages.keys() - self._reached):
            raise SynparseError(
                f"{self._path}: it comes from other trees, vectors or settings; "
                "leave out `resume` to start anew"
            )
        return Stage(self, name, fingerprint)

    def read(self, name: str) -> Fields:
        if self._path is None or name not in self._stages:
            return {}
        with read_archive(self._path, "checkpoint", _FORMAT) as archive:
            return archive.part(name).arrays()

    def write(self, name: str, fingerprint: str, arrays: Fields) -> None:
        if self._path is None:
            return
        stages = self._stages | {name: fingerprint}
        fields: Fields = {}
        for each in stages:
            fields |= prefixed(each, arrays if each == name else self.read(each))
        with write_bytes(self._path) as stream:
            write_archive(
                stream, "checkpoint", _FORMAT, fields | {"stages": stages}, compress=False
            )
        self._stages = stages


class Stage(NamedTuple):
    checkpoint: Checkpoint = Checkpoint()
    name: str = ""
    fingerprint: str = ""

    def then(self, name: str, inputs: str) -> "Stage":
        """A later stage, which depends on all that this one does and on `inputs`."""
        return self.checkpoint.stage(name, f"{self.fingerprint} {inputs}")

    def load(self) -> Fields:
        """The arrays that it last saved, in their order; none if it has yet to start."""
        return self.checkpoint.read(self.name)

    def save(self, arrays: Fields) -> None:
        self.checkpoint.write(self.name, self.fingerprint, arrays)


def digest(*parts: bytes | np.ndarray) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).data)
    return total.hexdigest()[:16]
