"""The unsplit grammar: the symbols and rules that every latent grammar of a model refines."""

from dataclasses import dataclass

import numpy as np

from treebanks.trees.binarise import INTERMEDIATE

# The root has one substate and is nobody's child, so as a child its number means "none".
ROOT_SYMBOL = NO_CHILD = 0


@dataclass(frozen=True)
class Skeleton:
    """Symbols run: the root, phrases, the intermediates of binarisation, then tags."""

    labels: list[str]
    first_tag: int
    rules: np.ndarray  # int32 [rules, 3]: parent, left child, right child; sorted by parent
    counts: np.ndarray  # float32 [rules]: uses in the treebank

    @property
    def tags(self) -> list[str]:
        return self.labels[self.first_tag :]

    @property
    def phrases(self) -> list[str]:
        """The labels of brackets. Phrase `p` is symbol `p + 1`."""
        inner = self.labels[1 : self.first_tag]
        return [label for label in inner if not label.startswith(INTERMEDIATE)]

    def probabilities(self) -> np.ndarray:
        """Relative frequencies, float64 [rules]."""
        parents = self.rules[:, 0]
        return self.counts / np.bincount(parents, self.counts)[parents]
