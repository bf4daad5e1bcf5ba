"""Word boundaries learned from a treebank, on two toy languages."""

import pickle
import random
from itertools import combinations, pairwise
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synparse
from embeddings.corpus.text import tokenise
from treebanks.text.boundaries.features import ROWS
from treebanks.text.boundaries.lattice import best_cuts, learn_from
from treebanks.text.boundaries.model import Boundaries, find_choices
from treebanks.text.habits import learn_habits
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.tree import Tree


def treebank(size, *slots):
    """Each slot is a tag and its choices. A comma parts the words of one choice."""
    choose = random.Random(0).choice
    return [
        Tree(
            "IP",
            [
                Tree(tag, word=word)
                for tag, choices in slots
                for word in choose(choices.split()).split(",")
            ],
        )
        for _ in range(size)
    ]


def flat(*lines):
    return [Tree("S", [Tree("X", word=word) for word in line.split()]) for line in lines]


NOUNS = "猫 犬 先生 学生 子供 山 川 電車 カメラ テレビ ねずみ 村外れ"
JAPANESE_TREES = treebank(
    120,
    *(("N", NOUNS), ("P", "は が"), ("N", NOUNS), ("P", "を に と の,本,を")),
    *(("VB", "見 食べ 借り 忘れ"), ("AX", "た まし,た ない"), ("PU", "。 。 ？")),
)
ICELANDIC_TREES = treebank(
    120,
    ("N", "hestur$,$inn hundur$,$inn bátur$,$inn prestur$,$inn köttur hann"),
    ("VB", "sá fann"),
    ("N", "vísu$,$na konu$,$na götu$,$na stofu$,$na sögu það"),
    ("P", "og að í á"),
    ("ADV", "inn svona núna"),
    (".", "."),
)
JAPANESE, ICELANDIC = (Tokeniser(learn_habits(t)) for t in (JAPANESE_TREES, ICELANDIC_TREES))


def cut(tokeniser, text):
    return [" ".join(token.text for token in tokens) for tokens in tokeniser.sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("先生は猫の本を借りました。", "先生 は 猫 の 本 を 借り まし た 。"),
        ("医者がピアノを見た。", "医者 が ピアノ を 見 た 。"),
        ("猫はPython 3.14の本を見た", "猫 は Python 3.14 の 本 を 見 た"),
        ("３，５００と３．５と１，２", "３，５００ と ３．５ と １ ， ２"),
        ("犬がhttp://a.org/bを　見た", "犬 が http://a.org/b を 見 た"),
        ("猫（ねこ）は村外（はず）れを見た", "猫（ねこ） は 村外（はず）れ を 見 た"),
        (
            "学生は山を見た。犬は川を見た？猫が見た",
            "学生 は 山 を 見 た 。|犬 は 川 を 見 た ？|猫 が 見 た",
        ),
        ("「猫が見た。」犬が見た。", "「 猫 が 見 た 。 」|犬 が 見 た 。"),
        ("「猫が見た。」と犬が見た。", "「 猫 が 見 た 。 」 と 犬 が 見 た 。"),
        ("猫の本\n・犬を見た\n・山を見た", "猫 の 本|・ 犬 を 見 た|・ 山 を 見 た"),
    ],
)
def test_cuts_text_without_spaces(text, expected):
    assert cut(JAPANESE, text) == expected.split("|")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_wrapping_may_fall_inside_an_unspaced_word(ending):
    text = "先生はカメラの本を借りました。学生がテレビを忘れない。子供は電車を見た。" * 3
    for width in range(20, 41):
        lines = [text[start : start + width] for start in range(0, len(text), width)]
        assert cut(JAPANESE, ending.join(lines)) == cut(JAPANESE, text), lines


def test_a_marked_cut_is_spelled_as_the_treebank_does_and_located_in_the_text():
    text = "Fiskurinn sá kökuna og svona."
    tokens = ICELANDIC.tokens(text)
    assert " ".join(token.text for token in tokens) == "Fiskur$ $inn sá köku$ $na og svona ."
    assert " ".join(text[t.start : t.end] for t in tokens) == "Fiskur inn sá köku na og svona ."


def test_an_icelandic_ordinal_or_abbreviation_ends_no_sentence():
    text = "„Hann?“ sagði hann 17. maí og fann 5 kr. og það. Hann fór."
    assert cut(ICELANDIC, text) == [
        "„ Hann ? “ sagði hann 17. maí og fann 5 kr. og það .",
        "Hann fór .",
    ]
    assert len(cut(ICELANDIC, "Þeir komu kl. 6 og m.a. Jón, þ.e. Nonni. Sjá bls. 12 þar.")) == 2


