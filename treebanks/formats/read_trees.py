"""Reading treebanks from files, folders or trees in memory."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TypedDict, Unpack

from treebanks.formats.brackets import NoTreesError, read_brackets
from treebanks.formats.conventions import Batch, with_conventions
from treebanks.formats.penn_sections import select_sections
from treebanks.formats.write_trees import escape
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, StrPath, input_name, list_files, open_text
from treebanks.support.progress import log
from treebanks.trees.annotation import recognise
from treebanks.trees.arrays import to_arrays
from treebanks.trees.nltk_bridge import from_nltk
from treebanks.trees.normalise import Keep, normalise
from treebanks.trees.tree import Tree

# A path, or any mix of paths, our trees and NLTK's (which is too slow to import for its name).
TreeSource = StrPath | Iterable[Any]

_TREES_PER_BATCH = 500
# In a folder these are not read, since they often quote trees, unless named as treebanks are.
PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying)\b(?!.*\.(mrg|psd|ptb|penn|parse|trees?)\b)", re.IGNORECASE
)


class Reading(TypedDict, total=False):
    """The options of `read_arrays`, which the other readers pass on."""

    encoding: str
    sections: str | None
    skip_invalid: bool
    keep: Keep


def read_trees(
    source: TreeSource, *, limit: int | None = None, **options: Unpack[Reading]
) -> Iterator[Tree]:
    """Stream normalised trees under ROOT. Those with no words are left out and counted."""
    return (tree for _, tree in read_numbered_trees(source, limit=limit, **options))


class Treebank(list[Tree]):
    """Trees that `read_treebank` has normalised, and need not read again."""


def read_treebank(source: TreeSource, *, limit: int | None = None, **options: Any) -> Treebank:
    """All of `read_trees` at once."""
    if isinstance(source, Treebank) and limit is None:
        return source
    return Treebank(read_trees(source, limit=limit, **options))


def read_numbered_trees(
    source: TreeSource, *, limit: int | None = None, **options: Unpack[Reading]
) -> Iterator[tuple[int, Tree]]:
    """Like `read_trees`, with each tree's first line, or its place among trees in memory."""
    if limit is not None and limit < 1:
        raise SynparseError(f"`limit` must be 1 or more, not {limit}")
    numbered = (
        pair
        for _, arrays in read_arrays(source, **options)
        for pair in zip(arrays.lines.tolist(), arrays.trees(), strict=True)
    )
    kept = wordless = 0
    for line, tree in numbered:
        if not tree.children:
            wordless += 1
            continue
        yield line, tree
        kept += 1
        if kept == limit:
            break
    note_wordless(wordless)


def note_wordless(count: int) -> None:
    if count:
        log.info(f"Left out {count:,} tree{'s' * (count > 1)} with no words")


def read_arrays(
    source: TreeSource,
    *,
    encoding: str = DEFAULT_ENCODING,
    sections: str | None = None,
    skip_invalid: bool = False,
    keep: Keep = Keep.NOTHING,
) -> Iterator[Batch]:
    """Normalised batches, wordless trees included, each with its file if it has one."""
    single = _is_path(source) or hasattr(source, "label")
    items: Any = [source] if single else source
    for are_paths, run in groupby(enumerate(items, 1), lambda item: _is_path(item[1])):
        if are_paths:
            paths = [path for _, path in run]
            name = f"{paths[0]}{' and the rest' * (len(paths) > 1)}"
            yield from _normalised(read_files(paths, encoding, sections, skip_invalid), name, keep)
        elif sections is None:
            yield from _normalised(_in_batches(run), "the trees", keep)
        else:
            raise SynparseError("sections choose among files, not among trees in memory")


def _normalised(batches: Iterable[Batch], name: str, keep: Keep) -> Iterator[Batch]:
    """Says once what it found, when the trees end or the caller has had enough of them."""
    found: Counter[str] = Counter()
    with suppress(GeneratorExit):
        for (file, arrays), conventions in with_conventions(batches):
            batch = recognise(arrays, conventions)
            if conventions.helsinki:
                found["lemmas"] += len(batch.lemmas)
                found["empty elements"] += int(batch.empty.sum())
                found["IDs or comments"] += int(batch.note.sum())
            yield file, normalise(batch, keep)
    if kinds := ", ".join(+found):
        log.info(f"Read {input_name(name)} as Penn-Helsinki trees; not taken as words: {kinds}")


def _in_batches(numbered: Iterator[tuple[int, Any]]) -> Iterator[Batch]:
    while batch := list(islice(numbered, _TREES_PER_BATCH)):
        arrays = to_arrays((place, from_nltk(tree)) for place, tree in batch)
        labels, words = list(map(escape, arrays.labels)), list(map(escape, arrays.words))
        yield None, arrays._replace(labels=labels, words=words)


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def read_files(
    paths: list[StrPath],
    encoding: str,
    sections: str | None,
    skip_invalid: bool,
    comments: bool = False,
) -> Iterator[Batch]:
    """Raw batches, with labels and leaves as they are written."""
    named = set(map(Path, paths))
    files = [f for f in list_files(paths) if f in named or not PAPERWORK.match(f.name)]
    if not files:
        raise SynparseError(f"{paths[0]}: the folder has no treebank files")
    if sections is not None:
        files = select_sections(files, sections)
    passed_over = 0
    for file in files:
        try:
            with open_text(file, encoding) as stream:
                for arrays in read_brackets(stream, file, skip_invalid, comments):
                    yield file, arrays
        except NoTreesError as error:
            passed_over += 1
            if file in named or passed_over == len(files):
                raise
            log.info(f"Passed over {error}")
