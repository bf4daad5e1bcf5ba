"""Time and score each embedding method beside its peer: whole processes, one thread each.

    python benchmarks/embedding_speed.py DATA WORK --scode scode/scode --glove GloVe/build \\
        --lexvec lexvec/lexvec

DATA holds text/wikipedia-1.txt.xz and treebanks/{masc,craft,wsj-sample}/train.mrg. Each method's
result is appended to WORK/results.jsonl, and a second run skips the methods found there.
"""

import argparse
import json
import lzma
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from timing import Timing, run

from embeddings.methods.registry import METHODS
from treebanks.support.files import write_text

DIM, WINDOW, EPOCHS, MIN_COUNT = 50, 1, 5, 20
TAGGED = ("masc", "craft", "wsj-sample")
BANDS = "20,40,60,80,100,1000"
SYNPARSE = [sys.executable, "-m", "synparse"]
WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
GENSIM_CALLS = {
    "sgns": "Word2Vec(sg=1",
    "sghs": "Word2Vec(sg=1, hs=1, negative=0",
    "bwns": "Word2Vec(sg=0",
    "bwhs": "Word2Vec(sg=0, hs=1, negative=0",
    "fasttext": "FastText(sg=1",
}
# How many times as fast as its peer each method must be.
LEAST_SPEED = {"scode": 10, "scode-subword": 1, "lexvec": 5, "glove": 2} | dict.fromkeys(
    GENSIM_CALLS, 1 / 1.1
)
MOST_SCORE_LOSS = 0.01
LEAST_SUBWORD_GAIN = 0.04


def paragraphs(source: Path, tokens: int) -> Iterator[list[str]]:
    with lzma.open(source, "rt", encoding="utf-8") as lines:
        for line in lines:
            if words := WORD.findall(line.lower())[:tokens]:
                yield words
            tokens -= len(words)
            if not tokens:
                return


def prepare_text(source: Path, tokens: int, text: Path) -> None:
    """Lower case, no punctuation or numerals, rare words as UNK."""
    counts = Counter(word for words in paragraphs(source, tokens) for word in words)
    with write_text(text) as out:
        for words in paragraphs(source, tokens):
            print(*(word if counts[word] >= MIN_COUNT else "UNK" for word in words), file=out)


def run_ours(method: str, text: Path, output: Path) -> Timing:
    def embed(source: Path) -> Timing:
        options = f"--dim {DIM} --window {WINDOW} --epochs {EPOCHS} --input tokens --jobs 1"
        return run(
            [*SYNPARSE, "embed", source, "--method", method, "--output", output, *options.split()]
        )

    sample = text.with_name("sample.txt")
    with text.open("rb") as lines:
        sample.write_bytes(b"".join(islice(lines, 50)))
    embed(sample)  # fills the compile cache, as the peers were built beforehand too
    return embed(text)


