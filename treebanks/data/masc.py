"""Moving MASC's conventions toward CRAFT's, so that one model can learn from both.

The reader has already removed MASC's markup (CODE, SU) and the trees that held nothing else.
Labels that CRAFT lacks only for want of speech or money (INTJ, EDITED, UH, $) stay.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from treebanks.text.habits import TokenHabits
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.labels import BRACKETS, ROUND_BRACKETS, SPEECH_UNIT_MARKS
from treebanks.trees.tree import ROOT, Tree, rebuild

# The revised Penn guidelines, which CRAFT follows, leave the hyphen on a bound prefix.
_PREFIXES = (
    "anti bi co counter cross de e ex extra hyper inter intra macro micro mid mini mis "
    "multi neo non over post pre pro pseudo quasi re semi sub super ultra un x"
)
_CRAFT = Tokeniser(
    TokenHabits(
        split_hyphens=True,
        split_slashes=True,
        bound_prefixes=tuple(_PREFIXES.split()),
        straight_quotes=("“", "”"),
        spellings=(),
    )
)
_WORDS = {name: mark for name, mark in BRACKETS.items() if name not in ROUND_BRACKETS}
_TAGS = {
    "-LSB-": "-LRB-", "-RSB-": "-RRB-",
    # Tags of the web and speech treebanks.
    "ADD": "NN", "NFP": "SYM", "GW": "AFX", "XX": "FW", "BES": "VBZ", "HVS": "VBZ",
    # Slips: other tag sets' names, and a phrase's label on its only word.
    "PRO$": "PRP$", "D": "DT", "ADJP": "JJ", "ADVP": "RB", "INTJ": "UH", "PRT": "RP", "QP": "CD",
    "NP": "NN", "NML": "NN", "WHNP": "WP", "WHPP": "IN", "SBAR": "IN", "EDITED": "FW", "FRAG": "FW",
}  # fmt: skip
_PHRASES = {"IP": "S", "EQUA": "X"}
# Any other phrase gives way to its children: REF, which marks a speaker or a link and so is a
# function, and slips such as a tag used as a phrase.
_CATEGORIES = {
    "S", "SBAR", "SBARQ", "SINV", "SQ", "FRAG", "RRC", "NP", "NML", "NAC", "QP", "VP", "PP", "PRT",
    "ADJP", "ADVP", "WHNP", "WHPP", "WHADJP", "WHADVP", "CONJP", "UCP", "PRN", "LST", "INTJ",
    "EDITED", "X",
}  # fmt: skip
_QUOTE_TAGS = ('"', "'", "``", "''")
_PAUSE = re.compile(r"[;:]|-+|—|\.{2,}")
_LOST_APOSTROPHE = re.compile(r"RSQUO|(?<=\w)\?(?=(t|s)$)|^\?(?=(s|d|m|ll|re|ve)$)")
_JOINED = re.compile(r"[^\W_]+([-/][^\W_]+)+")
_NEVER_SPLIT = ("UH", "FW")


def clean_masc(trees: Iterable[Tree]) -> Iterator[Tree]:
    """Copies of MASC's normalised trees in CRAFT's conventions. No sentence is left out.

    The parts of a hyphenated word take the tags that they have most often in these same trees.
    """
    repaired = [copy for tree in trees if (copy := rebuild(tree, _repair)) and copy.leaves()]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tree in repaired:
        _direct_quotes(tree.leaves())
        for word, tag in tree.tagged():
            counts[word.lower()][tag] += 1
    usual_tags = {word: tags.most_common(1)[0][0] for word, tags in counts.items()}
    for tree in repaired:
        for node in reversed(list(tree.nodes())):  # children before their parents
            if node.word is None:
                _restructure(node, usual_tags)
        yield Tree(ROOT, [_one_top(tree.children)])


def _repair(node: Tree, repaired: list[Tree | None]) -> Tree | None:
    """A repaired copy; None for a mark that ends a unit of speech, or a phrase of only those."""
    if node.word is None:
        return node.over(children) if (children := list(filter(None, repaired))) else None
    if node.empty:
        return node.over(())
    word, tag = node.word, node.label
    if tag == "." and word in SPEECH_UNIT_MARKS:
        return None
    word = _LOST_APOSTROPHE.sub("'", word.replace("$$", "/")).replace("’", "'")
    word = re.sub(r"&#\w+;", lambda entity: html.unescape(entity[0]), word).strip() or word
    if word == "?":  # what an export left of any character outside ASCII
        word = {"POS": "'", "HYPH": "-"}.get(tag, word)
    if tag == "," and _PAUSE.fullmatch(word):
        tag = ":"
    elif tag == "," and word in ("?", "!", "."):
        tag = "."
    return Tree(_TAGS.get(tag, tag), word=_WORDS.get(word, word))


def _direct_quotes(leaves: list[Tree]) -> None:
    """Make each quotation mark an opening or a closing one, in place."""
    for single in (False, True):
        marks = {
            index: leaf
            for index, leaf in enumerate(leaves)
            if leaf.label in _QUOTE_TAGS and (leaf.word in ("'", "`", "‘")) == single
        }
        words = [leaf.word or "" for leaf in leaves]
        if single:
            words = ["_" if word in "“”" else word for word in words]
        for index, leaf in marks.items():
            # MASC tags many an opening straight quote as a closing one, so that tag says nothing.
            opens = leaf.label == "``" or leaf.word in ("“", "``", "`", "‘")
            words[index] = "“" if opens else "”" if leaf.word in ("”", "''") else '"'
        directed = _CRAFT.spell(words) if marks else words
        for index, leaf in marks.items():
            leaf.label = "``" if directed[index] == "“" else "''"
            leaf.word = "'" if single else directed[index]


def _restructure(node: Tree, usual_tags: Mapping[str, str]) -> None:
    node.label = _PHRASES.get(node.label, node.label)
    children: list[Tree] = []
    for place, child in enumerate(node.children, 1):
        if child.word is None:
            children += [child] if child.label in _CATEGORIES else child.children
            continue
        parts = _split_word(child, usual_tags)
        following = node.children[place : place + 1]
        modifies = any(n.label.startswith(("NN", "NML", "JJ", "ADJP", "CD")) for n in following)
        if len(parts) > 1 and modifies and node.label in ("NP", "NML"):
            nominal = parts[-1].label.startswith(("NN", "CD"))
            parts = [Tree("NML" if nominal else "ADJP", parts)]
        children += parts
    if node.label == "PP" and children[0].label == "TO":  # CRAFT keeps TO for infinitives
        children[0].label = "IN"
    node.children = children if node.label in ("PRN", "LST", "X") else _wrap_asides(children)


def _split_word(leaf: Tree, usual_tags: Mapping[str, str]) -> list[Tree]:
    """The word cut at its hyphens and slashes, where CRAFT would cut it."""
    word = leaf.word or ""
    if leaf.label in _NEVER_SPLIT or not _JOINED.fullmatch(word):
        return [leaf]
    parts = [token.text for token in _CRAFT.tokens(word)]
    if len(parts) == 1:
        return [leaf]
    tags = [_tag_of_part(part, leaf.label, usual_tags) for part in parts]
    is_head = leaf.label.startswith(("NN", "VB")) and not parts[-1].isdigit()
    if is_head and tags[-1] not in ("RP", "IN"):  # "follow-up" has no head of its own kind
        tags[-1] = leaf.label
    return [Tree(tag, word=part) for part, tag in zip(parts, tags, strict=True)]


def _tag_of_part(part: str, whole_tag: str, usual_tags: Mapping[str, str]) -> str:
    if part in ("-", "/"):
        return "HYPH"
    if part.isdigit():
        return "CD"
    if whole_tag.startswith("NNP"):
        return "NNP"
    if whole_tag == "JJ" and part.endswith("ed"):
        return "VBN"
    return usual_tags.get(part.lower(), "JJ" if whole_tag == "JJ" else "NN")


def _wrap_asides(children: list[Tree]) -> list[Tree]:
    """Put each pair of sister brackets under PRN, unless they span the whole phrase."""
    wrapped: list[Tree] = []
    opened: list[int] = []
    for child in children:
        wrapped.append(child)
        if child.label == "-LRB-":
            opened.append(len(wrapped) - 1)
        elif child.label == "-RRB-" and opened:
            start = opened.pop()
            aside = wrapped[start:]
            if len(aside) == 3 and aside[1].label == "PRN":
                aside[1:2] = aside[1].children
            if start > 0 or child is not children[-1]:
                wrapped[start:] = [Tree("PRN", aside)]
    return wrapped


def _one_top(children: Sequence[Tree]) -> Tree:
    """CRAFT's roots have one phrase, which holds the sentence's punctuation."""
    phrases = [child for child in children if child.word is None]
    if len(phrases) != 1:
        return Tree("FRAG", children)
    top = phrases[0]
    inside = [part for child in children for part in (top.children if child is top else [child])]
    return top.over(inside)
