import json
import os

import numpy as np
import pytest

from embeddings.measures.benchmark_files import Benchmark, Item
from embeddings.measures.standard_benchmarks import standard_benchmarks
from synparse import (
    SynparseError,
    WordVectors,
    read_benchmark,
    save_vectors,
    to_keyed_vectors,
    word_benchmarks,
)

PAIRS = [Item(("owl", "ice cream"), 1.5), Item(("elk", "yak"), 7.0)]
ANALOGIES = [Item(("a", "b", "c", "d")), Item(("e", "f", "g", "h"))]
GROUPS = [Item(("owl",), group="bird"), Item(("tit",), group="bird"), Item(("elk",), group="deer")]


def write(path, text):
    path.write_bytes(text.encode())
    return path


def score(space, benchmark, **options):
    return word_benchmarks(space, [benchmark], **options)[0].scores[benchmark.name]


@pytest.fixture
def grid():
    """Word `r3c5` lies near the sum of a row's and a column's vector; some have a capital twin."""
    random = np.random.default_rng(0)
    rows, columns = random.normal(size=(2, 12, 16))
    cells = [(r, c) for r in range(12) for c in range(12)]
    words = [f"r{r}c{c}" for r, c in cells]
    matrix = np.array([rows[r] + columns[c] for r, c in cells + cells[::3]])
    words += [word.upper() for word in words[::3]]
    order = random.permutation(len(words))
    matrix += random.normal(scale=0.6, size=matrix.shape)
    return WordVectors([words[n] for n in order], matrix[order])


@pytest.mark.parametrize("top", [300_000, 150])
def test_similarity_equals_gensim(tmp_path, grid, top):
    random = np.random.default_rng(1)
    rows = random.integers(13, size=(200, 4))
    lines = [f"R{a}c{b}\tr{c}c{d}\t{(a == c) + (b == d) + a % 3 / 9}\n" for a, b, c, d in rows]
    path = write(tmp_path / "pairs.tsv", "".join(lines))
    _, spearman, unknown = to_keyed_vectors(grid).evaluate_word_pairs(path, restrict_vocab=top)
    ours = score(grid, read_benchmark(path, "similarity"), top=top)
    assert ours.score == pytest.approx(spearman.statistic, abs=1e-4)
    assert ours.coverage == pytest.approx(1 - unknown / 100) and ours.coverage < 1


@pytest.mark.parametrize("top", [300_000, 150])
def test_analogy_equals_gensim(tmp_path, grid, top):
    rows = np.random.default_rng(2).integers(13, size=(400, 4))
    lines = [f"r{a}c{b} R{a}c{d} r{c}c{b} r{c}c{d}\n" for a, b, c, d in rows if a != c and b != d]
    path = write(tmp_path / "questions.txt", ": grid\n" + "".join(lines))
    accuracy, sections = to_keyed_vectors(grid).evaluate_word_analogies(path, restrict_vocab=top)
    ours = score(grid, read_benchmark(path, "analogy"), top=top)
    assert 0.2 < ours.score == accuracy < 1
    assert ours.covered == len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    every = score(grid, read_benchmark(path, "analogy"), top=top, missing="mean")
    assert every.covered == ours.covered and every.score < ours.score


def test_purity_and_the_mean_vector():
    matrix = np.array([[1, 0], [1, 0.1], [1, 0.2], [0, 1], [0.1, 1]])
    items = [Item((word,), group=group) for word, group in zip("abcdez", "xxyyyy", strict=True)]
    space, benchmark = WordVectors(list("abcde"), matrix), Benchmark("b", "categorisation", items)
    assert (score(space, benchmark).score, score(space, benchmark).covered) == (4 / 5, 5)
    assert score(space, benchmark, missing="mean").score == 4 / 6  # z falls nearer a, b and c


