"""The one regular expression that cuts a run of non-space characters into tokens."""

from collections.abc import Callable, Iterable

import regex

from treebanks.text.habits import TokenHabits

# Only those that are not also words. "no" and "fig" are, but far less often before a full stop.
_ABBREVIATIONS = {
    "en": "mr mrs ms messrs dr drs prof st jr sr mt ft gen gov sen rep rev sgt lt col capt "
    "inc corp co ltd bros dept univ ave blvd jan feb aug sept oct nov dec "
    "etc vs cf al fig figs eq ref vol pp approx ca calif fla ph.d",
    "fr": "mm mme dr pr st etc cf vol pp av apr env",
}
_FUSED = ("cannot", "gonna", "gotta", "wanna")  # two words, the first of three letters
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
    in_word = _any_of(clitic for clitic in habits.enclitics if clitic[0].isalpha())  # n't
    letter = f"(?:(?!{in_word}{_END}){_LETTER})"
    joiner = f"(?!{enclitic})(?:{'|'.join(joiners)})"
    return f"{_LETTER}{letter}*+(?:{joiner}{letter}++)*+"


def _compile(habits: TokenHabits, abbreviations: set[str]) -> "regex.Pattern[str]":
    """Each match is a token. Only spaces, controls and zero-width marks fall between matches."""
    fused = "|".join(f"{word[:3]}(?={word[3:]}{_END})" for word in _FUSED)
    choices = [
        r"-[LR][RSC]B-",
        r"(?:(?:https?|ftp)://|www\.)[^\s<>\"“”()\[\]]*[\w/]",
        r"(?:doi:)?10\.\d{4,9}/[\w./\-]*\w",
        r"\w[\w.+\-]{0,63}@\w[\w\-]*(?:\.\w[\w\-]*)+",
        _any_of(habits.whole_words) + f"(?!{_HYPHEN}?{_LETTER})",
        _any_of(habits.proclitics) + r"(?=[\p{L}\p{N}\"«“(]|$)",
        _any_of(habits.enclitics) + _END,
        f"(?i:{fused})" if "n't" in habits.enclitics else "(?!)",
        _any_of(abbreviations) + rf"(?!{_LETTER}|\.\.)",
        r"(?:\p{L}\.){2,}+" + (_END if habits.split_hyphens else f"(?:-{_word(habits)})?{_END}"),
        rf"\p{{Lu}}\.(?!{_LETTER}|\.)",  # an initial
        rf"['’]\d\ds?{_END}(?<!{_LETTER}['’]\d\ds?)(?!['’])",  # '90s
        rf"(?<![\w.)\]])\.\d+{_END}",
        r"\p{Lu}\p{L}{0,4}\d?\+(?![\w/])",  # an ion or a marker: Ca2+
        r"°[CF]" + _END,
        r"\p{Lu}{1,2}\$",
        _word(habits),
        r"[:;]-[()DP]$",
        r"\.{2,}|-{2,}|[!?]+|\*+|={2,}|``|''",
        r"(?![\s\p{Cc}\p{Cf}])\X",
    ]
    return regex.compile("|".join(choices), regex.VERSION1)


def token_finder(habits: TokenHabits) -> Callable[[str], list[str]]:
    """A function from a run of non-space characters, in NFC, to its tokens."""
    stems = _ABBREVIATIONS.get(habits.language, "").split()
    abbreviations = {*habits.abbreviations, *(f"{stem}." for stem in stems)}
    find_all = _compile(habits, abbreviations).findall
    special = {*_FUSED, *(abbreviation[:-1] for abbreviation in abbreviations)}

    def find_tokens(chunk: str) -> list[str]:
        # Most are a plain word between plain marks, which needs no pattern.
        opened = chunk.lstrip('("“')
        word = opened.removesuffix(".").rstrip(',;:)"”')
        if word.isascii() and word.isalnum() and len(word) > 1 and word.lower() not in special:
            return [*chunk[: -len(opened)], word, *opened[len(word) :]]
        return find_all(chunk)

    return find_tokens
