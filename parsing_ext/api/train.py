"""Training as users ask for it: from files, with choices made on held-out trees."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Unpack

from embeddings.files.load_save import VectorSource, load_vectors
from parsing_ext.annotation.empties import without_empties
from parsing_ext.api.parser import Parser
from parsing_ext.lexicon.trainers.registry import check_vectors, kind_of
from parsing_ext.model import Model
from parsing_ext.settings import MAX_TAUGHT, TAUGHT_SENTENCES, ParserOptions, Settings
from parsing_ext.spans.training.train import check_encoder
from parsing_ext.storage.checkpoint import check_checkpoint
from parsing_ext.training.adapting import Base, open_base
from parsing_ext.training.held_out import parse_trees, try_on_dev
from parsing_ext.training.stages import Execution, TrainingData, train_model
from parsing_ext.training.teaching import Lesson
from treebanks.evalb.scoring import Score, evalb
from treebanks.formats.read_trees import Treebank, TreeSource, read_treebank
from treebanks.support.errors import SynparseError, whole_number
from treebanks.support.extras import require_extra
from treebanks.support.files import DEFAULT_ENCODING, StrPath, list_files
from treebanks.support.progress import log
from treebanks.support.threads import count_jobs
from treebanks.trees.heads import HeadTable, read_head_rules
from treebanks.trees.normalise import Keep
from treebanks.trees.overlap import check_held_out
from treebanks.trees.tree import Tree


def train_parser(
    treebank: TreeSource,
    *,
    embeddings: "VectorSource | None" = None,
    dev: TreeSource | None = None,
    from_model: Parser | StrPath | None = None,
    teacher: Parser | StrPath | None = None,
    text: StrPath | Sequence[StrPath] | None = None,
    text_input: str = "text",
    text_limit: int = TAUGHT_SENTENCES,
    heads: StrPath | HeadTable | None = None,
    beta: float | Sequence[float] = Settings.beta,
    limit: int | None = None,
    jobs: int | None = None,
    checkpoint: StrPath | None = None,
    resume: bool = False,
    encoding: str = DEFAULT_ENCODING,
    **settings: Unpack[ParserOptions],
) -> Parser:
    """Train on the first `limit` trees of `treebank`: paths or `nltk.Tree`s.

    `settings` are the options of `synparse train`: `lexicon`, `splits`, `grammars`, `oov`,
    `signatures`, `neighbours`, `uncapped`, `features`, `buckets`, `span_scorer`, `encoder`,
    `encoder_layers`, `tune_encoder` and `seed`. `dev` chooses among several values of `beta`, fits
    confidences and the span scorer's share, and has its F1 put in `inspect()["data"]`. A `teacher`
    parses up to `text_limit` sentences of the files `text`, and those trees are learned from too.
    `from_model` is a parser to adapt to the trees; "english" is the bundled one.
    `heads` is a table of head rules, or a TOML file of one, for the labels that it names.
    `checkpoint` names a file to write as training goes; with `resume`, training carries on from it.
    """
    betas = [beta] if isinstance(beta, int | float) else beta
    choices = [Settings(beta=float(value), **settings) for value in betas]
    run = Execution(jobs, None if checkpoint is None else Path(checkpoint), resume)
    lesson = plan_lesson(teacher, text, text_input, text_limit, encoding)
    return Training(
        treebank,
        embeddings,
        dev,
        choices,
        run,
        lesson=lesson,
        from_model=from_model,
        heads=heads,
        limit=limit,
        encoding=encoding,
    ).parser()


def cross_validate(
    treebank: TreeSource,
    folds: int = 10,
    *,
    embeddings: "VectorSource | None" = None,
    from_model: Parser | StrPath | None = None,
    beta: float = Settings.beta,
    limit: int | None = None,
    jobs: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    **settings: Unpack[ParserOptions],
) -> Score:
    """Parse each fold with a parser trained on the others, and score all the trees together.

    Folds are runs of neighbouring trees, so that a document seldom helps to parse itself.
    """
    choices, run = [Settings(beta=beta, **settings)], Execution(jobs)
    training = Training(
        treebank,
        embeddings,
        None,
        choices,
        run,
        from_model=from_model,
        limit=limit,
        encoding=encoding,
    )
    return training.cross_validate(folds)


def plan_lesson(
    teacher: Parser | StrPath | None,
    text: StrPath | Sequence[StrPath] | None,
    kind: str,
    limit: int,
    encoding: str,
) -> Lesson | None:
    if kind not in ("text", "lines", "tokens"):
        raise SynparseError(f"`text_input` must be text, lines or tokens, not {kind!r}")
    if teacher is None and not text:
        return None
    if teacher is None or not text:
        raise SynparseError("`teacher` and `text` need each other")
    files, limit = list_files(text), whole_number("text_limit", limit, 1, MAX_TAUGHT)
    parser = teacher if isinstance(teacher, Parser) else Parser.load(teacher)
    return Lesson(parser.model, files, kind, limit, encoding)


class Training:
    """A user's request, checked before anything is read, and then read once."""

    def __init__(
        self,
        treebank: TreeSource,
        embeddings: "VectorSource | None",
        dev: TreeSource | None,
        choices: list[Settings],
        run: Execution,
        *,
        limit: int | None,
        lesson: Lesson | None = None,
        from_model: Parser | StrPath | None = None,
        heads: StrPath | HeadTable | None = None,
        sections: str | None = None,
        **reading: Any,
    ) -> None:
        if lesson is not None or from_model is not None:
            choices = [replace(settings, span_scorer=True) for settings in choices]
        self._base = base = None if from_model is None else _load_base(from_model, choices)
        has_vectors = embeddings is not None or (
            base is not None and base.model.vectors is not None
        )
        _check(choices, has_vectors, dev is not None)
        count_jobs(run.jobs)
        if run.checkpoint is not None:
            check_checkpoint(run.checkpoint, [treebank, embeddings, dev, lesson and lesson.text])
        self._choices, self._lesson = choices, lesson
        # One checkpoint cannot serve several models; they are retrained from the start.
        self._run = run if len(choices) == 1 else Execution(run.jobs)
        self._heads = None if heads is None else read_head_rules(heads)
        keep = Keep.FUNCTIONS | Keep.INDICES | Keep.EMPTIES
        self._whole = read_treebank(treebank, limit=limit, sections=sections, keep=keep, **reading)
        self._trees = Treebank(map(without_empties, self._whole))
        if base is not None:
            base.check_language(self._trees)
        self._dev = None if dev is None else read_treebank(dev, **reading)
        if self._dev is not None and (note := check_held_out((self._trees, self._dev))):
            log.warning(note)
        encoding = reading["encoding"]
        self._vectors = None if embeddings is None else load_vectors(embeddings, encoding=encoding)

    def parser(self) -> Parser:
        return Parser(max(map(self._model, self._choices), key=lambda m: m.facts.get("dev_f1", 0)))

    def _model(self, settings: Settings) -> Model:
        data = TrainingData(
            self._trees, lesson=self._lesson, whole=self._whole, heads=self._heads, base=self._base
        )
        model = train_model(data, settings, self._vectors, self._run)
        if self._dev is not None:
            model = try_on_dev(model, self._dev, self._run.jobs)
            choice = f" with beta {settings.beta:g}" if len(self._choices) > 1 else ""
            log.info(f"Dev F1{choice}: {model.facts['dev_f1']:.2f}")
        return model

    def cross_validate(self, folds: int) -> Score:
        trees, (settings,), run = self._trees, self._choices, Execution(self._run.jobs)
        if self._lesson is not None:
            raise SynparseError("`folds` cannot hold trees out of a `teacher`, which may know them")
        if not 2 <= folds <= len(trees):
            raise SynparseError(f"`folds` must be from 2 to the number of trees, {len(trees):,}")
        cuts = pairwise(len(trees) * fold // folds for fold in range(folds + 1))
        parts = [(trees[:start] + trees[end:], trees[start:end]) for start, end in cuts]
        if note := check_held_out(*parts):
            log.warning(note)
        if self._base is not None:
            log.warning("The F1 holds only if `from_model` was not trained on these trees.")
        parses: list[Tree] = []
        for fold, (training, held_out) in enumerate(parts, 1):
            log.info(f"Fold {fold} of {folds}.")
            model = train_model(
                TrainingData(training, base=self._base), settings, self._vectors, run
            )
            parses += parse_trees(model, held_out, run.jobs)
        return evalb(trees, parses)


def _load_base(source: Parser | StrPath, choices: list[Settings]) -> Base:
    if any(settings.encoder is not None for settings in choices):
        raise SynparseError("`from_model` keeps its own encoder, or has none; leave out `encoder`")
    require_extra("neural", "adapting a model")
    if not isinstance(source, Parser):
        source = Parser.load(None if source == "english" else source)
    return open_base(source.model)


def _check(choices: list[Settings], has_vectors: bool, has_dev: bool) -> None:
    if len(choices) != 1 and not (choices and has_dev and "beta" in kind_of(choices[0]).options):
        raise SynparseError("choosing among values of `beta` needs `lexicon='pooled'` and `dev`")
    # Any `features` may come with vectors, so that a sweep over them needs no special case.
    settings = replace(choices[0], features=None) if has_vectors else choices[0]
    check_vectors(settings, has_vectors, "embeddings")
    if settings.span_scorer:
        require_extra("neural", "training a span scorer")
    check_encoder(settings)
