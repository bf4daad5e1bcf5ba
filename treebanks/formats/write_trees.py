"""Trees to Penn-style brackets."""

from treebanks.trees.labels import ROUND_BRACKET_NAMES
from treebanks.trees.tree import Tree

_ESCAPES = ROUND_BRACKET_NAMES | dict.fromkeys(map(ord, " \t\n\r\f\v"), "_")


def escape(text: str) -> str:
    """A word or label as it can stand between brackets."""
    return text if text.isalnum() else text.translate(_ESCAPES)


def format_tree(tree: Tree, *, pretty: bool = False) -> str:
    """On one line, or indented with one phrase per line and neighbouring words together."""
    parts: list[str] = []
    stack: list[Tree | None] = [tree]  # None closes a phrase
    depth, after_phrase = 0, False
    while stack:
        node = stack.pop()
        if node is None:
            parts.append(")")
            depth, after_phrase = depth - 1, True
            continue
        if depth:
            new_line = pretty and (node.word is None or after_phrase)
            parts.append("\n" + "  " * depth if new_line else " ")
        after_phrase = False
        if node.word is None:
            parts.append("(" + escape(node.full_label))
            depth += 1
            stack.append(None)
            stack.extend(reversed(node.children))
        else:
            word = escape(node.word)
            # NLTK reads `\)` as an escaped bracket.
            gap = " " if word.endswith("\\") else ""
            parts.append(f"({escape(node.full_label)} {word}{gap})")
    return "".join(parts)
