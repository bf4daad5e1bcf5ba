"""What a lexicon can see of a word: its spelling and its vector."""

import unicodedata
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsing_ext.sparse_rows import SparseRows
from parsing_ext.storage.archive import Archive, Fields, require
from treebanks.kernels.simd import LANES
from treebanks.text.shape import word_shape
from treebanks.vectors.word_vectors import WordVectors

RECENT_WORDS = 1 << 13  # whose spelling is remembered: most tokens of any text


class Form(NamedTuple):
    """A word as it stands in a sentence."""

    word: str
    signature: str


def _suffixes(form: Form) -> list[str | None]:
    return [form.word[-n:].lower() if len(form.word) > n else None for n in (1, 2, 3, 4)]


def _morphology(form: Form) -> list[str | None]:
    word = form.word
    affixes = [
        part if len(word) >= n else None for n in (1, 2, 3) for part in (word[:n], word[-n:])
    ]
    flags = [word[0].isupper(), word.isupper(), any(map(str.isdigit, word)), "-" in word]
    return affixes + ["" if flag else None for flag in flags]


def _script(form: Form) -> list[str | None]:
    """Without capitals to go by: the scripts at a word's two ends, and its first letter."""
    word = form.word
    if word.lower() != word.upper() or not word.isalpha():
        return [None, None]
    return ["+".join(unicodedata.name(end, "?").split()[0] for end in (word[0], word[-1])), word[0]]


# Each template fills a fixed number of slots; None leaves a slot empty.
TEMPLATES: dict[str, Callable[[Form], list[str | None]]] = {
    "identity": lambda form: [form.word],
    "lower": lambda form: [form.word.lower()],
    "signature": lambda form: [form.signature],
    "suffixes": _suffixes,
    "shape": lambda form: [word_shape(form.word[:40])],
    "script": _script,
    "morphology": _morphology,
}


def _spell_out(templates: tuple[str, ...], form: Form) -> list[str | None]:
    values = [value for template in templates for value in TEMPLATES[template](form)]
    return [None if value is None else f"{slot} {value}" for slot, value in enumerate(values)]


@dataclass(frozen=True)
class Features:
    """Features are numbered: the dense ones, the buckets of each dimension, then `names`."""

    templates: list[str]
    names: list[str]
    vectors: WordVectors | None
    projection: np.ndarray  # float32 [dim + 1, n]: a vector and a 1 to n dense features
    edges: np.ndarray  # float32 [bucketed dimensions, buckets - 1]: the limits between buckets

    @classmethod
    def collect(
        cls, forms: Sequence[Form], templates: list[str], vectors: WordVectors | None = None
    ) -> "Features":
        """The spelling features of `forms`, with no use of the vectors yet."""
        names = {name for form in forms for name in _spell_out(tuple(templates), form) if name}
        unused = np.zeros((1 if vectors is None else vectors.dim + 1, 0), np.float32)
        return cls(templates, sorted(names), vectors, unused, np.zeros((0, 0), np.float32))

    def fields(self) -> Fields:
        return {
            "templates": self.templates,
            "features": self.names,
            "lexicon_has_vectors": self.vectors is not None,
            "vector_projection": self.projection,
            "bucket_edges": self.edges,
        }

    @classmethod
    def load(cls, archive: Archive, vectors: WordVectors | None) -> "Features":
        vectors = vectors if archive["lexicon_has_vectors"] else None
        dim, templates = 0 if vectors is None else vectors.dim, archive.strings("templates")
        projection = archive.array("vector_projection", np.float32, dim + 1, None if dim else 0)
        edges = archive.array("bucket_edges", np.float32, None, None)
        require(set(templates) <= set(TEMPLATES) and len(edges) in (0, dim), "features")
        return cls(templates, archive.strings("features"), vectors, projection, edges)

    @property
    def dense(self) -> int:
        """The features that every word has: a constant, then the projected vector."""
        return 1 + self.projection.shape[1]

    @property
    def size(self) -> int:
        return self.dense + self.edges.size + len(self.edges) + len(self.names)

    def slots(self, template: str) -> range:
        """Where a template's features stand in the rows that `encode` returns."""
        before = tuple(self.templates[: self.templates.index(template)])
        first = self.dense + len(self.edges) + len(_spell_out(before, Form("a", "")))
        return range(first, first + len(_spell_out((template,), Form("a", ""))))

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return dict(zip(self.names, range(self.size - len(self.names), self.size), strict=True))

    @cached_property
    def _recent(self) -> dict[Form, bytes]:
        return {}

    def _spelling(self, form: Form) -> bytes:
        """The numbers of its spelling features, as int32."""
        if len(self._recent) >= RECENT_WORDS:
            self._recent.clear()
        numbers = [self._numbers.get(name, 0) for name in _spell_out(tuple(self.templates), form)]
        self._recent[form] = packed = array("i", numbers).tobytes()
        return packed

    @cached_property
    def _padded_projection(self) -> np.ndarray:
        return np.pad(self.projection, ((0, 0), (0, -self.projection.shape[1] % LANES)))

    def _project(self, matrix: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Not by BLAS, whose threads would fight with the parser's. No vector gives zeros."""
        size = len(self.projection)
        columns = np.empty((len(matrix), size), np.int32)
        columns[:] = np.arange(size)
        design = SparseRows(columns, np.concatenate([matrix, found[:, None]], 1), size)
        return design.times(self._padded_projection)[:, : self.dense - 1]

    def encode(self, forms: Sequence[Form]) -> SparseRows:
        """A row for each form. Its first `dense` slots are the dense features, in order."""
        recent, dense = self._recent.get, self.dense
        packed = b"".join([recent(form) or self._spelling(form) for form in forms])
        spelling = np.frombuffer(packed, np.int32).reshape(len(forms), -1)
        first = dense + len(self.edges)
        columns = np.zeros((len(forms), first + spelling.shape[1]), np.int32)
        columns[:, first:] = spelling
        values = np.empty(columns.shape, np.float32)
        if self.vectors is not None:
            matrix, found = self.vectors.lookup([form.word for form in forms])
            values[:, 1:dense] = self._project(matrix, found)
            if len(self.edges):
                buckets = (matrix[:, :, None] > self.edges).sum(2)
                offsets = dense + np.arange(len(self.edges)) * (self.edges.shape[1] + 1)
                columns[:, dense:first] = (offsets + buckets) * found[:, None]
        values[:, 0] = 1
        values[:, dense:] = columns[:, dense:] > 0
        columns[:, :dense] = np.arange(dense)
        return SparseRows(columns, values, self.size)