def test_zero_vectors_and_uncovered_benchmarks_give_no_nan():
    space = WordVectors(list("abcz"), np.array([[0, 1], [1, 0], [1, 1], [0, 0]]))
    pairs = [Item(("a", "b"), 1), Item(("b", "c"), 2), Item(("b", "z"), 3)]
    benchmarks = [
        Benchmark("two", "similarity", pairs),
        Benchmark("one", "similarity", pairs[:1]),
        Benchmark("none", "analogy", ANALOGIES),
    ]
    scores = word_benchmarks(space, benchmarks)[0].scores
    assert [each.score for each in scores.values()] == [pytest.approx(1), None, None]
    with pytest.raises(SynparseError, match="no item"):
        word_benchmarks(space, benchmarks[2:])


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("similarity", "owl\tice cream\t1.5\nelk\tyak\t7", PAIRS),
        ("similarity", "\ufeffA,B,Mean\r\nowl, ice cream, 1.5\r\n,,\r\nelk,yak,7\r\n", PAIRS),
        ("similarity", 'Ratings;;\n\n"owl";"ice cream";1,5\nelk;yak;7\n', PAIRS),
        (
            "similarity",
            "# by\nw\tv\tPOS\tS\tc\nowl\tice cream\tN\t1.5\t9\nelk\tyak\tN\t7\t2\n",
            PAIRS,
        ),
        ("similarity", ",word1,word2,similarity\n0,owl,ice cream,1.5\n1,elk,yak,7\n2,,,\n", PAIRS),
        ("similarity", "Mean,A,B\n1.5,owl,ice cream\n7,elk,yak\n", PAIRS),
        ("categorisation", "bird owl\nBird. tit\ndeer elk\n", GROUPS),
        ("similarity", "word1 word2 score\nelk-n yak-n 7\n", PAIRS[1:]),
        ("analogy", "target,word3,word2,word1\nd,c,b,a\nh,g,f,e\n", ANALOGIES),
        ("analogy", "a b c d\n\ne  f g h\n", ANALOGIES),
        ("analogy", ",type,word1,word2,word3,target\n0,JJ,a,b,c,d\n1,JJ,e,f,g,h\n", ANALOGIES),
        ("categorisation", ",category,word\n0,bird,owl\n1,bird,tit\n2,bird,\n3,deer,elk\n", GROUPS),
        ("categorisation", "Word;Class\nowl;bird\ntit;bird\nelk;deer\n", GROUPS),
        ("categorisation", "bird owl\nbird tit\ndeer elk\n", GROUPS),
    ],
)
def test_files_as_people_have_them(tmp_path, kind, text, expected):
    assert read_benchmark(write(tmp_path / "a.txt", text), kind).items == expected


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("similarity", "a b 1\nc d\n", "line 2: expected two words and a rating"),
        ("similarity", "a b 1\nc d nan\n", "line 2: .* not .'c', 'd', 'nan'"),
        ("similarity", "a\0 b 1\n", "zero bytes"),
        ("similarity", "a b nan\nc d 1\n", "line 1"),
        ("similarity", "one,two,score\na,b,about 3\nc,d,1\n", "line 2"),
        ("similarity", "", "no rows of two words"),
        ("analogy", "a b c d\na b c\n", "line 2: expected four words"),
        ("categorisation", "owl bird\ntit bird\nelk deer\n", "category must come first"),
        ("rhyme", "a b\n", "unknown kind"),
    ],
)
def test_bad_files(tmp_path, kind, text, message):
    with pytest.raises(SynparseError, match=message):
        read_benchmark(write(tmp_path / "a.txt", text), kind)


def test_where_the_standard_files_are_found(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNPARSE_DATA", str(tmp_path))
    downloads = tmp_path / "downloads"
    monkeypatch.setattr(
        "embeddings.measures.standard_benchmarks.download_folder", lambda: downloads
    )
    sizes = {each.name: len(each.items) for each in standard_benchmarks()}
    assert sizes == {
        "WS353": 353,
        "SimLex-999": 999,
        "Google semantic": 8869,
        "Google syntactic": 10675,
    }
    folder = tmp_path / "word-benchmarks"
    folder.mkdir()
    write(folder / "notes.txt", "x")
    with pytest.raises(SynparseError, match="no standard word benchmark"):
        standard_benchmarks(folder)
    write(folder / "WordSim353.csv", "elk,yak,7\n")
    assert standard_benchmarks()[0].items == PAIRS[1:] == standard_benchmarks(folder)[0].items
    downloads.mkdir()
    folder.rename(downloads / folder.name)
    assert standard_benchmarks()[0].items == PAIRS[1:]


@pytest.mark.skipif("SYNPARSE_DATA" not in os.environ, reason="needs the benchmarks' files")
def test_the_standard_files_have_their_published_sizes():
    sizes = [len(each.items) for each in standard_benchmarks()]
    assert sizes == [3000, 65, 353, 999, 8869, 10675, 8000, 200, 402, 5231]


def test_command_compares_spaces_on_shared_words(cli, tmp_path):
    matrix = np.array([[1, 0], [1, 0.1], [1, 1], [0, 1]])
    save_vectors(WordVectors(list("abcd"), matrix), tmp_path / "a.vec")
    save_vectors(WordVectors(list("acb"), matrix[:3]), tmp_path / "b.vec")
    pairs = write(tmp_path / "pairs.txt", "a b 9\na c 5\na d 1\n")
    arguments = ["word-benchmarks", tmp_path / "a.vec", tmp_path / "b.vec", "--similarity", pairs]
    scores = [item["scores"][str(pairs)] for item in json.loads(cli(*arguments, "--json").out)]
    assert [(round(each["score"]), each["covered"]) for each in scores] == [(1, 2), (-1, 2)]
    report = cli(*arguments).out
    assert "67%" in report and "the 3 words that all 2 spaces share" in report
