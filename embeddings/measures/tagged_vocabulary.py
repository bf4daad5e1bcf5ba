"""The words that have both a tag and a vector, in one space or in each of several."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from embeddings.files.load_save import VectorSource, load_vectors
from embeddings.measures.tag_sets import TagSet, TagSetSource, choose_tag_set
from treebanks.formats.read_tagged import Tagged, TagSource, count_tags
from treebanks.support.errors import SynparseError
from treebanks.vectors.word_vectors import WordVectors, require_coverage

Spaces = Iterable[VectorSource] | Mapping[str, VectorSource]


@dataclass(frozen=True)
class TaggedWords:
    rows: np.ndarray  # int64 [spaces, words], each word's row in each space
    fine: np.ndarray  # int64 [words], its commonest tag, an index into `tags`
    tags: list[str]
    coverage: list[float]  # [spaces], the share of the tagged tokens that have a vector


@dataclass(frozen=True)
class TaggedVocabulary(TaggedWords):
    coarse: np.ndarray  # int64 [words], an index into `tag_set.categories`; -1 for a minor tag
    tag_set: TagSet


def load_spaces(spaces: "Spaces | VectorSource") -> list[tuple[str, WordVectors]]:
    """Each space with a name for reports: its key, its path, or its place in the list."""
    if isinstance(spaces, Mapping):
        named = list(spaces.items())
    else:
        alone = isinstance(spaces, str | os.PathLike | WordVectors) or hasattr(spaces, "vectors")
        listed: Any = [spaces] if alone else spaces
        named = [
            (str(space) if isinstance(space, str | os.PathLike) else f"space {number}", space)
            for number, space in enumerate(listed, 1)
        ]
    if not named:
        raise SynparseError("no vectors were given")
    return [(name, load_vectors(space)) for name, space in named]


def tag_vocabulary(
    spaces: Sequence[tuple[str, WordVectors]], tags: TagSource, tag_set: TagSetSource | None
) -> TaggedVocabulary:
    """The tagged words, each with the category of its tag."""
    pair_counts = count_tags(tags)
    tag_counts: Counter[str] = Counter()
    for (_, tag), count in pair_counts.items():
        tag_counts[tag] += count
    chosen = choose_tag_set(tag_set, tag_counts)
    words = tag_words(spaces, pair_counts)
    category_ids = {category: number for number, category in enumerate(chosen.categories)}
    coarse = np.array([category_ids.get(chosen.category(tag) or "", -1) for tag in words.tags])
    return TaggedVocabulary(**vars(words), coarse=coarse[words.fine], tag_set=chosen)


def tag_words(
    spaces: Sequence[tuple[str, WordVectors]], pair_counts: Mapping[Tagged, int]
) -> TaggedWords:
    """Spellings that share a vector, as `Owls` and `owls` may, are one word and pool their tags."""
    word_counts: Counter[str] = Counter()
    for (word, _), count in pair_counts.items():
        word_counts[word] += count
    coverage = [
        require_coverage(space, word_counts, name=name, source="the tagged text")
        for name, space in spaces
    ]
    spellings = sorted(word_counts, key=lambda word: (word != word.lower(), word))
    rows = np.array([space.rows(spellings) for _, space in spaces])
    heads = _heads(rows)
    if (heads < 0).all():
        raise SynparseError("no tagged word has a vector in every space")
    tag_names = sorted({tag for _, tag in pair_counts})
    head_of = dict(zip(spellings, heads.tolist(), strict=True))
    tag_ids = {tag: number for number, tag in enumerate(tag_names)}
    pairs = np.array([(head_of[word], tag_ids[tag], n) for (word, tag), n in pair_counts.items()])
    words, fine = _commonest_tags(pairs[pairs[:, 0] >= 0], len(tag_names))
    order = np.argsort(rows[0, words])
    return TaggedWords(rows[:, words[order]], fine[order], tag_names, coverage)


def _heads(rows: np.ndarray) -> np.ndarray:
    """For each spelling the first that shares a row with it in any space; -1 if one lacks it."""
    heads = np.full(rows.shape[1], -1)
    shared = np.flatnonzero((rows >= 0).all(axis=0))
    heads[shared] = shared
    for space_rows in rows:
        current = np.unique(heads[shared])
        _, first, group = np.unique(space_rows[current], return_index=True, return_inverse=True)
        heads[shared] = current[first[group]][np.searchsorted(current, heads[shared])]
    return heads


def _commonest_tags(pairs: np.ndarray, tag_count: int) -> tuple[np.ndarray, np.ndarray]:
    """From rows of (word, tag, count): the words, and the tag of each; of equals, the first."""
    cells, cell_of = np.unique(pairs[:, 0] * tag_count + pairs[:, 1], return_inverse=True)
    words, tags = np.divmod(cells, tag_count)
    order = np.lexsort((tags, -np.bincount(cell_of, pairs[:, 2]), words))
    words, first = np.unique(words[order], return_index=True)
    return words, tags[order[first]]
