"""Where a network in training gets a transformer's states from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from parsing_ext.spans.training.examples import Batch
from parsing_ext.spans.transformer import Transformer
from treebanks.support.progress import task
from treebanks.support.threads import ordered_map

if TYPE_CHECKING:
    from parsing_ext.spans.training.pretrained import Pretrained

_SAMPLE = 60  # sentences, from which the states' scales are taken


class Context(nn.Module):
    """Maps a batch to states [words, sentences, width]. This kind has no transformer, or width."""

    states: Any = None  # float16 [words, width]: the treebank's, if they are fixed

    def forward(self, batch: Batch) -> Tensor:
        return torch.zeros(*batch.places.shape, 0)

    def sample(self) -> Tensor:
        """[words, width]"""
        return torch.zeros(0, 0)

    def export(self) -> Transformer | None:
        return None


class FrozenContext(Context):
    """Each sentence is read once, by the very int8 graph that will parse."""

    def __init__(
        self, transformer: Transformer, sentences: Sequence[Sequence[str]], jobs: int | None
    ) -> None:
        super().__init__()
        self._transformer, width = transformer, transformer.states(["a"]).shape[1]
        ends = np.cumsum([len(words) for words in sentences])
        self.states = np.empty((ends[-1], width), np.float16)
        with task("Encoding the trees", len(sentences)) as advance:
            found = ordered_map(self._transformer.states, sentences, jobs)
            for end, states in zip(ends, found, strict=True):
                self.states[end - len(states) : end] = states
                advance(1)

    def forward(self, batch: Batch) -> Tensor:
        return torch.from_numpy(self.states[batch.places]).float()

    def sample(self) -> Tensor:
        return torch.from_numpy(self.states[:: 1 + len(self.states) // 10_000]).float()

    def export(self) -> Transformer:
        return self._transformer


class TunedContext(Context):
    """The transformer itself, which learns with the network."""

    def __init__(self, pretrained: "Pretrained", sentences: Sequence[Sequence[str]]) -> None:
        super().__init__()
        self.pretrained, self._sentences = pretrained, sentences
        self._words = np.array([word for words in sentences for word in words], object)

    def forward(self, batch: Batch) -> Tensor:
        columns = zip(self._words[batch.places.T], batch.lengths, strict=True)
        return self.pretrained.read([words[:length] for words, length in columns])

    @torch.no_grad()
    def sample(self) -> Tensor:
        chosen = self._sentences[:: 1 + len(self._sentences) // _SAMPLE]
        return torch.cat([self.pretrained.eval().read([words])[:, 0] for words in chosen]).cpu()
