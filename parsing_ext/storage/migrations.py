"""Older model files, brought up to today's format one step at a time as they are opened."""

from parsing_ext.storage.archive import Archive


def _from_1(archive: Archive) -> None:
    settings = archive.header["settings"]
    settings["uncapped"] = settings["lexicon"] == "pooled"


_STEPS = [_from_1]  # a released format never changes: add a step, and a file to `tests/stored`
FORMAT = len(_STEPS) + 1


def migrate(archive: Archive) -> None:
    for step in _STEPS[archive.header["format"] - 1 :]:
        step(archive)
