"""Andreas and Klein's three tables, and what each parser costs."""

from statistics import fmean
from typing import Any, NamedTuple

from experiments.report.parts import (
    MISSING,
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
from experiments.report.results import Row, group, select
from experiments.report.statistics import LEVEL, deviation, holm
from experiments.running.cache import Cache
from experiments.tasks.scoring import pooled_score
from treebanks.evalb.bootstrap import Comparison, paired_bootstrap

_BOOTSTRAP = (
    "The gain over the baseline has a 95% interval from the paired bootstrap over sentences, with "
    "the seeds pooled; it leaves out the noise between seeds. p is Holm-adjusted over the table."
)


class _Contrast(NamedTuple):
    """A parser's held-out runs in one setting, against the baseline's."""

    setting: str
    runs: list[Row]
    gain: Comparison | None


def report_parsing(rows: list[Row], cache: Cache) -> Section:
    parts: list[Part] = []
    finding, treebank = "", rows[0]["treebank"]
    sizes = sorted(group(rows, "size"), key=lambda size: (isinstance(size, str), size))
    if test := select(rows, stage="test"):
        contrasts = _contrasts({trees(size): select(test, size=size) for size in sizes}, cache)
        caption = (
            f"F1 on {test[0]['sentences']:,} test sentences, after every choice was made on dev."
        )
        parts.append(_contrast_table("test", caption, "Training", contrasts))
        finding = _finding(contrasts)
    if dev := select(rows, stage="dev"):
        parts += _dev_parts(dev, sizes)
    if moved := select(rows, stage="transfer"):
        caption = "Test F1 on other treebanks, with the choices made at the largest size."
        contrasts = _contrasts(group(moved, "transfer"), cache)
        parts.append(_contrast_table("transfer", caption, "Setting", contrasts))
    if test:
        parts.append(_cost_table(test))
    return Section(f"Embeddings in the parser: {treebank}", finding, parts)


def _mean_f1(runs: list[Row]) -> float:
    return fmean(run["f1"] for run in runs)


def _f1(runs: list[Row]) -> str:
    spread = f" ± {number(deviation([run['f1'] for run in runs]))}" if len(runs) > 1 else ""
    return number(_mean_f1(runs)) + spread if runs else MISSING


def _dev_parts(dev: list[Row], sizes: list[Any]) -> list[Part]:
    header = ["Parser", *map(trees, sizes)]
    best_rows, beta_rows, lines = [], [], []
    for parser, own in group(dev, "parser").items():
        betas = group(own, "beta") if "beta" in own[0] else {None: own}
        cells = []
        means: dict[str, float] = {}
        for size in sizes:
            tried = {b: at for b, runs in betas.items() if (at := select(runs, size=size))}
            beta = max(tried, key=lambda b: (_mean_f1(tried[b]), b), default=None)
            cells.append(_f1(tried.get(beta, [])) + ("" if beta is None else f" (β {beta:g})"))
            means |= {str(size): _mean_f1(tried[beta])} if tried else {}
        best_rows.append([parser, *cells])
        lines.append(Series(parser, list(means), list(means.values())))
        for beta, runs in betas.items() if len(betas) > 1 else ():
            beta_rows.append([parser, f"{beta:g}", *(_f1(select(runs, size=s)) for s in sizes)])
    caption = (
        f"F1 on {dev[0]['sentences']:,} dev sentences: the mean and standard deviation over seeds, "
        "at the best β."
    )
    parts: list[Part] = [Table("dev", caption, header, best_rows)]
    if beta_rows:
        caption = "Dev F1 at each β that was tried."
        parts.append(Table("beta", caption, ["Parser", "β", *header[1:]], beta_rows))
    caption, steps = "Mean dev F1 by training size.", list(map(str, sizes))
    return [*parts, Plot("dev", caption, "Training trees", "F1", {"": lines}, steps)]


def _contrasts(settings: dict[str, list[Row]], cache: Cache) -> list[_Contrast]:
    def score(runs: list[Row]) -> Any:
        return pooled_score([cache.folder(run["job"]) for run in runs])

    contrasts = []
    for setting, rows in settings.items():
        baseline = select(rows, role="baseline")
        ordered = sorted(
            rows, key=lambda row: ["baseline", "candidate", "beside"].index(row["role"])
        )
        for runs in group(ordered, "parser").values():
            is_compared = baseline and runs[0]["role"] != "baseline"
            gain = paired_bootstrap(score(runs), score(baseline)) if is_compared else None
            contrasts.append(_Contrast(setting, runs, gain))
    adjusted = iter(holm([each.gain.p_value for each in contrasts if each.gain]))
    return [
        each._replace(gain=each.gain._replace(p_value=next(adjusted))) if each.gain else each
        for each in contrasts
    ]


def _gain(gain: Comparison) -> str:
    return interval(gain.difference, gain.low, gain.high, signed=True)


def _contrast_table(name: str, caption: str, setting: str, contrasts: list[_Contrast]) -> Table:
    rows = [
        [place, runs[0]["parser"], str(len(runs)), _f1(runs)]
        + ([_gain(gain), probability(gain.p_value)] if gain else [MISSING] * 2)
        for place, runs, gain in contrasts
    ]
    header = [setting, "Parser", "Seeds", "F1", "Gain", "p"]
    return Table(name, f"{caption} {_BOOTSTRAP}", header, rows, labels=2)


def _finding(contrasts: list[_Contrast]) -> str:
    changes: dict[tuple[str, str], list[str]] = {}
    for setting, runs, gain in contrasts:
        if gain is not None:
            doubt = "" if gain.p_value < LEVEL else " (not significant)"
            change = f"{number(gain.difference, signed=True)} at {setting}{doubt}"
            changes.setdefault((runs[0]["role"], runs[0]["parser"]), []).append(change)
    sentences = [
        f"The best use of vectors on dev, {parser}, changes the baseline's test F1 by "
        f"{', '.join(found)}."
        if role == "candidate"
        else f"The parser {parser} differs from the baseline by {', '.join(found)}."
        for (role, parser), found in changes.items()
    ]
    return " ".join(sentences)


def _cost_table(test: list[Row]) -> Table:
    rows, taught = [], any("teacher" in run for run in test)
    for parser, own in group(test, "parser").items():
        for size, runs in group(own, "size").items():
            training = fmean(run.get("train_seconds", float("nan")) for run in runs)
            speed = runs[0]["sentences"] / max(fmean(run["parse_seconds"] for run in runs), 1e-3)
            rows.append([parser, trees(size), number(training, 1), number(speed, 0)])
            if taught:
                teacher = fmean(run.get("teacher_train_seconds", float("nan")) for run in runs)
                rows[-1].append(number(teacher, 1))
    caption = "Cost in CPU time on one thread, without the training of vectors."
    header = ["Parser", "Training", "Training, s", "Sentences/s"]
    if taught:
        caption += (
            " A student's training includes the teacher's parsing, not the teacher's training."
        )
        header.append("Teacher's training, s")
    return Table("cost", caption, header, rows, 2)
