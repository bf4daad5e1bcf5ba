import numpy as np
import pytest

from treebanks.support.errors import SynparseError
from treebanks.vectors.affixes import FEATURE_KINDS, Subwords, spelling_features

SUBWORDS = Subwords(
    ["", "sly", "=0"], np.array([[3, 0, 1], [0, 4, -2], [-3, 0, 1]], dtype=np.float32)
)


@pytest.mark.parametrize(
    ("word", "features"),
    [
        ("quickly", "=x sy sly skly sckly pqu pqui"),
        ("Owls", "=Xx Ss Sls"),
        ("Sox-9", "=Xx-0 S9 S-9 Sx-9 pso"),
        ("1.2.3.4", "=0.….0 s4 s.4 s3.4 s.3.4 p1. p1.2"),
        ("", "="),
    ],
)
def test_features(word, features):
    assert len(spelling_features(word)) == FEATURE_KINDS
    assert [name for name in spelling_features(word) if name] == features.split()


def test_a_vector_is_the_sum_of_its_features_with_unit_halves():
    found = SUBWORDS.vectors(["softly", "owl", "12"])
    assert found == pytest.approx(np.array([[0.6, 0.8, -1], [1, 0, 1], [0, 0, 1]]))
    assert SUBWORDS.vectors([]).shape == (0, 3)


def test_arrays_round_trip():
    copy = Subwords.from_arrays(SUBWORDS.to_arrays())
    assert copy.features == SUBWORDS.features
    assert np.array_equal(copy.table, SUBWORDS.table)


@pytest.mark.parametrize(
    "damage",
    [
        {"table": np.zeros((2, 3), np.float16)},
        {"table": np.zeros(3, np.float16)},
        {"table": np.full((3, 3), np.nan, np.float16)},
        {"table": np.full((3, 3), "a")},
        {"features": np.array([255], np.uint8)},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(SynparseError, match="subword"):
        Subwords.from_arrays(SUBWORDS.to_arrays() | damage)
