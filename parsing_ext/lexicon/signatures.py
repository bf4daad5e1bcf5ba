"""Signatures: the classes of spelling that stand in for words the treebank lacks."""

from collections.abc import Callable, Container

_ENGLISH_ENDINGS = ("ed", "ing", "ion", "er", "est", "ly", "ity", "y", "al")


def english(word: str, initial: bool, known: Container[str]) -> str:
    lower = word.lower()
    capitals = sum(map(str.isupper, word))
    digit, hyphen = any(map(str.isdigit, word)), "-" in word
    if initial and capitals == 1 and word[0].isupper():
        case = "initial-known" if lower in known else "initial"
    elif word[0].isupper() or (capitals and not word[0].isalpha()):
        case = "capital"
    else:
        case = "lower" if any(map(str.islower, word)) else "caseless"
    ending = ""
    if len(word) >= 3 and lower.endswith("s"):
        ending = "" if lower.endswith(("ss", "is", "us")) else "s"
    elif len(word) >= 5 and not hyphen and not (digit and capitals):
        ending = next((end for end in _ENGLISH_ENDINGS if lower.endswith(end)), "")
    return "+".join(filter(None, [case, "digit" * digit, "hyphen" * hyphen, ending]))


def general(word: str, initial: bool, known: Container[str]) -> str:
    """For any language: case, digits, marks and the last letter."""
    has_lower = any(map(str.islower, word))
    if word[0].isupper():
        case = "upper" if not has_lower else "initial" if initial else "capital"
    elif any(map(str.isalpha, word)):
        case = "lower" if has_lower else "letters"
    else:
        case = "caseless"
    digits = "number" if word.isdigit() else "digit" * any(map(str.isdigit, word))
    marks = "".join(mark for mark in "-.," if mark in word)
    last = word[-1].lower() if len(word) > 3 and word[-1].isalpha() else ""
    return "+".join(filter(None, [case, digits, marks, last]))


SIGNATURES: dict[str, Callable[[str, bool, Container[str]], str]] = {
    "english": english,
    "general": general,
}
