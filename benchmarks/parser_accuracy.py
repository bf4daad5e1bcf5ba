"""Dev F1 of each kind of model on each training set, beside the Berkeley parser's.

    python benchmarks/parser_accuracy.py --treebanks DATA/treebanks --vectors FOLDER --results FILE

FOLDER holds wiki.bin, bio.bin, french.bin, icelandic.bin and japanese.bin. Finished runs are kept
in the results file, and their models in FOLDER, so a second call does only what is missing.
"""

import argparse
import json
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from parsing_ext.api.train import train_parser
from parsing_ext.calibration import UNCALIBRATED, Calibration, Traits, expected_calibration
from parsing_ext.inference.engine import Options
from parsing_ext.model_file import load_model
from parsing_ext.settings import TAUGHT_SENTENCES
from parsing_ext.training.held_out import judge_brackets, parse_words
from treebanks.evalb.scoring import evalb
from treebanks.formats.read_trees import read_treebank
from treebanks.trees.tree import Tree


class Data(NamedTuple):
    treebank: str
    limit: int | None
    splits: int  # Berkeley's
    berkeley: float | None = None  # its dev F1
    margins: tuple[float, float] = (0, 0)  # the targets above that: default, and span scorer
    goal: float | None = None  # of the default, where Berkeley has not been run


VECTORS = {
    "wsj-sample": "wiki",
    "masc": "wiki",
    "craft": "bio",
    "sequoia": "french",
    "icepahc": "icelandic",
    "keyaki": "japanese",
}
SETS = {
    "wsj-300": Data("wsj-sample", 300, 2, 71.01, (10, 13)),
    "craft-300": Data("craft", 300, 2, 57.59, (10, 13)),
    "wsj-3000": Data("wsj-sample", 3000, 4, 84.89, (3, 5.5)),
    "craft-3000": Data("craft", 3000, 4, 76.84, (3, 5.5)),
    "craft-full": Data("craft", None, 5, 82.51, (2, 4)),
    "sequoia": Data("sequoia", None, 4, 81.08, (2.5, 4.5)),
    "icepahc": Data("icepahc", None, 4, goal=82.0),
    "keyaki": Data("keyaki", None, 4, goal=80.5),
}
# Only to fit and check the confidences.
SMALL_SETS = {
    f"{treebank.removesuffix('-sample')}-{size}": Data(treebank, size, splits)
    for treebank in VECTORS
    for size, splits in ((100, 1), (300, 2), (1000, 3))
}
ALL_SETS = SMALL_SETS | SETS
# Whether each model takes vectors, and its settings. The paper's take Berkeley's splits.
MODELS: dict[str, tuple[bool, dict[str, Any]]] = {
    "counts": (False, {"lexicon": "counts"}),
    "oov": (True, {"lexicon": "counts", "oov": "nearest"}),
    "pooled": (True, {"lexicon": "pooled"}),
    "identity": (False, {"lexicon": "featured", "features": ["identity"]}),
    "embedding": (True, {"lexicon": "featured", "features": ["identity", "embedding"]}),
    "no-vectors": (False, {}),
    "default": (True, {}),
    "span-scorer": (True, {"span_scorer": True}),
    "roberta": (False, {"encoder": "FacebookAI/roberta-base"}),
    "roberta-tuned": (False, {"encoder": "FacebookAI/roberta-base", "tune_encoder": True}),
    "xlm-r": (False, {"encoder": "FacebookAI/xlm-roberta-base", "encoder_layers": 8}),
    "student": (True, {"teacher": "roberta"}),
    "tuned-student": (True, {"teacher": "roberta-tuned"}),
    "own-student": (True, {"teacher": "default"}),
    "adapted": (False, {"from_model": "english"}),  # which knows CRAFT's and MASC's trees
}
TEXTS = {"wiki": "wikipedia-1.txt.xz", "bio": "biomedical.txt.xz", "french": "french.txt.xz"}
TEXTS |= {"icelandic": "icelandic.tokens.xz", "japanese": "japanese.tokens.xz"}
# Beside benepar with BERT, which has 75.6 and 89.0 on the two test sets.
GOALS = {
    ("test", "craft-300", "roberta"): 79.0,
    ("test", "craft-300", "student"): 80.0,
    ("test", "wsj-300", "roberta-tuned"): 90.0,
    ("test", "wsj-300", "adapted"): 89.5,
    ("dev", "wsj-3000", "roberta"): 93.5,
    ("dev", "craft-full", "roberta"): 89.5,
    ("dev", "icepahc-300", "xlm-r"): 80.0,
    ("dev", "sequoia", "xlm-r"): 91.0,
}
ERROR = "confidence error"
WAYS = {"max-rule": Options(decoder="max-rule"), "fast": Options(fast=True)}


class Brackets(NamedTuple):
    """A parser's dev brackets, in steps of a quarter in the log-odds of their posteriors."""

    traits: Traits
    posteriors: np.ndarray  # [steps]
    counts: np.ndarray
    right: np.ndarray

    @staticmethod
    def record(traits: Traits, posteriors: np.ndarray, right: np.ndarray) -> list[Any]:
        steps, places = np.unique(np.round(4 * logit(posteriors)) / 4, return_inverse=True)
        columns = expit(steps), np.bincount(places), np.bincount(places, right)
        return [traits, *(column.tolist() for column in columns)]

    @staticmethod
    def read(record: list[Any]) -> "Brackets":
        return Brackets(Traits(*record[0]), *map(np.array, record[1:]))

    def error(self, curve: Calibration) -> float:
        """The mean gap, in points, between confidence and the share that is right, in ten bins."""
        confidences = curve.confidences(self.posteriors)
        bins = np.minimum(confidences * 10, 9).astype(int)
        gaps = np.bincount(bins, confidences * self.counts - self.right)
        return 100 * np.abs(gaps).sum() / self.counts.sum()


