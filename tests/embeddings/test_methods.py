import io
import subprocess
import sys
from dataclasses import asdict
from importlib.util import find_spec
from inspect import signature

import numpy as np
import pytest
from gensim.models import KeyedVectors

import synparse
from embeddings.corpus.ids import encode_corpus
from embeddings.files.load_save import load_vectors
from embeddings.methods import glove, lexvec, scode, scode_subword
from embeddings.methods.registry import METHODS
from embeddings.methods.rows import random_rows, zero_rows
from embeddings.methods.settings import EmbeddingSettings
from embeddings.methods.word2vec import write_lines
from embeddings.training import train_embeddings, train_vectors
from synparse.cli import embed
from treebanks.support.errors import SynparseError

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra `neural`")
ALL = [pytest.param(name, marks=[needs_torch] * (name == "cw")) for name in METHODS]
ENDINGS = ["ous", "ion", "ize", "ly"]  # in the order of a sentence
STEMS = [a + b + "r" for a in "bdgkm" for b in "aeiou"]
QUICK = {"input": "tokens", "dim": 12, "jobs": 1}


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    """Sentences such as `barous m0 dorion m1 ...`, in which neighbours show a word's class."""
    random = np.random.default_rng(0)
    stems = random.choice(STEMS, (2000, 4))
    # Without stray markers GloVe, which fits only the pairs that occur, has nothing to tell apart.
    markers = np.where(
        random.random((2000, 4)) < 0.15, random.integers(4, size=(2000, 4)), range(4)
    )
    lines = [
        " ".join(f"{stems[line, n]}{ENDINGS[n]} m{markers[line, n]}" for n in range(4))
        for line in range(2000)
    ]
    path = tmp_path_factory.mktemp("text") / "text.txt"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def corpus(text):
    return encode_corpus([text.read_text()], 1)


