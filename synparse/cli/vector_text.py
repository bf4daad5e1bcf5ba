"""Measurements of word vectors as text."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from embeddings.measures.sync_score import MeanScore, SyncScore
from embeddings.measures.word_neighbours import Neighbourhood
from synparse.cli.tables import table

if TYPE_CHECKING:
    from embeddings.measures.benchmark_scores import BenchmarkScores


def json_report(results: Sequence[Any], ensure_ascii: bool = True) -> str:
    return json.dumps(list(map(asdict, results)), indent=2, ensure_ascii=ensure_ascii)


def sync_report(results: Sequence[SyncScore], bands: bool, per_tag: bool) -> str:
    first = results[0]
    words = f"{first.words:,} tagged words"
    if len(results) > 1:
        words = f"the {words} that all {len(results)} spaces share"
    overall = [["vectors", "fine", "95% interval", "coarse", "95% interval", "vocabulary"]]
    overall += [
        [
            result.name,
            f"{result.fine:.3f}",
            "{:.3f} to {:.3f}".format(*result.fine_interval),
            f"{result.coarse:.3f}",
            "{:.3f} to {:.3f}".format(*result.coarse_interval),
            f"{result.vocabulary:,}",
        ]
        for result in results
    ]
    overall.append(["chance", f"{first.fine_chance:.3f}", "", f"{first.coarse_chance:.3f}", "", ""])
    parts = [
        f"sync-score of {first.probes:,} probes, with {first.neighbours:,} neighbours "
        f"among {words} (tag set: {first.tag_set})",
        table(overall),
        _breakdown("category", results, lambda result: result.by_category),
    ]
    if per_tag:
        parts.append(_breakdown("tag", results, lambda result: result.by_tag))
    if bands:
        parts.append(_breakdown("count", results, lambda result: result.by_frequency))
    if len(first.by_neighbours) > 1:
        parts.append(_breakdown("neighbours", results, _by_size_and_category))
    return "\n\n".join(parts)


def _by_size_and_category(result: SyncScore) -> dict[str, MeanScore]:
    scores: dict[str, MeanScore] = {}
    for size, score in sorted(result.by_neighbours.items()):
        scores[str(size)] = score
        scores |= {f"{size} {name}": part for name, part in score.by_category.items()}
    return scores


def _breakdown(
    title: str,
    results: Sequence[SyncScore],
    scores_of: Callable[[SyncScore], Mapping[Any, MeanScore]],
) -> str:
    columns = [scores_of(result) for result in results]
    rows = [[f"{title} (fine / coarse)", "probes", *(result.name for result in results), "chance"]]
    for group, first in columns[0].items():
        cells = [f"{column[group].fine:.3f} / {column[group].coarse:.3f}" for column in columns]
        chance = f"{first.fine_chance:.3f} / {first.coarse_chance:.3f}"
        rows.append([str(group), f"{first.probes:,}", *cells, chance])
    return table(rows)


def neighbours_report(results: Sequence[Neighbourhood]) -> str:
    parts = []
    for result in results:
        rows = [[result.word, result.tag or "", "(from subwords)" if result.from_subwords else ""]]
        rows += [[f"  {n.word}", n.tag or "", f"{n.cosine:.3f}"] for n in result.neighbours]
        parts.append(table(rows, labels=2))
    return "\n\n".join(parts)


def benchmarks_report(results: Sequence["BenchmarkScores"]) -> str:
    rows = [["benchmark", "measure", "covered", "items", *(result.name for result in results)]]
    for name, first in results[0].scores.items():
        scores = [result.scores[name] for result in results]
        cells = ["-" if each.score is None else f"{each.score:.3f}" for each in scores]
        shares = dict.fromkeys(f"{each.coverage:.0%}" for each in scores)
        covered = [f"{each.coverage:.0%}" for each in scores] if len(shares) > 1 else shares
        rows.append([name, first.measure, ", ".join(covered), f"{first.items:,}", *cells])
    if results[0].missing == "mean":
        scope = "Every item is scored; an unknown word has the mean vector."
    elif len(results) > 1:
        scope = f"Scored on the {results[0].words:,} words that all {len(results)} spaces share."
    else:
        scope = "Items with an unknown word are left out."
    return f"{table(rows, labels=2)}\n\n{scope}"
