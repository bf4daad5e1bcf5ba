"""What a model hands on to one that is adapted from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from parsing_ext.model import Model
from parsing_ext.settings import Settings
from parsing_ext.training.teaching import foreign_labels
from treebanks.support.errors import SynparseError, within
from treebanks.support.progress import log
from treebanks.trees.heads import HeadRules
from treebanks.trees.labels import BRACKETS
from treebanks.trees.tree import Tree

if TYPE_CHECKING:
    from parsing_ext.spans.training.stored import StoredNetwork

# Of the trees' words must be among those that are half of the old model's. Text of its language has
# 20% and more, and that of another under 5%.
_LEAST_FAMILIAR = 0.1


class Base(NamedTuple):
    """The old model."""

    model: Model
    network: "StoredNetwork"

    def settings(self, chosen: Settings) -> Settings:
        """The user's, with the old model's encoder."""
        old = self.model.settings
        return replace(
            chosen,
            span_scorer=True,
            encoder=old.encoder,
            encoder_layers=old.encoder_layers,
            tune_encoder=old.tune_encoder,
        )

    def check_language(self, trees: Sequence[Tree]) -> None:
        lexicon, size = self.model.lexicon, len(self.model.lexicon.words)
        uses = np.bincount(lexicon.entry_keys // lexicon.tag_count, lexicon.entry_counts[:-1], size)
        old = _folded(dict(zip(lexicon.words, map(round, uses), strict=False)))
        new = _folded(Counter(word for tree in trees for word in tree.words()))
        words, counts = [word for word, _ in old.most_common()], sorted(old.values(), reverse=True)
        common = words[: np.searchsorted(np.cumsum(counts), old.total() / 2) + 1]
        familiar = sum(new[word] for word in common)
        if familiar < _LEAST_FAMILIAR * new.total():
            raise SynparseError(
                f"the trees are not in the language of `from_model`: its commonest words "
                f"({', '.join(common[:3])}, ...) are half of its own text, but "
                f"{familiar / new.total():.0%} of theirs; train without it"
            )

    def lend_annotator(self, model: Model, trees: Sequence[Tree], given: HeadRules | None) -> Model:
        """Give the old annotator to a model that has none, if it will read what it always has."""
        old = self.model.annotator
        if old is None or model.annotator is not None:
            return model
        if model.vectors is not self.model.vectors or foreign_labels(self.model, trees):
            return model
        log.info("The trees have no function tags or empty elements; `from_model` supplies them.")
        heads = old.heads if given is None else HeadRules(old.heads.table | given.table)
        return replace(model, heads=heads, annotator=replace(old, heads=heads))


def open_base(model: Model) -> Base:
    with within("`from_model`"):
        if model.scorer is None:
            raise SynparseError(
                "it has no span scorer, which is the part that adapts; "
                "train it again with `span_scorer`, or train on both treebanks together"
            )
        from parsing_ext.spans.training.stored import read_network

        return Base(model, read_network(model.scorer, model.vectors))


def _folded(counts: dict[str, int]) -> Counter[str]:
    """In lower case, and without the punctuation and numbers that languages share."""
    folded = Counter[str]()
    for word, count in counts.items():
        if word not in BRACKETS and any(map(str.isalpha, word)):
            folded[word.lower()] += count
    return folded
