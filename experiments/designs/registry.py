"""The kinds of experiment by name."""

from collections.abc import Callable, Iterator

from experiments.designs.coherence import plan_frequency, plan_picture, plan_scores
from experiments.designs.link import plan_link
from experiments.designs.parsing import plan_parsing
from experiments.designs.planner import Planner
from experiments.running.jobs import Run
from experiments.running.runner import Outcomes
from treebanks.support.errors import within

DESIGNS: dict[str, Callable[..., Iterator[Run]]] = {
    "window": plan_scores,
    "models": plan_scores,
    "frequency": plan_frequency,
    "categories": plan_scores,
    "picture": plan_picture,
    "parsing": plan_parsing,
    "link": plan_link,
}


def plan_runs(planner: Planner, outcomes: Outcomes) -> dict[str, list[Run]]:
    """Each experiment's runs, as far as the results so far decide them."""
    planner.restart()
    runs = {}
    for name, table in planner.spec.experiments.items():
        with within(f"{planner.spec.path}: experiment {name}"):
            runs[name] = list(DESIGNS[table.kind](table, planner, outcomes))
    return runs
