import numpy as np
import pytest

from parsing_ext.calibration import Calibration, fit_calibration
from synparse import Parser, train_parser


def test_a_fit_finds_the_curve_that_made_the_data():
    random = np.random.default_rng(0)
    posteriors = random.beta(2, 0.3, 50_000)
    truth = Calibration(0.6, -0.4, 0.93)
    right = random.random(len(posteriors)) < truth.confidences(posteriors)
    assert fit_calibration(posteriors, right) == pytest.approx(truth, abs=0.04)


def test_without_brackets_the_default_stays():
    assert fit_calibration(np.zeros(0), np.zeros(0, bool)) == pytest.approx(Calibration())


def test_dev_trees_set_the_confidences_of_the_saved_model(trees, dev, tmp_path):
    train_parser(trees[:40], dev=dev, grammars=1).save(tmp_path / "m")
    parser = Parser.load(tmp_path / "m")
    assert parser.model.calibration != Calibration()
    tree = parser.parse(trees[0].words())
    assert 0 < tree[0].confidence <= parser.model.calibration.ceiling
