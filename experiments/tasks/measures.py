"""Scores and pictures of embedding spaces."""

from pathlib import Path
from typing import Any

import numpy as np

from embeddings.measures.sync_score import sync_score
from embeddings.measures.tagged_vocabulary import tag_vocabulary
from experiments.running.cache import Workspace
from experiments.tasks.data import tag_counts
from experiments.tasks.spaces import read_space
from treebanks.support.errors import SynparseError


def _tag_set(work: Workspace) -> Path | str | None:
    return work.paths("tag_set")[0] if "tag_set" in work.job.files else work.settings["tag_set"]


def score_coherence(work: Workspace) -> dict[str, Any]:
    sizes = work.settings["neighbours"]
    score = sync_score(
        read_space(work), tag_counts(work), neighbours=sizes, tag_set=_tag_set(work), jobs=1
    )
    values = {name: getattr(score, name) for name in ("words", "probes", "coverage")}
    values |= {"sync_fine": score.fine, "sync_coarse": score.coarse}
    values |= {"chance_fine": score.fine_chance, "chance_coarse": score.coarse_chance}
    by_size = {
        size: {category: each.coarse for category, each in at.by_category.items()}
        for size, at in score.by_neighbours.items()
    }
    return values | {"by_neighbours": by_size}


def score_band(work: Workspace) -> dict[str, Any]:
    """The probes are the words that occur from `low` times to just under `high`."""
    space, tags, (low, high) = read_space(work), tag_counts(work), work.settings["band"]
    score = sync_score(
        space,
        tags,
        neighbours=work.settings["neighbours"],
        bands=[low] if high is None else [low, high],
        tag_set=_tag_set(work),
        jobs=1,
    )
    band = score.by_frequency.get(f"{low}+" if high is None else f"{low}-{high - 1}")
    if band is None:
        raise SynparseError("no word of this frequency band has a major tag")
    counts = np.asarray(space.counts)
    in_band = (low <= counts) & (counts < (high or np.inf))
    tagged = tag_vocabulary([("the space", space)], tags, _tag_set(work))
    categories = tagged.coarse[in_band[tagged.rows[0]]]  # -1 for a minor tag
    numbered = [*enumerate(tagged.tag_set.categories), (-1, "other")]
    return {
        "sync_fine": band.fine,
        "sync_coarse": band.coarse,
        "probes": band.probes,
        "band_words": int(in_band.sum()),
        "band_tagged": len(categories),
        "shares": {name: float(np.mean(categories == number)) for number, name in numbered},
    }


def score_benchmarks(work: Workspace) -> dict[str, Any]:
    from embeddings.measures.benchmark_scores import word_benchmarks

    (result,) = word_benchmarks(read_space(work), work.paths("benchmarks")[0], jobs=1)
    return {
        "benchmarks": {name: each.score for name, each in result.scores.items()},
        "covered": {name: each.covered for name, each in result.scores.items()},
    }


def draw_picture(work: Workspace) -> dict[str, Any]:
    from embeddings.measures.picture import plot_vectors

    names = work.settings["names"]
    spaces = {name: read_space(work, f"space {number}") for number, name in enumerate(names)}
    tags = tag_counts(work)
    for kind in ("svg", "pdf"):
        plot_vectors(spaces, tags, work.output / f"picture.{kind}", tag_set=_tag_set(work))
    return {"panels": len(spaces)}
