"""The tables that come with the package."""

import tomllib
from importlib.resources import files
from typing import Any


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((files("treebanks.data") / name).read_text(encoding="utf-8"))
