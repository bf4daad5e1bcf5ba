"""Fitting the gap network: Adam with dropout, on the binary rules of the training trees."""

import numpy as np

from parsing_ext.descent import Adam, dropout
from parsing_ext.gaps import ROLES, GapNetwork, windows
from parsing_ext.lexicon.lexicon import Lexicon
from parsing_ext.sparse_rows import softmax
from parsing_ext.storage.packing import rounded
from parsing_ext.training.flat_treebank import FlatTreebank
from treebanks.kernels.simd import padded

_MOST_TOKENS = 50_000  # on more, the grammars learn all that the network would add
_UNITS = 192
_EPOCHS, _BATCH, _RATE = 10, 128, 0.015
_KEPT = 0.7  # by dropout


def fit_gaps(treebank: FlatTreebank, lexicon: Lexicon, seed: int) -> GapNetwork | None:
    """None where the network would not help."""
    tokens = lexicon.entry_counts.sum()
    if lexicon.features.dense == 1 or tokens > _MOST_TOKENS or not len(treebank.gaps):
        return None
    dense = lexicon.dense_features(lexicon.look_up(treebank.uses.forms))
    inputs = np.vstack([windows(dense[uses]) for uses in treebank.sentences])
    symbols = len(treebank.skeleton.labels)
    network = _descend(inputs, treebank.gaps, symbols, np.random.default_rng(seed))
    return GapNetwork(*map(rounded, network))


def _descend(
    inputs: np.ndarray, gold: np.ndarray, symbols: int, random: np.random.Generator
) -> GapNetwork:
    """`inputs` is float32 [gaps, features] and `gold` int [gaps, roles]."""
    width = padded(symbols)
    # Each symbol's own frequency is a fixed offset, so the network learns the ratio to it.
    prior = np.log([np.bincount(role, minlength=width) + 0.5 for role in gold.T], dtype=np.float32)
    shapes = (inputs.shape[1], _UNITS), (_UNITS, len(ROLES) * width)
    network = GapNetwork(*(0.03 * random.standard_normal(shape, np.float32) for shape in shapes))
    adam = Adam(network)
    order = np.concatenate([random.permutation(len(gold)) for _ in range(_EPOCHS)])
    for first in range(0, len(order), _BATCH):
        rows = order[first : first + _BATCH]
        seen = inputs[rows] * dropout((len(rows), inputs.shape[1]), _KEPT, random)
        units = seen @ network.hidden
        gates = (units > 0) * dropout(units.shape, _KEPT, random)
        units *= gates
        scores = (units @ network.output + prior.ravel()).reshape(-1, width)
        errors = softmax(scores, np.full(len(scores), symbols, np.int32))
        errors[np.arange(len(errors)), gold[rows].ravel()] -= 1
        errors = errors.reshape(len(rows), -1)
        adam.gradients = [seen.T @ (errors @ network.output.T * gates), units.T @ errors]
        adam.step(_RATE * (1 - first / len(order)))
    return network
