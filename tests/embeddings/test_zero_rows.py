"""A space with rows of zeros gives what it gives without them."""

from dataclasses import replace

import numpy as np
import pytest

import synparse
from synparse import SynparseError, WordVectors

TAGS = {f"w{letter}": ("NN", "VB", "JJ")[n % 3] for n, letter in enumerate("abcdefghijklmnopqr")}


@pytest.fixture
def spaces():
    words, matrix = list(TAGS), np.random.default_rng(5).normal(size=(len(TAGS), 4))
    matrix[::4] = 0
    kept = np.flatnonzero(matrix.any(axis=1))
    return WordVectors(words, matrix), WordVectors([words[row] for row in kept], matrix[kept])


def test_sync_score_and_its_coverage(spaces):
    holed, clean = (synparse.sync_score(space, TAGS, neighbours=3) for space in spaces)
    assert replace(holed, vocabulary=clean.vocabulary) == clean and holed.coverage == 13 / 18


def test_neighbours(spaces):
    holed, clean = (synparse.word_neighbours(space, ["wb", "wr"], count=99) for space in spaces)
    assert holed == clean and len(holed[0].neighbours) == 12
    with pytest.raises(SynparseError, match="'wa' has no vector"):
        synparse.word_neighbours(spaces[0], "wa")


@pytest.mark.parametrize("missing", ["skip", "mean"])
def test_benchmarks(spaces, tmp_path, missing):
    (tmp_path / "pairs").write_text("".join(f"wb {word} {n}\n" for n, word in enumerate(TAGS)))
    pairs = [synparse.read_benchmark(tmp_path / "pairs", "similarity")]
    holed, clean = (synparse.word_benchmarks(space, pairs, missing=missing) for space in spaces)
    assert holed == clean and holed[0].words == 13
    with pytest.raises(SynparseError, match="every vector is zero"):
        synparse.word_benchmarks(WordVectors(["wb"], np.zeros((1, 2))), pairs)


def test_pictures(spaces):
    holed, clean = (synparse.plot_vectors(s, TAGS).axes[0].collections[0] for s in spaces)
    assert np.array_equal(holed.get_offsets(), clean.get_offsets())


def test_a_repeated_key_keeps_its_first_real_vector(tmp_path):
    (tmp_path / "a.vec").write_text("owl 0 0\nelk 1 1\nowl 2 3\nowl 4 5\n")
    assert synparse.load_vectors(tmp_path / "a.vec").matrix.tolist() == [[2, 3], [1, 1]]
