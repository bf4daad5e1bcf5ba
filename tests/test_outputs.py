"""No output replaces an input or anything protected, and each is what its name says."""

import gzip
import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import synparse
from treebanks.support.files import list_files, write_text

QUICK = ["--splits", "1", "--grammars", "1", "--limit", "20"]
VECTORS = synparse.WordVectors(["elk", "owl"], np.eye(2), [3, 2])


@pytest.fixture(autouse=True)
def here(sample, model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample / "dev.mrg", "trees.mrg")
    shutil.copy(model_path, "p.model")
    Path("text.txt").write_text("The elk saw the owl.\n" * 5)
    synparse.save_vectors(VECTORS, "v.vec")


def shell(line):
    script = f'synparse() {{ "{sys.executable}" -m synparse "$@"; }}; {line}'
    return subprocess.run(["bash", "-o", "pipefail", "-c", script], capture_output=True, text=True)


def snapshot():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.fixture
def refused(cli, monkeypatch):
    """The command fails in one line, before it reads a tree or a text, and changes nothing."""

    def check(line, cause):
        for reader in ("read_trees.read_treebank", "read_sentences.read_sentences"):
            monkeypatch.setattr(f"treebanks.formats.{reader}", None)
        monkeypatch.setattr("parsing_ext.api.train.read_treebank", None)
        monkeypatch.setattr("embeddings.training.train_vectors", None)
        before, done = snapshot(), cli(*line.split())
        assert done.status == 1 and cause in done.err and done.err.count("\n") == 1, done.err
        assert snapshot() == before

    import parsing_ext.api.train  # noqa: F401  (so that it gets the real reader back)

    return check


