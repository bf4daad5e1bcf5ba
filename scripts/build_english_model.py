"""Rebuild the bundled English model from the data that `synparse data list` shows.

    python scripts/build_english_model.py WORK synparse/english.model

WORK keeps the vectors and a checkpoint, so that a stopped run carries on.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import synparse
from embeddings.training import train_vectors
from parsing_ext.parser import Parser
from parsing_ext.training.held_out import parse_trees
from treebanks.masc import clean_masc
from treebanks.reader import read_trees
from treebanks.tree import Tree
from treebanks.word_vectors import WordVectors

TEXTS = ("wikipedia-1", "wikipedia-2", "biomedical")
MIN_COUNT = 10
VECTOR_STEP = 1 / 32  # vectors on a grid compress to a third of their size


def trees(name: str, part: str) -> list[Tree]:
    found = read_trees(synparse.find_data(f"{name}/{part}.mrg"))
    return list(clean_masc(found) if name == "masc" else found)


def make_vectors(path: Path) -> WordVectors:
    if not path.exists():
        vectors = train_vectors(
            list(map(synparse.find_data, TEXTS)),
            tokens_like=synparse.find_data("craft/train.mrg"),
            min_count=MIN_COUNT,
        )
        on_grid = np.round(vectors.matrix / VECTOR_STEP) * VECTOR_STEP + 0.0  # no negative zero
        synparse.save_vectors(replace(vectors, matrix=on_grid, counts=None), path)
    return synparse.load_vectors(path)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("model", type=Path)
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    synparse.show_progress()
    synparse.train_parser(
        trees("craft", "train") + trees("masc", "train"),
        dev=trees("craft", "dev") + trees("masc", "dev"),
        embeddings=make_vectors(options.work / "english.bin"),
        checkpoint=options.work / "checkpoint",
        resume=True,
        splits=5,
        grammars=3,
        span_scorer=True,
    ).save(options.model)
    parser = Parser.load(options.model)
    print(f"{options.model.stat().st_size / 1e6:.1f} MB")
    for name in ("craft", "masc", "wsj-sample"):
        for part in ("dev", "test"):
            gold = trees(name, part)
            score = synparse.evalb(gold, parse_trees(parser, gold, None))
            print(f"{name} {part}: F1 {score.f1:.2f}, tagging {score.tagging:.2f}")


if __name__ == "__main__":
    main()
