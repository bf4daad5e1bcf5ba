"""How a treebank cuts text into tokens and spells them, learned from its words."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from treebanks.support.errors import SynparseError
from treebanks.trees.labels import BRACKETS
from treebanks.trees.tree import Tree

if TYPE_CHECKING:  # it loads NumPy
    from treebanks.text.boundaries.model import Boundaries

# Ways to write one mark, Penn's first. A treebank's rare or missing ones become its commonest.
_OPENING_QUOTES = ("``", "“", "«", "„")
_CLOSING_QUOTES = ("''", "”", "»")
_OTHER_MARKS = (("`", "‘"), ("'", "’"), ("--", "—", "---", "―", "–"), ("...", "…"))
_WIDE_MARKS = ("?？", "!！", "(（", ")）", ",，、､", "．。｡", "｢「", "｣」")
_RARE_SHARE = 0.1  # of the commonest spelling

_FUNCTION_WORDS = {
    "en": "the of and to is that with was",
    "fr": "le les des et est une du dans",
    "de": "der die und das ist nicht mit den",
    "es": "el los las y del por una con",
    "it": "il di che è della per gli non",
    "pt": "o os do da não uma em com",
    "nl": "het een van niet op dat zijn voor",
    "is": "og að í á sem ekki það við",
    "ja": "の に は を た て が と",
    "zh": "的 了 在 是 和 有 不 他",
}
# What a small treebank of the language would show if it were larger.
_ENGLISH_ENCLITICS = ("'d", "'ll", "'m", "'re", "'s", "'ve", "n't")
_FRENCH_ELISIONS = "c' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'"
_FRENCH_ENCLITICS = "-ce -elle -elles -il -ils -je -moi -nous -on -t-elle -t-il -t-on -tu -vous"

_HYPHENATED = re.compile(r"\w+(?:-\w+)+")
_SLASHED = re.compile(r"\w+(?:\\?/\w+)+")
_ABBREVIATION = re.compile(r"[^\W\d_]{2,6}\.")
_PROCLITIC = re.compile(r"[^\W\d_]+['-]")
_ENCLITIC = re.compile(r"(?:['-][^\W\d_]+)+")
_LONGEST_COMPOUND = 6
_HANDLE = re.compile(r"@\w+")
_SOCIAL_SHARE = 0.001  # of a treebank's words that are handles


def _respellings(
    counts: Mapping[str, int], opening_apostrophes: int = 0
) -> tuple[tuple[str, str], ...]:
    """The (variant, spelling) pairs for a treebank with these word counts."""
    spellings: dict[str, str] = {}

    def choose(variants: Sequence[str], otherwise: str) -> str:
        best = max(variants, key=lambda variant: counts.get(variant, 0))
        enough = max(_RARE_SHARE * counts.get(best, 0), 1)
        best = best if counts.get(best) else otherwise
        spellings.update({v: best for v in variants if v != best and counts.get(v, 0) < enough})
        return best

    brackets = list(BRACKETS.items())
    round_brackets = [choose(variants, variants[0]) for variants in brackets[:2]]
    for index, variants in enumerate(brackets[2:]):
        choose(variants, round_brackets[index % 2] if counts else variants[0])
    for quotes in (_OPENING_QUOTES, _CLOSING_QUOTES):
        choose((*quotes, '"'), quotes[0])
    spellings.pop('"', None)  # it opens or closes by its place
    for marks in _OTHER_MARKS:
        # A treebank's en dashes mostly join numbers, so they never stand for its other dashes.
        best = choose([mark for mark in marks if mark != "–"], marks[0])
        if "–" in marks and not counts.get("–"):
            spellings["–"] = best
    if counts.get("。"):
        for widths in _WIDE_MARKS:
            if any(map(counts.get, widths)):
                choose(widths, widths[0])
    if opening_apostrophes > counts.get("`", 0) + counts.get("‘", 0):
        spellings.update({"`": "'", "‘": "'"})
    return tuple(sorted(spellings.items()))


@dataclass(frozen=True)
class TokenHabits:
    """A treebank's conventions; the defaults are the Penn Treebank's. Lists are in lower case."""

    language: str = "en"  # the sentence splitter's
    split_hyphens: bool = False
    bound_prefixes: tuple[str, ...] = ()  # keep their hyphen even so: "anti"
    whole_words: tuple[str, ...] = ()  # never split at a hyphen or clitic: "x-ray"
    split_slashes: bool = False
    escape_slashes: bool = False  # 1\/2
    proclitics: tuple[str, ...] = ()  # "l'"
    enclitics: tuple[str, ...] = _ENGLISH_ENCLITICS
    abbreviations: tuple[str, ...] = ()  # keep their full stop, beside the built-in ones
    compounds: tuple[str, ...] = ()  # several words as one token: "au_moins"
    straight_quotes: tuple[str, ...] = ("``", "''")  # what an opening and a closing " become
    spellings: tuple[tuple[str, str], ...] = _respellings({})
    social: bool = False  # it has handles and emoticons, so the parser needs no stand-ins
    boundaries: "Boundaries | None" = None  # where words are cut without a space

    def to_dict(self) -> dict[str, Any]:
        """All but the boundaries, which are arrays."""
        return {name: value for name, value in vars(self).items() if name != "boundaries"}

    @classmethod
    def from_dict(cls, values: Any) -> "TokenHabits":
        """The inverse of `to_dict`, also after a trip through JSON."""
        defaults = {field.name: field.default for field in fields(cls)}
        if not isinstance(values, Mapping):
            raise SynparseError("the tokenising habits are not a table of settings")
        checked: dict[str, Any] = {}
        for name, value in values.items():
            if name not in defaults:
                raise SynparseError(f"unknown tokenising habit {name!r}")
            if name == "spellings":
                valid = isinstance(value, list | tuple) and all(_are_words(p, 2) for p in value)
                value = tuple(map(tuple, value)) if valid else value
            elif isinstance(defaults[name], tuple):
                valid = _are_words(value, 2 if name == "straight_quotes" else None)
                value = tuple(value) if valid else value
            else:
                valid = type(value) is type(defaults[name])
            if not valid:
                raise SynparseError(f"the tokenising habit {name!r} has an invalid value")
            checked[name] = value
        return cls(**checked)


def _are_words(value: Any, length: int | None) -> bool:
    return (
        isinstance(value, list | tuple)
        and length in (None, len(value))
        and all(isinstance(word, str) and word for word in value)
    )


def learn_habits(trees: Iterable[Tree]) -> TokenHabits:
    """The habits that these trees' words show. Where they show none, Penn's."""
    tagged = [tree.tagged() for tree in trees]
    counts = Counter(word for pairs in tagged for word, _ in pairs)
    sentences = [[word.lower() for word, _ in pairs] for pairs in tagged]
    lower = Counter(word for words in sentences for word in words)
    language = max(_FUNCTION_WORDS, key=lambda k: sum(lower[w] for w in _FUNCTION_WORDS[k].split()))
    proclitics, enclitics = _learn_clitics(lower, language)
    joined = Counter({word: n for word, n in lower.items() if _HYPHENATED.fullmatch(word)})
    parted = _pairs_around("-", sentences)
    split_hyphens = parted.total() > joined.total()
    whole = [
        word
        for word, n in joined.items()
        if (split_hyphens and n > 1 and n > parted[word])
        or (word.startswith(proclitics) or word.endswith(enclitics))
    ]
    slashed = sum(n for word, n in lower.items() if _SLASHED.fullmatch(word))
    return TokenHabits(
        language=language,
        split_hyphens=split_hyphens,
        bound_prefixes=_learn_prefixes(joined, parted) if split_hyphens else (),
        whole_words=tuple(sorted(whole)),
        split_slashes=_pairs_around("/", sentences).total() > slashed,
        escape_slashes=sum(n * (1 if "\\/" in w else -1) for w, n in lower.items() if "/" in w) > 0,
        proclitics=proclitics,
        enclitics=enclitics,
        abbreviations=tuple(
            sorted(w for w, n in lower.items() if _ABBREVIATION.fullmatch(w) and n > lower[w[:-1]])
        ),
        compounds=_learn_compounds(sentences, lower),
        straight_quotes=_learn_quotes(counts),
        spellings=_respellings(counts, sum(pairs.count(("'", "``")) for pairs in tagged)),
        social=sum(n for w, n in counts.items() if _HANDLE.fullmatch(w))
        > _SOCIAL_SHARE * counts.total(),
        boundaries=_learn_boundaries(tagged, sentences),
    )


def _learn_boundaries(
    tagged: list[list[tuple[str, str]]], sentences: list[list[str]]
) -> "Boundaries | None":
    from treebanks.text.boundaries.scripts import find_cut_mark

    if (mark := find_cut_mark(sentences)) is None:
        return None
    from treebanks.text.boundaries.fitting import learn_boundaries  # loads numba

    return learn_boundaries(tagged, mark)


def _pairs_around(mark: str, sentences: list[list[str]]) -> Counter[str]:
    """Counts of "left-right" where the mark stands as a token between two words."""
    return Counter(
        words[i - 1] + mark + words[i + 1]
        for words in sentences
        for i in range(1, len(words) - 1)
        if words[i] == mark and words[i - 1].isalnum() and words[i + 1].isalnum()
    )


def _learn_prefixes(joined: Counter[str], parted: Counter[str]) -> tuple[str, ...]:
    """Beginnings that stay attached in more distinct words than they leave."""
    kept = Counter(word.partition("-")[0] for word in joined)
    cut = Counter(word.partition("-")[0] for word in parted)
    return tuple(sorted(p for p, n in kept.items() if p.isalpha() and n > max(cut[p], 2)))


def _learn_clitics(counts: Counter[str], language: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if language == "en":
        attached = sum(
            n for w, n in counts.items() if w.endswith(_ENGLISH_ENCLITICS) and len(w) > 3
        )
        apart = sum(counts[clitic] for clitic in _ENGLISH_ENCLITICS)
        return (), _ENGLISH_ENCLITICS if apart >= attached else ()
    repeated = [word for word, n in counts.items() if n > 1]
    proclitics = set(filter(_PROCLITIC.fullmatch, repeated))
    enclitics = set(filter(_ENCLITIC.fullmatch, repeated))
    if language == "fr":
        proclitics.update(_FRENCH_ELISIONS.split())
        enclitics.update(_FRENCH_ENCLITICS.split())
    return tuple(sorted(proclitics)), tuple(sorted(enclitics))


def _learn_compounds(sentences: list[list[str]], counts: Counter[str]) -> tuple[str, ...]:
    """Words joined by `_` more often than they stand apart, if the treebank joins words at all."""
    joined = {
        parts: n
        for word, n in counts.items()
        if 1 < len(parts := tuple(word.split("_"))) <= _LONGEST_COMPOUND and all(parts)
    }
    # Identifiers have underscores too; only compounds are built on the commonest words.
    common = {word for word, _ in counts.most_common(50) if word.isalpha() and len(word) > 1}
    if 4 * sum(n for parts, n in joined.items() if common.intersection(parts)) <= sum(
        joined.values()
    ):
        return ()
    starts = {parts[0] for parts in joined}
    apart = Counter(
        parts
        for words in sentences
        for start, word in enumerate(words)
        if word in starts
        for end in range(start + 2, min(start + _LONGEST_COMPOUND, len(words)) + 1)
        if (parts := tuple(words[start:end])) in joined
    )
    return tuple(sorted("_".join(parts) for parts, n in joined.items() if n > apart[parts]))


def _learn_quotes(counts: Counter[str]) -> tuple[str, ...]:
    opening, closing = (
        max(variants, key=counts.__getitem__) for variants in (_OPENING_QUOTES, _CLOSING_QUOTES)
    )
    if counts['"'] >= max(_RARE_SHARE * counts[opening], 1):
        return '"', '"'
    return opening, closing
