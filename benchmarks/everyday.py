"""How an English model reads short everyday sentences, and how much their case sways it.

python benchmarks/everyday.py [MODEL] [SENTENCES.tsv]

Each sentence has one phrase and one tag that must be right under the revised Penn guidelines.
Those in everyday.tsv are model-written and model-labelled. Neither train nor tune on them.
"""

import argparse
import csv
import sys
from collections import Counter
from pathlib import Path

from nltk import Tree

from synparse import Parser
from treebanks.support.files import open_text

TARGET_RIGHT = 0.90
TARGET_CHANGED = 0.15
DOCUMENT_LABELS = {"HEADING", "TITLE", "CAPTION", "CIT"}
FINAL_MARKS = ".?!"


def is_right(tree: Tree, row: dict[str, str]) -> bool:
    phrases = {(n.label(), " ".join(n.leaves())) for n in tree.subtrees() if n.height() > 2}
    return (row["label"], row["phrase"]) in phrases and (row["word"], row["tag"]) in tree.pos()


def shape(tree: Tree, with_tags: bool) -> str:
    """The brackets and labels, without the words and without final marks."""
    if isinstance(tree[0], str):
        return "" if tree[0] in FINAL_MARKS else f"{tree.label() if with_tags else '_'} "
    inside = "".join(shape(child, with_tags) for child in tree)
    return inside and f"({tree.label()} {inside})"


def share_changed(trees: list[Tree], others: list[Tree], with_tags: bool) -> float:
    pairs = zip(trees, others, strict=True)
    return sum(shape(a, with_tags) != shape(b, with_tags) for a, b in pairs) / len(trees)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", nargs="?", type=Path, help="by default the bundled one")
    options.add_argument("sentences", nargs="?", default=Path(__file__).with_suffix(".tsv"))
    arguments = options.parse_args()
    with open_text(arguments.sentences) as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    parser = Parser.load(arguments.model)
    texts = [row["sentence"] for row in rows]
    trees = list(parser.parse_sents(texts, jobs=1))

    missed: Counter[str] = Counter()
    for row, tree in zip(rows, trees, strict=True):
        if not is_right(tree, row):
            missed[row["kind"]] += 1
            print("wanted ({label} {phrase}) and {word}/{tag}:".format_map(row))
            print(f"    {tree.pformat(margin=sys.maxsize)}")
    for kind, count in Counter(row["kind"] for row in rows).items():
        print(f"{kind}: {count - missed[kind]} of {count}")
    right = (len(rows) - missed.total()) / len(rows)
    print(f"right: {right:.1%} of {len(rows)} (target {TARGET_RIGHT:.0%})")

    variants = {
        "upper case": [text.upper() for text in texts],
        "lower case with no final mark": [text.lower().rstrip(FINAL_MARKS) for text in texts],
    }
    passed = right >= TARGET_RIGHT
    for name, variant in variants.items():
        others = list(parser.parse_sents(variant, jobs=1))
        changed, with_tags = (share_changed(trees, others, tags) for tags in (False, True))
        print(
            f"changed in {name}: {changed:.1%} (target under {TARGET_CHANGED:.0%}),"
            f" {with_tags:.1%} counting tags"
        )
        passed &= changed < TARGET_CHANGED
    odd = sum(any(node.label() in DOCUMENT_LABELS for node in tree.subtrees()) for tree in trees)
    print(f"trees with any of {', '.join(sorted(DOCUMENT_LABELS))}: {odd}")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
