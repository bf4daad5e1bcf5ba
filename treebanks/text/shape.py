"""A word's shape. Models and vectors store these strings, so each user's must stay as they are."""

from collections.abc import Callable
from itertools import groupby


def word_shape(
    word: str, letters: str = "Aa", run: int = 1, is_digit: Callable[[str], bool] = str.isdigit
) -> str:
    """Capitals and other letters as `letters`, digits as 0, at most `run` alike in a row."""
    upper, lower = letters[0], letters[1]
    kinds = (
        upper if c.isupper() else lower if c.isalpha() else "0" if is_digit(c) else c for c in word
    )
    return "".join([kind * min(len(list(alike)), run) for kind, alike in groupby(kinds)])
