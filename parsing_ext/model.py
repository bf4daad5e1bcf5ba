"""Everything that a trained parser knows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from parsing_ext.annotation.annotator import Annotator
from parsing_ext.calibration import (
    UNCALIBRATED,
    Calibration,
    Traits,
    carry_over,
    expected_calibration,
)
from parsing_ext.gaps import GapNetwork
from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.latent import Grammar
from parsing_ext.lexicon.lexicon import IGNORE_COUNTS, Lexicon, Substates
from parsing_ext.settings import Settings
from parsing_ext.spans.protocol import SpanScorer
from parsing_ext.storage.archive import Archive, Fields
from parsing_ext.storage.packing import pack
from treebanks.text.habits import TokenHabits
from treebanks.trees.heads import HeadRules, penn_head_rules
from treebanks.vectors.word_vectors import WordVectors

STRONG_SHARE = 0.7  # of a scorer with an encoder, a teacher or a base, where no dev trees fit it


class Member(NamedTuple):
    """One grammar of the ensemble."""

    grammar: Grammar  # over the closure's rules
    substates: Substates

    def fields(self) -> Fields:
        substates = {name: pack(values) for name, values in self.substates._asdict().items()}
        return self.grammar.fields() | substates

    @staticmethod
    def load(archive: Archive, closure: Closure, lexicon: Lexicon) -> "Member":
        grammar = Grammar.load(archive, closure.rules, len(closure.skeleton.labels))
        lengths = (len(lexicon.entry_counts), len(lexicon.parameter_tags), lexicon.tag_count)
        parts = zip(Substates._fields, lengths, strict=True)
        width = grammar.weights.shape[1]
        return Member(grammar, Substates(*(archive.weights(*part, width) for part in parts)))


class Projection(NamedTuple):
    """The first member with only its earliest splits, to prune with."""

    grammar: Grammar
    averaging: np.ndarray  # float32 [tags, member's width, width]: maps emission scores

    def fields(self) -> Fields:
        return self.grammar.fields() | {"averaging": pack(self.averaging)}

    @staticmethod
    def load(archive: Archive, model: "Model") -> "Projection":
        grammar = Grammar.load(archive, model.closure.rules, len(model.closure.skeleton.labels))
        widths = (each.weights.shape[1] for each in (model.members[0].grammar, grammar))
        return Projection(grammar, archive.weights("averaging", model.lexicon.tag_count, *widths))


@dataclass(frozen=True, kw_only=True)
class Model:
    settings: Settings
    facts: dict[str, Any]  # about the training data, for people to read
    habits: TokenHabits
    closure: Closure
    lexicon: Lexicon
    members: list[Member]
    calibration: Calibration | None = None  # if it was fitted to held-out trees
    vectors: WordVectors | None = None
    projection: Projection | None = None
    gaps: GapNetwork | None = None
    scorer: SpanScorer | None = None
    scorer_share: float = 0.5  # of a bracket's posterior; the grammars have the rest
    heads: HeadRules | None = None
    annotator: Annotator | None = None

    def head_rules(self) -> HeadRules | None:
        """A model that was stored without them still has them if its labels are Penn's."""
        return self.heads or penn_head_rules(self.closure.skeleton.labels)

    def uses_scorer(self, fast: bool) -> bool:
        """A small scorer that leads saves the grammars more time than it takes."""
        saves_time = self.settings.encoder is None and self.scorer_share >= STRONG_SHARE
        return self.scorer is not None and (saves_time or not fast)

    def traits(self, fast: bool) -> Traits:
        return Traits(
            tokens=self.facts["tokens"],
            words=self.facts["words"],
            splits=self.settings.splits or 0,
            reads_vectors=self.lexicon.features.vectors is not None,
            ignores_counts=self.lexicon.substate_strength >= IGNORE_COUNTS,
            ensemble=len(self.members) > 1 and not fast,
            span_scorer=self.uses_scorer(fast),
            encoder=self.settings.encoder is not None and not fast,
            taught="taught_trees" in self.facts,
            adapted="adapted_from" in self.facts,
        )

    def curve(self, fast: bool) -> Calibration:
        """The calibration for parsing with or without `fast`."""
        if self.calibration is None:
            return expected_calibration(self.traits(fast))
        if fast and self.calibration != UNCALIBRATED:
            return carry_over(self.calibration, self.traits(False), self.traits(True))
        return self.calibration
