"""Training a span scorer. Importing this module does not need torch."""

from collections.abc import Sequence

from parsing_ext.settings import Settings
from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.spans.training.examples import Examples, Recipe
from parsing_ext.storage.checkpoint import Stage
from treebanks.support.errors import SynparseError
from treebanks.support.extras import require_extra
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

_FEW_TREES = 1500


def default_epochs(trees: int, settings: Settings) -> int:
    """Small treebanks need more passes, but fewer steps in all. An encoder knows much already."""
    if settings.encoder is not None:
        return max(round(min(40 * (300 / trees) ** 0.5, 60)), 3)
    return max(round(min(100 * (300 / trees) ** 0.4, 240_000 / trees, 150)), 6)


def check_encoder(settings: Settings) -> None:
    """Fetch and load any encoder, so that a bad one is refused before the grammars are trained."""
    if settings.encoder is not None:
        require_extra("neural", "training with an encoder", only="transformers")
        from parsing_ext.spans.training.pretrained import Pretrained

        Pretrained(settings.encoder, settings.encoder_layers)


def train_span_scorer(
    trees: Sequence[Tree],
    vectors: WordVectors | None,
    settings: Settings,
    before: Stage,
    jobs: int | None = None,
) -> OnnxScorer:
    """Train on normalised trees, on a GPU if torch has one and otherwise on one core."""
    from parsing_ext.spans.training.contexts import Context, FrozenContext, TunedContext
    from parsing_ext.spans.training.export import export_graph
    from parsing_ext.spans.training.fitting import fit_network

    examples = Examples(trees, vectors)
    if not examples.inventory.labels:
        raise SynparseError("the span scorer needs trees with at least one phrase below the root")
    context, recipe, weights = Context(), Recipe(default_epochs(len(trees), settings)), ""
    if settings.encoder is not None:
        from parsing_ext.spans.training.pretrained import Pretrained

        pretrained = Pretrained(settings.encoder, settings.encoder_layers)
        sentences, weights = [tree.words() for tree in trees], pretrained.digest()
        if settings.tune_encoder:  # under a network that is dropped: a new one does better
            tuning = Recipe(max(recipe.epochs // 4, 2), 200)
            tuned = TunedContext(pretrained, sentences)
            fit_network(examples, tuned, tuning, settings.seed, before.then("tuning", weights))
        context = FrozenContext(pretrained, sentences, jobs)
        if len(trees) <= _FEW_TREES:  # whose states would soon be learned by heart
            recipe = Recipe(recipe.epochs, 250, 0.9, 3)
    network = fit_network(examples, context, recipe, settings.seed, before.then("scorer", weights))
    return OnnxScorer(export_graph(network), examples.inventory, vectors, context.export())
