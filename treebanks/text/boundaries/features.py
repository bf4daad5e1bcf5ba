"""The features of possible cuts and words, as hashes. Models depend on each: change none."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple
from unicodedata import category, name
from zlib import crc32

import numpy as np

ROWS = 1 << 22  # of the table of weights
LONGEST_ENDING = 7

_BASE, _MIXER = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
_INVERSE = np.uint64(pow(int(_BASE), -1, 1 << 64))
_LONGEST_KNOWN = 6  # letters of a known word that is looked for beside a place
_LENGTHS = np.arange(1, _LONGEST_KNOWN + 1)
_MARGIN = " " * (_LONGEST_KNOWN + 2)
# The (start, end) of each n-gram, from the place.
_GRAMS = np.array([(a, b) for a in range(-3, 3) for b in range(a + 1, min(a + 3, 3) + 1)])
_KIND_GRAMS = np.array([*_GRAMS, (-2, 2), (-3, 3)])


class Role(IntEnum):
    """What a known string is. A word is as typed, and is a head and a tail if it is cut."""

    WORD = 0
    HEAD = 1
    TAIL = 2
    STEM = 3  # a head, less up to three letters
    WORD_ENDING = 4
    HEAD_ENDING = 5
    OTHER_STEM = 6  # of a tag that is seldom cut


class Known(NamedTuple):
    """The treebank's strings, each with a number for its usual tag or cut."""

    keys: np.ndarray  # uint64 [strings], sorted: a hash plus a role
    classes: np.ndarray  # uint32 [strings], none 0

    def look_up(self, hashes: np.ndarray, role: Role = Role.WORD) -> np.ndarray:
        """uint64, of the same shape: each one's class, or 0."""
        if not len(self.keys):
            return np.zeros_like(hashes)
        keys = hashes + np.uint64(role)
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return (self.classes[at] * (self.keys[at] == keys)).astype(np.uint64)


