"""A treebank as arrays, and the varied, noisy batches that the span scorer learns from."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from parsing_ext.spans.onnx_scorer import Inventory
from parsing_ext.spans.spelling import UNKNOWN, SpellingEncoder, spelling_features
from treebanks.support.errors import SynparseError
from treebanks.trees.tree import ROOT, Tree
from treebanks.vectors.word_vectors import WordVectors

PADDING = -1

_LONGEST_GRAFTED = 60  # words; a span's cost grows with the square of its sentence
_MAX_FEATURES = 16_000  # rarer ones would be most of the network's size
_FEATURE_DROPOUT = 0.1
_VECTOR_DROPOUT = 0.1
_KNOWN_USES = 5  # that a feature counts as having had in the network that it comes from


class Recipe(NamedTuple):
    epochs: int
    batch_words: int = 500
    grafted_share: float = 0.5  # of each epoch's sentences
    grafts: int = 2  # in each of those
    width: int = 160  # of the LSTM, in each direction
    dropout: float = 0.3  # of its inputs and states
    rate: float = 3e-3  # at its peak
    spelling_width: int = 96
    span_width: int = 128


class Example(NamedTuple):
    tokens: np.ndarray  # int64 [words, 3]: word type, tag, place among the treebank's tokens
    brackets: np.ndarray  # int64 [brackets, 3]: start, end, chain


class Batch(NamedTuple):
    lengths: np.ndarray  # int64 [sentences]
    features: np.ndarray  # int64 [words, sentences, features]
    vectors: np.ndarray  # float32 [words, sentences, dim]
    tags: np.ndarray  # int64 [words, sentences], PADDING past a sentence's end
    places: np.ndarray  # int64 [words, sentences]
    brackets: np.ndarray  # int64 [brackets, 4]: start, end, chain, sentence


class Examples:
    """The training trees. A chain is the set of labels that one span has, such as S over VP."""

    def __init__(
        self, trees: Sequence[Tree], vectors: WordVectors | None, known: Sequence[str] = ()
    ) -> None:
        """`known` are the features of an earlier network, which are all kept."""
        words: dict[str, int] = {}
        tags: dict[str, int] = {}
        chains: dict[frozenset[str], int] = {}
        places = count()
        self.examples = [_encode(tree, words, tags, chains, places) for tree in trees]
        labels = sorted(frozenset().union(*chains))
        if not labels:
            raise SynparseError(
                "the span scorer needs trees with at least one phrase below the root"
            )
        self.chains = np.array(  # [chains, labels]
            [[label in chain for label in labels] for chain in chains], np.float32
        )
        uses = np.bincount(np.concatenate([example.tokens[:, 0] for example in self.examples]))
        counts: Counter[str] = Counter()
        for word, times in zip(words, uses.tolist(), strict=True):
            counts.update(dict.fromkeys(spelling_features(word), times))
        features = [feature for feature, n in counts.most_common(_MAX_FEATURES) if n > 1]
        features, self.space = list(dict.fromkeys([*known, *features])), vectors
        counts.update(dict.fromkeys(known, _KNOWN_USES))
        # Both have a row for each word type.
        self._features, self.vectors = SpellingEncoder(features, vectors).encode(list(words))
        self.inventory = Inventory(labels, list(tags), features, self.vectors.shape[1])
        # Rare features are hidden most, so that training meets unknown ones as new text does.
        seen = np.array([0, *(counts[feature] for feature in features)])[self._features]
        self._chance_shown = (1 - _FEATURE_DROPOUT) * seen / (seen + 1)

        self._phrases: dict[int, list[tuple[Example, int, int]]] = defaultdict(list)
        for example in self.examples:
            for start, end, chain in example.brackets.tolist():
                self._phrases[chain].append((example, start, end))

    def epoch(self, recipe: Recipe, rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        """Batches of sentences of like length, each with its share of the epoch."""
        examples = list(self.examples)
        for index in np.flatnonzero(rng.random(len(examples)) < recipe.grafted_share):
            for _ in range(recipe.grafts):
                examples[index] = self.graft(examples[index], rng)
        lengths = np.array([len(example.tokens) for example in examples])
        order = np.argsort(lengths + 3 * rng.random(len(lengths)))
        totals = lengths[order].cumsum()
        limits = np.linspace(0, totals[-1], math.ceil(totals[-1] / recipe.batch_words) + 1)[1:-1]
        groups = [group for group in np.split(order, totals.searchsorted(limits)) if len(group)]
        for index in rng.permutation(len(groups)):
            yield 1 / len(groups), self._batch([examples[i] for i in groups[index]], rng)

    def graft(self, example: Example, rng: np.random.Generator) -> Example:
        """A new tree: one phrase is replaced by any phrase of the treebank with the same labels."""
        tokens, brackets = example
        if not len(brackets):
            return example
        start, end, chain = brackets[rng.integers(len(brackets))]
        donor, first, last = self._phrases[chain][rng.integers(len(self._phrases[chain]))]
        growth = (last - first) - (end - start)
        if growth > 0 and len(tokens) + growth > _LONGEST_GRAFTED:
            return example
        outer = brackets[(brackets[:, 0] < start) | (brackets[:, 1] > end)]
        outer[:, :2] += growth * (outer[:, :2] >= end)
        inner = donor.brackets[(donor.brackets[:, 0] >= first) & (donor.brackets[:, 1] <= last)]
        inner[:, :2] += start - first
        return Example(
            np.concatenate([tokens[:start], donor.tokens[first:last], tokens[end:]]),
            np.concatenate([outer, inner]),
        )

    def _batch(self, examples: list[Example], rng: np.random.Generator) -> Batch:
        lengths = np.array([len(example.tokens) for example in examples])
        tokens = np.full((lengths.max(), len(examples), 3), PADDING)
        for sentence, example in enumerate(examples):
            tokens[: len(example.tokens), sentence] = example.tokens
        words, tags, places = np.moveaxis(tokens, -1, 0).copy()
        features = self._features[words]
        features[rng.random(features.shape) >= self._chance_shown[words]] = UNKNOWN
        vectors = self.vectors[words]
        vectors[rng.random(words.shape) < _VECTOR_DROPOUT] = 0
        sentences = np.arange(len(examples)).repeat([len(e.brackets) for e in examples])
        brackets = np.column_stack([np.concatenate([e.brackets for e in examples]), sentences])
        return Batch(lengths, features, vectors, tags, places, brackets)


def _encode(
    tree: Tree,
    words: dict[str, int],
    tags: dict[str, int],
    chains: dict[frozenset[str], int],
    places: Iterator[int],
) -> Example:
    """Numbers new words, tags and chains as it meets them."""
    tokens = [
        (words.setdefault(word, len(words)), tags.setdefault(tag, len(tags)), next(places))
        for word, tag in tree.tagged()
    ]
    labels = defaultdict(set)
    for label, start, end in tree.spans():
        if label != ROOT:
            labels[start, end].add(label)
    brackets = [
        (*span, chains.setdefault(frozenset(chain), len(chains))) for span, chain in labels.items()
    ]
    return Example(np.array(tokens, np.int64), np.array(brackets, np.int64).reshape(-1, 3))
