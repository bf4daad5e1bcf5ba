"""Held-out trees that are not held out."""

from collections.abc import Iterable, Sequence

from treebanks.support.errors import SynparseError
from treebanks.trees.tree import Tree

_LONG = 10  # words; shorter sentences, such as headings and greetings, recur by themselves


def check_held_out(*splits: tuple[Iterable[Tree], Sequence[Tree]]) -> str | None:
    """Refuse if most held-out sentences are trained on; return a note if some long ones are.

    Each split is the training trees and the held-out ones.
    """
    shared: list[int] = []  # lengths
    for training, held_out in splits:
        seen = {tuple(tree.words()) for tree in training}
        shared += [len(words) for tree in held_out if (words := tuple(tree.words())) in seen]
    total = sum(len(held_out) for _, held_out in splits)
    of_all = f"of the {total:,} held-out trees"
    if 2 * len(shared) > total:
        raise SynparseError(
            f"{len(shared):,} {of_all} are also training trees, so their score would mean "
            "nothing; keep the held-out files out of the training ones"
        )
    long = sum(length >= _LONG for length in shared)
    note = f"Also in training: {long:,} {of_all}, counting those of {_LONG} words or more."
    return note if long else None
