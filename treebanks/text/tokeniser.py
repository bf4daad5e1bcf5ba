"""Raw text into sentences and tokens, cut and spelled as a treebank's are."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple
from unicodedata import normalize

from treebanks.text.english import EMOTICON
from treebanks.text.habits import TokenHabits
from treebanks.text.splitting import split_sentences
from treebanks.text.word_lists import BARE_CLITICS, BEFORE_NUMBERS, SHORT_FORMS
from treebanks.trees.labels import ROUND_BRACKET_NAMES

_MOST_REMEMBERED = 300_000
_LETTERS_AT_ONCE = 4_000  # for the boundaries, whose cost is partly by the call
_PLAIN_LETTERS = str.maketrans({"’": "'", "‐": "-", "‑": "-", "\xad": None})
_BARE_SLASH = re.compile(r"(?<!\\)/")
_FINAL_STOP = re.compile(
    r"(?:(?<=[A-Z])(?<![.][A-Z])|(?<=\b(?:fig|ref|rep|gen|rev))|(?<=\bms))(?=\.[\"'”’)\]]*$)"
)
_INNER_STOP = re.compile(r"\.\s")
_LISTED = re.compile(r"[a-z]|[ivx]+|[IVX]+|\d+(?:\.\d+)+")
_BEFORE_WONT = frozenset(["his", "her", "their", "my", "our", "your", "is", "was", "are", "were"])
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:_\d{3})+(?:,\d+)?")
_NEEDS_STAND_IN = re.compile(rf"@\w+|{EMOTICON}")
_BEFORE_CLOSING_QUOTE = frozenset(",.?!")


class Token(NamedTuple):
    """`text` is `document[start:end]`, but where a treebank has learned boundaries.

    There a part of a word has its marks (`vísu$`), and a wrapped word loses its line break.
    """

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
        self._bare_clitics = frozenset(BARE_CLITICS if "n't" in self.habits.enclitics else ())
        self._pieces = _Memo(self._cut)
        self._spelled = _Memo(self._spell_word)
        self._seen = _Memo(self._stand_in)
        self._spelled_pieces = _Memo(self._cut_and_spell)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokeniser, (self.habits,)

    def sentences(self, document: str) -> Iterator[list[Token]]:
        """The tokens of each sentence."""
        found = self._uncut_sentences(document)
        if self.habits.boundaries is None:
            return found
        batches = groupby(found, lambda tokens: tokens[0].start // _LETTERS_AT_ONCE)
        return chain.from_iterable(self._cut_words(batch, document) for _, batch in batches)

    def tokens(self, sentence: str) -> list[Token]:
        """The tokens of what is known to be one sentence."""
        tokens = self._locate(sentence, sentence, 0)
        return self._cut_words([tokens], sentence)[0] if tokens else tokens

    def spell(self, words: Sequence[str], *, stand_ins: bool = True) -> list[str]:
        """One sentence's tokens as the treebank writes them.

        With `stand_ins`, what an English treebank lacks becomes a word that parses alike.
        """
        if not stand_ins or self.habits.social or self.habits.language != "en":
            return self._in_context([self._spelled[word] for word in words])
        seen = [self._seen[word] for word in words]
        if len(seen) > 1 and not seen[0].strip("#") and not seen[1].isdigit():
            seen[0] = "*"  # a heading's mark
        return self._in_context(seen)

    def word_lists(self, document: str) -> Iterator[list[str]]:
        """The spelled words of each sentence, without the cost of offsets."""
        if self.habits.boundaries is not None:
            for tokens in self.sentences(document):
                yield self.spell([token.text for token in tokens], stand_ins=False)
            return
        pieces_of, english = self._spelled_pieces.__getitem__, self.habits.language == "en"
        for sentence in split_sentences(document, self.habits):
            words = list(chain.from_iterable(map(pieces_of, _chunks(sentence, english))))
            if self._compounds:
                for start, end in reversed(self._find_compounds(words)):
                    words[start:end] = ["_".join(words[start:end])]
            if words:
                yield self._in_context(words)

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

    def _uncut_sentences(self, document: str) -> Iterator[list[Token]]:
        position = 0
        for sentence in split_sentences(document, self.habits):
            if tokens := self._locate(sentence, document, position):
                position = tokens[-1].end
                yield tokens

    def _cut_words(self, sentences: Iterable[list[Token]], document: str) -> list[list[Token]]:
        """Cut at the learned boundaries."""
        if (boundaries := self.habits.boundaries) is None:
            return list(sentences)
        whole = [tokens if boundaries.mark else _unwrap(tokens, document) for tokens in sentences]
        parts = boundaries.cut([[normalize("NFC", token.text) for token in each] for each in whole])
        cut: list[list[Token]] = [[] for _ in whole]
        owned = ((into, token) for into, each in zip(cut, whole, strict=True) for token in each)
        for number, (into, token) in enumerate(owned):
            into += (
                _parted(token, parts[number], boundaries.mark, document)
                if number in parts
                else [token]
            )
        return cut

    def _locate(self, sentence: str, document: str, position: int) -> list[Token]:
        tokens, chunks = [], _chunks(sentence, self.habits.language == "en")
        for piece in chain.from_iterable(map(self._pieces.__getitem__, chunks)):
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

    def _stand_in(self, word: str) -> str:
        if _NEEDS_STAND_IN.fullmatch(word):
            word = "John" if word[0] == "@" else ":)"
        return self._spelled[word]

    def _in_context(self, words: list[str]) -> list[str]:
        """The spellings that depend on other words, in place."""
        if not self._bare_clitics.isdisjoint(words):
            for index, word in enumerate(words[1:], 1):
                if words[index - 1].lower() in BARE_CLITICS.get(word, ()):
                    words[index] = "n't" if word == "nt" else f"'{word}"
        return self._direct_quotes(words)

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


def _chunks(sentence: str, english: bool) -> list[str]:
    """Split at spaces, and before a last full stop that would pass for an abbreviation's.

    A chunk gets a space at its end if its neighbours show that its last word is one token.
    """
    chunks = sentence.split()
    if not chunks:
        return chunks
    if _INNER_STOP.search(sentence):
        for index, chunk in enumerate(chunks[:-1]):
            if chunk[-1] == "." and _keeps_stop(chunks, index, english):
                chunks[index] = f"{chunk} "
    if "wont" in sentence:  # "as is her wont"
        for index in range(len(chunks) - 1, 0, -1):
            if chunks[index].rstrip(",.") == "wont" and chunks[index - 1] in _BEFORE_WONT:
                chunks[index : index + 1] = ["wont ", *chunks[index][4:]]
    if len(last := chunks[-1]) < 6 or not last.islower():
        chunks[-1:] = _FINAL_STOP.split(last)
    return chunks


def _keeps_stop(chunks: list[str], index: int, english: bool) -> bool:
    """For a chunk that ends in a full stop, and is not its sentence's last."""
    stem, following = chunks[index][:-1].lstrip('(["“'), chunks[index + 1][0]
    if stem.isdigit():  # an item's number, or an ordinal
        return len(stem) < 4 and (index < 2 or following.islower() or chunks[index - 1][-1] == ":")
    if stem.lower() in BEFORE_NUMBERS and following.isdigit():
        return True
    if english and (stem == "v" or stem.lower() in SHORT_FORMS) and following not in "\"”’')]":
        return True
    return not index and _LISTED.fullmatch(stem) is not None


def _unwrap(tokens: list[Token], document: str) -> list[Token]:
    """Join runs of unspaced letters that only a line break parts: it may fall inside a word."""
    from treebanks.text.boundaries.scripts import UNSPACED

    joined = tokens[:1]
    for token in tokens[1:]:
        last = joined[-1]
        wrapped = document[last.end : token.start] in ("\n", "\r\n")
        if wrapped and UNSPACED.fullmatch(last.text + token.text):
            joined[-1] = Token(last.text + token.text, last.start, token.end)
        else:
            joined.append(token)
    return joined


def _parted(token: Token, parts: Sequence[str], mark: str, document: str) -> Iterator[Token]:
    """`parts` are in NFC. Each cut gets the `mark` on both sides, which no offset covers."""
    if (composed := "".join(parts)) != token.text:
        parts = _as_written(list(parts), composed, token.text)
    places = [place for place in range(token.start, token.end) if document[place] not in "\r\n"]
    for part, after in zip(parts, accumulate(map(len, parts)), strict=True):
        start, end = places[after - len(part)], places[after - 1] + 1
        yield Token(mark * (start > token.start) + part + mark * (end < token.end), start, end)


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
