"""Training a span scorer. Importing this module does not need torch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from parsing_ext.settings import Settings
from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.spans.training.examples import Examples, Recipe
from parsing_ext.storage.checkpoint import Stage
from treebanks.support.extras import require_extra
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from parsing_ext.spans.training.stored import StoredNetwork

_FEW_TREES = 1500
_MANY_WORDS = 1_000_000  # which need no grafting, and fill a wider network and larger batches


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


def default_recipe(trees: Sequence[Tree], settings: Settings) -> Recipe:
    epochs, words = default_epochs(len(trees), settings), sum(len(tree.leaves()) for tree in trees)
    if settings.encoder is not None and len(trees) <= _FEW_TREES:
        return Recipe(epochs, 250, 0.9, 3)  # since their states would soon be learned by heart
    if words < _MANY_WORDS:
        return Recipe(epochs)
    return Recipe(epochs, min(words // 1000, 4000), 0, width=192, dropout=0.15)


def adapting_recipe(trees: Sequence[Tree], settings: Settings) -> Recipe:
    """Fewer and smaller steps, so that the network keeps what it knew."""
    recipe = default_recipe(trees, settings)
    return recipe._replace(epochs=max(recipe.epochs // 5, 2), rate=1e-3)


def train_span_scorer(
    trees: Sequence[Tree],
    vectors: WordVectors | None,
    settings: Settings,
    before: Stage,
    jobs: int | None = None,
    old: "StoredNetwork | None" = None,
) -> tuple[OnnxScorer, np.ndarray | None]:
    """Train on normalised trees, on a GPU if torch has one and otherwise on one core.

    The network starts from any `old` one, and keeps its encoder.
    Also returns any encoder's states for the trees' words, float16 [words, width].
    """
    from parsing_ext.spans.training.contexts import Context, FrozenContext, TunedContext
    from parsing_ext.spans.training.export import export_graph
    from parsing_ext.spans.training.fitting import fit_network

    examples = Examples(trees, vectors, () if old is None else old.inventory.features)
    sentences = [tree.words() for tree in trees]
    context, recipe, weights = Context(), default_recipe(trees, settings), ""
    if old is not None:
        recipe = old.shape(adapting_recipe(trees, settings))
        if old.transformer is not None:
            context = FrozenContext(old.transformer, sentences, jobs)
    elif settings.encoder is not None:
        from parsing_ext.spans.training.pretrained import Pretrained

        pretrained = Pretrained(settings.encoder, settings.encoder_layers)
        weights = pretrained.digest()
        if settings.tune_encoder:  # under a network that is dropped: a new one does better
            tuning = Recipe(max(recipe.epochs // 4, 2), 200)
            tuned = TunedContext(pretrained, sentences)
            fit_network(examples, tuned, tuning, settings.seed, before.then("tuning", weights))
        context = FrozenContext(pretrained.export(), sentences, jobs)
    progress = before.then("scorer", weights)
    network = fit_network(examples, context, recipe, settings.seed, progress, old)
    scorer = OnnxScorer(export_graph(network), examples.inventory, vectors, context.export())
    return scorer, context.states
