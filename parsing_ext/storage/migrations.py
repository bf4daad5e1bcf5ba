"""Older model files, brought up to today's format one step at a time as they are opened."""

from parsing_ext.storage.archive import Archive


def _from_1(archive: Archive) -> None:
    header = archive.header
    settings = header["settings"]
    parts = {name: header[f"has_{name}"] for name in ("projection", "gaps")}
    parts["scorer"] = settings["span_scorer"]
    header["parts"] = [name for name, present in parts.items() if present]
    if "dev_f1" not in header["facts"]:  # its curve was the one for all models, and not fitted
        header["calibration"] = None
    header["scorer_share"], header["facts"]["words"] = 0.5, len(header["words"])
    settings["uncapped"] = settings["lexicon"] == "pooled"


_STEPS = [_from_1]  # a released format never changes: add a step, and a file to `tests/stored`
FORMAT = len(_STEPS) + 1


def migrate(archive: Archive) -> None:
    for step in _STEPS[archive["format"] - 1 :]:
        step(archive)
