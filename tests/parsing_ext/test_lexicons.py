import nltk
import numpy as np
import pytest

import synparse
from parsing_ext.lexicon.emission import emit, select
from parsing_ext.lexicon.features import Form
from parsing_ext.lexicon.nearest import NearestWords
from parsing_ext.lexicon.signatures import english, general
from parsing_ext.lexicon.trainers.featured import FeaturedLexicon
from parsing_ext.lexicon.trainers.regression import minimise
from parsing_ext.settings import Settings
from parsing_ext.training.flat_treebank import flatten
from parsing_ext.training.held_out import parse_trees
from treebanks.vectors.word_vectors import WordVectors


@pytest.mark.parametrize(
    ("word", "initial", "signature"),
    [
        ("Owls", True, "initial-known+s"),
        ("Otters", True, "initial+s"),
        ("Otters", False, "capital+s"),
        ("grazing", False, "lower+ing"),
        ("moss", False, "lower"),
        ("well-fed", False, "lower+hyphen"),
        ("3D", False, "capital+digit"),
        ("1,000", False, "caseless+digit"),
    ],
)
def test_english_signatures(word, initial, signature):
    assert english(word, initial, {"owls"}) == signature


def test_general_signatures():
    found = [general(word, False, ()) for word in ("été", "Écoles", "ONU", "3,5", "猫头鹰")]
    assert found == ["lower", "capital+s", "upper", "caseless+digit+,", "letters"]


def test_an_unseen_word_without_capitals_is_tagged_by_its_script():
    kinds = {"NPR": ["アメ", "カナダ", "ペルー", "チリ"], "N": ["学校", "電車", "山", "新聞"]}
    trees = [
        nltk.Tree.fromstring(f"(ROOT (IP (NP ({tag} {word})) (P だ)))")
        for tag, words in kinds.items()
        for word in words
    ]
    parser = synparse.train_parser(trees, grammars=1)
    assert [parser.parse([word, "だ"]).pos()[0][1] for word in ("スイス", "時計")] == ["NPR", "N"]


def test_the_count_lexicon_follows_its_formulas(trees):
    lexicon = synparse.train_parser(trees, lexicon="counts", splits=0).model.lexicon
    treebank = flatten(trees, "english")
    uses = treebank.uses
    rare = uses.word_counts[uses.rows] <= 20

    def tag_counts(chosen):
        return np.bincount(uses.tags[chosen], uses.counts[chosen], uses.tag_count)

    unknown = tag_counts(rare) / tag_counts(rare).sum()
    for form, chosen, strength in [
        (Form("river", "lower+er"), uses.rows == uses.words.index("river"), 0.1),
        (
            Form("zorbing", "lower+ing"),
            rare & [f.signature == "lower+ing" for f in uses.forms],
            0.5,
        ),
    ]:
        expected = (tag_counts(chosen) + strength * unknown) / (tag_counts(chosen).sum() + strength)
        found = lexicon.look_up([form]).scores[0] * uses.tag_shares
        assert found == pytest.approx(expected, abs=2e-3)


def test_a_very_large_beta_gives_the_count_lexicon(trees, dev, vectors):
    counts = synparse.train_parser(trees, lexicon="counts")
    pooled = synparse.train_parser(trees, lexicon="pooled", embeddings=vectors, beta=1e9)
    assert np.array_equal(
        counts.model.members[0].substates.counts, pooled.model.members[0].substates.counts
    )
    assert parse_trees(counts.model, dev, 1) == parse_trees(pooled.model, dev, 1)


def test_pooling_is_equation_one(trees, vectors):
    partial = WordVectors(vectors.words[50:], vectors.matrix[50:].astype(np.float16))
    parser = synparse.train_parser(
        trees, lexicon="pooled", embeddings=partial, beta=2, neighbours=3, uncapped=True
    )
    lexicon, uses = parser.model.lexicon, flatten(trees, "english").uses
    own = np.zeros((len(uses.words), uses.tag_count))
    np.add.at(own, (uses.rows, uses.tags), uses.counts)
    matrix, found = partial.lookup(uses.words)
    distances = ((matrix[found, None] - matrix[found]) ** 2).sum(2)
    ranked = np.sort(distances, axis=1)
    kernel = np.exp(-2 * distances / np.median(ranked[:, 1])) * (distances <= ranked[:, 3, None])
    own[found] = kernel @ own[found]
    assert not found.all()
    entries = lexicon.look_up(lexicon.forms(uses.words)).entries
    assert lexicon.entry_counts[entries] == pytest.approx(own, rel=1e-3, abs=1e-4)


def test_words_borrow_little_in_a_space_that_says_nothing_of_tags(trees, vectors):
    def borrowed(words):
        space = WordVectors(words, vectors.matrix)
        parser = synparse.train_parser(trees, lexicon="pooled", embeddings=space, beta=1, splits=0)
        lexicon = parser.model.lexicon
        of_words = lexicon.entry_keys < len(lexicon.words) * lexicon.tag_count
        return lexicon.entry_counts[:-1][of_words].sum() - parser.model.facts["tokens"]

    shuffled = np.random.default_rng(0).permutation(vectors.words).tolist()
    assert 0 < borrowed(shuffled) < borrowed(vectors.words) / 10


