"""Naming the layout of a text: bracketed trees, a relative that we do not read, or word/TAG."""

import re
from pathlib import Path

from treebanks.formats.bracket_text import BracketText, without_markup
from treebanks.support.files import STANDARD_STREAM, open_text
from treebanks.trees.labels import ROOT_LABELS

SAMPLE_CHARACTERS = 1 << 15

DISCONTINUOUS = (
    "it is in the discontinuous bracket format, which numbers its words; "
    "convert it to Penn brackets with no crossing branches"
)
DEEP = "it is in Annotald's deep format, with words under ORTHO; convert it to the dash format"
ID_AND_TAB = "an ID or a score and a tab stand before each tree; remove them, as with `cut -f 2`"

_TELLING_LINES = {
    r"#(BOS \d|FORMAT [34]\s*$|BOT [A-Z]+\s*$)": "it is in the Negra export format",
    r"\s*+(?=<).*<(graph\s+root=|terminals>)": "it is TIGER XML",
}
_STARTS_WITH_ID = re.compile(r"[^()\t]*[^\s()] *\t\s*\([^\s()]*\s*\(")
_ANY_TEXT = re.compile(r"\(([^\s()]++)\s++[^\s()*]")
_PHRASE = re.compile(r"(S|SBAR|SINV|SQ|(WH)?(NP|PP|ADJP|ADVP)|VP|QP|PRT)([-=].*)?")
_WORD_IN_BRACKETS = re.compile(r"\([^\s()]++\s*+\([^\s()]++\)\s*+\)")
_NUMBER_AS_WORD = re.compile(r"\([^\s()]++ \d++\)")

# Signs of a tree. The more surely a file is meant as a treebank, the less is asked of it.
# A phrase, a lone tagged word, or a failed parse; but not a title such as `(draft)`.
_FIRST_TREE = re.compile(
    r"\s*\((?:\s*[^\s()]*\s*(?:\(|$)|[^\s()]+\s+[^\s()]+\)\s*(?:\(|$)"
    rf"|\s*(?:{'|'.join(sorted(ROOT_LABELS))})\s*\))"
)
PART_OF_A_TREE = re.compile(r"\([^\s()]+ \([^\s()]+ [^\s()]+\)|\([^\s()]+ [^\s()]+\)\)")
_NESTED = re.compile(r"\([^\s()]*+\s*+\([^\s()]++\s")
WORD_IN_A_PHRASE = re.compile(r"\([^\s()]*\s*\([^\s()]+\s+[^\s()]")
PENN_OPENING = re.compile(r"\s*\((ROOT|TOP|S)?\s*\([A-Z][^\s()]*\s+\([A-Z][^\s()]*\s")


def layout_of_line(line: str) -> str | None:
    """The format without brackets that this line gives away, and what to do about it."""
    for pattern, name in _TELLING_LINES.items():
        if re.match(pattern, line[:SAMPLE_CHARACTERS]):
            return f"{name}; convert it to Penn brackets"
    return None


def opens_tree(line: str) -> bool:
    """Whether a line of a treebank is the first after its header."""
    return bool(_FIRST_TREE.match(line) or (line.startswith("(") and PART_OF_A_TREE.search(line)))


def word_and_tag(token: str) -> tuple[str, str] | None:
    """The halves of `word/TAG`. The word may have slashes of its own."""
    word, _, tag = token.rpartition("/")
    return (word, tag) if word and tag else None


def starts_with_id(line: str) -> bool:
    return _STARTS_WITH_ID.match(line[:SAMPLE_CHARACTERS]) is not None


def layout_of_brackets(text: str) -> str | None:
    """Why brackets do not read, if the cause is their layout and not a slip in one tree."""
    text = text[:SAMPLE_CHARACTERS]
    labels = _ANY_TEXT.findall(text)
    most = max(1, len(labels) / 2)
    if len(_WORD_IN_BRACKETS.findall(text)) > len(labels):
        return "each word has brackets of its own, as in (NN (owl)); write it (NN owl)"
    if sum(_PHRASE.fullmatch(label) is not None for label in labels) > most:
        return "its words have no tags, as in the Penn Treebank's .prd files; use the .mrg files"
    if ")\t" in text and len(_NUMBER_AS_WORD.findall(text)) > most:
        return DISCONTINUOUS
    return None


def looks_like_trees(text: str) -> bool:
    """Whether a text is mostly brackets, unlike prose that quotes a tree."""
    text = without_markup("\n" + text[:SAMPLE_CHARACTERS])
    tokens = text.split()
    bracketed = sum(token[0] == "(" or token[-1] == ")" for token in tokens)
    return 2 * bracketed > len(tokens) and _NESTED.search(text) is not None


def holds_trees(path: Path, encoding: str) -> bool:
    """Whether a file starts like a treebank. A pipe is left unread, and gives False."""
    if str(path) == STANDARD_STREAM or not path.is_file():
        return False
    with open_text(path, encoding) as stream:
        return looks_like_trees(BracketText(stream).read(SAMPLE_CHARACTERS, 0))
