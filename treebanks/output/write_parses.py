"""Writing parses as brackets, a .psd corpus, JSON lines, CSV or SVG."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import IO, Any
from unicodedata import normalize

from treebanks.formats.write_trees import format_tree
from treebanks.output.json_values import rounded, to_json
from treebanks.output.phrase_table import write_phrase_table
from treebanks.output.phrases import Phrase, find_phrases, label_filter
from treebanks.output.svg import write_svg
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, plain_suffix
from treebanks.text.sentence import Parse
from treebanks.trees.tree import Tree, rebuild

OUTPUT_FORMATS = ("ptb", "pretty", "psd", "jsonl", "csv", "svg")
PHRASE_FORMATS = ("jsonl", "csv")

_SUFFIXES = (".psd", ".jsonl", ".csv", ".svg")  # that name a format
_OTHER_SUFFIXES = (".json", ".pdf", ".png", ".xlsx")  # which brackets would belie
_SPACING = re.compile(r"[ \t\n\r\f\v]+")


def format_for(output: StrPath, default: str) -> str:
    """The format that a file's name asks for."""
    suffix = plain_suffix(output)
    if suffix in _OTHER_SUFFIXES:
        raise SynparseError(
            f"{output}: no format writes {suffix}; use {', '.join(_SUFFIXES)} or `format`"
        )
    return suffix[1:] if suffix in _SUFFIXES else default


def write_parses(
    parses: Iterable[Parse],
    stream: IO[str],
    format: str,
    *,
    k_best: int = 1,
    phrases: Sequence[str] = (),
    empties: bool = False,
) -> None:
    """Write each parse as it arrives; SVG, being one document, appears after the last."""
    if format not in OUTPUT_FORMATS:
        raise SynparseError(f"unknown `format` {format!r}; choose from {', '.join(OUTPUT_FORMATS)}")
    if phrases and format not in PHRASE_FORMATS:
        raise SynparseError("`phrases` needs `format='csv'` or `format='jsonl'`")
    if k_best > 1 and format in ("psd", "csv"):
        raise SynparseError(f"`format='{format}'` has one tree for each sentence, so no `k_best`")
    accepts = label_filter(phrases)
    if format == "svg":
        pictures = (
            (tree, f"score {score:.4f}" if k_best > 1 else "")
            for parse in parses
            for score, tree in _ranked(parse, k_best)
        )
        write_svg(pictures, stream)
    elif format == "csv":
        write_phrase_table(parses, stream, accepts, empties)
    else:
        texts: dict[str, Callable[[Parse, int], str]] = {
            "ptb": _ptb,
            "pretty": _pretty,
            "psd": _psd,
            "jsonl": partial(_jsonl, accepts=accepts),
        }
        for parse in parses:
            stream.write(texts[format](parse, k_best))
            stream.flush()  # a program that feeds us a line at a time is waiting for this


def _ranked(parse: Parse, k_best: int) -> list[tuple[float, Tree]]:
    best = [parse, *parse.alternatives][:k_best]
    return [(each.score, _tidy(each.tree)) for each in best if each.tree is not None]


def _tidy(tree: Tree) -> Tree:
    """The tree with accents composed and single spaces in its words, however they were saved."""
    text = "/".join(tree.words())
    if text == _tidy_word(text):
        return tree
    tidied = rebuild(tree, Tree.over)
    for leaf in tidied.leaves():
        leaf.word = _tidy_word(leaf.word or "")
    return tidied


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


def _psd(parse: Parse, _: int) -> str:
    from treebanks.formats.whole_trees import format_psd  # loads NumPy

    origin = parse.sentence.origin
    return format_psd(parse.tree and _tidy(parse.tree), origin.old, origin.id)


def _jsonl(parse: Parse, k_best: int, accepts: Callable[[str], bool]) -> str:
    origin = parse.sentence.origin
    known = {"file": origin.file, "id": origin.old and origin.id, "record": origin.record}
    record = {
        **{key: value for key, value in known.items() if value is not None},
        "line": parse.sentence.line,
        "sentence": origin.number,
        "tokens": parse.sentence.words,
        "offsets": parse.sentence.offsets,
        **_analysis(parse, accepts),
        "fallback": parse.fallback,
        "tags_ignored": parse.tags_ignored,
    }
    if k_best > 1:
        others = parse.alternatives[: k_best - 1]
        record["alternatives"] = [_analysis(other, accepts) for other in others]
    return to_json(record) + "\n"


def _analysis(parse: Parse, accepts: Callable[[str], bool]) -> dict[str, Any]:
    if parse.tree is None:
        return {"tags": [], "tree": None, "score": None, "spans": []}
    phrases = find_phrases(parse.tree, parse.sentence)
    return {
        "tags": [leaf.full_label for leaf in parse.tree.leaves()],
        "tree": format_tree(_tidy(parse.tree)),
        "score": rounded(parse.score),
        "spans": [_span(phrase) for phrase in phrases if accepts(phrase.label)],
    }


def _span(phrase: Phrase) -> dict[str, Any]:
    span = phrase._asdict()
    span["confidence"] = rounded(phrase.confidence)
    if phrase.empty is None:
        del span["empty"]
    return span
