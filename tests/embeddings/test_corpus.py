import gzip
import io
import unicodedata
from collections import Counter

import numpy as np
import pytest

from embeddings.corpus import cooccurrence
from embeddings.corpus import ids as corpus_module
from embeddings.corpus import text as corpus_text
from embeddings.corpus.cooccurrence import Position, count_pairs
from embeddings.corpus.ids import encode_corpus
from embeddings.corpus.index import TokenIndex
from embeddings.training import train_vectors
from treebanks.support.errors import SynparseError
from treebanks.text.habits import TokenHabits

CLEAN = "Owls hunt mice near the café .\nMice hide .\n"


def spelled(corpus):
    names = [*corpus.words, "?", "|"]
    return " ".join(names[token] for token in corpus.tokens)


def read(path, encoding="utf-8-sig"):
    return spelled(encode_corpus(corpus_text.read_blocks([path], encoding), 1))


def counts_of(sources, **options):
    vectors = train_vectors(sources, method="rand", dim=2, min_count=1, **options)
    return dict(zip(vectors.words, vectors.counts.tolist(), strict=True))


def test_the_index_numbers_words_as_a_dictionary_does_while_it_grows():
    random = np.random.default_rng(0)
    words = [f"é{n}" * (1 + n % 7) for n in random.integers(9000, size=30_000)] + ["x" * 200_000]
    index = TokenIndex()
    ids = np.concatenate(
        [index.add(" ".join(words[i : i + 7000])) for i in range(0, len(words), 7000)]
    )
    expected = Counter(words)
    assert index.words() == list(expected)
    assert index.counts().tolist() == list(expected.values())
    assert np.array(["", *expected], object)[ids].tolist() == words


def test_rare_words_hold_their_place_and_empty_sentences_go(monkeypatch):
    monkeypatch.setattr(corpus_module, "CHUNK_TOKENS", 2)
    corpus = encode_corpus(["\n\nb a z a\n\n", "\na ", "b\n\n"], 2)
    assert spelled(corpus) == "| b a ? a | a b |"
    assert (corpus.words, corpus.counts.tolist()) == (["a", "b"], [3, 2, 1, 3])


def test_the_papers_preparation():
    corpus = encode_corpus(["The owl , -LRB- 12 the OWL elk\n3.5 !\nbat owl"], 2, True)
    assert spelled(corpus) == "| the owl the owl UNK | UNK owl |"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", " \t "),
        CLEAN.replace("\n", " \n\n"),
        CLEAN.rstrip(),
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_files_as_users_save_them_read_alike(tmp_path, text):
    (tmp_path / "text.txt").write_bytes(text.encode())
    assert read(tmp_path / "text.txt") == "| Owls hunt mice near the café . | Mice hide . |"


def test_a_long_line_is_cut_between_words_and_stays_one_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus_text, "BLOCK_CHARACTERS", 16)
    line = " ".join([*(f"w{n}" for n in range(200)), "y" * 50, "end"])
    (tmp_path / "line.txt").write_text(line)
    assert max(map(len, corpus_text.read_blocks([tmp_path / "line.txt"], "utf-8"))) < 100
    assert read(tmp_path / "line.txt") == f"| {line} |"


def test_folders_compressed_files_and_standard_input(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("Owls hunt")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"Mice hide"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Owls hide")))
    assert counts_of([tmp_path, "-"]) == {"Owls": 2, "hide": 2, "hunt": 1, "Mice": 1}


@pytest.mark.parametrize("kind", ["text", "tokens"])
def test_a_treebank_gives_its_words_uncut(tmp_path, kind):
    (tmp_path / "a.mrg").write_text("*x* Header\n( (S (NP (-NONE- *)) (VB don't) (RP go.)))\n")
    (tmp_path / "b.psd").write_text("( (IP-MAT (NP-SBJ (N Elk-elk)) (VBD ran-run)) (ID b,1))\n")
    (tmp_path / "c.txt").write_text("Elk ran\n")
    assert counts_of(tmp_path, input=kind) == {"don't": 1, "go.": 1, "Elk": 2, "ran": 2}


def test_prose_that_quotes_a_tree_is_text(tmp_path):
    (tmp_path / "a.txt").write_text("(NP (NN owl)) is how we write a phrase of one noun.\n")
    assert "phrase" in counts_of(tmp_path)


def test_trees_in_a_pipe_are_refused(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"(NP (DT an) (NN owl))\n")))
    with pytest.raises(SynparseError, match="standard input: holds trees"):
        counts_of("-")


