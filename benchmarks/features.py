"""Time and peak memory of each feature, at a usual size and at ten times that: whole processes.

    python benchmarks/features.py DATA WORK

DATA is laid out as `synparse data` describes. The inputs are MASC and the second Wikipedia file,
on which nothing was tuned. Results are kept in WORK, so a second call does only what is missing.
"""

import argparse
import json
import lzma
import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

from timing import run

from embeddings.methods.registry import METHODS
from parsing_ext.annotation.empties import without_empties
from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.trees.normalise import Keep

TREES, SENTENCES, PARAGRAPHS = 500, 200, 2000  # the usual sizes
MOST_GROWTH = 11  # of the time, for ten times the input
MOST_SECONDS = {"--help": 0.2, "import synparse": 0.2, "one sentence": 2}
LIBRARY = "import synparse; "
LINES = "[line.split() for line in open('tokens', encoding='utf-8')]"
TEXT = "open('text', encoding='utf-8').read()"
STUDY = """corpora.text = { text = "text", tags = "train.mrg" }
spaces.few = { corpus = "text", method = ["scode", "rand"], dim = [10, 20] }
experiments = [{ kind = "models", spaces = "few" }]"""


def write_inputs(data: Path, scale: int) -> None:
    trees = list(read_trees(data / "treebanks/masc/train.mrg", keep=Keep.EVERYTHING))[::5]
    trees = trees[:: 10 // scale][: TREES * scale]
    dev = list(read_trees(data / "treebanks/masc/dev.mrg"))[::13][:SENTENCES]
    with lzma.open(data / "text/wikipedia-2.txt.xz", "rt", encoding="utf-8") as file:
        text = list(map(str.strip, islice(file, PARAGRAPHS * scale)))
    lines = [" ".join(tree.words()) for tree in islice(cycle(dev), SENTENCES * scale)]
    files = {
        "train.mrg": [format_tree(without_empties(tree)) for tree in trees],
        "whole.mrg": list(map(format_tree, trees)),
        "tokens": lines,
        "records": [json.dumps({"id": n, "text": line}) for n, line in enumerate(lines)],
        "text": text,
        "one": ["Owls hunt mice."],
        "study.toml": [STUDY],
        "renamed.toml": [STUDY],
    }
    for name, content in files.items():
        Path(name).write_text("\n".join(content) + "\n", "utf-8")


def cases(data: Path) -> Iterator[tuple[str, str]]:
    """A command of ours, or Python after `-c`. Later cases read what earlier ones wrote."""
    yield "--help", "--help"
    yield "import synparse", "-c " + LIBRARY
    yield "one sentence", "parse one"
    for method in METHODS:
        yield f"embed {method}", f"embed text --method {method} --dim 50 --output {method}.vec"
    vectors = "scode-subword.vec"
    yield "load vectors", f"-c {LIBRARY}synparse.load_vectors('{vectors}')"
    yield "sync-score", f"sync-score {vectors} --tags train.mrg"
    benchmarks = shlex.quote(str(data / "word-benchmarks"))
    yield "word-benchmarks", f"word-benchmarks {vectors} --folder {benchmarks}"
    yield "read trees", f"-c {LIBRARY}list(synparse.read_trees('train.mrg'))"
    yield "evalb", "evalb train.mrg train.mrg"
    yield "evalb --against", "evalb train.mrg train.mrg --against train.mrg"
    for lexicon in ("counts", "pooled", "featured", "learned"):
        options = f"--lexicon {lexicon} --grammars 1 --splits 4 --output {lexicon}.model"
        options += f" --embeddings {vectors}" * (lexicon != "counts")
        yield f"train {lexicon}", f"train train.mrg {options}"
        yield f"parse {lexicon}", f"parse tokens --input tokens --model {lexicon}.model"
    for options in ("--labels full --empties", "--align"):
        yield f"evalb {options}", f"evalb whole.mrg whole.mrg {options}"
    yield "read whole trees", f"-c {LIBRARY}list(synparse.read_whole_trees('whole.mrg'))"
    options = f"--grammars 1 --splits 4 --embeddings {vectors} --output whole.model"
    yield "train learned, annotated", f"train whole.mrg {options}"
    yield "parse --input records", "parse records --input records"
    formats = [f"--format {name}" for name in ("pretty", "jsonl", "csv", "svg", "psd")]
    for options in ("", "--fast", "--k-best 10", "--labels full --empties", "--review r", *formats):
        yield f"parse {options}".strip(), f"parse tokens --input tokens {options}"
    yield "tokenise", f"-c {LIBRARY}list(synparse.Parser.load().tokeniser.sentences({TEXT}))"
    yield "study", "study study.toml --output studies"
    yield "study, finished", "study study.toml --output studies"
    yield "study, report only", "study renamed.toml --output studies"
    yield "library", f"-c {LIBRARY}list(synparse.Parser.load().parse_sents({LINES}))"
    whole = "labels='full', empties=True"
    records = f"synparse.Parser.load().parse_records(map(json.loads, open('records')), {whole})"
    yield "library, whole phrases", f"-c import json; {LIBRARY}[t.phrases() for t in {records}]"
    pipeline = "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('synparse'); "
    documents = f"(spacy.tokens.Doc(nlp.vocab, w, sent_starts=[0] * len(w)) for w in {LINES})"
    yield "spaCy", f"-c {pipeline}list(nlp.pipe{documents})"
    pipeline = pipeline.replace("'synparse'", f"'synparse', config=dict({whole})")
    phrases = f"[s._.parse_phrases for doc in nlp.pipe{documents} for s in doc.sents]"
    yield "spaCy, whole phrases", f"-c {pipeline}{phrases}"


def command_line(case: str) -> list[str]:
    if case.startswith("-c "):
        return [sys.executable, "-c", case[3:]]
    return [sys.executable, "-m", "synparse", *shlex.split(case)]


def measure(data: Path, scale: int) -> dict[str, list[float]]:
    record = Path("results.json")
    if not record.exists():
        write_inputs(data, scale)
    results = json.loads(record.read_text()) if record.exists() else {}
    for name, case in cases(data):
        if name not in results:
            results[name] = run(command_line(case))
            record.write_text(json.dumps(results))
    return results


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("work", type=Path)
    options = arguments.parse_args()
    data, results = options.data.resolve(), []
    for scale in (1, 10):
        (folder := options.work / f"x{scale}").mkdir(parents=True, exist_ok=True)
        with chdir(folder):
            results.append(measure(data, scale))
    print("| Work | Seconds | MB | Ten times: seconds | MB |\n|---|---:|---:|---:|---:|")
    for name, (seconds, _, peak) in results[0].items():
        longer, _, higher = results[1][name]
        missed = longer > MOST_GROWTH * seconds or seconds > MOST_SECONDS.get(name, seconds)
        row = f"| `{name}` | {seconds:.2f} | {peak:.0f} | {longer:.2f} | {higher:.0f} |"
        print(row + " MISSED" * missed)


if __name__ == "__main__":
    main()
