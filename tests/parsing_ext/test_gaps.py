from dataclasses import replace

import numpy as np
from tree_tools import parse_tree

from parsing_ext.api.parser import Parser
from parsing_ext.api.train import train_parser
from parsing_ext.forests.forest import Forest
from parsing_ext.gaps import edge_factors
from parsing_ext.training.held_out import parse_trees
from treebanks.evalb.scoring import evalb


def test_a_binary_edge_takes_its_three_symbols_at_its_own_gap():
    items = np.array([[0, 0, 0], [0, 0, 3], [1, 0, 3], [2, 0, 2], [3, 2, 3]])
    forest = Forest(np.array([[1, 0, 2, 0], [2, 1, 3, 4]]), items, np.array([4]))
    logs = np.random.default_rng(0).normal(size=(2, 3, 8)).astype(np.float32)
    expected = [0, logs[1, 0, 1] + logs[1, 1, 2] + logs[1, 2, 3]]
    assert np.allclose(np.log(edge_factors(forest, logs)), expected)


def test_the_network_helps_and_survives_saving(trees, dev, vectors, tmp_path):
    parser = train_parser(trees, embeddings=vectors, splits=0, grammars=1)
    parses = parse_trees(parser.model, dev, 1)
    without = parse_trees(replace(parser.model, gaps=None), dev, 1)
    assert evalb(dev, parses).f1 > evalb(dev, without).f1 + 1
    parser.save(tmp_path / "m")
    assert parse_trees(Parser.load(tmp_path / "m").model, dev, 1) == parses
    assert parser.parse(["Yes"]).leaves() == ["Yes"]  # it has no gap


def test_trees_without_gaps_need_no_network(vectors):
    trees = [parse_tree(f"(ROOT (NP (NN {word})))") for word in ("the", "a", "of")]
    assert train_parser(trees, embeddings=vectors).model.gaps is None
