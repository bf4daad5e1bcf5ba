import logging

import numpy as np
import pytest

from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json
from treebanks.vectors.affixes import Subwords
from treebanks.vectors.ngrams import NgramSubwords
from treebanks.vectors.word_vectors import WordVectors, require_coverage


def space(*words, **extras):
    return WordVectors(list(words), np.arange(1, 2 * len(words) + 1).reshape(-1, 2), **extras)


SUBWORDS = Subwords(["", "ss"], np.array([[1, 1], [-3, 0]], np.float32))


def test_a_lower_case_space_matches_any_case():
    assert space("UNK", "owls", "-lrb-").rows(["Owls", "OWLS", "(", "elk"]).tolist() == [
        1,
        1,
        2,
        -1,
    ]


def test_a_cased_space_keeps_cases_apart():
    assert space("Bush", "bush", "owls").rows(["bush", "Bush", "Owls"]).tolist() == [1, 0, -1]


def test_senna_spellings():
    senna = space("PADDING", "0", "0s", "(", "0/0", "00:00")
    words = ["1987", "1,000.50", "1980S", "-LRB-", "1\\/2", "10:45"]
    assert senna.rows(words).tolist() == [1, 1, 2, 3, 4, 5]


def test_digits_are_kept_where_the_space_keeps_them():
    assert space("0", "1987").rows(["1987", "1988"]).tolist() == [1, -1]


def test_decomposed_accents_match_either_way():
    assert space("x", "cafe\u0301").rows(["café", "cafe\u0301"]).tolist() == [1, 1]
    assert space("x", "café").rows(["cafe\u0301"]).tolist() == [1]


def test_lookup_falls_back_to_subwords_then_zeros():
    vectors, found = space("owl").lookup(["owl", "elks"])
    assert vectors.tolist() == [[1, 2], [0, 0]] and found.tolist() == [True, False]
    vectors, found = space("owl", subwords=SUBWORDS).lookup(["owl", "Elks"])
    assert vectors.tolist() == [[1, 2], [-1, 1]] and found.all()


def test_arrays_round_trip():
    original = space("a\nb", "é", counts=[5, 3], subwords=SUBWORDS, settings={"dim": 2})
    arrays = original.to_arrays()
    assert arrays["matrix"].dtype == np.float16
    copy = WordVectors.from_arrays(arrays)
    assert (copy.words, copy.settings) == (original.words, original.settings)
    assert copy.counts.tolist() == [5, 3]
    assert copy.lookup(["é", "elks"])[0].tolist() == [[3, 4], [-1, 1]]


def test_a_zero_row_gives_way_to_other_spellings_and_to_subwords():
    matrix = np.array([[0, 0], [1, 2], [0, 0], [0, 0]])
    words = ["Owls", "owls", "elks", "7"]
    bare = WordVectors(words, matrix)
    assert bare.words == words and bare.rows(words).tolist() == [1, 1, -1, -1]
    assert bare.lookup(words)[1].tolist() == [True, True, False, False]
    assert require_coverage(bare, ["owls", "elks"]) == 0.5
    stored = WordVectors.from_arrays(WordVectors(words, matrix, subwords=SUBWORDS).to_arrays())
    assert stored.lookup(["elks"])[0].tolist() == [[-1, 1]]
    with pytest.raises(SynparseError, match="rows are zero"):
        require_coverage(bare, ["elks"])


def test_a_model_that_learned_from_untamed_rows_keeps_them():
    matrix = np.array([[0, 0], [1, 2], [2, 1], [4096, 0]], np.float16)
    arrays = {"words": pack_json(list("abcd")), "matrix": matrix, "settings": pack_json({})}
    for _ in range(2):
        stored = WordVectors.from_arrays(arrays)
        vectors, found = stored.lookup(list("abcd"))
        assert found.all() and np.array_equal(vectors, matrix)
        arrays = stored.to_arrays()


@pytest.mark.parametrize("scale", [2.0**-70, 2.0**20, 2.0**70])
def test_a_space_of_any_scale_is_stored_in_proportion(scale):
    matrix = np.array([[1, 0], [0.5, -0.75]], np.float32)
    ngrams = NgramSubwords(3, 3, 1, np.zeros(1, np.int64), matrix[:1] * scale)
    vectors = WordVectors(["a", "b"], matrix * scale, subwords=ngrams)
    stored = WordVectors.from_arrays(vectors.to_arrays())
    assert stored.lookup(["a", "b", "elk"])[0].tolist() == [[1, 0], [0.5, -0.75], [1, 0]]
    assert np.array_equal(NgramSubwords.from_arrays(ngrams.to_arrays()).table, ngrams.table)


def test_only_stray_rows_are_shortened():
    lengths = np.append(np.geomspace(0.01, 50, 40), 1e20)
    vectors = WordVectors(list(map(str, range(41))), lengths[:, None] * [0.6, -0.8])
    stored = WordVectors.from_arrays(vectors.to_arrays())
    np.testing.assert_allclose(stored.matrix, vectors.matrix[[*range(40), 20]], rtol=1e-3)


@pytest.mark.parametrize(
    "damage",
    [
        {"words": pack_json(["a"])},
        {"words": pack_json([1, 2])},
        {"matrix": np.full((2, 2), np.nan)},
        {"matrix": np.ones(2)},
        {"counts": np.ones(3)},
        {"settings": np.zeros(3, np.uint8)},
        {"subwords.table": np.ones((2, 4))},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(SynparseError, match="damaged"):
        WordVectors.from_arrays(space("a", "b", subwords=SUBWORDS).to_arrays() | damage)


def test_coverage_is_reported(caplog):
    with caplog.at_level(logging.INFO, "synparse"):
        assert require_coverage(space("owls"), ["Owls", "owls", "owls", "hunt", "."]) == 0.75
    assert "2 of the 3 words" in caplog.text and "75.0%" in caplog.text


def test_neither_punctuation_nor_subwords_hide_a_lack_of_coverage():
    with pytest.raises(SynparseError, match="only 0 of the 2 words"):
        require_coverage(
            space("hibou", ".", "(", subwords=SUBWORDS), ["Owls", "hunt", ".", "-LRB-"]
        )
