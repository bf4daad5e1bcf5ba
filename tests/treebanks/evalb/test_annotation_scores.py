"""Full labels, empty elements, and parses whose words are not the gold ones."""

import json
import random

import pytest

import synparse
from treebanks.formats.read_trees import read_treebank
from treebanks.trees.normalise import Keep
from treebanks.trees.tree import Tree


@pytest.fixture
def files(tmp_path):
    def write(gold, test):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "test").write_text(test)
        return tmp_path / "gold", tmp_path / "test"

    return write


GOLD = """(S (NP-SBJ-1 (D-N The) (NS-N owls)) (VP (VBD flew) (PP-LOC-CLR (P to) (NP (N-D town)))
  (NP-TMP (N-A today)) (NP (-NONE- *-1))) (. .))"""
PARSE = """(S-TPC (NP-SBJ-7 (D-N The) (NS-A owls)) (VP (VBD flew)
  (PP-CLR-LOC (P to) (NP (N-D town)))) (NP-ADV (N today)) (. .))"""


def test_full_labels_in_a_worked_example(files):
    score = synparse.evalb(*files(GOLD, PARSE), labels="full")
    full = score.full
    assert (score.brackets, full.brackets) == ((6, 6, 5), (6, 6, 3))
    assert (full.functions, full.functions_where_tagged) == ((3, 5), (2, 4))
    assert (full.function_tags, full.word_tags, score.tagging) == ((4, 5, 3), (4, 6), 100)
    assert (full.by_function["TMP"], full.by_function["TPC"]) == ((1, 0, 0), (0, 1, 0))
    assert (full.by_label["PP-CLR-LOC"], full.by_word_tag["NS-N"]) == ((1, 1, 1), (1, 0, 0))


def test_x_over_x_is_one_bracket_with_the_tags_of_both(files):
    gold = "(S (NP-SBJ (NP-TTL (N Owls)) (SBAR (-NONE- *ICH*-1))) (V sells))"
    score = synparse.evalb(*files(gold, "(S (NP-TTL-SBJ (N Owls)) (V sells))"), labels="full")
    assert score.full.brackets == (2, 2, 2)


# One analysis of "owls that _ were seen _", in each way of writing indices.
WSJ = """(NP (N owls) (SBAR (WHNP-1 (-NONE- 0)) (C that)
  (S (NP-SBJ-2 (-NONE- *T*-1)) (V were) (V seen) (NP (-NONE- *-2)))))"""
CRAFT = """(NP (N owls) (SBAR (WHNP-4 (-NONE- 0)) (C that)
  (S (NP-SBJ-4 (-NONE- *T*)) (V were) (V seen) (NP-4 (-NONE- *)))))"""
HELSINKI = """(NP (N owls) (SBAR (WHNP-3 0) (C that)
  (S (NP-SBJ-1 *T*-3) (V were) (V seen) (NP *-1))))"""


@pytest.mark.parametrize("gold", [WSJ, CRAFT, HELSINKI])
@pytest.mark.parametrize("test", [WSJ, CRAFT, HELSINKI])
def test_the_three_conventions_agree(files, gold, test):
    empties = synparse.evalb(*files(gold, test), empties=True).empties
    assert empties.by_type_with_antecedents == dict.fromkeys(
        ["NP *", "NP *T*", "WHNP 0"], (1, 1, 1)
    )


@pytest.mark.parametrize(
    ("old", "new", "found", "linked"),
    [
        ("*-2", "*", 3, 2),
        ("*T*-1", "*T*", 3, 1),
        ("*-2", "*T*-2", 2, 2),
        ("(NP (-NONE-", "(PP (-NONE-", 2, 2),
        ("(V seen) (NP (-NONE- *-2))", "(NP (-NONE- *-2)) (V seen)", 2, 2),
        ("(NP (-NONE- *-2)))", ") (NP (-NONE- *-2))", 3, 3),
        ("(N owls) (SBAR (WHNP-1", "(WHNP-1 (N owls)) (SBAR (WHNP", 3, 1),
    ],
)
def test_an_element_needs_its_category_kind_place_and_antecedent(files, old, new, found, linked):
    empties = synparse.evalb(*files(WSJ, WSJ.replace(old, new)), empties=True).empties
    assert (empties.elements, empties.with_antecedents) == ((3, 3, found), (3, 3, linked))


