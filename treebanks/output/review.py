"""Which parses to correct first."""

import csv
from collections.abc import Iterable
from typing import IO, NamedTuple

from treebanks.output.phrases import Phrase, find_phrases
from treebanks.support.spreadsheets import safe_cell
from treebanks.text.sentence import Parse

DOUBTFUL = 0.7  # a bracket with less confidence than this is listed
_EDGE_WORDS = 3  # shown of each end of a long phrase


class Doubt(NamedTuple):
    """A parsed sentence, as one who corrects it needs it."""

    id: str | int  # as in a .psd file, or its place among the trees given
    expected_errors: float  # the brackets that are wrong, by their confidences
    words: list[str]
    brackets: list[Phrase]  # the doubtful ones, least sure first


Doubt.__module__ = "synparse"  # the name that users' pickles hold


def doubt_of(parse: Parse, id: str | int) -> Doubt:
    assert parse.tree is not None
    words, phrases = parse.sentence.words, find_phrases(parse.tree, parse.sentence)[1:]
    rated = [(phrase.confidence, phrase) for phrase in phrases if phrase.confidence is not None]
    # A flat tree lacks all its brackets, and a tree has about one for each word.
    errors = len(words) if parse.fallback else sum(1 - confidence for confidence, _ in rated)
    rated.sort(key=lambda pair: pair[0])
    return Doubt(id, float(errors), words, [phrase for sure, phrase in rated if sure < DOUBTFUL])


def least_sure_first(doubts: Iterable[Doubt]) -> list[Doubt]:
    return sorted(doubts, key=lambda doubt: -doubt.expected_errors)


def write_review(doubts: Iterable[Doubt], stream: IO[str], separator: str) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerow(["id", "expected_errors", "sentence", "doubtful_brackets"])
    for id, errors, words, brackets in least_sure_first(doubts):
        shown = "; ".join(_bracket(phrase, words) for phrase in brackets)
        writer.writerow(map(safe_cell, [str(id), f"{errors:.2f}", " ".join(words), shown]))


def _bracket(phrase: Phrase, words: list[str]) -> str:
    inside = words[phrase.start : phrase.end]
    if len(inside) > 2 * _EDGE_WORDS + 1:
        inside[_EDGE_WORDS:-_EDGE_WORDS] = "…"
    return f"[{phrase.label} {' '.join(inside)}] {phrase.confidence:.0%}"