def run_scode(program: Path, text: Path, output: Path) -> list[Timing]:
    """Writing its bigrams and joining its halves are not timed."""
    bigrams, halves = text.with_name("bigrams.txt"), text.with_name("halves.txt")
    with text.open(encoding="utf-8") as lines, write_text(bigrams) as out:
        for line in lines:
            out.writelines(f"{x}\t{y}\n" for x, y in pairwise(["</s>", *line.split(), "</s>"]))
    timing = run([program, "-d", DIM // 2, "-i", EPOCHS, "-t", 0], stdin=bigrams, stdout=halves)
    joined: dict[str, list[str]] = {}
    with halves.open(encoding="utf-8") as lines:
        for line in lines:
            key, _, numbers = line.split(maxsplit=2)
            joined.setdefault(key[2:], []).append(" ".join(numbers.split()))
    with write_text(output) as out:
        out.writelines(f"{word} {' '.join(parts)}\n" for word, parts in joined.items())
    return [timing]


def run_glove(folder: Path, text: Path, output: Path) -> list[Timing]:
    vocabulary, cells, shuffled, scratch = (
        text.with_name(f"glove-{name}") for name in ("vocabulary", "cells", "shuffled", "scratch")
    )
    count = ["-vocab-file", vocabulary, "-window-size", WINDOW, "-overflow-file", scratch]
    train = ["-vocab-file", vocabulary, "-input-file", shuffled, "-save-file", scratch]
    train += f"-vector-size {DIM} -iter {EPOCHS} -threads 1 -binary 0 -seed 1".split()
    timings = [
        run([folder / "vocab_count"], stdin=text, stdout=vocabulary),
        run([folder / "cooccur", *count], stdin=text, stdout=cells),
        run([folder / "shuffle", "-temp-file", scratch, "-seed", 1], stdin=cells, stdout=shuffled),
        run([folder / "glove", *train]),
    ]
    scratch.with_suffix(".txt").replace(output)
    return timings


def run_lexvec(program: Path, text: Path, output: Path) -> list[Timing]:
    options: list[object] = ["-corpus", text, "-vocab", text.with_name("lexvec-vocabulary")]
    options += ["-output", output, "-dim", DIM, "-window", WINDOW, "-iterations", EPOCHS]
    options += ["-minfreq", 1, "-pos=false", "-minn", 0, "-threads", 1]
    return [run([program, step, *options]) for step in ("vocab", "train")]


def run_gensim(method: str, text: Path, output: Path) -> list[Timing]:
    script = (
        f"import sys; from gensim.models import FastText, Word2Vec; {GENSIM_CALLS[method]}, "
        f"corpus_file=sys.argv[1], vector_size={DIM}, window={WINDOW}, epochs={EPOCHS}, "
        "min_count=1, workers=1).wv.save_word2vec_format(sys.argv[2])"
    )
    return [run([sys.executable, "-c", script, text, output])]


def run_peer(method: str, options: argparse.Namespace, text: Path, output: Path) -> list[Timing]:
    """The timing of each of the peer's programs; none if there is no peer."""
    if options.no_peers or method not in LEAST_SPEED:
        return []
    if method in GENSIM_CALLS:
        return run_gensim(method, text, output)
    name = peer_name(method)
    runner = {"scode": run_scode, "glove": run_glove, "lexvec": run_lexvec}[name]
    return runner(getattr(options, name).resolve(), text, output)


def peer_name(method: str) -> str:
    return method.removesuffix("-subword")


def measure(method: str, options: argparse.Namespace, text: Path) -> dict[str, Any]:
    files = {side: options.work / f"{method}.{side}.vec" for side in ("ours", "peer")}
    timings = {"ours": [run_ours(method, text, files["ours"])]}
    if peer := run_peer(method, options, text, files["peer"]):
        timings["peer"] = peer
    command = [*SYNPARSE, "sync-score", *(files[side] for side in timings), "--json", "--tags"]
    command += [options.data / "treebanks" / name / "train.mrg" for name in TAGGED]
    scores = json.loads(subprocess.check_output([*command, "--bands", "--band-edges", BANDS]))
    result: dict[str, Any] = {"method": method, "tokens": options.tokens}
    for (side, parts), score in zip(timings.items(), scores, strict=True):
        result[side] = {
            "wall": sum(part.wall for part in parts),
            "cpu": sum(part.cpu for part in parts),
            "peak_mb": max(part.peak_mb for part in parts),
            **{key: score[key] for key in ("fine", "coarse", "words")},
            "bands": {band: part["fine"] for band, part in score["by_frequency"].items()},
        }
    return result


def missed_targets(results: dict[str, Any]) -> Iterator[str]:
    for method, result in results.items():
        if peer := result.get("peer"):
            if peer["wall"] / result["ours"]["wall"] < LEAST_SPEED[method]:
                yield f"{method} is not {LEAST_SPEED[method]:.2f} times as fast as its peer"
            if result["ours"]["fine"] < peer["fine"] - MOST_SCORE_LOSS:
                yield f"{method} scores over {MOST_SCORE_LOSS} below its peer"
    ours = {method: result["ours"] for method, result in results.items()}
    if subword := ours.get("scode-subword"):
        if "scode" in ours and subword["fine"] < ours["scode"]["fine"] + LEAST_SUBWORD_GAIN:
            yield f"scode-subword is not {LEAST_SUBWORD_GAIN} above scode"
        for band, fine in ours.get("fasttext", {}).get("bands", {}).items():
            if subword["bands"][band] <= fine:
                yield f"scode-subword is not above fasttext in the band {band}"


def print_table(results: dict[str, Any]) -> None:
    print("| Method | Seconds | MB | Fine / coarse | Peer's seconds | MB | Fine / coarse | Speed |")
    print("|---" * 8 + "|")
    form = "{wall:.1f} | {peak_mb:.0f} | {fine:.3f} / {coarse:.3f}"
    for method, result in results.items():
        ours, peer = result["ours"], result.get("peer")
        rest = f"{form.format(**peer)} | {peer['wall'] / ours['wall']:.2f}×" if peer else "| | |"
        print(f"| `{method}` | {form.format(**ours)} | {rest} |")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="folder for the text, vectors and results")
    parser.add_argument("--scode", type=Path, help="the program of github.com/ai-ku/scode")
    parser.add_argument("--glove", type=Path, help="build/ of github.com/stanfordnlp/GloVe")
    parser.add_argument("--lexvec", type=Path, help="the program of github.com/alexandres/lexvec")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--tokens", type=int, default=10_000_000)
    parser.add_argument("--no-peers", action="store_true", help="measure only ours")
    options = parser.parse_args()
    for name in {"scode", "glove", "lexvec"}.intersection(map(peer_name, options.methods)):
        if not options.no_peers and getattr(options, name) is None:
            parser.error(f"give --{name}, or leave it out of --methods")
    return options


def main() -> None:
    options = read_options()
    options.work.mkdir(parents=True, exist_ok=True)
    text, log = options.work / f"text-{options.tokens}.txt", options.work / "results.jsonl"
    if not text.exists():
        prepare_text(options.data / "text" / "wikipedia-1.txt.xz", options.tokens, text)
    log.touch()
    results = {
        result["method"]: result
        for result in map(json.loads, log.read_text().splitlines())
        if result["tokens"] == options.tokens
        and ("peer" in result or options.no_peers or result["method"] not in LEAST_SPEED)
    }
    for method in options.methods:
        if method not in results:
            print(f"Measuring {method}", file=sys.stderr)
            results[method] = measure(method, options, text)
            with log.open("a") as out:
                print(json.dumps(results[method]), file=out)
    print_table(results)
    if missed := list(missed_targets(results)):
        sys.exit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
