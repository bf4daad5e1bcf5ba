"""Half-size weights: bfloat16 keeps float32's range, which probabilities need, and 8 bits of it."""

import numpy as np


def pack(values: np.ndarray) -> np.ndarray:
    bits = np.ascontiguousarray(values, np.float32).view(np.uint32)
    return ((bits + np.uint32(1 << 15)) >> 16).astype(np.uint16)


def unpack(packed: np.ndarray) -> np.ndarray:
    return np.left_shift(packed, 16, dtype=np.uint32, order="C").view(np.float32)


def rounded(values: np.ndarray) -> np.ndarray:
    """The values as they come back from a file."""
    return unpack(pack(values))
