import bz2
import gzip
import lzma
import shutil
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from hypothesis import given, settings
from hypothesis import strategies as st

import synparse
from embeddings.files.extras import extras_path
from synparse import SynparseError, WordVectors, load_vectors, save_vectors
from treebanks.support.json_arrays import pack_json
from treebanks.vectors.affixes import Subwords

ROWS = "owl 1 2 3\n1990 4 5 -6e-1\n"
MATRIX = np.array([[1, 2, 3], [4, 5, -0.6]], np.float32)


def write(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


@pytest.fixture
def full():
    random = np.random.default_rng(0)
    subwords = Subwords(["", "ss"], np.array([[1, 1, 1, 1], [-3, 0, 2, 0]], np.float32))
    words = ["owl", "ice cream", "5\xa0km", "é"]
    return WordVectors(words, random.normal(size=(4, 4)), [9, 7, 5, 5], subwords, {"dim": 4})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", "2 3\n" + ROWS),
        ("glove.txt", ROWS),
        ("text.bin", "2 3\n" + ROWS),
        ("a.vec", "\ufeff2 3 \r\n" + ROWS.replace("\n", "  \r\n") + "\r\n"),
        ("a.vec", ROWS.replace(" ", "\t").rstrip()),
        ("a.vec", ROWS.replace(" ", "  ")),
        ("a.vec", "3 3\n" + ROWS + "owl 7 8 9\n"),
        ("a.vec.gz", gzip.compress(ROWS.encode(), mtime=0)),
        ("a.bin", b"2 3\nowl " + MATRIX[0].tobytes() + b"\n1990 " + MATRIX[1].tobytes() + b"\n"),
        ("a.w2v", b"2 3\nowl " + MATRIX[0].tobytes() + b"1990 " + MATRIX[1].tobytes()),
    ],
)
def test_files_as_people_have_them(tmp_path, name, content):
    vectors = load_vectors(write(tmp_path / name, content))
    assert vectors.words == ["owl", "1990"] and np.array_equal(vectors.matrix, MATRIX)


def test_keys_with_spaces_stay_whole(tmp_path):
    keys = ["Windows 7", "ice  cream", "5\xa0km", ". . .", "#", "\xa0", "a\u2028b", "web 2.0"]
    path = write(tmp_path / "a.txt", "".join(f"{key} 0.5 1\n" for key in keys))
    assert load_vectors(path).words == keys


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", "3 3\n" + ROWS + "elk 1 2\n", "line 4: expected a word and 3 numbers"),
        ("a.vec", ROWS + "elk\n", "line 3: expected"),
        ("a.vec", ROWS + "elk 0.1234 1 2 3\n", "line 3: expected"),
        ("a.vec", ROWS + "\nelk 1 nan 3\n", "line 4: .*NaN"),
        ("a.vec", ROWS + "elk 1 1e99 3\n", "line 3: .*infinity"),
        ("a.vec", "5 3\n" + ROWS, "line 3: the file is cut off"),
        ("a.vec", "1 3\n" + ROWS, "the header is wrong"),
        ("a.vec", "", "empty"),
        ("a.vec", "0 3\n", "no vectors"),
        ("a.vec", "Owls hunt mice.\n", "line 1: not word vectors"),
        ("a.vec", b"caf\xe9 1 2\n", "`encoding`"),
        ("a.vec.gz", gzip.compress(ROWS.encode(), mtime=0)[:-9], "cannot decompress"),
        ("a.bin", b"2 3\nowl " + MATRIX[0].tobytes() + b"elk \0\0", "cut off: 1 words"),
        ("a.bin", b"1 1\nowl " + np.float32("nan").tobytes(), "a.bin: .*'owl' holds NaN"),
        ("a.bin", b"1 1\ncaf\xe9 \0\0\0\0", "word 1 .*`encoding`"),
        ("a.model", b"PK\x03\x04...", "not word vectors"),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    with pytest.raises(SynparseError, match=message):
        load_vectors(write(tmp_path / name, content))


def test_another_encoding(tmp_path):
    path = write(tmp_path / "a.vec", b"1 2\ncaf\xe9 1 2\n")
    assert load_vectors(path, encoding="latin-1").words == ["café"]


def test_senna(tmp_path):
    with pytest.raises(SynparseError, match="must be SENNA's"):
        load_vectors(tmp_path)
    for folder in ("hash", "embeddings"):
        (tmp_path / folder).mkdir()
    write(tmp_path / "hash/words.lst", "PADDING\n0s\n")
    write(tmp_path / "embeddings/embeddings.txt", "1 2 3\n4 5 -0.6\n")
    assert np.array_equal(load_vectors(tmp_path).lookup(["1990s"])[0], MATRIX[1:])
    write(tmp_path / "embeddings/embeddings.txt", "1 2 3\n")
    with pytest.raises(SynparseError, match="1 vectors for 2 words"):
        load_vectors(tmp_path)


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.vec.gz", "a.bin.xz"])
def test_what_we_write_we_and_gensim_read(tmp_path, full, name):
    save_vectors(full, tmp_path / name)
    ours = load_vectors(tmp_path / name)
    assert (ours.words, ours.settings, ours.counts.tolist()) == (
        full.words,
        {"dim": 4},
        [9, 7, 5, 5],
    )
    assert np.array_equal(ours.lookup(["é", "elks"])[0], full.lookup(["é", "elks"])[0])
    theirs = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert np.array_equal(theirs.vectors, full.matrix)
    assert load_vectors(theirs).counts is None  # gensim invents them


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    words=st.lists(st.text(" \t\r\n\x00\x85\ufeff#1.aé", min_size=1), min_size=1, unique=True),
    name=st.sampled_from(["a.vec", "a.bin"]),
    dim=st.integers(1, 3),
)
def test_any_words_round_trip(tmp_path_factory, words, name, dim):
    words = list({"".join("_" if c in " \t\r\n" else c for c in w): w for w in words}.values())
    path = tmp_path_factory.mktemp("any") / name
    save_vectors(WordVectors(words, np.ones((len(words), dim))), path)
    assert load_vectors(path).words == words


