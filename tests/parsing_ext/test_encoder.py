"""A pretrained encoder: the tiny one of `conftest.py`, so that nothing is downloaded."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import numpy as np
import pytest

import synparse
from parsing_ext.spans.pieces import WordPieces, _write_out
from treebanks.support.errors import SynparseError

SENTENCE = "the survey of the river banks was finished before the rain came"
LONG = SENTENCE.split() * 4


def train(trees, encoder, epochs=2, **options):
    with mock.patch("parsing_ext.spans.training.train.default_epochs", return_value=epochs):
        return synparse.train_parser(trees, encoder=encoder, splits=1, **options)


@pytest.fixture(scope="module")
def pretrained(encoder):
    from parsing_ext.spans.training.pretrained import Pretrained

    return Pretrained(str(encoder), None).eval()


@pytest.fixture(scope="module")
def model_file(trees, encoder, vectors, tmp_path_factory):
    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("gone") / "bert")
    parser = train(trees[:40], folder, embeddings=vectors, encoder_layers=2)
    parser.save(path := folder.parent / "model")
    shutil.rmtree(folder)
    return path


def test_the_encoder_reads_text_as_people_write_it():
    spelled = "`` He did n't -LRB- ever -RRB- pay $ 3\\/4 , Kim 's co - op said . ''"
    text, starts, ends = _write_out(spelled.split())
    assert text == "\"He didn't (ever) pay $3/4, Kim's co-op said.\""
    assert [text[starts[word] : ends[word]] for word in (3, 4, 5)] == ["n't", "(", "ever"]


@pytest.mark.parametrize("longest", [6, 7, 11, 32, 500])
def test_windows_fit_and_count_each_piece_of_a_word_once(pretrained, longest):
    windows = list(WordPieces(pretrained.pieces.tokenizer, longest).windows(LONG))
    assert all(len(window.ids) <= longest for window in windows)
    (whole,) = WordPieces(pretrained.pieces.tokenizer, 500).windows(LONG)
    assert sum(pooling @ ids for ids, pooling in windows) == pytest.approx(
        whole.pooling @ whole.ids
    )
    assert whole.pooling.sum(1) == pytest.approx(1)


def test_a_users_special_token_is_text(pretrained):
    (window,) = pretrained.pieces.windows(["[SEP]"])
    assert len(window.ids) == len("[SEP]") + 2


def test_int8_gives_the_states_that_training_saw_in_a_padded_batch(pretrained):
    sentences, transformer = [["owls", "\u200b", "hunt"], LONG], pretrained.export()
    batch = pretrained.read(sentences).detach().numpy()
    for column, words in enumerate(sentences):
        assert transformer.states(words) == pytest.approx(batch[: len(words), column], abs=0.1)
    assert not batch[1, 0].any() and np.abs(batch[0, 0]).max() > 0.5


def test_the_model_file_parses_alone_with_no_torch(model_file):
    script = (
        "import sys, synparse;"
        "print(*synparse.Parser.load(sys.argv[1]).parse('Owls hunt.').leaves(), end='');"
        "print(*sys.modules.keys() & {'torch', 'transformers', 'onnx', 'huggingface_hub'})"
    )
    found = subprocess.check_output([sys.executable, "-c", script, model_file], text=True)
    assert found == "Owls hunt .\n"


@pytest.mark.parametrize("words", [LONG, ["\u200b"] * 3, ["a", "\u200b"], ["\ud800", "x" * 500]])
def test_long_sentences_and_words_with_no_piece_are_parsed(model_file, words):
    tree = synparse.Parser.load(model_file).parse(words)
    assert tree.leaves() == words and not tree.fallback


def test_a_tree_does_not_depend_on_its_neighbours(model_file, dev):
    parser, sentences = synparse.Parser.load(model_file), [tree.words() for tree in dev[:12]]
    together = [(tree, tree.score) for tree in parser.parse_sents(sentences, jobs=2)]
    assert together == [(tree, tree.score) for tree in map(parser.parse, sentences)]
    scores = [tree.score for tree in parser.parse_all(sentences[0], 5)]
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)


def test_tuning_changes_the_encoder_and_a_seed_gives_the_same_model(trees, encoder, pretrained):
    first, second = (train(trees[:10], encoder, tune_encoder=True) for _ in range(2))
    assert first.__getstate__() == second.__getstate__()
    graphs = first.model.scorer.fields(), pretrained.export().fields()
    assert not np.array_equal(*(fields["transformer"] for fields in graphs))


def test_a_checkpoint_is_refused_once_the_folder_has_other_weights(trees, encoder, tmp_path):
    from transformers import BertConfig, BertModel

    folder = shutil.copytree(encoder, tmp_path / "bert")
    options = {"checkpoint": tmp_path / "c", "resume": True, "tune_encoder": True}
    first, again = (train(trees[:5], folder, **options) for _ in range(2))
    assert first.__getstate__() == again.__getstate__()
    BertModel(BertConfig.from_pretrained(folder)).save_pretrained(folder)
    with pytest.raises(SynparseError, match="other trees"):
        train(trees[:5], folder, **options)


def refusal(encoder, **options):
    """The treebank does not exist, so the encoder is checked before it is read."""
    with pytest.raises(SynparseError) as caught:
        synparse.train_parser("no such treebank", encoder=encoder, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("config", "removed", "cause"),
    [
        ({"model_type": "gpt2"}, None, "gpt2 model is not a BERT-like"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}, None, "does not load"),
        ({"num_hidden_layers": 4}, None, "its weights lack"),
        ({}, "model.safetensors", "a pickle is not loaded"),
        ({}, "config.json", "no config.json"),
        ({}, "vocab.txt", "the encoder"),
    ],
)
def test_a_folder_that_will_not_do_is_refused(encoder, tmp_path, config, removed, cause):
    folder = shutil.copytree(encoder, tmp_path / "bert")
    (folder / "pytorch_model.bin").write_bytes(b"never read")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | config))
    if removed:
        (folder / removed).unlink()
    assert cause in refusal(folder) and not (tmp_path / "ran").exists()


def test_wrong_options_and_a_missing_extra_are_named(encoder, monkeypatch):
    assert "it has 3" in refusal(encoder, encoder_layers=4)
    assert "need an `encoder`" in refusal(None, tune_encoder=True)
    assert "neither a folder nor" in refusal("./no/such/folder")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "synparse[neural]" in refusal(encoder)


@pytest.mark.usefixtures("encoder")
def test_an_unknown_name_and_a_missing_network_are_told_apart(monkeypatch, tmp_path):
    from huggingface_hub import snapshot_download

    class Missing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    def use(port):
        hub = {"endpoint": f"http://127.0.0.1:{port}", "cache_dir": tmp_path}
        monkeypatch.setattr(
            "parsing_ext.spans.training.pretrained.snapshot_download",
            lambda name, **options: snapshot_download(name, **options, **hub),
        )

    with HTTPServer(("127.0.0.1", 0), Missing) as server, socket.socket() as deaf:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        use(server.server_port)
        assert "neither a folder nor" in refusal("nobody/nothing")
        server.shutdown()
        deaf.bind(("127.0.0.1", 0))
        use(deaf.getsockname()[1])
        assert "cannot be reached" in refusal("nobody/nothing")
