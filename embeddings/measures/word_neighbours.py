"""A word's nearest neighbours, with their tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embeddings.files.load_save import VectorSource, load_vectors
from embeddings.measures.tagged_vocabulary import tag_words
from embeddings.nearest import nearest
from treebanks.formats.read_tagged import TagSource, count_tags
from treebanks.support.errors import SynparseError
from treebanks.support.files import EXTRAS_SUFFIX


@dataclass(frozen=True)
class Neighbour:
    word: str
    cosine: float
    tag: str | None


@dataclass(frozen=True)
class Neighbourhood:
    word: str
    tag: str | None
    from_subwords: bool  # the word is not in the vocabulary
    neighbours: list[Neighbour]


def word_neighbours(
    vectors: VectorSource,
    words: str | Sequence[str],
    tags: TagSource | None = None,
    *,
    count: int = 10,
) -> list[Neighbourhood]:
    """For each word its nearest by cosine in the whole space, and the commonest tag of each."""
    if count < 1:
        raise SynparseError("`count` must be 1 or more")
    space = load_vectors(vectors)
    words = [words] if isinstance(words, str) else words
    queries, found = space.lookup(words)
    for word, is_found in zip(words, found, strict=True):
        if not is_found and space.subwords is None:
            raise SynparseError(
                f"{word!r} has no vector, and there are no subwords to build one from "
                f"(methods that have them keep them in a {EXTRAS_SUFFIX} file beside the vectors)"
            )
        if not is_found:
            raise SynparseError(f"{word!r} has no vector, and none of its subwords is known")
    tag_of: dict[int, str] = {}
    if tags is not None:
        tagged = tag_words([("the vectors", space)], count_tags(tags))
        tag_of = {row: tagged.tags[t] for row, t in zip(tagged.rows[0], tagged.fine, strict=True)}
    own_rows = space.rows(words)
    filled = space.filled_rows
    candidates = space.matrix if len(filled) == len(space.words) else space.matrix[filled]
    own_places = np.where(own_rows < 0, -1, filled.searchsorted(own_rows))
    places, cosines = nearest(queries, candidates, count, exclude=own_places)
    near = filled[places]
    results = []
    for number, (word, own) in enumerate(zip(words, own_rows.tolist(), strict=True)):
        pairs = zip(near[number].tolist(), cosines[number].tolist(), strict=True)
        listed = [Neighbour(space.words[row], cosine, tag_of.get(row)) for row, cosine in pairs]
        results.append(Neighbourhood(word, tag_of.get(own), own < 0, listed))
    return results
