"""The one regular expression that cuts a run of non-space characters into tokens."""

from collections.abc import Callable, Iterable

import regex

from treebanks.text.boundaries.scripts import UNSPACED
from treebanks.text.english import EMOTICON
from treebanks.text.habits import TokenHabits
from treebanks.text.word_lists import ABBREVIATIONS, BARE_CLITICS

# English words that are two tokens.
_FUSED = [("can", "not"), ("gon", "na"), ("got", "ta"), ("wan", "na")]
_FUSED += [(host, clitic) for clitic, hosts in BARE_CLITICS.items() for host in sorted(hosts)]
_LETTER = r"[\p{L}\p{N}\p{M}_\xad--\p{Han}]"
_WHOLE = regex.compile(r"\w[\w.]*(?= $)")  # the space says that its neighbours make it one token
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
        r"\.(?=\w+(?:\(|\.\p{Ll})|\p{Lu}\p{Ll}+\p{Lu})|(?<=\w\.\w+)\.",  # a name in code
        r"(?<=\d)(?:[,:．：](?=\d)|，(?=\d{3}(?!\d)))",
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
    choices = [
        r"-[LR][RSC]B-",
        r"(?:(?:https?|ftp)://|www\.|\w[\w.\-]{0,63}\.(?:com|org|net|edu|gov|io)(?=/))"
        r"[^\s<>\"“”()\[\]]*[\w/]",
        r"(?:doi:)?10\.\d{4,9}/[\w./\-]*\w",
        r"\w[\w.+\-]{0,63}@\w[\w\-]*(?:\.\w[\w\-]*)+",
        _any_of(habits.whole_words) + f"(?!{_HYPHEN}?{_LETTER})",
        _any_of(habits.proclitics) + r"(?=[\p{L}\p{N}\"«“(]|$)",
        _any_of(habits.enclitics) + _END,
        _any_of(abbreviations) + rf"(?:(?!{_LETTER}|\.\.)|(?=\p{{Lu}}\p{{Ll}}))",
        r"(?:\p{L}\.){2,}+" + (_END if habits.split_hyphens else f"(?:-{_word(habits)})?{_END}"),
        rf"\p{{Lu}}\.(?!{_LETTER}|\.)",  # an initial
        rf"['’]\d\ds?{_END}(?<!{_LETTER}['’]\d\ds?)(?!['’])",  # '90s
        rf"(?<![\w.)\]])\.\d+{_END}",
        r"(?<![\w@#&])(?:@\w++|#\p{L}\w*+)(?!\.\w+\b(?<=\.\p{Ll}+))",  # a handle or a hashtag
        r"\p{L}++\+\+(?:\d\d)?(?![\w+])|[A-GJQX]#(?!\w)|(?<![\w.])\.NET\b",
        r"\p{Lu}\p{L}{0,4}\d?\+(?![\w/])",  # an ion or a marker: Ca2+
        r"°[CF]" + _END,
        r"\p{Lu}{1,2}\$",
        _word(habits) + ("" if habits.split_hyphens else r"(?:(?<=\p{L})-(?=,?$))?"),  # pre- and
        EMOTICON + r"(?=[.,!?]*$)",
        r"\.{2,}|-{2,}|[!?]+|\*+|={2,}|#{2,}|`{2,}|~{2,}|―{2,}|…{2,}|''",
        r"(?![\s\p{Cc}\p{Cf}])\X",
    ]
    return regex.compile("|".join(choices), regex.VERSION1)


def token_finder(habits: TokenHabits) -> Callable[[str], list[str]]:
    """A function from a run of non-space characters, in NFC, to its tokens."""
    unspaced = habits.boundaries is not None and not habits.boundaries.mark
    stems = ABBREVIATIONS.get("en" if unspaced else habits.language, ())
    abbreviations = {*habits.abbreviations, *(f"{stem}." for stem in stems)}
    find_all = _compile(habits, abbreviations).findall
    fused = {host + clitic: len(host) for host, clitic in _FUSED if "n't" in habits.enclitics}
    special = {*fused, *(abbreviation[:-1] for abbreviation in abbreviations)}

    def unfuse(token: str) -> list[str]:
        cut = fused.get(token.lower()) if token != "IM" else None
        return [token[:cut], token[cut:]] if cut else [token]

    def find_tokens(chunk: str) -> list[str]:
        # Most are a plain word between plain marks, which needs no pattern.
        opened = chunk.lstrip('("“')
        word = opened.removesuffix(".").rstrip(",;:").rstrip(')"”').removesuffix(",")
        is_plain = len(word) > 1 and word.isalnum() and (word.isascii() or max(word) <= "ž")
        if is_plain and word.lower() not in special:
            return [*chunk[: -len(opened)], word, *opened[len(word) :]]
        if whole := chunk.endswith(" ") and _WHOLE.search(chunk):
            return [*find_all(chunk[: whole.start()]), whole[0]]
        tokens = find_all(chunk)
        if not fused or fused.keys().isdisjoint(map(str.lower, tokens)):
            return tokens
        return [part for token in tokens for part in unfuse(token)]

    def find_runs_and_tokens(chunk: str) -> list[str]:
        """Each run of unspaced letters stays whole, for the boundaries to cut."""
        parts = enumerate(UNSPACED.split(chunk))
        return [token for n, part in parts for token in ([part] if n % 2 else find_tokens(part))]

    return find_runs_and_tokens if unspaced else find_tokens
