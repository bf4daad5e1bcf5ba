"""Time `synparse evalb` beside the EVALB program, as whole processes on one core.

Example: python benchmarks/evalb_speed.py EVALB/evalb COLLINS.prm craft/test.mrg
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from timing import Timing, run

from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.trees.tree import Tree

TARGET = 3.0  # the most that our time may be, as a multiple of the program's


def write_mock_parses(gold: Path, output: Path) -> None:
    """The gold trees with about one phrase in five moved or relabelled."""
    generator = random.Random(1)
    with output.open("w", encoding="utf-8") as stream:
        for tree in read_trees(gold):
            for node in list(tree.nodes()):
                if len(node.children) > 2 and generator.random() < 0.5:
                    node.children = [Tree("NP", node.children[:2]), *node.children[2:]]
                elif node.children and node is not tree and generator.random() < 0.1:
                    node.label = "X"
            stream.write(format_tree(tree) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the compiled EVALB program")
    parser.add_argument("parameters", type=Path, help="its COLLINS.prm")
    parser.add_argument("gold", type=Path, help="a treebank with a tree a line")
    parser.add_argument("--parses", type=Path, help="default: the gold trees, damaged at random")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parses = options.parses or folder / "parses"
        if not options.parses:
            write_mock_parses(options.gold, parses)
        # Real parses have enough mistagged punctuation to make the program give up.
        parameters = folder / "lenient.prm"
        parameters.write_text(options.parameters.read_text() + "\nMAX_ERROR 1000000\n")
        ours = [sys.executable, "-m", "synparse", "evalb", options.gold, parses]
        commands = {
            "EVALB": [options.program.resolve(), "-p", parameters, options.gold, parses],
            "synparse evalb": ours,
            "synparse evalb -p": [*ours, "-p", parameters],
            "synparse evalb --against": [*ours, "--against", parses],
        }
        timings: dict[str, list[Timing]] = {name: [] for name in commands}
        for _ in range(options.runs):  # interleaved, so that a busy spell slows all alike
            for name, command in commands.items():
                timings[name].append(run(command, stdout=folder / name))
        same = (folder / "EVALB").read_bytes() == (folder / "synparse evalb -p").read_bytes()
    peer = median(timing.cpu for timing in timings["EVALB"])
    print(f"{'Median of ' + str(options.runs):26}  wall s   CPU s  CPU ratio  peak MB")
    for name, runs in timings.items():
        wall, cpu, peak = map(median, zip(*runs, strict=True))
        print(f"{name:26}{wall:8.3f}{cpu:8.3f}{cpu / peer:11.2f}{peak:9.0f}")
    print(f"Target for `synparse evalb`: a ratio of at most {TARGET}")
    print(f"The reports are {'identical' if same else 'DIFFERENT'}")


if __name__ == "__main__":
    main()
