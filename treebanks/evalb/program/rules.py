"""Scoring with a parameter file, by the EVALB program's rules, quirks included."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress, count, repeat
from typing import NamedTuple

import numpy as np

from treebanks.evalb.counts import Counts
from treebanks.evalb.matching import Spans, count_sentences, match_brackets
from treebanks.evalb.program.lines import Line, read_line
from treebanks.evalb.program.parameters import Parameters
from treebanks.trees.arrays import number, running_total

VALID, ERROR, SKIPPED, CHARGED = range(4)  # as printed in the report's status column
_QUOTES = ("'", '"', "/")
_TRACE = "-NONE-"
_NO_TAG = "("  # no line can hold this tag
_NO_PARSE = read_line("")


class Pair(NamedTuple):
    """Two lines, and how often each of their words counts: once, or not at all if deleted."""

    gold: Line
    test: Line
    gold_copies: list[int]
    test_copies: list[int]


class Row(NamedTuple):
    """A row of the report."""

    line: int
    pair: Pair
    status: int
    compared: bool  # if not, it has zeros
    errors_before: int  # of its own line, when it is printed


class Verdict(NamedTuple):
    pair: Pair
    errors: list[str]
    rows: list[Row]  # one, but for a quirk of the SPMRL version

    @property
    def sound(self) -> bool:
        """Whether the report scores it in full."""
        return self.rows[0].compared and not self.errors


def judge(line: int, gold_text: str, test_text: str, parameters: Parameters) -> Verdict:
    """Delete words from each line by its own tags, and see whether the same words remain."""
    gold, test = read_line(gold_text), read_line(test_text)
    pair = Pair(gold, test, _kept(gold, parameters), _kept(test, parameters))
    verdict = Verdict(pair, [*gold.errors, *test.errors], [])

    def add_row(compared: bool = False, status: int | None = None) -> Verdict:
        status = status or (ERROR if verdict.errors else VALID)
        verdict.rows.append(Row(line, pair, status, compared, len(verdict.errors)))
        return verdict

    if not any(pair.test_copies):
        return add_row(status=CHARGED if parameters.charge_unparsed else SKIPPED)
    ours = list(compress(gold.words, pair.gold_copies))
    theirs = list(compress(test.words, pair.test_copies))
    if len(ours) != len(theirs):
        _restore_quotes(pair, parameters)
        ours = list(chain(*map(repeat, gold.words, pair.gold_copies, strict=False)))
        theirs = list(chain(*map(repeat, test.words, pair.test_copies, strict=False)))
    if len(ours) != len(theirs):
        cause = f"{len(ours)} words in gold and {len(theirs)} in test"
        if not parameters.spmrl:
            verdict.errors.append(cause)
            return add_row()
        # The SPMRL version tallies the sentence before it complains. If gold has at most one
        # word it does not complain at all, and goes on to tally the sentence again.
        add_row()
        if len(ours) > 1:
            verdict.errors.append(cause)
            return verdict
        del theirs[len(ours) :]
    if different := _different_words(ours, theirs, parameters):
        verdict.errors.append(f"{different[0]!r} in gold and {different[1]!r} in test")
        return add_row()
    return add_row(compared=True)


def _kept(line: Line, parameters: Parameters) -> list[int]:
    deleted = () if parameters.spmrl else parameters.deleted
    return [tag not in deleted for tag in line.tags]


def _different_words(gold: list[str], test: list[str], parameters: Parameters) -> tuple[str, ...]:
    """The first pair that differs, if any."""
    pairs = () if gold == test else zip(gold, test, strict=True)
    return next((p for p in pairs if p[0] != p[1] and p not in parameters.equal_words), ())


def _restore_quotes(pair: Pair, parameters: Parameters) -> None:
    """Put back a quote that only one side deleted, if the other has one at the same position."""
    gold, test, gold_copies, test_copies = pair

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


def count_as_reported(rows: Sequence[Row], parameters: Parameters) -> Counts:
    """The figures of the report's rows."""
    pairs = [row.pair if row.compared else Pair(_NO_PARSE, _NO_PARSE, [], []) for row in rows]
    length = _lengths([row.pair for row in rows], parameters)
    if not parameters.spmrl:
        return _count(pairs, length, parameters)
    counts = _count(list(map(_pad_gold, pairs)), length, parameters)
    gold, words = counts.gold.copy(), _array(sum(pair.gold_copies) for pair in pairs)
    for place, row in enumerate(rows):
        if row.status == CHARGED:
            gold[place], words[place] = _charge(row.pair.gold, parameters), len(row.pair.gold.words)
    return replace(counts, gold=gold, words=words)


