"""Does sync-score predict the gain in F1? The finding rests on the spaces other than `rand`."""

import math
from collections.abc import Sequence

import numpy as np

from experiments.report.parts import (
    MISSING,
    SIGNIFICANT,
    Part,
    Plot,
    Section,
    Series,
    Table,
    interval,
    number,
    probability,
    trees,
)
from experiments.report.results import Row, select
from experiments.report.sections.gains import (
    ALL_BENCHMARKS,
    COARSE,
    FINE,
    Gains,
    collect_gains,
    collect_predictors,
    mean_ranks,
)
from experiments.report.statistics import (
    LEAST_FAMILIES,
    LEAST_SPACES,
    LEVEL,
    Correlation,
    compare,
    correlate,
    deviation,
    holm,
    measure_noise,
)
from experiments.running.cache import Cache

Scores = dict[str, float]  # by space
_MARKED = f"{SIGNIFICANT} marks p below {LEVEL} after Holm's correction over the table."


def report_link(rows: list[Row], _: Cache) -> Section:
    cells, predictors = collect_gains(rows, subwords=False), collect_predictors(rows)
    if not cells:
        return Section("sync-score and parsing")
    treebank = select(rows, measure="f1")[0]["treebank"]
    trained = [cell.without_random() for cell in cells]
    main = _adjusted([_correlate(cell, predictors[FINE]) for cell in trained])
    with_random = _adjusted([_correlate(cell, predictors[FINE]) for cell in cells])
    overall = [_correlate(mean_ranks(each), predictors[FINE]) for each in (trained, cells)]
    sentences = [_answer(*overall), _by_condition(trained, main), _size_of_gains(trained)]
    parts: list[Part] = [
        _scatter(cells, predictors[FINE]),
        _main_table(cells, main, with_random),
        _noise_table(trained),
        _predictor_table(trained, predictors),
    ]
    if ALL_BENCHMARKS in predictors:
        table, verdict = _against_benchmarks(trained, predictors)
        parts.append(table)
        sentences.append(verdict)
    if any(len(set(cell.samples)) > 1 for cell in cells):
        parts.append(_sample_table(trained, predictors[FINE]))
    if with_subwords := collect_gains(rows, subwords=True):
        parts.append(_subword_table(cells, with_subwords))
    parts.append(_space_table(cells, predictors))
    return Section(f"sync-score and parsing: {treebank}", " ".join(filter(None, sentences)), parts)


def _of(cell: Gains, scores: Scores) -> np.ndarray:
    """float [spaces]."""
    return np.array([scores[space] for space in cell.spaces])


def _correlate(cell: Gains, scores: Scores) -> Correlation:
    return correlate(_of(cell, scores), cell.means, cell.families)


def _adjusted(estimates: Sequence[Correlation]) -> list[Correlation]:
    adjusted = holm([estimate.p_value for estimate in estimates])
    return [each._replace(p_value=p) for each, p in zip(estimates, adjusted, strict=True)]


def _with_p(estimate: Correlation) -> list[str]:
    return [interval(estimate.value, estimate.low, estimate.high), probability(estimate.p_value)]


def _marked(estimate: Correlation) -> str:
    return _with_p(estimate)[0] + SIGNIFICANT * (estimate.p_value < LEVEL)


def _place(cell: Gains) -> list[str]:
    return [str(cell.size), cell.parser]


def _answer(overall: Correlation, with_random: Correlation) -> str:
    """One test, so that the headline needs no correction."""
    if math.isnan(overall.p_value):
        return (
            "This study cannot tell whether sync-score predicts parsing F1: a test needs "
            f"{LEAST_SPACES} spaces of {LEAST_FAMILIES} families besides rand, and unequal gains."
        )
    if overall.p_value >= LEVEL:
        answer = "Not shown: overall, sync-score does not significantly predict the gain in F1."
    elif overall.value > 0:
        answer = "Yes: spaces with a higher sync-score give a larger gain in parsing F1."
    else:
        answer = "No: spaces with a higher sync-score give a smaller gain in parsing F1."
    answer += (
        f" Over {overall.spaces} spaces in {overall.families} families, Spearman's ρ with a "
        f"space's mean rank in gain is {number(overall.value)} (95% interval "
        f"{number(overall.low)} to {number(overall.high)}; p: {probability(overall.p_value)})."
    )
    if with_random.spaces > overall.spaces:
        answer += f" With rand as well it is {_with_p(with_random)[0]}."
    return answer


