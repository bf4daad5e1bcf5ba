"""`synparse train`."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from parsing_ext.lexicon.trainers.registry import LEXICONS
from parsing_ext.settings import TAUGHT_SENTENCES, Settings
from synparse.cli.options import Encoding, Jobs, Sections, Seed, SkipInvalid
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, STANDARD_STREAM, check_output, is_stream
from treebanks.support.progress import log

_BY_SIZE = "follows the treebank's size"


def command(
    treebanks: Annotated[list[Path], typer.Argument(help="Bracketed trees: files or folders.")],
    output: Annotated[
        Path | None, typer.Option(help="The model file to write; - is standard output.")
    ] = None,
    embeddings: Annotated[Path | None, typer.Option(help="Word vectors for the lexicon.")] = None,
    dev: Annotated[
        Path | None, typer.Option(help="Trees to report an F1 and calibrate confidences on.")
    ] = None,
    from_model: Annotated[
        str | None,
        typer.Option("--from", metavar="english|MODEL", help="A model to adapt (extra `neural`)."),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(help="Print an F1 cross-validated over this many folds.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="Train on the first N trees.")] = None,
    lexicon: Annotated[str, typer.Option(help=f"One of {', '.join(LEXICONS)}.")] = Settings.lexicon,
    splits: Annotated[
        int | None, typer.Option(help="Rounds of splitting.", show_default=_BY_SIZE)
    ] = None,
    grammars: Annotated[
        int | None, typer.Option(help="Size of the ensemble.", show_default=_BY_SIZE)
    ] = None,
    span_scorer: Annotated[
        bool, typer.Option("--span-scorer", help="Add the neural span scorer (extra `neural`).")
    ] = False,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FOLDER", help="A Hugging Face encoder for the span scorer."),
    ] = None,
    encoder_layers: Annotated[
        int | None, typer.Option(help="Its layers to keep.", show_default="half, and at least six")
    ] = None,
    tune_encoder: Annotated[
        bool, typer.Option("--tune-encoder", help="Train the encoder too: slower, more accurate.")
    ] = False,
    teacher: Annotated[
        Path | None, typer.Option(help="A model whose parses of --text to learn from.")
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(metavar="TEXT...", help="Raw text: files or folders.")
    ] = None,
    text_input: Annotated[str, typer.Option(help="Of --text: text, lines or tokens.")] = "text",
    text_limit: Annotated[
        int, typer.Option(help="Sentences for the teacher to parse.")
    ] = TAUGHT_SENTENCES,
    heads: Annotated[
        Path | None, typer.Option(help="Head rules in TOML.", show_default="Collins's, or learned")
    ] = None,
    oov: Annotated[str, typer.Option(help="Unknown words: signature or nearest.")] = Settings.oov,
    signatures: Annotated[
        str | None, typer.Option(help="english or general.", show_default="english for Penn tags")
    ] = None,
    beta: Annotated[
        str, typer.Option(help="pooled: the inverse radius, or several such as 2,4,8 with --dev.")
    ] = f"{Settings.beta:g}",
    neighbours: Annotated[
        int, typer.Option(help="pooled: neighbours of a word.")
    ] = Settings.neighbours,
    uncapped: Annotated[
        bool, typer.Option("--uncapped", help="pooled: borrow without limit, as in the paper.")
    ] = False,
    features: Annotated[
        str | None, typer.Option(help="featured: any of identity,morphology,embedding.")
    ] = None,
    buckets: Annotated[
        int, typer.Option(help="featured: buckets of a dimension.")
    ] = Settings.buckets,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on from the checkpoint of a stopped run.")
    ] = False,
    sections: Sections = None,
    skip_invalid: SkipInvalid = False,
    seed: Seed = Settings.seed,
    jobs: Jobs = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Train a parser on a treebank.

    Example: synparse train train.mrg --embeddings words.vec --output parser.model
    """
    if output is None and folds is None:
        raise SynparseError("name the model file to write with --output")
    old = None if from_model == "english" else from_model
    check_output(output, [treebanks, embeddings, dev, old, teacher, text, encoder, heads])
    checkpoint = None if output is None or is_stream(output) else Path(f"{output}.checkpoint")
    if resume and output is not None and checkpoint is None:
        raise SynparseError("--resume needs a file as --output, since the checkpoint is beside it")
    if str(output) == STANDARD_STREAM and (folds is not None or sys.stdout.isatty()):
        raise SynparseError("a model cannot share standard output with a terminal or --folds")
    betas = _numbers(beta)
    if folds is not None and len(betas) > 1:
        raise SynparseError("--folds takes one value of --beta")

    from parsing_ext.api.train import Training, plan_lesson
    from parsing_ext.training.stages import Execution
    from synparse.cli.evalb_text import format_summary

    settings = Settings(
        lexicon=lexicon,
        splits=splits,
        grammars=grammars,
        span_scorer=span_scorer,
        encoder=encoder,
        encoder_layers=encoder_layers,
        tune_encoder=tune_encoder,
        oov=oov,
        signatures=signatures,
        neighbours=neighbours,
        uncapped=uncapped,
        features=None if features is None else features.replace(",", " ").split(),
        buckets=buckets,
        seed=seed,
    )
    training = Training(
        treebanks,
        embeddings,
        dev,
        [replace(settings, beta=value) for value in betas],
        Execution(jobs, checkpoint, resume),
        lesson=plan_lesson(teacher, text, text_input, text_limit, encoding),
        from_model=from_model,
        heads=heads,
        limit=limit,
        sections=sections,
        encoding=encoding,
        skip_invalid=skip_invalid,
    )
    if folds is not None:
        summary = format_summary(training.cross_validate(folds))
        with suppress(BrokenPipeError):  # the model is still wanted
            print(summary)
    if output is not None:
        training.parser().save(output)
        if checkpoint is not None:
            checkpoint.unlink(missing_ok=True)
            log.info(f"Wrote {output}.")


def _numbers(text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError as error:
        raise SynparseError(f"--beta takes numbers such as 2,4,8, not {text!r}") from error
