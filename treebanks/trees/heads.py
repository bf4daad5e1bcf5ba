"""The head of each phrase, by a table of rules."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from importlib.resources import files

from treebanks.support.errors import SynparseError, within
from treebanks.support.files import StrPath, open_text
from treebanks.trees.tree import Tree

# For each label, steps such as "right NN|NNS JJ": a side to search from, and labels to try in turn.
HeadTable = Mapping[str, Sequence[str]]

_SIDES = {"left": 1, "right": -1}
_PENN_LABELS = {"NP", "VP", "S", "NN", "IN", "DT"}
_UNNAMED, _MARK = 1 << 20, 1 << 21  # ranks


class HeadRules:
    """A child that no step names is the head only if none is named, and punctuation comes last."""

    def __init__(self, table: HeadTable) -> None:
        self.table = {label: _checked(label, steps) for label, steps in table.items()}
        self._ranks: dict[str, dict[str | None, tuple[int, int]]] = {}
        for label, steps in self.table.items():
            ranks = self._ranks[label] = {}
            for side, *groups in map(str.split, steps):
                for group in groups:
                    new = dict.fromkeys(group.split("|"), (len(ranks), _SIDES[side]))
                    ranks |= new | ranks
                ranks[None] = _UNNAMED, _SIDES[side]

    def fields(self) -> dict[str, HeadTable]:
        return {"table": self.table}

    def head_child(self, phrase: Tree) -> int:
        if len(phrase.children) == 1:
            return 0
        ranks = self._ranks.get(phrase.label) or {None: (_UNNAMED, 1)}
        keys = []
        for place, child in enumerate(phrase.children):
            rank, side = ranks.get(child.label) or ranks[None]
            keys.append((_MARK if rank == _UNNAMED and is_mark(child) else rank, side * place))
        return abs(min(keys)[1])

    def mark(self, tree: Tree) -> None:
        """Set `head` on each phrase of a tree that has no empty elements."""
        places = {id(leaf): place for place, leaf in enumerate(tree.leaves())}
        for phrase in reversed(tree.phrases()):
            child = phrase.children[self.head_child(phrase)]
            phrase.head = places.get(id(child), child.head)


def is_mark(node: Tree) -> bool:
    word = node.word
    return word is not None and (word[0] == word[-1] == "-" or not any(map(str.isalnum, word)))


def _checked(label: str, steps: Sequence[str]) -> list[str]:
    steps = [steps] if isinstance(steps, str) else steps
    if not isinstance(steps, list | tuple) or not all(
        isinstance(step, str) and step.partition(" ")[0] in _SIDES for step in steps
    ):
        raise SynparseError(f'the head rule of {label} must be like ["right NN|NNS", "left NP"]')
    return list(steps)


def read_head_rules(source: StrPath | HeadTable) -> HeadRules:
    if isinstance(source, Mapping):
        return HeadRules(source)
    with open_text(source) as stream:
        text = stream.read()
    with within(str(source)):
        try:
            return HeadRules(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise SynparseError(f"not a TOML table of head rules ({error})") from error


def penn_head_rules(labels: Collection[str]) -> HeadRules | None:
    """Collins's, if these phrase labels and tags are the Penn Treebank's."""
    return _collins() if _PENN_LABELS.issubset(labels) else None


@cache
def _collins() -> HeadRules:
    return HeadRules(tomllib.loads((files("treebanks.trees") / "heads.toml").read_text("utf-8")))