def _by_condition(cells: list[Gains], estimates: list[Correlation]) -> str:
    tested = [(c, e) for c, e in zip(cells, estimates, strict=True) if not math.isnan(e.p_value)]
    if len(tested) < 2:
        return ""
    values = [estimate.value for _, estimate in tested]
    clear = [f"{cell.title} ({number(e.value)})" for cell, e in tested if e.p_value < LEVEL]
    return (
        f"In the {len(tested)} conditions of parser and size, ρ runs from {number(min(values))} to "
        f"{number(max(values))}; after Holm's correction it is significant for "
        f"{'; '.join(clear) or 'none alone'}."
    )


def _size_of_gains(cells: list[Gains]) -> str:
    best: dict[int | str, list[tuple[float, str]]] = {}
    for cell in (cell for cell in cells if len(cell.spaces)):
        best.setdefault(cell.size, []).append((float(cell.means.mean()), cell.parser))
    phrases = [
        f"{number(max(own)[0], signed=True)} at {trees(size)} ({max(own)[1]})"
        for size, own in best.items()
    ]
    return f"The largest mean gain over spaces is {', '.join(phrases)}." if phrases else ""


def _scatter(cells: list[Gains], scores: Scores) -> Plot:
    panels = {
        cell.title: [
            Series(name, _of(cell, scores)[own].tolist(), cell.means[own].tolist())
            for name in dict.fromkeys(cell.families.tolist())
            for own in [cell.families == name]
        ]
        for cell in cells
    }
    caption = (
        "A point is a space: its fine sync-score, with tags from the training trees, and its mean "
        "gain in F1 over the same runs without vectors. Each panel has its own scale."
    )
    columns = min(len({cell.parser for cell in cells}), 4)
    return Plot("gains", caption, "sync-score", "Gain in F1", panels, columns=columns)


def _main_table(
    cells: list[Gains], main: list[Correlation], with_random: list[Correlation]
) -> Table:
    caption = (
        "Spearman's ρ between fine sync-score and mean gain. The 95% intervals come from the "
        "jackknife over families and are not adjusted; p is Holm-adjusted down each column. "
        "Spaces and families are counted without rand."
    )
    header = ["Trees", "Parser", "Spaces", "Families", "ρ without rand", "p", "ρ with rand", "p"]
    rows = [
        [*_place(cell), str(own.spaces), str(own.families), *_with_p(own), *_with_p(every)]
        for cell, own, every in zip(cells, main, with_random, strict=True)
    ]
    return Table("correlations", caption, header, rows, labels=2)


def _noise_table(cells: list[Gains]) -> Table:
    caption = (
        "Gains beside their noise, in points of F1 and without rand. A replicate is a seed with a "
        "sample of trees. Reliability is the share of the variance between the spaces' mean gains "
        "that is not noise; where it is low, no predictor can reach a high ρ."
    )
    header = ["Trees", "Parser", "Replicates", "F1 without vectors", "Its SD", "Mean gain"]
    header += ["SD of a gain between replicates", "SD between spaces", "Reliability"]
    rows = []
    for cell in cells:
        gain = float(cell.gains.mean()) if cell.gains.size else None
        baseline = [number(float(cell.baseline.mean())), number(deviation(cell.baseline))]
        figures = [*baseline, number(gain, signed=True), *map(number, measure_noise(cell.gains))]
        rows.append([*_place(cell), str(len(cell.samples)), *figures])
    return Table("noise", caption, header, rows, labels=2)


