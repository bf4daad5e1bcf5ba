"""One grammar's training: rounds of split, EM, merge and smooth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.latent import (
    Grammar,
    Transfer,
    merge_counts,
    merging,
    split_counts,
    splitting,
    unsplit,
    valid_substates,
)
from parsing_ext.lexicon.emission import guess_substates, mix, relative_scores
from parsing_ext.lexicon.lexicon import Substates
from parsing_ext.lexicon.trainers.protocol import Estimate, LexiconTrainer
from parsing_ext.training.expectation import expect, merge_losses
from parsing_ext.training.flat_treebank import FlatTreebank
from parsing_ext.training.maximisation import maximise
from parsing_ext.training.schedule import Schedule
from treebanks.kernels.simd import padded


class State(NamedTuple):
    """A grammar between rounds."""

    grammar: Grammar
    substates: Substates
    frequencies: np.ndarray  # float32 [symbols, width]: each substate's expected count
    paths: np.ndarray  # int [symbols, width]: a bit for the side taken at each split, first highest

    def arrays(self) -> list[np.ndarray]:
        return [*self.grammar, *self.substates, self.frequencies, self.paths]

    @staticmethod
    def take(arrays: Iterator[np.ndarray]) -> "State":
        """The next state in a run of `arrays`."""
        grammar = Grammar(*islice(arrays, len(Grammar._fields)))
        return State(
            grammar, Substates(*islice(arrays, len(Substates._fields))), *islice(arrays, 2)
        )


class _Step(NamedTuple):
    """A grammar between iterations."""

    grammar: Grammar
    frequencies: np.ndarray
    estimate: Estimate
    guess: np.ndarray  # float32 [uses, width]
    shares: np.ndarray  # float32 [tags, width]
    emissions: np.ndarray  # float32 [uses, width]


@dataclass(frozen=True)
class GrammarTrainer:
    treebank: FlatTreebank
    lexicon: LexiconTrainer
    schedule: Schedule
    jobs: int = 1
    on_iteration: Callable[[float], None] = lambda log_likelihood: None

    def start(self) -> State:
        """The treebank's own grammar."""
        skeleton, lexicon = self.treebank.skeleton, self.lexicon.lexicon
        first = np.eye(1, padded(1), dtype=np.float32)
        counts = lexicon.entry_counts[:, None] * first
        weights = np.zeros((len(lexicon.parameter_tags), padded(1)), np.float32)
        rules = unsplit(skeleton.rules, len(skeleton.labels), skeleton.counts)
        step = self._maximise(rules, Estimate(counts, weights), smooth=True)
        return self._state(step, np.zeros(step.frequencies.shape, np.int64))

    def advance(self, state: State, random: np.random.Generator) -> State:
        """One round."""
        schedule = self.schedule
        step = self.split(state, random)
        paths = np.repeat(state.paths * 2, 2, axis=1)[:, : step.frequencies.shape[1]]
        paths[:, 1::2] += 1
        for _ in range(schedule.after_split):
            step = self.iterate(step)
        transfer = self._choose_merges(step)
        paths = np.take_along_axis(paths, transfer.shares.argmax(1), axis=1)
        step = self._move(self._state(step, paths), transfer, merge_counts)
        for _ in range(schedule.after_merge):
            step = self.iterate(step)
        return self._state(step, paths)

    def split(self, state: State, random: np.random.Generator) -> _Step:
        def noisy_halves(counts: Grammar, rules: np.ndarray, transfer: Transfer) -> Grammar:
            halves = split_counts(counts, rules, transfer)
            noise = random.random(halves.weights.shape, np.float32)
            halves.weights[...] *= 1 + self.schedule.noise * (2 * noise - 1)
            return halves

        return self._move(state, splitting(state.grammar.sizes), noisy_halves)

    def iterate(self, step: _Step) -> _Step:
        """One iteration of EM."""
        rules, uses, log_likelihood = expect(self.treebank, step.grammar, step.emissions, self.jobs)
        self.on_iteration(log_likelihood)
        estimate = self.lexicon.update(uses, step.estimate, step.guess, self._tag_sizes(rules))
        return self._maximise(rules, estimate, smooth=True)

    def _tag_sizes(self, grammar: Grammar) -> np.ndarray:
        return grammar.sizes[self.treebank.skeleton.first_tag :]

    def _maximise(self, counts: Grammar, estimate: Estimate, smooth: bool) -> _Step:
        skeleton, uses, schedule = self.treebank.skeleton, self.treebank.uses, self.schedule
        rarity = schedule.rare_rule / (schedule.rare_rule + skeleton.counts)
        smoothing = smooth * (schedule.smoothing + (1 - schedule.smoothing) * rarity)
        grammar, frequencies = maximise(
            counts, skeleton.rules[:, 0], smoothing, schedule.least_count
        )
        leaves = self.lexicon.leaves
        guess = guess_substates(leaves, estimate.weights, self._tag_sizes(grammar))
        mixed = mix(leaves, estimate.counts, guess)
        totals = estimate.totals
        if totals is None:
            totals = uses.by_tag(mixed * uses.counts[:, None])
        frequencies[skeleton.first_tag :] = totals
        shares = totals / np.maximum(totals.sum(1, keepdims=True), np.float32(1e-20))
        emissions = relative_scores(leaves, mixed, shares, self.lexicon.lexicon.smoothing)
        return _Step(grammar, frequencies, estimate, guess, shares, emissions)

    def _move(
        self,
        state: State,
        transfer: Transfer,
        move: Callable[[Grammar, np.ndarray, Transfer], Grammar],
    ) -> _Step:
        """Carry rules and lexicon over to new substates."""
        skeleton, lexicon = self.treebank.skeleton, self.lexicon.lexicon
        counts = move(rule_counts(state, skeleton.rules), skeleton.rules, transfer)
        entry_tags = np.append(lexicon.entry_keys % lexicon.tag_count, 0) + skeleton.first_tag
        tags = np.arange(skeleton.first_tag, len(skeleton.labels))
        weights = transfer.averaging(state.frequencies).apply(
            state.substates.weights, lexicon.parameter_tags + skeleton.first_tag
        )
        # A softmax gives a joined substate the sum of two chances only if its constant rises.
        constants = np.arange(lexicon.tag_count) * lexicon.features.dense
        weights[constants] += np.log(np.maximum(transfer.shares[tags].sum(1), 1))
        estimate = Estimate(transfer.apply(state.substates.counts, entry_tags), weights)
        return self._maximise(counts, estimate, smooth=False)

    def _choose_merges(self, step: _Step) -> Transfer:
        sizes = step.grammar.sizes
        losses = merge_losses(
            self.treebank, step.grammar, step.emissions, step.frequencies, self.jobs
        )
        candidates = np.flatnonzero(valid_substates(sizes)[:, 1::2])
        cheapest = candidates[np.argsort(losses.flat[candidates], kind="stable")]
        joined = np.zeros(losses.shape, bool)
        joined.flat[cheapest[: int(len(cheapest) * self.schedule.merged_share)]] = True
        opens = np.ones(step.frequencies.shape, np.int64)
        opens[:, 1::2] = ~joined
        return merging(sizes, opens.cumsum(1) - 1)

    @staticmethod
    def _state(step: _Step, paths: np.ndarray) -> State:
        substates = Substates(step.estimate.counts, step.estimate.weights, step.shares)
        return State(step.grammar, substates, step.frequencies, paths)


def rule_counts(state: State, rules: np.ndarray) -> Grammar:
    """The expected counts that the grammar's probabilities stand for."""
    parents = np.repeat(rules[:, 0], np.diff(state.grammar.starts))
    return state.grammar._replace(weights=state.grammar.weights * state.frequencies[parents])
