import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

import synparse
from synparse import SynparseError, WordVectors, save_vectors, sync_score, sync_scores

TAGS = ["NN", "NNS", "VB", "VBD", "JJ", "RB", "DT"]
COARSE = {
    "NN": "noun",
    "NNS": "noun",
    "VB": "verb",
    "VBD": "verb",
    "JJ": "adjective",
    "RB": "adverb",
}
WORDS = [f"w{number}" for number in range(320)]
TAG_OF = {word: TAGS[number % 7] for number, word in enumerate(WORDS[:300])}


def make_space(seed=0, words=WORDS, counts=True):
    random = np.random.default_rng(seed)
    numbers = np.array([int(word[1:]) for word in words])
    matrix = random.normal(size=(7, 6))[numbers % 7] + random.normal(size=(len(words), 6))
    return WordVectors(list(words), matrix, numbers + 1 if counts else None)


def brute_force(space, size, is_probe=lambda word: True):
    words = [word for word in space.words if word in TAG_OF]
    matrix = space.lookup(words)[0].astype(float)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    hits = []
    for row, word in enumerate(words):
        if TAG_OF[word] in COARSE and is_probe(word):
            others = [TAG_OF[words[n]] for n in np.argsort(-matrix @ matrix[row]) if n != row]
            own = TAG_OF[word]
            hits.append([(tag == own, COARSE.get(tag) == COARSE[own]) for tag in others[:size]])
    return pytest.approx(np.mean(hits, axis=(0, 1)).tolist())


def pair(score):
    return [score.fine, score.coarse]


def test_equals_a_brute_force_count():
    space = make_space()
    result = sync_score(space, TAG_OF, neighbours=[20, 5, 299], bands=[1, 100])
    assert (result.words, result.vocabulary, result.probes) == (300, 320, 258)
    assert pair(result) == brute_force(space, 20)
    assert pair(result.by_neighbours[5]) == brute_force(space, 5)
    assert pair(result.by_tag["NNS"]) == brute_force(space, 20, lambda w: TAG_OF[w] == "NNS")
    verbs = result.by_neighbours[5].by_category["verb"]
    assert pair(verbs) == brute_force(space, 5, lambda w: TAG_OF[w] in ("VB", "VBD"))
    assert list(result.by_frequency) == ["1-99", "100+"]
    assert pair(result.by_frequency["100+"]) == brute_force(space, 20, lambda w: int(w[1:]) >= 99)
    # With every other word as a neighbour, the score is the chance level.
    assert [result.fine_chance, result.coarse_chance] == brute_force(space, 299)


def test_interval_is_that_of_a_mean():
    space = WordVectors(list("abcd"), np.array([[1, 0], [1, 0.1], [0, 1], [0.1, 1]]))
    result = sync_score(space, {"a": "NN", "b": "NN", "c": "NN", "d": "NNS"}, neighbours=1)
    margin = 1.96 * np.std([1, 1, 0, 0], ddof=1) / 2
    assert result.fine_interval == pytest.approx((max(0.5 - margin, 0), min(0.5 + margin, 1)))
    assert result.coarse_interval == (1, 1)
    low, high = (large := sync_score(make_space(), TAG_OF, neighbours=20)).fine_interval
    assert large.fine - 0.05 < low < large.fine < high < large.fine + 0.05


def test_spellings_pool_their_tags_in_a_lower_case_space():
    space = WordVectors(["hunt", "owl", "elk"], np.eye(3) + 1)
    tags = {("hunt", "VB"): 3, ("Hunt", "NN"): 2, ("HUNT", "NN"): 2, ("Owl", "NN"): 1}
    result = sync_score(space, tags, neighbours=1)
    assert (result.words, list(result.by_tag), result.fine) == (2, ["NN"], 1)


def test_spaces_are_compared_on_shared_words():
    first, second = make_space(0, WORDS[:250], counts=False), make_space(1, WORDS[:49:-1])
    results = sync_scores([first, second], TAG_OF, neighbours=10)
    for result, space in zip(results, [first, second], strict=True):
        shared = WordVectors(WORDS[50:250], space.lookup(WORDS[50:250])[0])
        assert result.words == 200 and pair(result) == brute_force(shared, 10)
        assert result.by_frequency["100-999"].probes == 130


def test_a_cased_and_a_lower_case_space_share_each_word_once():
    cased = WordVectors(["Owl", "owl", "Elk", "yak"], np.eye(4) + 1)
    lower = WordVectors(["owl", "elk", "yak"], np.eye(3) + 1)
    results = sync_scores([cased, lower], dict.fromkeys(cased.words, "NN"), neighbours=1)
    assert [result.words for result in results] == [3, 3]