def class_agreement(vectors):
    """The share of each word's ten nearest that have its class; chance is about a quarter."""
    points = vectors.lookup([stem + ending for ending in ENDINGS for stem in STEMS])[0]
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    nearest = np.argsort(-points @ points.T)[:, 1:11]
    return np.mean(nearest // len(STEMS) == np.arange(len(points))[:, None] // len(STEMS))


def dense(pairs, columns):
    matrix = np.zeros((len(pairs.starts) - 1, columns))
    matrix[np.repeat(np.arange(len(matrix)), np.diff(pairs.starts)), pairs.columns] = pairs.counts
    return matrix


@pytest.mark.parametrize("method", ALL)
def test_every_method_but_rand_finds_the_classes_and_repeats_itself(text, method):
    epochs = {"glove": 1000, "cw": 5, "fasttext": 5}.get(method, 20)
    first, second = (train_vectors(text, method=method, epochs=epochs, **QUICK) for _ in range(2))
    assert first.matrix.shape == (104, 12)
    assert first.matrix.tobytes() == second.matrix.tobytes()
    agreement = class_agreement(first)
    assert agreement < 0.35 if method == "rand" else agreement > 0.9, agreement


@pytest.mark.parametrize("method", ALL)
def test_three_words_give_finite_vectors_at_an_odd_width_on_two_threads(tmp_path, method):
    (tmp_path / "text.txt").write_text("a b a c " * 500)
    vectors = train_vectors(tmp_path / "text.txt", method=method, dim=3, window=2, jobs=2)
    assert vectors.words == ["a", "b", "c"]
    assert vectors.matrix.shape == (3, 3)
    assert np.isfinite(vectors.matrix).all() and vectors.matrix.any(axis=1).all()


def test_the_same_seed_gives_the_same_bytes_in_another_process(text, tmp_path, cli, monkeypatch):
    def arguments(name, seed):
        return ["embed", text, "--output", tmp_path / name, "--jobs", "1", "--seed", seed]

    def written(name):
        return [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}*"))]

    monkeypatch.setenv("PYTHONHASHSEED", "123")
    subprocess.run([sys.executable, "-m", "synparse", *arguments("there", "7")], check=True)
    assert cli(*arguments("here", 7)).status == cli(*arguments("other", 8)).status == 0
    assert len(written("here")) == 2
    assert written("here") == written("there") != written("other")


@pytest.mark.parametrize("jobs", [1, 3, 17])
def test_gloves_threads_take_every_cell_once_and_share_no_row(jobs, monkeypatch):
    monkeypatch.setattr(glove, "_BLOCK_CELLS", 50)
    cells = np.zeros(2000, glove._CELL)
    cells["word"], cells["context"] = np.random.default_rng(1).integers(300, size=(2, 2000))
    cells["target"] = np.arange(2000)
    rounds = glove._plan_rounds(cells.copy(), jobs)
    taken = np.concatenate([block for blocks in rounds for block in blocks])
    assert np.array_equal(np.sort(taken, order="target"), cells)
    for blocks in rounds:
        for side in ("word", "context"):
            rows = [row for block in blocks for row in set(block[side].tolist())]
            assert len(rows) == len(set(rows))


@pytest.mark.parametrize("method", ["scode", "scode-subword"])
def test_scode_is_the_same_on_any_number_of_threads(text, method, monkeypatch):
    monkeypatch.setattr(scode, "_BLOCK_ROWS", 16)
    one, three = (train_vectors(text, method=method, dim=10, jobs=jobs).matrix for jobs in (1, 3))
    assert np.array_equal(one, three)
    assert np.linalg.norm(one.reshape(-1, 5), axis=1) == pytest.approx(1, abs=1e-5)


def test_an_scode_step_follows_the_exact_gradient(corpus):
    left, right = scode.make_sides(corpus, EmbeddingSettings(dim=20))
    x, y, counts = left.points.copy(), right.points, dense(left.pairs, corpus.size)
    assert np.array_equal(counts, dense(right.pairs, corpus.size).T)
    differences = x[:, None] - y  # [x, y, width]
    pulls = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    pushes = right.shares * np.exp(-(differences**2).sum(axis=2)) / scode.PARTITION
    gradient = np.einsum("xy,xyd->xd", pushes - pulls, differences)
    moved = x + 0.5 * (gradient - x * (gradient * x).sum(axis=1, keepdims=True))
    sample = scode._sample(y, right.shares, 20_000, np.random.default_rng(0))
    scode._move_block(left, y, sample, 0.5, 0)
    assert left.points == pytest.approx(moved / np.linalg.norm(moved, axis=1)[:, None], abs=1e-3)


def test_feature_vectors_converge_to_ridge_regression(corpus):
    side = scode.make_sides(corpus, EmbeddingSettings(dim=16))[0]
    features, rows = scode_subword._choose_features(corpus.words)
    weights = np.full(corpus.rare, 0.5, np.float32)
    spelling = scode_subword._Spelling(side, len(features), rows, weights, 2)
    for _ in range(200):
        built = spelling.refit()
    has = (rows[:, :, None] == np.arange(len(features))).sum(axis=0)  # [words, features]
    own = side.points[: corpus.rare]
    table = np.linalg.solve(has.T @ has + scode_subword._RIDGE * np.eye(len(features)), has.T @ own)
    assert spelling.table == pytest.approx(table, abs=1e-4)
    points = own + 0.5 * has @ table
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    assert built[: corpus.rare] == pytest.approx(points, abs=1e-4)


def test_glove_steps_equal_plain_numpy(corpus):
    random = np.random.default_rng(0)
    cells = glove._shuffled_cells(corpus, 2, random)[:300]
    rows = 2 * corpus.size
    model = glove._Weights(
        random_rows(rows, 11, 1, random), zero_rows(rows, 11), np.ones((rows, 2), np.float32)
    )
    model.squares.fill(1)
    vectors, squares, biases = (part.astype(float) for part in model)
    for word, context, target, weight in cells.tolist():
        assert weight == pytest.approx(min(1, np.exp(target) / 100) ** 0.75, rel=1e-4)
        pair = [word, context]
        error = weight * (vectors[word] @ vectors[context] + biases[pair, 0].sum() - target)
        steps = 0.05 * error * vectors[pair[::-1]]
        vectors[pair] -= steps / np.sqrt(squares[pair])
        squares[pair] += steps**2
        biases[pair, 0] -= error / np.sqrt(biases[pair, 1])
        biases[pair, 1] += error**2
    glove._descend(model, cells)
    assert model.vectors == pytest.approx(vectors, abs=1e-4)
    assert model.biases == pytest.approx(biases, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("positional", [False, True])
def test_lexvec_fits_smoothed_positive_pmi(corpus, positional):
    random = np.random.default_rng(0)
    settings = EmbeddingSettings("lexvec", positional=positional)
    examples, columns = lexvec._examples(corpus, settings, random)
    assert columns == corpus.size * (2 if positional else 1)
    counts = dense(examples.pairs, columns)
    shares = counts.sum(axis=0) ** 0.75 / (counts.sum(axis=0) ** 0.75).sum()
    ppmi = np.log(np.maximum(counts / (np.outer(counts.sum(axis=1), shares) + 1e-30), 1))
    assert dense(examples.pairs._replace(counts=examples.targets), columns) == pytest.approx(
        ppmi, abs=1e-4
    )
    assert np.bincount(examples.noise, minlength=columns) / len(examples.noise) == pytest.approx(
        shares, abs=1e-3
    )
    words, contexts = (random_rows(rows, 128, 0.01, random) for rows in (corpus.size, columns))
    for _ in range(150):
        order, draws = random.permutation(corpus.size), random.random(corpus.size)
        lexvec._descend(examples, words, contexts, order, draws, 0.025)
    assert np.abs(words @ contexts.T - ppmi)[: corpus.rare, shares > 0].mean() < 0.1 * ppmi.mean()


def test_gensim_gets_every_token_of_one_long_line():
    words = [f"w{n % 50}" for n in range(25_000)]
    stream = io.BytesIO()
    write_lines(encode_corpus([" ".join(words)], 1), stream)
    lines = [line.split() for line in stream.getvalue().decode().splitlines()]
    assert max(map(len, lines)) < 10_000
    assert [word for line in lines for word in line] == words


@pytest.mark.parametrize("method", ["scode", "sgns"])
def test_the_end_of_one_long_line_is_trained_on(text, tmp_path, method):
    (tmp_path / "line.txt").write_text(
        " ".join(f"f{n % 3000}" for n in range(12_000)) + " " + text.read_text().replace("\n", " ")
    )
    assert class_agreement(train_vectors(tmp_path / "line.txt", method=method, **QUICK)) > 0.9


@needs_torch
def test_cw_windows_stop_at_the_sentences_ends():
    from embeddings.methods.cw import contexts_at

    corpus = encode_corpus(["a b\nc d e"], 1)
    names = np.array([*corpus.words, "?", "|"])[contexts_at(corpus, np.array([1, 2, 4, 6]), 2)]
    assert ["".join(row) for row in names] == ["||b|", "a|||", "||de", "dc||"]


def test_cw_names_the_extra_that_it_needs(text, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "embeddings.methods.cw", raising=False)
    with pytest.raises(SynparseError, match=r"synparse\[neural\]"):
        train_vectors(text, method="cw")


def test_unseen_words_land_among_their_class_after_saving(text, tmp_path, cli):
    assert cli("embed", text, "--input", "tokens", "--output", tmp_path / "words.vec").status == 0
    vectors = load_vectors(tmp_path / "words.vec")
    assert vectors.settings["method"] == "scode-subword"
    assert vectors.counts.sum() == 16_000
    unseen, found = vectors.lookup([f"zip{ending}" for ending in ENDINGS])
    assert found.all()
    assert [vectors.words[row][3:] for row in (unseen @ vectors.matrix.T).argmax(axis=1)] == ENDINGS


def test_the_library_returns_keyed_vectors_that_keep_counts_and_subwords(text):
    keyed = synparse.train_embeddings(text, **QUICK)
    assert isinstance(keyed, KeyedVectors)
    assert keyed.most_similar("zipize", topn=1)[0][0].endswith("ize")
    assert load_vectors(keyed).counts.sum() == 16_000


def test_odd_tokens_are_written_so_that_we_and_gensim_read_them(tmp_path, cli):
    words = ["5\xa0km", "\xa0", "a\u2028b", "x\x85", "1.5", "<script>", "\ufeffb", "日本"]
    (tmp_path / "text.txt").write_text((" ".join(words) + "\n") * 9, encoding="utf-8")
    output = tmp_path / "words.vec"
    assert cli("embed", tmp_path / "text.txt", "--input", "tokens", "--output", output).status == 0
    assert load_vectors(output).words == words
    assert KeyedVectors.load_word2vec_format(output).index_to_key == words


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "word2vec"], "choose from scode-subword"),
        (["--input", "trees"], "text or tokens"),
        (["--dim", "1"], "--dim"),
        (["--window", "0"], "--window"),
        (["--epochs", "0"], "--epochs"),
        (["--min-count", "9999"], "--min-count"),
        (["--positional"], "lexvec only"),
        (["--tokens-like", "absent.mrg"], "absent.mrg"),
    ],
)
def test_a_bad_option_gets_one_line_and_no_file(text, tmp_path, cli, options, cause):
    result = cli("embed", text, "--output", tmp_path / "words.vec", *options)
    assert result.status == 1
    assert cause in result.err and result.err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_bad_output_is_refused_before_the_work(text, tmp_path, cli):
    assert "replace an input" in cli("embed", text, "--output", text).err
    result = cli("embed", text, "--output", tmp_path / "absent" / "words.vec")
    assert "does not exist" in result.err and "tokens" not in result.err


