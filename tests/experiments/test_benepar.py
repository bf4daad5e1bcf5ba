from importlib.util import find_spec

import pytest

import synparse
from experiments.report.results import select
from treebanks.trees.tree import ROOT, Tree

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # a BERT of 22M weights


def with_benepar(spec, settings):
    parser = f"parsers.neural = {{ benepar = {{ {settings} }}, seeds = 1 }}"
    own = spec.with_name("neural.toml")
    own.write_text(f'{parser}\n{spec.read_text()}\nbeside = "neural"')
    study = synparse.run_study(own, spec.parent / "out", jobs=1)
    return study, select(study.rows, parser="neural", stage="test")[0]


@pytest.mark.skipif(find_spec("benepar") is None, reason="needs the extra benepar")
def test_benepar_learns_and_its_model_loads(tiny):
    settings = f'encoder = "{ENCODER}", epochs = 12, encoder_rate = 3e-4, rate = 3e-3'
    study, trained = with_benepar(tiny, settings)
    assert study.failures == []
    assert trained["f1"] > 40
    assert trained["scorer"] == select(study.rows, stage="test")[0]["scorer"]
    (weights,) = tiny.parent.glob("out/cache/results/*/model/benepar_model.bin")
    weights.parent.rename(tiny.parent / "kept")
    _, loaded = with_benepar(tiny, 'model = "kept"')
    assert loaded["f1"] == trained["f1"]


@pytest.mark.skipif(find_spec("benepar") is None, reason="needs the extra benepar")
@pytest.mark.parametrize("words", [["a"] * 511, ["a", "\u200b"]], ids=["long", "no last piece"])
def test_a_sentence_that_the_encoder_cannot_take_gets_no_phrases(words):
    from experiments.tasks import benepar as neural

    settings = neural.HParams(
        **neural._NETWORK, pretrained_model=ENCODER, force_root_constituent=True
    )
    parser = neural.ChartParser({"NN": 0}, {"": 0, "S": 1}, None, settings)
    parser.retokenizer.tokenizer.model_max_length = int(1e30)  # as SciBERT's, which states none
    gold = [Tree(ROOT, [Tree("NN", word=word) for word in each]) for each in (words, ["a", "b"])]
    flat, parsed = neural._parse(parser, gold)
    assert [leaf.word for leaf in flat.children] == words
    assert parsed.children[0].label == "S"


def test_without_the_extra_only_benepar_fails(tiny, monkeypatch):
    monkeypatch.setattr("treebanks.support.extras.find_spec", lambda module: None)
    study, run = with_benepar(tiny, f'encoder = "{ENCODER}"')
    assert run["status"] == "failed"
    assert "synparse[benepar]" in study.failures[0]
    assert {row["status"] for row in select(study.rows, parser="baseline")} == {"done"}
