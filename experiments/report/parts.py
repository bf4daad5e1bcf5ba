"""What a report is made of, and how its numbers are written."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MISSING = "–"
SIGNIFICANT = "†"


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # the columns on the left that hold names, not figures


class Series(NamedTuple):
    name: str
    x: Sequence[float] | Sequence[str]
    y: Sequence[float]


@dataclass(frozen=True)
class Plot:
    """With `steps`, lines over those named places on the x axis; without, a scatter plot."""

    name: str
    caption: str
    x_label: str
    y_label: str
    panels: dict[str, list[Series]]  # by title
    steps: Sequence[str] = ()
    columns: int = 3


@dataclass(frozen=True)
class Picture:
    """A figure that a job has drawn."""

    name: str
    caption: str
    stem: Path  # its files, less their suffix


Part = Table | Plot | Picture


@dataclass(frozen=True)
class Section:
    title: str
    finding: str = ""
    parts: list[Part] = field(default_factory=list)


def number(value: float | None, digits: int = 2, *, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def interval(value: float, low: float, high: float, *, signed: bool = False) -> str:
    bounds = "" if math.isnan(low) else f" ({number(low)} to {number(high)})"
    return number(value, signed=signed) + bounds


def probability(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else number(p_value, 3)


def trees(size: int | str) -> str:
    return f"{size} trees" if isinstance(size, int) else f"{size} size"
