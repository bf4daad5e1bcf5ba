import shutil
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from tree_tools import parse_tree

import synparse
from parsing_ext.spans.training import train
from parsing_ext.storage.checkpoint import Stage
from treebanks.formats.write_trees import format_tree
from treebanks.support.errors import SynparseError
from treebanks.trees.nltk_bridge import from_nltk
from treebanks.vectors.word_vectors import WordVectors

RELEASED = Path(__file__).parent.parent / "stored" / "format-1.model"
SMALL = {"splits": 1, "grammars": 1}
WORDS = ["The", "river", "of", "the", "town", "was", "low", "."]


@pytest.fixture(scope="module", autouse=True)
def briefly():
    pytest.importorskip("torch")
    with mock.patch.object(train, "default_epochs", return_value=3):
        yield


@pytest.fixture
def untaught(monkeypatch):
    """Adapting takes no step, so its network is the one that it starts from."""
    recipe = train.adapting_recipe
    monkeypatch.setattr(train, "adapting_recipe", lambda *given: recipe(*given)._replace(epochs=0))


@pytest.fixture(scope="module")
def old(trees, vectors):
    with mock.patch.object(train, "default_epochs", return_value=15):
        return synparse.train_parser(trees[:40], embeddings=vectors, span_scorer=True, **SMALL)


def renamed(trees, names):
    texts = [format_tree(tree) for tree in trees]
    for name, other in names.items():
        texts = [text.replace(f"({name} ", f"({other} ") for text in texts]
    return [parse_tree(text) for text in texts]


def assert_same_scores(parser, other):
    """By name, since the two number their labels and tags differently."""
    ours, theirs = parser.model.scorer, other.model.scorer
    (spans, tags, _), expected = ours.score([WORDS])[0], theirs.score([WORDS])[0]
    labels = [theirs.labels.index(label) for label in ours.labels]
    assert spans == pytest.approx(expected.spans[:, labels], abs=0.02)
    columns = [theirs.tags.index(tag) for tag in ours.tags]
    assert np.log(tags) == pytest.approx(np.log(expected.tags[:, columns]), abs=0.05)
    assert np.ptp(np.log(tags), axis=0).max() > 0.5  # so the words matter


@pytest.mark.usefixtures("untaught")
def test_the_network_starts_as_the_old_one(old, trees):
    assert_same_scores(synparse.train_parser(trees[39::-1], from_model=old, **SMALL), old)


@pytest.mark.usefixtures("untaught")
def test_it_reads_another_space_as_it_read_its_own(old, trees, vectors):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(24, vectors.dim)))[0]
    turned = WordVectors(vectors.words, 3 * vectors.matrix @ turn.T)
    new = synparse.train_parser(trees[:40], from_model=old, embeddings=turned, **SMALL)
    assert new.model.vectors.dim == 24
    assert_same_scores(new, old)


@pytest.mark.usefixtures("untaught")
def test_an_encoder_is_kept_without_its_folder_and_vectors_are_added(
    trees, encoder, vectors, tmp_path
):
    folder = shutil.copytree(encoder, tmp_path / "bert")
    old = synparse.train_parser(trees[:40], encoder=folder, **SMALL)
    shutil.rmtree(folder)
    new = synparse.train_parser(trees[:40], from_model=old, embeddings=vectors, **SMALL)
    assert new.inspect()["settings"]["encoder"] == str(folder)
    assert_same_scores(new, old)


@pytest.mark.usefixtures("untaught")
def test_a_released_models_network_is_read(trees):
    old = synparse.Parser.load(RELEASED)
    known = {*old.model.scorer.labels, *old.model.scorer.tags, "ROOT"}
    fitting = [tree for tree in trees[:40] if {node.label for node in tree.nodes()} <= known]
    new = synparse.train_parser(fitting, from_model=RELEASED, **SMALL).model.scorer
    found = new.score([WORDS])[0].tags
    columns = [old.model.scorer.tags.index(tag) for tag in new.tags]
    expected = old.model.scorer.score([WORDS])[0].tags[:, columns]
    assert found == pytest.approx(expected / expected.sum(1, keepdims=True), abs=0.03)


def test_english_learns_the_users_labels_from_a_few_trees(trees, dev, tmp_path):
    few, gold = (renamed(each, {"PP": "PREP", "DT": "ART"}) for each in (trees[:30], dev[:30]))
    synparse.train_parser(few, from_model="english", **SMALL).save(tmp_path / "m")
    adapted, alone = synparse.Parser.load(tmp_path / "m"), synparse.train_parser(few, **SMALL)
    sentences = [tree.words() for tree in gold]
    parses = list(adapted.parse_sents(sentences))
    labels = {node.label() for tree in parses for node in tree.subtrees()}
    assert {"PREP", "ART"} <= labels <= {node.label for tree in few for node in tree.nodes()}
    assert adapted.model.habits == alone.model.habits
    f1 = synparse.evalb(gold, list(alone.parse_sents(sentences))).f1
    assert synparse.evalb(gold, parses).f1 > f1 + 10


