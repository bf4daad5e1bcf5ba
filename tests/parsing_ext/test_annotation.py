"""Function tags, empty elements and heads, on a made-up treebank in each way of writing traces."""

import json
import random
import re
import zipfile

import numpy as np
import pytest

import synparse
from parsing_ext.annotation.empties import find_links, without_empties
from parsing_ext.annotation.features import Gap
from parsing_ext.annotation.outline import HeadedOutline, Outline
from parsing_ext.annotation.restoring import Filling, add_functions
from parsing_ext.annotation.training import fitting
from parsing_ext.annotation.training.examples import Casebook, join
from parsing_ext.annotation.training.gold import Gold, learn_scheme
from synparse import SynparseError
from treebanks.formats.read_trees import read_treebank
from treebanks.formats.write_trees import format_tree
from treebanks.trees.head_learning import learn_head_rules
from treebanks.trees.heads import HeadRules, penn_head_rules
from treebanks.trees.normalise import Keep

FRAMES = [
    "(S (NP-SBJ {np}) (VP (VBD {verb}) (NP {np2})) (. .))",
    "(S (NP-SBJ {np}) (VP (VBD {verb}) (NP {np2}) (PP-TMP (IN after) (NP (NN dusk)))) (. .))",
    "(S (NP-SBJ {np}) (VP (VBD {verb}) (NP {np2}) (PP-LOC (IN near) (NP (NN home)))) (. .))",
    "(S (NP-SBJ-1 {np}) (VP (VBD was) (VP (VBN seen) <NP * 1>)) (. .))",
    "(S (NP-SBJ (NP {np}) (SBAR (WHNP-1 (WDT that)) (S (NP-SBJ {np2}) (VP (VBD {verb})"
    " <NP *T* 1>)))) (VP (VBD slept)) (. .))",
    "(S (NP-SBJ (NP {np}) (SBAR (WHNP-1 (WDT that)) (S <NP-SBJ *T* 1> (VP (VBD {verb})"
    " (NP {np2}))))) (VP (VBD slept)) (. .))",
    "(S (NP-SBJ (NP (PRP It)) <SBAR *EXP* 1>) (VP (VBZ seems) (SBAR-1 (IN that) (S (NP-SBJ {np})"
    " (VP (VBD slept))))) (. .))",
]
TRACE = "(NP (-NONE- *T*))"
TRACES = {
    "penn": r"(\1 (-NONE- \2-\3))",
    "craft": r"(\1-\3 (-NONE- \2))",
    "helsinki": r"(\1 \2-\3)",
}


def written(frame, style, nouns, verb):
    first, second = (f"(DT the) (NN {noun})" for noun in nouns)
    text = frame.format(np=first, np2=second, verb=verb)
    return "(ROOT " + re.sub(r"<(\S+) (\S+) (\d)>", TRACES[style], text) + ")"


def write_treebank(path, style):
    chance, nouns = random.Random(0), ["owl", "fox", "elk", "hare", "crow"]
    trees = (
        written(frame, style, chance.sample(nouns, 2), chance.choice(["saw", "chased", "fed"]))
        for frame in FRAMES * 20
    )
    path.write_text("\n".join(trees))
    return path


def read_whole(text, tmp_path):
    (tmp_path / "trees.mrg").write_text(text)
    return read_treebank(tmp_path / "trees.mrg", keep=Keep.EVERYTHING)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """By style: the treebank, and a parser that has been saved and opened."""
    folder, found = tmp_path_factory.mktemp("annotated"), {}
    for style in TRACES:
        treebank = write_treebank(folder / f"{style}.mrg", style)
        synparse.train_parser(treebank, splits=1, grammars=1).save(folder / f"{style}.model")
        found[style] = treebank, synparse.Parser.load(folder / f"{style}.model")
    return found


def flat(tree):
    return tree.pformat(margin=10**6)


@pytest.mark.parametrize("style", TRACES)
def test_new_sentences_come_back_whole_in_the_treebanks_own_way(trained, style, tmp_path):
    expected = [written(frame, style, ["vole", "lynx"], "chased") for frame in FRAMES]
    parser = trained[style][1]
    for text, tree in zip(expected, read_whole("\n".join(expected), tmp_path), strict=True):
        assert flat(parser.parse(tree.words(), labels="full", empties=True)) == text


