"""Trees as SVG. The picture is flat and nothing recurses, so depth is no limit."""

import re
import shutil
from collections.abc import Iterable
from html import escape
from tempfile import SpooledTemporaryFile
from typing import IO
from unicodedata import combining, east_asian_width

from treebanks.trees.tree import Tree

_FONT_SIZE = 14
_LETTER_WIDTH = 8.5  # of a monospaced font at that size
_ROW_HEIGHT = 40
_GAP = 14
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_svg(pictures: Iterable[tuple[Tree, str]], stream: IO[str]) -> None:
    """One document with the trees stacked, each under its caption unless that is empty."""
    width = height = float(_GAP)
    # The document opens with its size, which only the last tree settles.
    with SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8") as body:
        for tree, caption in pictures:
            if caption:
                height += _FONT_SIZE + _GAP
                body.write(_text(caption, _GAP + _width(caption) / 2, height - _GAP, "#666"))
            elements, right, bottom = _draw(tree, height + _FONT_SIZE)
            body.write(f'<g class="tree">\n{"".join(elements)}</g>\n')
            width, height = max(width, right, _width(caption) + 2 * _GAP), bottom + 2 * _GAP
        stream.write(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" '
            f'font-size="{_FONT_SIZE}" text-anchor="middle">\n'
            '<rect width="100%" height="100%" fill="white"/>\n'
        )
        body.seek(0)
        shutil.copyfileobj(body, stream)
    stream.write("</svg>\n")


def _draw(tree: Tree, top: float) -> tuple[list[str], float, float]:
    """The elements, and their right and bottom edges. The words line up along the bottom."""
    nodes = list(tree.nodes())
    x: dict[int, float] = {}
    y = {id(tree): top}
    room = {id(tree): 0.0}  # what the labels that stand straight above a node need
    right = float(_GAP)
    for node in nodes:
        needed = max(room[id(node)], _width(node.full_label), _width(node.word or ""))
        for child in node.children:
            y[id(child)] = y[id(node)] + _ROW_HEIGHT
            room[id(child)] = needed / len(node.children)
        if not node.children:
            x[id(node)] = right + needed / 2
            right += needed + _GAP
    for node in reversed(nodes):
        if node.children:
            x[id(node)] = (x[id(node.children[0])] + x[id(node.children[-1])]) / 2
    bottom = max(y.values()) + _ROW_HEIGHT
    elements = []
    for node in nodes:
        here = x[id(node)], y[id(node)]
        elements.append(_text(node.full_label, *here, "#1a4f9c" if node.children else "#2d6a3e"))
        elements += [_edge(here, (x[id(c)], y[id(c)]), "#444") for c in node.children]
        if node.word is not None:
            elements.append(_edge(here, (here[0], bottom), "#ccc"))
            elements.append(_text(node.word, here[0], bottom, "#888" if node.empty else "black"))
    return elements, right, bottom


def _width(text: str) -> float:
    cells = sum(2 if east_asian_width(c) in "WF" else 1 for c in text if not combining(c))
    return cells * _LETTER_WIDTH


def _text(text: str, x: float, y: float, colour: str) -> str:
    content = escape(_NOT_XML.sub("\ufffd", text), quote=False)
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}">{content}</text>\n'


def _edge(above: tuple[float, float], below: tuple[float, float], colour: str) -> str:
    """A line from under one label's baseline to the top of another label."""
    return (
        f'<line x1="{above[0]:.1f}" y1="{above[1] + 5:.1f}" '
        f'x2="{below[0]:.1f}" y2="{below[1] - _FONT_SIZE:.1f}" stroke="{colour}"/>\n'
    )
