"""Where English sentences end, by the words on either side of each final mark."""

import re
from collections.abc import Container, Iterator

from treebanks.text.word_lists import (
    ABBREVIATIONS,
    BEFORE_NAMES,
    BEFORE_NUMBERS,
    LETTERED,
    MONTHS_AND_DAYS,
    SHORT_FORMS,
    SPEECH_VERBS,
    STARTERS,
    TITLES,
)

_MOUTH = r"['’]?-?(?:\)+|\(+|[DPp])"
EMOTICON = rf"(?:[:;]{_MOUTH}|(?<!\S)(?:[:=]-?[/|Oo]|=[()D]|<3|\^_*\^|-_-))"
_EMOJI = "☀-➿🌀-🫿"
_MORE_EMOJI = f"[{_EMOJI}\ufe0f\u200d]*"
_OPENING = "\"'“‘«([*_`"
# It starts with one set of characters, since only then does the search skip quickly.
_MARKS = re.compile(
    rf"[.!?…:;{_EMOJI}](?:(?<=[.!?…])(?P<more>[.!?…]*(?: [.!?]+(?!\w))*)"
    r"(?P<closing>(?:[\"'”’»)\]*_]|\[\d+\]|(?<=”)\d\d?\b| [”»)\]](?= ))*)"  # or a note's number
    rf"(?: ?(?:{EMOTICON}|[{_EMOJI}]{_MORE_EMOJI})(?= ))*"
    rf"|(?<=[:;]){_MOUTH}|(?<=[{_EMOJI}]){_MORE_EMOJI})"
)
_PLAIN_END = re.compile(r"(?<=[a-z]{7})\. [A-Z]")  # after a word too long for an abbreviation
_NEXT = re.compile(rf" (?:[{re.escape(_OPENING)}]+ ?)?(?P<word>\w+|\S)(?P<stop>\.)?(?: (\w+))?")
_RUN_ON = re.compile(r"“?([A-Z][a-z]*)(?:['’][a-z]+)?(?=[,.!?]*[\"”]?(?: |$))")
_RUN_INTO = re.compile(r"[$£€]?\d[\d,.]*%?|[\w'’-]{2,}(?:\.[a-z]+)?")  # not a path or an address
_LAST_WORD = re.compile(r"[\w.'’]*$")
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
_LIST_NUMBER = re.compile(r"(?:[#>*-]+ )?\(?(?:\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[ivx]+|[IVX]+)")
_PERSON_OR_VERB = re.compile(r"\w{2}(?:ed|ing|er|or|ist|ian|ent|ant|man|ee)s?$")
_NO_SURNAME = re.compile(r"\w{3}(?:tions?|ments?|ities|ally|ously|ently|ness|ists|ants|ents)$")
_SOURCE = re.compile(
    r" (?:\([^()]{0,59}[^().!?]\)|\[[^\[]{1,20}\]|(?:--?|[–—]) ?[A-Z][\w. ]{0,30}\w)$"
)
_DOMAINS = ("Com", "Net", "Org")
_IN_ASIDE = re.compile(r"[^()]{0,200}\)(?<!\s\w\))(?:[,;.]| [a-z])")  # that the sentence outlasts


def english_ends(text: str, abbreviations: Container[str]) -> Iterator[int]:
    """The end of each sentence but the last, in text with single spaces.

    `abbreviations` are a treebank's own, with their full stops.
    """
    start = 0
    for found in _MARKS.finditer(text):
        at, end = found.span()
        if end == len(text):
            return
        before = text[start:at]
        if _PLAIN_END.match(text, at):
            ends = True
        elif following := _NEXT.match(text, end):
            ends = _ends(found, before[-60:], following, text[start].islower(), abbreviations)
        else:
            ends = _lacks_space(found, before[-60:], abbreviations)
        if ends and not ("(" in before and _IN_ASIDE.match(text, end)):
            yield end
            start = end + (text[end] == " ")


def _final_marks(found: re.Match[str]) -> str | None:
    """None for an emoticon."""
    return None if found["more"] is None else found[0][0] + found["more"]


def _last_word(text: str) -> str:
    word = text[text.rfind(" ") + 1 :]
    return word if word.isalnum() else _LAST_WORD.findall(word)[0].lstrip(".'’")


