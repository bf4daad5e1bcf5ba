"""Unary closure: at parse time each span takes exactly one chain of unary rules.

A chain is a tuple of symbols from the top down. One symbol alone is the empty chain. Each chain is
a rule of its own, so the decoder chooses the route and knows the posterior of every bracket on it.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import prod

import numpy as np

from parsing_ext.grammar.latent import Grammar, assemble, row_keys, unsplit
from parsing_ext.grammar.skeleton import NO_CHILD, Skeleton
from parsing_ext.storage.archive import Archive, Fields, require

Chain = tuple[int, ...]

MAX_CHAIN = 16  # symbols; treebanks have about six, and the cost grows with the square
_MIN_EXPECTED_USES = 0.05  # of a chain that the treebank does not show


def find_chains(skeleton: Skeleton, seen: set[Chain]) -> list[Chain]:
    """The empty chains, those `seen`, and any other that the treebank's rules make likely."""
    steps = defaultdict(list)
    growing: list[tuple[Chain, float]] = []
    rules = zip(skeleton.rules.tolist(), skeleton.counts, skeleton.probabilities(), strict=True)
    for (parent, child, right), count, probability in rules:
        if right == NO_CHILD:
            steps[parent].append((child, probability))
            growing.append(((parent, child), count))
    chains = seen | {(symbol,) for symbol in range(len(skeleton.labels))}
    while growing:
        chain, uses = growing.pop()
        chains.add(chain)
        growing += [
            ((*chain, child), uses * probability)
            for child, probability in steps[chain[-1]]
            if len(chain) < MAX_CHAIN
            and child not in chain
            and uses * probability >= _MIN_EXPECTED_USES
        ]
    return sorted(chains)


@dataclass(frozen=True)
class Closure:
    """The parser's rules: the skeleton's binary rules, then the chains."""

    skeleton: Skeleton
    chains: list[Chain]

    def fields(self) -> Fields:
        skeleton = self.skeleton
        rules = {"rules": skeleton.rules, "rule_counts": skeleton.counts, "chains": self.chains}
        return {"labels": skeleton.labels, "first_tag": skeleton.first_tag, **rules}

    @classmethod
    def load(cls, archive: Archive) -> "Closure":
        labels, first_tag = archive.strings("labels"), archive["first_tag"]
        require(isinstance(first_tag, int) and 0 < first_tag < len(labels), "first tag")
        rules = archive.indices("rules", np.int32, len(labels), None, 3)
        parents, lefts, _ = rules.T
        require((np.diff(parents) >= 0).all() and parents[-1] < first_tag and lefts.all(), "rules")
        counts = archive.array("rule_counts", np.float32, len(rules))
        require((counts > 0).all(), "rule counts")
        chains = [tuple(map(int, chain)) for chain in archive["chains"]]
        steps = set(map(tuple, rules[rules[:, 2] == NO_CHILD, :2].tolist()))
        require(all(chain and steps.issuperset(pairwise(chain)) for chain in chains), "chains")
        empty = [chain[0] for chain in chains if len(chain) == 1]
        require(chains == sorted(chains) and empty == list(range(len(labels))), "chains")
        return cls(Skeleton(labels, first_tag, rules, counts), chains)

    @cached_property
    def binary(self) -> np.ndarray:
        """The skeleton's numbers for its binary rules."""
        return np.flatnonzero(self.skeleton.rules[:, 2] != NO_CHILD)

    @cached_property
    def rules(self) -> np.ndarray:
        """Parent, left child and right child, int32 [rules, 3]."""
        unary = [(chain[0], chain[-1], NO_CHILD) for chain in self.chains]
        return np.concatenate([self.skeleton.rules[self.binary], unary]).astype(np.int32)

    @cached_property
    def opened(self) -> list[Chain]:
        """The symbols of the nodes that each rule puts in a tree, from the top down."""
        parents = self.skeleton.rules[self.binary, 0].tolist()
        return [*zip(parents), *(chain[:-1] for chain in self.chains)]

    def unsplit(self) -> Grammar:
        """The treebank's own grammar over these rules, from which every forest is drawn.

        It has no chain that repeats a symbol, so a label stands on a span once at most, and the
        posterior of a bracket is a probability.
        """
        skeleton = self.skeleton
        probabilities = skeleton.probabilities()
        steps = dict(zip(map(tuple, skeleton.rules.tolist()), probabilities.tolist(), strict=True))
        chains = [
            prod(steps[*step, NO_CHILD] for step in pairwise(chain))
            if len(set(chain)) == len(chain)
            else 0
            for chain in self.chains
        ]
        return unsplit(
            self.rules, len(skeleton.labels), np.append(probabilities[self.binary], chains)
        )

    def close(self, grammar: Grammar) -> Grammar:
        """Turn a grammar over the skeleton's rules into one over these."""
        keys = row_keys(grammar)
        kept = self.skeleton.rules[keys[:, 0], 2] != NO_CHILD
        keys[:, 0] = np.searchsorted(self.binary, keys[:, 0])
        all_keys, all_weights = [keys[kept]], [grammar.weights[kept]]
        steps = self._unary_matrices(grammar)
        width = grammar.weights.shape[1]
        for rule, chain in enumerate(self.chains, len(self.binary)):
            matrix = np.eye(grammar.sizes[chain[-1]], width, dtype=np.float32)  # [bottom, top]
            for step in reversed(list(pairwise(chain))):
                matrix = matrix @ steps[step]
            rows = np.flatnonzero(matrix.any(1))
            all_keys.append(rows[:, None] * (0, 1, 0) + (rule, 0, 0))
            all_weights.append(matrix[rows])
        return assemble(
            self.rules, grammar.sizes, np.concatenate(all_keys), np.concatenate(all_weights)
        )

    def _unary_matrices(self, grammar: Grammar) -> dict[tuple[int, int], np.ndarray]:
        """For each (parent, child), float32 [child substate, parent substate]."""
        width = grammar.weights.shape[1]
        matrices = {}
        for rule in np.flatnonzero(self.skeleton.rules[:, 2] == NO_CHILD):
            parent, child, _ = self.skeleton.rules[rule].tolist()
            rows = slice(*grammar.starts[rule : rule + 2])
            matrices[parent, child] = np.zeros((width, width), np.float32)
            matrices[parent, child][grammar.pairs[rows, 0]] = grammar.weights[rows]
        return matrices
