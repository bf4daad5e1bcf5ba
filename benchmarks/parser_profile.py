"""Where parsing spends its time: by sentence length, and by kernel against this CPU's peak.

Example: python benchmarks/parser_profile.py parser.model craft/dev.mrg
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from parsing_ext.api.parser import Parser, analyse
from parsing_ext.forests.forest import RULE, Forest
from parsing_ext.grammar.latent import Grammar
from parsing_ext.inference import search
from parsing_ext.inference.coarse_grammar import CoarseGrammar
from parsing_ext.inference.engine import Engine, Options
from treebanks.formats.read_trees import read_trees
from treebanks.kernels.jit import kernel
from treebanks.kernels.linking import KernelCompiler
from treebanks.kernels.simd import LANES, splat, total
from treebanks.text.sentence import Sentence

BANDS = (0, 10, 20, 30, 40, 60, 100, 400)
SENTENCES_A_BAND = 100


@kernel
def _spin(rounds: int, number: float) -> float:
    """Ten independent multiply-adds a round, which is enough to fill every unit."""
    x = splat(number)
    a, b, c, d, e = splat(1), splat(2), splat(3), splat(4), splat(5)
    f, g, h, i, j = splat(6), splat(7), splat(8), splat(9), splat(10)
    for _ in range(rounds):
        a, b, c, d, e = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x
        f, g, h, i, j = f * x + x, g * x + x, h * x + x, i * x + x, j * x + x
    return total(a + b + c + d + e + f + g + h + i + j)


def peak_rate(rounds: int = 10**8) -> float:
    _spin(1, 0.5)
    started = time.perf_counter()
    _spin(rounds, 0.5)
    return 10 * LANES * rounds / (time.perf_counter() - started)


def coarse_work(grammar: CoarseGrammar, tag_scores: np.ndarray, *_: Any) -> int:
    """A product for each pair of children at each split that it fits, and each rule once a span."""
    words = len(tag_scores)
    pairs = {(left, right) for left, *rights in grammar.groups.tolist() for right in rights}
    tags = Counter(sum(child >= grammar.first_tag for child in pair) for pair in pairs)
    spans, splits = words * (words - 1) // 2, (words**3 - words) // 6
    rules = len(grammar.binary.sources) + len(grammar.unary.sources)
    return tags[0] * splits + (tags[1] + rules) * spans + tags[2] * (words - 1)


def fine_work(forest: Forest, grammar: Grammar, *_: Any) -> int:
    """Each row of each edge's rule, padding included: once inside and once outside."""
    return 2 * int((np.diff(grammar.starts) * grammar.widths)[forest.edges[:, RULE]].sum())


@dataclass
class Watch:
    """Stands in for a kernel, and adds up its time and its multiply-adds."""

    compiled: Any
    count: Callable[..., int]
    seconds: float = 0.0
    work: int = 0

    def __call__(self, *arguments: Any) -> Any:
        started = time.perf_counter()
        result = self.compiled(*arguments)
        self.seconds += time.perf_counter() - started
        self.work += self.count(*arguments)
        return result

    def vector_share(self) -> float:
        """Of the multiplying instructions in its x86 code, those on eight lanes."""
        compiled, (signature,) = self.compiled, self.compiled.signatures
        uncached = type(compiled)(
            compiled.py_func, targetoptions=compiled.targetoptions, pipeline_class=KernelCompiler
        )
        uncached.compile(signature)
        code = uncached.inspect_asm(signature)
        products = re.findall(r"v(?:fmadd\d+|mul)[ps]s.*", code)
        return sum("ymm" in line for line in products) / max(len(products), 1)


def milliseconds(parser: Parser, sentences: list[Sentence], fast: bool = False) -> float:
    started = time.perf_counter()
    list(analyse(parser, sentences, Options(fast=fast), 1))
    return 1000 * (time.perf_counter() - started) / len(sentences)


def print_lengths(parser: Parser, sentences: list[Sentence]) -> None:
    print("| Words | Sentences | ms | `--fast`, ms |\n|---|---:|---:|---:|")
    for low, high in pairwise(BANDS):
        if band := [s for s in sentences if low < len(s.words) <= high][:SENTENCES_A_BAND]:
            times = [f"{milliseconds(parser, band, fast):.1f}" for fast in (False, True)]
            print(f"| {low + 1}–{high} | {len(band)} | {' | '.join(times)} |")


def print_kernels(parser: Parser, sentences: list[Sentence]) -> None:
    whole, peak = milliseconds(parser, sentences), peak_rate()
    kernels: list[tuple[str, Callable[..., int]]] = [
        ("list_edges", lambda *_: 0),  # it and `expand` search, and multiply next to nothing
        ("fill_chart", coarse_work),
        ("expand", lambda *_: 0),
        ("score_forest", fine_work),
    ]
    watches = {name: Watch(getattr(search, name), count) for name, count in kernels}
    for name, watch in watches.items():
        setattr(search, name, watch)
    milliseconds(parser, sentences)
    print(
        f"\n{whole:.2f} ms a sentence; the peak is {peak / 1e9:.0f} billion multiply-adds a second"
    )
    print("\n| Kernel | ms | Multiply-adds | Of the peak | Vectorised |\n|---|---:|---:|---:|---:|")
    for name, watch in watches.items():
        if not watch.seconds:
            continue
        each = f"{1000 * watch.seconds / len(sentences):.2f} | {watch.work // len(sentences):,}"
        shares = f"{watch.work / watch.seconds / peak:.0%} | {watch.vector_share():.0%}"
        print(f"| `{name}` | {each} | {shares} |")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", type=Path)
    arguments.add_argument("trees", type=Path)
    options = arguments.parse_args()
    parser = Parser.load(options.model)
    sentences = [Sentence(tree.words()) for tree in read_trees(options.trees)]
    Engine(parser.model).warm_up()
    print_lengths(parser, sentences)
    print_kernels(parser, sentences[::5])


if __name__ == "__main__":
    main()