def test_each_part_comes_only_when_asked_for(trained):
    parser, words = trained["penn"][1], "the owl was seen ."
    assert "-" not in flat(parser.parse(words))
    assert "(NP-SBJ (DT" in (full := flat(parser.parse(words, labels="full")))
    assert "*" not in full
    assert "(NP-1 (DT the) (NN owl))" in flat(parser.parse(words, empties=True))


def test_the_plain_parser_is_that_of_the_plain_trees(trained, tmp_path):
    treebank, parser = trained["craft"]
    plain = synparse.train_parser(synparse.read_trees(treebank), splits=1, grammars=1)
    assert plain.model.facts == parser.model.facts
    assert plain.parse("the owl fed it").score == parser.parse("the owl fed it").score
    with pytest.raises(SynparseError, match="no function tags or empty elements"):
        plain.parse("the owl slept", labels="full")


def test_every_one_of_the_best_trees_is_annotated_apart(trained):
    trees = trained["penn"][1].parse_all(
        "the owl that the fox that the elk saw fed slept .", 5, labels="full", empties=True
    )
    for text in map(flat, trees):
        traces = re.findall(r"\*-(\d+)", text)
        assert traces
        assert set(traces) == set(re.findall(r"\([A-Z-]+-(\d+) ", text))


def test_odd_sentences_keep_their_words(trained):
    parser = trained["helsinki"][1]
    for words in (["that"], ["*", "0"], ["that"] * 30, ["owl"] * 401):
        tree = parser.parse(words, labels="full", empties=True)
        assert [tag[0] for tag in tree.subtrees(lambda t: t.height() == 2 and not t.empty)] == words


def test_a_clause_gets_one_subject(trained, tmp_path):
    annotator = trained["penn"][1].model.annotator
    (plain,) = read_whole("(S (NP (NN owl)) (NP (NN fox)) (VP (VBD slept)))", tmp_path)
    tree, scheme = HeadedOutline(plain, plain.words(), annotator.heads), annotator.scheme
    scores = scheme.function_bars[scheme.label_rows(tree)]
    scores[[3, 5], scheme.functions.index(("SBJ",))] = 1, 2
    add_functions(tree, scores, scheme)
    assert [node.functions for node in plain.children[0].children] == [(), ("SBJ",), ()]


def with_traces(annotator, text, odds, tmp_path):
    """`odds` has, for some verbs, the log-odds of each filler after them. Links go nearest."""
    (plain,) = read_whole(text, tmp_path)
    tree, scheme = HeadedOutline(plain, plain.words(), annotator.heads), annotator.scheme
    names = ["".join(map(format_tree, filler.build())) for filler in scheme.fillers]
    verbs = [tree.leaves[plain.words().index(verb)] for verb in odds]
    scores = np.full((len(verbs), len(names)), -99.0)
    for row, fillers in zip(scores, odds.values(), strict=True):
        row[[0, *map(names.index, fillers)]] = 0, *fillers.values()
    gaps = [Gap(tree.parent[verb], verb, tree.right[verb]) for verb in verbs]
    Filling(tree, gaps, scores, scheme).apply(lambda *given: -np.arange(len(given[2]) + 1.0))
    return format_tree(plain)


def test_an_operator_gets_a_trace_and_a_trace_an_operator(trained, tmp_path):
    annotator = trained["penn"][1].model.annotator
    clause = "(S (NP (NN owl)) (VP (VBD saw)))"
    relative = f"(SBAR (WHNP (WDT that)) {clause})"
    assert re.search(
        r"WHNP-1 .*\*T\*-1", with_traces(annotator, relative, {"saw": {TRACE: -2}}, tmp_path)
    )
    assert "*" not in with_traces(annotator, relative, {"saw": {TRACE: -20}}, tmp_path)
    assert "*" not in with_traces(annotator, clause, {"saw": {TRACE: 2}}, tmp_path)