@pytest.mark.parametrize("command", ["parse", "train -", "embed -"])
def test_standard_input_is_an_input(refused, monkeypatch, command):
    with Path("text.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        refused(f"{command} --output text.txt", "would replace an input")


@pytest.mark.parametrize(
    "line",
    [
        "parse text.txt >> text.txt",
        "evalb trees.mrg text.txt >> trees.mrg",
        "evalb trees.mrg text.txt >> text.txt",
        "inspect p.model >> p.model",
        "sync-score v.vec --tags trees.mrg >> trees.mrg",
        "neighbours v.vec elk >> v.vec",
        "study text.txt --show >> text.txt",
    ],
)
def test_standard_output_is_an_output(line):
    before, done = snapshot(), shell(f"synparse {line}")
    assert done.returncode == 1 and "standard output" in done.stderr and snapshot() == before


def test_an_open_descriptor_is_appended_to():
    Path("log").write_text("first\n")
    done = shell(
        "synparse parse text.txt --model p.model --output /dev/stdout >> log;"
        "{ synparse embed text.txt --method rand --output /dev/fd/3; echo last >&3; } 3>> log"
    )
    lines = Path("log").read_text().splitlines()
    assert done.returncode == 0 and (lines[0], lines[-1]) == ("first", "last")
    assert all("elk" in line for line in lines[1:6]) and lines[7].split()[0].isalpha()


WRITERS = ["parse text.txt", "train trees.mrg", "embed text.txt", "plot v.vec --tags trees.mrg"]


@pytest.mark.parametrize("command", WRITERS)
def test_what_is_read_only_is_refused_even_to_root(refused, command):
    Path("kept.svg").write_text("kept")
    Path("kept.svg").chmod(0o444)
    refused(f"{command} --output kept.svg", "read-only")
    Path("locked").mkdir(0o555)
    refused(f"{command} --output locked/new.svg", "read-only")
    Path("link.svg").symlink_to("locked/new.svg")
    refused(f"{command} --output link.svg", "read-only")


def test_the_librarys_writers_have_the_same_guard():
    with pytest.raises(synparse.SynparseError, match="replace an input"):
        synparse.save_vectors("v.vec", "v.vec")
    with pytest.raises(synparse.SynparseError, match="replace an input"):
        synparse.train_parser(["trees.mrg"], checkpoint="trees.mrg")
    with pytest.raises(synparse.SynparseError, match="not a synparse checkpoint"):
        synparse.train_parser("trees.mrg", checkpoint="p.model")
    Path("text.txt").chmod(0o444)
    for write in (
        synparse.Parser.load("p.model").save,
        lambda path: synparse.write_trees([], path),
        lambda path: synparse.save_vectors(VECTORS, path),
    ):
        with pytest.raises(synparse.SynparseError, match="read-only"):
            write("text.txt")


def test_the_file_beside_the_vectors_is_kept(refused):
    refused("train trees.mrg --embeddings v.vec --output v.vec.synparse.npz", "beside word vectors")
    refused("embed text.txt --output v.vec.synparse.npz", "beside word vectors")
    shutil.copy("text.txt", "w.synparse.npz")
    refused("embed w.synparse.npz --output w", "would replace an input")
    Path("v.vec.synparse.npz").chmod(0o444)
    refused("embed text.txt --output v.vec", "read-only")


def test_a_checkpoint_replaces_only_a_checkpoint(refused):
    shutil.copy("trees.mrg", "m.checkpoint")
    refused("train m.checkpoint --output m", "would replace an input")
    refused("train trees.mrg --dev m.checkpoint --output m", "would replace an input")
    refused("train trees.mrg --output m", "not a synparse checkpoint")


def test_an_output_with_no_room_for_its_checkpoint_is_refused(refused):
    Path("m.checkpoint").mkdir()
    refused("train trees.mrg --output m", "is a folder")
    refused(f"train trees.mrg --output {'m' * 250}", "too long")
    refused("train trees.mrg --output /dev/null --resume", "--resume needs a file")


def test_bad_settings_are_refused_before_the_trees_are_read(refused):
    refused("train trees.mrg --output m --lexicon pooled", "needs --embeddings")
    refused("train trees.mrg --output m --splits 40", "--splits")
    refused("train trees.mrg --output - --folds 2", "standard output")


def test_a_model_goes_to_a_compressed_file_or_a_stream(cli):
    before = set(snapshot())
    names = ["m", "m.gz", "m.xz", "é" * 120]
    for name in [*names, os.devnull]:
        assert cli("train", "trees.mrg", *QUICK, "--output", name).status == 0
    assert set(snapshot()) - before == set(map(Path, names))
    assert gzip.decompress(Path("m.gz").read_bytes()) == Path("m").read_bytes()
    done = shell(
        f"synparse train trees.mrg {' '.join(QUICK)} --output - | synparse parse text.txt --model -"
    )
    assert done.returncode == 0 and not Path("-").exists()
    assert {cli("parse", "text.txt", "--model", name).out for name in names} == {done.stdout}


def test_vectors_go_to_standard_output(cli):
    before = snapshot()
    printed = cli("embed", "text.txt", "--method", "rand", "--output", "-").out
    assert snapshot() == before
    cli("embed", "text.txt", "--method", "rand", "--output", "w.vec")
    assert printed == Path("w.vec").read_text()


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_rewritten_vectors_and_their_side_file_keep_the_mode(mode):
    Path("v.vec").chmod(mode)
    Path("v.vec.synparse.npz").unlink()
    synparse.save_vectors(VECTORS, "v.vec")
    assert [stat.S_IMODE(file.stat().st_mode) for file in Path().glob("v.*")] == [mode, mode]


def test_ctrl_c_between_the_two_files_of_vectors_leaves_a_pair(monkeypatch):
    def replace_and_interrupt(draft, target):
        monkeypatch.setattr(Path, "replace", replace)
        replace(draft, target)
        raise KeyboardInterrupt

    replace, before = Path.replace, set(snapshot())
    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        synparse.save_vectors(synparse.WordVectors(["yak"], np.ones((1, 2)), [7]), "v.vec")
    assert list(synparse.load_vectors("v.vec").counts) == [7] and set(snapshot()) == before


def test_an_unfinished_output_has_no_name_that_a_kill_could_leave():
    before = snapshot()
    with write_text("new.txt") as stream:
        stream.write("word " * 100_000)
        assert snapshot() == before


def test_the_outputs_name_gives_the_format(cli):
    def parsed(name, *options):
        assert (
            cli("parse", "text.txt", "--model", "p.model", "--output", name, *options).status == 0
        )
        return Path(name).read_bytes()

    assert b"<svg" in parsed("o.SVG")
    assert json.loads(gzip.decompress(parsed("o.jsonl.gz")).splitlines()[0])["tokens"][1] == "elk"
    assert parsed("o.svg", "--format", "ptb") == parsed("o.txt")


def test_a_name_that_no_format_fits_is_refused(refused):
    refused("parse text.txt --output tree.png", "no format writes .png")


@pytest.mark.parametrize(
    "line",
    [
        "parse text.txt --model p.model",
        "parse text.txt --model p.model --output /dev/stdout",
        "embed text.txt --method rand --dim 4000 --output -",
        "data list",
        "--help",
    ],
)
def test_a_closed_pipe_is_no_failure(line):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "synparse", *line.split()]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 0 and "pipe" not in done.stderr.lower()


def test_a_model_is_written_though_nobody_reads_the_notes():
    done = shell(f"synparse train trees.mrg {' '.join(QUICK)} --folds 2 --output m 2>&1 | true")
    assert done.returncode == 0 and synparse.Parser.load("m")


def test_linked_folders_are_read_and_each_file_once(caplog):
    for name in ("bank/z/own.mrg", "far/b.mrg", "far/deep/c.mrg", "far/.hidden/d.mrg"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("(S (NN elk))")
    links = {"bank/a": "z", "bank/far": "../far", "bank/far2": "../far", "bank/up": ".."}
    links |= {"far/back": "../bank", "bank/b.mrg": "z/own.mrg", "bank/knot": "knot"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    expected = ["bank/far/b.mrg", "bank/far/deep/c.mrg", "bank/z/own.mrg"]
    assert list_files("bank") == list_files(["bank", "far"]) == list(map(Path, expected))
    assert len(list(synparse.read_trees("bank"))) == 3
    assert "knot is a link that leads nowhere" in caplog.text


def test_a_file_behind_a_linked_folder_is_an_input(refused):
    Path("far").mkdir()
    Path("bank").mkdir()
    shutil.copy("trees.mrg", "far")
    Path("bank/link").symlink_to("../far")
    refused("train bank --output far/trees.mrg", "would replace an input")
