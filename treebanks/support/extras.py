"""The optional parts of an installation."""

from importlib.util import find_spec

from treebanks.support.errors import SynparseError

_PACKAGES = {
    "neural": ("torch", "onnx"),
    "benepar": ("benepar",),
    "cluster": ("distributed",),
    "gensim": ("gensim",),
}
_REMEDIES = {
    "gensim": "run scripts/install_gensim.py from synparse's source"
}  # pip cannot build it


def missing_extra(extra: str, what: str, only: str | None = None) -> str | None:
    """What to tell a user who lacks a package of the extra, or the `only` one that `what` needs."""
    for package in [only] if only else _PACKAGES[extra]:
        if find_spec(package) is None:  # without importing it, which can take seconds
            remedy = _REMEDIES.get(extra, f"pip install 'synparse[{extra}]'")
            return f"{what} needs {package}: {remedy}"
    return None


def require_extra(extra: str, what: str, only: str | None = None) -> None:
    if remedy := missing_extra(extra, what, only):
        raise SynparseError(remedy)