def test_gensim_is_not_left_hanging_on_a_single_word(tmp_path):
    (tmp_path / "text.txt").write_text("a a a a")
    with pytest.raises(SynparseError, match="two different words"):
        train_vectors(tmp_path / "text.txt", method="sghs")


@pytest.mark.parametrize("jobs", [2, 3])
def test_gensims_threads_leave_out_no_part_of_a_text_whose_words_grow_longer(jobs, tmp_path):
    parts = [[f"{stem}{n % 20}" for n in range(30_000)] for stem in ("a", "b", "c" * 20, "d" * 30)]
    lines = [" ".join(part[n : n + 10]) for part in parts for n in range(0, 30_000, 10)]
    (tmp_path / "text").write_text("\n".join(lines))
    vectors = train_vectors(tmp_path / "text", method="bwns", **QUICK | {"jobs": jobs})
    untrained = 1 / QUICK["dim"]  # the largest coordinate at the start
    assert (np.abs(vectors.matrix).max(axis=1) > untrained).all()


def test_the_keywords_are_the_settings_and_the_commands_options(text):
    keywords = signature(train_embeddings).parameters
    defaults = {name: each.default for name, each in keywords.items() if name != "sources"}
    assert defaults.items() > asdict(EmbeddingSettings()).items()
    options = signature(embed.command).parameters
    assert defaults == {n: o.default for n, o in options.items() if n not in ("text", "output")}
    with pytest.raises(TypeError, match=r"train_embeddings.*'dims'"):
        train_embeddings(text, dims=10)
