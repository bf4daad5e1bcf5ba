"""Users' text as it can stand in a table that a spreadsheet opens."""

import re

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_NUMBER = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")


def safe_cell(text: str) -> str:
    """With an apostrophe before what would run as a formula. A negative number stays a number."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
