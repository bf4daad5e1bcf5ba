"""What a treebank's annotation allows. The network chooses only among these."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from parsing_ext.annotation.empties import Filler
from parsing_ext.annotation.features import (
    Antecedent,
    Gap,
    candidates,
    gap_sides,
    gaps_of,
    trace_kind,
)
from parsing_ext.annotation.outline import HeadedOutline, Outline
from parsing_ext.storage.archive import Archive, Fields, require
from treebanks.kernels.simd import padded
from treebanks.trees.tree import ROOT, Tree

BARRED = -1e9  # added to a score
_SETS = ("unique", "sides", "operators", "kinds", "sharing", "bound")


@dataclass(frozen=True)
class Scheme:
    functions: list[tuple[str, ...]]  # sets of tags; the first is empty
    fillers: list[Filler]  # the first is empty
    label_functions: dict[str, list[int]]  # those that a label may have
    label_fillers: dict[str, list[int]]  # those that may stand under it
    unique: set[str]  # function tags that two sisters do not share
    sides: set[str]  # `gap_sides` of the gaps that are ever filled
    operators: set[str]  # labels that are nearly always antecedents, such as WHNP
    kinds: set[str]  # of `Antecedent`s
    sharing: set[str]  # traces whose index is on their label
    bound: set[str]  # `trace_kind`s that nearly always have an antecedent

    def fields(self) -> Fields:
        lists = ("functions", "fillers", "label_functions", "label_fillers")
        sets = {name: sorted(getattr(self, name)) for name in _SETS}
        return {f"scheme/{k}": v for k, v in (sets | {n: getattr(self, n) for n in lists}).items()}

    @staticmethod
    def load(archive: Archive) -> "Scheme":
        archive = archive.part("scheme")
        scheme = Scheme(
            list(map(_strings, archive["functions"])),
            [Filler(tuple(map(_row, rows)), bool(side)) for rows, side in archive["fillers"]],
            dict(archive["label_functions"]),
            dict(archive["label_fillers"]),
            *(set(archive.strings(name)) for name in _SETS),
        )
        require(scheme.functions[0] == scheme.fillers[0].rows == () and scheme._bars, "scheme")
        phrases = (p for f in scheme.fillers for top in f.build() for p in top.phrases())
        require(all(phrase.children for phrase in phrases), "fillers")
        return scheme

    @cached_property
    def _bars(self) -> tuple[dict[str, int], np.ndarray, np.ndarray]:
        """A row for each label. The last is for any other, which is left as it is."""
        labels = {label: row for row, label in enumerate(self.label_functions)}

        def bars(allowed: dict[str, list[int]], size: int) -> np.ndarray:
            found = np.full((len(labels) + 1, padded(size)), BARRED, np.float32)
            for row, label in enumerate([*labels, ""]):
                found[row, :size][allowed.get(label, [0])] = 0
            return found

        functions = bars(self.label_functions, len(self.functions))
        return labels, functions, bars(self.label_fillers, len(self.fillers))

    def label_rows(self, tree: HeadedOutline) -> np.ndarray:
        """int [nodes]: rows of `function_bars` and `filler_bars`."""
        number = self._bars[0].get
        return np.array([number(label, -1) for label in tree.labels])

    @property
    def function_bars(self) -> np.ndarray:
        return self._bars[1]

    @property
    def filler_bars(self) -> np.ndarray:
        return self._bars[2]

    def open_gaps(self, tree: HeadedOutline) -> list[Gap]:
        return [gap for gap in gaps_of(tree) if self.sides.issuperset(gap_sides(tree, gap))]

    def traces_of(self, operator: str) -> list[int]:
        """The fillers that are a trace of this label."""
        return self._traces.get(operator, [])

    @cached_property
    def _traces(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, filler in enumerate(self.fillers):
            whole = Outline(Tree(ROOT, filler.build()))
            own = {trace_kind(whole, n) for n, node in enumerate(whole.nodes) if node.empty}
            links = (kind.split(" ") for kind in self.kinds)
            for operator in {link[-2] for link in links if " ".join(link[:-2]) in own & self.bound}:
                found[operator].append(number)
        return dict(found)

    def antecedents(self, whole: Outline, leaf: int) -> list[Antecedent]:
        return [found for found in candidates(whole, leaf) if found.kind in self.kinds]


def _strings(values: list[Any]) -> tuple[str, ...]:
    require(all(isinstance(value, str) for value in values), "labels")
    return tuple(values)


def _row(row: list[Any]) -> tuple[int, str, tuple[str, ...], str | None]:
    end, label, functions, word = row
    _strings([label, word or ""])
    return int(end), label, _strings(functions), word
