"""Starting a network from another's weights, though its labels, words and vectors may differ."""

from collections.abc import Hashable, Sequence
from itertools import compress

import numpy as np
import torch

from parsing_ext.spans.onnx_scorer import Inventory
from parsing_ext.spans.training.examples import Examples
from parsing_ext.spans.training.network import LstmEncoder, SpanNetwork
from parsing_ext.spans.training.stored import StoredNetwork, Weights
from treebanks.vectors.word_vectors import WordVectors

_MATCHED_WORDS = 10_000  # the first of the old space, which are its commonest
_RIDGE = 0.1


def transfer(old: StoredNetwork, network: SpanNetwork, examples: Examples) -> None:
    """Overwrite the weights of a new network. Only the rows of new labels stay as they are."""
    own = {name: values.numpy() for name, values in network.state_dict().items()}
    weights = old.weights | _read_other_vectors(old, network.encoder, examples.space)
    before, after = old.inventory, examples.inventory
    rows: dict[str, tuple[Sequence[Hashable], Sequence[Hashable]]] = {
        "encoder.spelling": ([None, *before.features], [None, *after.features]),
        "head.label": (before.labels, after.labels),
        "head.tag": (before.tags, after.tags),
        "head.chain_bias": (_chains(weights, before), _chains(own, after)),
    }
    own["encoder.spelling.weight"][:] = 0  # a new feature starts as the unknown one that it was
    for name in own.keys() - {"head.chains", "encoder.centre"}:
        if names := rows.get(name.removesuffix(".weight").removesuffix(".bias")):
            places = {key: place for place, key in enumerate(names[0])}
            kept = np.array([places.get(key, -1) for key in names[1]])
            own[name][kept >= 0] = weights[name][kept[kept >= 0]]
        else:
            own[name][:] = weights[name]


def _chains(weights: Weights, inventory: Inventory) -> list[frozenset[str]]:
    return [frozenset(compress(inventory.labels, row)) for row in weights["head.chains"]]


def _read_other_vectors(
    old: StoredNetwork, encoder: LstmEncoder, vectors: WordVectors | None
) -> Weights:
    """The weights that change so that the first layer reads these vectors as it read its own."""
    matrix, offset = _match_spaces(old, encoder, vectors)
    first = encoder.spelling.embedding_dim
    cuts, changed = [first, first + old.inventory.dim], {}
    for suffix in ("", "_reverse"):
        weight, bias = (f"encoder.layers.0.{kind}_ih_l0{suffix}" for kind in ("weight", "bias"))
        spelling, vector, context = np.split(old.weights[weight], cuts, 1)
        changed[weight] = np.hstack([spelling, vector @ matrix, context])
        changed[bias] = old.weights[bias] + vector @ offset
    for name in ("encoder.opening", "encoder.closing"):
        spelling, vector, context = np.split(old.weights[name], cuts)
        changed[name] = np.hstack([spelling, _regress(matrix, vector - offset, 1e-3), context])
    return changed


def _match_spaces(
    old: StoredNetwork, encoder: LstmEncoder, vectors: WordVectors | None
) -> tuple[np.ndarray, np.ndarray]:
    """A matrix [old dim, dim] and an offset [old dim], from a word's new inputs to its old ones.

    They are exact if the space is the same, and then only make up for its new centre and spread.
    """
    if old.vectors is None or vectors is None:
        return np.zeros((old.inventory.dim, encoder.dim)), np.zeros(old.inventory.dim)
    words = old.vectors.filled_words[:_MATCHED_WORDS]
    words = list(compress(words, vectors.rows(words) >= 0))
    before, after = (
        # With a last row for the words that have no vector.
        torch.nn.functional.normalize(torch.from_numpy(np.pad(rows, ((0, 1), (0, 0))))).numpy()
        for rows, _ in (old.vectors.lookup(words), vectors.lookup(words))
    )
    before = (before - old.weights["encoder.centre"]) / old.weights["encoder.spread"]
    after = (after - encoder.get_buffer("centre").numpy()) / encoder.spread
    solution = _regress(np.column_stack([after, np.ones(len(after))]), before, _RIDGE)
    return solution[:-1].T, solution[-1]


def _regress(inputs: np.ndarray, targets: np.ndarray, ridge: float) -> np.ndarray:
    """In torch, whose sums have a fixed order while a network is fitted."""
    x, y = (torch.from_numpy(each).double() for each in (inputs, targets))
    return torch.linalg.solve(x.T @ x + ridge * torch.eye(x.shape[1]), x.T @ y).numpy()
