"""Files of each stored format, which every later release must open. Never regenerate them."""

from pathlib import Path

import pytest

import synparse

STORED = Path(__file__).parent / "stored"


def test_a_model_of_format_1():
    parser = synparse.Parser.load(STORED / "format-1.model")
    assert parser.model.scorer is not None and parser.model.gaps is not None
    assert parser.parse("We saw the boat on the river.").pformat(margin=200) == (
        "(ROOT (S (NP (PRP We)) (VP (VB saw) (NP (DT the) (NN boat)) "
        "(PP (IN on) (NP (DT the) (NN river)))) (. .)))"
    )


def test_vectors_of_format_1():
    vectors = synparse.load_vectors(STORED / "format-1.vec")
    assert (len(vectors.words), vectors.words[0], vectors.counts[0]) == (135, "the", 1648)
    assert vectors.settings["method"] == "scode-subword"
    assert vectors.lookup(["boating"])[0][0, :2] == pytest.approx([-0.2196, -0.5358], abs=1e-4)
