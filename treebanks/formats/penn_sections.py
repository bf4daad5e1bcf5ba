"""Choosing Penn Treebank files by section."""

import re
from pathlib import Path

from treebanks.support.errors import SynparseError

_RANGE = re.compile(r"\s*([0-9]{1,2})\s*(?:[-–]\s*([0-9]{1,2})\s*)?")
_FILE_NAME = re.compile(r"wsj_([0-9]{2})[0-9]{2}\b", re.IGNORECASE)


def select_sections(files: list[Path], sections: str) -> list[Path]:
    """The files in sections such as `02-21` or `00,22-24`. Every section must be present."""
    wanted: set[int] = set()
    for part in str(sections).split(","):
        match = _RANGE.fullmatch(part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise SynparseError(f"`sections` must look like 02-21 or 00,22-24, not {sections!r}")
        wanted.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    if missing := sorted(wanted - set(map(_section, files))):
        raise SynparseError(
            f"no files of section {', '.join(f'{section:02}' for section in missing)}; "
            f"expected paths such as {missing[0]:02}/wsj_{missing[0]:02}01.mrg"
        )
    return [file for file in files if _section(file) in wanted]


def _section(file: Path) -> int | None:
    if match := _FILE_NAME.match(file.name):
        return int(match[1])
    return int(file.parent.name) if re.fullmatch("[0-9]{2}", file.parent.name) else None
