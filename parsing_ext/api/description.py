"""What a model has learned, for people to read."""

from dataclasses import asdict
from typing import Any

import numpy as np

from parsing_ext.lexicon.emission import guess_substates, mix, select
from parsing_ext.model import Model


def describe(model: Model, top_words: int) -> dict[str, Any]:
    skeleton = model.closure.skeleton
    sizes = model.members[0].grammar.sizes.tolist()
    phrases = zip(skeleton.labels[: skeleton.first_tag], sizes, strict=False)
    return {
        "settings": asdict(model.settings),
        "data": model.facts,
        "phrases": dict(phrases),
        "tags": dict(zip(skeleton.tags, _top_words(model, top_words), strict=True)),
    }


def _top_words(model: Model, count: int) -> list[list[list[str]]]:
    """For each tag and substate of the first grammar, the words that it emits most."""
    lexicon, (grammar, substates) = model.lexicon, model.members[0]
    sizes = grammar.sizes[model.closure.skeleton.first_tag :]
    rows, tags = np.divmod(lexicon.entry_keys, lexicon.tag_count)
    known = rows < len(lexicon.words)
    rows, tags = rows[known], tags[known]
    leaves = select(lexicon.tables, lexicon.look_up(lexicon.forms(lexicon.words)), rows, tags)
    guess = guess_substates(leaves, substates.weights, sizes)
    uses = mix(leaves, substates.counts, guess) * lexicon.entry_counts[leaves.entries, None]
    tables = []
    for tag, size in enumerate(sizes):
        best = np.argsort(-uses[tags == tag, :size], axis=0, kind="stable")[:count]
        tables.append([[lexicon.words[row] for row in top] for top in rows[tags == tag][best.T]])
    return tables
