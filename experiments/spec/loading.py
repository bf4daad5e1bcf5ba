"""Reading a spec, and checking that its parts fit together."""

import codecs
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from experiments.spec.schema import (
    CorpusTable,
    Experiment,
    LinkTable,
    ParsingTable,
    SpecTable,
    TrainingTable,
    TreebankTable,
)
from experiments.spec.sweeps import Condition, Space, describe_fault, expand_parser, expand_spaces
from treebanks.support.errors import SynparseError, within
from treebanks.support.files import StrPath, open_text

_SHIPPED = Path(__file__).parent.parent / "studies"


@dataclass(frozen=True)
class Spec:
    path: Path
    text: str
    title: str
    corpora: dict[str, CorpusTable]
    treebanks: dict[str, TreebankTable]
    spaces: dict[str, list[Space]]
    parsers: dict[str, list[Condition]]
    experiments: dict[str, Experiment]  # by name; each has one treebank at most

    def spaces_of(self, groups: Iterable[str], corpus: str | None = None) -> list[Space]:
        spaces = (space.on_corpus(corpus) for group in groups for space in self.spaces[group])
        return list(dict.fromkeys(spaces))


def read_spec(source: StrPath) -> tuple[Path, str]:
    """The path and the text of a file, or of a shipped study."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    path = Path(source) if Path(source).is_file() else shipped.get(str(source))
    if path is None:
        raise SynparseError(f"{source}: not a file, nor a shipped study ({', '.join(shipped)})")
    try:
        with open_text(path.absolute()) as stream:
            return path, stream.read()
    except SynparseError as error:
        if isinstance(error.__cause__, UnicodeError):
            raise SynparseError(f"{path}: a spec must be saved as UTF-8") from error
        raise


def load_spec(source: StrPath) -> Spec:
    path, text = read_spec(source)
    with within(path):
        try:
            table = SpecTable.model_validate(tomllib.loads(text))
        except ValidationError as error:
            raise SynparseError(describe_fault(error)) from error
        except (ValueError, RecursionError) as error:  # tomllib lets Python's own limits through
            raise SynparseError(f"not TOML: {error}") from error
        _check_data(table)
        spaces, parsers = {}, {}
        for name, group in table.spaces.items():
            with within(f"spaces.{name}"):
                _require("corpus", group.corpus, table.corpora)
                _require_encoding(group.encoding)
                spaces[name] = expand_spaces(name, group)
        for name, parser in table.parsers.items():
            with within(f"parsers.{name}"):
                _require("group of spaces", parser.spaces, table.spaces)
                _require("parser", [parser.teacher], table.parsers)
                _require("corpus", [parser.text], table.corpora)
                parsers[name] = expand_parser(name, parser)
        for name, conditions in parsers.items():
            with within(f"parsers.{name}"):
                teacher = _teacher_of([name], parsers)
                parsers[name] = [replace(each, teacher=teacher) for each in conditions]
        experiments = _name_experiments(table)
    title = table.title or path.stem
    return Spec(path, text, title, table.corpora, table.treebanks, spaces, parsers, experiments)


def _teacher_of(students: list[str], parsers: dict[str, list[Condition]]) -> Condition | None:
    """That of the last of `students`, each of which learns from the next."""
    if (name := parsers[students[-1]][0].table.teacher) is None:
        return None
    if name in students:
        raise SynparseError(f"the teachers form a circle: {', '.join([*students, name])}")
    teacher, *others = parsers[name]
    if others or len(teacher.betas) > 1 or teacher.table.benepar:
        raise SynparseError(
            f"the teacher {name!r} must be one parser, with no sweep, one beta and no benepar"
        )
    return replace(teacher, teacher=_teacher_of([*students, name], parsers))


def _check_data(table: SpecTable) -> None:
    for name, corpus in table.corpora.items():
        with within(f"corpora.{name}"):
            _require("treebank", [corpus.tokens_like], table.treebanks)
            _require_encoding(corpus.encoding)
    for name, treebank in table.treebanks.items():
        with within(f"treebanks.{name}"):
            if not (treebank.source or treebank.train or treebank.dev or treebank.test):
                raise SynparseError("give source, or files for train, dev and test")
            _require_encoding(treebank.encoding)


def _name_experiments(table: SpecTable) -> dict[str, Experiment]:
    """A sweep over treebanks becomes an experiment for each."""
    named: dict[str, Experiment] = {}
    for number, experiment in enumerate(table.experiments, 1):
        with within(f"experiments.{number}"):
            _check_names(experiment, table)
        copies = [experiment]
        if isinstance(experiment, TrainingTable):
            copies = [experiment.model_copy(update={"treebank": [t]}) for t in experiment.treebank]
        for copy in copies:
            name = stem = experiment.name or experiment.kind
            count = 1
            while name in named:
                count += 1
                name = f"{stem}-{count}"
            named[name] = copy
    return named


def _check_names(experiment: Experiment, table: SpecTable) -> None:
    if not isinstance(experiment, ParsingTable):
        _require("group of spaces", experiment.spaces, table.spaces)
    if isinstance(experiment, ParsingTable | LinkTable):
        _require("treebank", experiment.treebank, table.treebanks)
        _require("parser", experiment.parsers, table.parsers)
        _require("corpus", [experiment.corpus], table.corpora)
    if isinstance(experiment, ParsingTable):
        _require("parser", [experiment.baseline, *(experiment.beside or ())], table.parsers)
        for transfer in experiment.transfers.values():
            _require("treebank", [transfer.train, transfer.test], table.treebanks)
            _require("corpus", [transfer.corpus], table.corpora)


def _require(kind: str, names: Iterable[str | None] | None, known: Collection[str]) -> None:
    for name in names or ():
        if name is not None and name not in known:
            has = ", ".join(map(repr, known)) or "none"
            raise SynparseError(f"no {kind} is named {name!r}; the spec has {has}")


def _require_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except (LookupError, ValueError) as error:
        raise SynparseError(f"unknown encoding {encoding!r}") from error
