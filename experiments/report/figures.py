"""Figures as SVG and PDF."""

import io
import math
import warnings
from itertools import cycle
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embeddings.measures.figure_style import NO_DATE, STYLE
from experiments.report.parts import Picture, Plot, Series
from treebanks.support.printable import printable

_STYLE = STYLE | {
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_COLOURS = "#0072B2 #E69F00 #009E73 #CC79A7 #D55E00 #56B4E9 #000000 #882255 #999999".split()  # noqa: SIM905
_MARKERS = "os^Dv<>PX*h"  # more than the colours, so that pairs of the two seldom repeat
_PANEL_INCHES, _LEGEND_INCHES, _ALONE = 2.8, 1.8, 1.5


def render(part: Plot | Picture) -> dict[str, bytes]:
    """The figure's files by suffix."""
    if isinstance(part, Picture):
        return {kind: part.stem.with_suffix(f".{kind}").read_bytes() for kind in NO_DATE}
    files = {}
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in SVG the viewer's fonts draw it
        figure = _draw(part)
        for kind, metadata in NO_DATE.items():
            figure.savefig(stream := io.BytesIO(), format=kind, metadata=metadata)
            figure.set_layout_engine("none")  # laying out is most of the cost
            files[kind] = stream.getvalue()
    return files


def _draw(plot: Plot) -> Figure:
    columns = min(plot.columns, len(plot.panels))
    rows = math.ceil(len(plot.panels) / columns)
    side = _PANEL_INCHES * (_ALONE if len(plot.panels) == 1 else 1)
    figure = Figure(
        (side * columns + _LEGEND_INCHES, 0.85 * side * rows + 0.5), layout="constrained"
    )
    names = dict.fromkeys(series.name for panel in plot.panels.values() for series in panel)
    line = "-" if plot.steps else ""
    styles = {
        name: {"color": colour, "marker": marker, "markersize": 4.5, "linestyle": line}
        for name, colour, marker in zip(names, cycle(_COLOURS), cycle(_MARKERS))
    }
    for place, (title, panel) in enumerate(plot.panels.items()):
        shared = figure.axes[0] if plot.steps and place else None
        axes = figure.add_subplot(rows, columns, place + 1, title=printable(title), sharey=shared)
        _draw_panel(axes, plot, panel, styles)
        axes.set_ylabel("" if place % columns else plot.y_label)
        axes.set_xlabel(plot.x_label if place + columns >= len(plot.panels) else "")
    marks = [Line2D([], [], **style) for style in styles.values()]
    figure.legend(marks, list(map(printable, names)), loc="outside right upper", frameon=False)
    return figure


def _draw_panel(
    axes: Axes, plot: Plot, panel: list[Series], styles: dict[str, dict[str, Any]]
) -> None:
    for series in panel:
        x = [plot.steps.index(step) if isinstance(step, str) else step for step in series.x]
        axes.plot(x, series.y, **styles[series.name])
    if plot.steps:
        is_crowded = sum(map(len, plot.steps)) > 20
        axes.set_xticks(range(len(plot.steps)), plot.steps, rotation=45 * is_crowded)
    else:
        axes.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    axes.grid(axis="y", color="0.92")
