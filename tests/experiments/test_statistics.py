import math

import numpy as np
import pytest
from scipy.stats import spearmanr

from experiments.report.sections.link import report_link
from experiments.report.statistics import compare, correlate, holm, measure_noise

FAMILIES = np.repeat(np.arange(7), [3, 4, 4, 2, 2, 2, 3])  # as in the shipped study
STUDIES = 300


def draw(random, shared=0.8):
    """Standard normal [spaces]; `shared` of its variance belongs to the family."""
    own = random.normal(size=len(FAMILIES))
    return shared**0.5 * random.normal(size=7)[FAMILIES] + (1 - shared) ** 0.5 * own


@pytest.mark.parametrize("shared", [0, 0.8])
def test_no_effect_is_seldom_found(shared):
    random = np.random.default_rng(0)
    pairs = [(draw(random, shared), draw(random, shared)) for _ in range(STUDIES)]
    assert np.mean([correlate(x, y, FAMILIES).p_value < 0.05 for x, y in pairs]) < 0.07
    if shared:  # which a test that ignores families would not achieve
        assert np.mean([spearmanr(x, y).pvalue < 0.05 for x, y in pairs]) > 0.15


def test_a_known_effect_is_found_and_covered():
    random, pearson = np.random.default_rng(1), 0.9
    truth = 6 / math.pi * math.asin(pearson / 2)
    estimates = []
    for _ in range(STUDIES):
        x = draw(random)
        estimates.append(
            correlate(x, pearson * x + (1 - pearson**2) ** 0.5 * draw(random), FAMILIES)
        )
    assert np.mean([each.low <= truth <= each.high for each in estimates]) > 0.92
    assert np.mean([each.p_value < 0.05 for each in estimates]) > 0.7


def test_a_lead_is_found_only_over_a_worse_rival():
    random = np.random.default_rng(2)
    equal, worse = [], []
    for _ in range(STUDIES // 3):
        y = draw(random, 0.3)
        x, twin = y + 0.3 * draw(random), y + 0.3 * draw(random)
        equal.append(compare(x, twin, y, FAMILIES).p_value < 0.05)
        worse.append(compare(x, draw(random, 0.3), y, FAMILIES).low > 0)
    assert np.mean(equal) < 0.07
    assert np.mean(worse) > 0.6


def test_too_few_families_give_no_interval():
    x = np.arange(9.0)
    estimate = correlate(x, x**2, np.arange(9) // 3)
    assert estimate.value == pytest.approx(1)
    assert np.isnan([estimate.low, estimate.high, estimate.p_value]).all()


def test_holm():
    adjusted = holm([0.04, math.nan, 0.01, 0.03, 0.9])
    assert adjusted == pytest.approx([0.09, math.nan, 0.04, 0.09, 0.9], nan_ok=True)


def test_noise_leaves_out_what_a_replicate_does_to_every_space():
    random = np.random.default_rng(3)
    gains = random.normal(0, 1, (2000, 1)) + random.normal(0, 5, 4) + random.normal(0, 2, (2000, 4))
    assert measure_noise(gains) == pytest.approx((2, 2**0.5, 0.5), rel=0.1)


def simulated_rows(slope):
    """Runs whose gain is `slope` times the sync-score, but for rand, which does great harm."""
    random = np.random.default_rng(4)
    rows, scores = [], [*(0.5 + 0.1 * draw(random, 0.5)), 0.1]
    names = [f"space {number}" for number in range(len(scores))]
    for name, score in zip(names, scores, strict=True):
        rows.append({"measure": "sync-score", "space": name, "sync_fine": score, "sync_coarse": 0})
    for parser in ("oov", "learned"):
        for seed in range(3):
            twin = {"measure": "f1", "treebank": "t", "size": 300, "parser": parser}
            twin |= {"sample": "random", "job": f"{parser} {seed}", "f1": random.normal(70, 5)}
            rows.append(twin)
            for name, score, family in zip(names, scores, [*FAMILIES, "rand"], strict=True):
                gain = -9 if family == "rand" else slope * score + random.normal(0, 0.5)
                run = {"space": name, "family": str(family), "space_method": family, "job": ""}
                run |= {"subwords": False, "paired_with": twin["job"], "f1": twin["f1"] + gain}
                rows.append(twin | run)
    return rows


@pytest.mark.parametrize(("slope", "answer"), [(10, "Yes:"), (0, "Not shown:"), (-10, "No:")])
def test_the_finding_follows_the_simulated_effect(slope, answer):
    assert report_link(simulated_rows(slope), None).finding.startswith(answer)


def test_a_space_that_lacks_a_replicate_is_left_out():
    rows = simulated_rows(10)
    del rows[-2]
    (table,) = (part for part in report_link(rows, None).parts if part.name == "correlations")
    assert [row[:3] for row in table.rows] == [["300", "oov", "20"], ["300", "learned", "19"]]
