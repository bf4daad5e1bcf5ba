"""What the parser asks of a span scorer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from parsing_ext.storage.archive import Fields


class SpanPosteriors(NamedTuple):
    """Over whole trees, so those of two crossing spans never sum to more than one."""

    spans: np.ndarray  # float32 [spans, labels]; spans are numbered by `cell_of`
    tags: np.ndarray  # float32 [words, tags]
    states: np.ndarray | None = None  # float32 [words, width]: a transformer's, if there is one


class SpanScorer(Protocol):
    """Threads share it. A sentence's posteriors do not depend on the rest of its batch."""

    labels: list[str]
    tags: list[str]

    def score(self, batch: Sequence[Sequence[str]]) -> list[SpanPosteriors]:
        """Each sentence has one word or more, spelled as in the treebank."""

    def fields(self) -> Fields:
        """What the model file keeps of it."""
