"""A parser that was pickled as its parts, turned into a model file of format 1.

The model file's migrations do the rest.
"""

import io
from dataclasses import asdict
from types import SimpleNamespace
from typing import Any

import numpy as np

from parsing_ext.api.parser import Parser
from parsing_ext.model_file import load_model
from parsing_ext.storage.archive import Fields, prefixed, write_archive
from treebanks.support.json_arrays import pack_json

Inventory = SimpleNamespace


def scorer_fields(graph: bytes, inventory: Any) -> Fields:
    return {"graph": np.frombuffer(graph, np.uint8), "inventory": pack_json(vars(inventory))}


def parser_of(model: Any) -> Parser:
    fields = {
        "settings": vars(model.settings),
        "facts": model.facts,
        "habits": asdict(model.habits),
        "calibration": model.calibration,
        "has_projection": model.projection is not None,
        "has_gaps": model.gaps is not None,
        **model.closure.fields(),
        **model.lexicon.fields(),
        **prefixed("scorer", model.scorer or {}),
    }
    if model.vectors is not None:
        model.vectors.verbatim = True
        fields |= prefixed("vectors", model.vectors.to_arrays())
    parts = [*enumerate(model.members), ("projection", model.projection), ("gaps", model.gaps)]
    for name, part in parts:
        fields |= prefixed(name, {} if part is None else part.fields())
    write_archive(stream := io.BytesIO(), "model", 1, fields, compress=False)
    return Parser(load_model(stream.getvalue()))
