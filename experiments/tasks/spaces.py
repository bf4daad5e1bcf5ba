"""Making embedding spaces, and reading them back."""

import json
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.files.load_save import load_vectors
from embeddings.training import train_vectors
from experiments.running.cache import Workspace
from experiments.tasks.data import TOKENS
from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.vectors.word_vectors import WordVectors

_VECTORS, _WORDS = "vectors.npz", "words.json"


def train_space(work: Workspace) -> dict[str, Any]:
    text = work.input("corpus") / TOKENS
    return _keep(train_vectors(text, input="tokens", jobs=1, **work.settings), work.output)


def load_space(work: Workspace) -> dict[str, Any]:
    vectors = load_vectors(work.paths("vectors")[0], encoding=work.settings["encoding"])
    return _keep(vectors, work.output)


def _keep(vectors: WordVectors, folder: Path) -> dict[str, Any]:
    arrays = vectors.extra_arrays()
    np.savez(folder / _VECTORS, words=pack_json(vectors.words), matrix=vectors.matrix, **arrays)
    has_subwords = vectors.subwords is not None
    return {"vocabulary": len(vectors.words), "dim": vectors.dim, "has_subwords": has_subwords}


def share_vocabulary(work: Workspace) -> dict[str, Any]:
    """The words that every input space has."""
    vocabularies = []
    for name in work.job.inputs:
        with np.load(work.input(name) / _VECTORS) as arrays:
            filled = arrays["matrix"].any(1).tolist()
            vocabularies.append(set(compress(unpack_json(arrays["words"]), filled)))
    if not (words := set.intersection(*vocabularies)):
        raise SynparseError("the spaces have no word in common")
    (work.output / _WORDS).write_text(json.dumps(sorted(words)))
    return {"words": len(words)}


def read_space(work: Workspace, name: str = "space") -> WordVectors:
    """An input space: with subwords only if the job asks, and cut to any shared vocabulary."""
    subwords = work.settings.get("subwords", False)
    with np.load(work.input(name) / _VECTORS) as arrays:
        wanted = [key for key in arrays if subwords or not key.startswith("subwords.")]
        kept = {key: arrays[key] for key in wanted}
    space = WordVectors.with_extras(unpack_json(kept["words"]), kept["matrix"], kept)
    if "shared" not in work.job.inputs:
        return space
    shared = set(json.loads((work.input("shared") / _WORDS).read_bytes()))
    rows = [row for row, word in enumerate(space.words) if word in shared]
    counts = None if space.counts is None else space.counts[rows]
    words = [space.words[row] for row in rows]
    return WordVectors(words, space.matrix[rows], counts, space.subwords, space.settings)
