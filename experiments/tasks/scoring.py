"""Scoring any parser's trees, and keeping each sentence's counts for the bootstrap."""

import time
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from experiments.running.cache import Workspace
from experiments.tasks.data import gold_trees
from treebanks.evalb.counts import Counts
from treebanks.evalb.scoring import COLLINS, SPMRL, Score, evalb
from treebanks.trees.tree import Tree

_COUNTS = "counts.npz"
_FIELDS = [field.name for field in fields(Counts)]


def parse_and_score(work: Workspace, parse: Callable[[list[Tree]], list[Tree]]) -> dict[str, Any]:
    gold = gold_trees(work)
    start = time.process_time()
    parses = parse(gold)
    seconds = time.process_time() - start
    score = evalb(gold, parses, spmrl=work.settings["spmrl"])
    columns = {name: getattr(score, name) for name in _FIELDS}
    np.savez_compressed(
        work.output / _COUNTS, spmrl=work.settings["spmrl"], checksum=score.gold_checksum, **columns
    )
    names = ("f1", "precision", "recall", "tagging", "exact", "sentences", "failed")
    values = {name: getattr(score, name) for name in names}
    return values | {"scorer": score.signature, "parse_seconds": round(seconds, 3)}


def pooled_score(folders: Sequence[Path]) -> Score:
    """Several seeds' runs as one score, in which a sentence keeps all of its parses together."""
    runs = []
    for folder in folders:
        with np.load(folder / _COUNTS) as arrays:
            runs.append(dict(arrays))
    columns: dict[str, Any] = {
        name: np.sum([run[name] for run in runs], axis=0) for name in _FIELDS
    }
    columns |= {"length": runs[0]["length"], "parsed": columns["parsed"] == len(runs)}
    convention = SPMRL if runs[0]["spmrl"] else COLLINS
    return Score(
        **columns, by_label={}, convention=convention, gold_checksum=str(runs[0]["checksum"])
    )