def _ends(
    found: re.Match[str], before: str, following: re.Match[str], casual: bool, own: Container[str]
) -> bool:
    """A `casual` sentence has no capital, so the next needs none."""
    marks, closing, word = _final_marks(found), found["closing"], following["word"]
    starts = word.lower() in STARTERS and not (following["stop"] and len(word) == 1)
    if word in ",;:.!?)]" or not before.strip(_OPENING):
        return False
    if closing and _SOURCE.match(found.string, found.end()):  # "To be." (Hamlet)
        return False
    if marks is None:  # an emoticon stands for a full stop, or for a word
        return word.istitle() and (starts or found[0][0] in ":;") and " " in before.strip()
    if marks != ".":
        if word.islower():
            return marks[-1] in "!?" and not closing and (casual or starts)
        if closing and following[3] in SPEECH_VERBS:  # "Go!" Ann said.
            return False
        return marks[-1] in "!?" or bool(closing) or (word[0].isupper() and word != "I")
    stem = _last_word(before)
    if closing:
        return not word.islower() and (starts or not _is_short(stem, own) or closing[-1] in '"”')
    if not _stop_ends(stem, before, following, starts, own):
        return False
    if not word.islower():
        return True
    symbol = not (word.isalpha() and word.isascii()) or before[-1] == ")"  # p53, β
    return len(stem) != 1 and (casual or starts or symbol)


def _is_short(stem: str, own: Container[str]) -> bool:
    lower = stem.lower()
    if lower in ABBREVIATIONS["en"] or lower in SHORT_FORMS or f"{lower}." in own:
        return True
    return "." in stem and bool(_DOTTED.fullmatch(stem))


def _stop_ends(
    stem: str, before: str, following: re.Match[str], starts: bool, own: Container[str]
) -> bool:
    """Whether a full stop after `stem` is more than the mark of an abbreviation or a number."""
    lower, word = stem.lower(), following["word"]
    if len(before) < 12 and _LIST_NUMBER.fullmatch(before):
        return False
    if word[0].isdigit() and lower in BEFORE_NUMBERS and not stem.isupper():
        return False
    if stem.isupper() and len(stem) == 1:
        return starts or (word[0].isalpha() and _is_label(stem, before, following))
    if lower in TITLES:  # but "It took 5 ms."
        return stem in ("ms", "gen", "rep", "reps", "rev", "col", "MS") and word[0].isupper()
    if not _is_short(stem, own):
        return not (stem.isdigit() and len(stem) < 3 and before[: -len(stem)].endswith(": "))
    if lower in ("etc", "a.m", "p.m") and word.istitle():
        return word.lower() not in MONTHS_AND_DAYS and word not in ("Eastern", "Pacific", "Central")
    return word[0].isupper() and (starts or word in ("Mr", "Mrs", "Ms", "Dr"))


def _is_label(letter: str, before: str, following: re.Match[str]) -> bool:
    """Whether a lone capital names a thing, as in "pier B.", and is not someone's initial."""
    word = following["word"]
    if not word[0].isupper() or (len(word) == 1 and following["stop"]):
        return False
    if before.endswith(f"°{letter}") or _NO_SURNAME.search(word):
        return True
    *earlier, previous = ["", *(part.strip(_OPENING) for part in before[:-1].split())]
    if not before[:-1].endswith(" "):  # "J.-P. Sartre" and "(J. Smith", but "and/or T."
        return before[-2:-1] in ("/", "-", "&") and before[-3:-2] != "."
    if previous.lower() in LETTERED or previous in ("a", "an") or following[3] in ("are", "were"):
        return previous not in ("and", "or") or _pairs_letters(earlier)
    if previous in ("and", "or", "to") and _pairs_letters(earlier):
        return True
    if not (previous.isalpha() and previous.islower()):
        return False
    if letter == "I":
        return previous not in ("by", "of", "to", "with", "from")
    if earlier[-1].lower() in ("my", "our", "his", "her", "their", "your"):  # my tutor
        return False
    return previous not in BEFORE_NAMES and not _PERSON_OR_VERB.search(previous)


def _pairs_letters(earlier: list[str]) -> bool:
    """As in "from A to B."."""
    return len(last := earlier[-1].rstrip(",")) == 1 and last.isupper()


def _lacks_space(found: re.Match[str], before: str, own: Container[str]) -> bool:
    """Whether this is "great.The staff", and not a name in code, a file or an address."""
    following = _RUN_ON.match(found.string, found.end())
    if not following or not (marks := _final_marks(found)):
        return False
    stem = before[before.rfind(" ") + 1 :].lstrip('"“(')
    if not _RUN_INTO.fullmatch(stem):
        return False
    if marks != ".":
        return marks[-1] in "!?"
    if _is_short(stem, own) or stem.lower() in ("www", "self") or _LIST_NUMBER.fullmatch(before):
        return False
    if following[0][0] == "“" or following[1].lower() in STARTERS:
        return True
    is_word = stem.isalpha() and stem.islower() and not set(stem).isdisjoint("aeiouy")
    return is_word and " " in before and len(following[1]) > 2 and following[1] not in _DOMAINS
