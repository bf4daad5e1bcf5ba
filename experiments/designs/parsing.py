"""Andreas and Klein's experiments. Every choice is made on dev, before any run on test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from experiments.designs.conditions import check_condition, settings_labels, sizes_of, trials
from experiments.designs.planner import Planner, Trial, Vectors
from experiments.running.jobs import Run
from experiments.running.runner import Outcomes
from experiments.spec.schema import FULL, ParsingTable
from experiments.spec.sweeps import Condition, Space, label_spaces
from treebanks.support.errors import SynparseError


@dataclass(frozen=True, eq=False)
class _Entrant:
    """A row of the tables."""

    name: str
    role: str  # baseline, candidate or beside
    condition: Condition
    space: Space | None


_Choices = dict[int | str, tuple[float, float]]  # for each size, the best dev F1 and its beta


def plan_parsing(table: ParsingTable, planner: Planner, outcomes: Outcomes) -> Iterator[Run]:
    models = list(_models(table, planner))
    choices: dict[_Entrant, _Choices] = {model: {} for model in models}
    on_fewer = table.model_copy(update={"sentences": table.dev_sentences or table.sentences})
    settled = True
    for model in models:
        for size in sizes_of(table, model.condition):
            means = []
            for beta in model.condition.betas:
                on_dev = trials(on_fewer, model.condition, size, "dev")
                runs = [_run(planner, model, beta, trial, {"stage": "dev"}) for trial in on_dev]
                yield from runs
                settled &= all(outcomes.settled(run.job) for run in runs)
                scores = [outcomes.values(run.job) for run in runs]
                if all(scores):
                    means.append((fmean(each["f1"] for each in scores), beta))
            if means:
                choices[model][size] = max(means)
    for model in models:
        if model.role != "candidate" and len(model.condition.betas) == 1:
            fixed = dict.fromkeys(sizes_of(table, model.condition), model.condition.betas[0])
            yield from _held_out(table, planner, model, fixed)
    yield from _chosen(table, planner, choices if settled else dict.fromkeys(models))


def _chosen(table: ParsingTable, planner: Planner, choices: dict[_Entrant, Any]) -> Iterator[Run]:
    """The runs that wait for dev. While `choices` holds None, they are only counted."""
    waiting = [m for m in choices if m.role != "candidate" and len(m.condition.betas) > 1]
    candidates = [m for m in choices if m.role == "candidate" and m.space is not None]
    if None in choices.values():
        for model in waiting + candidates[:1]:
            # Building them also checks, before any work, the data that they will need.
            betas = dict.fromkeys(sizes_of(table, model.condition), model.condition.betas[0])
            planner.later += len(list(_held_out(table, planner, model, betas)))
        return
    complete = [model for model in candidates if len(choices[model]) == len(table.sizes)]
    if complete:
        waiting.append(max(complete, key=lambda m: fmean(f1 for f1, _ in choices[m].values())))
    for model in waiting:
        betas = {size: beta for size, (_, beta) in choices[model].items()}
        yield from _held_out(table, planner, model, betas)


def _held_out(
    table: ParsingTable, planner: Planner, model: _Entrant, betas: dict[int | str, float]
) -> Iterator[Run]:
    for size, beta in betas.items():
        for trial in trials(table, model.condition, size, "test"):
            yield _run(planner, model, beta, trial, {"stage": "test"})
    largest = FULL if FULL in table.sizes else max(map(int, table.sizes))
    for name, transfer in table.transfers.items() if largest in betas else ():
        space = model.space and model.space.on_corpus(transfer.corpus)
        moved = replace(model, space=space, condition=model.condition.on_corpus(transfer.corpus))
        stage = {"stage": "transfer", "transfer": name}
        for own in trials(table, model.condition, largest, "test"):
            trial = replace(own, train=transfer.train or own.train, test=transfer.test)
            yield _run(planner, moved, betas[largest], trial, stage)


def _models(table: ParsingTable, planner: Planner) -> Iterator[_Entrant]:
    spec = planner.spec
    roles = dict.fromkeys([table.baseline, *table.parsers], "candidate")
    roles |= dict.fromkeys(table.beside or (), "beside") | {table.baseline: "baseline"}
    if len(spec.parsers[table.baseline]) > 1 or spec.parsers[table.baseline][0].table.spaces:
        raise SynparseError("the baseline must be one parser, with no sweep and no spaces")
    for name, role in roles.items():
        for condition in spec.parsers[name]:
            spaces = spec.spaces_of(condition.table.spaces or (), table.corpus)
            check_condition(condition, bool(spaces))
            if role != "beside" and (condition.table.sizes or condition.table.seeds):
                raise SynparseError(f"parser {name!r} has its own sizes or seeds; put it in beside")
            if not sizes_of(table, condition):
                raise SynparseError(f"parser {name!r} has none of this experiment's sizes")
            if not spaces:
                yield _Entrant(condition.name, role, condition, None)
            for space, label in label_spaces(spaces).items():
                yield _Entrant(f"{condition.name} ({label})", role, condition, space)


def _run(
    planner: Planner, model: _Entrant, beta: float, trial: Trial, stage: dict[str, str]
) -> Run:
    table = model.condition.table
    labels = {"measure": "f1", **stage, "parser": model.name, "role": model.role} | trial.labels
    if table.benepar is not None:
        described = table.benepar.model_dump(include={"model"} if table.benepar.model else None)
        labels |= {f"benepar_{key}": value for key, value in described.items()}
        return planner.run(planner.benepar(table.benepar, trial), labels)
    condition = replace(model.condition, settings=replace(model.condition.settings, beta=beta))
    vectors = None
    if model.space is not None:
        vectors = Vectors(planner.space(model.space), subwords=table.subwords)
        labels |= {"space": model.space.name, "subwords": table.subwords}
    job = planner.parse(condition, vectors, trial, keep_model=True)
    return planner.run(job, labels | settings_labels(condition), vectors)
