"""Train and parse beside the Berkeley parser: whole processes, one thread each, the same trees.

    python benchmarks/parser_speed.py --jar BerkeleyParser-1.7.jar --treebank DATA/treebanks/craft \
        --limit 3000 --splits 4 --embeddings bio.vec
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import Timing, run

from treebanks.binarise import collapse_repeats
from treebanks.evalb.scoring import evalb
from treebanks.reader import read_trees
from treebanks.tree import Tree
from treebanks.writer import format_tree

SYNPARSE = [sys.executable, "-m", "synparse"]
JAVA = ["java", "-XX:+UseSerialGC"]
# How many times as fast as Berkeley each must be: training, parsing.
TARGETS = {"counts": (10, 10), "default": (1, 4), "default --fast": (1, 10)}


class Row(NamedTuple):
    training: Timing
    parsing: Timing
    f1: float


def write_sections(trees: list[Tree], folder: Path) -> None:
    """Berkeley trains on sections 02 and 21, validates on 21, and wants 22 and 23 to exist."""
    cut = len(trees) - max(100, len(trees) // 25)
    parts = {"02": trees[:cut], "21": trees[cut:], "22": trees[:5], "23": trees[:5]}
    for section, part in parts.items():
        lines = (format_tree(collapse_repeats(tree)).replace("(ROOT", "(", 1) for tree in part)
        (folder / section).mkdir(parents=True)
        (folder / section / f"wsj_{section}00.mrg").write_text("\n".join(lines) + "\n", "utf-8")


def time_berkeley(options: argparse.Namespace, work: Path) -> Row:
    write_sections(
        list(read_trees(options.treebank / "train.mrg", limit=options.limit)), work / "wsj"
    )
    java = [*JAVA, "-Dfile.encoding=UTF-8"]
    trainer = [*java, "-cp", options.jar, "edu.berkeley.nlp.PCFGLA.GrammarTrainer"]
    training = run(
        [*trainer, "-path", work / "wsj", "-out", work / "gr", "-SMcycles", options.splits]
    )
    parser = [*java, "-jar", options.jar, "-gr", work / "gr", "-maxLength", 400]
    parsing = run(parser, stdin=work / "tokens", stdout=work / "parsed")
    return Row(training, parsing, evalb(options.treebank / "dev.mrg", work / "parsed").f1)


def time_ours(options: argparse.Namespace, work: Path) -> dict[str, Row]:
    train = [*SYNPARSE, "train", options.treebank / "train.mrg", "--output", work / "model"]
    parse = [*SYNPARSE, "parse", "--input", "tokens", "--model", work / "model"]
    limit = ["--limit", options.limit] if options.limit else []
    # Users compile the kernels once, so that is not timed.
    run([*train, "--limit", 50, "--splits", 3, "--grammars", 2])
    run([*parse, "--fast"], stdin=work / "one")

    def row(training: Timing, *flags: str) -> Row:
        parsing = run(
            [*parse, *flags], stdin=work / "tokens", stdout=work / "parsed", cores=options.cores
        )
        return Row(training, parsing, evalb(options.treebank / "dev.mrg", work / "parsed").f1)

    counts = ["--lexicon", "counts", "--grammars", 1, "--splits", options.splits]
    rows = {"counts": row(run([*train, *limit, *counts], cores=options.cores))}
    vectors = ["--embeddings", options.embeddings] if options.embeddings else []
    training = run([*train, *limit, *vectors], cores=options.cores)
    return rows | {"default": row(training), "default --fast": row(training, "--fast")}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--jar", type=Path, help="the Berkeley parser; without it, only ours")
    arguments.add_argument("--treebank", type=Path, required=True, help="has train.mrg, dev.mrg")
    arguments.add_argument("--limit", type=int)
    arguments.add_argument("--splits", type=int, required=True, help="of Berkeley and of counts")
    arguments.add_argument("--embeddings", type=Path, help="for the default model")
    arguments.add_argument("--cores", type=int, default=1, help="for ours; targets are for one")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        lines = [" ".join(tree.words()) + "\n" for tree in read_trees(options.treebank / "dev.mrg")]
        (work / "tokens").write_text("".join(lines), "utf-8")
        (work / "one").write_text(lines[0], "utf-8")
        rows = time_ours(options, work)
        if options.jar:
            rows["Berkeley"] = time_berkeley(options, work)
    for name, (training, parsing, f1) in rows.items():
        line = (
            f"{name:15} F1 {f1:.2f}  training {training.wall:6.1f} s {training.peak_mb:5.0f} MB"
            f"  parsing {parsing.wall:6.1f} s {parsing.peak_mb:5.0f} MB"
        )
        if options.jar and name in TARGETS:
            peer = rows["Berkeley"]
            ratios = (peer.training.wall / training.wall, peer.parsing.wall / parsing.wall)
            for ratio, target in zip(ratios, TARGETS[name], strict=True):
                line += f"  {ratio:.1f}x ({'meets' if ratio >= target else 'MISSES'} {target}x)"
        print(line)


if __name__ == "__main__":
    main()
