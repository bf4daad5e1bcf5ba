"""Parse beside benepar: whole processes on one core, and the same sentences. Needs its extra.

    python benchmarks/encoder_speed.py craft/dev.mrg BENEPAR_MODEL encoder.model student.model

BENEPAR_MODEL is the folder `model` that a study's benepar job leaves in the cache.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from timing import run

from treebanks.formats.read_trees import read_treebank
from treebanks.formats.write_trees import format_tree

TIMES_BENEPAR = {"encoder": 4, "student": 20}
MOST_MB = 1000
BENEPAR = """import sys
from experiments.tasks.benepar import ChartParser, _parse
from treebanks.formats.read_trees import read_treebank
_parse(ChartParser.from_trained(sys.argv[1]), read_treebank(sys.argv[2]))"""


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    for name in ("trees", "benepar", *TIMES_BENEPAR):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("--every", type=int, default=1, help="parse one tree in so many")
    options = arguments.parse_args()
    trees = read_treebank(options.trees)[:: options.every]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "trees.mrg")).write_text("\n".join(map(format_tree, trees)), "utf-8")
        peer = run([sys.executable, "-c", BENEPAR, options.benepar, file])
        print(f"{len(trees):,} sentences\nbenepar {peer.wall:.1f} s, {peer.peak_mb:.0f} MB")
        for name, target in TIMES_BENEPAR.items():
            command = [sys.executable, "-m", "synparse", "parse", file, "--input", "trees"]
            own = run([*command, "--model", getattr(options, name)])
            speed = peer.wall / own.wall
            missed = " MISSED" * (speed < target or own.peak_mb > MOST_MB)
            print(f"{name} {own.wall:.1f} s, {own.peak_mb:.0f} MB, {speed:.1f}×{missed}")


if __name__ == "__main__":
    main()
