"""Vector files with the oddities of the programs that wrote them."""

import struct

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from embeddings.files import binary
from synparse import SynparseError, load_vectors

SPACED = [" ", "owl ", "ice cream", "ice tea", "  ", " elk", "a b c ", "thé à la menthe", "\n"]


def word2vec_file(path, keys, matrix, newline=b"\n"):
    """Binary for `.bin`, else text; the keys are bytes."""
    rows = (
        row.astype("<f4").tobytes() if path.suffix == ".bin" else b"%f " * len(row) % tuple(row)
        for row in matrix
    )
    lines = (key + b" " + row + newline for key, row in zip(keys, rows, strict=True))
    path.write_bytes(b"%d %d\n" % matrix.shape + b"".join(lines))
    return path


@pytest.mark.parametrize("dim", [4, 50])
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize("key", SPACED)
def test_binary_keys_with_spaces(tmp_path, key, place, dim):
    keys = ["the", "of", "été", "mice"]
    keys.insert(place, key)
    keyed = KeyedVectors(dim)
    keyed.add_vectors(keys, np.random.default_rng(dim + place).normal(size=(5, dim)))
    keyed.save_word2vec_format(tmp_path / "gensim.bin", binary=True)
    lined = word2vec_file(tmp_path / "lined.bin", [k.encode() for k in keys], keyed.vectors)
    for path in (tmp_path / "gensim.bin", lined):
        vectors = load_vectors(path)
        assert vectors.words == keys and np.array_equal(vectors.matrix, keyed.vectors)


@pytest.mark.parametrize("newline", [b"", b"\n"])
@pytest.mark.parametrize("scale", [1, 1e20, 1e-20])
def test_a_space_among_a_numbers_bytes_is_no_part_of_the_key(tmp_path, monkeypatch, newline, scale):
    monkeypatch.setattr(binary, "_CHUNK", 1000)
    matrix = (scale * np.random.default_rng(0).normal(size=(600, 10))).astype("<f4")
    matrix.view(np.uint8)[::2, 0] = matrix.view(np.uint8)[::3, 1] = ord(" ")
    matrix[::50] = 0
    keys = [f"w{n}" + " x" * (n % 5 == 0) for n in range(600)]
    path = word2vec_file(tmp_path / "a.bin", [key.encode() for key in keys], matrix, newline)
    vectors = load_vectors(path)
    assert vectors.words == keys and np.array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
@pytest.mark.parametrize("word", ["梟" * 40, "x" + "ж" * 60, "x" * 97 + "é", "abc" + "🦉" * 30])
def test_a_word_that_word2vec_cut_inside_a_character(tmp_path, name, word):
    cut = word.encode()[:98]
    path = word2vec_file(tmp_path / name, [b"</s>", cut, cut + b"_owl", b"elk"], np.eye(4))
    vectors, mended = load_vectors(path), cut.decode(errors="replace")
    assert vectors.words == ["</s>", mended, mended + "_owl", "elk"] and mended[-1] == "\ufffd"
    assert np.array_equal(vectors.matrix, np.eye(4))


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
@pytest.mark.parametrize(
    ("word", "encoding"),
    [("café", "latin-1"), ("à", "latin-1"), ("сова", "cp1251"), ("麋鹿", "gbk"), ("梟", "sjis")],
)
def test_another_encoding_is_not_taken_for_a_cut(tmp_path, name, word, encoding):
    path = word2vec_file(tmp_path / name, [b"owl", word.encode(encoding)], np.eye(2))
    with pytest.raises(SynparseError, match=r"not utf-8 text.*`encoding`"):
        load_vectors(path)
    assert load_vectors(path, encoding=encoding).words == ["owl", word]


def test_utf_16_gets_its_message(tmp_path):
    (tmp_path / "a.vec").write_text("owl 1 2\n", "utf-16")
    with pytest.raises(SynparseError, match="`encoding`"):
        load_vectors(tmp_path / "a.vec")


def supervised_model(path, word=b"owls", quantised=False):
    """Two words and a label, with three buckets for pairs of words."""
    entries = [(b"</s>", 9, 0), (word, 4, 0), (b"__label__bird", 9, 1)]
    path.write_bytes(
        struct.pack("<14id", 793712314, 12, 2, 5, 5, 1, 5, 2, 3, 3, 3, 0, 0, 100, 1e-4)
        + struct.pack("<3i2q", 3, 2, 1, 22, -1)
        + b"".join(key + struct.pack("<xqb", count, kind) for key, count, kind in entries)
        + struct.pack("<?2q10f", quantised, 5, 2, *range(1, 11))
        + struct.pack("<?2q2f", False, 1, 2, 0, 0)
    )
    return path


def test_a_supervised_fasttext_model(tmp_path):
    vectors = load_vectors(supervised_model(tmp_path / "a.bin"))
    assert (vectors.words, vectors.counts.tolist()) == (["</s>", "owls"], [9, 4])
    assert vectors.matrix.tolist() == [[1, 2], [3, 4]] and vectors.subwords is None


def test_each_fault_of_a_fasttext_model_has_its_own_cause(tmp_path):
    with pytest.raises(SynparseError, match=r"quantised.*give its \.bin or \.vec"):
        load_vectors(supervised_model(tmp_path / "a.ftz", quantised=True))
    with pytest.raises(SynparseError, match=r"word 2 .*`encoding`"):
        load_vectors(supervised_model(tmp_path / "a.bin", b"caf\xe9"))
    with pytest.raises(SynparseError, match="not a fastText model"):
        load_vectors(word2vec_file(tmp_path / "a.vec", [b"a"], np.ones((1, 20))), format="fasttext")


def test_an_early_fasttext_model(tmp_path):
    model = FastText([["owls", "mice"]], vector_size=4, min_count=1, bucket=5, workers=1)
    save_facebook_model(model, str(tmp_path / "a.bin"))
    new = (tmp_path / "a.bin").read_bytes()
    # It lacks the magic number and version, the size of the pruning table, and the quantising flag.
    flag = 92 + 2 * len(b"owls\0" + bytes(9))
    (tmp_path / "early.bin").write_bytes(new[8:84] + new[92:flag] + new[flag + 1 :])
    vectors, _ = load_vectors(tmp_path / "early.bin").lookup(["mice", "owl"])
    np.testing.assert_allclose(vectors, model.wv[["mice", "owl"]], atol=1e-6)