def test_common_words_that_crowd_together_keep_their_own_tags(trees, vectors):
    crowded = vectors.matrix.copy()
    crowded[vectors.rows(["the", "of", "and", "to", ",", ".", "in", "was"])] *= 1e-3

    def own_share(**options):
        space = WordVectors(vectors.words, crowded)
        parser = synparse.train_parser(trees, lexicon="pooled", embeddings=space, **options)
        lexicon = parser.model.lexicon
        counts = lexicon.entry_counts[lexicon.look_up(lexicon.forms(["the"])).entries[0]]
        return counts[parser.model.closure.skeleton.tags.index("DT")] / counts.sum()

    assert own_share(splits=0, uncapped=True) < 0.5
    assert own_share(splits=0) > 0.95


@pytest.mark.parametrize("name", ["counts", "pooled", "featured"])
def test_each_substate_is_a_distribution_over_the_vocabulary(trees, vectors, name):
    embeddings = None if name == "counts" else vectors
    model = synparse.train_parser(trees, lexicon=name, embeddings=embeddings, beta=1).model
    lexicon, (grammar, substates) = model.lexicon, model.members[0]
    sizes = grammar.sizes[model.closure.skeleton.first_tag :]
    rows, tags = np.divmod(lexicon.entry_keys, lexicon.tag_count)
    rows, tags = rows[rows < len(lexicon.words)], tags[rows < len(lexicon.words)]
    leaves = select(lexicon.tables, lexicon.look_up(lexicon.forms(lexicon.words)), rows, tags)
    counts = lexicon.entry_counts[leaves.entries]
    given_tag = counts / np.bincount(tags, counts)[tags]
    emissions = emit(leaves, substates, sizes, lexicon.smoothing)
    given_substate = (given_tag / leaves.tag_scores)[:, None] * emissions
    for tag, size in enumerate(sizes):
        assert given_substate[tags == tag, :size].sum(0) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("sets", [("identity",), ("morphology",), ("identity", "embedding")])
def test_the_featured_gradient_matches_finite_differences(trees, vectors, sets):
    uses = flatten(trees[:25], "english").uses
    trainer = FeaturedLexicon(
        uses, Settings(signatures="english", features=sets, buckets=4), vectors
    )
    random = np.random.default_rng(0)
    sizes, valid = np.full(uses.tag_count, 3, np.int32), np.arange(8) < 3
    expected = (
        np.pad(random.dirichlet([1] * 3, len(uses.tags)), ((0, 0), (0, 5))) * uses.counts[:, None]
    )
    expected = expected.astype(np.float32)
    weights = (0.3 * random.normal(size=(trainer.leaves.design.size, 8)) * valid).astype(np.float32)
    _, gradient = trainer.objective(expected, sizes, weights)
    for _ in range(5):
        step = (0.01 * random.normal(size=weights.shape) * valid).astype(np.float32)
        up, down = (trainer.objective(expected, sizes, weights + s)[0] for s in (step, -step))
        assert (up - down) / 2 == pytest.approx(np.vdot(gradient, step), rel=0.02, abs=2e-3)


def test_lbfgs_finds_the_minimum_of_a_quadratic():
    random = np.random.default_rng(0)
    matrix, target = random.normal(size=(30, 8)), random.normal(size=30)

    def objective(weights):
        errors = matrix @ weights - target
        return errors @ errors, 2 * matrix.T @ errors

    found = minimise(objective, np.zeros(8), np.full(8, 0.02), 100)
    assert found == pytest.approx(np.linalg.lstsq(matrix, target)[0], abs=0.01)


def test_an_unknown_word_becomes_its_nearest_training_word():
    space = WordVectors(
        ["owl", "hunts", "otter", "void"], np.array([[1, 0], [0, 1], [5, 1], [0, 0]])
    )
    words = ["otter", "hunts", "unplaced", "void"]
    assert NearestWords(["hunts", "owl", "the"], space).replace(words) == ["owl", *words[1:]]


def test_the_oov_model_tags_by_vector_and_keeps_the_word(trees, vectors):
    matrix = np.vstack([vectors.matrix, vectors.lookup(["the"])[0]])
    space = WordVectors([*vectors.words, "zorbs"], matrix)
    parser = synparse.train_parser(trees, lexicon="counts", oov="nearest", embeddings=space)
    assert parser.parse("We saw zorbs river.").pos()[2] == ("zorbs", "DT")


def test_beta_is_chosen_on_dev(trees, dev, vectors):
    def train(beta):
        found = synparse.train_parser(
            trees, lexicon="pooled", embeddings=vectors, dev=dev, beta=beta
        )
        return found.inspect()["data"]["dev_f1"], found.model.settings.beta

    assert train([0, 5]) == max(train(0), train(5))
