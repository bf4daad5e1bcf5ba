"""Scoring with a parameter file, by the EVALB program's rules, quirks included."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, zip_longest
from typing import NamedTuple

import numpy as np

from treebanks.evalb.counts import Counts
from treebanks.evalb.lines import Line, read_line
from treebanks.evalb.matching import Spans, count_sentences, match_brackets
from treebanks.evalb.parameters import Parameters
from treebanks.forest import number, running_total

VALID, ERROR, SKIPPED = 0, 1, 2  # as printed in the report's status column
_QUOTES = ("'", '"', "/")
_NO_PARSE = read_line("")


class Pair(NamedTuple):
    """Two lines, and how often each of their words counts: once, or not at all if deleted."""

    gold: Line
    test: Line
    gold_copies: Sequence[int]
    test_copies: Sequence[int]


@dataclass
class Sentence:
    pair: Pair
    status: int
    errors: list[str]
    compared: bool  # if not, the report has zeros for it


def judge(gold_text: str, test_text: str, parameters: Parameters) -> Sentence:
    """Delete words from each line by its own tags, and see whether the same words remain."""
    gold, test = read_line(gold_text), read_line(test_text)
    gold_copies, test_copies = _kept(gold, parameters), _kept(test, parameters)
    pair = Pair(gold, test, gold_copies, test_copies)
    errors = [*gold.errors, *test.errors]
    status = ERROR if errors else VALID
    if not any(test_copies):
        return Sentence(pair, SKIPPED, errors, compared=False)
    words = [list(compress(gold.words, gold_copies)), list(compress(test.words, test_copies))]
    if len(words[0]) != len(words[1]):
        _restore_quotes(gold, test, gold_copies, test_copies, parameters)
        words = [
            [word for word, times in zip(line.words, copies, strict=True) for _ in range(times)]
            for line, copies in ((gold, gold_copies), (test, test_copies))
        ]
    if len(words[0]) != len(words[1]):
        # The SPMRL version tallies the sentence before it notices the error.
        if not parameters.spmrl or len(words[0]) > 1:
            errors.append(f"{len(words[0])} words in gold and {len(words[1])} in test")
        return Sentence(pair, status if parameters.spmrl else ERROR, errors, compared=False)
    if different := _different_words(words[0], words[1], parameters):
        errors.append(f"{different[0]!r} in gold and {different[1]!r} in test")
        return Sentence(pair, ERROR, errors, compared=False)
    return Sentence(pair, status, errors, compared=True)


def _kept(line: Line, parameters: Parameters) -> list[int]:
    deleted = () if parameters.spmrl else parameters.deleted
    return [tag not in deleted for tag in line.tags]


def _different_words(
    gold: list[str], test: list[str], parameters: Parameters
) -> tuple[str, str] | None:
    if gold != test:
        for pair in zip_longest(gold, test, fillvalue=""):
            if pair[0] != pair[1] and pair not in parameters.equal_words:
                return pair
    return None


def _restore_quotes(
    gold: Line, test: Line, gold_copies: list[int], test_copies: list[int], parameters: Parameters
) -> None:
    """Put back a quote that only one side deleted, if the other has one at the same position."""

    def quotes(line: Line) -> list[int]:
        pairs = enumerate(zip(line.words, line.tags, strict=True))
        return [i for i, (word, tag) in pairs if word in _QUOTES and tag in parameters.quote_labels]

    def position(line: Line, copies: list[int], word: int) -> int:
        # The program puts a restored quote after its own copy.
        return sum(copies[: word + 1]) - _kept(line, parameters)[word]

    for theirs in quotes(test):
        place = position(test, test_copies, theirs)
        for ours in quotes(gold):
            if position(gold, gold_copies, ours) == place:
                gold_deleted = gold.tags[ours] in parameters.deleted
                test_deleted = test.tags[theirs] in parameters.deleted
                gold_copies[ours] += gold_deleted and not test_deleted
                test_copies[theirs] += test_deleted and not gold_deleted


def count_as_reported(sentences: Sequence[Sentence], parameters: Parameters) -> Counts:
    """The figures of the report's rows."""
    nothing = Pair(_NO_PARSE, _NO_PARSE, (), ())
    pairs = [sentence.pair if sentence.compared else nothing for sentence in sentences]
    return _count(pairs, _lengths(sentences, parameters), parameters)


