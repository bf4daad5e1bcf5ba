"""Raw text into sentences and tokens, cut and spelled as a treebank's are."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple
from unicodedata import normalize

from treebanks.text.habits import TokenHabits
from treebanks.text.splitting import split_sentences
from treebanks.trees.labels import ROUND_BRACKET_NAMES

_MOST_REMEMBERED = 300_000
_PLAIN_LETTERS = str.maketrans({"’": "'", "‐": "-", "‑": "-", "\xad": None})
_BARE_SLASH = re.compile(r"(?<!\\)/")
_FINAL_INITIAL = re.compile(r"(?<=[A-Z])(?<![.][A-Z])(?=\.[\"'”’)\]]*$)")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:_\d{3})+(?:,\d+)?")
_BEFORE_CLOSING_QUOTE = frozenset(",.?!")


class Token(NamedTuple):
    """`text` is the user's own: `document[start:end]`."""

    text: str
    start: int
    end: int


class _Memo[Value](dict[str, Value]):
    """A function's recent results. A hit costs one dictionary lookup, with no Python call."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, key: str) -> Value:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._function(key)
        return value


class Tokeniser:
    """Follows one treebank's habits. Each distinct run of non-space characters is cut once."""

    def __init__(self, habits: TokenHabits | None = None) -> None:
        self.habits = habits or TokenHabits()
        self._spellings = dict(self.habits.spellings)
        self._compounds = {tuple(compound.split("_")) for compound in self.habits.compounds}
        self._compound_starts = {
            parts[:end] for parts in self._compounds for end in range(1, len(parts) + 1)
        }
        self._pieces = _Memo(self._cut)
        self._spelled = _Memo(self._spell_word)
        self._spelled_pieces = _Memo(self._cut_and_spell)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokeniser, (self.habits,)

    def sentences(self, document: str) -> Iterator[list[Token]]:
        """The tokens of each sentence. A blank line ends a sentence; a line break does not."""
        position = 0
        for sentence in split_sentences(document, self.habits.language):
            if tokens := self._locate(sentence, document, position):
                position = tokens[-1].end
                yield tokens

    def tokens(self, sentence: str) -> list[Token]:
        """The tokens of what is known to be one sentence."""
        return self._locate(sentence, sentence, 0)

    def spell(self, words: Sequence[str]) -> list[str]:
        """One sentence's tokens as the treebank writes them."""
        return self._direct_quotes([self._spelled[word] for word in words])

    def word_lists(self, document: str) -> Iterator[list[str]]:
        """The spelled words of each sentence, without the cost of offsets."""
        pieces_of = self._spelled_pieces.__getitem__
        for sentence in split_sentences(document, self.habits.language):
            words = list(chain.from_iterable(map(pieces_of, _chunks(sentence))))
            if self._compounds:
                for start, end in reversed(self._find_compounds(words)):
                    words[start:end] = ["_".join(words[start:end])]
            if words:
                yield self._direct_quotes(words)

    @cached_property
    def _find_tokens(self) -> Callable[[str], list[str]]:
        # Built on first use, since text that comes tokenised needs only `spell`.
        from treebanks.text.pattern import token_finder

        return token_finder(self.habits)

    def _cut(self, chunk: str) -> tuple[str, ...]:
        composed = normalize("NFC", chunk)
        pieces = self._find_tokens(composed)
        return tuple(pieces) if composed == chunk else _as_written(pieces, composed, chunk)

    def _cut_and_spell(self, chunk: str) -> tuple[str, ...]:
        pieces = self._find_tokens(normalize("NFC", chunk))
        return tuple([piece if piece.isalnum() else self._spelled[piece] for piece in pieces])

    def _locate(self, sentence: str, document: str, position: int) -> list[Token]:
        tokens = []
        for piece in chain.from_iterable(map(self._pieces.__getitem__, _chunks(sentence))):
            start = document.index(piece, position)
            position = start + len(piece)
            tokens.append(Token(piece, start, position))
        if self._compounds:
            words = [self._spelled[token.text] for token in tokens]
            for first, after in reversed(self._find_compounds(words)):
                start, end = tokens[first].start, tokens[after - 1].end
                tokens[first:after] = [Token(document[start:end], start, end)]
        return tokens

    def _find_compounds(self, words: list[str]) -> list[tuple[int, int]]:
        """The (start, end) of each run of words that is one token, longest first from the left."""
        lower = [word.lower() for word in words]
        found = [(0, 0)]
        for start, word in enumerate(lower):
            if start < found[-1][1] or not ((word,) in self._compound_starts or word.isdigit()):
                continue
            longest = 0
            for end in range(start + 2, len(words) + 1):
                parts = tuple(lower[start:end])
                if parts in self._compounds or _GROUPED_DIGITS.fullmatch("_".join(parts)):
                    longest = end
                elif parts not in self._compound_starts:
                    break
            if longest:
                found.append((start, longest))
        return found[1:]

    def _spell_word(self, word: str) -> str:
        word = normalize("NFC", word)
        if word in self._spellings:
            return self._spellings[word]
        if word.isalnum():
            return word
        if word != "’":
            word = word.translate(_PLAIN_LETTERS) or word
        if self._compounds and "_" not in word:
            parts = word.replace("'", "' ").split()
            if self._find_compounds(parts) == [(0, len(parts))]:
                return "_".join(parts)
        if len(word) > 1 and "(" in self._spellings:
            word = word.translate(ROUND_BRACKET_NAMES)
        return _BARE_SLASH.sub(r"\\/", word) if self.habits.escape_slashes else word

    def _direct_quotes(self, words: list[str]) -> list[str]:
        """Make each straight double quote an opening or a closing one, in place."""
        if '"' not in words:
            return words
        opening, closing = self.habits.straight_quotes
        marks = [i for i, word in enumerate(words) if word in ('"', opening, closing)]
        # A mark without a partner may close a quotation that an earlier sentence opened.
        first = marks[0]
        inside = len(marks) % 2 == 1 and first > 0
        inside &= first == len(words) - 1 or words[first - 1] in _BEFORE_CLOSING_QUOTE
        inside &= not (words[first - 1] == "," and "".join(words[first + 1 : first + 2]).istitle())
        for index in marks:
            if words[index] == '"':
                words[index] = closing if inside else opening
            inside = words[index] == opening
        return words


def _chunks(sentence: str) -> list[str]:
    """Split at spaces, and before a last full stop that would pass for an initial's."""
    chunks = sentence.split()
    if chunks and not chunks[-1].islower():
        chunks[-1:] = _FINAL_INITIAL.split(chunks[-1])
    return chunks


def _as_written(pieces: list[str], composed: str, original: str) -> tuple[str, ...]:
    """The pieces of `composed` as `original` writes them. The two agree once decomposed."""
    sizes = accumulate((len(normalize("NFD", letter)) for letter in original), initial=0)
    place = {size: index for index, size in enumerate(sizes)}
    written = []
    position = size = start = 0
    for piece in pieces:
        found = composed.index(piece, position)
        size += len(normalize("NFD", composed[position:found]))
        start = place.get(size, start)
        size += len(normalize("NFD", piece))
        position = found + len(piece)
        if size in place:
            written.append(original[start : place[size]])
    return tuple(written)