@pytest.mark.parametrize(
    ("tokeniser", "text"),
    [(JAPANESE, "子供がテレビを食べた。"), (ICELANDIC, "Báturinn sá vísuna.")],
)
def test_decomposed_letters_give_the_same_words(tokeniser, text):
    assert list(tokeniser.word_lists(normalize("NFD", text))) == list(tokeniser.word_lists(text))


PIECES = [
    *"猫はがをカ。？「」 \n.a1$😀\u3099\u0301",
    "（ねこ）",
    "見た",
    "vísuna",
    "hesturinn",
    "\r\n",
]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_offsets_cut_each_tokens_own_letters_out_of_the_text(text):
    for tokeniser in (JAPANESE, ICELANDIC):
        tokens = [token for sentence in tokeniser.sentences(text) for token in sentence]
        own = ["".join(text[token.start : token.end].split()) for token in tokens]
        assert "".join(own) == "".join(text.split())
        assert all(a.end <= b.start for a, b in pairwise(tokens))
        for token, letters in zip(tokens, own, strict=True):
            assert token.text in (letters, f"{letters}$", f"${letters}", f"${letters}$")


def test_a_long_run_loses_nothing():
    text = "猫は犬を見た" * 4000
    assert "".join(word for words in JAPANESE.word_lists(text) for word in words) == text


@pytest.mark.parametrize(
    "lines",
    [
        ["It cost US$ 5 or $ 6"] * 9,
        ["a$ $b", "the 猫 sat"],
        ["anti- -il"] * 5 + ["ex- roi"] * 6,
        [],
    ],
)
def test_spaced_treebanks_learn_none(lines):
    assert learn_habits(flat(*lines)).boundaries is None


def test_any_mark_will_do_and_so_will_one_tree():
    assert cut(Tokeniser(learn_habits(flat(*["gato d@ @o rei"] * 8))), "do") == ["d@ @o"]
    assert "".join(cut(Tokeniser(learn_habits(flat("猫"))), "猫犬")).replace(" ", "") == "猫犬"


def test_the_kernels_agree_with_enumeration():
    lattice = find_choices([["猫は犬を見た"]], "", JAPANESE.habits.boundaries.known).lattice
    weights = np.random.default_rng(0).normal(0, 0.1, ROWS).astype(np.float32)

    def edges(way):
        return [lattice.first_edge[end] + end - start - 1 for start, end in pairwise([0, *way, 6])]

    def rows(way):
        cuts = lattice.cut_rows[lattice.cut[list(way)]]
        return np.append(lattice.word_rows[edges(way)], cuts)

    ways = [way for size in range(6) for way in combinations(range(1, 6), size)]
    scores = np.array([weights[rows(way)].sum() for way in ways])
    assert tuple(np.flatnonzero(best_cuts(lattice, weights))) == ways[scores.argmax()]

    gold = np.zeros(len(lattice.word_rows))
    gold[edges(ways[-1])] = 1
    shares = np.exp(scores - [gold[edges(way)].sum() for way in ways])
    gradient = np.zeros(ROWS)
    for way, share in [(ways[-1], 1), *zip(ways, -shares / shares.sum(), strict=True)]:
        np.add.at(gradient, rows(way), share)
    stepped = weights.copy()
    learn_from(lattice, gold, np.array([0]), stepped, np.full(ROWS, 1e4, np.float32))
    assert np.allclose((stepped - weights) * 100 / 0.07, gradient, atol=0.02)


def test_learning_repeats_itself_and_survives_a_pickle():
    assert learn_habits(ICELANDIC_TREES) == ICELANDIC.habits != JAPANESE.habits
    assert hash(pickle.loads(pickle.dumps(JAPANESE)).habits) == hash(JAPANESE.habits)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("rows", lambda rows: rows + ROWS),
        ("weights", lambda weights: weights[1:]),
        ("weights", lambda weights: weights * np.nan),
        ("keys", lambda keys: keys.astype(float)),
    ],
)
def test_refuses_damaged_arrays(name, damage):
    arrays = JAPANESE.habits.boundaries.to_arrays()
    with pytest.raises(ValueError, match="boundaries"):
        Boundaries.from_arrays(arrays | {name: damage(arrays[name])})


def test_a_saved_model_and_embed_cut_raw_text_alike(tmp_path):
    text, words = "Hesturinn sá vísuna og svona.", "Hestur$ $inn sá vísu$ $na og svona ."
    synparse.train_parser(ICELANDIC_TREES, splits=1, grammars=1, jobs=1).save(tmp_path / "model")
    parser = synparse.Parser.load(tmp_path / "model")
    (tree,) = parser.parse_text(text, jobs=1)
    assert tree.leaves() == words.split()
    assert [text[start:end] for start, end in tree.offsets] == words.replace("$", "").split()
    assert list(tokenise(iter([text]), ICELANDIC.habits, 1)) == [f"{words}\n"]