def test_a_place_ignores_punctuation_but_not_the_end_of_a_sentence(files):
    gold = "(S (V Go) (NP (-NONE- *)) (. .)) (S (V Stay))"
    after, next_one = "(S (V Go) (. .) (NP (-NONE- *)))", "(S (NP (-NONE- *)) (V Stay))"
    paths = files(gold, after + "(S (V Stay))")
    assert synparse.evalb(*paths, empties=True).empties.f1 == 100
    assert synparse.evalb(*paths, empties=True, spmrl=True).empties.f1 == 0
    paths = files(gold, "(S (V Go) (. .))" + next_one)
    assert synparse.evalb(*paths, empties=True).empties.elements == (1, 1, 0)


def test_an_empty_clause_is_one_element(files):
    tree = """(S (S-1 (NP ($ $) (CD 5) (-NONE- *U*))) (V said)
      (SBAR (-NONE- 0) (S (-NONE- *T*-1))))"""
    empties = synparse.evalb(*files(tree, tree.replace("-1)", ")")), empties=True).empties
    assert empties.by_type_with_antecedents == {"*U*": (1, 1, 1), "SBAR *T*": (1, 1, 0)}


def test_a_failed_parse_misses_its_annotation(files):
    paths = files(WSJ + WSJ, "(())\n" + WSJ)
    score = synparse.evalb(*paths, labels="full", empties=True, align=True)
    assert (score.full.brackets, score.full.word_tags) == ((6, 3, 3), (4, 8))
    assert (score.empties.with_antecedents, score.segmentation.words) == ((6, 3, 3), (8, 4, 4))


def test_trees_in_memory_keep_their_annotation(files):
    gold, test = files(HELSINKI, HELSINKI)
    score = synparse.evalb(
        gold, read_treebank(test, keep=Keep.EVERYTHING), labels="full", empties=True
    )
    assert (score.full.f1, score.empties.with_antecedents.f1) == (100, 100)


def test_the_command(cli, files):
    paths = files(GOLD, PARSE)
    result = cli("evalb", *paths, "--labels", "full", "--empties", "--by-label")
    rows = {" ".join(line.split()) for line in result.out.splitlines()}
    assert {"Function tags on right brackets 3 5 60.00", "NP * 1 0 0 0.00 0.00 0.00"} <= rows
    assert "NS-N 1 0 0 0.00 0.00 0.00" in rows and "|labels:full|empties:scored|" in result.out
    assert "no empty elements; parse with --empties" in result.err
    record = json.loads(cli("evalb", *paths, "--labels", "full", "--empties", "--json").out)
    assert record["full"]["functions"] == {"accuracy": 60, "right": 3, "total": 5}
    assert record["empties"]["by_type"]["NP *"]["gold"] == 1
    assert "full" not in json.loads(cli("evalb", *paths, "--json").out)
    assert "fixed report" in cli("evalb", *paths, "-c", "40", "--empties").err
    bare = cli("evalb", *files(GOLD, "(())"), "--labels", "full")
    assert "no function tags; parse with --labels full" in bare.err


