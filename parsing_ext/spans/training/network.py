"""The span scorer's network: a BiLSTM over words, and a small classifier over pairs of gaps.

Tensors run over words or spans first, then over the sentences of a batch.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from parsing_ext.spans.spelling import UNKNOWN
from parsing_ext.spans.training.examples import Examples, Recipe

_CONTEXT_WIDTH = 256

_RECURRENT_DROPOUT = 2 / 3  # of the recipe's
_SPAN_DROPOUT = 0.1
_CONTEXT_DROPOUT = 0.2
_CONTEXT_GAIN = 0.2  # since Adam's steps on thousands of inputs add up


class _Context(nn.Module):
    """Narrows a transformer's states. Each number is put on one scale first: a few are huge."""

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", sample.mean(0))
        self.register_buffer("scale", 1 / (sample.std(0, correction=0) + 1e-3))
        self.narrow = nn.Linear(sample.shape[1], _CONTEXT_WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        states = _drop_units((states - self.centre) * self.scale, _CONTEXT_DROPOUT * self.training)
        return self.narrow(states * _CONTEXT_GAIN)


class LstmEncoder(nn.Module):
    """From what is known of the words to a state for each, and for each end of the sentence."""

    def __init__(self, examples: Examples, sample: Tensor, recipe: Recipe) -> None:
        """`sample` holds a transformer's states for some words, [words, width], or has no width."""
        super().__init__()
        inventory, self.dropout = examples.inventory, recipe.dropout
        self.dim, self.inputs = inventory.dim, inventory.dim + sample.shape[1]
        width = recipe.spelling_width + inventory.dim
        self.context = None
        if sample.shape[1]:
            self.context = _Context(sample)
            width += _CONTEXT_WIDTH
        self.spelling = nn.Embedding(len(inventory.features) + 1, recipe.spelling_width, UNKNOWN)
        self.spelling.weight.data *= 0.1
        self.opening = nn.Parameter(0.5 * torch.randn(width))
        self.closing = nn.Parameter(0.5 * torch.randn(width))
        self.layers = nn.ModuleList(
            nn.LSTM(2 * recipe.width if layer else width, recipe.width, bidirectional=True)
            for layer in range(2 if self.context is None else 1)  # a transformer is depth enough
        )

        # Spaces differ in scale and offset; the network sees them all alike.
        self.has_vectors = bool(examples.vectors.any())
        if self.has_vectors:
            directions = functional.normalize(torch.from_numpy(examples.vectors), dim=-1)
            self.register_buffer("centre", directions.mean(0))
            self.spread = max(float((directions - self.centre).square().mean().sqrt()), 1e-3)

    def embed(self, features: Tensor, vectors: Tensor) -> Tensor:
        """From [words, sentences, features] and [words, sentences, inputs] to a vector per word."""
        states = []
        if self.context is not None:
            vectors, states = vectors[..., : self.dim], [self.context(vectors[..., self.dim :])]
        if self.has_vectors:
            vectors = (functional.normalize(vectors, dim=-1) - self.centre) / self.spread
        return torch.cat([self.spelling(features).sum(2), vectors, *states], -1)

    def forward(self, words: Tensor) -> Tensor:
        """[words + 2, sentences, width]"""
        edge = words[:1]
        states = torch.cat([self.opening.expand_as(edge), words, self.closing.expand_as(edge)])
        states = functional.dropout(states, self.dropout, self.training)
        for layer in self.layers:
            states = _drop_units(self._recur(layer, states), self.dropout * self.training)
        return states

    def _recur(self, layer: nn.LSTM, inputs: Tensor) -> Tensor:
        """Run a layer with some recurrent weights dropped, which `nn.LSTM` has no option for."""
        weights = [
            functional.dropout(weight, _RECURRENT_DROPOUT * self.dropout)
            if self.training and name.startswith("weight_hh")
            else weight
            for name, weight in layer.named_parameters()
        ]
        zeros = inputs.new_zeros(2, inputs.shape[1], layer.hidden_size)
        return torch.lstm(
            inputs, (zeros, zeros), weights, has_biases=True, num_layers=1, dropout=0.0,
            train=self.training, bidirectional=True, batch_first=False,
        )[0]  # fmt: skip


class SpanHead(nn.Module):
    """From any encoder's states, whose first half looks left and whose second looks right."""

    def __init__(self, examples: Examples, width: int, span_width: int) -> None:
        super().__init__()
        inventory = examples.inventory
        self.gap = nn.Linear(width, 4 * span_width)
        self.label = nn.Linear(span_width, len(inventory.labels))
        self.register_buffer("chains", torch.from_numpy(examples.chains))
        self.chain_bias = nn.Parameter(torch.full((len(examples.chains),), -3.0))
        self.tag = nn.Linear(width, len(inventory.tags))

    def forward(self, states: Tensor, starts: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of chains [spans, sentences, chains] and of tags [words, sentences, tags]."""
        half = self.tag.in_features // 2
        # A gap between words has the forward state from its left and the backward from its right.
        gaps = torch.cat([states[:-1, :, :half], states[1:, :, half:]], -1)
        left, left_factor, right, right_factor = self.gap(gaps).split(self.label.in_features, -1)
        spans = left.index_select(0, starts) + right.index_select(0, ends)
        spans = spans + left_factor.index_select(0, starts) * right_factor.index_select(0, ends)
        spans = _drop_units(spans.relu(), _SPAN_DROPOUT * self.training)
        # A chain scores the sum of its labels, so rare chains learn from common ones.
        weight, bias = self.chains @ self.label.weight, self.chains @ self.label.bias
        return functional.linear(spans, weight, bias + self.chain_bias), self.tag(states[1:-1])


class SpanNetwork(nn.Module):
    def __init__(self, examples: Examples, sample: Tensor, recipe: Recipe) -> None:
        super().__init__()
        self.encoder = LstmEncoder(examples, sample, recipe)
        self.head = SpanHead(examples, 2 * recipe.width, recipe.span_width)

    def forward(self, words: Tensor, starts: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
        return self.head(self.encoder(words), starts, ends)


def _drop_units(values: Tensor, rate: float) -> Tensor:
    """Dropout with one mask for a whole sentence."""
    return values * functional.dropout(torch.ones_like(values[:1]), rate) if rate else values
