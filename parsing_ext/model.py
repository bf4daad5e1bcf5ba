"""Everything that a trained parser knows."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from parsing_ext.calibration import Calibration
from parsing_ext.gaps.network import GapNetwork
from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.latent import Grammar
from parsing_ext.lexicon.lexicon import Lexicon, Substates
from parsing_ext.settings import Settings
from treebanks.text.habits import TokenHabits
from treebanks.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from parsing_ext.spans.scorer import SpanScorer


class Member(NamedTuple):
    """One grammar of the ensemble."""

    grammar: Grammar  # over the closure's rules
    substates: Substates


class Projection(NamedTuple):
    """The first member with only its earliest splits, to prune with."""

    grammar: Grammar
    averaging: np.ndarray  # float32 [tags, member's width, width]: maps emission scores


@dataclass(frozen=True)
class Model:
    settings: Settings
    facts: dict[str, Any]  # about the training data, for people to read
    habits: TokenHabits
    closure: Closure
    lexicon: Lexicon
    members: list[Member]
    projection: Projection | None
    vectors: WordVectors | None
    scorer: "SpanScorer | None"
    gaps: GapNetwork | None
    calibration: Calibration = field(default_factory=Calibration)
