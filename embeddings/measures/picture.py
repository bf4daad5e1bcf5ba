"""The paper's picture: each space on its first two principal components."""

import math
from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.decomposition import PCA

from embeddings.files.load_save import VectorSource
from embeddings.measures.figure_style import NO_DATE, STYLE
from embeddings.measures.tag_sets import TagSetSource
from embeddings.measures.tagged_vocabulary import Spaces, load_spaces, tag_vocabulary
from treebanks.formats.read_tagged import TagSource
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, check_output, write_bytes
from treebanks.support.printable import printable
from treebanks.vectors.lengths import unit_rows

_COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC3377"]  # distinct to colour-blind readers
_COLUMNS = 3
_INCHES = 4.5


def picture_format(path: StrPath) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", *NO_DATE):
        raise SynparseError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    return kind


def plot_vectors(
    spaces: "Spaces | VectorSource",
    tags: TagSource,
    output: StrPath | None = None,
    *,
    tag_set: TagSetSource | None = None,
) -> Figure:
    """A panel for each space, of the words with a major tag that all the spaces share."""
    if output is not None:
        kind = picture_format(output)
        check_output(output, [spaces, tags, tag_set])
    named = load_spaces(spaces)
    vocabulary = tag_vocabulary(named, tags, tag_set)
    # Shuffled, so that no category is drawn over the others.
    drawn = np.random.default_rng(0).permutation(np.flatnonzero(vocabulary.coarse >= 0))
    if len(drawn) < 3 or min(space.dim for _, space in named) < 2:
        raise SynparseError("a picture needs two dimensions and three words with a major tag")
    categories = vocabulary.tag_set.categories
    colours = _colours(len(categories))
    columns = min(len(named), _COLUMNS)
    rows = math.ceil(len(named) / columns)
    with rc_context(STYLE):
        figure = Figure((_INCHES * columns, _INCHES * rows + 0.4), dpi=150, layout="constrained")
        for number, (name, space) in enumerate(named):
            axes = figure.add_subplot(rows, columns, number + 1, title=printable(name))
            matrix = space.matrix[vocabulary.rows[number, drawn]]
            _draw(axes, matrix, colours[vocabulary.coarse[drawn]])
        marks = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in colours]
        figure.legend(marks, categories, loc="outside lower center", ncols=4, frameon=False)
        if output is not None:
            with write_bytes(output) as stream:
                figure.savefig(stream, format=kind, metadata=NO_DATE.get(kind))
    return figure


def _colours(count: int) -> np.ndarray:
    """RGBA [count, 4]."""
    if count <= len(_COLOURS):
        return to_rgba_array(_COLOURS[:count])
    return colormaps["turbo"](np.linspace(0, 1, count))


def _draw(axes: Axes, matrix: np.ndarray, colours: np.ndarray) -> None:
    pca = PCA(2, svd_solver="covariance_eigh")
    points = pca.fit_transform(unit_rows(matrix))  # directions only, as sync-score sees them
    size = np.clip(30_000 / len(points), 1, 30)
    axes.scatter(*points.T, c=colours, s=size, linewidths=0, alpha=0.7, rasterized=True)
    first, second = np.nan_to_num(pca.explained_variance_ratio_)
    axes.set(xticks=[], yticks=[])
    axes.set(xlabel=f"PC 1 ({first:.0%} of the variance)", ylabel=f"PC 2 ({second:.0%})")
