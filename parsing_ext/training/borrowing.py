"""Rules that a few trees lack, borrowed from an older grammar.

A span scorer can only choose among the trees that the grammars allow.
"""

from dataclasses import replace

import numpy as np

from parsing_ext.grammar.latent import assemble, row_keys, valid_substates
from parsing_ext.grammar.skeleton import NO_CHILD, ROOT_SYMBOL, Skeleton
from parsing_ext.training.rounds import State

_LEAST_USES = 0.01  # that the old grammar expects of a rule, in a treebank of the new one's size
_MOST_USES = 0.5  # since the trees do not show it
_SUBSTATES = 4  # of each child, the commonest


def borrow_rules(own: Skeleton, states: list[State], old: Skeleton) -> tuple[Skeleton, list[State]]:
    """Add the old rules whose symbols are all known, as rare ones that prefer no substate."""
    rules, uses = _missing_rules(own, old)
    joined = np.concatenate([own.rules, rules])
    order = np.lexsort(joined.T[::-1])
    skeleton = replace(own, rules=joined[order], counts=np.append(own.counts, uses)[order])
    kept, added = np.split(np.argsort(order), [len(own.rules)])
    return skeleton, [_with_rules(state, skeleton, kept, added) for state in states]


def _missing_rules(own: Skeleton, old: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """In the new grammar's symbols, int32 [rules, 3], and their counts, float32 [rules]."""
    numbers = {(label, n >= own.first_tag): n for n, label in enumerate(own.labels)}
    symbols = [numbers.get((label, n >= old.first_tag), -1) for n, label in enumerate(old.labels)]
    rules, seen = np.array(symbols, np.int32)[old.rules], set(map(tuple, own.rules.tolist()))
    uses = (old.counts * own.counts.sum() / old.counts.sum()).astype(np.float32)
    missing = np.array([-1 not in rule and tuple(rule) not in seen for rule in rules.tolist()])
    # A root with several children is a treebank's convention, and not a matter of chance.
    missing &= (uses >= _LEAST_USES) & ((rules[:, 0] != ROOT_SYMBOL) | (rules[:, 2] == NO_CHILD))
    return rules[missing], np.minimum(uses[missing], _MOST_USES)


def _with_rules(state: State, skeleton: Skeleton, kept: np.ndarray, added: np.ndarray) -> State:
    """`kept` and `added` are the places in `skeleton` of the state's own rules and of the rest."""
    grammar, (parents, lefts, rights) = state.grammar, skeleton.rules[added].T
    valid = valid_substates(grammar.sizes)
    frequencies = state.frequencies * valid
    commonest = np.argsort(-frequencies, 1, kind="stable")[:, :_SUBSTATES]
    shares = np.take_along_axis(frequencies, commonest, 1)
    shares /= shares.sum(1, keepdims=True)
    chances = skeleton.probabilities()[added, None, None]
    chances = chances * shares[lefts, :, None] * shares[rights, None, :]  # [rules, left, right]
    rule, left, right = np.nonzero(chances)
    keys = added[rule], commonest[lefts[rule], left], commonest[rights[rule], right]
    own = row_keys(grammar)
    own[:, 0] = kept[own[:, 0]]
    weights = chances[rule, left, right, None] * valid[parents[rule]]
    return state._replace(
        grammar=assemble(
            skeleton.rules,
            grammar.sizes,
            np.concatenate([own, np.column_stack(keys)]),
            np.concatenate([grammar.weights, weights.astype(np.float32)]),
        )
    )