def test_words_that_could_not_be_read_back_are_refused(tmp_path):
    with pytest.raises(SynparseError, match="empty or repeated"):
        save_vectors(WordVectors(["", "a"], MATRIX), tmp_path / "a.vec")
    assert not list(tmp_path.iterdir())


def test_stale_extras_are_never_used(tmp_path, full, caplog):
    path = tmp_path / "a.vec"
    save_vectors(full, path)
    write(path, path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_vectors(path).counts is not None
    save_vectors(WordVectors(full.words, full.matrix + 1), tmp_path / "b.vec")
    shutil.copy(tmp_path / "b.vec", path)
    stale = load_vectors(path)
    assert stale.counts is None and stale.subwords is None and "other vectors" in caplog.text
    save_vectors(WordVectors(["a", "b"], MATRIX), path)
    assert not extras_path(path).exists()


def test_extras_hold_only_our_arrays(tmp_path, full):
    save_vectors(full, tmp_path / "a.vec")
    with np.load(extras_path(tmp_path / "a.vec")) as arrays:
        assert set(arrays) == {"header", *full.extra_arrays()}


def test_damaged_or_newer_extras(tmp_path, full):
    path = tmp_path / "a.vec"
    save_vectors(full, path)
    write(extras_path(path), extras_path(path).read_bytes()[:200])
    with pytest.raises(SynparseError, match=r"synparse\.npz: cannot read"):
        load_vectors(path)
    np.savez(extras_path(path), header=pack_json({"format": 99}))
    with pytest.raises(SynparseError, match="format 99"):
        load_vectors(path)


def test_keyed_vectors_keep_everything(full):
    keyed = synparse.to_keyed_vectors(full)
    assert keyed.get_vecattr("owl", "count") == 9
    assert np.array_equal(keyed["elks"], full.lookup(["elks"])[0][0])
    assert len(keyed.most_similar("elks", topn=2)) == 2
    back = load_vectors(keyed)
    assert (back.subwords, back.settings) == (full.subwords, full.settings)
    assert np.array_equal(back.counts, full.counts)


def test_a_pickle_loads_only_when_its_format_is_named(tmp_path, full):
    path = tmp_path / "a.kv"
    synparse.to_keyed_vectors(full).save(str(path))
    with pytest.raises(SynparseError, match="`format='gensim'`"):
        load_vectors(path)
    assert load_vectors(path, format="gensim").words == full.words
    with pytest.raises(SynparseError, match="not vectors saved by gensim"):
        load_vectors(write(path, ROWS), format="gensim")


def test_fasttext_bin_keeps_its_ngrams(tmp_path):
    text = [["owls", "chassé", "mice", "日本語", "hunting"]] * 5
    model = FastText(text, vector_size=4, min_count=1, min_n=1, max_n=4, bucket=20, workers=1)
    path = tmp_path / "a.bin"
    save_facebook_model(model, str(path))
    vectors = load_vectors(path)
    assert len(vectors.subwords.buckets) == 20
    words = ["owls", "chassée", "日本", "x"]
    np.testing.assert_allclose(vectors.lookup(words)[0], model.wv[words], atol=1e-6)
    save_vectors(vectors, tmp_path / "a.vec")
    np.testing.assert_allclose(
        load_vectors(tmp_path / "a.vec").lookup(words)[0], model.wv[words], atol=1e-3
    )
    with pytest.raises(SynparseError, match="cut off"):
        load_vectors(write(path, path.read_bytes()[:400]))


@pytest.fixture
def fasttext_bin(tmp_path):
    model = FastText([["owls", "mice"]], vector_size=4, min_count=1, bucket=20, workers=1)
    save_facebook_model(model, str(tmp_path / "a.bin"))
    return tmp_path / "a.bin"


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_fasttext_bin(fasttext_bin, suffix, packer):
    path = write(fasttext_bin.with_suffix(f".{suffix}"), packer.compress(fasttext_bin.read_bytes()))
    assert np.array_equal(load_vectors(path).matrix, load_vectors(fasttext_bin).matrix)


def test_a_fasttext_bin_cut_off_inside_a_word(fasttext_bin):
    content = fasttext_bin.read_bytes()
    for word in (b"owls", b"mice"):
        with pytest.raises(SynparseError, match="cut off"):
            load_vectors(write(fasttext_bin, content[: content.index(word) + 2]))


def test_gloves_header_does_not_count_its_unknown_word(tmp_path):
    path = write(tmp_path / "a.txt", f"2 3\n{ROWS}<unk> 7 8 9\n")
    assert load_vectors(path).words == ["owl", "1990", "<unk>"]


def test_common_formats_do_not_import_gensim(tmp_path):
    code = (
        "import sys, synparse; synparse.save_vectors(sys.argv[1], sys.argv[2]);"
        "synparse.load_vectors(sys.argv[2]); print({'gensim', 'scipy', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, write(tmp_path / "a.vec", ROWS), tmp_path / "a.bin"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


@pytest.mark.parametrize(
    "content",
    [b"a" + b" 0.5" * 200_000, b"1 20000\na 0.5 0.5 0.5\n", b"1 900000000\na \0\0\0\0"],
    ids=["no header", "text", "binary"],
)
def test_a_vector_of_too_many_numbers_is_refused(tmp_path, content):
    (tmp_path / "wide").write_bytes(content)
    with pytest.raises(SynparseError, match="at most 16,384 numbers"):
        load_vectors(tmp_path / "wide")