def count_every_sentence(sentences: Sequence[Sentence], parameters: Parameters) -> Counts:
    """The figures with no sentence left out: each is repaired, or counts as a failed parse."""
    pairs = [
        sentence.pair
        if sentence.compared and sentence.status == VALID
        else _delete_by_gold_tags(sentence.pair, parameters)
        for sentence in sentences
    ]
    counts = _count(pairs, _lengths(sentences, parameters), parameters)
    return replace(counts, parsed=np.array([bool(pair.test.words) for pair in pairs], bool))


def _delete_by_gold_tags(pair: Pair, parameters: Parameters) -> Pair:
    gold, test = pair.gold, pair.test
    gold_real, test_real = ([tag != "-NONE-" for tag in line.tags] for line in (gold, test))
    gold_words, test_words = compress(gold.words, gold_real), compress(test.words, test_real)
    kept = [real and kept for real, kept in zip(gold_real, _kept(gold, parameters), strict=True)]
    if test.errors or _different_words(list(gold_words), list(test_words), parameters):
        return Pair(gold, _NO_PARSE, kept, ())
    verdicts = compress(kept, gold_real)
    return Pair(gold, test, kept, [real and next(verdicts) for real in test_real])


def _lengths(sentences: Sequence[Sentence], parameters: Parameters) -> np.ndarray:
    tags = [sentence.pair.gold.tags for sentence in sentences]
    ignored = parameters.deleted_for_length
    return _array([len(row) - sum(map(row.count, ignored)) for row in tags])


def _array(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.intp)


def _count(pairs: Sequence[Pair], length: np.ndarray, parameters: Parameters) -> Counts:
    sides = [[pair.gold for pair in pairs], [pair.test for pair in pairs]]
    copies = [(pair.gold_copies for pair in pairs), (pair.test_copies for pair in pairs)]
    written = sorted(set().union(*(line.tags + line.labels for line in chain(*sides))) | {""})
    ids = {label: i for i, label in enumerate(written)}
    labels, renumbered = number([*written, *map(parameters.cut, written)])
    cut = renumbered[len(written) :]
    counted = np.array([not parameters.deletes_phrase(label) for label in labels])

    def prepare(side: int) -> Spans:
        spans = _join(sides[side], ids, _array(chain.from_iterable(copies[side])))
        tag = cut[spans.tag] if parameters.spmrl else spans.tag
        spans = spans._replace(tag=tag, label=cut[spans.label])
        return spans.keep_brackets(counted[spans.label])

    gold = prepare(0)
    test = prepare(1).placed_like(gold)
    same = parameters.same_labels(labels)
    matched = match_brackets(gold, test, same if parameters.labelled else np.ones_like(same))
    return count_sentences(gold, test, matched, same[gold.tag, test.tag] & (test.tag >= 0), length)


def _join(lines: Sequence[Line], ids: dict[str, int], copies: np.ndarray) -> Spans:
    """The lines as arrays, with words deleted as `copies` [words] says."""
    bounds = running_total(_array(len(line.tags) for line in lines))
    sentence = np.repeat(np.arange(len(lines)), _array(len(line.labels) for line in lines))
    tag = _array(map(ids.__getitem__, chain.from_iterable(line.tags for line in lines)))
    label = _array(map(ids.__getitem__, chain.from_iterable(line.labels for line in lines)))
    start = _array(chain.from_iterable(line.starts for line in lines)) + bounds[sentence]
    end = _array(chain.from_iterable(line.ends for line in lines))
    moved = running_total(copies)
    # A bracket that never closes still counts; it is given the width -1.
    end = np.where(end < 0, moved[start] - 1, moved[end + bounds[sentence]])
    spans = Spans(moved[bounds], np.repeat(tag, copies), sentence, label, moved[start], end)
    return spans.keep_brackets(spans.start != spans.end)
