"""The k best derivations of a forest whose edges and leaves have additive scores."""

from collections.abc import Sequence

import numpy as np

from parsing_ext.grammar.closure import Closure
from parsing_ext.inference.forest import LEFT, NOTHING, PARENT, RIGHT, TOP, Forest
from treebanks.binarise import INTERMEDIATE
from treebanks.support.jit import kernel
from treebanks.tree import Tree


@kernel
def _rank(edges: np.ndarray, gains: np.ndarray, scores: np.ndarray, backs: np.ndarray) -> None:
    """Keep each item's best `scores` [items, k]; `backs` gets their edges and children's ranks."""
    k = scores.shape[1]
    for edge in range(len(edges) - 1, -1, -1):
        parent, left, right = edges[edge, PARENT], edges[edge, LEFT], edges[edge, RIGHT]
        for a in range(k):
            for b in range(k // (a + 1)):  # (a + 1)(b + 1) − 1 pairs are at least as good
                score = gains[edge] + scores[left, a] + scores[right, b]
                if not score > scores[parent, k - 1]:
                    break
                rank = k - 1
                while rank > 0 and score > scores[parent, rank - 1]:
                    scores[parent, rank] = scores[parent, rank - 1]
                    for column in range(3):
                        backs[parent, rank, column] = backs[parent, rank - 1, column]
                    rank -= 1
                scores[parent, rank] = score
                backs[parent, rank, 0], backs[parent, rank, 1], backs[parent, rank, 2] = edge, a, b


class Derivations:
    """Ranks a forest, given the gain of each edge and of each leaf."""

    def __init__(self, forest: Forest, edges: np.ndarray, leaves: np.ndarray, k: int) -> None:
        self._forest = forest
        scores = np.full((len(forest.items), k), -np.inf)
        scores[NOTHING, 0], scores[forest.leaves, 0] = 0, leaves
        self._backs = np.full((len(forest.items), k, 3), -1, np.int32)
        _rank(forest.edges, edges.astype(np.float64), scores, self._backs)
        self.scores: list[float] = scores[TOP, scores[TOP] > -np.inf].tolist()

    def tree(self, rank: int, closure: Closure, words: Sequence[str]) -> Tree:
        """The tree of that rank, without the intermediates of binarisation."""
        labels, opened = closure.skeleton.labels, closure.opened
        edges, items, backs = self._forest.edges, self._forest.items, self._backs
        top: list[Tree] = []
        stack = [(TOP, rank, top)]
        while stack:
            item, rank, siblings = stack.pop()
            edge, left_rank, right_rank = backs[item, rank].tolist()
            if edge < 0:
                symbol, start, _ = items[item].tolist()
                siblings.append(Tree(labels[symbol], word=words[start]))
                continue
            _, rule, left, right = edges[edge].tolist()
            for symbol in opened[rule]:
                if not labels[symbol].startswith(INTERMEDIATE):
                    children: list[Tree] = []
                    siblings.append(Tree(labels[symbol], children))
                    siblings = children
            if right != NOTHING:
                stack.append((right, right_rank, siblings))
            stack.append((left, left_rank, siblings))
        return top[0]
