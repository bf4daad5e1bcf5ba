"""A tree as numbered nodes, each with the numbers of its relatives."""

from collections.abc import Sequence
from itertools import pairwise

from treebanks.trees.heads import HeadRules
from treebanks.trees.tree import Tree

NOBODY = 0
RELATIVES = 7  # in a row of `relatives`


class Outline:
    """Nodes are numbered from 1, parents first. Each list has an entry for NOBODY."""

    def __init__(self, tree: Tree) -> None:
        self.nodes, self.parent, self.depth = [Tree("")], [NOBODY], [0]
        self.children: list[list[int]] = [[]]
        stack = [(tree, NOBODY)]
        while stack:
            node, parent = stack.pop()
            number = len(self.nodes)
            self.nodes.append(node)
            self.parent.append(parent)
            self.depth.append(self.depth[parent] + 1)
            self.children.append([])
            self.children[parent].append(number)
            stack += [(child, number) for child in reversed(node.children)]
        self.children[NOBODY] = []


class HeadedOutline(Outline):
    """Of a tree with no empty elements, whose words the parser has `spelled`."""

    def __init__(self, tree: Tree, spelled: Sequence[str], rules: HeadRules) -> None:
        super().__init__(tree)
        nodes, size = self.nodes, len(self.nodes)
        self.labels, self.spelled = [node.label for node in nodes], spelled
        self.leaves = [n for n, node in enumerate(nodes) if node.word is not None]
        self.words = [""] * size  # of each node's head, in lower case
        for leaf, word in zip(self.leaves, spelled, strict=True):
            self.words[leaf] = word.lower()
        self.head, self.first, self.last = (list(range(size)) for _ in range(3))  # leaves
        self.left, self.right = [NOBODY] * size, [NOBODY] * size  # sisters
        for node in range(size - 1, NOBODY, -1):
            if children := self.children[node]:
                self.head[node] = head = self.head[children[rules.head_child(nodes[node])]]
                self.words[node] = self.words[head]
                self.first[node], self.last[node] = self.first[children[0]], self.last[children[-1]]
                for left, right in pairwise(children):
                    self.right[left], self.left[right] = right, left
        # The nearest ancestor with another label, and the word on which a node's head depends.
        self.above, self.governor = [NOBODY] * size, [NOBODY] * size
        for node, parent in enumerate(self.parent):
            alike = self.labels[node] == self.labels[parent]
            self.above[node] = self.above[parent] if alike else parent
            is_head = self.head[node] == self.head[parent]
            self.governor[node] = self.governor[parent] if is_head else self.head[parent]

    def relatives(self) -> list[Sequence[int]]:
        """[RELATIVES][nodes]: whom each node hears from. A word has words in place of children."""
        first, second = list(self.head), [(c or [NOBODY])[-1] for c in self.children]
        before, after = [NOBODY, *self.leaves], [*self.leaves[1:], NOBODY]
        for leaf, previous, following in zip(self.leaves, before, after, strict=False):
            first[leaf], second[leaf] = previous, following
        return [range(len(first)), self.parent, self.left, self.right, self.governor, first, second]
