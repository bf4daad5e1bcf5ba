"""Tables for a terminal."""

from collections.abc import Iterable


def table(rows: Iterable[Iterable[object]], labels: int = 1) -> str:
    """Aligned columns: the first `labels` to the left, the figures to the right."""
    cells = [[f"{x:.2f}" if isinstance(x, float) else str(x) for x in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    layout = "  ".join(f"{{:{'<' if n < labels else '>'}{w}}}" for n, w in enumerate(widths))
    return "\n".join(layout.format(*row).rstrip() for row in cells)
