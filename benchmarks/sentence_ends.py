"""Sentence ends in MASC's texts as they were typed, by genre, beside pySBD and NLTK's Punkt.

python benchmarks/sentence_ends.py FULL_MASC masc/test.mrg

FULL_MASC has a folder of .txt files for each genre. The gold ends are those of the trees. A place
is a count of letters and digits, so it does not matter which side of an end a mark falls on.
The peers need `pip install pysbd` and NLTK's `punkt_tab`.
"""

import argparse
import re
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from treebanks.formats.read_trees import read_trees
from treebanks.text.tokeniser import Tokeniser

Splitter = Callable[[str], Iterable[str]]

_NOT_COUNTED = re.compile(r"-[LR][RSC]B-|[^A-Za-z0-9]")
_MARKUP = re.compile(r"</?(?:\?xml|cesDoc|text|body|head|p|div)\b[^>]*>")
_TELLING = 40  # letters, in a sentence that shows which text it is from


class Document(NamedTuple):
    genre: str
    text: str
    sentences: list[tuple[int, int]]  # the places of those trees that were found in it


def letters(text: str) -> str:
    return _NOT_COUNTED.sub("", text)


def documents(folder: Path, treebank: Path) -> Iterator[Document]:
    """The texts that the treebank covers at least half of."""
    trees = [key for tree in read_trees(treebank) if (key := letters(" ".join(tree.words())))]
    starts: dict[str, list[int]] = defaultdict(list)
    for number, key in enumerate(trees):
        starts[key[:_TELLING]].append(number)
    for path in sorted(folder.rglob("*.txt")):
        text = _MARKUP.sub("", path.read_text(encoding="utf-8", errors="replace"))
        stream = letters(text)
        anchors = {
            found[0]: place
            for place in range(len(stream) - _TELLING, -1, -1)
            if len(found := starts.get(stream[place : place + _TELLING], [])) == 1
        }
        sentences = _align(trees, stream, anchors)
        if 2 * sum(end - start for start, end in sentences) > len(stream):
            yield Document(path.relative_to(folder).parts[1], text, sentences)


def _align(trees: list[str], stream: str, anchors: dict[int, int]) -> list[tuple[int, int]]:
    """Each anchored tree, and those that follow on from it in either direction without a gap."""
    found: dict[int, tuple[int, int]] = {}
    for anchor, place in anchors.items():
        number, start = anchor, place
        while number < len(trees) and number not in found:
            if not stream.startswith(trees[number], start):
                break
            found[number] = start, start + len(trees[number])
            number, start = number + 1, found[number][1]
        number, end = anchor - 1, place
        while number >= 0 and number not in found and stream.endswith(trees[number], 0, end):
            found[number] = end - len(trees[number]), end
            number, end = number - 1, found[number][0]
    return sorted(found.values())


def compare(document: Document, sentences: Iterable[str]) -> Counter[str]:
    """Ends outside the trees that were found count for nothing, nor do the text's own two."""
    edges = {0, len(letters(document.text))}
    gold = {place for span in document.sentences for place in span} - edges
    found = set(accumulate(len(letters(sentence)) for sentence in sentences)) - edges
    places = sorted(found)
    wrong = sum(
        bisect_left(places, end) - bisect_left(places, start + 1)
        for start, end in document.sentences
    )
    return Counter(right=len(gold & found), missed=len(gold - found), wrong=wrong)


def f1(counts: Counter[str]) -> float:
    return 200 * counts["right"] / (counts["right"] + counts.total())


def ours(text: str) -> list[str]:
    return [text[tokens[0].start : tokens[-1].end] for tokens in _TOKENISER.sentences(text)]


def unwrapped(split: Splitter) -> Splitter:
    """What a careful user does for a peer: a paragraph at a time, on one line."""
    return lambda text: [
        sentence
        for paragraph in re.split(r"\n\s*\n", text)
        for sentence in split(" ".join(paragraph.split()))
    ]


def peers() -> dict[str, Splitter]:
    import nltk
    import pysbd

    segmenter = pysbd.Segmenter(language="en", clean=False)

    def by_pysbd(text: str) -> list[str]:
        """It drops a little text, which would shift every later place."""
        ends, end = [0], 0
        for sentence in segmenter.segment(text):
            if (start := text.find(sentence.strip(), end)) >= 0:
                ends.append(end := start + len(sentence.strip()))
        return [text[a:b] for a, b in zip(ends, [*ends[1:], len(text)], strict=True)]

    plain: dict[str, Splitter] = {"pySBD": by_pysbd, "Punkt": nltk.sent_tokenize}
    return plain | {f"{name} unwrapped": unwrapped(split) for name, split in plain.items()}


_TOKENISER = Tokeniser()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("texts", type=Path)
    options.add_argument("treebank", type=Path)
    options.add_argument("--alone", action="store_true", help="leave the peers out")
    arguments = options.parse_args()
    found = list(documents(arguments.texts, arguments.treebank))
    splitters = {"synparse": ours} | ({} if arguments.alone else peers())
    scores: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for name, split in splitters.items():
        started = time.process_time()
        for document in found:
            counts = compare(document, split(document.text))
            scores[document.genre][name] += counts
            scores["~all"][name] += counts
        print(f"{name}: {time.process_time() - started:.1f} CPU seconds")
    print("| Genre | Ends |", " | ".join(splitters), "|")
    for genre, row in sorted(scores.items()):
        ends = row["synparse"]["right"] + row["synparse"]["missed"]
        cells = " | ".join(f"{f1(counts):.1f}" for counts in row.values())
        print(f"| {genre.lstrip('~')} | {ends} | {cells} |")


if __name__ == "__main__":
    main()
