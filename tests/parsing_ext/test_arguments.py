"""What the library does with arguments that users get wrong, and with the trees that it gives."""

import copy
import pickle
import shutil

import nltk
import numpy as np
import pytest

import synparse


@pytest.fixture(scope="module")
def parser(model_path):
    return synparse.Parser.load(model_path)


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda p: p.parse({"text": "Elk graze."}), "a str or a list of tokens, not dict"),
        (lambda p: p.parse({"Elk", "graze"}), "a str or a list of tokens, not set"),
        (lambda p: p.parse(None), "a str or a list of tokens, not NoneType"),
        (lambda p: p.parse(b"Elk graze."), "a str or a list of tokens, not bytes"),
        (lambda p: p.parse(["Elk"], tags={"Elk": "NN"}), "a list of tags, not dict"),
        (lambda p: p.parse_sents({"a": "Elk graze."}), "a list of sentences, not dict"),
        (lambda p: list(p.parse_sents([{"text": "Elk"}])), "index 0: expected a sentence"),
        (lambda p: p.parse_all("Elk graze.", k=2.5), "k must be a whole number"),
        (lambda p: p.parse_all("Elk graze.", k="2"), "k must be a whole number"),
        (lambda p: synparse.Parser("elk.model"), r"Parser.load\(path\)"),
    ],
)
def test_a_wrong_type_is_told_what_to_pass(parser, call, remedy):
    with pytest.raises(TypeError, match=remedy):
        call(parser)


def test_numpys_integers_and_arrays_will_do(parser):
    words = ["We", "saw", "the", "boat", "on", "the", "river"]
    assert parser.parse_all(np.array(words), np.int32(2)) == parser.parse_all(words, 2)


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.deepcopy,
        copy.copy,
        lambda t: t.copy(deep=True),
        lambda t: pickle.loads(pickle.dumps(t)),
    ],
)
def test_a_copy_of_a_tree_keeps_its_attributes(parser, duplicate):
    tree = parser.parse("We saw the boat.")
    twin = copy.deepcopy(duplicate(tree))
    assert [vars(node) for node in twin.subtrees()] == [vars(node) for node in tree.subtrees()]
    assert twin.offsets[1] == (3, 6) and twin.offsets is not tree.offsets
    twin[0].set_label("X")
    assert tree[0].label() == "S" and twin != tree


def test_a_tree_stands_in_for_a_plain_one(parser):
    tree = parser.parse("We ran.")
    plain = nltk.Tree.fromstring(str(tree))
    assert tree == plain and plain == tree and not plain != tree and repr(tree) == repr(plain)  # noqa: SIM202
    assert tree != list(plain) and nltk.ParentedTree.convert(tree)[0].parent() is not None


def test_tags_may_be_written_as_the_treebank_has_them(parser):
    tags = ["DT-N", "NN-N", "(", "DT", "NN", ")", "VBZ", "."]
    tree = parser.parse("The saw (a tool) rivers.", tags=tags)
    assert " ".join(tag for _, tag in tree.pos()) == "DT NN -LRB- DT NN -RRB- VBZ ."
    assert not tree.tags_ignored and tree.unknown_tags == []


def test_an_unknown_tag_is_named(parser, cli, model_path, tmp_path):
    assert parser.parse(["We", "ran"], tags=["PRP", "VERB"]).unknown_tags == ["VERB"]
    (tmp_path / "in").write_text("We/PRP-N ran/VBD\nWe/PRON ran/VERB\nThey/PRON ran/VBD\n")
    result = cli("parse", tmp_path / "in", "--input", "tagged", "--model", model_path)
    assert "2 of 3 sentences" in result.err and "not have: 'PRON', 'VERB'." in result.err


def test_dev_trees_inside_the_training_folder_are_refused(cli, sample, tmp_path):
    folder = tmp_path / "treebank"
    folder.mkdir()
    for name in ("train.mrg", "dev.mrg"):
        shutil.copy(sample / name, folder)
    result = cli("train", folder, "--dev", folder / "dev.mrg", "--output", tmp_path / "m")
    assert result.status == 1 and "60 of the 60 held-out trees are also training" in result.err
    assert "Round" not in result.err and not (tmp_path / "m").exists()


def test_a_few_long_dev_trees_in_training_are_counted(trees, dev, caplog):
    by_length = sorted(dev, key=lambda tree: len(tree.words()))
    assert len(by_length[0].words()) < 10 <= len(by_length[-2].words())
    synparse.train_parser(trees[:20] + by_length[:1] + by_length[-2:], dev=dev, lexicon="counts")
    assert "Also in training: 2 of the 60 held-out trees" in caplog.text


def test_folds_of_a_treebank_that_is_given_twice_are_refused(trees):
    with pytest.raises(synparse.SynparseError, match="40 of the 40 held-out trees"):
        synparse.cross_validate(trees[:20] * 2, 2)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_trees_before_an_empty_sentence_come_with_its_index(parser, jobs):
    trees = parser.parse_sents(["Elk graze.", "Owls hunt.", "", "Rain fell."], jobs=jobs)
    assert [next(trees).leaves()[0] for _ in range(2)] == ["Elk", "Owls"]
    with pytest.raises(synparse.SynparseError, match="at index 2: the sentence has no tokens"):
        next(trees)


def test_jobs_must_be_whole(parser):
    with pytest.raises(TypeError, match="jobs must be a whole number"):
        parser.parse_text("Elk graze.", jobs=2.5)