def test_zero_vectors_are_left_out():
    space = make_space()
    space.matrix[:10] = 0
    result = sync_score(space, TAG_OF, neighbours=10)
    assert pair(result) == brute_force(WordVectors(WORDS[10:], space.matrix[10:]), 10)


@pytest.mark.parametrize(
    ("tags", "options", "message"),
    [
        (TAG_OF, {"neighbours": 300}, "only 300 words .* smaller `neighbours`"),
        (TAG_OF, {"neighbours": 0}, "1 or more"),
        ({"hibou": "NN"}, {}, "only 0 of the 1 words"),
        ({"w1": "DT", "w2": "DT", "owl": "NN"}, {"neighbours": 1}, "has a major tag"),
    ],
)
def test_what_cannot_be_scored(tags, options, message):
    with pytest.raises(SynparseError, match=message):
        sync_score(make_space(), tags, **options)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_vectors(make_space(), "a.vec")
    save_vectors(make_space(1, WORDS[20:], counts=False), "b.vec")
    trees = [f"(S ({tag} {word}))\n" for word, tag in TAG_OF.items()]
    (tmp_path / "1.mrg").write_text("".join(trees[:100]))
    (tmp_path / "2.mrg").write_text("".join(trees[100:]))
    return tmp_path


def test_command_prints_json_in_argument_order(cli, files):
    run = cli("sync-score", "b.vec", "a.vec", "b.vec", "--tags", "1.mrg", "2.mrg", "--json")
    expected = sync_scores(["b.vec", "a.vec", "b.vec"], TAG_OF)
    assert [[item["fine"], item["coarse"]] for item in json.loads(run.out)] == list(
        map(pair, expected)
    )


def test_command_reports_the_shared_words_and_every_breakdown(cli, files):
    options = ["--tags=1.mrg", "2.mrg", "--neighbours", "10,20", "--bands", "--by-tag"]
    run = cli("sync-score", "a.vec", "b.vec", *options)
    assert "the 280 tagged words that all 2 spaces share" in run.out
    assert all(f"\n{row} " in run.out for row in ["adverb", "VBD", "100-999", "20 noun", "chance"])
    assert "280 of the 300 words" in run.err


def test_bands_name_the_missing_file(cli, files):
    run = cli("sync-score", "b.vec", "--tags", "2.mrg", "--bands")
    assert run.status == 1 and "b.vec.synparse.npz" in run.err


def test_neighbours_equal_gensims_and_have_tags(cli, files):
    run = cli("neighbours", "a.vec", "W3", "--tags", "1.mrg", "2.mrg", "--count", 30, "--json")
    (result,) = json.loads(run.out)
    expected = synparse.to_keyed_vectors(make_space()).most_similar("w3", topn=30)
    assert result["tag"] == "VBD"
    assert [tuple(item.values()) for item in result["neighbours"]] == [
        (word, pytest.approx(cosine, abs=1e-5), TAG_OF.get(word)) for word, cosine in expected
    ]
    assert cli("neighbours", "a.vec", "w3").out.split()[:2] == ["w3", expected[0][0]]
    assert "'owl' has no vector" in cli("neighbours", "a.vec", "owl").err


def test_a_control_character_in_a_name_leaves_the_picture_valid(tmp_path):
    synparse.plot_vectors({"a\x07b": make_space()}, TAG_OF, tmp_path / "picture.svg")
    assert ElementTree.parse(tmp_path / "picture.svg").getroot().tag.endswith("svg")


def test_picture_shows_the_principal_components_by_category():
    space = make_space()
    (dots,) = synparse.plot_vectors(space, TAG_OF).axes[0].collections
    unit = space.lookup([word for word, tag in TAG_OF.items() if tag in COARSE])[0]
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    largest = np.linalg.eigvalsh(np.cov(unit.T))[:-3:-1]
    np.testing.assert_allclose(np.var(dots.get_offsets(), axis=0, ddof=1), largest, rtol=1e-3)
    assert sorted(np.unique(dots.get_facecolors(), axis=0, return_counts=True)[1]) == [
        43,
        43,
        86,
        86,
    ]


def test_plot_command_keeps_names_as_text(cli, files):
    name = "<script>$\\x$--&.vec"
    (files / "b.vec").rename(name)
    assert cli("plot", "a.vec", name, "--tags", "2.mrg", "--output", "a.svg").status == 0
    assert name in [element.text for element in ElementTree.parse("a.svg").iter()]
    assert ".png, .svg or .pdf" in cli("plot", "a.vec", "--tags", "2.mrg", "--output", "a.x").err
