"""The speed of `parse --input records` beside `--input tokens`, and its memory as records grow.

    python benchmarks/records.py TREES WORK

The trees' sentences, five to a record, are the text. The tokens are those that the records gave,
so both runs parse the same sentences. Times are CPU seconds of whole processes on one core, the
least of three.
"""

import argparse
import csv
import json
import sys
from contextlib import chdir
from itertools import batched
from pathlib import Path

from timing import Timing, run

from treebanks.formats.read_trees import read_trees

SENTENCES = 1000
MOST_SLOWING = MOST_GROWTH = 1.1


def parse(line: str) -> Timing:
    return run([sys.executable, "-m", "synparse", "parse", "--jobs", 1, *line.split()])


def write_records(name: str, texts: list[str]) -> None:
    with Path(f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("id", "text"), *enumerate(texts)])
    lines = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    Path(f"{name}.jsonl").write_text("".join(lines), "utf-8")


def speed(sentences: list[str]) -> None:
    write_records("long", [" ".join(five) for five in batched(sentences, 5, strict=False)])
    parse("long.csv --input records --fast --output parsed.jsonl")
    with Path("parsed.jsonl").open(encoding="utf-8") as parsed:
        tokens = "".join(" ".join(json.loads(line)["tokens"]) + "\n" for line in parsed)
    Path("tokens").write_text(tokens, "utf-8")
    cases = ["tokens --input tokens", "long.jsonl --input records"]
    cases += ["long.csv --input records --format csv", "long.jsonl --input records --format ptb"]
    rounds = [[parse(case).cpu for case in cases] for _ in range(3)]
    seconds = [min(each) for each in zip(*rounds, strict=True)]
    for case, taken in zip(cases, seconds, strict=True):
        ratio = taken / seconds[0]
        print(f"parse {case}: {taken:.2f} s, {ratio:.3f}" + " MISSED" * (ratio > MOST_SLOWING))


def memory() -> None:
    for suffix, format in (("jsonl", "jsonl"), ("csv", "csv")):
        peaks = []
        for count in (10_000, 100_000):
            write_records("short", [f"Owls {n}" for n in range(count)])
            peaks.append(parse(f"short.{suffix} --input records --fast --format {format}").peak_mb)
        missed = " MISSED" * (peaks[1] > MOST_GROWTH * peaks[0])
        print(f"{suffix}: {peaks[0]:.0f} MB for 10,000, {peaks[1]:.0f} MB for 100,000{missed}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("trees", type=Path)
    arguments.add_argument("work", type=Path)
    options = arguments.parse_args()
    sentences = [" ".join(tree.words()) for tree in read_trees(options.trees, limit=SENTENCES)]
    options.work.mkdir(parents=True, exist_ok=True)
    with chdir(options.work):
        speed(sentences)
        memory()


if __name__ == "__main__":
    main()
