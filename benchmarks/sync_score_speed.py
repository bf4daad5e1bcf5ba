"""Time `synparse sync-score` beside scikit-learn's brute-force neighbours, on one core each.

    python benchmarks/sync_score_speed.py                         # 30,000 words, side by side
    python benchmarks/sync_score_speed.py --words 300000 --alone  # memory at scale
    python benchmarks/sync_score_speed.py --words 1000000 --tagged 30000 --alone

Both sides are whole processes that read the same two files: vectors drawn around one centre for
each tag, and the words' tags. The exit status is 1 if a target is missed.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import Timing, run

NEIGHBOURS = 200
SPEED_UP = 2
# Scores may differ where float32 rounding decides which of two words is the last neighbour.
TOLERANCE = 1e-5
TAGS = ["NN", "NNS", "NNP", "VB", "VBD", "VBG", "JJ", "JJR", "RB", "CD"]  # only CD is minor


def write_inputs(folder: Path, words: int, tagged: int, dim: int) -> None:
    random = np.random.default_rng(1)
    tags = random.integers(len(TAGS), size=words)
    centres = random.normal(scale=0.4, size=(len(TAGS), dim))
    template = "w%d" + " %.6f" * dim + "\n"
    with (folder / "words.vec").open("w") as stream:
        stream.write(f"{words} {dim}\n")
        for word, tag in enumerate(tags):
            stream.write(template % (word, *(centres[tag] + random.normal(size=dim)).tolist()))
    with (folder / "tags.txt").open("w") as stream:
        stream.writelines(f"w{word}/{TAGS[tag]}\n" for word, tag in enumerate(tags[:tagged]))


def score_with_scikit_learn(folder: Path, metric: str) -> None:
    from sklearn.neighbors import NearestNeighbors

    names = [token.split("/")[1] for token in (folder / "tags.txt").read_text().split()]
    fine = np.unique(names, return_inverse=True)[1].astype(np.int8)
    coarse = np.unique([name[0] for name in names], return_inverse=True)[1].astype(np.int8)
    with (folder / "words.vec").open() as stream:
        columns = range(1, int(stream.readline().split()[1]) + 1)
        matrix = np.loadtxt(stream, np.float32, usecols=columns, max_rows=len(names))
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    probes = np.flatnonzero(np.array(names) != "CD")
    search = NearestNeighbors(n_neighbors=NEIGHBOURS + 1, algorithm="brute", metric=metric)
    near = search.fit(matrix).kneighbors(matrix[probes], return_distance=False)[:, 1:]
    shares = [(tags[near] == tags[probes, None]).mean() for tags in (fine, coarse)]
    print(json.dumps([{"fine": shares[0], "coarse": shares[1]}]))


def measure(name: str, command: list[object], folder: Path) -> tuple[Timing, np.ndarray]:
    timing = run(command, stdout=folder / "scores.json")
    result = json.loads((folder / "scores.json").read_text())[0]
    print(
        f"{name:24} {timing.wall:7.2f} s  {timing.cpu:7.2f} s CPU  {timing.peak_mb:6.0f} MB  "
        f"fine {result['fine']:.6f}  coarse {result['coarse']:.6f}"
    )
    return timing, np.array([result["fine"], result["coarse"]])


def compare(folder: Path, tagged: int, alone: bool) -> bool:
    files = [folder / "words.vec", "--tags", folder / "tags.txt"]
    command = [sys.executable, "-m", "synparse", "sync-score", *files, "--json"]
    ours, scores = measure("synparse", command, folder)
    met = ours.peak_mb < (1000 if tagged <= 30_000 else 2000)
    # On unit vectors the two metrics give the same neighbours, by different code.
    for metric in [] if alone else ["cosine", "euclidean"]:
        command = [sys.executable, __file__, "--peer", folder, metric]
        peer, peer_scores = measure(f"scikit-learn, {metric}", command, folder)
        difference = np.abs(scores - peer_scores).max()
        print(f"  {peer.cpu / ours.cpu:.1f}x our CPU time; scores differ by {difference:.1e}")
        met &= peer.cpu >= SPEED_UP * ours.cpu and difference < TOLERANCE
    return met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--words", type=int, default=30_000, help="in the vector file")
    parser.add_argument("--tagged", type=int, help="of those, how many have a tag (default: all)")
    parser.add_argument("--dim", type=int, default=50)
    parser.add_argument("--alone", action="store_true", help="leave scikit-learn out")
    parser.add_argument("--peer", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        score_with_scikit_learn(Path(options.peer[0]), options.peer[1])
        return
    tagged = options.tagged or options.words
    with TemporaryDirectory() as folder:
        write_inputs(Path(folder), options.words, tagged, options.dim)
        met = compare(Path(folder), tagged, options.alone)
    print("Targets met." if met else "A target was missed.")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
