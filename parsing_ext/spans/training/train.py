"""Training a span scorer. Importing this module does not need torch."""

from collections.abc import Sequence

from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.spans.training.examples import Examples
from treebanks.support.errors import SynparseError
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors


def default_epochs(trees: int) -> int:
    """Small treebanks need more passes, but fewer steps in all."""
    return max(round(min(100 * (300 / trees) ** 0.4, 240_000 / trees, 150)), 6)


def train_span_scorer(
    trees: Sequence[Tree], vectors: WordVectors | None, *, seed: int, epochs: int | None = None
) -> OnnxScorer:
    """Train on normalised trees, on a GPU if torch has one and otherwise on one core."""
    from parsing_ext.spans.training.export import export_graph
    from parsing_ext.spans.training.fitting import fit_network

    if epochs is not None and epochs < 1:
        raise SynparseError(f"the span scorer needs 1 epoch or more, not {epochs}")
    examples = Examples(trees, vectors)
    if not examples.inventory.labels:
        raise SynparseError("the span scorer needs trees with at least one phrase below the root")
    network = fit_network(examples, epochs or default_epochs(len(trees)), seed)
    return OnnxScorer(export_graph(network, examples.inventory.dim), examples.inventory, vectors)
