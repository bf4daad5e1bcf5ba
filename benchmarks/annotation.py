"""Dev scores of function tags and empty elements, and the CPU time that they add.

python benchmarks/annotation.py DATA/treebanks/icepahc --embeddings icelandic.bin
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from parsing_ext.api.train import train_parser
from parsing_ext.inference.engine import Options
from parsing_ext.training.held_out import parse_words
from treebanks.evalb.scoring import evalb
from treebanks.formats.read_trees import read_treebank

MOST_ADDED = {"training": 0.30, "parsing": 0.25}


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebank", type=Path)
    arguments.add_argument("--embeddings")
    arguments.add_argument("--encoder")
    arguments.add_argument("--encoder-layers", type=int)
    arguments.add_argument("--limit", type=int)
    arguments.add_argument("--scores-only", action="store_true", help="train once, not twice")
    options = vars(arguments.parse_args())
    folder, scores_only = options.pop("treebank"), options.pop("scores_only")
    train, dev = (next(folder.glob(f"{part}*")) for part in ("train", "dev"))
    train_parser(train, limit=50, embeddings=options["embeddings"])  # compiles the kernels
    parser, training = timed(partial(train_parser, train, jobs=1, **options))
    gold, whole = read_treebank(dev), Options(labels="full", empties=True)
    parse_words(parser.model, gold[:20], whole, 1)
    parses, parsing = timed(partial(parse_words, parser.model, gold, whole, 1))
    score = evalb(dev, [parse.tree for parse in parses], labels="full", empties=True)
    assert score.full is not None and score.empties is not None
    figures = {
        "plain F1": score.f1,
        "full F1": score.full.f1,
        "function tags": score.full.functions.accuracy,
        "where tagged": score.full.functions_where_tagged.accuracy,
        "their F1": score.full.function_tags.f1,
        "word tags": score.full.word_tags.accuracy,
        "empties": score.empties.f1,
        "with antecedents": score.empties.with_antecedents.f1,
    }
    print(", ".join(f"{name} {figure:.2f}" for name, figure in figures.items()), flush=True)
    if scores_only:
        return
    plain = {
        "training": timed(lambda: train_parser(read_treebank(train), jobs=1, **options))[1],
        "parsing": timed(partial(parse_words, parser.model, gold, Options(), 1))[1],
    }
    for (name, seconds), with_it in zip(plain.items(), (training, parsing), strict=True):
        added = with_it / seconds - 1
        print(f"{name}: {seconds:.1f} s, {added:+.0%}{' MISSED' * (added > MOST_ADDED[name])}")


if __name__ == "__main__":
    main()
