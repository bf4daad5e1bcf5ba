"""The model file. Loading checks every shape and index, since the kernels check none."""

from dataclasses import asdict
from itertools import pairwise

import numpy as np

from parsing_ext.calibration import Calibration
from parsing_ext.gaps.network import REACH, ROLES, GapNetwork
from parsing_ext.grammar.closure import Closure
from parsing_ext.grammar.latent import Grammar, from_rows
from parsing_ext.grammar.skeleton import NO_CHILD, Skeleton
from parsing_ext.lexicon.features import TEMPLATES, Features
from parsing_ext.lexicon.lexicon import Lexicon, Substates
from parsing_ext.lexicon.signatures import SIGNATURES
from parsing_ext.model import Member, Model, Projection
from parsing_ext.settings import MAX_SPLITS, Settings
from parsing_ext.storage.archive import Archive, read_archive, require, write_archive
from parsing_ext.storage.migrations import FORMAT, migrate
from parsing_ext.storage.packing import pack, unpack
from treebanks.kernels.simd import padded
from treebanks.support.files import StrPath
from treebanks.text.habits import TokenHabits
from treebanks.vectors.word_vectors import WordVectors

_LEXICON_NUMBERS = ("substate_strength", "smoothing", "guessed_mass")
_LEXICON_ARRAYS = ("entry_keys", "entry_counts", "strengths", "tag_shares", "sparse_keys")


def save_model(model: Model, path: StrPath) -> None:
    skeleton, lexicon, features = model.closure.skeleton, model.lexicon, model.lexicon.features
    header = {
        "settings": asdict(model.settings),
        "facts": model.facts,
        "habits": asdict(model.habits),
        "calibration": model.calibration,
        "labels": skeleton.labels,
        "first_tag": skeleton.first_tag,
        "chains": model.closure.chains,
        "words": lexicon.words,
        "classes": lexicon.classes,
        "templates": features.templates,
        "features": features.names,
        "lexicon_has_vectors": features.vectors is not None,
        "has_projection": model.projection is not None,
        "has_gaps": model.gaps is not None,
        **{name: getattr(lexicon, name) for name in _LEXICON_NUMBERS},
    }
    arrays = {
        "rules": skeleton.rules,
        "rule_counts": skeleton.counts,
        "vector_projection": features.projection,
        "bucket_edges": features.edges,
        "tag_weights": pack(lexicon.tag_weights),
        **{name: getattr(lexicon, name) for name in _LEXICON_ARRAYS},
    }
    for number, (grammar, substates) in enumerate(model.members):
        arrays |= _grammar_arrays(f"{number}/", grammar)
        arrays |= {f"{number}/{name}": pack(part) for name, part in substates._asdict().items()}
    if model.projection is not None:
        arrays |= _grammar_arrays("projection/", model.projection.grammar)
        arrays["projection/averaging"] = pack(model.projection.averaging)
    if model.gaps is not None:
        arrays |= {f"gaps/{name}": pack(part) for name, part in model.gaps._asdict().items()}
    for prefix, part in (("vectors/", model.vectors), ("scorer/", model.scorer)):
        if part is not None:
            arrays |= {prefix + name: array for name, array in part.to_arrays().items()}
    write_archive(path, "model", FORMAT, header, arrays)


def _grammar_arrays(prefix: str, grammar: Grammar) -> dict[str, np.ndarray]:
    arrays = {prefix + name: getattr(grammar, name) for name in ("sizes", "starts", "pairs")}
    return arrays | {prefix + "probabilities": pack(grammar.weights)}


def load_model(path: StrPath) -> Model:
    with read_archive(path, "model", FORMAT) as archive:
        migrate(archive)
        header = archive.header
        settings = Settings(**header["settings"])
        require(settings.signatures in SIGNATURES and settings.grammars, "settings")
        closure = _read_closure(archive)
        arrays = archive.group("vectors/")
        vectors = WordVectors.from_arrays(arrays) if arrays else None
        require(vectors is not None or settings.oov != "nearest", "vectors")
        lexicon = _read_lexicon(archive, settings, len(closure.skeleton.tags), vectors)
        members = [
            _read_member(archive, f"{number}/", closure, lexicon)
            for number in range(settings.grammars or 0)
        ]
        projection = scorer = None
        if header["has_projection"]:
            grammar = _read_grammar(archive, "projection/", closure)
            shape = (
                lexicon.tag_count,
                members[0].grammar.weights.shape[1],
                grammar.weights.shape[1],
            )
            projection = Projection(grammar, _read_packed(archive, "projection/averaging", *shape))
        if settings.span_scorer:
            from parsing_ext.spans.scorer import SpanScorer

            scorer = SpanScorer.from_arrays(archive.group("scorer/"))
        gaps = _read_gaps(archive, closure, lexicon) if header["has_gaps"] else None
        calibration = Calibration(*map(float, header["calibration"]))
        require(np.isfinite(calibration).all() and 0 < calibration.ceiling <= 1, "calibration")
        facts, habits = dict(header["facts"]), TokenHabits.from_dict(header["habits"])
    return Model(
        settings,
        facts,
        habits,
        closure,
        lexicon,
        members,
        projection,
        vectors,
        scorer,
        gaps,
        calibration,
    )


