import shutil

import pytest
from tree_tools import parse_tree

import synparse
from parsing_ext.storage.checkpoint import Stage
from parsing_ext.training import teaching
from treebanks.support.errors import SynparseError
from treebanks.trees.nltk_bridge import from_nltk


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr("parsing_ext.spans.training.train.default_epochs", lambda *_: 2)


def test_the_teachers_trees_are_its_parses_of_different_sentences(model_path, trees, tmp_path):
    teacher = synparse.Parser.load(model_path)
    (text := tmp_path / "text").write_text("Owls (mostly) hunt.\n\n" * 3 + "Oh " * 70)
    lesson = teaching.Lesson(teacher.model, [text], "text", 10, "utf-8")
    (tree,) = teaching.teach(lesson, trees[:5], teacher.model.habits, 1, Stage(), 1)
    assert tree.words() == ["Owls", "-LRB-", "mostly", "-RRB-", "hunt", "."]
    assert tree == from_nltk(teacher.parse(tree.words()))


def test_a_student_learns_words_that_only_the_text_has(model_path, trees, sample):
    options = {"teacher": model_path, "text": sample / "text.txt", "text_limit": 40}
    student = synparse.train_parser(trees[:60], **options)
    facts = student.inspect()["data"]
    assert (facts["trees"], facts["taught_trees"]) == (60, 40) and student.model.scorer
    assert len(student.model.lexicon.words) > facts["words"]


@pytest.mark.parametrize(
    ("stage", "note"), [("teacher", "after 10 of"), ("scorer", "after epoch 1.")]
)
def test_resuming_gives_the_model_of_an_unbroken_run(
    cli, model_path, sample, tmp_path, monkeypatch, stage, note
):
    monkeypatch.setattr(teaching, "_BETWEEN_SAVES", 10)
    monkeypatch.setattr("parsing_ext.spans.training.fitting._SECONDS_BETWEEN_SAVES", -1)
    command = ["train", sample / "train.mrg", "--limit", 60, "--teacher", model_path]
    command += ["--text", sample / "text.txt", "--text-limit", 20, "--output"]
    assert cli(*command, tmp_path / "whole").status == 0
    save = Stage.save

    def stop(progress, arrays):
        save(progress, arrays)
        if progress.name == stage:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Stage, "save", stop)
        assert cli(*command, tmp_path / "broken").status != 0
    assert "other trees" in cli(*command, tmp_path / "broken", "--resume", "--text-limit", 9).err
    assert "other trees" in cli(*command, tmp_path / "broken", "--resume", "--splits", 1).err
    assert note in cli(*command, tmp_path / "broken", "--resume").err
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_checkpoint_with_no_teacher_is_refused_as_it_is(model_path, trees, sample, tmp_path):
    options = {"checkpoint": tmp_path / "c", "resume": True, "splits": 1, "grammars": 1}
    synparse.train_parser(trees[:20], **options)
    before = options["checkpoint"].read_bytes()
    with pytest.raises(SynparseError, match="other trees"):
        synparse.train_parser(trees[:20], teacher=model_path, text=sample / "text.txt", **options)
    assert options["checkpoint"].read_bytes() == before


def test_a_teacher_of_another_treebank_is_refused_before_the_text_is_read(model_path, tmp_path):
    (text := tmp_path / "text").write_bytes(b"\xff")
    french = [parse_tree("(ROOT (SENT (NP (DET le) (NC chat)) (VN (V dort))))")]
    with pytest.raises(SynparseError, match="another treebank's labels: it lacks SENT"):
        synparse.train_parser(french, teacher=model_path, text=text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--teacher t.model", "--teacher and --text need each other"),
        ("--text a.txt", "--teacher and --text need each other"),
        ("--teacher a.txt --text a.txt", "not a synparse model"),
        ("--teacher t.model --text a.txt b.txt", "b.txt: no such file"),
        ("--teacher t.model --text a.txt", "--text has no sentence"),
        ("--teacher t.model --text a.txt --folds 2", "may know them"),
        ("--teacher t.model --text a.txt --output t.model", "would replace an input"),
    ],
)
def test_a_mistake_is_named(cli, model_path, sample, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(model_path, "t.model")
    (tmp_path / "a.txt").write_text("\n")
    done = cli("train", sample / "train.mrg", "--output", "m", *options.split())
    assert done.status == 1 and cause in done.err
