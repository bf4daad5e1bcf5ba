import shutil

import pytest

import synparse
from experiments.designs.planner import Planner
from experiments.designs.registry import plan_runs
from experiments.report.results import select
from experiments.running.jobs import with_inputs
from experiments.running.runner import Outcomes
from experiments.spec.loading import load_spec
from experiments.spec.sources import Sources

DATA = """
treebanks.main = { train = "train.mrg", dev = "dev.mrg", test = "dev.mrg" }
corpora.prose = { text = "text.txt", tokens_like = "main" }
corpora.other = { text = "text.txt", limit = 100 }
spaces.few = { corpus = "prose", method = "rand" }
parsers.base = { lexicon = "counts", grammars = 1, splits = 0 }
"""
PARSING = 'kind = "parsing"\nbaseline = "base"\nparsers = "base"\nbeside = "new"'
LINK = 'kind = "link"\nspaces = "few"\nparsers = "new"\nsamples = "first"'
STUDENT = 'teacher = "old", text = "prose"'
SMALL = 'lexicon = "counts", grammars = 1, splits = 0'


@pytest.fixture
def spec(tiny):
    def write(experiment=PARSING, **parsers):
        tables = "".join(f"parsers.{name} = {{ {keys} }}\n" for name, keys in parsers.items())
        trials = 'treebank = "main"\nsizes = 20\nseeds = 4\nsentences = 5'
        tiny.write_text(f"{DATA}{tables}[[experiments]]\n{trials}\n{experiment}")
        return tiny

    return write


def runs_of(path, parser="new"):
    planner = Planner(load_spec(path), Sources(path.parent, None))
    (runs,) = plan_runs(planner, Outcomes(None)).values()
    return [run for run in runs if run.labels.get("parser") == parser]


def model_of(path, parser="new"):
    return runs_of(path, parser)[0].job.inputs["model"]


def test_a_folder_enters_the_key_by_content_and_a_hub_model_by_name(spec, tmp_path):
    for name, content in {"a": "1", "b": "1", "c": "2"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text(content)
    names = ["a", "b", "c", "hub/one", "hub/two"]
    path = spec(new=f"encoder = {names}")
    a, b, *others = (model_of(path, f"new encoder={name}") for name in names)
    assert a.key == b.key
    assert len({job.key for job in [a, *others]}) == 4
    assert "encoder" in a.versions
    plain = model_of(path, "base")
    assert "encoder" not in str([plain.settings, plain.versions])
    _, with_vectors = runs_of(spec(LINK, new='encoder = "a"'))
    assert with_vectors.job.files == a.files


def test_a_dry_run_misses_transformers_only_for_an_encoder(spec, monkeypatch):
    monkeypatch.setattr(
        "treebanks.support.extras.find_spec", lambda name: None if name == "transformers" else name
    )
    assert synparse.plan_study(spec(new="span_scorer = true")).missing == []
    (note,) = synparse.plan_study(spec(new='encoder = "hub/one"')).missing
    assert "transformers: pip install 'synparse[neural]'" in note


@pytest.mark.parametrize(
    ("new", "old", "message"),
    [
        ('encoder = "./gone"', "", "gone: no such file or folder"),
        ('encoder = "a/b", span_scorer = [true, false]', "", "span_scorer can only be true"),
        ('teacher = "old"', "", "needs both teacher"),
        ("text_limit = 5", "", "needs both teacher"),
        ('teacher = "odd", text = "prose"', "", "no parser is named 'odd'"),
        ('teacher = "old", text = "text.txt"', "", "no corpus is named 'text.txt'"),
        (STUDENT + ', benepar = { encoder = "a/b" }', "", "teacher is no setting of benepar"),
        (STUDENT, "splits = [1, 2]", "must be one parser"),
        (STUDENT, 'lexicon = "pooled", beta = [1, 2]', "must be one parser"),
        (STUDENT, 'benepar = { encoder = "a/b" }', "must be one parser"),
        (STUDENT, 'teacher = "new", text = "prose"', "circle: new, old, new"),
        (STUDENT, 'lexicon = "pooled"', "student's spaces: .* needs `spaces`"),
        (STUDENT, 'spaces = "few"', "student's spaces: name some"),
    ],
)
def test_a_mistake_is_found_with_the_spec(new, old, message, spec):
    with pytest.raises(synparse.SynparseError, match=message):
        synparse.plan_study(spec(new=new, old=old))


@pytest.mark.parametrize("old", [SMALL, 'spaces = "few"'])
def test_a_teacher_is_the_model_of_its_own_row(old, spec):
    path = spec(
        PARSING.replace('"new"', '["new", "old"]'), new=STUDENT + ', spaces = "few"', old=old
    )
    student = model_of(path, "new (rand)")
    assert (
        student.inputs["teacher"].key == model_of(path, "old" if old == SMALL else "old (rand)").key
    )
    assert student.settings["parser"]["span_scorer"]
    assert {"teaching", "decoding"} < student.versions.keys()


def test_a_transfer_moves_a_students_text(spec):
    transfer = '\ntransfers.away = { test = "main", corpus = "other" }'
    *_, moved = runs_of(spec(PARSING + transfer, new=STUDENT, old=""))
    assert moved.labels["text"] == "other"
    assert moved.job.inputs["model"].inputs["text"].title == "tokens other"


def test_no_vectors_reach_a_twin_through_its_teacher(spec):
    twin, run = runs_of(spec(LINK, new=STUDENT, old='lexicon = "pooled"'))
    assert run.labels["paired_with"] == twin.job.key
    assert run.job.inputs["teacher"].inputs["space"] is run.job.inputs["space"]
    assert not any("space" in job.inputs for job in with_inputs([twin.job]))
    assert twin.job.inputs["model"].inputs["teacher"].settings["parser"]["lexicon"] == "counts"


def test_a_bad_encoder_fails_before_the_grammars(spec, tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.delattr("experiments.tasks.parsers.train_model")
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/notes.txt").write_text("no model")
    study = synparse.run_study(spec(new='encoder = "bad"'), tmp_path / "out", jobs=1)
    assert "no config.json" in select(study.rows, parser="new")[0]["error"]


def test_a_student_learns_from_a_teacher_with_an_encoder(spec, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("parsing_ext.spans.training.train.default_epochs", lambda *_: 1)
    shutil.copytree(encoder, tmp_path / "bert")
    path = spec(
        PARSING.replace('"new"', '["new", "old"]'),
        new=f"{SMALL}, {STUDENT}, text_limit = 10",
        old=f'{SMALL}, encoder = "bert"',
    )
    study = synparse.run_study(path, tmp_path / "out", jobs=1)
    assert study.failures == []
    _, student, teacher = select(study.rows, stage="test")
    assert (student["teacher"], teacher["encoder"]) == ("old", "bert")
    assert 0 < student["taught_trees"] <= 10
    assert student["teacher_train_seconds"] == teacher["train_seconds"]
    (cost,) = study.report.parent.glob("tables/*cost.md")
    assert "Teacher" in cost.read_text("utf-8")
    assert "nan" not in cost.read_text("utf-8")
