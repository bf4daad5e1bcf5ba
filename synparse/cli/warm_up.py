"""`synparse warm-up`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from treebanks.support.errors import SynparseError
from treebanks.support.progress import log


def command(
    model: Annotated[
        Path | None, typer.Option(help="A model file.", show_default="the bundled English model")
    ] = None,
) -> None:
    """Compile all that parsing needs, as for a Docker image or a read-only install.

    Example: synparse warm-up
    """
    from parsing_ext.api.parser import Parser
    from parsing_ext.inference.engine import Engine
    from treebanks.kernels.cache import folders

    Engine(Parser.load(model).model).warm_up()
    kept = [folder for folder in folders.values() if folder is not None]
    if len(kept) < len(folders):
        raise SynparseError(
            "the compiled code could not be stored; run this as the user who installed synparse, "
            "or set NUMBA_CACHE_DIR to a folder that you can write to"
        )
    log.info(f"The compiled code is under {os.path.commonpath(kept)}.")
