"""The one error that a user's mistake raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral


class SynparseError(ValueError):
    """Bad input or settings. The message is one line that names the cause.

    It writes a keyword as `name` or `name='value'`, which the command line shows as its flag.
    """


def error_at(source: object, line: int, cause: str) -> SynparseError:
    """An error that points at a line of a file."""
    return SynparseError(f"{source}, line {line}: {cause}")


@contextmanager
def within(place: object) -> Iterator[None]:
    """Say where a mistake is, such as in which file or which part of it."""
    try:
        yield
    except SynparseError as error:
        raise SynparseError(f"{place}: {error}") from error


def whole_number(option: str, value: object, least: int, most: int) -> int:
    """The option's value as a plain int, since NumPy's do not go into JSON."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise SynparseError(
            f"`{option}` must be a whole number from {least} to {most:,}, not {value}"
        )
    return int(value)
