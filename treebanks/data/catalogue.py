"""The data sets that we know, where they are on this machine, and downloading them."""

import logging
import os
import shutil
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from treebanks.data.tables import read_table
from treebanks.support.errors import SynparseError
from treebanks.support.progress import log, task

DATA_VARIABLE = "SYNPARSE_DATA"


@dataclass(frozen=True)
class Dataset:
    name: str
    about: str
    path: str  # under a data folder
    credit: str
    licence: str
    files: tuple[str, ...] = ()  # what `path` holds, if it is a folder
    by_hand: str = ""  # how to get it, if we cannot
    recipe: str = ""
    address: str = ""
    # The downloads under `address`, with their sha256, in the groups that the recipe expects.
    pins: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)

    @property
    def location(self) -> Path | None:
        """Where all of it is: under `$SYNPARSE_DATA`, else among the downloads, else None."""
        for folder in _data_folders():
            path = folder / self.path
            if path.exists() and all((path / name).exists() for name in self.files):
                return path
        return None


@cache
def _catalogue() -> dict[str, Dataset]:
    pins = read_table("pins.toml")
    return {
        name: Dataset(name, files=tuple(entry.pop("files", ())), pins=pins.get(name, {}), **entry)
        for name, entry in read_table("catalogue.toml").items()
    }


def list_data() -> list[Dataset]:
    """Every data set that `get_data` and `find_data` know."""
    return list(_catalogue().values())


def find_data(name: str) -> Path:
    """A data set's file or folder, or with `craft/dev.mrg` a file in it. Downloads nothing."""
    name, _, inside = name.partition("/")
    dataset = _named(name)
    if (location := dataset.location) is None:
        remedy = f"run `synparse data get {name}`" if dataset.recipe else _by_hand(dataset)
        raise SynparseError(f"{name} is not on this machine; {remedy}")
    if not (location / inside).exists():
        raise SynparseError(f"{location / inside}: no such file or folder")
    return location / inside


def get_data(name: str) -> Path:
    """Like `find_data`, but first download the data set if it is not here."""
    dataset = _named(name.partition("/")[0])
    log.info(f"{dataset.name}: {dataset.credit}. Licence: {dataset.licence}.")
    if dataset.recipe and dataset.location is None:
        from treebanks.data.recipes import RECIPES

        # Kept until the recipe succeeds, so that a second try repeats no download.
        unfinished = download_folder() / ".unfinished" / dataset.name
        downloads = _download(dataset, unfinished)
        target = download_folder() / dataset.path
        (target if dataset.files else target.parent).mkdir(parents=True, exist_ok=True)
        RECIPES[dataset.recipe](downloads, target)
        shutil.rmtree(unfinished)
    return find_data(name)


def download_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("synparse")) / "data"


def _data_folders() -> list[Path]:
    if not (own := os.environ.get(DATA_VARIABLE)):
        return [download_folder()]
    if not Path(own).expanduser().is_dir():
        raise SynparseError(f"{DATA_VARIABLE} names {own}, which is not a folder")
    return [Path(own).expanduser(), download_folder()]


def _named(name: str) -> Dataset:
    if name not in _catalogue():
        raise SynparseError(f"unknown data set {name!r}; choose from {', '.join(_catalogue())}")
    return _catalogue()[name]


def _by_hand(dataset: Dataset) -> str:
    return f"get it by hand: {dataset.by_hand}. It belongs at {_data_folders()[0] / dataset.path}"


def _download(dataset: Dataset, folder: Path) -> dict[str, list[Path]]:
    paths: dict[str, list[Path]] = {group: [] for group in dataset.pins}
    with task(f"Downloading {dataset.name}", sum(map(len, dataset.pins.values()))) as advance:
        for group, pins in dataset.pins.items():
            for name, sha256 in pins.items():
                paths[group].append(_download_file(dataset.address + name, sha256, folder))
                advance(1)
    return paths


def _download_file(address: str, sha256: str, folder: Path) -> Path:
    import pooch

    chatter = pooch.get_logger()
    level = chatter.level
    chatter.setLevel(logging.WARNING)
    try:
        return Path(pooch.retrieve(address, f"sha256:{sha256}", sha256, folder))
    except OSError as error:
        answer = getattr(error, "response", None)
        cause = error.strerror or type(error).__name__ if answer is None else answer.reason
        raise SynparseError(f"cannot download {address} into {folder}: {cause}") from error
    except ValueError as error:
        raise SynparseError(
            f"{address} does not have the checksum that we know, so it was not kept"
        ) from error
    finally:
        chatter.setLevel(level)
