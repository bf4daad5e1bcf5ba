"""The steps of `Parser.parse_file` that lie around the parsing."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parsing_ext.inference.engine import FALLBACK_LABEL, Options
from parsing_ext.model import Model
from treebanks.output.parse_report import reported
from treebanks.output.phrases import split_labels
from treebanks.output.review import Doubt, doubt_of, write_review
from treebanks.output.write_parses import write_parses
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, check_output, is_stream, plain_suffix, write_text
from treebanks.text.sentence import Parse
from treebanks.trees.labels import category, suffixes


class Output(NamedTuple):
    path: StrPath
    format: str
    phrases: Sequence[str]
    review: StrPath | None
    keeps_start: bool  # bad input still leaves a new file, of the parses that came before it


def check_outputs(output: StrPath, review: StrPath | None, inputs: list[StrPath]) -> None:
    check_output(output, inputs)
    if review is not None:
        check_output(review, inputs)
        if os.path.realpath(review) == os.path.realpath(output):
            raise SynparseError("`review` and `output` must be two files")


def check_phrases(phrases: str | Sequence[str], model: Model, options: Options) -> list[str]:
    """The labels. A mistyped one would quietly give no rows."""
    labels = split_labels(phrases)
    known = sorted({*model.closure.skeleton.phrases, FALLBACK_LABEL})
    for label in labels:
        if category(label) not in known:
            raise SynparseError(f"the model has no phrase {label!r}; it has {', '.join(known)}")
        if suffixes(label)[0] and options.labels != "full":
            raise SynparseError(f"the phrase {label!r} needs `labels='full'`")
    return labels


def write_output(parses: Iterable[Parse], output: Output, options: Options) -> None:
    doubts: list[Doubt] = []
    faults: list[str] = []

    def until_fault() -> Iterator[Parse]:
        count = 0
        try:
            for parse in parses:
                if output.review is not None and parse.tree is not None:
                    doubts.append(doubt_of(parse, parse.sentence.origin.id or count))
                yield parse
                count += 1
        except SynparseError as error:
            if not (output.keeps_start and count) or is_stream(output.path):
                raise
            if Path(output.path).exists() and Path(output.path).stat().st_size:
                raise SynparseError(f"{error}. {output.path} is as it was") from error
            faults.append(f"{error}. {output.path} has only the sentences before it ({count:,})")

    with write_text(output.path) as stream:
        write_parses(
            reported(until_fault(), not stream.isatty()),
            stream,
            output.format,
            k_best=options.k_best,
            phrases=output.phrases,
            empties=options.empties,
        )
    if output.review is not None:
        with write_text(output.review) as stream:
            write_review(doubts, stream, "," if plain_suffix(output.review) == ".csv" else "\t")
    if faults:
        raise SynparseError(faults[0])
