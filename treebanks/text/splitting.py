"""Running text into sentences, a block at a time: English by our rules, the rest by sentencex."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import batched, chain, pairwise

from sentencex import get_sentence_boundaries

from treebanks.text.english import english_ends
from treebanks.text.habits import TokenHabits
from treebanks.text.lines import passages
from treebanks.text.word_lists import ABBREVIATIONS

BLOCK = 10_000  # characters split at once, and so the most that one sentence can have

_AHEAD = 1000  # sentences
_UP_TO_LAST_GAP = re.compile(r".*[\s。]", re.DOTALL)
# Hidden from sentencex, which keeps a whole quotation together (treebanks give each of its
# sentences a tree) and takes the "E)" of "(D and E)" for the start of a list item.
_ENCLOSING_MARKS = re.compile(r"[\"“”«»„‘’'`()\[\]](?<!\w['’](?=\w))(?<![)\]](?=\.))")
# A sentence ends at a space, so that closing marks stay with it.
_REST_OF_SENTENCE = re.compile(r"\S*(?: [»”)\]](?!\S))?")
_INNER_MARK = re.compile(r"[^\w ,;:'’\-–—«].")
_GOES_ON = re.compile(
    r"(?<=[\w,;:\-–])"  # no final mark
    r"|(?:(?<=[!?\"”“»’'…)\]])|(?<=\.\.)) [a-zà-ÿ]"  # "Go!" he said.
    r"|(?:(?<=\b\d\.)|(?<=\b\d\d\.)) [a-zà-ÿ]"  # an ordinal
    r"|(?<=\bM\.)|(?<=\bM[sM]\.)|(?<=-[A-Z]\.)"  # titles and initials that sentencex lacks
    r"|(?<=\bm\.a\.)|(?<=\bþ\.e\.)"  # Icelandic "among others" and "that is"
    r"|(?<=\b[A-Z][a-z]{2}\.) \d+\b"  # Chr. 7
    r"|(?<=\bal\.) [(\[]| [,;:]"
    r"|[^()]{0,200}\)(?<!\s\w\))[,;.]"  # inside an aside that the sentence outlasts
)
# The marks of Chinese and Japanese need no space after them.
_WIDE_MARKS = "。｡．！？"
_WIDE_END = re.compile(
    r"(?:[。｡！？]|．(?<![\dＡ-Ｚ].)|[!?](?<=[ぁ-ヿ㐀-鿿].))[。！？!?]*+(?P<closing>[”’」』）)】》｣]*+)"
)
# After a quotation or a question: a particle that takes it as its object, or a comma.
_QUOTED = re.compile(r" ?(?:[、，を]|って|と(?!ころ|ても|うとう|にかく|もかく|き|なり|り))")
_UNSPACED_LANGUAGES = ("ja", "zh")


def split_sentences(document: str, habits: TokenHabits) -> Iterator[str]:
    """The sentences, with single spaces."""
    sentences = _split(document, habits)
    if len(document) < BLOCK:
        return sentences
    # Working ahead is faster than taking turns with the caller at each sentence.
    return chain.from_iterable(batched(sentences, _AHEAD, strict=False))


def _split(document: str, habits: TokenHabits) -> Iterator[str]:
    find_ends: Callable[[str], Iterable[int]]
    unspaced = habits.language in _UNSPACED_LANGUAGES
    if habits.language == "en" or unspaced:  # which has stretches of English
        find_ends = partial(english_ends, abbreviations=habits.abbreviations)
    else:
        find_ends = partial(_sentencex_ends, language=habits.language)
    for start, end in passages(document):
        unfinished = ""
        while start < end:
            stop = min(start + BLOCK, end)
            if stop < end and (words := _UP_TO_LAST_GAP.match(document, start, stop)):
                stop = words.end()
            text = " ".join(f"{unfinished} {document[start:stop]}".split())
            ends: Iterable[int] = find_ends(text)
            if unspaced or any(map(text.__contains__, _WIDE_MARKS)):
                ends = sorted({*ends, *_wide_ends(text)})
            parts = (text[a:b].strip() for a, b in pairwise([0, *ends, len(text)]))
            sentences = list(filter(None, parts))
            goes_on = stop < end and sentences and len(sentences[-1]) < BLOCK
            unfinished = sentences.pop() if goes_on else ""
            yield from sentences
            start = stop


def _wide_ends(text: str) -> Iterator[int]:
    for found in _WIDE_END.finditer(text):
        may_go_on = found["closing"] or found[0][0] in "！？!?"
        if not (may_go_on and _QUOTED.match(text, found.end())):
            yield found.end()


def _sentencex_ends(text: str, language: str) -> Iterator[int]:
    if not _INNER_MARK.search(text):  # most short paragraphs
        return
    start = 0
    for found in get_sentence_boundaries(language, _ENCLOSING_MARKS.sub(" ", text))[:-1]:
        last = found["start_index"] + len(found["text"].rstrip())
        rest = _REST_OF_SENTENCE.match(text, last)
        if not rest or (end := rest.end()) <= start or _GOES_ON.match(text, end):
            continue
        stem = text[text.rfind(" ", 0, end) + 1 : end - 1]
        after = text[end + 1 : end + 2]
        if not ((after.islower() or after.isdigit()) and stem in ABBREVIATIONS.get(language, ())):
            yield (start := end)
