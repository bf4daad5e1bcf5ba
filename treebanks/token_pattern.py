"""The one regular expression that cuts a run of non-space characters into tokens."""

from collections.abc import Iterable

import regex

from treebanks.token_habits import TokenHabits

# Only those that are not also words. "no" and "fig" are, but far less often before a full stop.
_ABBREVIATIONS = {
    "en": "mr mrs ms messrs dr drs prof st jr sr mt ft gen gov sen rep rev sgt lt col capt "
    "inc corp co ltd bros dept univ ave blvd jan feb aug sept oct nov dec "
    "etc vs cf al fig figs eq ref vol pp approx ca calif fla ph.d",
    "fr": "mm mme dr pr st etc cf vol pp av apr env",
}
_LETTER = r"[\p{L}\p{N}\p{M}_\xad--\p{Han}]"
_HYPHEN = "[-‐‑]"
_END = f"(?!{_LETTER})"


def _any_of(words: Iterable[str]) -> str:
    """A pattern for the words in any case, with any apostrophe; with no words, it never matches."""
    longest_first = sorted(words, key=len, reverse=True)
    choices = "|".join(regex.escape(word).replace("'", "['’]") for word in longest_first)
    return f"(?i:{choices})" if choices else "(?!)"


def _word(habits: TokenHabits) -> str:
    """Letters and digits, with the marks that this treebank leaves inside a word."""
    enclitic = _any_of(habits.enclitics) + f"(?!{_HYPHEN}?{_LETTER})"
    joiners = [
        r"['’](?<=\p{L}.)(?=\p{L})",  # O'Brien
        r"\.(?=[\d\p{Ll}])|(?<=\d)\.|(?<!\p{Ll})\.",  # E13.5, example.org, but not "end.Start"
        r"(?<=\d)[,:](?=\d)",
        r"(?<=\p{Lu})&(?=\p{Lu})",
    ]
    if habits.split_hyphens:
        joiners.append(f"(?={_HYPHEN})(?<=(?<!{_LETTER}){_any_of(habits.bound_prefixes)}).")
    else:
        joiners.append(f"{_HYPHEN}|–")
    if not habits.split_slashes:
        joiners.append(r"\\?/")
    letter = f"(?:(?!{enclitic}){_LETTER})"
    joiner = f"(?!{enclitic})(?:{'|'.join(joiners)})"
    return f"{_LETTER}{letter}*+(?:{joiner}{letter}++)*+"


def compile_token_pattern(habits: TokenHabits) -> "regex.Pattern[str]":
    """Each match is a token. Only spaces, controls and zero-width marks fall between matches."""
    stems = _ABBREVIATIONS.get(habits.language, "").split()
    abbreviations = {*habits.abbreviations, *(f"{stem}." for stem in stems)}
    splits_english = "n't" in habits.enclitics
    choices = [
        r"-[LR][RSC]B-",
        r"(?:(?:https?|ftp)://|www\.)[^\s<>\"“”()\[\]]*[\w/]",
        r"\w[\w.+\-]{0,63}@\w[\w\-]*(?:\.\w[\w\-]*)+",
        _any_of(habits.whole_words) + f"(?!{_HYPHEN}?{_LETTER})",
        _any_of(habits.proclitics) + r"(?=[\p{L}\p{N}\"«“(]|$)",
        _any_of(habits.enclitics) + _END,
        f"(?i:can(?=not{_END})|gon(?=na{_END})|wan(?=na{_END})|got(?=ta{_END}))"
        if splits_english
        else "(?!)",
        _any_of(abbreviations) + rf"(?!{_LETTER}|\.\.)",
        r"(?:\p{L}\.){2,}+" + (_END if habits.split_hyphens else f"(?:-{_word(habits)})?{_END}"),
        rf"\p{{Lu}}\.(?!{_LETTER}|\.)",  # an initial
        rf"['’]\d\ds?{_END}(?<!{_LETTER}['’]\d\ds?)(?!['’])",  # '90s
        rf"(?<![\w.)\]])\.\d+{_END}",
        r"°[CF]" + _END,
        r"\p{Lu}{1,2}\$",
        _word(habits),
        r"[:;]-[()DP]$",
        r"\.{2,}|-{2,}|[!?]+|\*+|={2,}|``|''",
        r"(?![\s\p{Cc}\p{Cf}])\X",
    ]
    return regex.compile("|".join(choices), regex.VERSION1)
