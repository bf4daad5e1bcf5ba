"""Function tags, indices, lemmas and empty elements stay on the nodes when they are asked for."""

import nltk
import pytest

from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.trees.labels import suffixes
from treebanks.trees.normalise import Keep
from treebanks.trees.tree import Tree, rebuild

PENN = """( (S (NP-SBJ-1 (NNS Owls))
     (VP (VBP try) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB hunt) (PP-LOC-CLR=2 (RB here))))))))
( (S (NP-SBJ (-NONE- *))))
"""
HELSINKI = """( (IP-MAT (NP-SBJ-1 (NS-N Geese-goose)) (CODE {COM:unsure})
          (VBD flew-fly) (NP-OB1-2 *ICH*-1)
          (CP-THT (C 0) (NPR-D Long<dash/>Mere-long<dash/>mere))
          (. .-.)) (ID FEN,.1))
"""


@pytest.fixture
def read(tmp_path):
    def run(text, keep):
        (tmp_path / "trees.mrg").write_text(text)
        return list(read_trees(tmp_path / "trees.mrg", keep=keep))

    return run


def annotation(tree):
    return [(node.word or node.label, vars(node)) for node in tree.nodes() if vars(node)]


def test_penn(read):
    (tree,) = read(PENN, Keep.EVERYTHING)  # a tree of nothing but a trace is still left out
    assert "(S (NP-SBJ (-NONE- *-1)) (VP (TO to)" in format_tree(tree)
    assert annotation(tree) == [
        ("NP", {"functions": ("SBJ",), "index": 1}),
        ("NP", {"functions": ("SBJ",)}),
        ("*-1", {"empty": True}),
        ("PP", {"functions": ("LOC", "CLR"), "gap_index": 2}),
    ]


def test_helsinki(read):
    (tree,) = read(HELSINKI, Keep.EVERYTHING)
    assert annotation(tree) == [
        ("IP", {"functions": ("MAT",)}),
        ("NP", {"functions": ("SBJ",), "index": 1}),
        ("Geese", {"functions": ("N",), "lemma": "goose"}),
        ("flew", {"lemma": "fly"}),
        ("*ICH*-1", {"functions": ("OB1",), "index": 2, "empty": True}),
        ("CP", {"functions": ("THT",)}),
        ("0", {"empty": True}),
        ("Long-Mere", {"functions": ("D",), "lemma": "long-mere"}),
        (".", {"lemma": "."}),
    ]
    assert tree.words() == ["Geese", "flew", "Long-Mere", "."]


@pytest.mark.parametrize(
    ("keep", "names"),
    [
        (Keep.NOTHING, set()),
        (Keep.FUNCTIONS, {"functions"}),
        (Keep.INDICES, {"index"}),
        (Keep.LEMMAS, {"lemma"}),
        (Keep.EMPTIES, {"empty"}),
    ],
)
def test_each_is_kept_by_itself(read, keep, names):
    (tree,) = read(HELSINKI, keep)
    assert {name for _, attributes in annotation(tree) for name in attributes} == names


@pytest.mark.parametrize("text", [PENN, HELSINKI])
def test_less_its_empty_elements_it_is_the_plain_tree(read, text):
    def overt(node, children):
        children = list(filter(None, children))
        kept = children or (node.word and not node.empty)
        return Tree(node.label, children, node.word) if kept else None

    assert [rebuild(tree, overt) for tree in read(text, Keep.EVERYTHING)] == read(
        text, Keep.NOTHING
    )


def test_raw_trees_in_memory():
    (tree,) = read_trees(nltk.Tree.fromstring("(NP-TMP (NN today))"), keep=Keep.FUNCTIONS)
    assert annotation(tree) == [("NP", {"functions": ("TMP",)})]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("-NONE-", ((), None, None)),
        ("multi-sentence", ((), None, None)),
        ("NP=2-SBJ-0", (("SBJ",), 0, 2)),
        ("NP-2ND", (("2ND",), None, None)),
        ("NP-SBJ;{OWL-1}", (("SBJ",), None, None)),
        ("NC##lem=hibou|n=s##", ((), None, None)),
    ],
)
def test_suffixes(label, expected):
    assert suffixes(label) == expected


def test_rebuilding_has_no_limit_of_depth():
    tree = Tree("NN", word="owl")
    for _ in range(5000):
        tree = Tree("NP", [Tree("JJ", word="old"), tree])
    assert rebuild(tree, lambda node, children: Tree(node.label, children, node.word)) == tree
