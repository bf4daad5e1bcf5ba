"""The default decoder gives trees that the grammars could, not only brackets that are likely."""

import numpy as np
import pytest
from tree_tools import parse_tree

import synparse
from parsing_ext.calibration import UNCALIBRATED
from parsing_ext.grammar.closure import Closure, find_chains
from parsing_ext.inference.chart import ALL_OPEN, cell_of, fill_chart
from parsing_ext.inference.coarse_grammar import lay_out
from parsing_ext.inference.decoding import Decoder
from parsing_ext.inference.expansion import expand
from parsing_ext.inference.search import NO_FACTORS, score_forest
from parsing_ext.training.flat_treebank import flatten
from treebanks.formats.write_trees import format_tree

CLAUSES = [
    "She said that the road was closed.",
    "I know what you want.",
    "We think that it works.",
    "They asked whether we were ready.",
    "Tell me why he left.",
    "The girl who sold the tickets smiled.",
    "He hopes that nobody saw him.",
]


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"decoder": "max-rule"}])
def test_the_english_model_gives_a_clause_one_sbar_with_an_s_inside(options):
    parser = synparse.Parser.load()
    for sentence in CLAUSES:
        (clause,) = parser.parse(sentence, **options).subtrees(lambda n: n.label() == "SBAR")
        assert clause[-1].label() == "S", sentence


def test_no_tree_has_a_label_twice_on_a_span_though_the_treebank_does():
    plain = parse_tree("(S (N a) (X (P b) (N c)))")
    looping = parse_tree("(S (N a) (X (Y (X (P b) (N c)))))")
    parser = synparse.train_parser([plain] * 5 + [looping], splits=0, grammars=1)
    for decoder in ("brackets", "max-rule"):
        (tree,) = parser.parse_all(["a", "b", "c"], 10, tags=["N", "P", "N"], decoder=decoder)
        assert tree.pformat() == "(ROOT (S (N a) (X (P b) (N c))))"


@pytest.mark.parametrize(("rare_share", "kept"), [(1e-3, True), (0.3, False)])
def test_a_doubtful_bracket_stays_where_the_tree_without_it_is_implausible(rare_share, kept):
    usual, rare = "(ROOT (A (W a) (S (V (N b) (N c)))))", "(ROOT (A (W a) (V (N b) (N c))))"
    trees = [parse_tree(usual)] * round(1 / rare_share) + [parse_tree(rare)]
    treebank = flatten(trees, "general")
    closure = Closure(treebank.skeleton, find_chains(treebank.skeleton, treebank.chains))
    coarse, phrases = lay_out(closure), closure.skeleton.phrases
    forest = expand(coarse, fill_chart(coarse, np.ones((3, 2), np.float32), ALL_OPEN), 0.0)
    emissions = np.zeros((len(forest.leaves), 8), np.float32)
    emissions[:, 0] = 1
    found = score_forest(forest, closure.unsplit(), emissions, NO_FACTORS)
    second_opinion = np.ones((6, len(phrases)))
    second_opinion[
        cell_of.py_func(3, 1, 3), phrases.index("S")
    ] = -0.3  # the mean is under the cost
    (best,) = Decoder(closure, UNCALIBRATED, 0.5).decode(found, "abc", spans=second_opinion)
    assert format_tree(best.tree) == (usual if kept else rare)
