"""A trained span scorer, run by ONNX Runtime so that parsing never needs torch."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from parsing_ext.spans.bracketings import bracket_probabilities
from parsing_ext.spans.encoders.spelling import FEATURES_PER_WORD, feature_ids, number_features
from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json, unpack_json

# The graph's inputs: int64 [words, features], float32 [words, dim], int64 [spans], int64 [spans].
INPUTS = ("features", "vectors", "starts", "ends")
# Its outputs: a bracket's log weight [spans], P(label | bracket) [spans, labels], and the tags'
# log-probabilities [words, tags].
OUTPUTS = ("brackets", "labels", "tags")

_LEAST_PROBABILITY = np.float32(1e-30)
_MOST_PROBABILITY = np.float32(1 - 1e-6)


@dataclass(frozen=True)
class Inventory:
    """What the rows and columns of a network stand for."""

    labels: list[str]
    tags: list[str]
    features: list[str]
    dim: int  # of the word vectors; 0 without them


class SpanScorer:
    """Gives each labelled span of a sentence its probability of being a phrase."""

    def __init__(self, graph: bytes, inventory: Inventory) -> None:
        self.labels = inventory.labels
        self.tags = inventory.tags
        self.dim = inventory.dim
        self._graph = graph
        self._inventory = inventory
        self._feature_ids = number_features(inventory.features)
        self._session = _open_session(graph)

    def __reduce__(self) -> tuple[type, tuple[bytes, Inventory]]:
        return SpanScorer, (self._graph, self._inventory)  # a session does not pickle

    def score(
        self, words: Sequence[str], vectors: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Span logits [spans, labels] and tag log-probabilities [words, tags], both float32.

        `vectors` is [words, dim]. Spans are (start, end) in the order of
        `np.triu_indices(len(words) + 1, 1)`. A logit's sigmoid is a posterior over whole trees,
        so the probabilities of two crossing spans never sum to more than one.
        """
        if vectors is None:
            vectors = np.zeros((len(words), 0), np.float32)
        if vectors.shape != (len(words), self.dim):
            raise SynparseError(
                f"the span scorer needs word vectors of shape {(len(words), self.dim)}, "
                f"not {vectors.shape}"
            )
        if not words:
            return np.zeros((0, len(self.labels)), "f"), np.zeros((0, len(self.tags)), "f")
        log_weights, posteriors, tags = self._run(feature_ids(words, self._feature_ids), vectors)
        posteriors *= bracket_probabilities(log_weights).astype(np.float32)[:, None]
        posteriors.clip(_LEAST_PROBABILITY, _MOST_PROBABILITY, out=posteriors)
        return np.log(posteriors / (1 - posteriors)), tags

    def _run(self, features: np.ndarray, vectors: np.ndarray) -> list[np.ndarray]:
        starts, ends = np.array(np.triu_indices(len(features) + 1, 1), np.int64)
        inputs = (features, np.asarray(vectors, np.float32), starts, ends)
        return self._session.run(OUTPUTS, dict(zip(INPUTS, inputs, strict=True)))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Pickle-free arrays."""
        return {
            "graph": np.frombuffer(self._graph, np.uint8),
            "inventory": pack_json(asdict(self._inventory)),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "SpanScorer":
        """The checked inverse of `to_arrays`."""
        try:
            inventory = Inventory(**unpack_json(arrays["inventory"]))
            for names in (inventory.labels, inventory.tags, inventory.features):
                if not isinstance(names, list) or not set(map(type, names)) <= {str}:
                    raise ValueError("its labels, tags and features are not lists of strings")
            scorer = cls(arrays["graph"].tobytes(), inventory)
            scorer._check_graph()
        except ImportError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no narrower base class
            cause = " ".join(str(error).split())[:200]
            raise SynparseError(f"the span scorer is damaged ({cause})") from error
        return scorer

    def _check_graph(self) -> None:
        """Run two words that have the highest feature id."""
        features = np.full((2, FEATURES_PER_WORD), len(self._inventory.features), np.int64)
        outputs = self._run(features, np.ones((2, self.dim), np.float32))
        shapes = [(3,), (3, len(self.labels)), (2, len(self.tags))]
        if [output.shape for output in outputs] != shapes:
            raise ValueError("its network does not fit its labels and tags")
        if not all(output.dtype == np.float32 and np.isfinite(output).all() for output in outputs):
            raise ValueError("its network does not give finite scores")


def _open_session(graph: bytes) -> Any:
    # ONNX lets a tensor name a file to be read from, always under this key.
    if b"location" in graph:
        raise ValueError("its network refers to another file")
    if b"ort_config" in graph:  # it replaces our options under ORT_LOAD_CONFIG_FROM_MODEL=1
        raise ValueError("its network sets options of ONNX Runtime")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case it was imported before us
    options = onnxruntime.SessionOptions()
    # With one thread there is no pool to lose in a fork; callers run sentences in parallel.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # it would keep the longest sentence's memory for good
    options.log_severity_level = 4  # errors reach us as exceptions
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )
