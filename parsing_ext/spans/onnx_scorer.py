"""A trained span scorer, run by ONNX Runtime so that parsing never needs torch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache

import numpy as np

from parsing_ext.spans.bracketings import bracket_probabilities
from parsing_ext.spans.protocol import SpanPosteriors
from parsing_ext.spans.session import open_session
from parsing_ext.spans.spelling import SpellingEncoder
from parsing_ext.spans.transformer import Transformer
from parsing_ext.storage.archive import Fields
from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.vectors.word_vectors import WordVectors

# The graph's inputs: int64 [words, features], float32 [words, dim], int64 [spans], int64 [spans].
# A transformer's states, if there is one, follow each word's vector.
INPUTS = ("features", "vectors", "starts", "ends")
# Its outputs: a bracket's log weight [spans], P(label | bracket) [spans, labels], and the tags'
# log-probabilities [words, tags].
OUTPUTS = ("brackets", "labels", "tags")


@dataclass(frozen=True)
class Inventory:
    """What the rows and columns of a network stand for."""

    labels: list[str]
    tags: list[str]
    features: list[str]
    dim: int  # of the word vectors; 0 without them


@lru_cache(64)
def _span_ends(words: int) -> tuple[np.ndarray, ...]:
    return tuple(np.array(np.triu_indices(words + 1, 1), np.int64))


class OnnxScorer:
    """A `SpanScorer`: an encoder makes a sentence's inputs, and the graph scores them."""

    def __init__(
        self,
        graph: bytes,
        inventory: Inventory,
        vectors: WordVectors | None,
        transformer: Transformer | None = None,
    ) -> None:
        self.labels, self.tags = inventory.labels, inventory.tags
        self._graph, self._inventory, self._transformer = graph, inventory, transformer
        self._encoder = SpellingEncoder(inventory.features, vectors)
        self._session = open_session(graph)

    def score(self, batch: Sequence[Sequence[str]]) -> list[SpanPosteriors]:
        found = []
        for words in batch:
            features, vectors = self._encode(words)
            log_weights, spans, log_tags = self._run(features, vectors)
            states = None if self._transformer is None else vectors[:, self._inventory.dim :]
            spans *= bracket_probabilities(log_weights).astype(np.float32)[:, None]
            found.append(SpanPosteriors(spans, np.exp(log_tags), states))
        return found

    def _encode(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        features, vectors = self._encoder.encode(words)
        if self._transformer is not None:
            vectors = np.hstack([vectors, self._transformer.states(words)])
        return features, vectors

    def _run(self, *encoded: np.ndarray) -> list[np.ndarray]:
        starts, ends = _span_ends(len(encoded[0]))
        return self._session.run(OUTPUTS, dict(zip(INPUTS, (*encoded, starts, ends), strict=True)))

    def fields(self) -> Fields:
        return {
            "graph": np.frombuffer(self._graph, np.uint8),
            "inventory": pack_json(asdict(self._inventory)),
            **({} if self._transformer is None else self._transformer.fields()),
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], vectors: WordVectors | None
    ) -> "OnnxScorer":
        """The checked inverse of `fields`."""
        try:
            inventory = Inventory(**unpack_json(arrays["inventory"]))
            for names in (inventory.labels, inventory.tags, inventory.features):
                if not isinstance(names, list) or not set(map(type, names)) <= {str}:
                    raise ValueError("its labels, tags and features are not lists of strings")
            transformer = Transformer.from_arrays(arrays) if "transformer" in arrays else None
            scorer = cls(arrays["graph"].tobytes(), inventory, vectors, transformer)
            scorer._check_graph()
        except ImportError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no narrower base class
            cause = " ".join(str(error).split())[:200]
            raise SynparseError(f"the span scorer is damaged ({cause})") from error
        return scorer

    def _check_graph(self) -> None:
        """Run two words that have the highest feature id."""
        features, vectors = self._encode(["a", "a"])
        outputs = self._run(np.full_like(features, len(self._inventory.features)), vectors + 1)
        shapes = [(3,), (3, len(self.labels)), (2, len(self.tags))]
        if [output.shape for output in outputs] != shapes:
            raise ValueError("its network does not fit its labels and tags")
        if not all(output.dtype == np.float32 and np.isfinite(output).all() for output in outputs):
            raise ValueError("its network does not give finite scores")
