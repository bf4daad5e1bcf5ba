"""`synparse evalb`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from synparse.cli.options import Encoding, Json, Sections, Seed
from treebanks.support.defaults import SEED
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING
from treebanks.support.progress import log

if TYPE_CHECKING:
    from treebanks.evalb.program.parameters import Parameters
    from treebanks.evalb.program.report import Report

_FLAGS = {"max_errors": "-e", "cutoff": "-c"}


def command(
    context: typer.Context,
    gold: Annotated[Path, typer.Argument(help="Gold trees, raw or clean: a file or a folder.")],
    # Not a Path, since -L prints the name as it was typed.
    test: Annotated[str, typer.Argument(help="The parses; - is standard input.")],
    parameters: Annotated[
        Path | None,
        typer.Option("-p", "--parameters", help="Print EVALB's report, under this .prm file."),
    ] = None,
    max_errors: Annotated[
        int | None,
        typer.Option("-e", "--max-errors", help="EVALB's report, stopping past so many errors."),
    ] = None,
    cutoff: Annotated[
        int | None,
        typer.Option("-c", "--cutoff", help="EVALB's report, with this length in its second part."),
    ] = None,
    compact: Annotated[
        bool, typer.Option("-L", "--compact", help="The SPMRL report, with a one-line summary.")
    ] = False,
    charge_unparsed: Annotated[
        bool,
        typer.Option(
            "-X", "--charge-unparsed", help="The SPMRL report, where failed parses cost recall."
        ),
    ] = False,
    against: Annotated[
        Path | None, typer.Option(help="Other parses, to compare by paired bootstrap.")
    ] = None,
    spmrl: Annotated[
        bool, typer.Option("--spmrl", help="Follow the SPMRL convention: punctuation counts.")
    ] = False,
    labels: Annotated[
        Literal["plain", "full"],
        typer.Option(help="With full, also score function tags and whole word tags."),
    ] = "plain",
    empties: Annotated[
        bool, typer.Option("--empties", help="Also score empty elements and their antecedents.")
    ] = False,
    align: Annotated[
        bool,
        typer.Option(
            "--align", help="For parses of raw text: pair by characters, and score the cutting."
        ),
    ] = False,
    by_label: Annotated[bool, typer.Option("--by-label", help="Add scores by label.")] = False,
    by_length: Annotated[bool, typer.Option("--by-length", help="Add scores by length.")] = False,
    sections: Sections = None,
    as_json: Json = False,
    seed: Seed = SEED,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Score parses against gold trees, counting every sentence.

    Example: synparse evalb dev.mrg dev.parsed
    """
    if compact or charge_unparsed or (parameters, max_errors, cutoff) != (None, None, None):
        if against or by_label or by_length or sections or labels == "full" or empties or align:
            raise SynparseError(
                "-p, -e, -c, -L and -X print EVALB's fixed report; leave them out to use "
                "--against, --by-label, --by-length, --sections, --labels, --empties or --align"
            )
        from treebanks.evalb.program.report import make_report

        _print_report(make_report(gold, test, _in_order(context), encoding), as_json)
        return

    from synparse.cli import evalb_text as summary
    from treebanks.evalb.bootstrap import paired_bootstrap
    from treebanks.evalb.scoring import evalb

    scoring = partial(evalb, spmrl=spmrl, labels=labels, empties=empties, align=align)
    score = scoring(gold, test, encoding=encoding, sections=sections)
    record = score.to_dict() if as_json else {}
    blocks = [summary.format_summary(score), *summary.format_additions(score, by_label)]
    if by_label:
        blocks.append(summary.format_by_label(score))
    if by_length:
        blocks.append(summary.format_by_length(score))
    if against is not None:
        other = scoring(gold, against, encoding=encoding, sections=sections)
        comparison = paired_bootstrap(score, other, seed=seed)
        record["against"] = other.figures() | comparison._asdict()
        blocks.append(summary.format_comparison(against, other, comparison))
    print(json.dumps(record, indent=2, ensure_ascii=False) if as_json else "\n\n".join(blocks))


def _in_order(context: typer.Context) -> "Parameters":
    """As in the C programs, the later of a flag and the parameter file wins."""
    from treebanks.evalb.program.parameters import Parameters, read_parameters

    given = context.params  # in the order of the command line
    parameters = Parameters(given["spmrl"], given["compact"], given["charge_unparsed"])
    for name, value in given.items():
        if name in _FLAGS:
            parameters.override(**{name: value})
        elif name == "parameters" and value is not None:
            read_parameters(value, parameters, given["encoding"])
    for name, flag in _FLAGS.items():
        if given[name] not in (None, getattr(parameters, name)):
            log.warning(f"The parameter file overrides {flag}, as in EVALB; put {flag} after -p.")
    return parameters


def _print_report(report: "Report", as_json: bool) -> None:
    print(json.dumps(report.to_dict(), indent=2) + "\n" if as_json else report.text, end="")
    if report.aborted:
        raise SynparseError(
            f"the report stops where EVALB's does: {report.aborted}; try scoring without its flags"
        )
