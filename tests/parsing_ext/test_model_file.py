import io
import json
import zipfile

import numpy as np
import pytest

import synparse
from synparse import Parser, SynparseError


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def with_array(source, target, member, change):
    def edit(name, content):
        if name != member:
            return content
        saved = io.BytesIO()
        np.save(saved, change(np.load(io.BytesIO(content))))
        return saved.getvalue()

    return rewritten(source, target, edit)


@pytest.mark.parametrize(
    "settings",
    [
        {"lexicon": "learned", "grammars": 2, "splits": 3},
        {"lexicon": "counts", "oov": "nearest"},
        {"lexicon": "pooled", "oov": "nearest"},
        {"lexicon": "featured", "features": ["identity", "morphology", "embedding"]},
    ],
)
def test_a_saved_model_parses_as_before(trees, dev, vectors, tmp_path, settings):
    def parses(parser):
        return [(tree, tree.score) for tree in parser.parse_sents(t.words() for t in dev)]

    parser = synparse.train_parser(trees, embeddings=vectors, **settings)
    parser.save(tmp_path / "model")
    assert parses(Parser.load(tmp_path / "model")) == parses(parser)


def test_what_is_no_model_is_named(cli, model_path, tmp_path):
    whole = model_path.read_bytes()
    for content, cause in [
        (b"", "empty"),
        (whole[: len(whole) // 2], "damaged or cut off"),
        (b"2 2\nowl 0 1\nelk 1 0\n", "not a synparse model"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        result = cli("inspect", tmp_path / "bad")
        assert result.status == 1 and cause in result.err and str(tmp_path / "bad") in result.err


def test_a_newer_format_is_refused(model_path, tmp_path):
    def newer(name, content):
        return (
            json.dumps(json.loads(content) | {"format": 99}) if name == "header.json" else content
        )

    with pytest.raises(SynparseError, match=r"format is 99.*upgrade"):
        Parser.load(rewritten(model_path, tmp_path / "new", newer))


@pytest.mark.parametrize(
    "member", ["rules", "entry_keys", "sparse_keys", "0/pairs", "1/starts", "projection/sizes"]
)
def test_indices_out_of_range_are_refused(model_path, tmp_path, member):
    def spoil(array):
        array.flat[-1] = np.iinfo(array.dtype).max
        return array

    with pytest.raises(SynparseError, match="damaged"):
        Parser.load(with_array(model_path, tmp_path / "bad", f"{member}.npy", spoil))


def test_any_array_of_another_shape_or_a_pickle_is_refused(model_path, tmp_path):
    members = [name for name in zipfile.ZipFile(model_path).namelist() if name.endswith(".npy")]
    for member in set(members) - {"bucket_edges.npy", "vector_projection.npy"}:  # these are empty
        for change in (lambda array: array[:-1], lambda array: array.astype(object)):
            with pytest.raises(SynparseError, match="damaged"):
                Parser.load(with_array(model_path, tmp_path / "bad", member, change))
