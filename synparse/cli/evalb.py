"""`synparse evalb`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Json, Sections, Seed
from treebanks.support.defaults import SEED
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING


def command(
    gold: Annotated[Path, typer.Argument(help="Gold trees, raw or clean: a file or a folder.")],
    test: Annotated[Path, typer.Argument(help="The parses; - is standard input.")],
    parameters: Annotated[
        Path | None,
        typer.Option("-p", "--parameters", help="Print EVALB's report, under this .prm file."),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="Other parses, to compare by paired bootstrap.")
    ] = None,
    spmrl: Annotated[
        bool, typer.Option("--spmrl", help="Follow the SPMRL convention: punctuation counts.")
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
    if parameters is not None:
        if against or by_label or by_length or sections:
            raise SynparseError(
                "-p prints EVALB's fixed report; leave it out to use "
                "--against, --by-label, --by-length or --sections"
            )
        _print_report(gold, test, parameters, spmrl, as_json, encoding)
        return

    from treebanks.evalb import summary
    from treebanks.evalb.bootstrap import paired_bootstrap
    from treebanks.evalb.scoring import evalb

    score = evalb(gold, test, spmrl=spmrl, encoding=encoding, sections=sections)
    record = score.to_dict() if as_json else {}
    blocks = [summary.format_summary(score)]
    if by_label:
        blocks.append(summary.format_by_label(score))
    if by_length:
        blocks.append(summary.format_by_length(score))
    if against is not None:
        other = evalb(gold, against, spmrl=spmrl, encoding=encoding, sections=sections)
        comparison = paired_bootstrap(score, other, seed=seed)
        record["against"] = other.figures() | comparison._asdict()
        blocks.append(summary.format_comparison(against, other, comparison))
    print(json.dumps(record, indent=2, ensure_ascii=False) if as_json else "\n\n".join(blocks))


def _print_report(
    gold: Path, test: Path, parameters: Path, spmrl: bool, as_json: bool, encoding: str
) -> None:
    from treebanks.evalb.report import evalb_report

    report = evalb_report(gold, test, parameters, spmrl=spmrl, encoding=encoding)
    print(json.dumps(report.to_dict(), indent=2) + "\n" if as_json else report.text, end="")
    if report.aborted:
        raise SynparseError(
            f"the report stops where EVALB's does: {report.aborted}; try scoring without -p"
        )
