"""Files of each stored format, which every later release must open. Never regenerate them."""

import lzma
import pickle
import subprocess
import sys
from pathlib import Path
from pickletools import genops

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


@pytest.fixture(scope="module")
def pickled():
    pytest.importorskip("spacy")
    return pickle.loads(lzma.decompress((STORED / "format-1.pickle.xz").read_bytes()))


def test_pickled_parsers_of_format_1(pickled):
    pooled, tree = pickled["pooled"], pickled["pooled"].parse("Owls hunt mice.")
    assert pooled.inspect()["settings"]["uncapped"]
    assert tree.pos() == pickled["tree"].pos()
    assert tree[0].confidence == pytest.approx(pickled["tree"][0].confidence, abs=1e-3)
    file, held = synparse.Parser.load(STORED / "format-1.model"), pickled["component"].parser
    assert pickle.dumps(held) == pickle.dumps(file)


def test_a_pickled_component_and_document_of_format_1(pickled):
    import spacy

    stored = [sentence._.parse_string for sentence in pickled["doc"].sents]
    assert stored[1] == "(S (NP (NNS Owls)) (VP (VBG hunt)) (. .))"
    again = pickled["component"](spacy.blank("xx")(pickled["doc"].text))
    assert [sentence._.parse_string for sentence in again.sents] == stored


def test_pickled_vectors_and_results_of_format_1(pickled, sample):
    vectors = synparse.load_vectors(STORED / "format-1.vec")
    assert (pickled["vectors"].lookup(["boating"])[0] == vectors.lookup(["boating"])[0]).all()
    assert (pickled["keyed"]["boating"] == vectors.lookup(["boating"])[0]).all()
    assert pickled["sync"] == synparse.sync_score(vectors, tags=sample / "train.mrg", neighbours=5)
    assert pickled["neighbours"][0].neighbours[0].word == "their"
    assert pickled["benchmarks"] == synparse.word_benchmarks(vectors, [pickled["benchmark"]])
    assert (pickled["score"].f1, pickled["comparison"].p_value) == (100, 1)
    assert "Bracketing FMeasure" in pickled["report"].text


@pytest.mark.parametrize("module", ["parsing_ext.parser", "embeddings.keyed", "treebanks.subwords"])
def test_an_old_pickle_needs_no_import_first(module):
    subprocess.run([sys.executable, "-c", f"import {module}"], check=True)


def test_a_pickle_of_today_names_no_module_of_ours_but_synparse(model_path):
    names = {argument for _, argument, _ in genops(pickle.dumps(synparse.Parser.load(model_path)))}
    assert {name for name in names if isinstance(name, str)} == {"synparse", "Parser"}