class _Hashes:
    """The hash of any slice of a sequence of numbers, in constant time."""

    def __init__(self, codes: np.ndarray) -> None:
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(codes * np.cumprod(np.full(len(codes), _BASE)), out=self._sums[1:])
        self._shifts = np.cumprod(np.full(len(codes) + 1, _INVERSE)) * _MIXER

    def __call__(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return (self._sums[end] - self._sums[start]) * self._shifts[start]


@cache
def _describe(code: int) -> tuple[int, int, bool, bool]:
    """A character's lower case; its kind; whether it is a letter; whether it is an accent."""
    letter = chr(code)
    group, title = category(letter), name(letter, "?")
    script = title.split()[0] if letter.isalpha() else ""
    kind = crc32(f"{script} {group} {letter.isnumeric()} {'SMALL' in title}".encode())
    return ord(letter.lower()[0]), kind, letter.isalpha() or group == "Nl", group[0] == "M"


class Text:
    """Sentences of tokens, laid end to end with a `gap` between tokens. None is empty."""

    def __init__(self, sentences: Sequence[Sequence[str]], gap: str) -> None:
        text = _MARGIN + _MARGIN.join(map(gap.join, sentences)) + _MARGIN
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        distinct, which = np.unique(codes, return_inverse=True)
        facts = np.array(list(map(_describe, distinct.tolist())), np.uint64).T[:, which]
        self.letters, self.kinds = _Hashes(facts[0]), _Hashes(facts[1])
        self.is_letter, self._is_accent = facts[2:].astype(bool)  # [characters]
        sizes = np.array([len(token) for tokens in sentences for token in tokens], np.int64)
        steps, lengths = sizes + len(gap), list(map(len, sentences))
        steps[np.cumsum(lengths) - 1] += len(_MARGIN) - len(gap)
        self.sentence = np.repeat(np.arange(len(sentences)), lengths)  # [tokens]
        self.starts = np.cumsum(steps) - steps + len(_MARGIN)  # [tokens]
        self.ends = self.starts + sizes

    def inner_places(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places between letters in the `chosen` tokens, and each one's token."""
        inside = np.maximum(self.ends - self.starts - 1, 0) * chosen
        tokens = np.repeat(np.arange(len(inside)), inside)
        places = np.arange(len(tokens)) - (np.cumsum(inside) - inside - self.starts - 1)[tokens]
        fit = self.is_letter[places] & (self.is_letter[places - 1] | self._is_accent[places - 1])
        return places[fit], tokens[fit]


def cut_rows(
    text: Text, places: np.ndarray, tokens: np.ndarray, known: Known, spaced: bool
) -> np.ndarray:
    """int32 [places, features]: the row of each feature's weight."""
    features = _in_word(text, places, tokens, known) if spaced else _in_run(text, places, known)
    return _rows(features, 1)


def word_rows(
    text: Text, start: np.ndarray, end: np.ndarray, known: Known, spaced: bool
) -> np.ndarray:
    """int32 [words, features]: the same for the words that cuts could make."""
    if spaced:  # only the middle of a word that is cut twice has more to say than its cuts
        inner = text.is_letter[start - 1] & text.is_letter[end]
        return _rows([inner.astype(np.uint64), text.letters(start, end) * inner], 1000)
    return _rows(_of_word(text, start, end, known), 1000)


def _rows(features: Iterable[np.ndarray], first_number: int) -> np.ndarray:
    values = np.column_stack(list(features))
    values += (np.arange(values.shape[1], dtype=np.uint64) + np.uint64(first_number)) * _INVERSE
    values *= _MIXER
    values ^= values >> np.uint64(32)
    values *= _MIXER
    return (values >> np.uint64(65 - ROWS.bit_length())).astype(np.int32)


def _both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first ^ (first >> np.uint64(29))) * _INVERSE + second


def _longest(classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For [places, lengths]: the number of the last column that is known, and its class."""
    size = ((classes > 0) * np.arange(1, classes.shape[1] + 1)).max(1)
    return size.astype(np.uint64), classes[np.arange(len(classes)), size - 1]


def _in_run(text: Text, places: np.ndarray, known: Known) -> Iterator[np.ndarray]:
    """For a script without spaces: the letters nearby, their kinds, and the known words."""
    at, near = places[:, None], np.array([1, 2])
    yield text.letters(at + _GRAMS[:, 0], at + _GRAMS[:, 1])
    yield text.kinds(at + _KIND_GRAMS[:, 0], at + _KIND_GRAMS[:, 1])
    for size in (1, 2):
        yield _both(text.letters(at - size, at), text.kinds(at, at + near))
        yield _both(text.letters(at, at + size), text.kinds(at - near, at))
    first = np.arange(len(text.is_letter) - _LONGEST_KNOWN)[:, None]
    words = known.look_up(text.letters(first, first + _LENGTHS))  # [first character, length]
    left, right = words[at - _LENGTHS, _LENGTHS - 1], words[places]
    across = np.zeros_like(left)
    for back in range(1, _LONGEST_KNOWN):
        across[:, back:] = np.maximum(across[:, back:], words[places - back, back:])
    for side in (left, right, across):
        yield from (side, np.minimum(side, 1))
    (before, last), (after, following), (over, _) = map(_longest, (left, right, across))
    lengths = _both(_both(before, after), over)
    yield from (lengths, _both(lengths, text.kinds(places - 1, places + 1)))
    yield _both(_both(last, following), over > 0)
    for size in (1, 2):
        yield _both(last, text.letters(places, places + size))
        yield _both(following, text.letters(places - size, places))


def _of_word(text: Text, start: np.ndarray, end: np.ndarray, known: Known) -> Iterator[np.ndarray]:
    """For a script without spaces: a word, its tag or else its shape, and the letters beside it."""
    word, shape = text.letters(start, end), text.kinds(start, end)
    tag = known.look_up(word)
    sort, new_shape = np.where(tag > 0, tag, shape), _both(shape, tag > 0)
    before, after = text.letters(start - 1, start), text.letters(end, end + 1)
    ending = _both(shape, text.letters(end - 1, end))
    yield from (word, _both(tag, (end - start).astype(np.uint64)), new_shape, ending)
    yield from (_both(word, before), _both(word, after), _both(ending, after))
    yield _both(shape, text.letters(start, start + 1))
    yield _both(shape, text.letters(np.maximum(end - 2, start), end))
    kinds = text.kinds(start - 1, start), text.kinds(end, end + 1)
    for beside in (before, after, text.letters(end, end + 2), *kinds):
        yield _both(sort, beside)
    for shorter in (text.letters(start, end - 1), text.letters(start + 1, end)):
        yield _both(new_shape, known.look_up(shorter))


def _in_word(
    text: Text, places: np.ndarray, tokens: np.ndarray, known: Known
) -> Iterator[np.ndarray]:
    """For a spaced script: the head and the tail, what is known of them, and the next words."""
    start, end = text.starts[tokens], text.ends[tokens]
    head, tail = text.letters(start, places), text.letters(places, end)
    this_cut = known.look_up(tail, Role.TAIL)

    def of_word(first: np.ndarray, role: Role) -> np.ndarray:
        classes = known.look_up(text.letters(first, end), role)
        return np.where(classes == this_cut, np.uint64(1), classes)

    def back(size: int) -> np.ndarray:
        return np.maximum(places - size, start)

    whole, tag = of_word(start, Role.WORD), known.look_up(head, Role.HEAD)
    general = [whole, tag, _both(whole, tag), np.minimum(places - start, 6).astype(np.uint64)]
    general.append(_both(text.kinds(start, start + 1), text.kinds(start - 2, start)))
    for size in (-1, 0, 1, 2):
        stem = text.letters(start, back(size))
        ours, other = known.look_up(stem, Role.STEM), known.look_up(stem, Role.OTHER_STEM)
        general += [ours, other, _both(np.minimum(ours, 1), other > 0)]
    for size in (1, 2, 3, 4):
        general.append(text.letters(back(size), places))
        general.append(known.look_up(text.letters(back(size + 1), places), Role.HEAD_ENDING))
        general.append(of_word(back(size), Role.WORD_ENDING))
    # The last member of a compound.
    heads = [known.look_up(text.letters(back(n), places), Role.HEAD) for n in range(3, 9)]
    words = [of_word(back(n), Role.WORD) for n in range(2, 8)]
    general += [_longest(np.column_stack(members))[1] for members in (heads, words)]
    general += [text.letters(places - n, places - 1) for n in (2, 3)]
    general += _around(text, tokens, known)
    yield from (*general, head, tail, _both(head, tail), text.letters(back(5), end))
    yield from (_both(feature, tail) for feature in general)
    for size in (0, 1, 2):  # a known stem with this ending
        stem, ending = text.letters(start, back(size)), text.letters(back(size), end)
        for role in (Role.STEM, Role.OTHER_STEM, Role.HEAD):
            yield _both(known.look_up(stem, role), ending)


def _around(text: Text, tokens: np.ndarray, known: Known) -> Iterator[np.ndarray]:
    """The words beside each token in its sentence, and their usual tags."""
    tags = {}
    for step in (-3, -2, -1, 1):
        other = np.clip(tokens + step, 0, len(text.starts) - 1)
        there = (other == tokens + step) & (text.sentence[other] == text.sentence[tokens])
        first, last = text.starts[other], text.ends[other]
        word = text.letters(first, last) * there
        tags[step] = known.look_up(word)
        yield tags[step]
        if abs(step) == 1:
            yield from (word, text.letters(last - 2, last) * there)
    yield from (_both(tags[-1], tags[1]), _both(tags[-1], tags[-2]))
