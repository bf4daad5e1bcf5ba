"""Fitting the annotator's network to gold trees: Adam, with dropout."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from parsing_ext.annotation.annotator import Annotator, Spelled, word_inputs
from parsing_ext.annotation.network import UNKNOWN, Network, gather
from parsing_ext.annotation.scheme import Scheme
from parsing_ext.annotation.training.examples import Casebook, Cases, TreeCases, join
from parsing_ext.annotation.training.gold import Gold, learn_scheme
from parsing_ext.descent import Adam, dropout
from parsing_ext.sparse_rows import SparseRows, grouping, softmax
from parsing_ext.storage.packing import rounded
from treebanks.support.json_arrays import pack_json
from treebanks.support.progress import task
from treebanks.trees.heads import HeadRules
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

_WIDTH = 64
_RATE, _DECAY = 0.005, 0.3
_KEPT = 0.8  # by dropout
_SHOWN, _RARE = 0.6, 10  # a feature with so many uses is shown half as often as a common one
_INPUT_LENGTH = 6.0  # of a word's vector and states, once they are centred
_WITHOUT_INPUTS = 0.1  # of words, so that the network can do without


def learn_annotation(
    trees: Sequence[Tree],
    heads: HeadRules,
    vectors: WordVectors | None,
    seed: int,
    states: np.ndarray | None = None,
) -> Annotator | None:
    """None if the trees have nothing to learn. An encoder's `states` start with their words'."""
    if not any(node.functions or node.empty for tree in trees for node in tree.nodes()):
        return None
    golds = [Gold(tree, heads) for tree in trees]
    scheme, words = learn_scheme(golds), [word for gold in golds for word in gold.tree.spelled]
    examples = Casebook(golds, scheme)
    del golds
    inputs, centre, scale = _standard_inputs(words, vectors, states)
    with threadpool_limits(1):  # BLAS sums in an order that depends on its threads
        network = _descend(examples, scheme, inputs, np.random.default_rng(seed))
    network = Network(*map(rounded, network._replace(vector=scale[:, None] * network.vector)))
    return Annotator(scheme, pack_json(examples.features), network, centre, heads, vectors)


def _standard_inputs(
    words: list[str], vectors: WordVectors | None, states: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """float16 [1 + words, inputs], whose first row is zero; and the centre and scale they had."""

    def block(rows: slice) -> np.ndarray:
        own = None if states is None else states[: len(words)][rows]
        return word_inputs(vectors, Spelled(words[rows], own))

    sample = block(slice(None, None, 1 + len(words) // 10_000))
    centre = sample.mean(0)
    scale = _INPUT_LENGTH / math.sqrt(len(centre) or 1) / (sample.std(0) + np.float32(1e-3))
    inputs = np.zeros((1 + len(words), len(centre)), np.float16)
    for first in range(0, len(words), 10_000):
        rows = slice(first, first + 10_000)
        inputs[1:][rows] = (block(rows) - centre) * scale
    return inputs, centre, scale


def _descend(
    data: Casebook, scheme: Scheme, vectors: np.ndarray, random: np.random.Generator
) -> Network:
    sizes = len(data.counts), vectors.shape[1], len(scheme.functions), len(scheme.fillers)
    network = Network(
        *(
            random.standard_normal(shape, np.float32) * 0.5 / math.sqrt(max(shape[-2], _WIDTH))
            for shape in Network.shapes(_WIDTH, *sizes)
        )
    )
    network.embeddings[UNKNOWN] = 0
    nodes = sum(len(example.words) for example in data.examples)
    epochs = round(min(max(8 * (75_000 / nodes) ** 0.4, 3), 12))
    batches = math.ceil(math.sqrt(nodes))
    adam, shown = Adam(network, _DECAY), _SHOWN * data.counts / (data.counts + _RARE)
    step = _Descent(network, Network(*adam.gradients), shown, random)
    with task("Learning the annotation", epochs) as advance:
        for _ in range(epochs):
            order = random.permutation(len(data.examples))
            for batch in np.array_split(order, min(batches, len(order))):
                step.learn(join([data.examples[n] for n in batch]), scheme, vectors)
                done = adam.steps / (epochs * min(batches, len(order)))
                adam.step(_RATE * (1 - done))
            advance(1)
    return network


class _Descent:
    """The gradient of one batch's negative log-likelihood."""

    def __init__(
        self, network: Network, gradient: Network, shown: np.ndarray, random: np.random.Generator
    ) -> None:
        self._network, self._shown, self._random = network, shown, random
        self.gradient = gradient

    def learn(self, batch: TreeCases, scheme: Scheme, word_vectors: np.ndarray) -> None:
        network, gradient, reads = self._network, self.gradient, batch.nodes.reads
        bag = self._bag(batch.nodes)
        vectors = word_vectors[batch.words] * dropout(
            (len(reads), 1), 1 - _WITHOUT_INPUTS, self._random
        )
        states = bag.times(network.embeddings) + vectors @ network.vector
        first_gates = dropout(states.shape, _KEPT, self._random)
        states *= first_gates
        passed = []
        for layer in network.layers:
            inputs = gather(states, reads)
            units = inputs @ layer
            gates = self._gates(units)
            states += units * gates
            passed.append((inputs, gates))

        bars, right = batch.nodes.answers.T
        errors = _errors(states @ network.functions + scheme.function_bars[bars], right)
        gradient.functions[:] = states.T @ errors
        back = errors @ network.functions.T
        bars, right = batch.gaps.answers.T
        back += self._read(
            states,
            batch.gaps,
            "gap",
            "fillers",
            lambda s: _errors(s + scheme.filler_bars[bars], right),
        )
        back += self._read(
            states, batch.links, "pair", "link", lambda s: _link_errors(s, *batch.links.answers.T)
        )

        for number, (inputs, gates) in reversed(list(enumerate(passed))):
            units = back * gates
            gradient.layers[number] = inputs.T @ units
            back += _scatter(units @ network.layers[number].T, reads, len(states))
        back *= first_gates
        gradient.vector[:] = vectors.T @ back
        bag.add_transposed_times(back, gradient.embeddings)

    def _read(
        self,
        states: np.ndarray,
        cases: Cases,
        hidden: str,
        output: str,
        errors_of: Callable[[np.ndarray], np.ndarray],
    ) -> np.ndarray:
        """The gradient of the states, through one reader."""
        network, bag, inputs = self._network, self._bag(cases), gather(states, cases.reads)
        units = bag.times(network.embeddings) + inputs @ getattr(network, hidden)
        gates = self._gates(units)
        units *= gates
        errors = errors_of(units @ getattr(network, output))
        back = errors @ getattr(network, output).T * gates
        getattr(self.gradient, output)[:] = units.T @ errors
        getattr(self.gradient, hidden)[:] = inputs.T @ back
        bag.add_transposed_times(back, self.gradient.embeddings)
        return _scatter(back @ getattr(network, hidden).T, cases.reads, len(states))

    def _bag(self, cases: Cases) -> SparseRows:
        """Rare features are hidden most, so that training meets unknown ones as new text does."""
        shown = self._random.random(cases.features.shape, np.float32) < self._shown[cases.features]
        return SparseRows(cases.features, shown / np.float32(_SHOWN), len(self._shown))

    def _gates(self, units: np.ndarray) -> np.ndarray:
        return (units > 0) * dropout(units.shape, _KEPT, self._random)


def _scatter(gathered: np.ndarray, reads: np.ndarray, nodes: int) -> np.ndarray:
    """The transpose of `gather`."""
    return grouping(reads.ravel(), nodes).transposed_times(gathered.reshape(-1, _WIDTH))


def _errors(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    errors = softmax(scores, np.full(len(scores), scores.shape[1], np.int32))
    errors[np.arange(len(errors)), right] -= 1
    return errors


def _link_errors(scores: np.ndarray, first: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A softmax over each trace's candidates, of which several may be right."""
    errors, traces = np.zeros_like(scores), first.cumsum() - 1
    weights = np.exp(np.clip(scores[:, 0], -40, 40))
    every, good = (each / np.bincount(traces, each)[traces] for each in (weights, weights * right))
    errors[:, 0] = every - good
    return errors