def _read_packed(archive: Archive, name: str, *shape: int | None) -> np.ndarray:
    values = unpack(archive.array(name, np.uint16, *shape))
    require(np.isfinite(values).all(), name)
    return values


def _read_closure(archive: Archive) -> Closure:
    labels, first_tag = archive.strings("labels"), archive.header["first_tag"]
    require(isinstance(first_tag, int) and 0 < first_tag < len(labels), "first tag")
    rules = archive.indices("rules", np.int32, len(labels), None, 3)
    parents, lefts, _ = rules.T
    require((np.diff(parents) >= 0).all() and parents[-1] < first_tag and lefts.all(), "rules")
    counts = archive.array("rule_counts", np.float32, len(rules))
    require((counts > 0).all(), "rule counts")
    chains = [tuple(map(int, chain)) for chain in archive.header["chains"]]
    steps = set(map(tuple, rules[rules[:, 2] == NO_CHILD, :2].tolist()))
    require(all(chain and steps.issuperset(pairwise(chain)) for chain in chains), "chains")
    empty = [chain[0] for chain in chains if len(chain) == 1]
    require(chains == sorted(chains) and empty == list(range(len(labels))), "chains")
    return Closure(Skeleton(labels, first_tag, rules, counts), chains)


def _read_lexicon(
    archive: Archive, settings: Settings, tags: int, vectors: WordVectors | None
) -> Lexicon:
    vectors = vectors if archive.header["lexicon_has_vectors"] else None
    dim = 0 if vectors is None else vectors.dim
    features = Features(
        archive.strings("templates"),
        archive.strings("features"),
        vectors,
        archive.array("vector_projection", np.float32, dim + 1, None if dim else 0),
        archive.array("bucket_edges", np.float32, None, None),
    )
    require(
        set(features.templates) <= set(TEMPLATES) and len(features.edges) in (0, dim), "features"
    )
    words, classes = archive.strings("words"), archive.strings("classes")
    require(words and all(words), "words")
    rows = len(words) + len(classes) + 1
    entry_keys = archive.indices("entry_keys", np.int64, (rows - 1) * tags, None)
    lexicon = Lexicon(
        signatures=str(settings.signatures),
        words=words,
        classes=classes,
        entry_keys=entry_keys,
        entry_counts=archive.array("entry_counts", np.float32, len(entry_keys) + 1),
        strengths=archive.array("strengths", np.float32, rows),
        tag_shares=archive.array("tag_shares", np.float32, tags),
        features=features,
        tag_weights=_read_packed(archive, "tag_weights", features.size, padded(tags)),
        sparse_keys=archive.indices("sparse_keys", np.int64, features.size * tags, None),
        **{name: float(archive.header[name]) for name in _LEXICON_NUMBERS},
    )
    require((lexicon.strengths > 0).all() and (lexicon.tag_shares > 0).all(), "lexicon")
    return lexicon


def _read_grammar(archive: Archive, prefix: str, closure: Closure) -> Grammar:
    symbols = len(closure.skeleton.labels)
    sizes = archive.indices(prefix + "sizes", np.int32, 2**MAX_SPLITS + 1, symbols)
    require(sizes.all(), "sizes")
    width = padded(int(sizes.max()))
    pairs = archive.indices(prefix + "pairs", np.uint8, width, None, 2)
    starts = archive.indices(prefix + "starts", np.int32, len(pairs) + 1, len(closure.rules) + 1)
    require((np.diff(starts) >= 0).all(), "starts")
    weights = _read_packed(archive, prefix + "probabilities", len(pairs), width)
    require((weights >= 0).all(), "probabilities")
    return from_rows(closure.rules, sizes, starts, pairs, weights)


def _read_gaps(archive: Archive, closure: Closure, lexicon: Lexicon) -> GapNetwork:
    hidden = _read_packed(archive, "gaps/hidden", 2 * REACH * lexicon.features.dense, None)
    units, outputs = hidden.shape[1], len(ROLES) * padded(len(closure.skeleton.labels))
    require(units == padded(units), "gaps")
    return GapNetwork(hidden, _read_packed(archive, "gaps/output", units, outputs))


def _read_member(archive: Archive, prefix: str, closure: Closure, lexicon: Lexicon) -> Member:
    grammar = _read_grammar(archive, prefix, closure)
    lengths = (len(lexicon.entry_counts), len(lexicon.parameter_tags), lexicon.tag_count)
    parts = [
        _read_packed(archive, prefix + name, length, grammar.weights.shape[1])
        for name, length in zip(Substates._fields, lengths, strict=True)
    ]
    return Member(grammar, Substates(*parts))