def test_other_encodings_must_be_named(tmp_path):
    (tmp_path / "text.txt").write_bytes(CLEAN.encode("latin-1"))
    with pytest.raises(SynparseError, match="`encoding`"):
        counts_of(tmp_path / "text.txt")
    assert "café" in counts_of(tmp_path / "text.txt", encoding="latin-1")


def test_raw_text_is_cut_as_penn_or_as_a_given_treebank(tmp_path):
    text, treebank = tmp_path / "text.txt", tmp_path / "train.mrg"
    text.write_text("The well-fed owl (Bubo) doesn't hunt.")
    treebank.write_text("(S (NN ice) (HYPH -) (NN cap) (-LRB- -LRB-) (NN x) (-RRB- -RRB-))\n" * 30)
    assert " ".join(counts_of(text)) == "The well-fed owl -LRB- Bubo -RRB- does n't hunt ."
    assert " ".join(counts_of(text, tokens_like=treebank)).startswith("The well - fed owl")
    text.write_text("ice-cap ( x )")
    assert " ".join(counts_of(text, input="tokens")) == "ice-cap ( x )"
    like = counts_of(text, input="tokens", tokens_like=treebank)
    assert " ".join(like) == "ice-cap -LRB- x -RRB-"


def test_processes_tokenise_as_one_does(monkeypatch):
    monkeypatch.setattr(corpus_text, "CHARACTERS_WORTH_PROCESSES", 0)
    blocks = [f"Owl {n} doesn't hunt. It sleeps." for n in range(12)]
    one, two = (list(corpus_text.tokenise(iter(blocks), TokenHabits(), jobs)) for jobs in (1, 2))
    assert one == two
    assert two[11] == "Owl 11 does n't hunt .\nIt sleeps .\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no words"),
        (" \n\n", "no words"),
        ("a b c a", r"no word occurs 3 times \(the commonest: 2\).*`min_count`"),
        ("a\nb\n" * 5, "no sentence has two words"),
    ],
)
def test_text_with_nothing_to_learn_is_refused(tmp_path, text, cause):
    (tmp_path / "text.txt").write_text(text)
    with pytest.raises(SynparseError, match=cause):
        train_vectors(tmp_path / "text.txt", input="tokens")


@pytest.mark.parametrize("boundaries", [False, True])
def test_pair_counts_equal_a_plain_count(monkeypatch, boundaries):
    monkeypatch.setattr(cooccurrence, "CHUNK_TOKENS", 37)
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(list("abcdef"), random.integers(1, 7))) for _ in range(60)]
    corpus = encode_corpus(["\n".join(lines)], 1)
    positions = [Position(1), Position(-2, 0.5), Position(3, 0.25, corpus.size)]
    expected = np.zeros((corpus.size, 2 * corpus.size))
    for line in lines:
        ids = [corpus.words.index(word) for word in line.split()]
        ids = [corpus.boundary, *ids, corpus.boundary] if boundaries else ids
        for offset, weight, first_column in positions:
            for at in range(max(0, -offset), len(ids) - max(0, offset)):
                expected[ids[at], first_column + ids[at + offset]] += weight
    pairs = count_pairs(corpus.tokens, corpus.size, positions, boundaries=boundaries)
    found = np.zeros_like(expected)
    found[np.repeat(np.arange(corpus.size), np.diff(pairs.starts)), pairs.columns] = pairs.counts
    assert np.array_equal(found, expected)
    assert len(pairs.counts) == np.count_nonzero(expected)
    assert np.array_equal(pairs.row_totals(), expected.sum(axis=1))
