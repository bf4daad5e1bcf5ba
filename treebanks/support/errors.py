"""The one error that a user's mistake raises."""


class SynparseError(ValueError):
    """Bad input or settings. The message is one line that names the cause."""


def error_at(source: object, line: int, cause: str) -> SynparseError:
    """An error that points at a line of a file."""
    return SynparseError(f"{source}, line {line}: {cause}")
