"""Training a span scorer. Importing this module does not need torch."""

from collections.abc import Sequence

from parsing_ext.settings import Settings
from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.spans.training.examples import Examples, Recipe
from parsing_ext.storage.checkpoint import Stage
from treebanks.support.errors import SynparseError
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

_FEW_TREES = 1500


def default_epochs(trees: int, settings: Settings) -> int:
    """Small treebanks need more passes, but fewer steps in all. An encoder knows much already."""
    if settings.encoder is not None:
        return max(round(min((12 if settings.tune_encoder else 40) * (300 / trees) ** 0.5, 60)), 3)
    return max(round(min(100 * (300 / trees) ** 0.4, 240_000 / trees, 150)), 6)


def _recipe(trees: int, settings: Settings) -> Recipe:
    epochs = default_epochs(trees, settings)
    if settings.encoder is None or trees > _FEW_TREES:
        return Recipe(epochs)
    if settings.tune_encoder:
        return Recipe(epochs, 250)
    return Recipe(epochs, 250, 0.9, 3)  # a frozen encoder's states are soon learned by heart


def train_span_scorer(
    trees: Sequence[Tree],
    vectors: WordVectors | None,
    settings: Settings,
    progress: Stage,
    jobs: int | None = None,
) -> OnnxScorer:
    """Train on normalised trees, on a GPU if torch has one and otherwise on one core."""
    from parsing_ext.spans.training.contexts import context_for
    from parsing_ext.spans.training.export import export_graph
    from parsing_ext.spans.training.fitting import fit_network

    examples = Examples(trees, vectors)
    if not examples.inventory.labels:
        raise SynparseError("the span scorer needs trees with at least one phrase below the root")
    context = context_for(settings, [tree.words() for tree in trees], jobs)
    network = fit_network(examples, context, _recipe(len(trees), settings), settings.seed, progress)
    return OnnxScorer(export_graph(network), examples.inventory, vectors, context.export())
