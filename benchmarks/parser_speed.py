"""Train and parse beside the Berkeley parser: whole processes, the same trees, one core and two.

    python benchmarks/parser_speed.py --jar BerkeleyParser-1.7.jar --treebank DATA/treebanks/craft \
        --limit 3000 --splits 4 --embeddings bio.bin --best with-span-scorer.model
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import Timing, run, typical

from treebanks.evalb.scoring import evalb
from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.trees.binarise import below_repeats
from treebanks.trees.tree import Tree

SYNPARSE = [sys.executable, "-m", "synparse"]
JAVA = ["java", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]
TIMES_BERKELEY = {"train counts": 10, "parse counts": 10, "parse best": 4, "parse best --fast": 10}
MOST_TIMES_COUNTS = {"train pooled": 2, "train learned": 2, "train featured": 4}
TWO_CORES = 1.7
GIVE_UP = 12  # times our training, when Berkeley's grammar is given


@dataclass(frozen=True)
class Row:
    name: str
    one: Timing
    two: Timing | None = None
    f1: float | None = None
    start: float | None = None  # seconds for one sentence


def write_sections(trees: list[Tree], folder: Path) -> None:
    """Berkeley trains on sections 02 and 21, validates on 21, and wants 22 and 23 to exist."""
    for tree in trees:
        for node in tree.nodes():
            node.children = below_repeats(node)
    cut = len(trees) - max(100, len(trees) // 25)
    parts = {"02": trees[:cut], "21": trees[cut:], "22": trees[:5], "23": trees[:5]}
    for section, part in parts.items():
        lines = (format_tree(tree).replace("(ROOT", "(", 1) for tree in part)
        (folder / section).mkdir(parents=True)
        (folder / section / f"wsj_{section}00.mrg").write_text("\n".join(lines) + "\n", "utf-8")


def time_berkeley(options: argparse.Namespace, work: Path, ours: float) -> Iterator[Row]:
    trees = list(read_trees(options.treebank / "train.mrg", limit=options.limit))
    write_sections(trees, work / "wsj")
    trainer = [*JAVA, "-cp", options.jar, "edu.berkeley.nlp.PCFGLA.GrammarTrainer"]
    trainer += ["-path", work / "wsj", "-out", work / "gr", "-SMcycles", options.splits]
    yield Row("train", run(trainer, stop_after=GIVE_UP * ours if options.grammar else None))
    parser = [*JAVA, "-jar", options.jar, "-gr", options.grammar or work / "gr", "-maxLength", 400]
    parsing = run(parser, stdin=work / "tokens", stdout=work / "parsed")
    yield Row("parse", parsing, f1=evalb(options.treebank / "dev.mrg", work / "parsed").f1)


def time_ours(options: argparse.Namespace, work: Path) -> Iterator[Row]:
    train = [*SYNPARSE, "train", options.treebank / "train.mrg", "--output", work / "model"]
    train += ["--limit", options.limit] if options.limit else []
    parse = [*SYNPARSE, "parse", "--input", "tokens", "--model"]
    # Users compile the kernels once, so that is not timed.
    run([*train, "--limit", 50, "--splits", 3, "--grammars", 2])
    run([*parse, options.best or work / "model"], stdin=work / "one")

    def training(name: str, *flags: object) -> Row:
        one, two = (typical([*train, *flags], cores=cores) for cores in (1, 2))
        return Row(f"train {name}", one, two)

    def parsing(name: str, *flags: object) -> Row:
        one, two = (
            typical([*parse, *flags], stdin=work / "tokens", stdout=work / "parsed", cores=cores)
            for cores in (1, 2)
        )
        score = evalb(options.treebank / "dev.mrg", work / "parsed")
        start = typical([*parse, *flags], stdin=work / "one").wall
        return Row(f"parse {name}", one, two, score.f1, start)

    lone = ["--grammars", 1, "--splits", options.splits, "--lexicon"]
    yield training("counts", *lone, "counts")
    yield parsing("counts", work / "model")
    if options.embeddings:
        vectors = ["--embeddings", options.embeddings]
        for lexicon in ("pooled", "learned", "featured"):
            yield Row(f"train {lexicon}", typical([*train, *lone, lexicon, *vectors]))
        if not options.no_default:
            yield training("default", *vectors)
            yield parsing("default", work / "model")
    if options.best:
        yield parsing("best", options.best)
        yield parsing("best --fast", options.best, "--fast")


def judged(ratio: float, meets: bool) -> str:
    return f"{ratio:.2f}" + " MISSED" * (not meets)


def describe(row: Row, rows: dict[str, Row]) -> str:
    seconds, peer = row.one.wall, rows.get(row.name.split()[0])
    speed = two_cores = by_counts = ""
    if peer is not None and peer is not row:
        ratio = peer.one.wall / seconds
        speed = judged(ratio, ratio >= TIMES_BERKELEY.get(row.name, 0))
    if row.two is not None:
        two_cores = judged(seconds / row.two.wall, seconds / row.two.wall >= TWO_CORES)
        if row.start is not None:
            two_cores += f" ({(seconds - row.start) / (row.two.wall - row.start):.2f})"
    if row.name in MOST_TIMES_COUNTS:
        ratio = seconds / rows["train counts"].one.wall
        by_counts = judged(ratio, ratio <= MOST_TIMES_COUNTS[row.name])
    name, f1 = row.name + " Berkeley" * (peer is row), f"{row.f1:.2f}" if row.f1 else ""
    cells = [name, f1, f"{seconds:.1f}", f"{row.one.peak_mb:.0f}", speed, two_cores, by_counts]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--jar", type=Path, help="the Berkeley parser; without it, only ours")
    arguments.add_argument(
        "--grammar",
        type=Path,
        help=f"Berkeley's, trained before; its training then stops at {GIVE_UP} times ours",
    )
    arguments.add_argument("--treebank", type=Path, required=True, help="has train.mrg, dev.mrg")
    arguments.add_argument("--limit", type=int)
    arguments.add_argument("--splits", type=int, required=True, help="of each lone grammar")
    arguments.add_argument("--embeddings", type=Path, help="for the other lexicons")
    arguments.add_argument("--no-default", action="store_true", help="skip the default ensemble")
    arguments.add_argument("--best", type=Path, help="our most accurate model of the same trees")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        lines = [" ".join(tree.words()) + "\n" for tree in read_trees(options.treebank / "dev.mrg")]
        (work / "tokens").write_text("".join(lines), "utf-8")
        (work / "one").write_text(lines[0], "utf-8")
        rows = {row.name: row for row in time_ours(options, work)}
        if options.jar:
            ours = rows["train counts"].one.wall
            rows = {row.name: row for row in time_berkeley(options, work, ours)} | rows
    print(
        "| Work | F1 | Seconds | MB | Speed | Two cores (past the start) | Times counts |\n|---|"
        + "---:|" * 6
    )
    print("\n".join(describe(row, rows) for row in rows.values()))


if __name__ == "__main__":
    main()
