"""The EVALB program's report, byte for byte."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from treebanks.evalb.counts import Counts, percent
from treebanks.evalb.program.lines import STRAY_TEXT
from treebanks.evalb.program.parameters import Parameters, read_parameters
from treebanks.evalb.program.rules import (
    CHARGED,
    ERROR,
    SKIPPED,
    VALID,
    Row,
    count_as_reported,
    count_every_sentence,
    judge,
)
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
    aborted: str | None  # why the text stops early, where the program's does

    def to_dict(self) -> dict[str, Any]:
        return self.reported.figures() | {
            "left_out": self.left_out,
            "aborted": self.aborted,
            "all_sentences": self.everything.figures(),
        }


def evalb_report(
    gold: StrPath,
    test: StrPath,
    parameter_file: StrPath | None = None,
    *,
    spmrl: bool = False,
    max_errors: int | None = None,
    cutoff: int | None = None,
    charge_unparsed: bool = False,
    compact: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> Report:
    """Score two files, one tree per line, as EVALB does, or with `spmrl` its SPMRL version.

    `max_errors` and `cutoff` are -e and -c, and override the file. `charge_unparsed` and `compact`
    are -X and -L, which only the SPMRL version has, so they imply it.
    """
    parameters = Parameters(spmrl, compact, charge_unparsed)
    if parameter_file is not None:
        read_parameters(parameter_file, parameters, encoding)
    parameters.override(max_errors=max_errors, cutoff=cutoff)
    return make_report(gold, test, parameters, encoding)


def make_report(gold: StrPath, test: StrPath, parameters: Parameters, encoding: str) -> Report:
    with open_text(gold, encoding) as gold_stream, open_text(test, encoding) as test_stream:
        gold_lines, test_lines = list(gold_stream), list(test_stream)
    if not gold_lines:
        raise SynparseError(f"{gold}: the file is empty")
    lines = zip_longest(gold_lines, test_lines[: len(gold_lines)], fillvalue="")
    verdicts = [
        judge(line, ours, theirs, parameters) for line, (ours, theirs) in enumerate(lines, 1)
    ]
    events = [(verdict.errors, verdict.rows) for verdict in verdicts[: len(test_lines)]]
    if len(gold_lines) != len(test_lines):
        unpaired = verdicts[len(events)].errors if len(events) < len(verdicts) else []
        cause = f"gold has {len(gold_lines):,} lines and test has {len(test_lines):,}"
        events.append(([*unpaired, cause], []))
    rows, abort = _rows_printed(events, parameters.max_errors)

    counts = count_as_reported(rows, parameters)
    status = np.array([row.status for row in rows], int)
    text = _HEADING + "".join(_format_rows(rows, counts))
    if not abort and parameters.compact:
        text += _one_line(counts, status, test)
    elif not abort:
        text += _totals(counts, status, parameters.cutoff)
    left_out = len(verdicts) - sum(row.compared and row.status == VALID for row in rows)
    everything = count_every_sentence(verdicts, parameters) if left_out else counts
    if left_out:
        treats = "overcharges or leaves out" if CHARGED in status else "leaves out"
        log.warning(
            f"The report {treats} {left_out:,} of {len(verdicts):,} sentences. "
            f"Over all of them: F1 {everything.f1:.2f}, precision {everything.precision:.2f}, "
            f"recall {everything.recall:.2f}, tagging {everything.tagging:.2f}"
        )
    return Report(text, _valid(counts, status), everything, left_out, abort)


def _rows_printed(
    events: list[tuple[list[str], list[Row]]], max_errors: int
) -> tuple[list[Row], str | None]:
    """From each line's errors and rows: the rows before the program gives up, and why it does."""
    printed: list[Row] = []
    allowed = max(max_errors + 1, 0)
    for line, (errors, rows) in enumerate(events, 1):
        if not errors:
            printed += rows
            continue
        log.warning(f"Line {line}: {'; '.join(dict.fromkeys(errors))}")
        if STRAY_TEXT in errors:
            return printed, f"line {line} has {STRAY_TEXT}"
        printed += [row for row in rows if row.errors_before <= allowed]
        allowed -= len(errors)
        if allowed < 0:
            limit = f"MAX_ERROR (-e) {max_errors}"
            return printed, f"line {line} brings more errors than {limit} allows"
    return printed, None


def _format_rows(rows: list[Row], counts: Counts) -> Iterator[str]:
    names = ("length", "matched", "gold", "test", "crossed", "words", "tagged")
    columns = (getattr(counts, name).tolist() for name in names)
    for row, length, matched, gold, test, crossed, words, tagged in zip(
        rows, *columns, strict=True
    ):
        yield (
            f"{row.line:4}  {length:3}    {row.status}  {percent(matched, gold):6.2f} "
            f"{percent(matched, test):6.2f}   {matched:3}    {gold:3}  {test:3}    {crossed:3}"
            f"   {words:4}  {tagged:4}   {percent(tagged, words):6.2f}\n"
        )


def _valid(counts: Counts, status: np.ndarray) -> Counts:
    return counts.where((status == VALID) | (status == CHARGED))


def _f_measure(valid: Counts) -> str:
    """By the program's own arithmetic, so that the last digit rounds the same way."""
    precision, recall = valid.precision, valid.recall
    return f"{2 * precision * recall / (precision + recall):.2f}" if recall else "-nan"


def _one_line(counts: Counts, status: np.ndarray, test: StrPath) -> str:
    valid = _valid(counts, status)
    if valid.precision != valid.recall:
        log.info("As in the SPMRL program's line, Prec is the recall and Rec the precision.")
    return (
        f"F1: {_f_measure(valid):>6} %\tPrec: {valid.recall:6.2f} %\t"
        f"Rec: {valid.precision:6.2f} %\tPOS: {valid.tagging:6.2f} %\tEX: {valid.exact:6.2f} %\t"
        f"Unparsed: {len(status) - valid.sentences:6}\tSent: {len(status):6}\tfile: {test}\n"
    )


def _totals(counts: Counts, status: np.ndarray, cutoff: int) -> str:
    valid = _valid(counts, status)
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
    valid = _valid(counts, status)
    rows = {
        "Number of sentence": len(status),
        "Number of Error sentence": np.count_nonzero(status == ERROR),
        "Number of Skip  sentence": np.count_nonzero(status == SKIPPED),
        "Number of Valid sentence": valid.sentences,
        "Bracketing Recall": valid.recall,
        "Bracketing Precision": valid.precision,
        "Bracketing FMeasure": _f_measure(valid),
        "Complete match": valid.exact,
        "Average crossing": valid.crossing,
        "No crossing": percent(int((valid.crossed == 0).sum()), valid.sentences),
        "2 or less crossing": percent(int((valid.crossed <= 2).sum()), valid.sentences),
        "Tagging accuracy": valid.tagging,
    }
    return "".join(
        f"{name:25} = {value:{'6.2f' if isinstance(value, float) else '>6'}}\n"
        for name, value in rows.items()
    )
