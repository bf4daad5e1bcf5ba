"""From a treebank's words to a pretrained transformer's word pieces."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treebanks.trees.labels import BRACKETS

_LONGEST_WORD = 48  # bytes that the transformer reads; each may be a piece
_MARKS = BRACKETS | {"``": '"', "''": '"', "`": "'"}
_NO_SPACE_BEFORE = re.compile(r"[-.,;:!?%)\]}/]|\.\.\.|-R[RSC]B-|''|n't|['’][a-z]{0,2}", re.I)
_NO_SPACE_AFTER = re.compile(r"[-(\[{$/]|-L[RSC]B-|``?|\w+['’]")
_ESCAPE = re.compile(r"\\(?=[/*])")  # Penn's


class Window(NamedTuple):
    """A run of pieces that fits the transformer."""

    ids: np.ndarray  # int64 [pieces], with the marks of its start and end
    pooling: np.ndarray  # float32 [words, pieces]: over all windows, a word is its pieces' mean


class WordPieces:
    def __init__(self, tokenizer: str, longest: int) -> None:
        """`tokenizer` is the JSON of the `tokenizers` library; `longest` counts a window's ids."""
        from tokenizers import Tokenizer

        self.tokenizer, self.longest = tokenizer, longest
        self._cutter = Tokenizer.from_str(tokenizer)
        self._cutter.no_truncation()
        self._cutter.no_padding()
        self._cutter.encode_special_tokens = True  # a user's `[SEP]` is text
        framed = self._cutter.encode("a")
        inner = np.flatnonzero(np.equal(framed.special_tokens_mask, 0))
        self._opening, self._closing = framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]
        self._room = longest - len(self._opening) - len(self._closing)
        if self._room < 4:
            raise ValueError("its windows are too short")

    def windows(self, words: Sequence[str]) -> Iterator[Window]:
        """Those of a long sentence overlap, and a piece counts where it is far from the edges."""
        text, starts, ends = _write_out(words)
        cut = self._cutter.encode(text, add_special_tokens=False)
        ids, offsets = cut.ids, np.array(cut.offsets, np.int64).reshape(-1, 2)
        overlaps = (offsets[:, 0] < ends[:, None]) & (offsets[:, 1] > starts[:, None])
        means = (overlaps / np.maximum(overlaps.sum(1, keepdims=True), 1)).astype(np.float32)
        done, margin = 0, self._room // 4
        while True:
            first = max(min(done - margin, len(ids) - self._room), 0)
            last = min(first + self._room, len(ids))
            upto = last if last == len(ids) else last - margin
            window = np.array([*self._opening, *ids[first:last], *self._closing] or [0], np.int64)
            pooling, shift = np.zeros((len(words), len(window)), np.float32), len(self._opening)
            pooling[:, done - first + shift : upto - first + shift] = means[:, done:upto]
            yield Window(window, pooling)
            if (done := upto) == len(ids):
                return


def _write_out(words: Sequence[str]) -> tuple[str, np.ndarray, np.ndarray]:
    """The sentence as people would write it, and where each word starts and ends, int [words]."""
    text, spans, previous = "", [], ""
    for word in words:
        if previous and not (
            _NO_SPACE_BEFORE.fullmatch(word) or _NO_SPACE_AFTER.fullmatch(previous)
        ):
            text += " "
        start = word.encode(errors="ignore")[:_LONGEST_WORD].decode(errors="ignore")
        written = _MARKS.get(word) or _ESCAPE.sub("", start)
        spans.append((len(text), len(text) + len(written)))
        text, previous = text + written, word
    starts, ends = np.array(spans).T
    return text, starts, ends