def test_other_words_and_sentences_in_a_worked_example(cli, files):
    paths = files(
        "(S (NP (N Dr.) (N Owl)) (VP (V ca) (R n't)) (. .))\n(S (V Go) (. !))\n(S (V Stop))",
        "(NP (N Dr) (. .))\n(S (NP (N Owl)) (VP (V can't.)))\n(S (N Go) (. !))\n(S (V Stop))",
    )
    score = synparse.evalb(*paths, align=True)
    assert score.segmentation == ((8, 7, 4), (3, 4, 2))
    assert (score.brackets, score.tagging) == ((5, 6, 3), pytest.approx(100 * 2 / 6))
    refused = cli("evalb", *paths)
    assert refused.status == 1 and "sentence 1 differs" in refused.err and "--align" in refused.err
    assert "Words 8 7 4 53.33" in " ".join(cli("evalb", *paths, "--align").out.split())


def sentence(words):
    return Tree("S", [Tree("N", (), word) for word in words.split()])


@pytest.mark.parametrize(
    ("gold", "test", "same"),
    [
        ("`` Owls '' -LRB- ` x ' -RRB- -LCB- --", '“ Owls " ( ‘ x ’ ) [ —', 10),
        ("1\\/2 a$$b -- ... café", "1/2 a/b – … cafe\u0301", 5),
        ("vísu$ $na bæ$ $inn", "vísu na bæinn", 2),
        ("vísuna US$ 5", "vísu$ $na US $ 5", 1),
        (
            "au_moins aujourd'_hui 2_000",
            "au moins aujourd'hui 2_000",
            2,
        ),
        ("the U.S. . Then", "the U.S. Then", 3),
    ],
)
def test_a_treebanks_spellings_align(gold, test, same):
    score = synparse.evalb([sentence(gold)], [sentence(test)], align=True)
    assert score.segmentation.words == (len(gold.split()), len(test.split()), same)
    assert score.f1 == score.segmentation.sentences.f1 == 100


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (
            "(S (N a) (N b))\n(S (N cx))",
            r"'d' in \S+gold, line 2 \(a b c d\) and 'cx' in \S+test, line 2",
        ),
        ("(S (N ab))", r"'c' in \S+gold, line 2 .* and the end of the test trees"),
        ("(S (N abcd) (N $))", r"the end of the gold trees and '\$' in"),
        ("(())\n(S (N cd))", "a failed parse"),
    ],
)
def test_texts_that_differ_are_refused(files, test, cause):
    paths = files("(S (N a) (N b))\n(S (N c) (N d))", test)
    with pytest.raises(synparse.SynparseError, match=cause):
        synparse.evalb(*paths, align=True)
    with pytest.raises(synparse.SynparseError, match=r"^(?!.*`align`)"):
        synparse.evalb(*paths)


def random_tree(generator, words):
    nodes = [Tree(generator.choice(["N", "N-A", ","]), (), word) for word in words]
    nodes.insert(generator.randint(0, len(nodes)), Tree("NP", [Tree("-NONE-", (), "*-1")]))
    for _ in words:
        start = generator.randrange(len(nodes))
        run = slice(start, start + generator.randint(1, 3))
        nodes[run] = [Tree(generator.choice(["A", "A-X", "A-Y-1", "B", "PRT", "ADVP"]), nodes[run])]
    return Tree("ROOT", nodes)


def test_every_way_of_scoring_gives_the_same_plain_score():
    generator = random.Random(0)
    texts = [
        [*generator.choices(["a", "bc", "def"], k=generator.randint(0, 7)), "''"]
        for _ in range(300)
    ]
    gold = [random_tree(generator, words) for words in texts]
    test, respelled = (
        [random_tree(random.Random(n), [*words[:-1], quote]) for n, words in enumerate(texts)]
        for quote in ("''", "”")
    )
    plain = synparse.evalb(gold, test)
    whole = synparse.evalb(gold, test, labels="full", empties=True)
    aligned = synparse.evalb(gold, respelled, labels="full", empties=True, align=True)
    assert plain.figures() == whole.figures() == aligned.figures()
    assert (whole.full, whole.empties) == (aligned.full, aligned.empties)
    assert (*whole.full.brackets[:2], whole.full.functions.total) == plain.brackets
    assert 0 < whole.full.functions.right == whole.full.brackets.matched < plain.brackets.matched
