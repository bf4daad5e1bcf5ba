"""Powers of two, which keep long products of probabilities within float32 and round nothing."""

import numpy as np

from treebanks.kernels.jit import helper

IMPOSSIBLE = -(1 << 24)  # the exponent of a score of zero


@helper
def power_of_two(exponent: int) -> np.float32:
    """2 ** exponent as a float32; zero below its range, and capped above."""
    return np.int32((min(max(exponent, -127), 127) + 127) << 23).view(np.float32)


@helper
def exponent_of(number: np.float32) -> int:
    """The floor of the base-2 logarithm of a positive float32."""
    return (np.float32(number).view(np.int32) >> 23) - 127  # type: ignore[return-value]
