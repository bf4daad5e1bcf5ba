"""Training as users ask for it: from files, with choices made on held-out trees."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from embeddings.files.load_save import VectorSource, load_vectors
from parsing_ext.api.held_out import parse_trees, try_on_dev
from parsing_ext.api.parser import Parser
from parsing_ext.settings import Settings
from parsing_ext.training.checkpoint import check_checkpoint
from parsing_ext.training.train import Run, check_settings, train_model
from treebanks.evalb.scoring import Score, evalb
from treebanks.formats.read_trees import TreeSource, read_treebank
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, StrPath
from treebanks.support.progress import log
from treebanks.trees.overlap import check_held_out
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors


def train_parser(
    treebank: TreeSource,
    *,
    embeddings: "VectorSource | None" = None,
    dev: TreeSource | None = None,
    beta: float | Sequence[float] = Settings.beta,
    limit: int | None = None,
    jobs: int | None = None,
    checkpoint: StrPath | None = None,
    resume: bool = False,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> Parser:
    """Train on the first `limit` trees of `treebank`: paths or `nltk.Tree`s.

    `settings` are the options of `synparse train`: `lexicon`, `splits`, `grammars`, `oov`,
    `signatures`, `neighbours`, `features`, `buckets`, `span_scorer` and `seed`. `dev` chooses among
    several values of `beta`, calibrates confidences, and has its F1 put in `inspect()["data"]`.
    `checkpoint` names a file to write after each round; with `resume`, training carries on from it.
    """
    betas = [beta] if isinstance(beta, int | float) else list(beta)
    choices = [Settings(beta=float(value), **settings) for value in betas]
    if len(choices) != 1 and not (choices and dev is not None and choices[0].lexicon == "pooled"):
        raise SynparseError("choosing among values of `beta` needs `lexicon='pooled'` and `dev`")
    if checkpoint is not None:
        check_checkpoint(checkpoint, [treebank, embeddings, dev])
    trees, vectors = _read(treebank, embeddings, choices[0], limit, encoding)
    held_out = None if dev is None else read_treebank(dev, encoding=encoding)
    if held_out is not None and (note := check_held_out((trees, held_out))):
        log.warning(note)
    # One checkpoint cannot serve several models; they are retrained from the start.
    path = Path(checkpoint) if checkpoint is not None and len(choices) == 1 else None
    parsers = (Parser(train_model(trees, c, vectors, Run(jobs, path, resume))) for c in choices)
    if held_out is None:
        return next(parsers)

    def tried(parser: Parser) -> Parser:
        parser = try_on_dev(parser, held_out, jobs)
        choice = f" with beta {parser.model.settings.beta:g}" if len(choices) > 1 else ""
        log.info(f"Dev F1{choice}: {parser.model.facts['dev_f1']:.2f}")
        return parser

    return max(map(tried, parsers), key=lambda parser: parser.model.facts["dev_f1"])


def cross_validate(
    treebank: TreeSource,
    folds: int = 10,
    *,
    embeddings: "VectorSource | None" = None,
    limit: int | None = None,
    jobs: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> Score:
    """Parse each fold with a parser trained on the others, and score all the trees together.

    Folds are runs of neighbouring trees, so that a document seldom helps to parse itself.
    """
    chosen = Settings(**settings)
    trees, vectors = _read(treebank, embeddings, chosen, limit, encoding)
    if not 2 <= folds <= len(trees):
        raise SynparseError(f"`folds` must be from 2 to the number of trees, {len(trees):,}")
    cuts = pairwise(len(trees) * fold // folds for fold in range(folds + 1))
    parts = [(trees[:start] + trees[end:], trees[start:end]) for start, end in cuts]
    if note := check_held_out(*parts):
        log.warning(note)
    parses: list[Tree] = []
    for fold, (training, held_out) in enumerate(parts, 1):
        log.info(f"Fold {fold} of {folds}.")
        model = train_model(training, chosen, vectors, Run(jobs))
        parses += parse_trees(Parser(model), held_out, jobs)
    return evalb(trees, parses)


def _read(
    treebank: TreeSource,
    embeddings: "VectorSource | None",
    settings: Settings,
    limit: int | None,
    encoding: str,
) -> tuple[list[Tree], WordVectors | None]:
    check_settings(settings, embeddings is not None)
    trees = read_treebank(treebank, encoding=encoding, limit=limit)
    return trees, None if embeddings is None else load_vectors(embeddings, encoding=encoding)
