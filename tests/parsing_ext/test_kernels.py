"""The kernels against plain NumPy, and that against every tree of tiny sentences."""

import os
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest
from tree_tools import binarise, parse_tree, unbinarise

from parsing_ext.calibration import UNCALIBRATED
from parsing_ext.forests.forest import END, LEFT, NOTHING, PARENT, RIGHT, RULE, START, SYMBOL
from parsing_ext.grammar.closure import Closure, find_chains
from parsing_ext.grammar.latent import assemble, valid_substates
from parsing_ext.inference.best_trees import rank_derivations
from parsing_ext.inference.chart import ABOVE, ALL_OPEN, fill_chart
from parsing_ext.inference.coarse_grammar import lay_out
from parsing_ext.inference.decoding import Decoder
from parsing_ext.inference.expansion import expand
from parsing_ext.inference.listing import list_edges
from parsing_ext.inference.search import NO_FACTORS, score_forest
from parsing_ext.training.expectation import expect, merge_losses
from parsing_ext.training.flat_treebank import flatten
from treebanks.formats.write_trees import format_tree
from treebanks.trees.tree import Tree

TREES = [
    "(ROOT (S (NP (N a)) (VP (V b) (NP (N a) (N c) (N a)))))",
    "(ROOT (S (VP (V b))))",
    "(ROOT (NP (NP (N c)) (VP (V b) (NP (N a)))))",
    "(ROOT (NP (N a)) (VP (V c)))",
]


class Toy:
    """A random dense grammar with unequal sizes, both as tensors and in the kernels' layout."""

    def __init__(self, most, trees=TREES):
        random = np.random.default_rng(most)
        self.treebank = flatten(map(parse_tree, trees), "english")
        self.skeleton = skeleton = self.treebank.skeleton
        self.closure = Closure(skeleton, find_chains(skeleton, self.treebank.chains))
        self.sizes = np.append([1, most], random.integers(1, most + 1, len(skeleton.labels) - 2))
        self.valid = valid_substates(self.sizes)
        self.tensors, keys, rows = {}, [], []
        for number, (rule, share) in enumerate(
            zip(skeleton.rules, skeleton.probabilities(), strict=True)
        ):
            tensor = random.random(self.sizes[rule]) ** 3
            tensor *= share / tensor.sum((1, 2), keepdims=True)
            self.tensors[tuple(rule)] = tensor
            for y, z in np.ndindex(tensor.shape[1:]):
                keys.append((number, y, z))
                rows.append(np.pad(tensor[:, y, z], (0, self.valid.shape[1] - len(tensor))))
        self.grammar = assemble(skeleton.rules, self.sizes, np.array(keys), np.array(rows))
        self.random = random

    def emissions(self, tags):
        valid = self.valid[self.skeleton.first_tag + np.asarray(tags)]
        return (self.random.random(valid.shape) * valid).astype(np.float32)

    def inside(self, tree, leaf_scores, change=lambda node, scores: scores):
        """Plain NumPy over one binarised tree; `leaf_scores` gives a leaf's emissions."""
        symbol = self.skeleton.labels.index(tree.label)
        if tree.word is not None:
            return change(tree, leaf_scores(tree)[: self.sizes[symbol]].astype(float))
        below = [self.inside(child, leaf_scores, change) for child in tree.children]
        children = [self.skeleton.labels.index(child.label) for child in tree.children]
        tensor = self.tensors[(symbol, *children, 0)[:3]]
        return change(tree, np.einsum("xyz,y,z->x", tensor, *[*below, np.ones(1)][:2]))

    def all_trees(self, length):
        """Every binarised tree that the closure allows over the words "0", "1", ..."""
        labels, first_tag = self.skeleton.labels, self.skeleton.first_tag

        @cache
        def below(symbol, start, end):
            if symbol >= first_tag:
                return [Tree(labels[symbol], word=str(start))] * (end == start + 1)
            return [
                Tree(labels[symbol], (left, right))
                for parent, b, c in self.tensors
                if parent == symbol and c
                for middle in range(start + 1, end)
                for left in above(b, start, middle)
                for right in above(c, middle, end)
            ]

        @cache
        def above(symbol, start, end):
            found = []
            for chain in self.closure.chains:
                for tree in below(chain[-1], start, end) if chain[0] == symbol else []:
                    for step in reversed(chain[:-1]):
                        tree = Tree(labels[step], (tree,))
                    found.append(tree)
            return found

        return above(0, 0, length)


