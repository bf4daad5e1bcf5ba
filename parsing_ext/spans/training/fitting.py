"""Gradient descent on the likelihood of the training trees and their tags."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsing_ext.spans.bracketings import bracket_probabilities
from parsing_ext.spans.training.examples import PADDING, Batch, Examples
from parsing_ext.spans.training.network import SpanNetwork
from treebanks.support.progress import task

_BATCH_WORDS = 500
_PEAK_RATE = 3e-3
_WARM_UP = 0.05  # of training; the rate then falls to zero, so no dev set has to say when to stop
_WEIGHT_DECAY = 0.05


def fit_network(examples: Examples, epochs: int, seed: int) -> SpanNetwork:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    rng = np.random.default_rng(seed)
    with _reproducible(rng), task("Training the span scorer", epochs) as advance:
        network = SpanNetwork(examples).to(device)
        optimiser = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )
        done = 0.0
        for _ in range(epochs):
            for share, batch in examples.epoch(_BATCH_WORDS, rng):
                time = (done + share / 2) / epochs
                rate = _PEAK_RATE * min(time / _WARM_UP, (1 - time) / (1 - _WARM_UP))
                optimiser.param_groups[0]["lr"] = rate
                optimiser.zero_grad()
                (_loss(network, batch, device) / _BATCH_WORDS).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()
                done += share
                advance(share)
    return network


def _loss(network: SpanNetwork, batch: Batch, device: torch.device) -> Tensor:
    """A sum with the gradient, though not the value, of the negative log-likelihood."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device, non_blocking=True)

    gaps = len(batch.tags) + 1
    starts, ends = np.triu_indices(gaps, 1)
    tags = tensor(batch.tags)
    words = network.encoder.embed(tensor(batch.features), tensor(batch.vectors))
    # Short sentences repeat the closing mark. That is little, as a batch's lengths are alike, and
    # padded LSTMs train faster than packed ones. Parsing never pads.
    words = torch.where(tags[..., None] == PADDING, network.encoder.closing, words)
    chain_logits, tag_logits = network(words, tensor(starts), tensor(ends))
    tag_loss = functional.cross_entropy(
        tag_logits.flatten(0, 1), tags.flatten(), ignore_index=PADDING, reduction="sum"
    )

    start, end, chain, sentence = batch.brackets.T
    span = np.searchsorted(starts * gaps + ends, start * gaps + end)
    cells = np.ravel_multi_index((span, sentence, chain), chain_logits.shape)
    gold = chain_logits.flatten().index_select(0, tensor(cells)).sum()

    # The gradient of the log of all bracketings' weight is each bracket's probability.
    log_weights = chain_logits.logsumexp(-1)  # [spans, sentences]
    values = log_weights.detach().cpu().numpy()
    expected = np.zeros_like(values)
    for column, length in enumerate(batch.lengths):
        inside = ends <= length
        expected[inside, column] = bracket_probabilities(values[inside, column])
    return tag_loss + (log_weights * tensor(expected)).sum() - gold


@contextmanager
def _reproducible(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch and fix the order of its sums, then give the caller's settings back."""
    threads = torch.get_num_threads()
    deterministic = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    with torch.random.fork_rng(range(torch.cuda.device_count())), warnings.catch_warnings():
        # Dropping weights makes new ones at each step, so cuDNN has to copy them anyway.
        warnings.filterwarnings("ignore", "RNN module weights are not part")
        torch.manual_seed(int(rng.integers(2**63)))
        torch.set_num_threads(1)  # threads would split each sum by the number of cores
        if torch.cuda.is_available():
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            if torch.cuda.is_available():
                torch.use_deterministic_algorithms(deterministic, warn_only=warn_only)
