"""Users' names as they can stand in pictures and tables."""


def printable(text: str) -> str:
    """On one line, and without the control characters that XML and TeX refuse."""
    return "".join(character if character.isprintable() else " " for character in text)
