"""A table whose values may be lists, as one space or one parser for each combination."""

import json
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import product
from pathlib import PurePath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from embeddings.methods.settings import EmbeddingSettings as SpaceSettings
from experiments.spec.schema import ParserTable, SpacesTable, listed
from parsing_ext.lexicon.trainers.registry import kind_of
from parsing_ext.settings import Settings as ParserSettings
from treebanks.support.errors import SynparseError

MAX_SWEEP = 1000

_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind) for kind in (SpaceSettings, ParserSettings)
}
_SET_ELSEWHERE = {SpaceSettings: {"input", "jobs"}, ParserSettings: {"seed"}}
_SHORT_NAMES = {"window": "w", "dim": "d"}


@dataclass(frozen=True)
class Space:
    """Trained, with `corpus` and `settings`, or loaded, with `path`."""

    name: str
    family: str  # spaces of one family are not independent evidence
    corpus: str | None = None
    settings: SpaceSettings | None = None
    path: str | None = None
    encoding: str | None = None

    @property
    def options(self) -> dict[str, Any]:
        if self.settings is None:
            return {}
        chosen = asdict(self.settings).items()
        return {key: value for key, value in chosen if key not in _SET_ELSEWHERE[SpaceSettings]}

    def on_corpus(self, corpus: str | None) -> "Space":
        """The same method on other text. A loaded space stays as it is."""
        return replace(self, corpus=corpus) if corpus and self.corpus else self


@dataclass(frozen=True)
class Condition:
    """One parser of a sweep. Its values of beta are not conditions: dev chooses among them."""

    name: str
    table: ParserTable
    settings: ParserSettings
    betas: tuple[float, ...]
    teacher: "Condition | None" = None

    def on_corpus(self, corpus: str | None) -> "Condition":
        """The same student, and any that teaches it, on other text."""
        if corpus is None or self.teacher is None:
            return self
        table = self.table.model_copy(update={"text": corpus})
        return replace(self, table=table, teacher=self.teacher.on_corpus(corpus))


def expand_spaces(name: str, table: SpacesTable) -> list[Space]:
    options = table.model_extra or {}
    if (table.corpus is None) == (table.path is None):
        raise SynparseError("give either corpus, to train, or path, to load")
    if table.path is not None:
        if options:
            raise SynparseError(f"{next(iter(options))} is no setting of a loaded space")
        names = [name if len(table.path) == 1 else PurePath(path).name for path in table.path]
        return [
            Space(short, table.family or name, path=path, encoding=table.encoding)
            for short, path in zip(names, table.path, strict=True)
        ]
    chosen = [_build(SpaceSettings, values) for values in _combinations(options)]
    return [
        Space(settings.method, table.family or settings.method, corpus, settings)
        for corpus, settings in product(table.corpus or (), chosen)
    ]


def expand_parser(name: str, table: ParserTable) -> list[Condition]:
    options = dict(table.model_extra or {})
    teaching = sorted(table.model_fields_set & {"teacher", "text", "text_limit"})
    if table.benepar is not None:
        if foreign := [*options, *teaching, *(["spaces"] if table.spaces else [])]:
            raise SynparseError(f"{foreign[0]} is no setting of benepar")
        if (table.benepar.encoder is None) == (table.benepar.model is None):
            raise SynparseError("give benepar either encoder, to train, or model, to load")
    if teaching and (table.teacher is None or table.text is None):
        raise SynparseError("a student needs both teacher, a parser, and text, a corpus")
    if (teaching or "encoder" in options) and options.setdefault("span_scorer", True) is not True:
        raise SynparseError("with an encoder or a teacher, span_scorer can only be true")
    features = options.get("features")
    if isinstance(features, list) and not any(isinstance(item, list) for item in features):
        options["features"] = [features]  # one set; a list of lists is a sweep
    given = options.pop("beta", ParserSettings.beta)
    betas = tuple(_build(ParserSettings, values).beta for values in _combinations({"beta": given}))
    swept = [key for key, value in options.items() if len(listed(value)) > 1]
    conditions = []
    for values in _combinations(options):
        settings = _build(ParserSettings, values | {"beta": betas[0]})
        label = " ".join([name, *(_phrase(key, getattr(settings, key)) for key in swept)])
        reads_beta = "beta" in kind_of(settings).options
        conditions.append(Condition(label, table, settings, betas if reads_beta else betas[:1]))
    if len(betas) > 1 and all(len(condition.betas) == 1 for condition in conditions):
        raise SynparseError('several values of beta need lexicon = "pooled"')
    return conditions


def label_spaces(spaces: Sequence[Space], ignore: Collection[str] = ()) -> dict[Space, str]:
    """Each space's method, then whatever settings tell the spaces of one method apart."""
    described = {space: space.options | {"corpus": space.corpus} for space in spaces}
    namesakes: dict[str, list[Space]] = {}
    for space in described:
        namesakes.setdefault(space.name, []).append(space)
    labels: dict[Space, str] = {}
    for name, group in namesakes.items():
        if any(space.path for space in group):
            labels |= {
                space: space.path if len(group) > 1 and space.path else name for space in group
            }
            continue
        keys = [k for k in described[group[0]] if len({described[s][k] for s in group}) > 1]
        for space in group:
            parts = [_phrase(key, described[space][key]) for key in keys if key not in ignore]
            labels[space] = " ".join([name, *parts])
    return {space: labels[space] for space in described}


def _phrase(key: str, value: Any) -> str:
    text = "+".join(value) if isinstance(value, tuple) else str(value)
    return _SHORT_NAMES.get(key, f"{key}=") + text


def _combinations(options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    lists = {key: listed(value) for key, value in options.items()}
    for key, values in lists.items():
        if not values or len(set(map(repr, values))) < len(values):
            raise SynparseError(
                f"{key}: {'a value is repeated' if values else 'the list is empty'}"
            )
    if (count := math.prod(map(len, lists.values()))) > MAX_SWEEP:
        raise SynparseError(f"the sweep has {count:,} combinations; the limit is {MAX_SWEEP:,}")
    return (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))


def _build[Settings: (SpaceSettings, ParserSettings)](
    kind: type[Settings], values: dict[str, Any]
) -> Settings:
    known = [field.name for field in fields(kind) if field.name not in _SET_ELSEWHERE[kind]]
    for key in values:
        if key not in known:
            raise SynparseError(f"unknown setting {key!r}; the options are {', '.join(known)}")
    try:
        # Through JSON, where the strict rules still take a table for a dataclass.
        return _ADAPTERS[kind].validate_json(json.dumps(values, default=str), strict=True)
    except ValidationError as error:
        raise SynparseError(describe_fault(error)) from error


def describe_fault(error: ValidationError) -> str:
    """The first fault on one line. An unknown key comes first, since it explains a missing one."""
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = ".".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
    cause = {"extra_forbidden": "unknown key", "missing": "this key is missing"}.get(
        fault["type"], fault["msg"].removeprefix("Value error, ")
    )
    return f"{place}: {cause[:1].lower()}{cause[1:]}".removeprefix(": ")