def test_an_operator_binds_two_traces_only_in_conjuncts(trained, tmp_path):
    annotator = trained["penn"][1].model.annotator
    odds = {"saw": {TRACE: 1}, "fed": {TRACE: 2}}
    frame = "(SBAR (WHNP (WDT that)) (S (NP (NN owl)) (VP {})))"
    nested = with_traces(annotator, frame.format("(VBD saw) (VP (VBD fed))"), odds, tmp_path)
    assert "(VBD saw) (VP (VBD fed) (NP (-NONE- *T*-1)))" in nested
    joined = frame.format("(VP (VBD saw)) (CC and) (VP (VBD fed))")
    assert with_traces(annotator, joined, odds, tmp_path).count("*T*-1") == 2


def test_a_trace_with_no_antecedent_leaves_its_gap_to_the_operators(trained, tmp_path):
    odds = {"saw": {"(SBAR (-NONE- *EXP*))": 3, TRACE: -1}}
    text = "(SBAR (WHNP (WDT that)) (S (NP (NN owl)) (VP (VBD saw))))"
    found = with_traces(trained["penn"][1].model.annotator, text, odds, tmp_path)
    assert "(VP (VBD saw) (NP (-NONE- *T*-1)))" in found


def test_a_chain_of_shared_indices_leads_up_to_the_words(tmp_path):
    (tree,) = read_whole(
        "(SBAR (WHNP-4 (WDT that)) (S (NP-SBJ-4 (-NONE- *T*)) (VP (VBN seen) (NP-4 (-NONE- *)))))",
        tmp_path,
    )
    whole = Outline(tree)
    found = [[whole.nodes[n].full_label for n in k.antecedents] for k in find_links(whole).values()]
    assert found == [["WHNP-4"], ["WHNP-4", "NP-SBJ-4"]]
    assert (
        format_tree(without_empties(tree)) == "(ROOT (SBAR (WHNP (WDT that)) (S (VP (VBN seen)))))"
    )


def test_the_gradient_is_that_of_the_network_that_parses(trained, monkeypatch):
    for name in ("_KEPT", "_SHOWN"):
        monkeypatch.setattr(fitting, name, 1)
    treebank, parser = trained["penn"]
    annotator = parser.model.annotator
    golds = [Gold(t, annotator.heads) for t in read_treebank(treebank, keep=Keep.EVERYTHING)]
    scheme, chance = learn_scheme(golds), np.random.default_rng(0)
    batch = join(Casebook(golds, scheme).examples[:7])
    shapes = (part.shape for part in annotator.network)
    network = fitting.Network(*(0.05 * chance.standard_normal(s, np.float32) for s in shapes))
    network.embeddings[0] = 0

    def loss(network):
        def surprise(scores, right):
            return np.logaddexp.reduce(scores, 1).sum() - scores[range(len(right)), right].sum()

        states = network.states(batch.nodes, [], np.zeros((0, 0), np.float32))
        bars, right = batch.nodes.answers.T
        total = surprise(np.float64(states @ network.functions + scheme.function_bars[bars]), right)
        bars, right = batch.gaps.answers.T
        scores = network.read(states, batch.gaps, network.gap, network.fillers)
        total += surprise(np.float64(scores + scheme.filler_bars[bars]), right)
        scores = np.float64(network.read(states, batch.links, network.pair, network.link)[:, 0])
        first, right = batch.links.answers.T
        for rows in np.split(np.arange(len(first)), np.flatnonzero(first)[1:]):
            total += surprise(scores[None, rows], [right[rows].argmax()])
        return total

    gradient = fitting.Network(*map(np.zeros_like, network))
    shown = np.sign(np.arange(len(network.embeddings), dtype=np.float32))
    step = fitting._Descent(network, gradient, shown, chance)
    step.learn(batch, scheme, np.zeros((batch.words.max() + 1, 0), np.float16))
    for name in set(network._fields) - {"vector"}:
        slope = getattr(gradient, name)
        move = 1e-3 * slope / np.linalg.norm(slope)
        ends = (network._replace(**{name: getattr(network, name) + s * move}) for s in (1, -1))
        assert np.subtract(*map(loss, ends)) / 2e-3 == pytest.approx(
            np.linalg.norm(slope), rel=0.05
        )


