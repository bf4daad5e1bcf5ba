"""Numbering the tokens of UTF-8 text, in a hash table that a kernel can use."""

from typing import NamedTuple

import numpy as np

from treebanks.kernels.jit import helper, kernel

LINE_END = 0  # the id of a newline; words count from 1
_NEWLINE, _SPACE = 10, 32  # control characters separate words, as spaces do
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class _Table(NamedTuple):
    slots: np.ndarray  # int32 [a power of two]: a word's id, or 0 where free
    letters: np.ndarray  # uint8: each word and a newline, in order of id
    ends: np.ndarray  # int64 [ids]: word i is letters[ends[i - 1] : ends[i] - 1]
    counts: np.ndarray  # int64 [ids]


class TokenIndex:
    """Gives each distinct token an id, in order of first appearance, and counts it."""

    def __init__(self) -> None:
        self._table = _empty_table(1 << 10, 1 << 12)
        self._size = 1

    def add(self, block: str) -> np.ndarray:
        """The ids, int32, of a block that does not end inside a word."""
        text = np.frombuffer(block.encode() + b" ", np.uint8)
        ids = np.empty(len(text), np.int32)
        position = found = 0
        while True:
            position, found, self._size = _scan(text, position, ids, found, self._table, self._size)
            if position == len(text):
                return ids[:found]
            self._grow(len(text))

    def words(self) -> list[str]:
        """The words with ids 1, 2 and so on."""
        return self._letters().tobytes().decode().split("\n")[:-1]

    def counts(self) -> np.ndarray:
        """How often each of `words` was seen."""
        return self._table.counts[1 : self._size]

    def _letters(self) -> np.ndarray:
        return self._table.letters[: self._table.ends[self._size - 1]]

    def _grow(self, spare_letters: int) -> None:
        letters, size = self._letters(), self._size
        table = _empty_table(1 << (size.bit_length() + 1), 4 * len(letters) + spare_letters)
        # Scanning the known words in order gives them the same ids.
        _scan(letters, 0, np.empty(2 * size, np.int32), 0, table, 1)
        table.counts[:size] = self._table.counts[:size]
        self._table = table


def _empty_table(words: int, letters: int) -> _Table:
    slots = np.zeros(4 * words, np.int32)
    return _Table(slots, np.empty(letters, np.uint8), *np.zeros((2, words), np.int64))


@helper
def _find_slot(text: np.ndarray, start: int, length: int, digest: np.uint64, table: _Table) -> int:
    """The slot that holds the word, or the free one where it belongs."""
    slots, letters, ends, _ = table
    mask = len(slots) - 1
    slot = int(np.int64(digest * _GOLDEN >> np.uint64(32))) & mask
    while slots[slot]:
        first = ends[slots[slot] - 1]
        if ends[slots[slot]] - first == length + 1:
            difference = 0
            for i in range(length):
                difference |= text[np.uint64(start + i)] ^ letters[np.uint64(first + i)]
            if not difference:
                break
        slot = (slot + 1) & mask
    return slot


@kernel
def _scan(
    text: np.ndarray, position: int, ids: np.ndarray, found: int, table: _Table, size: int
) -> tuple[int, int, int]:
    """Append to `ids` until the text ends or the table is full; return the three counters.

    The text must end in white space.
    """
    slots, letters, ends, counts = table
    while position < len(text):
        start, digest = position, np.uint64(0)
        while text[np.uint64(position)] > _SPACE:
            digest = (digest ^ np.uint64(text[np.uint64(position)])) * _FNV_PRIME
            position += 1
        length = position - start
        if length:
            slot = _find_slot(text, start, length, digest, table)
            word = slots[slot]
            if not word:
                first = ends[size - 1]
                if size == len(ends) or first + length >= len(letters):
                    return start, found, size
                for i in range(length):
                    letters[first + i] = text[start + i]
                letters[first + length] = _NEWLINE
                ends[size] = first + length + 1
                word = slots[slot] = size
                size += 1
            counts[word] += 1
            ids[found] = word
            found += 1
        if text[np.uint64(position)] == _NEWLINE:
            ids[found] = LINE_END
            found += 1
        position += 1
    return position, found, size
