"""Zero rows, stray rows and extreme scales cost a parser nothing."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import synparse
from parsing_ext.lexicon.nearest import NearestWords
from parsing_ext.spans.training.examples import Examples
from treebanks.vectors.word_vectors import WordVectors

SETTINGS = {
    "learned": {"lexicon": "learned"},
    "featured": {"lexicon": "featured", "features": ["identity", "embedding"]},
    "pooled": {"lexicon": "pooled"},
    "nearest": {"lexicon": "counts", "oov": "nearest"},
}


@pytest.fixture(scope="module", params=SETTINGS)
def score(request, trees, dev):
    @cache
    def run(space):
        options = {"splits": 1, "grammars": 1, **SETTINGS[request.param]}
        parser = synparse.train_parser(trees[:80], embeddings=space, **options)
        return synparse.evalb(dev, list(parser.parse_sents(tree.words() for tree in dev)))

    return run


def test_zero_rows_are_as_good_as_no_rows(score, vectors):
    holed = replace(vectors, matrix=vectors.matrix * (np.arange(len(vectors.words)) % 2)[:, None])
    without = WordVectors(vectors.words[1::2], vectors.matrix[1::2])
    assert score(holed).figures() == score(without).figures()


@pytest.mark.parametrize(("all_rows", "one_row"), [(1e20, 1), (1e-20, 1), (1, 1e4), (1, 1e20)])
def test_extreme_numbers_cost_nothing(score, vectors, all_rows, one_row):
    matrix = vectors.matrix * all_rows
    matrix[3] *= one_row
    odd = score(replace(vectors, matrix=matrix))
    assert odd.tagging == pytest.approx(score(vectors).tagging, abs=1)


def test_the_span_scorer_gets_numbers_that_it_can_square(trees, vectors):
    stored = WordVectors.from_arrays(replace(vectors, matrix=vectors.matrix * 1e20).to_arrays())
    lengths = np.linalg.norm(Examples(trees[:20], stored).vectors, axis=1)
    assert ((lengths > 0.1) & (lengths < 10)).all()


def test_a_huge_vector_is_still_the_nearest():
    space = WordVectors(["owl", "runs", "hawk"], np.array([[1e20, 0], [1, 1], [1, 0.1]]))
    assert NearestWords(["runs", "owl"], space).replace(["hawk"]) == ["owl"]