def parse_toy(toy, length):
    """The unpruned forest's posteriors, and the probability of every tree by enumeration."""
    tags = toy.skeleton.tags
    table = np.stack([toy.emissions(range(len(tags))) for _ in range(length)])
    coarse = lay_out(toy.closure)
    forest = expand(
        coarse, fill_chart(coarse, np.ones((length, len(tags)), np.float32), ALL_OPEN), 0.0
    )
    leaves = forest.items[forest.leaves]
    emissions = table[leaves[:, START], leaves[:, SYMBOL] - toy.skeleton.first_tag]
    found = score_forest(forest, toy.closure.close(toy.grammar), emissions, NO_FACTORS)
    trees = toy.all_trees(length)
    scores = [toy.inside(t, lambda n: table[int(n.word), tags.index(n.label)])[0] for t in trees]
    return found, [unbinarise(tree) for tree in trees], np.array(scores) / sum(scores)


@pytest.mark.parametrize(("most", "length"), [(1, 1), (3, 2), (3, 4), (11, 3), (20, 3)])
def test_bracket_decoding_matches_enumeration(most, length):
    toy = Toy(most)
    found, trees, shares = parse_toy(toy, length)
    brackets = Counter()
    for tree, share in zip(trees, shares, strict=True):
        for span in tree.spans():
            brackets[span] += share
    words = list(map(str, range(length)))
    decoder = Decoder(toy.closure, UNCALIBRATED, 0.5)
    ranked = decoder.decode(found, words, k=1000)
    assert len(trees) <= 1000
    assert sorted(format_tree(c.tree) for c in ranked) == sorted(map(format_tree, trees))
    assert [c.score for c in ranked] == sorted((c.score for c in ranked), reverse=True)
    for tree, _ in ranked:
        expected = [min(brackets[span], 1) for span in tree.spans()]
        assert [p.confidence for p in tree.phrases()] == pytest.approx(expected, abs=1e-4)
    assert [c.score for c in decoder.decode(found, words, k=3)] == [c.score for c in ranked[:3]]


def test_the_best_derivation_is_the_likeliest_tree_of_an_unsplit_grammar():
    toy = Toy(1)
    coarse, ones = lay_out(toy.closure), np.ones((4, len(toy.skeleton.tags)), np.float32)
    chart = fill_chart(coarse, ones, ALL_OPEN)
    forest = expand(coarse, chart, 0.0)
    scores = sorted(
        (toy.inside(t, lambda _: np.ones(1))[0] for t in toy.all_trees(4)), reverse=True
    )
    assert chart.inside[3, ABOVE, 0] * 2.0 ** chart.exponents[3] == pytest.approx(sum(scores), 1e-5)
    gains = np.log(toy.closure.unsplit().weights[forest.edges[:, 1], 0])
    ranking = rank_derivations(forest, gains, np.zeros(len(forest.leaves)), 7)
    assert np.exp(ranking.best_scores()) == pytest.approx(scores[:7], 1e-5)


def random_tree(random, depth):
    if depth == 0 or random.random() < 0.2:
        return f"(T{random.integers(40)} w)"
    children = (random_tree(random, depth - 1) for _ in range(random.choice([1, 2, 2, 2, 2, 3])))
    return f"(P{random.integers(30)} {' '.join(children)})"


