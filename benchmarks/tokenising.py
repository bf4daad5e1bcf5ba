"""Speed of the tokeniser, and how well it recovers a treebank's tokens and sentences.

python benchmarks/tokenising.py --text wikipedia.txt.xz craft/ wsj-sample/ keyaki/
"""

import argparse
import re
import sys
import time
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

from treebanks.formats.read_trees import read_trees
from treebanks.support.files import open_text
from treebanks.text.habits import learn_habits
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.tree import Tree

TARGET_WORDS_PER_SECOND = 500_000
SENTENCES_PER_PARAGRAPH = 10

_PRINTED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PRINTED |= {"``": '"', "''": '"', "`": "'"}
_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}”’′/]+|n't|'\w{0,2}|(-t)?-[a-z]+", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{“‘$#/]|\w+['-]")


def printed_tokens(tree: Tree, joins_compounds: bool) -> tuple[list[str], str]:
    """A tree's tokens as print has them, and the sentence with the usual spacing."""
    tokens, text, joined, in_quotes = [], "", True, False
    for word, tag in tree.tagged():
        token = _PRINTED.get(word, word).replace("\\", "")
        if joins_compounds:
            token = token.replace("'_", "'").replace("_", " ")
        opens = tag == "``" or (word == '"' and not in_quotes)
        in_quotes ^= word == '"'
        closes = not opens and (tag == "''" or word == '"')
        left = tag == "HYPH" or closes or (not opens and _JOINS_LEFT.fullmatch(token))
        text += token if joined or left else f" {token}"
        joined = tag == "HYPH" or opens or bool(_JOINS_RIGHT.fullmatch(token.split(" ")[-1]))
        tokens.append(token)
    return tokens, text


def typed_tokens(tree: Tree, mark: str) -> tuple[list[str], str]:
    """The same for a treebank that cuts runs of letters, and writes `mark` at each cut."""
    if not mark:
        return tree.words(), "".join(tree.words())
    text = printed_tokens(tree, False)[1]
    for word, following in pairwise(tree.words()):
        if word[1:].endswith("-"):  # short- and long-term
            text = text.replace(word + following, f"{word} {following}")
    cut = re.escape(mark)
    return [w.replace(mark, "") for w in tree.words()], re.sub(f"{cut} ?{cut}|{cut}", "", text)


def f1(gold: Iterable[str], found: Iterable[str]) -> float:
    """F1 of the spans of two ways to cut one text, in percent. Spaces do not count."""
    first, second = (
        set(pairwise(accumulate((len("".join(part.split())) for part in parts), initial=0)))
        for parts in (gold, found)
    )
    return 200 * len(first & second) / (len(first) + len(second))


def report_agreement(folder: Path) -> None:
    train, dev = (list(read_trees(next(folder.glob(f"{part}*")))) for part in ("train", "dev"))
    started = time.process_time()
    habits = learn_habits(train)
    seconds, tokeniser = time.process_time() - started, Tokeniser(habits)
    if habits.boundaries is None:
        gold = [printed_tokens(tree, bool(habits.compounds)) for tree in dev]
    else:
        gold = [typed_tokens(tree, habits.boundaries.mark) for tree in dev]
    gold_tokens = [token for tokens, _ in gold for token in tokens]
    learned, penn = (
        f1(gold_tokens, (text[t.start : t.end] for _, text in gold for t in candidate.tokens(text)))
        for candidate in (tokeniser, Tokeniser())
    )
    # A heading has no final mark, so it ends its paragraph, as it does in print.
    gaps = dict.fromkeys('.?!"”', " ") | dict.fromkeys("。？！", "")
    document = "".join(
        text + (gaps.get(text[-1], "\n\n") if number % SENTENCES_PER_PARAGRAPH else "\n\n")
        for number, (_, text) in enumerate(gold, 1)
    )
    found = (document[s[0].start : s[-1].end] for s in tokeniser.sentences(document))
    sentences = f1((text for _, text in gold), found)
    print(f"{folder.name}: tokens {learned:.2f} (Penn's habits {penn:.2f})", end=", ")
    print(f"sentences {sentences:.2f}, learned in {seconds:.1f} CPU seconds")


def words_per_second(path: Path, method: str) -> float:
    """Space-separated words a CPU second, from a cold start, reading left out."""
    with open_text(path) as stream:
        lines = stream.readlines()
    started = time.process_time()
    split = getattr(Tokeniser(), method)
    for line in lines:
        list(split(line))
    seconds = time.process_time() - started
    return sum(len(line.split()) for line in lines) / seconds


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebanks", nargs="*", type=Path, help="folders with train and dev")
    options.add_argument("--text", type=Path, help="raw text, a paragraph a line")
    arguments = options.parse_args()
    for folder in arguments.treebanks:
        report_agreement(folder)
    if arguments.text:
        speed = words_per_second(arguments.text, "word_lists")
        print(f"corpus path: {speed:,.0f} words/s (target {TARGET_WORDS_PER_SECOND:,})")
        print(f"with offsets: {words_per_second(arguments.text, 'sentences'):,.0f} words/s")
        sys.exit(speed < TARGET_WORDS_PER_SECOND)


if __name__ == "__main__":
    main()
