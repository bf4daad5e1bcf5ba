"""How many of a model's bracket errors lie in the first fifth of the list for correcting.

    python benchmarks/review.py MODEL DEV_TREES

An error is a plain bracket that is wrong or missing, as `evalb` counts them. The other orders are
what the product's was chosen from.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

import synparse
from treebanks.output.review import DOUBTFUL
from treebanks.trees.nltk_bridge import from_nltk


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", type=Path)
    arguments.add_argument("trees", type=Path)
    options = arguments.parse_args()
    gold = list(synparse.read_trees(options.trees))
    parser = synparse.Parser.load(options.model)
    trees = list(parser.parse_sents((tree.leaves() for tree in gold), jobs=1))
    score = synparse.evalb(gold, trees)
    errors, words = score.gold + score.test - 2 * score.matched, score.length  # [sentences]
    doubts = [[1 - (p.confidence or 0) for p in tree.phrases()] or [0] for tree in trees]
    orders = {
        "expected errors (ours)": np.array([doubt.id for doubt in synparse.least_sure(trees)]),
        "least sure bracket": np.argsort([-max(each) for each in doubts]),
        "mean doubt": np.argsort([-np.mean(each) for each in doubts]),
        "length": np.argsort(-words, kind="stable"),
        "true errors": np.argsort(-errors, kind="stable"),
    }
    print(f"{len(gold)} sentences, F1 {score.f1:.1f}, {errors.sum()} errors\n")
    print("| Order | Errors in the first fifth | Its words | Errors in a fifth of the words |")
    print("|---|---:|---:|---:|")
    for name, order in orders.items():
        fifth, by_words = order[: len(order) // 5], order[words[order].cumsum() <= words.sum() / 5]
        shares = [errors[fifth].sum() / errors.sum(), words[fifth].sum() / words.sum()]
        shares.append(errors[by_words].sum() / errors.sum())
        print(f"| {name} |", *(f"{share:.1%} |" for share in shares))

    tally: Counter[tuple[bool, bool]] = Counter()  # by whether it is listed, and wrong
    for answer, tree in zip(gold, trees, strict=True):
        right = set(from_nltk(answer).spans())
        tally.update(
            ((p.confidence or 0) < DOUBTFUL, (p.label, p.start, p.end) not in right)
            for p in tree.phrases()
        )
    caught, listed = tally[True, True], tally[True, True] + tally[True, False]
    print(f"\nListed as doubtful: {listed / tally.total():.1%} of the brackets, and ", end="")
    print(f"{caught / (caught + tally[False, True]):.1%} of the wrong ones; ", end="")
    print(f"{caught / listed:.1%} of them are wrong.")


if __name__ == "__main__":
    main()