def test_a_long_sentence_with_many_symbols_matches_numpy():
    """Past the kernels' blocks of eight spans and their masks of 64 symbols."""
    random, length = np.random.default_rng(0), 18
    toy = Toy(1, [f"(ROOT {random_tree(random, 3)})" for _ in range(25)])
    size, first_tag = len(toy.skeleton.labels), toy.skeleton.first_tag
    assert size > 64
    rules, chains = np.zeros((size, size, size)), np.zeros((size, size))
    for rule, tensor in toy.tensors.items():
        rules[rule] = tensor.item()
    for chain in toy.closure.chains:
        chains[chain[0], chain[-1]] += np.prod([rules[a, b, 0] for a, b in pairwise(chain)])
    rules[:, :, 0] = 0
    emissions = random.random((length, size - first_tag)).astype(np.float32)
    below, above, outside, over = np.zeros((4, length, length + 1, size))
    spans = sorted(combinations(range(length + 1), 2), key=lambda span: span[1] - span[0])
    for i, j in spans:
        below[i, j] = np.tensordot(rules, above[i, i + 1 : j].T @ above[i + 1 : j, j])
        below[i, j, first_tag:] = emissions[i] * (j == i + 1)
        above[i, j] = chains @ below[i, j]
    over[0, length, 0] = 1 / above[0, length, 0]
    for i, j in reversed(spans):
        outside[i, j] = over[i, j] @ chains
        pairs = np.tensordot(outside[i, j], rules, 1)
        over[i, i + 1 : j] += above[i + 1 : j, j] @ pairs.T
        over[i + 1 : j, j] += above[i, i + 1 : j] @ pairs

    coarse = lay_out(toy.closure)
    forest = expand(coarse, fill_chart(coarse, emissions, ALL_OPEN), 0.0)
    leaves = forest.items[forest.leaves]
    scores = (
        toy.valid[leaves[:, SYMBOL]]
        * emissions[leaves[:, START], leaves[:, SYMBOL] - first_tag, None]
    )
    found = score_forest(forest, toy.closure.close(toy.grammar), scores, NO_FACTORS)
    posteriors, binary = np.zeros_like(below), forest.edges[:, RIGHT] != NOTHING
    items = np.vstack([forest.items[forest.edges[binary, PARENT]], leaves])
    shares = np.append(found.edges[0, binary], found.leaves[0])
    np.add.at(posteriors, (items[:, START], items[:, END], items[:, SYMBOL]), shares)
    assert np.abs(posteriors - below * outside).max() < 1e-4 < posteriors[0, length].sum()


def gold_likelihoods(toy, emissions, change=lambda node, scores: scores):
    uses, tags = toy.treebank.uses, toy.skeleton.tags
    rows = {
        (f.word, tags[t]): row for f, t, row in zip(uses.forms, uses.tags, emissions, strict=True)
    }
    trees = [binarise(parse_tree(text)) for text in TREES]
    return sum(np.log(toy.inside(t, lambda n: rows[n.word, n.label], change)[0]) for t in trees)


@pytest.mark.parametrize("most", [2, 9, 24])
def test_expected_counts_are_the_gradient_of_the_likelihood(most):
    toy = Toy(most)
    emissions = toy.emissions(toy.treebank.uses.tags).astype(float)
    rules, uses, likelihood = expect(toy.treebank, toy.grammar, emissions.astype(np.float32), 2)
    base = gold_likelihoods(toy, emissions)
    assert likelihood == pytest.approx(base, 1e-5)

    def log_derivative(array, index):
        array[index] *= 1 + 1e-6
        change = gold_likelihoods(toy, emissions) - base
        array[index] /= 1 + 1e-6
        return change / 1e-6

    for number, rule in enumerate(toy.skeleton.rules):
        row, x = rules.starts[number + 1] - 1, toy.sizes[rule[0]] - 1
        count = log_derivative(toy.tensors[tuple(rule)], (x, *rules.pairs[row]))
        assert rules.weights[row, x] == pytest.approx(count, rel=1e-3, abs=1e-7)
    for use in range(len(uses)):
        assert uses[use, 0] == pytest.approx(log_derivative(emissions, (use, 0)), rel=1e-3)


