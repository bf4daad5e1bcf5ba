"""Gradient descent on the likelihood of the training trees and their tags."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor
from torch.nn import functional

from parsing_ext.spans.bracketings import bracket_probabilities
from parsing_ext.spans.training.contexts import Context
from parsing_ext.spans.training.examples import PADDING, Batch, Examples, Recipe
from parsing_ext.spans.training.network import SpanNetwork
from parsing_ext.spans.training.stored import StoredNetwork
from parsing_ext.spans.training.transfer import transfer
from parsing_ext.storage.archive import Fields
from parsing_ext.storage.checkpoint import Stage
from treebanks.support.progress import log, task
from treebanks.support.threads import count_jobs, ordered_map

_TUNING_RATE = 5e-5  # of a transformer, at its peak
_WARM_UP = 0.05  # of training; the rate then falls to zero, so no dev set has to say when to stop
_WEIGHT_DECAY = 0.05
_SECONDS_BETWEEN_SAVES = 100
_HAS_BFLOAT16 = get_host_cpu_features().get("avx512bf16", False)  # else it is slower


def fit_network(
    examples: Examples,
    context: Context,
    recipe: Recipe,
    seed: int,
    progress: Stage,
    old: StoredNetwork | None = None,
) -> SpanNetwork:
    device, epochs = torch.device("cuda" if torch.cuda.is_available() else "cpu"), recipe.epochs
    jobs = 1 if device.type == "cpu" else min(count_jobs(None), 4)  # or the GPU would wait
    with _reproducible():
        _reseed(seed, 0)
        network = SpanNetwork(examples, context.sample(), recipe)
        if old is not None:
            transfer(old, network, examples)
        network.to(device)
        tuned = [
            weight for weight in context.to(device).train().parameters() if weight.requires_grad
        ]
        groups = [
            {"params": list(network.parameters()), "peak": recipe.rate},
            {"params": tuned, "peak": _TUNING_RATE},
        ]
        optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )
        first, saved_at = _restore(optimiser, progress.load()), monotonic()
        with task(
            f"Training the {'encoder' if tuned else 'span scorer'}", epochs - first
        ) as advance:
            for epoch in range(first, epochs):
                done = float(epoch)
                for share, batch in examples.epoch(recipe, _reseed(seed, epoch + 1)):
                    with torch.autocast("cpu", enabled=device.type == "cpu" and _HAS_BFLOAT16):
                        loss = _loss(network, batch, context(batch).to(device), jobs)
                    _step(optimiser, loss / recipe.batch_words, (done + share / 2) / epochs)
                    done += share
                    advance(share)
                if epoch + 1 == epochs or monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    progress.save(_snapshot(optimiser) | {"epochs": np.array(epoch + 1)})
                    saved_at = monotonic()
    return network


def _reseed(seed: int, epoch: int) -> np.random.Generator:
    """Each epoch has random numbers of its own, so a checkpoint needs to keep none."""
    rng = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(rng.integers(2**63)))
    return rng


def _step(optimiser: torch.optim.Optimizer, loss: Tensor, time: float) -> None:
    """`time` runs from 0 to 1 over the training."""
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * min(time / _WARM_UP, (1 - time) / (1 - _WARM_UP))
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0)
    optimiser.step()


def _weights(optimiser: torch.optim.Optimizer) -> list[Tensor]:
    return [weight for group in optimiser.param_groups for weight in group["params"]]


def _snapshot(optimiser: torch.optim.Optimizer) -> Fields:
    return {
        f"{number}/{name}": values.detach().cpu().numpy()
        for number, weight in enumerate(_weights(optimiser))
        for name, values in (optimiser.state[weight] | {"weight": weight}).items()
    }


def _restore(optimiser: torch.optim.Optimizer, saved: Fields) -> int:
    """Undo `_snapshot`, and return the epochs that were done."""
    if not saved:
        return 0
    epochs, weights = saved.pop("epochs").item(), _weights(optimiser)
    for key, array in saved.items():
        number, name = key.split("/")
        weight = weights[int(number)]
        values = torch.tensor(array, device=weight.device)
        if name == "weight":
            weight.data.copy_(values)
        else:
            optimiser.state[weight][name] = values.squeeze() if name == "step" else values
    log.info(f"Carrying on after epoch {epochs}.")
    return epochs


def _loss(network: SpanNetwork, batch: Batch, states: Tensor, jobs: int) -> Tensor:
    """A sum with the gradient, though not the value, of the negative log-likelihood."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(states.device, non_blocking=True)

    gaps = len(batch.tags) + 1
    starts, ends = np.triu_indices(gaps, 1)
    tags = tensor(batch.tags)
    vectors = torch.cat([tensor(batch.vectors), states], -1)
    words = network.encoder.embed(tensor(batch.features), vectors)
    # Short sentences repeat the closing mark. That is little, as a batch's lengths are alike, and
    # padded LSTMs train faster than packed ones. Parsing never pads.
    words = torch.where(tags[..., None] == PADDING, network.encoder.closing, words)
    chain_logits, tag_logits = map(Tensor.float, network(words, tensor(starts), tensor(ends)))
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

    def expect(columns: np.ndarray) -> None:
        for column in columns:
            inside = ends <= batch.lengths[column]
            expected[inside, column] = bracket_probabilities(values[inside, column])

    list(ordered_map(expect, np.array_split(np.arange(len(batch.lengths)), jobs), jobs))
    return tag_loss + (log_weights * tensor(expected)).sum() - gold


@contextmanager
def _reproducible() -> Iterator[None]:
    """Fix the order of torch's sums, then give the caller's settings and random state back."""
    threads = torch.get_num_threads()
    deterministic = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    with torch.random.fork_rng(range(torch.cuda.device_count())), warnings.catch_warnings():
        # Dropping weights makes new ones at each step, so cuDNN has to copy them anyway.
        warnings.filterwarnings("ignore", "RNN module weights are not part")
        torch.set_num_threads(1)  # threads would split each sum by the number of cores
        if torch.cuda.is_available():
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            if torch.cuda.is_available():
                torch.use_deterministic_algorithms(deterministic, warn_only=warn_only)
