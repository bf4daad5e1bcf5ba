"""Vectors for unseen words, from their affixes and shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treebanks.support.errors import SynparseError
from treebanks.text.shape import word_shape
from treebanks.vectors.lengths import halved

FEATURE_KINDS = 7
_LONGEST_SHAPE = 5


def spelling_features(word: str) -> tuple[str, ...]:
    """One feature of each kind, general kinds first; empty where the word is too short.

    A saved space holds these strings, so changing them needs a new file version.
    """
    lower, length = word.lower(), len(word)
    case = "S" if word[:1].isupper() else "s"  # the -s of a name says little about the -s of a verb
    return (
        "=" + _shape(word),
        case + lower[-1:] if length > 2 else "",
        case + lower[-2:] if length > 3 else "",
        case + lower[-3:] if length > 4 else "",
        case + lower[-4:] if length > 5 else "",
        "p" + lower[:2] if length > 4 else "",
        "p" + lower[:3] if length > 5 else "",
    )


def half_widths(dim: int) -> tuple[int, int]:
    """How a joined vector divides into the word's two points."""
    return dim - dim // 2, dim // 2


@dataclass(frozen=True, eq=False)
class Subwords:
    features: list[str]  # the first is "", which every word has
    table: np.ndarray  # float32 [features, dim]

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """float32 [words, dim]: the sum of each word's features, each half scaled to length 1."""
        rows = feature_rows([spelling_features(word) for word in words], self._rows)
        parts = self.table[rows] * (rows > 0)[:, :, None]
        parts[:, 0] += self.table[0]
        sums, middle = parts.sum(1), half_widths(self.table.shape[1])[0]
        for half in (sums[:, :middle], sums[:, middle:]):
            half /= np.maximum(np.sqrt(np.square(half).sum(1, keepdims=True)), 1e-12)
        return sums

    def to_arrays(self) -> dict[str, np.ndarray]:
        names = np.frombuffer("\n".join(self.features).encode(), np.uint8)
        return {"features": names, "table": halved(self.table)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Subwords":
        try:
            features, table = arrays["features"].tobytes().decode().split("\n"), arrays["table"]
        except (KeyError, UnicodeError) as error:
            raise SynparseError("the subword features are missing or damaged") from error
        if table.ndim != 2 or len(table) != len(features) or features[0]:
            raise SynparseError("the subword table does not match its features")
        if table.dtype.kind != "f" or not np.isfinite(table).all():
            raise SynparseError("the subword table holds something other than finite numbers")
        return cls(features, table.astype(np.float32))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}


def feature_rows(features: Sequence[tuple[str, ...]], rows: Mapping[str, int]) -> np.ndarray:
    """int32 [words, FEATURE_KINDS]: the row of each word's features, or 0 for none."""
    found = [rows.get(feature, 0) for of_word in features for feature in of_word]
    return np.array(found, np.int32).reshape(-1, FEATURE_KINDS)


def _shape(word: str) -> str:
    """Runs of capitals, other letters and digits as X, x and 0: `Sox-9` is `Xx-0`."""
    if word.isalpha() and word.islower():
        return "x"
    shape = word_shape(word, "Xx")
    return shape if len(shape) <= _LONGEST_SHAPE else f"{shape[:2]}…{shape[-2:]}"
