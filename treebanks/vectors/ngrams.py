"""fastText's vectors for unseen words: the mean over hashed character n-grams."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from treebanks.support.errors import SynparseError
from treebanks.vectors.lengths import halved

_FNV_START, _FNV_PRIME = 2166136261, 16777619


@dataclass(frozen=True, eq=False)
class NgramSubwords:
    """Holds only the buckets that training reached; the rest are noise, and count as zero."""

    shortest: int
    longest: int
    bucket_count: int
    buckets: np.ndarray  # int64 [kept], rising
    table: np.ndarray  # float32 [kept, dim]

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """float32 [words, dim]."""
        vectors = np.zeros((len(words), self.table.shape[1]), np.float32)
        for vector, word in zip(vectors, words, strict=True):
            if buckets := self._buckets_of(word):
                rows = np.searchsorted(self.buckets, buckets) % len(self.buckets)
                vector += self.table[rows[self.buckets[rows] == buckets]].sum(axis=0) / len(buckets)
        return vectors

    def _buckets_of(self, word: str) -> list[int]:
        characters = [character.encode(errors="replace") for character in f"<{word}>"]
        buckets = []
        for start in range(len(characters)):
            code = _FNV_START
            for length, character in enumerate(characters[start : start + self.longest], 1):
                for byte in character:  # fastText hashes signed bytes
                    code = (code ^ (byte - 256 * (byte > 127))) * _FNV_PRIME & 0xFFFFFFFF
                is_lone_mark = length == 1 and start in (0, len(characters) - 1)
                if length >= self.shortest and not is_lone_mark:
                    buckets.append(code % self.bucket_count)
        return buckets

    def to_arrays(self) -> dict[str, np.ndarray]:
        sizes = np.array([self.shortest, self.longest, self.bucket_count])
        return {"ngrams": sizes, "buckets": self.buckets, "table": halved(self.table)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "NgramSubwords":
        shortest, longest, bucket_count = map(int, arrays["ngrams"])
        buckets, table = arrays["buckets"].astype(np.int64), arrays["table"].astype(np.float32)
        fits = table.ndim == 2 and buckets.shape == table.shape[:1] and table.size > 0
        if not fits or bucket_count < 1 or not np.isfinite(table).all():
            raise SynparseError("the table of character n-grams is damaged")
        return cls(shortest, longest, bucket_count, buckets, table)
