"""Trees to Penn-style brackets."""

from treebanks.trees.labels import ROUND_BRACKET_NAMES
from treebanks.trees.tree import Tree

_ESCAPES = ROUND_BRACKET_NAMES | dict.fromkeys(map(ord, " \t\n\r\f\v"), "_")
_WIDTH = 80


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
            parts.append(_leaf(node))
    return "".join(parts)


def format_aligned(tree: Tree) -> str:
    """As in a .psd corpus: sisters stand under each other, unless all are leaves and fit a line."""
    parts: list[str] = []
    stack: list[tuple[str, int, Tree | None]] = [("", 0, tree)]  # the space before it, its column
    while stack:
        space, column, node = stack.pop()
        if node is None:
            parts.append(")")
        elif node.word is not None:
            parts.append(space + _leaf(node))
        else:
            opening = "(" + escape(node.full_label)
            parts.append(space + opening)
            column += len(opening) + 1
            flat = all(child.word is not None for child in node.children)
            flat = flat and column + sum(len(_leaf(leaf)) + 1 for leaf in node.children) <= _WIDTH
            between = " " if flat else "\n" + " " * column
            stack.append(("", 0, None))
            stack.extend((between, column, child) for child in reversed(node.children[1:]))
            stack.extend((" ", column, child) for child in node.children[:1])
    return "".join(parts)


def _leaf(node: Tree) -> str:
    word = escape(node.word or "")
    gap = " " if word.endswith("\\") else ""  # NLTK reads `\)` as an escaped bracket
    return f"({escape(node.full_label)} {word}{gap})"
