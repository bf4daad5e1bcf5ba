"""What scoring counts in each sentence, and the figures that follow from it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

_LENGTH_STEP = 10


def percent(part: float, whole: float) -> float:
    return 100.0 * float(part) / float(whole) if whole else 0.0


class Brackets(NamedTuple):
    """Numbers of brackets, or of anything else that has a precision and a recall."""

    gold: int
    test: int
    matched: int

    @property
    def precision(self) -> float:
        return percent(self.matched, self.test)

    @property
    def recall(self) -> float:
        return percent(self.matched, self.gold)

    @property
    def f1(self) -> float:
        return percent(2 * self.matched, self.gold + self.test)

    def to_dict(self) -> dict[str, float]:
        return {"f1": self.f1, "precision": self.precision, "recall": self.recall} | self._asdict()


class Share(NamedTuple):
    right: int
    total: int

    @property
    def accuracy(self) -> float:
        return percent(self.right, self.total)

    def to_dict(self) -> dict[str, float]:
        return {"accuracy": self.accuracy} | self._asdict()


def by_key(*columns: Iterable[str]) -> dict[str, Brackets]:
    """A table of the gold, test and matched things' keys, with the commonest gold key first."""
    gold, test, matched = map(Counter, columns)
    keys = sorted(gold.keys() | test.keys(), key=lambda key: (-gold[key], key))
    return {key: Brackets(gold[key], test[key], matched[key]) for key in keys}


def matches(
    gold: Iterable[tuple[Any, ...]], test: Iterable[tuple[Any, ...]]
) -> dict[str, Brackets]:
    """`by_key` for things that match one to one where equal. Each one's first field is its key."""
    ours, theirs = Counter(gold), Counter(test)
    return by_key(*([key for key, *_ in each.elements()] for each in (ours, theirs, ours & theirs)))


def pooled(table: Mapping[str, Brackets]) -> Brackets:
    return Brackets(*map(sum, zip((0, 0, 0), *table.values(), strict=True)))


def as_dicts(figures: Mapping[str, Any]) -> dict[str, Any]:
    """Figures, and tables of them, for JSON."""
    return {
        name: as_dicts(value) if isinstance(value, dict) else value.to_dict()
        for name, value in figures.items()
    }


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Every field is an array [sentences]. The properties pool them; rates are in percent."""

    length: np.ndarray  # gold words, punctuation included
    parsed: np.ndarray  # bool; False where the parser gave no tree
    gold: np.ndarray  # brackets
    test: np.ndarray
    matched: np.ndarray
    crossed: np.ndarray  # test brackets that cross a gold one
    words: np.ndarray  # words whose tags are scored
    tagged: np.ndarray  # those with the right tag

    @property
    def brackets(self) -> Brackets:
        return Brackets(int(self.gold.sum()), int(self.test.sum()), int(self.matched.sum()))

    @property
    def f1(self) -> float:
        return self.brackets.f1

    @property
    def precision(self) -> float:
        return self.brackets.precision

    @property
    def recall(self) -> float:
        return self.brackets.recall

    @property
    def tagging(self) -> float:
        return percent(self.tagged.sum(), self.words.sum())

    @property
    def exact(self) -> float:
        same = self.parsed & (self.matched == self.gold) & (self.matched == self.test)
        return percent(same.sum(), self.sentences)

    @property
    def crossing(self) -> float:
        """Crossing brackets per sentence."""
        return int(self.crossed.sum()) / max(self.sentences, 1)

    @property
    def sentences(self) -> int:
        return len(self.length)

    @property
    def failed(self) -> int:
        return self.sentences - int(self.parsed.sum())

    @property
    def by_length(self) -> dict[str, "Counts"]:
        """The sentences of 1-10 words, 11-20 and so on."""
        band = np.maximum(self.length - 1, 0) // _LENGTH_STEP * _LENGTH_STEP
        return {
            f"{below + 1}-{below + _LENGTH_STEP}": self.where(band == below)
            for below in sorted(set(band.tolist()))
        }

    def where(self, chosen: np.ndarray) -> "Counts":
        """Only the sentences marked in bool [sentences]."""
        return Counts(*(getattr(self, field.name)[chosen] for field in fields(Counts)))

    def up_to(self, length: int) -> "Counts":
        """Only the sentences of at most `length` words."""
        return self.where(self.length <= length)

    def figures(self) -> dict[str, float]:
        names = ("tagging", "exact", "crossing", "sentences", "failed")
        return self.brackets.to_dict() | {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return (
            f"<F1 {self.f1:.2f}, precision {self.precision:.2f}, recall {self.recall:.2f}, "
            f"tagging {self.tagging:.2f}; {self.sentences} sentences, {self.failed} failed>"
        )
