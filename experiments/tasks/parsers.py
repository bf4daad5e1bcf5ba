"""Training our parser and scoring it."""

import time
from dataclasses import replace
from typing import Any

from experiments.running.cache import Workspace
from experiments.tasks.data import TOKENS, training_trees
from experiments.tasks.scoring import parse_and_score
from experiments.tasks.spaces import read_space
from parsing_ext.api.parser import Parser
from parsing_ext.api.train import plan_lesson
from parsing_ext.model import Model
from parsing_ext.model_file import load_model
from parsing_ext.settings import Settings
from parsing_ext.spans.training.train import check_encoder
from parsing_ext.training.held_out import parse_trees
from parsing_ext.training.stages import Execution, TrainingData, train_model
from treebanks.vectors.word_vectors import WordVectors

_MODEL = "parser.model"


def train(work: Workspace) -> dict[str, Any]:
    """Keep a model for several runs to share."""
    model, values = _train(work)
    Parser(model).save(work.output / _MODEL)
    return values


def score(work: Workspace) -> dict[str, Any]:
    """Score a kept model. Given a space, it replaces unknown words by their neighbours."""
    model = load_model(work.input("model") / _MODEL)
    if "space" in work.job.inputs:
        vectors = WordVectors.from_arrays(read_space(work).to_arrays())  # as a model keeps them
        settings = replace(model.settings, oov="nearest")
        model = replace(model, settings=settings, vectors=vectors)
    return parse_and_score(work, lambda gold: parse_trees(model, gold, 1))


def train_and_score(work: Workspace) -> dict[str, Any]:
    """For a model that holds its vectors: a grid of those would fill the disk."""
    model, values = _train(work)
    return values | parse_and_score(work, lambda gold: parse_trees(model, gold, 1))


def _train(work: Workspace) -> tuple[Model, dict[str, Any]]:
    trees = training_trees(work)
    vectors = read_space(work) if "space" in work.job.inputs else None
    settings = Settings(**work.settings["parser"], encoder=work.encoder, seed=work.settings["seed"])
    check_encoder(settings)  # before the clock starts, since it may download
    lesson = None
    if "teacher" in work.job.inputs:
        teacher, text = work.input("teacher") / _MODEL, work.input("text") / TOKENS
        lesson = plan_lesson(teacher, text, "tokens", work.settings["text_limit"], "utf-8")
    start = time.process_time()
    model = train_model(TrainingData(trees, lesson=lesson), settings, vectors, Execution(jobs=1))
    values = {
        "trees": len(trees),
        "splits": model.settings.splits,
        "grammars": model.settings.grammars,
        "train_seconds": round(time.process_time() - start, 3),
    }
    if lesson is not None:
        values["taught_trees"] = model.facts["taught_trees"]
        values["teacher_train_seconds"] = _teacher_seconds(work)
    return model, values


def _teacher_seconds(work: Workspace) -> float:
    """With those of the teacher's own teachers."""
    record = work.cache.read(work.job.inputs["teacher"].key)
    assert record is not None
    values = record["values"]
    return round(values["train_seconds"] + values.get("teacher_train_seconds", 0), 3)
