"""Word embeddings, their syntactic coherence, and a parser that uses them.

`__init__.pyi` lists the names. Each loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

_STUB = __loader__.get_data(f"{__path__[0]}/__init__.pyi").decode()
# Each line is `from home import name as name`.
_LINES = [line.split() for line in _STUB.splitlines() if line.startswith("from ")]
_HOMES = {name: home for _, home, *_, name in _LINES}
__all__ = [name for name in _HOMES if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synparse' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(_HOMES)
