"""Word embeddings, their syntactic coherence, and a parser that uses them.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embeddings.training import train_embeddings as train_embeddings
    from treebanks.support.errors import SynparseError as SynparseError
    from treebanks.support.progress import show_progress as show_progress

_HOMES = {
    "SynparseError": "treebanks.support.errors",
    "show_progress": "treebanks.support.progress",
    "train_embeddings": "embeddings.training",
    "__version__": "treebanks.support.version",
}
__all__ = [name for name in _HOMES if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synparse' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(_HOMES)
