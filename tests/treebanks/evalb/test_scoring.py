import json
import random
import subprocess
import sys
from collections import Counter

import nltk
import numpy as np
import pytest
from tree_tools import collapse_repeats

import synparse
from treebanks.trees.tree import ROOT, Tree

GOLD = "(ROOT (S (NP (DT The) (NNS owls)) (VP (VBP hunt) (NP (NNS mice))) (. .)))"
PARSE = "(ROOT (S (DT The) (NP (NNS owls) (NN hunt)) (NP (NNS mice) (. .))))"
WORDLESS = "(TOP (S (-NONE- *)))"


@pytest.fixture
def files(tmp_path):
    def write(*sides):
        paths = [tmp_path / name for name in ("gold", "test", "other")[: len(sides)]]
        for path, trees in zip(paths, sides, strict=True):
            path.write_text("".join(tree + "\n" for tree in trees))
        return paths

    return write


def test_a_worked_example(files):
    score = synparse.evalb(*files([GOLD], [PARSE]))
    assert (score.brackets, score.crossing, score.exact) == ((4, 3, 2), 1, 0)
    assert (score.recall, score.tagging) == (50, 75)
    assert (score.precision, score.f1) == pytest.approx((200 / 3, 400 / 7))
    assert score.by_label == {"NP": (2, 2, 1), "S": (1, 1, 1), "VP": (1, 0, 0)}


def test_spmrl_counts_punctuation(files):
    score = synparse.evalb(*files([GOLD], [PARSE]), spmrl=True)
    assert (score.brackets, score.tagging) == ((4, 3, 1), 80)


def test_particles_equal_adverb_phrases_except_in_spmrl(files):
    paths = files(["(VP (VB Go) (PRT (RP on)))"], ["(VP (VB Go) (ADVP (RP on)))"])
    assert (synparse.evalb(*paths).f1, synparse.evalb(*paths, spmrl=True).f1) == (100, 50)


@pytest.mark.parametrize("failure", ["(())", "()", "(ROOT)", "(TOP ())"])
def test_a_failed_parse_costs_recall(files, failure):
    score = synparse.evalb(*files([GOLD] * 2, [failure, GOLD]))
    assert (score.precision, score.recall, score.tagging, score.failed) == (100, 50, 50, 1)
    score = synparse.evalb(*files([GOLD], [failure]))
    assert (score.f1, score.precision, score.failed) == (0, 0, 1)


def test_punctuation_is_deleted_by_the_gold_tag(files):
    score = synparse.evalb(
        *files(["(S (NP (NNS owls) (POS ')) (NN prey))"], ["(S (NP (NNS owls)) ('' ') (NN prey))"])
    )
    assert (score.sentences, score.f1, score.words.sum()) == (1, 50, 3)


def test_raw_gold_scores_like_clean_gold(files):
    raw = """( (S (NP-SBJ-1 (NP (DT The) (NNS owls)) (SBAR (-NONE- *ICH*-2)))
        (VP (VBP hunt) (NP=3 (NNS mice))) (. .)) )"""
    clean = synparse.evalb(*files([GOLD], [PARSE])).to_dict()
    assert synparse.evalb(*files([raw], [PARSE])).to_dict() == clean
    assert synparse.evalb(*files([raw], [raw])).f1 == 100
    assert synparse.evalb(*([nltk.Tree.fromstring(t)] for t in (raw, PARSE))).to_dict() == clean


@pytest.mark.parametrize("stand_in", [[], [WORDLESS], ["(())"]])
def test_wordless_gold_trees_are_left_out(cli, files, stand_in):
    result = cli(
        "evalb", *files([GOLD, WORDLESS, GOLD, GOLD], [GOLD, *stand_in, "(())", GOLD]), "--json"
    )
    record = json.loads(result.out)
    assert (record["sentences"], record["failed"], record["f1"]) == (3, 1, 80)
    assert "1 tree with no words" in result.err


@pytest.mark.parametrize(
    ("gold", "test", "cause"),
    [
        ([GOLD] * 3, [GOLD] * 2, "gold has 3 trees and test has 2; sentence 3 is only in"),
        ([GOLD], [GOLD] * 2, "sentence 2 is only in"),
        ([GOLD, "(NP (NN elk))", GOLD], [GOLD] * 2, "sentence 2 differs: word 1 is 'elk'"),
        ([GOLD] * 2, [GOLD, GOLD.replace("mice", "voles")], "sentence 2 differs: word 4"),
        ([GOLD], [GOLD.replace("(. .)", "")], "gold, line 1 and missing in"),
        ([], [], "empty"),
        (["Owls hunt."], ["Owls hunt."], "no bracketed trees"),
        (["(TOP (UH Oh))"], ["(TOP (UH Oh))"], "no brackets to score"),
        ([WORDLESS], [WORDLESS], "no brackets to score"),
    ],
)
def test_mistakes_get_a_message(cli, files, gold, test, cause):
    result = cli("evalb", *files(gold, test))
    assert (result.status, result.out) == (1, "")
    assert cause in result.err.splitlines()[-1]