def _charge(gold: Line, parameters: Parameters) -> int:
    """-X counts a missed bracket once, and again for each deleted label that is not its own."""
    return sum(
        1 + parameters.deleted.total() - parameters.deletions(parameters.cut(label))
        for label, start, end in zip(gold.labels, gold.starts, gold.ends, strict=True)
        if start != end
    )


def _pad_gold(pair: Pair) -> Pair:
    """Give the gold line as many words as a longer test line that was let pass."""
    missing = sum(pair.test_copies) - sum(pair.gold_copies)
    gold = pair.gold._replace(tags=pair.gold.tags + [_NO_TAG] * missing)
    return pair._replace(gold=gold, gold_copies=pair.gold_copies + [1] * missing)


def count_every_sentence(verdicts: Sequence[Verdict], parameters: Parameters) -> Counts:
    """The figures with no sentence left out: each is repaired, or counts as a failed parse."""
    pairs = [
        verdict.pair if verdict.sound else _delete_by_gold_tags(verdict.pair, parameters)
        for verdict in verdicts
    ]
    counts = _count(pairs, _lengths(pairs, parameters), parameters, collapse=True)
    return replace(counts, parsed=np.array([bool(pair.test.words) for pair in pairs], bool))


def _delete_by_gold_tags(pair: Pair, parameters: Parameters) -> Pair:
    gold, test = pair.gold, pair.test
    gold_real, test_real = ([tag != _TRACE for tag in line.tags] for line in (gold, test))
    ours, theirs = list(compress(gold.words, gold_real)), list(compress(test.words, test_real))
    kept = [real and kept for real, kept in zip(gold_real, _kept(gold, parameters), strict=True)]
    if test.errors or len(ours) != len(theirs) or _different_words(ours, theirs, parameters):
        return Pair(gold, _NO_PARSE, kept, [])
    kept_words = compress(kept, gold_real)
    return Pair(gold, test, kept, [real and next(kept_words) for real in test_real])


def _lengths(pairs: Sequence[Pair], parameters: Parameters) -> np.ndarray:
    tags = [pair.gold.tags for pair in pairs]
    ignored = parameters.deleted_for_length
    return _array([len(row) - sum(map(row.count, ignored)) for row in tags])


def _array(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.intp)


def _count(
    pairs: Sequence[Pair], length: np.ndarray, parameters: Parameters, collapse: bool = False
) -> Counts:
    """`collapse` counts X over X once, as the default score does."""
    gold_lines, test_lines = [pair.gold for pair in pairs], [pair.test for pair in pairs]
    ids: dict[str, int] = defaultdict(count(1).__next__, {_TRACE: 0})
    gold, test = _join(gold_lines, ids), _join(test_lines, ids)
    labels, renumbered = number([*ids, *map(parameters.cut, ids)])
    cut = renumbered[len(ids) :]
    counted = np.array([not parameters.deletions(label) for label in labels])

    def prepare(spans: Spans, copies: Iterable[Sequence[int]]) -> Spans:
        spans = spans._replace(label=cut[spans.label])
        if collapse:
            spans = spans.without_repeats(running_total(spans.tag != ids[_TRACE]))
        if parameters.spmrl:
            spans = spans._replace(tag=cut[spans.tag])
        return spans.keep_brackets(counted[spans.label]).keep_words(_array(chain(*copies)))

    gold = prepare(gold, (pair.gold_copies for pair in pairs))
    test = prepare(test, (pair.test_copies for pair in pairs)).placed_like(gold)
    same = parameters.same_labels(labels)
    matched = match_brackets(gold, test, same if parameters.labelled else np.ones_like(same))
    return count_sentences(gold, test, matched, same[gold.tag, test.tag] & (test.tag >= 0), length)


def _join(lines: Sequence[Line], ids: dict[str, int]) -> Spans:
    bounds = running_total(_array(len(line.tags) for line in lines))
    sentence = np.repeat(np.arange(len(lines)), _array(len(line.labels) for line in lines))
    tag = _array(map(ids.__getitem__, chain.from_iterable(line.tags for line in lines)))
    label = _array(map(ids.__getitem__, chain.from_iterable(line.labels for line in lines)))
    start = _array(chain.from_iterable(line.starts for line in lines))
    end = _array(chain.from_iterable(line.ends for line in lines))
    end = np.where(end < 0, start - 1, end)
    return Spans(bounds, tag, sentence, label, start + bounds[sentence], end + bounds[sentence])
