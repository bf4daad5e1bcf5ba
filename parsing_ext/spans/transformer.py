"""A pretrained transformer as a model stores it: its word pieces, and an int8 ONNX graph."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from parsing_ext.spans.pieces import WordPieces
from parsing_ext.spans.session import open_session
from parsing_ext.storage.archive import Fields
from treebanks.support.json_arrays import pack_json, unpack_json

INPUTS, OUTPUT = ("ids", "pooling"), "states"  # a `Window`, and float32 [words, width]


class Transformer:
    def __init__(self, graph: bytes, pieces: WordPieces) -> None:
        self._graph, self._pieces = graph, pieces
        self._session = open_session(graph)

    def states(self, words: Sequence[str]) -> np.ndarray:
        """float32 [words, width]; zeros for a word with no piece.

        It takes one sentence, since int8 scales by the largest number in all that it is given.
        """
        windows = (dict(zip(INPUTS, window, strict=True)) for window in self._pieces.windows(words))
        return reduce(np.add, (self._session.run([OUTPUT], window)[0] for window in windows))

    def fields(self) -> Fields:
        return {
            "transformer": np.frombuffer(self._graph, np.uint8),
            "pieces": pack_json([self._pieces.tokenizer, self._pieces.longest]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Transformer":
        return cls(arrays["transformer"].tobytes(), WordPieces(*unpack_json(arrays["pieces"])))