def test_the_loss_of_a_merge_is_exact_for_a_symbol_used_once():
    toy = Toy(9)
    symbol = toy.skeleton.labels.index("@NP")
    assert toy.sizes[symbol] >= 2
    emissions = toy.emissions(toy.treebank.uses.tags)
    frequencies = toy.random.random(toy.valid.shape).astype(np.float32)

    def merged(node, scores):
        if node.label == "@NP":
            scores[:2] = np.average(scores[:2], weights=frequencies[symbol, :2])
        return scores

    loss = gold_likelihoods(toy, emissions) - gold_likelihoods(toy, emissions, merged)
    losses = merge_losses(toy.treebank, toy.grammar, emissions, frequencies, 2)
    assert losses[symbol, 0] == pytest.approx(loss, abs=1e-5)


def test_an_edges_factor_multiplies_its_odds():
    toy = Toy(3)
    coarse = lay_out(toy.closure)
    forest = expand(coarse, fill_chart(coarse, np.ones((3, 2), np.float32), ALL_OPEN), 0.0)
    emissions = toy.emissions(forest.items[forest.leaves, SYMBOL] - toy.skeleton.first_tag)
    grammar = toy.closure.close(toy.grammar)
    before = score_forest(forest, grammar, emissions, NO_FACTORS).edges[0]
    edge = np.abs(before - 0.3).argmin()
    factors = np.where(np.arange(len(before)) == edge, 5, 1).astype(np.float32)
    after = score_forest(forest, grammar, emissions, factors).edges[0, edge]
    assert after / (1 - after) == pytest.approx(5 * before[edge] / (1 - before[edge]), 1e-4)


def test_no_kernel_reads_past_an_array(sample, tmp_path):
    script = """if True:
        import dataclasses, sys, synparse
        parser = synparse.train_parser(sys.argv[1], limit=60, splits=2, grammars=2, jobs=1)
        for length in (1, 2, 8, 9, 17, 70):
            words = ("We saw the old boat and a zqx , but".split() * 7)[:length]
            assert parser.parse_all(words, 3)[0].leaves() == words
        english = synparse.Parser.load().model
        led = synparse.Parser(dataclasses.replace(english, scorer_share=0.7))
        for length in (1, 2, 9, 70):
            words = ("We saw the old boat and a zqx , but".split() * 7)[:length]
            assert led.parse_all(words, 3)[0].leaves() == words
    """
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script, sample / "train.mrg"], env=checked, check=True)


@pytest.mark.parametrize(("length", "share"), [(1, 1.0), (4, 1.0), (9, 0.6), (14, 0.7), (14, 0.4)])
def test_listing_the_open_edges_gives_the_charts_posteriors(length, share):
    random = np.random.default_rng(length)
    toy = Toy(1, [*TREES, *(f"(ROOT {random_tree(random, 3)})" for _ in range(25))])
    coarse, first_tag = lay_out(toy.closure), toy.skeleton.first_tag
    scores = random.random((length, len(toy.skeleton.tags))).astype(np.float32)
    scores *= scores > 0.2
    opened = random.random((length * (length + 1) // 2, first_tag)) < share
    opened[:, 0] = np.arange(len(opened)) == length - 1

    def posteriors(forest):
        leaves = forest.items[forest.leaves]
        own = scores[leaves[:, START], leaves[:, SYMBOL] - first_tag, None]
        emissions = toy.valid[leaves[:, SYMBOL]] * own
        found = score_forest(forest, toy.closure.unsplit(), emissions, NO_FACTORS)
        children = forest.items[forest.edges[:, LEFT]]
        keys = np.column_stack(
            [forest.items[forest.edges[:, PARENT]], forest.edges[:, RULE], children]
        )
        return found and dict(zip(map(tuple, keys.tolist()), found.edges[0].tolist(), strict=True))

    forest = list_edges(coarse, scores, opened, 1 << 20)
    listed, expanded = posteriors(forest), expand(coarse, fill_chart(coarse, scores, opened), 0.0)
    assert (listed is None) == (expanded is None) == (share < 0.5)  # too little is open for a tree
    if listed is None:
        return
    dense = posteriors(expanded)
    assert len(listed) == len(forest.edges) and dense.keys() <= listed.keys()
    assert max(abs(listed[edge] - dense.get(edge, 0)) for edge in listed) < 1e-5
    assert len(list_edges(coarse, scores, opened, len(listed)).edges) == len(listed)
    assert list_edges(coarse, scores, opened, len(listed) - 1) is None
