"""Two threads against one in our own embedding methods, once the text has been read.

Example: python benchmarks/embedding_threads.py DATA/text/biomedical.txt.xz
"""

import argparse
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from embeddings.corpus.ids import Corpus, encode_corpus
from embeddings.corpus.text import read_blocks
from embeddings.methods.settings import EmbeddingSettings
from embeddings.training import load_method

METHODS = ("scode-subword", "scode", "glove", "lexvec")
TARGET = 1.7


def seconds(corpus: Corpus, method: str, jobs: int) -> float:
    train, started = load_method(method), time.perf_counter()
    train(corpus, EmbeddingSettings(method=method, jobs=jobs))
    return time.perf_counter() - started


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("text", type=Path, help="it is cut at spaces")
    corpus = encode_corpus(
        read_blocks([arguments.parse_args().text], "utf-8"), EmbeddingSettings.min_count
    )
    tiny = encode_corpus(["a b c\n" * 10], 1)
    print("| Method | One thread, s | Two, s | Speed |\n|---|---:|---:|---:|")
    with threadpool_limits(1, "blas"):
        for method in METHODS:
            seconds(tiny, method, 1)  # loads the kernels
            one, two = (seconds(corpus, method, jobs) for jobs in (1, 2))
            missed = " MISSED" * (one / two < TARGET)
            print(f"| `{method}` | {one:.1f} | {two:.1f} | {one / two:.2f}{missed} |")


if __name__ == "__main__":
    main()
