"""Which line breaks end a sentence: those of lists and headings, not those of wrapped prose."""

import re
from collections.abc import Iterator
from itertools import pairwise

from treebanks.text.word_lists import STARTERS, UNFINISHED

_NEARBY = 4  # lines on each side that show how the text is laid out
_LONGEST_SENTENCE = 12  # lines
_NARROWEST, _WIDEST = 40, 140  # columns at which prose is usually wrapped
_FULL = 0.8  # of the longest line nearby, since letters differ in width

_WIDE = re.compile("[\u3000-鿿가-힣！-｠]")
_INDENT = "> \ufeff"  # with the marks of a quoted letter
_ALONE = re.compile(r"#{1,6} |```|~~~|\|.*\|$|[-=_*~#+| :]{3,}$|$")  # heading, fence, row, rule
_ITEM = re.compile(r"(?:[-*+–—]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]+)\)|(?:\d{1,3}|[a-z])\.)\s|[•·◦▪‣●・]")
_FIELD = re.compile(r"[\w-]+(?::\s|=\S)")
_GREETING = re.compile(
    r"(?:(?:Dear|Hi|Hello|Hey|Thanks|Thank|Best|Kind|Yours|Many)\b.{0,30}|[A-Z]\w+),$"
)
_PLAIN_START, _PLAIN_END = re.compile("[a-z]{2,} "), re.compile(r"[a-z]{7}\.$")
_INNER_MARK = re.compile(r"\w{3}[.!?] +[A-Z]|。")
_FINAL_MARKS, _CLOSING = tuple(".!?…。！？．｡"), "\"'”’»)]」』）*_ \xa0"


def passages(document: str) -> list[tuple[int, int]]:
    """The (start, end) of each run of lines that a sentence cannot leave."""
    if document.find("\n", 0, -1) < 0:
        return [(0, len(document))]
    found, start, end = [], 0, 0
    paragraph: list[str] = []
    for line in [*document.split("\n"), ""]:
        if line and not line.isspace():
            paragraph.append(line)
            continue
        breaks = _Layout(paragraph).breaks() if len(paragraph) > 1 else [True]
        for held, ends in zip(paragraph, breaks, strict=False):
            end += len(held) + 1
            if ends:
                found.append((start, end - 1))
                start = end
        start = end = end + len(line) + 1
        paragraph = []
    return found


def _columns(text: str) -> int:
    if text.isascii() or len(text) > _WIDEST:
        return len(text)
    return len(text) + len(_WIDE.findall(text))


class _Layout:
    """The lines of one paragraph."""

    def __init__(self, lines: list[str]) -> None:
        self._widths = [_columns(line.rstrip()) for line in lines]
        self._lines = [line.strip().lstrip(_INDENT).lstrip() for line in lines]
        self._finished = [line.rstrip(_CLOSING).endswith(_FINAL_MARKS) for line in self._lines]

    def breaks(self) -> Iterator[bool]:
        """Whether each line is the last of its passage."""
        in_sentence, prose = False, self._finished[-1]
        for number, (above, line) in enumerate(pairwise(self._lines), 1):
            # The two commonest cases are settled at a glance, for speed.
            if prose and above[:1].isalpha() and _PLAIN_START.match(line) and ":" not in above:
                ends = self._finished[number - 1] and self._widths[number - 1] > _WIDEST
            elif _PLAIN_END.search(above, len(above) - 8) and line[:1].isupper():
                ends = True
            else:
                ends = self._breaks_before(number, in_sentence)
            yield ends
            in_sentence = not ends and not self._finished[number - 1]
        yield True

    def _breaks_before(self, number: int, in_sentence: bool) -> bool:
        """`in_sentence`: the line above goes on from the one before it."""
        above, line = self._lines[number - 1 : number + 1]
        length, finished = self._widths[number - 1], self._finished[number - 1]
        if (finished and length > _WIDEST) or _ALONE.match(above) or _ALONE.match(line):
            return True
        nearby = slice(max(number - _NEARBY, 0), number + _NEARBY)
        first, last = line.split(None, 1)[0], above.rsplit(None, 1)[-1]
        # A full line had no room for the next word. Unspaced text has no word to fit.
        width = max((other for other in self._widths[nearby] if other <= _WIDEST), default=0)
        reach = length + 1 + min(len(first), 20 if first.isascii() else 8)
        full = _FULL * width < reach and length <= _WIDEST
        wrapped = full and reach >= _NARROWEST
        if _ITEM.match(line):  # unless wrapping brought a dash or a number to the margin
            items = sum(bool(_ITEM.match(other)) for other in self._lines[nearby])
            return items > 1 or finished or last[-1] == ":" or not wrapped
        lower = line.lstrip("\"'“‘([*_")[:1].islower() and "://" not in first
        if finished:  # the marks decide, unless the line was ended by hand
            return not (full or lower)
        if (_FIELD.match(above) and _FIELD.match(line)) or (last[-1], line[0]) == ("]", "["):
            return True
        if _GREETING.match(above) and not (lower or wrapped or in_sentence):
            return True
        if last in UNFINISHED or last[-1] in ",([“&、，「はがをにの" or line[0] in ",;:.)]、。」":
            return False
        later = slice(number, number + _LONGEST_SENTENCE)
        ends_later = any(self._finished[later]) or any(map(_INNER_MARK.search, self._lines[later]))
        if lower:  # a list in lower case has no final marks at all
            listed = above[0].islower() or " " in above or len(self._lines) > 2
            return listed and not (ends_later or wrapped)
        starter = first.istitle() and first != "I" and first.lower() in STARTERS
        if last[-1] == ":":
            return not wrapped
        if starter or "://" in last or last[-1] == "]" or length > _WIDEST:
            return True
        if any(other[:1].islower() for other in self._lines[nearby][1:]):
            return not (wrapped or (ends_later and (full or in_sentence)))
        # Nothing shows wrapping. Scripts without capitals never can.
        likely = reach > width or line[0].lower() == line[0].upper()
        return not (wrapped and (self._finished[number] or (ends_later and likely)))
