import string
from pathlib import Path
from types import SimpleNamespace

import pytest

import synparse
from synparse.cli import main


@pytest.fixture
def cli(capsys):
    """Run a command in this process; the result has `status`, `out` and `err`."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def sample():
    """The folder of the bundled sample."""
    return Path(synparse.__file__).parent / "sample"


@pytest.fixture(scope="session")
def model_path(sample, tmp_path_factory):
    """A small model of two grammars, trained on the sample."""
    path = tmp_path_factory.mktemp("model") / "parser.model"
    synparse.train_parser(sample / "train.mrg", splits=3, grammars=2).save(path)
    return path


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny BERT with random weights, which reads letters, 32 at most."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    letters = list(string.ascii_lowercase + string.punctuation)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 34}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=3, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
