"""What a user chooses about a parser, and the defaults that follow the treebank's size."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from treebanks.support.defaults import SEED
from treebanks.support.errors import SynparseError, whole_number

MAX_SPLITS = 7  # a substate's number fits in a byte
MAX_GRAMMARS = 64
TAUGHT_SENTENCES, MAX_TAUGHT = 30_000, 10**7
FEATURE_SETS = ("identity", "morphology", "embedding")
_RANGES = {
    "splits": (0, MAX_SPLITS),
    "grammars": (1, MAX_GRAMMARS),
    "neighbours": (1, 1000),
    "buckets": (2, 1000),
    "encoder_layers": (1, 1000),
    "seed": (0, 2**63 - 1),
}


class ParserOptions(TypedDict, total=False):
    """`Settings` as keywords, less `beta`, of which training may take several."""

    lexicon: str
    splits: int | None
    grammars: int | None
    oov: str
    signatures: str | None
    neighbours: int
    uncapped: bool
    features: Sequence[str] | None
    buckets: int
    span_scorer: bool
    encoder: str | None
    encoder_layers: int | None
    tune_encoder: bool
    seed: int


@dataclass(frozen=True)
class Settings:
    """`None` stands for a default that training fills in."""

    lexicon: str = "learned"
    splits: int | None = None
    grammars: int | None = None
    oov: str = "signature"
    signatures: str | None = None
    beta: float = 6.0
    neighbours: int = 20
    uncapped: bool = False
    features: Sequence[str] | None = None
    buckets: int = 10
    span_scorer: bool = False
    encoder: str | None = None
    encoder_layers: int | None = None
    tune_encoder: bool = False
    seed: int = SEED

    def __post_init__(self) -> None:
        if self.features is not None:
            object.__setattr__(self, "features", tuple(self.features))
        if self.encoder is not None:
            object.__setattr__(self, "encoder", os.fspath(self.encoder))
            object.__setattr__(self, "span_scorer", True)
        elif self.encoder_layers is not None or self.tune_encoder:
            raise SynparseError("`encoder_layers` and `tune_encoder` need an `encoder`")
        _require_choice("oov", self.oov, ("signature", "nearest"))
        if self.signatures is not None:
            _require_choice("signatures", self.signatures, ("english", "general"))
        for name in self.features or ():
            _require_choice("features", name, FEATURE_SETS)
        for name, ends in _RANGES.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, value, *ends))
        if not 0 <= self.beta < math.inf:
            raise SynparseError(f"`beta` must be 0 or more, not {self.beta}")

    def for_student(self, trees: int) -> "Settings":
        """A student is to be small and fast, and its splits follow the teacher's `trees` too."""
        splits = min(_paper_splits(trees), 4) if self.splits is None else self.splits
        return replace(self, splits=splits, grammars=self.grammars or 1)

    def resolved(
        self, trees: int, has_vectors: bool, ensemble: bool, adapted: bool = False
    ) -> "Settings":
        splits, grammars = _paper_splits(trees), 1
        if ensemble:
            splits = min(splits + 1, 6)
            grammars = min(max(round(16 * (300 / trees) ** 0.3), 4), 16)
            if adapted or self.encoder is not None:  # beside a strong scorer, more only add time
                grammars = 2
        features = ("identity", "embedding" if has_vectors else "morphology")
        return replace(
            self,
            splits=splits if self.splits is None else self.splits,
            grammars=self.grammars or grammars,
            features=self.features or features,
        )


def _paper_splits(trees: int) -> int:
    """2 at 300 trees, 4 at 3000 and 6 at 40,000."""
    return min(max(round(2 + 0.82 * math.log(trees / 300)), 1), 6)


def _require_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise SynparseError(f"`{option}` must be one of {', '.join(choices)}, not {value!r}")