def random_phrase(generator, leaves):
    if len(leaves) == 1 and generator.random() < 0.6:
        return leaves[0]
    cuts = sorted(
        generator.sample(range(1, len(leaves)), min(len(leaves) - 1, generator.randint(0, 2)))
    )
    parts = zip([0, *cuts], [*cuts, len(leaves)], strict=True)
    return Tree(generator.choice("AB"), [random_phrase(generator, leaves[a:b]) for a, b in parts])


def plain_counts(gold, test):
    position = np.cumsum([0, *(tag != "," for _, tag in gold.tagged())])
    ours, theirs = (
        [
            (label, position[start], position[end])
            for label, start, end in collapse_repeats(tree).spans()[1:]
            if position[start] < position[end]
        ]
        for tree in (gold, test)
    )
    crossed = sum(any(a < s < b < e or s < a < e < b for _, a, b in ours) for _, s, e in theirs)
    return [len(ours), len(theirs), (Counter(ours) & Counter(theirs)).total(), crossed]


@pytest.mark.parametrize("seed", range(3))
def test_counts_equal_a_plain_count(seed):
    generator = random.Random(seed)

    def tree(length):
        leaves = [Tree(generator.choice("NNV,"), word="w") for _ in range(length)]
        return Tree(ROOT, [random_phrase(generator, leaves)])

    lengths = [generator.randint(1, 25) for _ in range(150)]
    gold = list(map(tree, lengths))
    test = [tree(n) if generator.random() < 0.9 else Tree(ROOT) for n in lengths]
    score = synparse.evalb(gold, test)
    counts = np.column_stack([score.gold, score.test, score.matched, score.crossed])
    assert counts.tolist() == list(map(plain_counts, gold, test, strict=False))
    assert {band: part.sentences for band, part in score.by_length.items()} == Counter(
        ["1-10", "11-20", "21-30"][(n - 1) // 10] for n in lengths
    )


def test_the_bootstrap_approaches_the_exact_distribution(files):
    gold, test, other = files([GOLD] * 4, [GOLD] * 4, [GOLD] * 3 + [GOLD.replace("(S ", "(X ")])
    first, second = synparse.evalb(gold, test), synparse.evalb(gold, other)
    result = synparse.paired_bootstrap(first, second)
    # The difference is 6.25 for each draw of the last sentence, so all but one draw is as far.
    assert result.difference == 6.25
    assert result.p_value == pytest.approx(1 - 4 * 0.25 * 0.75**3, abs=0.02)
    assert (result.low, result.high) == (0, 18.75)
    assert synparse.paired_bootstrap(second, first).p_value == result.p_value
    assert synparse.paired_bootstrap(first, second, seed=2).p_value != result.p_value
    assert synparse.paired_bootstrap(first, first).p_value == 1
    with pytest.raises(synparse.SynparseError, match="same gold"):
        synparse.paired_bootstrap(first, synparse.evalb(other, gold))


def test_the_command(cli, files):
    gold, test, other = files([GOLD] * 30, [GOLD] * 30, [PARSE] * 30)
    text = cli("evalb", gold, other, "--by-label", "--by-length", "--against", test).out
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert {"F1 57.14 57.14", "NP 60 60 30 50.00 50.00 50.00"} <= set(rows)
    assert "1-10 30 57.14 66.67 50.00 75.00" in rows
    assert "Signature: convention:collins|" in text and "Difference -42.86" in text
    record = json.loads(cli("evalb", gold, test, "--json", "--against", other).out)
    assert [record[key] for key in ("f1", "precision", "recall", "tagging")] == [100] * 4
    assert record["against"]["p_value"] == 1 / 10_001


def test_scoring_loads_no_heavy_library(files):
    code = (
        "import sys, atexit; from synparse.cli import main; "
        "atexit.register(lambda: print({'numba', 'scipy', 'nltk'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", code, "evalb", *files([GOLD], [PARSE])]
    assert subprocess.check_output(command, text=True).endswith("set()\n")
