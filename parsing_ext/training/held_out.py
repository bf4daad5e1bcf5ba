"""Trying a model on trees that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parsing_ext.calibration import UNCALIBRATED, expected_calibration, fit_calibration
from parsing_ext.inference.engine import Engine, Options
from parsing_ext.model import Model
from treebanks.evalb.scoring import evalb
from treebanks.text.sentence import Parse, Sentence
from treebanks.trees.tree import Tree


def parse_words(
    model: Model, gold: Sequence[Tree], options: Options, jobs: int | None
) -> list[Parse]:
    sentences = (Sentence(tree.words()) for tree in gold)
    return list(Engine(model).parse_each(sentences, options, jobs))


def parse_trees(model: Model, gold: Sequence[Tree], jobs: int | None) -> list[Tree]:
    """The model's trees over the words of these."""
    return [parse.tree for parse in parse_words(model, gold, Options(), jobs) if parse.tree]


def judge_brackets(gold: Sequence[Tree], parses: Sequence[Parse]) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of every bracket below a root, and whether the gold tree has it."""
    confidences, right = [], []
    for tree, parse in zip(gold, parses, strict=True):
        if parse.tree is not None and not parse.fallback:
            spans = set(tree.spans())
            confidences += [phrase.confidence for phrase in parse.tree.phrases()[1:]]
            right += [span in spans for span in parse.tree.spans()[1:]]
    return np.array(confidences), np.array(right, bool)


def try_on_dev(model: Model, gold: Sequence[Tree], jobs: int | None) -> Model:
    """The same model, with its F1 on `gold` among its facts and its confidences fitted to it."""
    parses = parse_words(replace(model, calibration=UNCALIBRATED), gold, Options(), jobs)
    f1 = evalb(gold, [parse.tree for parse in parses if parse.tree]).f1
    prior = expected_calibration(model.traits(fast=False))
    calibration = fit_calibration(*judge_brackets(gold, parses), prior)
    return replace(model, facts=model.facts | {"dev_f1": round(f1, 2)}, calibration=calibration)
