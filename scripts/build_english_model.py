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
from parsing_ext.api.parser import Parser
from parsing_ext.model import Member, Model
from parsing_ext.storage.packing import rounded
from parsing_ext.training.held_out import parse_trees, try_on_dev
from treebanks.data.masc import clean_masc
from treebanks.formats.read_trees import read_trees
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

TEXTS = ("wikipedia-1", "wikipedia-2", "biomedical")
MIN_COUNT = 10


def trees(name: str, part: str) -> list[Tree]:
    found = read_trees(synparse.find_data(f"{name}/{part}.mrg"))
    return list(clean_masc(found) if name == "masc" else found)


def on_grid(values: np.ndarray, steps: int) -> np.ndarray:
    """Few distinct numbers compress to a fraction of the size."""
    return rounded(np.round(values * steps) / steps + 0.0)  # adding zero mends negative zeros


def compact(model: Model) -> Model:
    members = [
        Member(grammar, substates._replace(counts=on_grid(substates.counts, 8)))
        for grammar, substates in model.members
    ]
    lexicon = replace(model.lexicon, tag_weights=on_grid(model.lexicon.tag_weights, 32))
    return replace(model, members=members, lexicon=lexicon)


def make_vectors(path: Path) -> WordVectors:
    if not path.exists():
        vectors = train_vectors(
            list(map(synparse.find_data, TEXTS)),
            tokens_like=synparse.find_data("craft/train.mrg"),
            min_count=MIN_COUNT,
        )
        synparse.save_vectors(
            replace(vectors, matrix=on_grid(vectors.matrix, 32), counts=None), path
        )
    return synparse.load_vectors(path)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("model", type=Path)
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    synparse.show_progress()
    trained = synparse.train_parser(
        trees("craft", "train") + trees("masc", "train"),
        embeddings=make_vectors(options.work / "english.bin"),
        checkpoint=options.work / "checkpoint",
        resume=True,
        splits=5,
        grammars=3,
        span_scorer=True,
    )
    dev = trees("craft", "dev")[::3] + trees("masc", "dev")[::3]  # to calibrate confidences
    Parser(try_on_dev(compact(trained.model), dev, None)).save(options.model)
    parser = Parser.load(options.model)
    print(f"{options.model.stat().st_size / 1e6:.1f} MB")
    for name in ("craft", "masc", "wsj-sample"):
        for part in ("dev", "test"):
            gold = trees(name, part)
            score = synparse.evalb(gold, parse_trees(parser.model, gold, None))
            print(f"{name} {part}: F1 {score.f1:.2f}", end=", ")
            print(f"exact match {score.exact:.2f}, tagging {score.tagging:.2f}")


if __name__ == "__main__":
    main()
