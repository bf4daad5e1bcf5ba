"""The EVALB program's report, byte for byte."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from treebanks.evalb.classic import (
    ERROR,
    SKIPPED,
    VALID,
    Sentence,
    count_as_reported,
    count_every_sentence,
    judge,
)
from treebanks.evalb.counts import Counts, percent
from treebanks.evalb.lines import read_line
from treebanks.evalb.parameters import Parameters, read_parameters
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, StrPath, open_text
from treebanks.support.progress import log

_RULE = "=" * 76 + "\n"
_HEADING = (
    "  Sent.                        Matched  Bracket   Cross        Correct Tag\n"
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy\n" + _RULE
)


@dataclass(frozen=True)
class Report:
    text: str
    reported: Counts  # of the sentences that the report counts
    everything: Counts  # of all sentences
    left_out: int
    aborted: bool  # too many errors: the text stops where the program does

    def to_dict(self) -> dict[str, Any]:
        return self.reported.figures() | {
            "left_out": self.left_out,
            "aborted": self.aborted,
            "all_sentences": self.everything.figures(),
        }


def evalb_report(
    gold: StrPath,
    test: StrPath,
    parameter_file: StrPath,
    *,
    spmrl: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> Report:
    """Score two files of a tree a line as EVALB does, or with `spmrl` as its SPMRL version does."""
    parameters = read_parameters(parameter_file, spmrl, encoding)
    with open_text(gold, encoding) as gold_stream, open_text(test, encoding) as test_stream:
        gold_lines, test_lines = list(gold_stream), list(test_stream)
    if not gold_lines:
        raise SynparseError(f"{gold}: the file is empty")
    lines = zip_longest(gold_lines, test_lines[: len(gold_lines)], fillvalue="")
    sentences = [judge(ours, theirs, parameters) for ours, theirs in lines]
    errors = [sentence.errors for sentence in sentences[: len(test_lines)]]
    shown = len(errors)
    if len(gold_lines) != len(test_lines):
        unpaired = read_line("".join(gold_lines[shown : shown + 1])).errors
        errors.append(
            [*unpaired, f"gold has {len(gold_lines)} lines and test has {len(test_lines)}"]
        )
    fatal = _note_errors(errors, parameters.max_errors)
    if fatal is not None:
        # The SPMRL version prints a sentence's row before it complains of the length.
        late = spmrl and fatal < shown and _row_comes_first(sentences[: fatal + 1], parameters)
        shown = fatal + late

    counts = count_as_reported(sentences[:shown], parameters)
    status = np.array([sentence.status for sentence in sentences[:shown]], int)
    text = _HEADING + "".join(_rows(counts, status))
    if fatal is None:
        text += _totals(counts, status, parameters.cutoff)
    left_out = len(sentences) - sum(s.compared and s.status == VALID for s in sentences[:shown])
    everything = count_every_sentence(sentences, parameters) if left_out else counts
    if left_out:
        log.warning(
            f"The report leaves out {left_out:,} of {len(sentences):,} sentences. Over all of them: "
            f"F1 {everything.f1:.2f}, precision {everything.precision:.2f}, "
            f"recall {everything.recall:.2f}, tagging {everything.tagging:.2f}"
        )
    return Report(text, counts.where(status == VALID), everything, left_out, fatal is not None)


def _note_errors(errors: list[list[str]], max_errors: int) -> int | None:
    """Log each line's errors, up to the line at which the program gives up; return its index."""
    seen = 0
    for index, causes in enumerate(errors):
        if causes:
            log.warning(f"Line {index + 1}: {'; '.join(dict.fromkeys(causes))}")
            seen += len(causes)
            if seen > max_errors + 1:
                return index
    return None


def _row_comes_first(sentences: list[Sentence], parameters: Parameters) -> bool:
    """Whether the last error is the fatal one, and is a difference in length."""
    gold, test, gold_copies, test_copies = sentences[-1].pair
    total = sum(len(sentence.errors) for sentence in sentences)
    mismatched = len(sentences[-1].errors) > len(gold.errors) + len(test.errors)
    return (
        mismatched and sum(gold_copies) != sum(test_copies) and total == parameters.max_errors + 2
    )


def _rows(counts: Counts, status: np.ndarray) -> Iterator[str]:
    columns = (
        counts.matched,
        counts.gold,
        counts.test,
        counts.crossed,
        counts.words,
        counts.tagged,
    )
    table = np.column_stack([counts.length, status, *columns]).tolist()
    for line, (length, state, matched, gold, test, crossed, words, tagged) in enumerate(table, 1):
        yield (
            f"{line:4}  {length:3}    {state}  {percent(matched, gold):6.2f} "
            f"{percent(matched, test):6.2f}   {matched:3}    {gold:3}  {test:3}    {crossed:3}"
            f"   {words:4}  {tagged:4}   {percent(tagged, words):6.2f}\n"
        )


def _totals(counts: Counts, status: np.ndarray, cutoff: int) -> str:
    valid = counts.where(status == VALID)
    gold, test, matched = valid.brackets
    text = _RULE
    if gold and test:
        text += (
            f"{valid.recall:22.2f} {valid.precision:6.2f} {matched:6} {gold:5} {test:5}"
            f"  {valid.crossed.sum():5}"
        )
    short = counts.length <= cutoff
    return (
        f"{text}  {valid.words.sum():5} {valid.tagged.sum():5}   {valid.tagging:6.2f}\n"
        f"=== Summary ===\n\n-- All --\n{_summary(counts, status)}"
        f"\n-- len<={cutoff} --\n{_summary(counts.where(short), status[short])}"
    )


def _summary(counts: Counts, status: np.ndarray) -> str:
    valid = counts.where(status == VALID)
    precision, recall = valid.precision, valid.recall
    rows = {
        "Number of sentence": len(status),
        "Number of Error sentence": np.count_nonzero(status == ERROR),
        "Number of Skip  sentence": np.count_nonzero(status == SKIPPED),
        "Number of Valid sentence": valid.sentences,
        "Bracketing Recall": recall,
        "Bracketing Precision": precision,
        # The program's own arithmetic, so that the last digit rounds the same way.
        "Bracketing FMeasure": 2 * precision * recall / (precision + recall) if recall else "-nan",
        "Complete match": valid.exact,
        "Average crossing": valid.crossing,
        "No crossing": percent(np.count_nonzero(valid.crossed == 0), valid.sentences),
        "2 or less crossing": percent(np.count_nonzero(valid.crossed <= 2), valid.sentences),
        "Tagging accuracy": valid.tagging,
    }
    return "".join(
        f"{name:25} = {value:{'6.2f' if isinstance(value, float) else '>6'}}\n"
        for name, value in rows.items()
    )
