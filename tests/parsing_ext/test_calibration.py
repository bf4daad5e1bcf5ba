from dataclasses import replace

import numpy as np
import pytest

from parsing_ext.calibration import (
    UNCALIBRATED,
    Calibration,
    Traits,
    expected_calibration,
    fit_calibration,
)
from parsing_ext.inference.engine import Options
from parsing_ext.training.held_out import judge_brackets, parse_words
from synparse import Parser, train_parser


def test_a_fit_finds_the_curve_that_made_the_data():
    random = np.random.default_rng(0)
    posteriors = random.beta(2, 0.3, 50_000)
    truth = Calibration(0.6, -0.4, 0.93)
    right = random.random(len(posteriors)) < truth.confidences(posteriors)
    assert fit_calibration(posteriors, right, UNCALIBRATED) == pytest.approx(truth, abs=0.04)


def test_without_brackets_the_default_stays():
    prior = Calibration(0.7, -0.2, 0.97)
    assert fit_calibration(np.zeros(0), np.zeros(0, bool), prior) == pytest.approx(prior)


def test_dev_trees_set_the_confidences_of_the_saved_model(trees, dev, tmp_path):
    train_parser(trees[:40], dev=dev, grammars=1).save(tmp_path / "m")
    parser = Parser.load(tmp_path / "m")
    assert parser.model.calibration != expected_calibration(parser.model.traits(fast=False))
    tree = parser.parse(trees[0].words())
    assert 0 < tree[0].confidence <= parser.model.calibration.ceiling


@pytest.mark.parametrize("tokens, words", [(3, 3), (7_000, 1_800), (10**8, 50), (10**8, 10**7)])
def test_the_default_curve_rises_for_a_treebank_of_any_size(tokens, words):
    curve = expected_calibration(Traits(tokens, words, 3, False, False, True, False))
    low, middle, high = curve.confidences(np.array([0.01, 0.5, 1.0]))
    assert 0 < low < 0.25 < middle < 0.75 < high < 1


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("lexicon", ["learned", "counts", "featured"])
def test_without_dev_trees_confidence_is_near_the_share_of_right_brackets(
    trees, dev, lexicon, fast
):
    model = train_parser(trees, lexicon=lexicon, grammars=2 if lexicon == "learned" else 1).model

    def excess(model):
        confidences, right = judge_brackets(dev, parse_words(model, dev, Options(fast=fast), 1))
        return abs(confidences.mean() - right.mean())

    assert excess(model) < 0.06
    if lexicon != "counts":  # whose posteriors happen to be right on these few trees
        assert excess(model) < excess(replace(model, calibration=UNCALIBRATED))
