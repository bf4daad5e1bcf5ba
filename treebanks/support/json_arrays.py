"""JSON among NumPy's arrays, so that a file of them needs no pickle."""

import json
from typing import Any

import numpy as np


def pack_json(value: object) -> np.ndarray:
    """A JSON-able value as uint8 [bytes]."""
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def unpack_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())
