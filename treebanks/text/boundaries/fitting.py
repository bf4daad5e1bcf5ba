"""Learning where a treebank cuts runs of letters, from its tagged words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from math import ceil
from typing import NamedTuple
from zlib import crc32

import numpy as np

from treebanks.text.boundaries.features import LONGEST_ENDING, ROWS, Known, Role, Text
from treebanks.text.boundaries.lattice import Lattice, learn_from
from treebanks.text.boundaries.model import Boundaries, find_choices
from treebanks.text.boundaries.scripts import is_cut, without_readings

Tagged = Sequence[tuple[str, str]]
Run = tuple[tuple[str, str], ...]  # the tagged words, without marks, that are typed as one
Counts = Counter[tuple[int, int]]  # of a string's key and a class

# Marked cuts are few, and mostly of words that a small treebank has not seen.
_FOLDS, _MARKED_FOLDS = 10, 4
_EPOCHS, _MARKED_EPOCHS = 5, 10
_MOST_LETTERS = 400_000  # of unspaced text to fit on, which bounds the time and the memory
_USUAL_SHARE = 0.05  # of the words that are cut
_TURNS = 20  # that each fold has in an epoch, so that none has the last word
_LEAST_WEIGHT = 0.01


class _Fold(NamedTuple):
    lattice: Lattice
    gold: np.ndarray  # float64 [edges]: 1 for the treebank's words
    runs: np.ndarray  # int64: those to learn from


def learn_boundaries(tagged: Sequence[Tagged], mark: str) -> Boundaries:
    sentences = [_runs(pairs, mark) for pairs in tagged if pairs]
    parts = min(_MARKED_FOLDS if mark else _FOLDS, len(sentences))
    edges = np.linspace(0, len(sentences), parts + 1).astype(int)
    folds = [sentences[start:end] for start, end in pairwise(edges)]
    heads = Counter(run[0][1] for runs in sentences for run in runs if run[1:])
    usual = {tag for tag, n in heads.items() if n >= _USUAL_SHARE * heads.total()}
    counts = [_count(fold, mark, usual) for fold in folds]
    everything: Counts = Counter()
    for own in counts:
        everything.update(own)
    # A fold knows only the other folds' words. With its own, none would be new, as in no real text.
    step = ceil(sum(len(word) for pairs in tagged for word, _ in pairs) / _MOST_LETTERS)
    examples = [
        _example(fold[:: 1 if mark else step], mark, _known(everything - own))
        for fold, own in zip(folds, counts, strict=True)
    ]
    return Boundaries(
        mark, _known(everything), *_fit(examples, _MARKED_EPOCHS if mark else _EPOCHS)
    )


def _runs(pairs: Tagged, mark: str) -> list[Run]:
    runs: list[Run] = []
    for index, (word, tag) in enumerate(pairs):
        if not (index and is_cut(pairs[index - 1][0], word, mark)):
            runs.append(())
        runs[-1] += (((word.strip(mark) or word) if mark else without_readings(word), tag),)
    return runs


def _typed(run: Run) -> str:
    return "".join(word for word, _ in run)


def _entries(run: Run, mark: str, usual: set[str]) -> Iterator[tuple[str, Role, str]]:
    """The strings that a run shows, with their roles and classes. `usual` tags are often cut."""
    if not mark:
        yield from ((word, Role.WORD, tag) for word, tag in run)
        return
    (head, tag), word, tail = run[0], _typed(run), _typed(run[1:]).lower()
    analysis = f"+{tail}" if tail else tag
    yield from ((word, Role.WORD, analysis), (head, Role.HEAD, tag))
    if tail:
        yield tail, Role.TAIL, analysis
    for size in range(max(len(head) - 3, min(len(head), 3)), len(head) + 1):
        yield head[:size], Role.STEM if tag in usual else Role.OTHER_STEM, tag
    for size in range(2, LONGEST_ENDING + 1):
        yield word[-size:], Role.WORD_ENDING, analysis
        yield head[-size:], Role.HEAD_ENDING, tag


def _count(sentences: Sequence[list[Run]], mark: str, usual: set[str]) -> Counts:
    """A word counts each time, and a part of a word once for each different word."""
    entries = Counter[tuple[str, Role, str]]()
    for run, n in Counter(chain.from_iterable(sentences)).items():
        for entry in _entries(run, mark, usual):
            entries[entry] += n if entry[1] in (Role.WORD, Role.HEAD) else 1
    text = Text([[string for string, _, _ in entries]], "")
    keys = text.letters(text.starts, text.ends) + np.array([e[1] for e in entries], np.uint64)
    counts: Counts = Counter()
    for key, ((_, _, label), n) in zip(keys.tolist(), entries.items(), strict=True):
        counts[key, crc32(label.encode()) | 2] += n
    return counts


def _known(counts: Counts) -> Known:
    """Each string with its commonest class."""
    pairs = np.array(list(counts), np.uint64).reshape(-1, 2)
    pairs = pairs[np.argsort(-np.array(list(counts.values())), kind="stable")]
    keys, first = np.unique(pairs[:, 0], return_index=True)
    return Known(keys, pairs[first, 1].astype(np.uint32))


def _example(fold: Sequence[list[Run]], mark: str, known: Known) -> _Fold:
    lattice, tokens, at = find_choices([list(map(_typed, runs)) for runs in fold], mark, known)
    edges = {
        (token, place)
        for token, run in enumerate(chain.from_iterable(fold))
        for place in accumulate((len(word) for word, _ in run), initial=0)
    }
    nodes = np.flatnonzero(
        [node in edges for node in zip(tokens.tolist(), at.tolist(), strict=True)]
    )
    ends, back = nodes[1:][at[nodes[1:]] > 0], np.diff(nodes)[at[nodes[1:]] > 0] - 1
    reached = back < np.diff(lattice.first_edge)[ends]  # a very long word has no edge
    gold = np.zeros(len(lattice.word_rows))
    gold[lattice.first_edge[ends[reached]] + back[reached]] = 1
    usable = np.isin(tokens[lattice.first_node[:-1]], tokens[ends[~reached]], invert=True)
    return _Fold(lattice, gold, np.flatnonzero(usable))


def _fit(examples: list[_Fold], epochs: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows that matter, and their weights."""
    weights, squares = np.zeros(ROWS, np.float32), np.ones(ROWS, np.float32)
    random = np.random.default_rng(0)
    for _ in range(epochs):
        turns = [np.array_split(random.permutation(each.runs), _TURNS) for each in examples]
        for turn in zip(*turns, strict=True):
            for (lattice, gold, _), runs in zip(examples, turn, strict=True):
                learn_from(lattice, gold, runs, weights, squares)
    rows = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
    return rows.astype(np.int32), weights[rows]
