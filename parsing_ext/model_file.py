"""The model file. Each part gives its `fields`, and its `load` checks every shape and index,
since the kernels check none."""

import io
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import IO, Any

import numpy as np

from parsing_ext.annotation.annotator import Annotator
from parsing_ext.calibration import Calibration
from parsing_ext.gaps import GapNetwork
from parsing_ext.grammar.closure import Closure
from parsing_ext.lexicon.features import Features
from parsing_ext.lexicon.lexicon import Lexicon
from parsing_ext.model import Member, Model, Projection
from parsing_ext.settings import Settings
from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.storage.archive import Archive, prefixed, read_archive, require, write_archive
from parsing_ext.storage.migrations import FORMAT, migrate
from treebanks.support.files import StrPath
from treebanks.text.boundaries.model import Boundaries
from treebanks.text.habits import TokenHabits
from treebanks.trees.heads import HeadRules
from treebanks.vectors.word_vectors import WordVectors

# The parts that a model may lack, by their names in `Model`. Each loads after those above it.
_OPTIONAL: dict[str, Callable[[Archive, Model], Any]] = {
    "projection": Projection.load,
    "gaps": lambda archive, model: GapNetwork.load(
        archive, model.lexicon.features.dense, len(model.closure.skeleton.labels)
    ),
    "scorer": lambda archive, model: OnnxScorer.from_arrays(archive.arrays(), model.vectors),
    "heads": lambda archive, model: HeadRules(archive["table"]),
    "annotator": lambda archive, model: Annotator.load(archive, model.heads, model.vectors),
}


def write_model(model: Model, stream: IO[bytes], compress: bool = True) -> None:
    parts = {name: part for name in _OPTIONAL if (part := getattr(model, name)) is not None}
    boundaries = model.habits.boundaries
    fields = {
        "settings": asdict(model.settings),
        "facts": model.facts,
        "habits": model.habits.to_dict(),
        "calibration": model.calibration,
        "scorer_share": model.scorer_share,
        "parts": list(parts),
        **model.closure.fields(),
        **model.lexicon.fields(),
        **prefixed("boundaries", {} if boundaries is None else boundaries.to_arrays()),
        **prefixed("vectors", {} if model.vectors is None else model.vectors.to_arrays()),
    }
    for name, part in [*enumerate(model.members), *parts.items()]:
        fields |= prefixed(name, part.fields())
    write_archive(stream, "model", FORMAT, fields, compress=compress)


def model_bytes(model: Model) -> bytes:
    write_model(model, stream := io.BytesIO(), compress=False)
    return stream.getvalue()


def load_model(source: StrPath | bytes) -> Model:
    with read_archive(source, "model", FORMAT) as archive:
        migrate(archive)
        model = _load_core(archive)
        for name in archive.strings("parts"):
            model = replace(model, **{name: _OPTIONAL[name](archive.part(name), model)})
        return model


def _load_habits(archive: Archive) -> TokenHabits:
    habits, arrays = TokenHabits.from_dict(archive["habits"]), archive.part("boundaries").arrays()
    return replace(habits, boundaries=Boundaries.from_arrays(arrays)) if arrays else habits


def _load_core(archive: Archive) -> Model:
    settings, closure = Settings(**archive["settings"]), Closure.load(archive)
    arrays = archive.part("vectors").arrays()
    vectors = WordVectors.from_arrays(arrays) if arrays else None
    require(settings.grammars and (arrays or settings.oov != "nearest"), "settings")
    tags, features = len(closure.skeleton.tags), Features.load(archive, vectors)
    lexicon = Lexicon.load(archive, str(settings.signatures), tags, features)
    members = map(archive.part, range(settings.grammars or 0))
    calibration = archive["calibration"] and Calibration(*map(float, archive["calibration"]))
    require(
        not calibration or (np.isfinite(calibration).all() and 0 < calibration[2] <= 1), "curve"
    )
    sizes = (archive["facts"][name] for name in ("tokens", "words"))
    require(all(isinstance(size, int) and size > 0 for size in sizes), "facts")
    require(0 <= archive["scorer_share"] <= 1, "share")
    return Model(
        settings=settings,
        facts=dict(archive["facts"]),
        habits=_load_habits(archive),
        closure=closure,
        lexicon=lexicon,
        members=[Member.load(member, closure, lexicon) for member in members],
        calibration=calibration or None,
        vectors=vectors,
        scorer_share=float(archive["scorer_share"]),
    )
