"""Matching the brackets of all sentences at once."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from treebanks.evalb.counts import Counts
from treebanks.trees.arrays import running_total


class Spans(NamedTuple):
    """One side's words and brackets. Positions run on from each sentence to the next."""

    bounds: np.ndarray  # int [sentences + 1], each sentence's first word
    tag: np.ndarray  # int [words]
    sentence: np.ndarray  # int [brackets], in opening order
    label: np.ndarray  # int [brackets]
    start: np.ndarray  # int [brackets]
    end: np.ndarray  # int [brackets], past the last word; start - 1 if it never closes

    def keep_brackets(self, chosen: np.ndarray) -> "Spans":
        """Only the brackets marked in bool [brackets]."""
        rows = np.flatnonzero(chosen)
        return Spans(self.bounds, self.tag, *(column[rows] for column in self[2:]))

    def keep_words(self, copies: np.ndarray) -> "Spans":
        """Each word `copies` [words] times, so 0 deletes it. Brackets left empty vanish."""
        moved = running_total(copies)
        start = moved[self.start]
        end = np.where(self.end < self.start, start - 1, moved[self.end])
        tag = np.repeat(self.tag, copies)
        spans = Spans(moved[self.bounds], tag, self.sentence, self.label, start, end)
        return spans.keep_brackets(start != end)

    def without_repeats(self, position: np.ndarray | None = None) -> "Spans":
        """Without X over X. `position` [words + 1] can place the words with traces left out."""
        start, end = self.start, self.end
        if position is not None:
            start, end = position[start], position[end]
        rows = np.flatnonzero(start != end)
        repeats = (np.diff(start[rows]) | np.diff(end[rows]) | np.diff(self.label[rows])) == 0
        kept = start != end
        kept[rows[1:][repeats]] = False
        return self.keep_brackets(kept)

    def placed_like(self, gold: "Spans") -> "Spans":
        """At the gold positions. A sentence has either all its gold words or none (tag -1)."""
        if len(self.tag) == len(gold.tag):
            return self
        tag = np.full(len(gold.tag), -1)
        tag[np.repeat(np.diff(self.bounds) > 0, np.diff(gold.bounds))] = self.tag
        shift = (gold.bounds - self.bounds)[self.sentence]
        return self._replace(
            bounds=gold.bounds, tag=tag, start=self.start + shift, end=self.end + shift
        )


def match_brackets(gold: Spans, test: Spans, same: np.ndarray) -> np.ndarray:
    """bool [test brackets]: matched one to one. `same` is bool [labels, labels], symmetric."""
    first_equal = same.argmax(axis=1)
    if not np.array_equal(same, first_equal[:, None] == first_equal):
        return _match_in_order(gold, test, same)
    widest = max(int((spans.end - spans.start).max(initial=0)) for spans in (gold, test)) + 2

    def keys(spans: Spans) -> np.ndarray:
        # Wider first, so that brackets in opening order are nearly sorted already.
        place = spans.start * 2 * widest + (spans.start - spans.end)
        return place * len(same) + first_equal[spans.label]

    gold_keys, test_keys = np.sort(keys(gold), kind="stable"), keys(test)
    order = np.argsort(test_keys, kind="stable")
    test_keys = test_keys[order]
    # The nth copy of a test bracket needs an nth copy in the gold tree.
    rows = np.arange(len(order))
    copy = rows - np.maximum.accumulate(rows * (test_keys != np.roll(test_keys, 1)))
    partner = np.searchsorted(gold_keys, test_keys) + copy
    found = partner < len(gold_keys)
    found[found] = gold_keys[partner[found]] == test_keys[found]
    matched = np.empty_like(found)
    matched[order] = found
    return matched


def _match_in_order(gold: Spans, test: Spans, same: np.ndarray) -> np.ndarray:
    """Where A = B and B = C but A is not C, each gold bracket takes the first that fits."""
    unused = defaultdict(list)
    for row, span in enumerate(zip(test.start.tolist(), test.end.tolist(), strict=True)):
        unused[span].append(row)
    matched = np.zeros(len(test.label), bool)
    for label, start, end in zip(gold.label, gold.start.tolist(), gold.end.tolist(), strict=True):
        for row in unused[start, end]:
            if same[label, test.label[row]]:
                matched[row] = True
                unused[start, end].remove(row)
                break
    return matched


def find_crossings(gold: Spans, test: Spans) -> np.ndarray:
    """bool [test brackets]: whether it partly overlaps a gold bracket.

    Gold brackets nest, so only the innermost one around each end of a test bracket can tell.
    """
    gold = gold.keep_brackets(gold.end - gold.start > 1)
    if not len(gold.start):
        return np.zeros(len(test.start), bool)
    places = len(gold.tag) + 1
    closed_by = np.cumsum(np.bincount(gold.end, minlength=places))
    opened_before = running_total(np.bincount(gold.start, minlength=places))[:-1]
    depth = np.arange(len(gold.start)) - closed_by[gold.start]
    order = np.argsort(depth.astype(np.min_scalar_type(depth.max())), kind="stable")
    by_depth = (depth * places + gold.start)[order]

    def innermost(place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        around = opened_before[place] - closed_by[place]
        return around > 0, order[np.searchsorted(by_depth, (around - 1) * places + place) - 1]

    start_inside, left = innermost(test.start)
    end_inside, right = innermost(test.end)
    crosses_left = start_inside & (gold.end[left] < test.end)
    crosses_right = end_inside & (gold.start[right] > test.start)
    return crosses_left | crosses_right


def count_brackets(gold: Spans, test: Spans, matched: np.ndarray) -> dict[str, np.ndarray]:
    """The fields of `Counts` that are about brackets, given bool [test brackets]."""

    def each(sentence: np.ndarray) -> np.ndarray:
        return np.bincount(sentence, minlength=len(gold.bounds) - 1)

    unmatched = test.keep_brackets(~matched & (test.end - test.start > 1))
    return {
        "gold": each(gold.sentence),
        "test": each(test.sentence),
        "matched": each(test.sentence[matched]),
        "crossed": each(unmatched.sentence[find_crossings(gold, unmatched)]),
    }


def count_sentences(
    gold: Spans, test: Spans, matched: np.ndarray, right_tag: np.ndarray, length: np.ndarray
) -> Counts:
    """The counts, given bool [test brackets], bool [words] and int [sentences]."""

    def words_each(marked: np.ndarray) -> np.ndarray:
        return np.diff(running_total(marked)[gold.bounds])

    return Counts(
        length=length,
        parsed=words_each(test.tag < 0) == 0,
        **count_brackets(gold, test, matched),
        words=np.diff(gold.bounds),
        tagged=words_each(right_tag),
    )