def productions(tree: Tree) -> set[tuple[str, ...]]:
    """Each phrase's label with those of its children."""
    return {(node.label, *(child.label for child in node.children)) for node in tree.phrases()}


def unseen_share(trees: list[Tree], seen: set[tuple[str, ...]]) -> float:
    """The percentage of trees with a parent and children that training never had."""
    return 100 * mean(not productions(tree) <= seen for tree in trees)


def trained_model(options: argparse.Namespace, name: str, model: str, seed: int) -> Path:
    """It is kept, with its CPU seconds among its facts, for students and for the other part."""
    path = options.vectors / "models" / f"{name}.{model}.{seed}.model"
    if path.exists():
        return path
    data, (takes_vectors, settings) = ALL_SETS[name], MODELS[model]
    vectors = VECTORS[data.treebank]
    if "teacher" in settings:
        settings = {
            "teacher": trained_model(options, name, settings["teacher"], seed),
            "text": options.treebanks.parent / "text" / TEXTS[vectors],
            "text_input": "tokens" if "tokens" in TEXTS[vectors] else "text",
            "text_limit": options.text_limit,
        }
    started = time.process_time()
    parser = train_parser(
        _part(options.treebanks / data.treebank, "train"),
        limit=data.limit,
        embeddings=options.vectors / f"{vectors}.bin" if takes_vectors else None,
        seed=seed,
        jobs=options.jobs,
        splits=data.splits if "lexicon" in settings else None,
        **settings,
    )
    parser.model.facts["seconds"] = time.process_time() - started
    path.parent.mkdir(exist_ok=True)
    parser.save(path)
    return path


def measure(options: argparse.Namespace, name: str, model: str, seed: int) -> dict[str, Any]:
    data, path = ALL_SETS[name], trained_model(options, name, model, seed)
    folder, trained = options.treebanks / data.treebank, load_model(path)
    train, seconds = _part(folder, "train"), trained.facts["seconds"]
    gold = read_treebank(_part(folder, options.part))
    seen = set().union(*map(productions, read_treebank(train, limit=data.limit)))
    figures: dict[str, Any] = {"CPU seconds": seconds, "MB": path.stat().st_size / 1e6}
    figures["gold unseen"] = unseen_share(gold, seen)
    for way in ["", *options.also]:
        how = WAYS.get(way, Options())
        parses = parse_words(replace(trained, calibration=UNCALIBRATED), gold, how, options.jobs)
        trees = [parse.tree for parse in parses if parse.tree]
        score = evalb(gold, trees)
        found = {
            "F1": score.f1,
            "exact": score.exact,
            "unseen": unseen_share(trees, seen),
            "repeats": sum(len(set(tree.spans())) < len(tree.spans()) for tree in trees),
            "fallbacks": sum(parse.fallback for parse in parses),
            ERROR: Brackets.record(trained.traits(how.fast), *judge_brackets(gold, parses)),
        }
        figures |= {f"{way} {key}".strip(): value for key, value in found.items()}
    return figures


def finished(results: Path) -> dict[tuple, dict[str, Any]]:
    """By part, set, model and seed."""
    records = map(json.loads, results.read_text().splitlines())
    return {tuple(run): figures for run, figures in records}


def _part(folder: Path, name: str) -> Path:
    return folder / name if (folder / name).is_dir() else folder / f"{name}.mrg"


def target(data: Data, model: str) -> float | None:
    if data.berkeley is None:
        return data.goal if model == "default" else None
    margins = {"counts": -0.3, "default": data.margins[0], "span-scorer": data.margins[1]}
    return data.berkeley + margins[model] if model in margins else None


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    for name in ("treebanks", "vectors", "results"):
        arguments.add_argument(f"--{name}", type=Path, required=True)
    arguments.add_argument("--sets", nargs="*", choices=ALL_SETS, default=list(SETS))
    arguments.add_argument("--models", nargs="*", choices=MODELS, default=list(MODELS)[:8])
    arguments.add_argument("--text-limit", type=int, default=TAUGHT_SENTENCES)
    arguments.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    arguments.add_argument("--also", nargs="+", choices=WAYS, default=[], help="ways to parse")
    arguments.add_argument("--jobs", type=int)
    arguments.add_argument("--part", choices=["dev", "test"], default="dev")
    options = arguments.parse_args()
    options.results.touch()
    runs = [
        (options.part, n, m, s) for n in options.sets for m in options.models for s in options.seeds
    ]
    for run in runs:
        if run not in finished(options.results):
            figures = measure(options, *run[1:])
            with options.results.open("a") as results:
                print(json.dumps([run, figures]), file=results)
    cells: dict[tuple, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run, figures in sorted(finished(options.results).items()):
        for key, value in figures.items():
            if key.endswith(ERROR):  # worked out now, so that a new curve needs no new runs
                brackets = Brackets.read(value)
                value = brackets.error(expected_calibration(brackets.traits))
            cells[run[:3]][key].append(value)
    for (part, name, model), values in cells.items():
        goal = target(ALL_SETS[name], model) if part == "dev" else None
        goal = GOALS.get((part, name, model), goal)
        means = "  ".join(f"{key} {mean(found):.2f}" for key, found in values.items())
        line = f"{part:5}{name:13}{model:15}seeds {len(values['fallbacks'])}  {means}"
        print(line if goal is None else f"{line}  target {goal:.2f}")


if __name__ == "__main__":
    main()
