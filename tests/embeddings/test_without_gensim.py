import sys

import pytest

import synparse


@pytest.fixture(autouse=True)
def no_gensim(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.delitem(sys.modules, "embeddings.files.keyed", raising=False)


def test_our_own_methods_give_vectors_that_the_library_takes(sample):
    vectors = synparse.train_embeddings(sample / "text.txt", dim=10)
    assert isinstance(vectors, synparse.WordVectors)
    assert synparse.word_neighbours(vectors, "the")


def test_what_needs_it_says_how_to_get_it(cli, sample, tmp_path):
    with pytest.raises(synparse.SynparseError, match="needs gensim: run scripts/install_gensim"):
        synparse.load_vectors(sample / "text.txt", format="gensim")
    done = cli("embed", "no such text", "--method", "sgns", "--output", tmp_path / "v")
    assert done.status == 1 and "--method sgns needs gensim" in done.err


def test_with_no_benchmark_at_all_the_download_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SYNPARSE_DATA", str(tmp_path))
    monkeypatch.setattr("embeddings.measures.standard_benchmarks.download_folder", lambda: None)
    with pytest.raises(synparse.SynparseError, match="data get word-benchmarks"):
        synparse.word_benchmarks(synparse.WordVectors(["a"], [[1.0]]))
