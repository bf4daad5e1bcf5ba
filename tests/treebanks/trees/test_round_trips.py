import random

import nltk
import pytest
from tree_tools import binarise, collapse_repeats, parse_tree, unbinarise

from treebanks.evalb.scoring import evalb
from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.trees.nltk_bridge import from_nltk, to_nltk
from treebanks.trees.tree import ROOT, Tree

WORDS = ["owl", "-LRB-", "\\", "1\\/2", "é", "猫", "*", "<b>", "#"]
TAGS = ["NN", "NP", "PRP$", "-LRB-", ",", "P+D"]


def random_tree(generator, depth=0):
    if depth and generator.random() < 0.2 * depth:
        return Tree(generator.choice(TAGS), word=generator.choice(WORDS))
    children = [random_tree(generator, depth + 1) for _ in range(generator.randint(1, 5))]
    labels = [label for label in ("S", "NP", "VP") if [label] != [c.label for c in children]]
    return Tree(generator.choice(labels) if depth else ROOT, children)


@pytest.mark.parametrize("seed", range(5))
def test_read_binarise_unbinarise_and_write(seed, tmp_path):
    generator = random.Random(seed)
    trees = [random_tree(generator) for _ in range(30)]
    path = tmp_path / "trees"
    text = "\n".join(format_tree(tree, pretty=generator.choice([False, True])) for tree in trees)
    path.write_text(text, encoding="utf-8")
    assert list(read_trees(path)) == list(read_trees(trees)) == trees
    for tree in trees:
        before = format_tree(tree)
        binary = binarise(tree)
        assert max(len(node.children) for node in binary.nodes()) <= 2
        assert format_tree(unbinarise(binary)) == format_tree(tree) == before
        assert from_nltk(to_nltk(tree)) == tree
        assert nltk.Tree.fromstring(before) == to_nltk(tree)


def test_binarising_branches_left():
    binary = binarise(parse_tree("(X (A a) (B b) (C c) (D d))"))
    assert format_tree(binary) == "(ROOT (X (@X (@X (A a) (B b)) (C c)) (D d)))"


def test_only_phrases_collapse():
    tree = parse_tree("(NP (NP (NP (NP elk))))")
    assert format_tree(collapse_repeats(tree)) == "(ROOT (NP (NP elk)))"


def test_any_word_is_written_so_that_it_reads_back():
    tree = Tree(ROOT, [Tree("X", word=word) for word in ["f(x)", ":-)", "ice cap", "\\"]])
    expected = ["f-LRB-x-RRB-", ":--RRB-", "ice_cap", "\\"]
    assert parse_tree(format_tree(tree)).words() == expected
    assert nltk.Tree.fromstring(format_tree(tree)).leaves() == expected


def test_pretty_layout():
    tree = parse_tree("(S (NP (DT The) (NNS elk)) (VP (VBP graze)) (. .))")
    expected = "(ROOT\n  (S\n    (NP (DT The) (NNS elk))\n    (VP (VBP graze))\n    (. .)))"
    assert format_tree(tree, pretty=True) == expected


def test_depth_is_no_limit():
    text = "(ROOT " + "(S (A a) (B b) " * 5000 + "(C c)" + ")" * 5001
    tree = parse_tree(text)
    assert format_tree(unbinarise(binarise(tree))) == text
    assert from_nltk(to_nltk(tree)) == tree
    assert evalb([tree], [tree]).brackets == (5000, 5000, 5000)
