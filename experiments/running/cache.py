"""Results on disk: a folder for each job, which appears whole or not at all."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from experiments.running.jobs import Job

Record = dict[str, Any]
_RECORD = "result.json"


@dataclass(frozen=True)
class Cache:
    root: Path

    def prepare(self) -> None:
        for name in ("results", "work"):
            (self.root / name).mkdir(parents=True, exist_ok=True)

    def folder(self, key: str) -> Path:
        return self.root / "results" / key

    def read(self, key: str) -> Record | None:
        """None unless the record and all of its files are there."""
        folder = self.folder(key)
        try:
            record = json.loads((folder / _RECORD).read_bytes())
            sizes = record["files"].items()
            return record if all((folder / n).stat().st_size == size for n, size in sizes) else None
        except OSError, ValueError, KeyError, TypeError:
            return None

    def lock(self, name: str) -> FileLock:
        """The system releases it when its process ends, however it ends."""
        return FileLock(self.root / "work" / f"{name}.lock")

    def drop_drafts(self, key: str) -> None:
        """Remove what a killed worker left, unless another run has taken up its job."""
        if (drafts := self.root / "work" / key).exists():
            with suppress(Timeout), self.lock(key).acquire(blocking=False):
                shutil.rmtree(drafts, ignore_errors=True)

    def fetch(self, key: str, make: Callable[[Path], Record]) -> Record:
        """The record of `key`. If there is none, `make` fills a folder and returns it."""
        with self.lock(key):  # a second run waits here, and then finds the work done
            if (record := self.read(key)) is not None:
                return record
            drafts = self.root / "work" / key
            for remains in (drafts, self.folder(key)):  # of a killed run, or damaged
                shutil.rmtree(remains, ignore_errors=True)
            draft = drafts / os.urandom(4).hex()
            draft.mkdir(parents=True)
            try:
                record = make(draft)
                files = sorted(file for file in draft.rglob("*") if file.is_file())
                sizes = {file.relative_to(draft).as_posix(): file.stat().st_size for file in files}
                text = json.dumps(record | {"files": sizes})
                (draft / _RECORD).write_text(text)
                draft.rename(self.folder(key))
            finally:
                shutil.rmtree(drafts, ignore_errors=True)
            return json.loads(text)


@dataclass(frozen=True)
class Workspace:
    """What a task sees."""

    job: Job
    cache: Cache
    output: Path  # an empty folder

    @property
    def settings(self) -> dict[str, Any]:
        return self.job.settings

    def input(self, name: str) -> Path:
        return self.cache.folder(self.job.inputs[name].key)

    def paths(self, name: str) -> list[Path]:
        return list(self.job.files[name].paths)

    @property
    def encoder(self) -> str | None:
        """A folder, or a name on the Hugging Face hub."""
        is_local = "encoder" in self.job.files
        return str(self.paths("encoder")[0]) if is_local else self.settings.get("encoder")
