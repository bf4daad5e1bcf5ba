"""Users' corpora, treebanks and tags, read once into the plain files that other jobs share."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.corpus.text import respell, token_blocks
from experiments.running.cache import Workspace
from treebanks.data.masc import clean_masc
from treebanks.formats.brackets import read_brackets
from treebanks.formats.read_tagged import Tagged, bnc_sentences, count_tags
from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.support.errors import SynparseError
from treebanks.support.files import list_files, plain_suffix, write_text
from treebanks.text.habits import TokenHabits, learn_habits
from treebanks.trees.annotation import recognise
from treebanks.trees.normalise import normalise
from treebanks.trees.tree import Tree

TREES, TOKENS, _TAGS = "trees.mrg", "tokens.txt", "tags.json"


def read_split(work: Workspace) -> dict[str, Any]:
    """One part of a treebank, normalised, one tree per line."""
    settings = work.settings
    trees = read_trees(
        work.paths("trees"), encoding=settings["encoding"], sections=settings["sections"]
    )
    lines = [format_tree(tree) for tree in (clean_masc(trees) if settings["clean_masc"] else trees)]
    if not lines:
        raise SynparseError(f"{work.paths('trees')[0]}: no tree has a word")
    with write_text(work.output / TREES) as stream:
        stream.write("\n".join(lines))
    return {"trees": len(lines)}


def split_trees(folder: Path) -> list[Tree]:
    return _parse(_lines(folder))


def training_trees(work: Workspace) -> list[Tree]:
    lines, size = _lines(work.input("train")), work.settings["size"]
    if size is None:
        return _parse(lines)
    if size > len(lines):
        raise SynparseError(f"the size is {size:,}, but there are {len(lines):,} training trees")
    if work.settings["sample"] == "first":
        return _parse(lines[:size])
    order = np.random.default_rng(work.settings["seed"]).permutation(len(lines))
    return _parse(lines[place] for place in np.sort(order[:size]))


def gold_trees(work: Workspace) -> list[Tree]:
    """A limited number are spread evenly, so that every document has its share."""
    lines = _lines(work.input("gold"))
    count = min(work.settings["sentences"] or len(lines), len(lines))
    return _parse(lines[number * len(lines) // count] for number in range(count))


def _lines(folder: Path) -> list[str]:
    return (folder / TREES).read_text("utf-8").split("\n")


def _parse(lines: Iterable[str]) -> list[Tree]:
    batches = read_brackets(io.StringIO("\n".join(lines)), TREES)
    return [tree for arrays in batches for tree in normalise(recognise(arrays)).trees()]


def tokenise_corpus(work: Workspace) -> dict[str, Any]:
    """One tokenised sentence per line."""
    like = "like" in work.job.inputs
    habits = learn_habits(read_trees(work.input("like") / TREES)) if like else None
    limit, total = work.settings["limit"], 0
    with write_text(work.output / TOKENS) as stream:
        for path in work.paths("text"):
            taken = 0
            for line in _sentences(list_files(path), work.settings, habits):
                stream.write(line + "\n")
                taken += line.count(" ") + 1
                if limit is not None and taken >= limit:
                    break
            total += taken
    return {"tokens": total}


def _sentences(
    files: list[Path], settings: dict[str, Any], habits: TokenHabits | None
) -> Iterator[str]:
    if settings["input"] != "bnc":
        blocks = token_blocks(files, settings["input"], habits, settings["encoding"], 1)
    else:
        lines = (line for f in files if plain_suffix(f) == ".xml" for line in bnc_sentences(f))
        blocks = respell(lines, habits) if habits else lines
    return (line.strip(" ") for block in blocks for line in block.split("\n") if line.strip(" "))


def read_tags(work: Workspace) -> dict[str, Any]:
    if "train" in work.job.inputs:
        counts = count_tags(work.input("train") / TREES, format="treebank")
    else:
        counts = count_tags(work.paths("tagged"), encoding=work.settings["encoding"])
    (work.output / _TAGS).write_text(json.dumps([(*pair, n) for pair, n in counts.items()]))
    return {"tokens": counts.total()}


def tag_counts(work: Workspace) -> Counter[Tagged]:
    rows = json.loads((work.input("tags") / _TAGS).read_bytes())
    return Counter({(word, tag): count for word, tag, count in rows})
