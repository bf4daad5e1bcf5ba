"""From a trained grammar to the forms that parse."""

import numpy as np

from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.latent import Grammar, merge_counts, merging
from parsing_ext.lexicon.lexicon import Substates
from parsing_ext.model import Member, Projection
from parsing_ext.storage.packing import rounded
from parsing_ext.training.maximisation import maximise
from parsing_ext.training.rounds import State, rule_counts

_PROJECTED_SPLITS = 2


def finish_member(state: State, closure: Closure) -> Member:
    """Close the unary rules, and round as the model file does so that saving changes nothing."""
    return Member(_closed(state.grammar, closure), Substates(*map(rounded, state.substates)))


def project(state: State, closure: Closure, splits: int) -> Projection | None:
    """None if the grammar is so small that pruning for it would not pay."""
    if splits <= _PROJECTED_SPLITS:
        return None
    skeleton = closure.skeleton
    transfer = merging(state.grammar.sizes, state.paths >> splits - _PROJECTED_SPLITS)
    counts = merge_counts(rule_counts(state, skeleton.rules), skeleton.rules, transfer)
    grammar, _ = maximise(counts, skeleton.rules[:, 0], np.full(len(skeleton.rules), 0.01), 0.0)
    averaging = transfer.averaging(state.frequencies).shares[skeleton.first_tag :]
    return Projection(_closed(grammar, closure), rounded(averaging))


def _closed(grammar: Grammar, closure: Closure) -> Grammar:
    closed = closure.close(grammar)
    return closed._replace(weights=rounded(closed.weights))
