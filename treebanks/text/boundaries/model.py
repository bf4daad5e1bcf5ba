"""Where a treebank would cut a run of letters."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from treebanks.text.boundaries.features import ROWS, Known, Role, Text, cut_rows, word_rows
from treebanks.text.boundaries.lattice import Lattice, best_cuts
from treebanks.text.boundaries.scripts import READING, UNSPACED, without_readings

_LONGEST_WORD = 12  # in possible cuts, so in letters for a script without spaces


@dataclass(frozen=True, eq=False)
class Boundaries:
    mark: str  # written on both sides of a cut; "" in a script without spaces
    known: Known
    rows: np.ndarray  # int32 [features], below ROWS
    weights: np.ndarray  # float32 [features]

    def to_arrays(self) -> dict[str, np.ndarray]:
        mark = np.frombuffer(self.mark.encode(), np.uint8)
        return {"mark": mark, **self.known._asdict(), "rows": self.rows, "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Boundaries":
        """Raises ValueError or KeyError if they are damaged."""
        for types in _STORED:
            shapes = {arrays[name].shape for name in types}
            typed = all(arrays[name].dtype == dtype for name, dtype in types.items())
            if not typed or len(shapes) > 1 or len(shapes.pop()) != 1:
                raise ValueError("bad word boundaries")
        mark, rows, weights = arrays["mark"].tobytes().decode(), arrays["rows"], arrays["weights"]
        if len(mark) > 1 or not (np.isfinite(weights) & (rows >= 0) & (rows < ROWS)).all():
            raise ValueError("bad word boundaries")
        return cls(mark, Known(arrays["keys"], arrays["classes"]), rows, weights)

    @cached_property
    def _identity(self) -> bytes:
        return b"/".join(array.tobytes() for array in self.to_arrays().values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Boundaries) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Boundaries, (self.mark, self.known, self.rows, self.weights)

    @cached_property
    def _table(self) -> np.ndarray:
        table = np.zeros(ROWS, np.float32)
        table[self.rows] = self.weights
        return table

    def cut(self, sentences: Sequence[Sequence[str]]) -> dict[int, list[str]]:
        """The parts of each token that has several, by its number among all the tokens.

        The tokens are in NFC, and no sentence is empty.
        """
        choices = find_choices(sentences, self.mark, self.known)
        found = best_cuts(choices.lattice, self._table)
        cuts = defaultdict(list)
        for token, at in zip(
            choices.tokens[found].tolist(), choices.at[found].tolist(), strict=True
        ):
            cuts[token].append(at)
        tokens = list(chain.from_iterable(sentences))
        return {number: _parts(tokens[number], at) for number, at in cuts.items()}


# The arrays of each group are as long as each other.
_STORED: tuple[dict[str, type], ...] = (
    {"mark": np.uint8},
    {"keys": np.uint64, "classes": np.uint32},
    {"rows": np.int32, "weights": np.float32},
)


def _parts(token: str, cuts: list[int]) -> list[str]:
    """`cuts` count the token's characters outside its readings."""
    for reading in READING.finditer(token) if "（" in token else ():
        cuts = [at + len(reading[0]) * (at >= reading.start()) for at in cuts]
    return [token[start:end] for start, end in pairwise([0, *cuts, len(token)])]


class Choices(NamedTuple):
    """The ways to cut some sentences."""

    lattice: Lattice
    tokens: np.ndarray  # int64 [nodes]: each one's token, among all the sentences'
    at: np.ndarray  # int64 [nodes]: its place in that token, leaving out readings


def find_choices(sentences: Sequence[Sequence[str]], mark: str, known: Known) -> Choices:
    text, places, owners = _possible_cuts(sentences, mark, known)
    runs = np.unique(owners)
    nodes = np.concatenate([text.starts[runs], places, text.ends[runs]])
    tokens = np.concatenate([runs, owners, runs])
    order = np.lexsort((nodes, tokens))
    nodes, tokens = nodes[order], tokens[order]
    cut = np.pad(np.arange(len(places)), len(runs), constant_values=-1)[order]
    earlier = np.arange(len(nodes)) - np.searchsorted(tokens, tokens)
    ends, back = np.nonzero(earlier[:, None] > np.arange(_LONGEST_WORD))
    lattice = Lattice(
        first_node=np.append(np.searchsorted(tokens, runs), len(nodes)),
        first_edge=np.searchsorted(ends, np.arange(len(nodes) + 1)),
        cut=cut,
        cut_rows=cut_rows(text, places, owners, known, bool(mark)),
        word_rows=word_rows(text, nodes[ends - back - 1], nodes[ends], known, bool(mark)),
    )
    return Choices(lattice, tokens, nodes - text.starts[tokens])


def _possible_cuts(
    sentences: Sequence[Sequence[str]], mark: str, known: Known
) -> tuple[Text, np.ndarray, np.ndarray]:
    """The text, the places in it, and their tokens. A marked cut needs a known tail."""
    tokens = chain.from_iterable(sentences)
    if not mark:
        text = Text([list(map(without_readings, sentence)) for sentence in sentences], "")
        return text, *text.inner_places(np.array([bool(UNSPACED.fullmatch(t)) for t in tokens]))
    text = Text(sentences, " ")
    places, owners = text.inner_places(np.array([t.replace("-", "").isalpha() for t in tokens]))
    possible = known.look_up(text.letters(places, text.ends[owners]), Role.TAIL) > 0
    return text, places[possible], owners[possible]
