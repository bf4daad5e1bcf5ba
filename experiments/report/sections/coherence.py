"""Ravindran and Murthy's tables and figures."""

from operator import itemgetter

from experiments.report.parts import Part, Picture, Plot, Section, Series, Table, number
from experiments.report.results import Row, group, select, under
from experiments.running.cache import Cache

_SCORES = {"sync_fine": "fine", "sync_coarse": "coarse"}
Lines = dict[str, dict[str, float]]  # a line's name -> a step on the x axis -> its value


def report_window(rows: list[Row], _: Cache) -> Section:
    rows = sorted(rows, key=itemgetter("space_window"))
    panels: dict[str, Lines] = {}
    findings = []
    for series, own in group(rows, "series").items():
        lines = panels[series] = {}
        for row in own:
            scores = {f"sync-score, {name}": row.get(key) for key, name in _SCORES.items()}
            for name, score in (scores | under(row, "benchmarks")).items():
                if score is not None:
                    lines.setdefault(name, {})[str(row["space_window"])] = score
        if len(scored := select(own, measure="sync-score")) > 1:
            best, worst = (pick(scored, key=itemgetter("sync_fine")) for pick in (max, min))
            findings.append(
                f"The fine sync-score of {series} is highest with a window of "
                f"{best['space_window']} ({best['sync_fine']:.3f}) and lowest with "
                f"{worst['space_window']} ({worst['sync_fine']:.3f})."
            )
    caption = (
        "sync-score and the word benchmarks by window. Similarity is Spearman's ρ, analogy is "
        "accuracy and categorisation is purity, each on the items that the spaces cover."
    )
    steps = [str(window) for window in group(rows, "space_window")]
    parts = _table_and_plot(caption, ("Space", "Measure", "Window", "Score"), panels, steps)
    return Section("Window size", " ".join(findings), parts)


def report_models(rows: list[Row], _: Cache) -> Section:
    panels = {name: _lines(rows, "series", "space_dim", key) for key, name in _SCORES.items()}
    tops = [max(own, key=itemgetter("sync_fine")) for own in group(rows, "series").values()]
    best, *others = sorted(tops, key=itemgetter("sync_fine"), reverse=True)
    finding = (
        f"The most coherent space is {best['space']}, with a sync-score of {best['sync_fine']:.3f} "
        f"on fine tags and {best['sync_coarse']:.3f} on coarse ones; chance is "
        f"{best['chance_fine']:.3f} and {best['chance_coarse']:.3f}."
    )
    if others:
        finding += f" The next model is {others[0]['space']} ({others[0]['sync_fine']:.3f} fine)."
    caption = (
        f"sync-score by model and dimension, with {best['neighbours']} neighbours among "
        f"{best['words']:,} tagged words."
    )
    steps = [str(dim) for dim in sorted(group(rows, "space_dim"))]
    parts = _table_and_plot(caption, ("Tags", "Model", "Dimension", "sync-score"), panels, steps)
    return Section("Models and dimensions", finding, parts)


def report_frequency(rows: list[Row], _: Cache) -> Section:
    bands = group(rows, "band")
    leaders = {band: max(own, key=itemgetter("sync_coarse")) for band, own in bands.items()}
    led = [
        f"{space} ({', '.join(row['band'] for row in own)})"
        for space, own in group(leaders.values(), "space").items()
    ]
    caption = (
        "Coarse sync-score of the words in each frequency band. A band's spaces hold the words "
        "that are at least as frequent as its rarest."
    )
    panels = {"coarse": _lines(rows, "space", "band", "sync_coarse")}
    parts = _table_and_plot(caption, ("Tags", "Model", "Count", "sync-score"), panels, list(bands))
    finding = f"By a word's count in the text, the most coherent model is {'; '.join(led)}."
    categories = list(under(rows[0], "shares"))
    shares = Table(
        "tags",
        "The words of each band, and the percentage of the tagged ones in each category.",
        ["Count", *categories, "Tagged words", "Words"],
        [
            [band, *(number(100 * row[f"shares.{name}"], 0) for name in categories)]
            + [f"{row[key]:,}" for key in ("band_tagged", "band_words")]
            for band, row in leaders.items()
        ],
    )
    return Section("Word frequency", finding, [*parts, shares])


def report_categories(rows: list[Row], _: Cache) -> Section:
    panels: dict[str, Lines] = {}
    for row in rows:
        for column, score in under(row, "by_neighbours").items():
            size, category = column.split(".", 1)
            panels.setdefault(row["space"], {}).setdefault(category, {})[size] = score
    first = panels[rows[0]["space"]]
    steps = sorted(next(iter(first.values())), key=int)

    def mean(category: str, size: str) -> float:
        return sum(lines[category][size] for lines in panels.values()) / len(panels)

    changes = [f"{c} {mean(c, steps[0]):.2f} to {mean(c, steps[-1]):.2f}" for c in first]
    finding = (
        f"From {steps[0]} to {steps[-1]} neighbours, the spaces' mean coarse sync-score goes: "
        f"{', '.join(changes)}."
    )
    caption = "Coarse sync-score of each category by the number of neighbours."
    names = ("Space", "Category", "Neighbours", "sync-score")
    return Section("Categories", finding, _table_and_plot(caption, names, panels, steps))


def report_picture(rows: list[Row], cache: Cache) -> Section:
    caption = "The words with a major tag, on each space's first two principal components."
    picture = Picture("pca", caption, cache.folder(rows[0]["job"]) / "picture")
    return Section("The spaces in two dimensions", parts=[picture])


def _lines(rows: list[Row], name: str, step: str, score: str) -> Lines:
    return {
        line: {str(row[step]): row[score] for row in own} for line, own in group(rows, name).items()
    }


def _table_and_plot(
    caption: str, names: tuple[str, str, str, str], panels: dict[str, Lines], steps: list[str]
) -> list[Part]:
    """The same numbers in both forms. `names` are those of a panel, a line, x and y."""
    panel_name, line_name, x_name, y_name = names
    header = [panel_name, line_name, f"{x_name} {steps[0]}", *steps[1:]]
    rows = [
        [panel, line, *(number(values.get(step), 3) for step in steps)]
        for panel, lines in panels.items()
        for line, values in lines.items()
    ]
    drawn = {
        panel: [_series(line, values, steps) for line, values in lines.items()]
        for panel, lines in panels.items()
    }
    return [
        Plot("scores", caption, x_name, y_name, drawn, steps),
        Table("scores", caption, header, rows, labels=2),
    ]


def _series(name: str, values: dict[str, float], steps: list[str]) -> Series:
    held = [step for step in steps if step in values]
    return Series(name, held, [values[step] for step in held])
