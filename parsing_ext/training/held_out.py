"""Trying a model on trees that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from parsing_ext.calibration import UNCALIBRATED, expected_calibration, fit_calibration
from parsing_ext.inference.engine import Engine, Options
from parsing_ext.model import Model
from parsing_ext.spans.protocol import SpanPosteriors, SpanScorer
from treebanks.evalb.scoring import evalb
from treebanks.text.sentence import Parse, Sentence
from treebanks.trees.tree import Tree

_SHARES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_MOST_TRIED = 500  # trees, to choose among them
_STAY = 3.0  # F1 that a share gives up, times the square of its move, against chance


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
    """The same model, fitted to `gold` in its scorer's share and confidences, with its F1."""
    if model.scorer is not None:
        model = _fit_share(model, model.scorer, gold[:: 1 + len(gold) // _MOST_TRIED], jobs)
    parses = parse_words(replace(model, calibration=UNCALIBRATED), gold, Options(), jobs)
    f1 = evalb(gold, [parse.tree for parse in parses if parse.tree]).f1
    prior = expected_calibration(model.traits(fast=False))
    calibration = fit_calibration(*judge_brackets(gold, parses), prior)
    return replace(model, facts=model.facts | {"dev_f1": round(f1, 2)}, calibration=calibration)


def _fit_share(model: Model, scorer: SpanScorer, gold: Sequence[Tree], jobs: int | None) -> Model:
    tried = replace(model, scorer=_Remembering(scorer))

    def merit(share: float) -> float:
        f1 = evalb(gold, parse_trees(replace(tried, scorer_share=share), gold, jobs)).f1
        return f1 - _STAY * (share - model.scorer_share) ** 2

    return replace(model, scorer_share=max(_SHARES, key=merit))


class _Remembering:
    """A `SpanScorer` that scores each sentence once."""

    def __init__(self, scorer: SpanScorer) -> None:
        self.labels, self.tags, self.fields = scorer.labels, scorer.tags, scorer.fields
        self._score = cache(lambda words: scorer.score([words])[0])

    def score(self, batch: Sequence[Sequence[str]]) -> list[SpanPosteriors]:
        return [self._score(tuple(words)) for words in batch]
