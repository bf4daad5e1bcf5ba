"""Running text into sentences, by sentencex, a block at a time."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

BLOCK = 10_000  # characters split at once, and so the most that one sentence can have

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
# Hidden from sentencex, which keeps a whole quotation together (treebanks give each of its
# sentences a tree) and takes the "E)" of "(D and E)" for the start of a list item.
_ENCLOSING_MARKS = re.compile(r"[\"“”«»„‘’'`()\[\]](?<!\w['’](?=\w))(?<![)\]](?=\.))")
# A sentence ends at a space, so that closing marks stay with it; Chinese has no spaces.
_REST_OF_SENTENCE = re.compile(r"(?<=[。！？])[”’」』）]*|\S*(?: [»”)\]](?!\S))?")
_GOES_ON = re.compile(
    r"(?<=[\w,;:\-–])"  # no final mark
    r"|(?:(?<=[!?\"”»’'…)\]])|(?<=\.\.)) [a-zà-ÿ]"  # "Go!" he said.
    r"|(?<=\bM\.)|(?<=\bM[sM]\.)|(?<=-[A-Z]\.)"  # titles and initials that sentencex lacks
    r"|(?<=\b[A-Z][a-z]{2}\.) \d+\b"  # Chr. 7
    r"|(?<=\bal\.) [(\[]| [,;:]"
    r"|[^()]{0,200}\)(?<!\s\w\))[,;.]"  # inside an aside that the sentence outlasts
)


def split_sentences(document: str, language: str) -> Iterator[str]:
    """The sentences, with single spaces. A blank line always ends one; a line break does not."""
    start = 0
    for gap in _PARAGRAPH_BREAK.finditer(document):
        yield from _split_paragraph(document, start, gap.start(), language)
        start = gap.end()
    yield from _split_paragraph(document, start, len(document), language)


def _split_paragraph(document: str, start: int, end: int, language: str) -> Iterator[str]:
    unfinished = ""
    while start < end:
        stop = min(start + BLOCK, end)
        if stop < end and (words := _UP_TO_LAST_SPACE.match(document, start, stop)):
            stop = words.end()
        text = " ".join(f"{unfinished} {document[start:stop]}".split())
        sentences = _split_block(text, language)
        goes_on = stop < end and sentences and len(sentences[-1]) < BLOCK
        unfinished = sentences.pop() if goes_on else ""
        yield from sentences
        start = stop


def _split_block(text: str, language: str) -> list[str]:
    sentences = []
    start = 0
    for found in get_sentence_boundaries(language, _ENCLOSING_MARKS.sub(" ", text))[:-1]:
        last = found["start_index"] + len(found["text"].rstrip())
        rest = _REST_OF_SENTENCE.match(text, last)
        if rest and rest.end() > start and not _GOES_ON.match(text, rest.end()):
            sentences.append(text[start : rest.end()].lstrip())
            start = rest.end()
    if start < len(text):
        sentences.append(text[start:].lstrip())
    return sentences
