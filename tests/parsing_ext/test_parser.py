import json
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import nltk
import pytest

import synparse

SYNPARSE = [sys.executable, "-m", "synparse"]


@pytest.fixture(scope="module")
def parser(model_path):
    return synparse.Parser.load(model_path)


@pytest.fixture
def parse(cli, model_path, tmp_path):
    def run(text, *options):
        (tmp_path / "input").write_bytes(text.encode())
        return cli("parse", tmp_path / "input", "--model", model_path, *options)

    return run


@pytest.mark.parametrize("options", [[], ["--fast"], ["--decoder", "max-rule"]])
def test_the_dev_set_is_parsed_well(cli, model_path, sample, tmp_path, options):
    gold, parsed = sample / "dev.mrg", tmp_path / "dev.parsed"
    cli("parse", gold, "--input", "trees", "--model", model_path, "--output", parsed, *options)
    assert synparse.evalb(gold, parsed).f1 > 75


def test_a_tree_keeps_the_tokens_and_their_offsets(parser):
    text = "The  river (a wide one) isn’t deep.\n\nWe saw it."
    first, second = parser.parse_text(text)
    assert [text[start:end] for start, end in first.offsets] == first.leaves()
    assert ("(", "-LRB-") in first.pos() and "n’t" in first.leaves()
    assert second == nltk.Tree.fromstring(
        "(ROOT (S (NP (PRP We)) (VP (VBD saw) (NP (PRP it))) (. .)))"
    )
    assert not second.fallback and 0.8 < second[0].confidence <= 1
    assert "<svg" in second._repr_svg_()


def test_brackets_and_quotes_parse_as_the_treebank_spells_them(parser):
    typed = parser.parse(["“", "Elk", "(", "mostly", ")", "graze", "”"])
    spelled = parser.parse(["``", "Elk", "-LRB-", "mostly", "-RRB-", "graze", "''"])
    assert typed.score == spelled.score
    assert [n.label() for n in typed.subtrees()] == [n.label() for n in spelled.subtrees()]


@pytest.mark.parametrize(
    "text",
    [
        "Weather --",
        "? ! ? !",
        "🦉",
        "猫头鹰 捕食 老鼠 。",
        "\\",
        "Call f(x) now :-)",
        "a" * 100_000,
    ],
)
def test_anything_gets_a_tree_over_all_its_tokens(parser, parse, text):
    assert parser.parse(text.split()).leaves() == text.split()
    assert len(nltk.Tree.fromstring(parse(text, "--input", "tokens").out).leaves()) == len(
        text.split()
    )


def test_a_long_list_does_not_underflow(parser):
    tree = parser.parse(["We", "saw", *["elk", ","] * 60, "and", "owls", "."])
    assert not tree.fallback and tree.height() > 4


def test_a_fallback_is_flagged_and_counted(parse):
    result = parse(
        f"We saw it .\n{'owl ' * 600}\n\nWe ran .\n", "--input", "tokens", "--format", "jsonl"
    )
    records = [json.loads(line) for line in result.out.splitlines()]
    assert [record["fallback"] for record in records] == [False, True, False, False]
    assert "1 of 3 sentences got a flat fallback tree (line 2)" in result.err


def test_text_as_people_save_it_gives_the_same_trees(parse):
    clean = parse("The café is open .\n\nWe ran .\n", "--input", "tokens").out
    assert clean.splitlines()[1] == ""
    assert (
        parse("\ufeffThe  cafe\u0301\tis open .\r\n\r\nWe ran .", "--input", "tokens").out == clean
    )


def test_supplied_tags_are_kept_or_flagged(parser, parse):
    words, tags = ["The", "saw", "rivers", "."], ["DT", "NN", "VBZ", "."]
    assert parser.parse(words, tags=tags).pos() == list(zip(words, tags, strict=True))
    for impossible in (["DT", "NOUN", "VBZ", "."], ["-RRB-", "-RRB-", "POS", "-LRB-"]):
        tree = parser.parse(words, tags=impossible)
        assert tree.tags_ignored and tree == parser.parse(words)
    result = parse("We/PRP ran/VERB\nWe/PRP ran/VBD\n", "--input", "tagged")
    assert len(result.out.splitlines()) == 2 and "1 of 2 sentences could not" in result.err


def test_k_best_trees_are_distinct_and_led_by_the_parse(parser, parse):
    sentence = "We saw the boat on the river in the morning."
    best = parser.parse_all(sentence, 8)
    assert len(set(map(str, best))) == 8 and best[0] == parser.parse_one(sentence)
    lines = parse(sentence, "--k-best", 8).out.splitlines()[:8]
    assert [float(line.split("\t")[0]) for line in lines] == pytest.approx(
        [t.score for t in best], abs=1e-4
    )


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda p: p.parse(["Elk", " ", "", "graze"]), ValueError, "token 2 is blank"),
        (lambda p: p.parse(["Elk", 3]), TypeError, "token 2 is not a string"),
        (lambda p: p.parse(" "), ValueError, "no tokens"),
        (lambda p: p.parse(["a", "b"], tags=["DT"]), ValueError, "2 tokens but 1 tags"),
        (lambda p: p.parse(["a", "b"], tags="DT"), TypeError, "list of tags"),
        (lambda p: p.parse_sents("Owls hunt."), TypeError, "parse_text"),
        (lambda p: p.parse("Owls hunt.", decoder="best"), ValueError, "brackets or max-rule"),
    ],
)
def test_bad_arguments_are_named(parser, call, error, cause):
    with pytest.raises(error, match=cause):
        call(parser)


def test_parse_sents_is_lazy_and_in_order(parser):
    endless = (["We", "saw", str(number), "boats"] for number in count())
    first = islice(parser.parse_sents(endless, jobs=3), 150)
    assert [tree.leaves()[2] for tree in first] == list(map(str, range(150)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_forks_and_pickles_agree(parser, dev):
    sentences = [tree.words() for tree in dev]
    expected = list(parser.parse_sents(sentences, jobs=2))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, sentences)) == expected
    assert list(pickle.loads(pickle.dumps(parser)).parse_sents(sentences)) == expected
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(parser.parse, sentences, len(sentences)) == expected


def test_a_closed_pipe_ends_quietly(model_path, tmp_path):
    (tmp_path / "big.txt").write_text("We saw the boat.\n\n" * 20_000)
    command = [*SYNPARSE, "parse", tmp_path / "big.txt", "--model", model_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"(ROOT (S")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_parsing_loads_no_heavy_library_and_none_of_a_users_modules(model_path, tmp_path):
    synparse.Parser.load(model_path).parse("We ran.")  # compiling does need SciPy
    for name in ("embeddings", "experiments"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the user module was imported')")
    script = (
        "import sys; from synparse.cli import main\n"
        "heavy = {'nltk', 'gensim', 'sklearn', 'torch', 'scipy.linalg'}\n"
        f"try: main(['parse', '--model', {str(model_path)!r}])\n"
        "finally: print(sorted(heavy & set(sys.modules)))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script],
        input="We ran.",
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert result.stdout.startswith("(ROOT") and result.stdout.endswith("[]\n"), result.stderr
