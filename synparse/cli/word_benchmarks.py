"""`synparse word-benchmarks`."""

from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Jobs, Json, Seed
from synparse.cli.vector_options import VectorFiles, VectorFormat, load_named
from treebanks.support.defaults import SEED
from treebanks.support.files import DEFAULT_ENCODING


def command(
    vectors: VectorFiles,
    folder: Annotated[
        Path | None,
        typer.Option(
            help="Where the standard benchmarks are.", show_default="$SYNPARSE_DATA/word-benchmarks"
        ),
    ] = None,
    similarity: Annotated[
        list[Path] | None, typer.Option(help="Your own file of two words and a rating per row.")
    ] = None,
    analogy: Annotated[
        list[Path] | None, typer.Option(help="Your own file of four words per row.")
    ] = None,
    categorisation: Annotated[
        list[Path] | None, typer.Option(help="Your own file of a category and a word per row.")
    ] = None,
    missing: Annotated[
        str,
        typer.Option(
            help="An item with an unknown word: skip it, or give the word the mean vector."
        ),
    ] = "skip",
    top: Annotated[int, typer.Option(min=1, help="Use each space's first N words.")] = 300_000,
    format: VectorFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
    seed: Seed = SEED,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Score vectors on word similarity, analogy and categorisation.

    With files of your own, the standard benchmarks run only if --folder is given too.

    Example: synparse word-benchmarks words.vec
    """
    from embeddings.measures.benchmark_files import read_benchmark
    from embeddings.measures.benchmark_scores import word_benchmarks
    from embeddings.measures.standard_benchmarks import standard_benchmarks
    from synparse.cli.vector_text import benchmarks_report, json_report

    own = {"similarity": similarity, "analogy": analogy, "categorisation": categorisation}
    benchmarks = [
        read_benchmark(path, kind, encoding=encoding) for kind in own for path in own[kind] or []
    ]
    if folder or not benchmarks:
        benchmarks = standard_benchmarks(folder) + benchmarks
    spaces = load_named(vectors, format, encoding)
    results = word_benchmarks(spaces, benchmarks, missing=missing, top=top, seed=seed, jobs=jobs)
    print(json_report(results) if as_json else benchmarks_report(results))