def _by_parser(
    name: str, caption: str, what: str, found: list[tuple[Gains, str, Correlation]]
) -> Table:
    """A row for each size and each value of `what`, and a column for each parser."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    adjusted = _adjusted([estimate for *_, estimate in found])
    for (cell, label, _), estimate in zip(found, adjusted, strict=True):
        rows.setdefault((str(cell.size), label), {})[cell.parser] = _marked(estimate)
    parsers = list(dict.fromkeys(cell.parser for cell, *_ in found))
    body = [[*key, *(own.get(parser, MISSING) for parser in parsers)] for key, own in rows.items()]
    return Table(name, f"{caption} {_MARKED}", ["Trees", what, *parsers], body, labels=2)


def _predictor_table(cells: list[Gains], predictors: dict[str, Scores]) -> Table:
    caption = "Spearman's ρ between each predictor and mean gain, without rand."
    if ALL_BENCHMARKS in predictors:
        caption += f' "{ALL_BENCHMARKS}" is a space\'s mean rank on the word benchmarks.'
    found = [(c, name, _correlate(c, scores)) for c in cells for name, scores in predictors.items()]
    return _by_parser("predictors", caption, "Predictor", found)


def _sample_table(cells: list[Gains], scores: Scores) -> Table:
    caption = (
        "ρ of fine sync-score without rand, on the first trees and on random samples of trees."
    )
    found = [
        (cell, sample, _correlate(cell.on_sample(sample), scores))
        for cell in cells
        if len(set(cell.samples)) > 1
        for sample in dict.fromkeys(cell.samples.tolist())
    ]
    return _by_parser("samples", caption, "Sample", found)


def _against_benchmarks(cells: list[Gains], predictors: dict[str, Scores]) -> tuple[Table, str]:
    fine, rival = predictors[FINE], predictors[ALL_BENCHMARKS]
    leads = _adjusted([compare(_of(c, fine), _of(c, rival), c.means, c.families) for c in cells])
    caption = (
        "The ρ of fine sync-score less that of the mean rank on the word benchmarks, without rand. "
        "p is Holm-adjusted."
    )
    rows = [[*_place(cell), *_with_p(lead)] for cell, lead in zip(cells, leads, strict=True)]
    table = Table("lead", caption, ["Trees", "Parser", "Lead of sync-score", "p"], rows, labels=2)
    if not (tested := [lead for lead in leads if not math.isnan(lead.p_value)]):
        return table, ""
    signs = [np.sign(lead.value) for lead in tested if lead.p_value < LEVEL]
    return table, (
        f"The ρ of sync-score is above the word benchmarks' in {sum(e.value > 0 for e in tested)} "
        f"of {len(tested)} conditions; it is significantly above in {signs.count(1)} and below in "
        f"{signs.count(-1)}."
    )


def _subword_table(cells: list[Gains], with_subwords: list[Gains]) -> Table:
    plain = {(c.title, s): own for c in cells for s, own in zip(c.spaces, c.gains, strict=True)}
    rows = []
    for cell in with_subwords:
        for space, gains in zip(cell.spaces.tolist(), cell.gains, strict=True):
            if (before := plain.get((cell.title, space))) is not None:
                means = [number(g.mean(), signed=True) for g in (before, gains, gains - before)]
                rows.append([*_place(cell), space, *means, number(deviation(gains - before))])
    caption = (
        "Mean gain when words outside the shared vocabulary get vectors from their spelling. "
        "No other table uses these runs."
    )
    header = ["Trees", "Parser", "Space", "Without subwords", "With", "Difference", "Its SD"]
    return Table("subwords", caption, header, rows, labels=3)


def _space_table(cells: list[Gains], predictors: dict[str, Scores]) -> Table:
    fine, coarse = predictors[FINE], predictors[COARSE]
    gains = [dict(zip(cell.spaces, cell.means.tolist(), strict=True)) for cell in cells]
    rows = [
        [space, number(fine[space], 3), number(coarse[space], 3)]
        + [number(own.get(space), signed=True) for own in gains]
        for space in sorted(fine, key=fine.__getitem__, reverse=True)
    ]
    header = ["Space", "Fine", "Coarse", *(f"{cell.parser} {cell.size}" for cell in cells)]
    return Table("spaces", "Each space's sync-score and mean gain in F1.", header, rows)
