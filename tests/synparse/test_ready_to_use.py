import re
from pathlib import Path

import synparse


def test_the_demo_scores_vectors_and_parsers_and_draws_a_tree(cli):
    result = cli("demo")
    assert result.status == 0
    scores = re.findall(r"sync-score (\S+) \(chance (\S+)\)", result.out)
    assert len(scores) == 2 and all(float(score) > float(chance) for score, chance in scores)
    without, with_vectors = map(float, re.findall(r"F1 (\S+)", result.out))
    assert 70 < without < with_vectors
    assert "(NN owl)" in result.out and "only illustrate" in result.out


def test_the_bundled_model_is_small_and_parses_new_sentences(sample):
    assert (Path(synparse.__file__).parent / "english.model").stat().st_size < 25e6
    parser = synparse.Parser.load()
    gold = list(synparse.read_trees(sample / "dev.mrg"))
    assert synparse.evalb(gold, list(parser.parse_sents(t.leaves() for t in gold))).f1 > 85


def test_the_bundled_model_gives_whole_trees_and_loses_nothing_to_fast():
    parser, text = synparse.Parser.load(), "The boat that we bought was repaired yesterday."
    whole = parser.parse(text, labels="full", empties=True).pformat(margin=1000)
    assert all(part in whole for part in ("(NP-SBJ-1 ", "*T*-2", "*-1", "-TMP "))
    assert parser.model.uses_scorer(fast=True)
    assert parser.parse(text, fast=True) == parser.parse(text)


def test_a_notebook_draws_a_parse(model_path):
    picture = synparse.Parser.load(model_path).parse("Owls <b> mice.")._repr_svg_()
    assert picture.startswith("<svg") and "Owls" in picture and "<b>" not in picture
