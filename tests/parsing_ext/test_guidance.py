"""The span scorer leads, here one that has been told the answer."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from tree_tools import parse_tree

import synparse
from parsing_ext.spans.protocol import SpanPosteriors
from parsing_ext.training.held_out import parse_trees, try_on_dev
from treebanks.evalb.scoring import evalb
from treebanks.trees.tree import ROOT


class Told:
    def __init__(self, model, answers):
        self.labels, self.tags = model.closure.skeleton.phrases, model.closure.skeleton.tags
        self.answers = {tuple(tree.words()): tree for tree in answers}

    def fields(self):
        return {}

    def score(self, batch):
        tree = self.answers[tuple(batch[0])]
        cells = list(combinations(range(len(batch[0]) + 1), 2))
        spans = np.zeros((len(cells), len(self.labels)), np.float32)
        for label, *span in tree.spans():
            if label != ROOT and label in self.labels:
                spans[cells.index(tuple(span)), self.labels.index(label)] = 1
        tags = np.float32([[tag == each for each in self.tags] for _, tag in tree.tagged()])
        return [SpanPosteriors(spans, tags)]


USUAL = parse_tree("(ROOT (S (NP (N a)) (VP (V b) (NP (N c)) (PP (P d) (NP (N e))))))")
RARE = parse_tree("(ROOT (S (NP (N f)) (VP (V g) (NP (NP (N h)) (PP (P d) (NP (N e)))))))")


@pytest.fixture(scope="module")
def model():
    return synparse.train_parser([USUAL] * 300 + [RARE], splits=1, grammars=1).model


def led(model, answer):
    (tree,) = parse_trees(replace(model, scorer=Told(model, [answer])), [answer], 1)
    return tree


def test_it_adds_a_bracket_and_a_tag_that_the_grammar_would_prune(model):
    inner = "(NP (NP (N c)) (PP (P d) (NP (NP (N e)) (PP (P d) (NP (N d))))))"
    answer = parse_tree(f"(ROOT (S (NP (N b)) (VP (V a) {inner})))")
    assert parse_trees(model, [answer], 1) != [answer] and led(model, answer) == answer


def test_brackets_that_make_no_possible_tree_give_way_to_the_grammar(model):
    assert led(model, parse_tree("(ROOT (PP (VP (N a) (V b)) (S (N c) (P d) (N e))))")) == USUAL


def test_dev_trees_raise_the_share_of_a_scorer_that_knows_better(model_path, dev):
    class Doubting(Told):
        def score(self, batch):
            ((spans, tags, _),) = super().score(batch)
            return [SpanPosteriors(0.02 + 0.5 * spans, 0.01 + tags)]

    alone = synparse.Parser.load(model_path).model
    mixed = replace(alone, scorer=Doubting(alone, dev))
    fitted = try_on_dev(mixed, dev, 1)
    assert fitted.scorer_share > mixed.scorer_share
    assert fitted.facts["dev_f1"] > evalb(dev, parse_trees(mixed, dev, 1)).f1