def test_it_borrows_the_old_rules_over_its_own_labels_as_rare_ones(old, trees, tmp_path):
    def rules(parser):
        skeleton = parser.model.closure.skeleton
        names = (tuple(skeleton.labels[s] for s in rule) for rule in skeleton.rules)
        return dict(zip(names, skeleton.counts.tolist(), strict=True))

    synparse.train_parser(trees[40:50], from_model=old, splits=3).save(tmp_path / "m")
    found = rules(synparse.Parser.load(tmp_path / "m"))
    own = rules(synparse.train_parser(trees[40:50], **SMALL))
    labels = {label for rule in own for label in rule}
    borrowed = {rule for rule in rules(old) if labels.issuperset(rule)} - own.keys()
    assert borrowed and found.keys() == borrowed | own.keys() and own.items() <= found.items()
    assert all(found[rule] < 1 for rule in borrowed)


def test_a_borrowed_rule_gives_a_tree_that_the_trees_own_cannot():
    texts = "(S (NP (DT The) (NN dog)) (VP (VBD slept)))", "(NP (DT a) (NN cat) (VBD ran))"
    few = [parse_tree(text) for text in texts]
    parser = synparse.train_parser(few, from_model="english")
    found = from_nltk(parser.parse(["The", "dog", "chased", "the", "cat"]))
    assert {("VP", 2, 5), ("NP", 3, 5)} <= set(found.spans())


def test_plain_trees_borrow_the_annotator_if_it_fits(trees, vectors, tmp_path):
    whole = "\n".join(map(format_tree, trees[:40])).replace("(S (NP ", "(S (NP-SBJ ")
    (file := tmp_path / "whole.mrg").write_text(whole)
    old = synparse.train_parser(file, embeddings=vectors, span_scorer=True, **SMALL)

    def adapt(trees, **options):
        synparse.train_parser(trees, from_model=old, **SMALL, **options).save(tmp_path / "m")
        return synparse.Parser.load(tmp_path / "m")

    parser, words = adapt(trees[:40], heads={"NP": "left"}), trees[0].words()
    assert "(NP-SBJ" in str(parser.parse(words, labels="full"))
    assert parser.model.heads.table["NP"] == ["left"]
    assert adapt(renamed(trees[:40], {"NP": "DP"})).model.annotator is None
    assert adapt(trees[:40], embeddings=vectors).model.annotator is None


def test_resuming_gives_the_same_model_but_not_from_another(old, trees, tmp_path, monkeypatch):
    monkeypatch.setattr("parsing_ext.spans.training.fitting._SECONDS_BETWEEN_SAVES", -1)
    whole, save = synparse.train_parser(trees[40:60], from_model=old, **SMALL), Stage.save
    options = {"checkpoint": tmp_path / "c", "resume": True, **SMALL}

    def stop(progress, arrays):
        save(progress, arrays)
        if progress.name == "scorer":
            raise KeyboardInterrupt

    with mock.patch.object(Stage, "save", stop), pytest.raises(KeyboardInterrupt):
        synparse.train_parser(trees[40:60], from_model=old, **options)
    with pytest.raises(SynparseError, match="other trees"):
        synparse.train_parser(trees[40:60], from_model=whole, **options)
    resumed = synparse.train_parser(trees[40:60], from_model=old, **options)
    assert resumed.__getstate__() == whole.__getstate__()


def test_folds_and_a_student_start_from_it_too(old, trees, model_path, sample):
    with mock.patch.object(train, "adapting_recipe", wraps=train.adapting_recipe) as recipe:
        synparse.cross_validate(trees[40:60], 2, from_model=old, **SMALL)
        lesson = {"teacher": model_path, "text": sample / "text.txt", "text_limit": 5}
        synparse.train_parser(trees[:40], from_model=old, **lesson, **SMALL)
    assert [len(call.args[0]) for call in recipe.call_args_list] == [10, 10, 3 * 40 + 5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--from english", "not in the language of --from"),
        ("--from plain.model", "--from: it has no span scorer"),
        ("--from English", "English: No such file"),
        ("--from french.mrg", "not a synparse model"),
        ("--from english --encoder bert", "leave out --encoder"),
        ("--from plain.model --output plain.model", "would replace an input"),
    ],
)
def test_a_mistake_is_named_before_any_work(cli, model_path, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(model_path, "plain.model")
    Path("french.mrg").write_text("(SENT (NP (DET Le) (NC chat)) (VN (V dort)) (PONCT .))")
    done = cli("train", "french.mrg", "--output", "m", *options.split())
    assert done.status == 1 and cause in done.err and not list(tmp_path.glob("m*"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SynparseError, match=r"adapting a model needs torch.*synparse\[neural\]"):
        synparse.train_parser("no such treebank", from_model="english")


def test_a_network_of_another_make_is_refused(old):
    import onnx

    arrays = old.model.scorer.fields()
    graph = onnx.compose.add_prefix(onnx.load_from_string(arrays["graph"].tobytes()), "own.")
    arrays["graph"] = np.frombuffer(graph.SerializeToString(), np.uint8)
    scorer = mock.Mock(wraps=old.model.scorer, fields=lambda: arrays)
    scorer.labels, scorer.tags = old.model.scorer.labels, old.model.scorer.tags
    with pytest.raises(SynparseError, match="not a network that synparse trains"):
        synparse.train_parser("x", from_model=synparse.Parser(replace(old.model, scorer=scorer)))
