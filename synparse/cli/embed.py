"""`synparse embed`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from embeddings.methods.registry import METHODS
from embeddings.methods.settings import EmbeddingSettings
from synparse.cli.options import Encoding, Jobs, Seed
from treebanks.support.files import DEFAULT_ENCODING, check_output


def command(
    text: Annotated[list[Path], Argument(help="Files or folders of text; - is standard input.")],
    output: Annotated[
        Path,
        Option(help="The vectors: word2vec text, or binary if named .bin; - is standard output."),
    ],
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = EmbeddingSettings.method,
    input: Annotated[
        str, Option(help="text (running text) or tokens (one tokenised sentence per line).")
    ] = EmbeddingSettings.input,
    tokens_like: Annotated[
        Path | None, Option(help="A treebank whose way of cutting and spelling words to follow.")
    ] = None,
    dim: Annotated[int, Option(help="Numbers in a vector.")] = EmbeddingSettings.dim,
    window: Annotated[int, Option(help="Context words on each side.")] = EmbeddingSettings.window,
    epochs: Annotated[int, Option(help="Length of training.")] = EmbeddingSettings.epochs,
    min_count: Annotated[
        int, Option(help="Occurrences that a word needs to get a vector.")
    ] = EmbeddingSettings.min_count,
    paper_preparation: Annotated[
        bool,
        Option(
            "--paper-preparation", help="Lower case, no punctuation or numerals, rare words as UNK."
        ),
    ] = False,
    positional: Annotated[
        bool, Option("--positional", help="For lexvec: keep the window's positions apart.")
    ] = False,
    seed: Seed = EmbeddingSettings.seed,
    jobs: Jobs = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Train word vectors on text.

    Example: synparse embed text.txt --tokens-like train.mrg --output words.vec
    """
    options = {name: value for name, value in locals().items() if name not in ("text", "output")}
    check_output(output, [text, tokens_like], side=True)

    from embeddings.files.load_save import save_vectors
    from embeddings.training import train_vectors

    save_vectors(train_vectors(text, **options), output)
