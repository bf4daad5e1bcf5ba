"""Writing parses as brackets, JSON lines or SVG."""

import json
import math
import re
from collections.abc import Iterable
from typing import IO, Any
from unicodedata import normalize

from treebanks.formats.write_trees import format_tree
from treebanks.output.svg import write_svg
from treebanks.support.errors import SynparseError
from treebanks.text.sentence import Parse
from treebanks.trees.tree import Tree, rebuild

_SPACING = re.compile(r"[ \t\n\r\f\v]+")


def write_parses(parses: Iterable[Parse], stream: IO[str], format: str, *, k_best: int = 1) -> None:
    """Write each parse as it arrives; SVG, being one document, appears after the last."""
    if format not in OUTPUT_FORMATS:
        raise SynparseError(f"unknown `format` {format!r}; choose from {', '.join(OUTPUT_FORMATS)}")
    if format == "svg":
        pictures = (
            (tree, f"score {score:.4f}" if k_best > 1 else "")
            for parse in parses
            for score, tree in _ranked(parse, k_best)
        )
        write_svg(pictures, stream)
        return
    for parse in parses:
        stream.write(_TEXT_FORMATS[format](parse, k_best))
        stream.flush()  # a program that feeds us a line at a time is waiting for this


def _ranked(parse: Parse, k_best: int) -> list[tuple[float, Tree]]:
    best = [parse, *parse.alternatives][:k_best]
    return [(each.score, _tidy(each.tree)) for each in best if each.tree is not None]


def _tidy(tree: Tree) -> Tree:
    """The tree with accents composed and single spaces in its words, however they were saved."""
    text = "/".join(tree.words())
    if text == _tidy_word(text):
        return tree
    return rebuild(tree, lambda old, new: Tree(old.label, new, old.word and _tidy_word(old.word)))


def _tidy_word(word: str) -> str:
    return normalize("NFC", _SPACING.sub(" ", word))


def _ptb(parse: Parse, k_best: int) -> str:
    ranked = _ranked(parse, k_best)
    if k_best == 1:
        return "".join(format_tree(tree) for _, tree in ranked) + "\n"
    return "".join(f"{score:.4f}\t{format_tree(tree)}\n" for score, tree in ranked) + "\n"


def _pretty(parse: Parse, k_best: int) -> str:
    text = ""
    for rank, (score, tree) in enumerate(_ranked(parse, k_best), 1):
        heading = f"# {rank}: score {score:.4f}\n" if k_best > 1 else ""
        text += f"{heading}{format_tree(tree, pretty=True)}\n\n"
    return text


def _jsonl(parse: Parse, k_best: int) -> str:
    record = {
        "line": parse.sentence.line,
        "tokens": parse.sentence.words,
        "offsets": parse.sentence.offsets,
        **_analysis(parse),
        "fallback": parse.fallback,
        "tags_ignored": parse.tags_ignored,
    }
    if k_best > 1:
        record["alternatives"] = [_analysis(other) for other in parse.alternatives[: k_best - 1]]
    return json.dumps(record, ensure_ascii=False, allow_nan=False) + "\n"


def _analysis(parse: Parse) -> dict[str, Any]:
    if parse.tree is None:
        return {"tags": [], "tree": None, "score": None, "spans": []}
    spans = zip(parse.tree.spans(), parse.tree.phrases(), strict=True)
    return {
        "tags": [tag for _, tag in parse.tree.tagged()],
        "tree": format_tree(_tidy(parse.tree)),
        "score": _number(parse.score),
        "spans": [
            {"label": label, "start": start, "end": end, "confidence": _number(node.confidence)}
            for (label, start, end), node in spans
        ],
    }


def _number(value: float | None) -> float | None:
    """JSON has no infinity."""
    return round(float(value), 4) if value is not None and math.isfinite(value) else None


_TEXT_FORMATS = {"ptb": _ptb, "pretty": _pretty, "jsonl": _jsonl}
OUTPUT_FORMATS = (*_TEXT_FORMATS, "svg")
