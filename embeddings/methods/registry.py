"""The methods by name. A method is a function from a corpus and settings to `Trained`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from treebanks.support.extras import require_extra

if TYPE_CHECKING:
    import numpy as np

    from treebanks.vectors.affixes import Subwords
    from treebanks.vectors.ngrams import NgramSubwords

# name: (module in this package, function). A module loads only when its method is used.
METHODS = {
    "scode-subword": ("scode_subword", "train"),
    "scode": ("scode", "train"),
    "sgns": ("word2vec", "train_sgns"),
    "sghs": ("word2vec", "train_sghs"),
    "bwns": ("word2vec", "train_bwns"),
    "bwhs": ("word2vec", "train_bwhs"),
    "fasttext": ("fasttext", "train"),
    "glove": ("glove", "train"),
    "lexvec": ("lexvec", "train"),
    "cw": ("cw", "train"),
    "rand": ("rand", "train"),
}


class Trained(NamedTuple):
    matrix: "np.ndarray"  # float32 [words, dim], in the corpus's order
    subwords: "Subwords | NgramSubwords | None" = None


def load_method(name: str) -> Callable[..., Trained]:
    if name == "cw":
        require_extra("neural", "`method='cw'`", only="torch")
    module, function = METHODS[name]
    return getattr(import_module(f"embeddings.methods.{module}"), function)