@pytest.mark.parametrize(
    "change",
    [
        {"annotator/scheme/label_functions": {"NP": [99]}},
        {"annotator/scheme/fillers": [[[], False], [[[1, "NP", [], None]], False]]},
        {"annotator/scheme/functions": [[], [1]]},
        {"heads/table": {"NP": ["up NN"]}},
        {"parts": ["annotator"]},
    ],
)
def test_a_damaged_part_is_refused(trained, tmp_path, change):
    trained["penn"][1].save(tmp_path / "whole")
    with zipfile.ZipFile(tmp_path / "whole") as old, zipfile.ZipFile(tmp_path / "bad", "w") as new:
        new.writestr("header.json", json.dumps(json.loads(old.read("header.json")) | change))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    with pytest.raises(SynparseError, match=r"damaged|head rule"):
        synparse.Parser.load(tmp_path / "bad")


def test_an_encoders_states_are_read_and_can_be_done_without(trained, encoder):
    parser = synparse.train_parser(trained["penn"][0], encoder=encoder, splits=1, grammars=1)
    assert len(parser.model.annotator.centre) > 0
    for fast in (False, True):
        tree = parser.parse("the owl was seen .", labels="full", empties=True, fast=fast)
        assert flat(tree) == written(FRAMES[3], "penn", ["owl", ""], "")


def heads_of(rules, tree):
    rules.mark(tree)
    return {phrase.label: tree.words()[phrase.head] for phrase in reversed(tree.phrases())}


def test_collins_heads(tmp_path):
    (tree,) = read_whole(
        "(S (`` ``) (NP (NP (DT the) (NN barn) (NNS owls)) (PP (IN of) (NP (NNP Kent))))"
        " (VP (MD will) (VP (VB hunt))) (. .))",
        tmp_path,
    )
    rules = penn_head_rules({"NP", "VP", "S", "NN", "IN", "DT"})
    assert heads_of(rules, tree) == {
        "ROOT": "will", "S": "will", "NP": "owls", "PP": "of", "VP": "will"
    }  # fmt: skip
    assert penn_head_rules({"NP", "IP"}) is None


def test_learned_heads_are_the_children_that_a_phrase_has_exactly_one_of(tmp_path):
    clauses = [
        f"(IP (NP-SBJ (D a) (N b)) {adverbs} ({verb} v) (PU .))"
        for verb in ("PAST", "PRESENT", "BE")
        for adverbs in ("", "(ADV x)", "(ADV x) (ADV y)")
    ]
    trees = read_whole("\n".join([*clauses, "(IP (NP-SBJ (N b)) (BE v))"] * 5), tmp_path)
    assert heads_of(learn_head_rules(trees), trees[2]) == {"ROOT": "v", "IP": "v", "NP": "b"}


def test_a_users_table_overrides_the_labels_that_it_names(trained, tmp_path, cli):
    (tmp_path / "heads.toml").write_text('NP = "left DT"')
    arguments = "train", trained["penn"][0], "--splits", 0, "--output", tmp_path / "m", "--heads"
    assert cli(*arguments, tmp_path / "heads.toml").status == 0
    tree = synparse.Parser.load(tmp_path / "m").parse("the owl was seen .")
    assert [phrase.head for phrase in tree.phrases("S", "NP")] == ["was", "the"]
    (tmp_path / "heads.toml").write_text("NP: left")
    assert "heads.toml: not a TOML table" in cli(*arguments, tmp_path / "heads.toml").err
    with pytest.raises(SynparseError, match="head rule of NP"):
        HeadRules({"NP": 3})


def test_a_sentence_in_capitals_parses_as_it_is_usually_written(model_path):
    parser, text = synparse.Parser.load(model_path), "The baker opens her shop before dawn."
    usual, capitals = parser.parse(text), parser.parse(text.upper())
    assert capitals.score == usual.score
    assert capitals.leaves() == [word.upper() for word in usual.leaves()]
