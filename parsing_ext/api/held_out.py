"""Trying a parser on trees that it was not trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from parsing_ext.api.parser import Parser
from parsing_ext.calibration import UNCALIBRATED, fit_calibration
from treebanks.evalb.scoring import evalb
from treebanks.text.sentence import Parse, Sentence
from treebanks.trees.tree import Tree


def _parse_words(parser: Parser, gold: Sequence[Tree], jobs: int | None) -> Iterator[Parse]:
    return parser.analyse((Sentence(tree.words()) for tree in gold), jobs=jobs)


def parse_trees(parser: Parser, gold: Sequence[Tree], jobs: int | None) -> list[Tree]:
    """The parser's trees over the words of these."""
    return [parse.tree for parse in _parse_words(parser, gold, jobs) if parse.tree is not None]


def parse_raw(parser: Parser, gold: Sequence[Tree], jobs: int | None) -> list[Parse]:
    """Parses of these trees' words, whose confidences are plain posteriors."""
    raw = Parser(replace(parser.model, calibration=UNCALIBRATED))
    return list(_parse_words(raw, gold, jobs))


def judge_brackets(gold: Sequence[Tree], parses: Sequence[Parse]) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of every bracket below a root, and whether the gold tree has it."""
    confidences, right = [], []
    for tree, parse in zip(gold, parses, strict=True):
        if parse.tree is not None and not parse.fallback:
            spans = set(tree.spans())
            confidences += [phrase.confidence for phrase in parse.tree.phrases()[1:]]
            right += [span in spans for span in parse.tree.spans()[1:]]
    return np.array(confidences), np.array(right, bool)


def try_on_dev(parser: Parser, gold: Sequence[Tree], jobs: int | None) -> Parser:
    """The same parser, with its F1 on `gold` among its facts and its confidences fitted to it."""
    parses = parse_raw(parser, gold, jobs)
    f1 = evalb(gold, [parse.tree for parse in parses if parse.tree is not None]).f1
    facts = parser.model.facts | {"dev_f1": round(f1, 2)}
    calibration = fit_calibration(*judge_brackets(gold, parses))
    return Parser(replace(parser.model, facts=facts, calibration=calibration))
