"""Damaged files end in a result or in our own error. FUZZ_CASES sets how many are tried."""

import io
import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

import synparse
from synparse import Parser, SynparseError

CASES = int(os.environ.get("FUZZ_CASES", "100"))
TESTS = Path(__file__).parent
EVALB = TESTS / "treebanks" / "evalb" / "evalb_files"
PIECES = [b"(", b")", b" ", b"\n", b"\r", b"\0", b"\xff", b"-", b"=", b"#", b"9" * 5000, b"()"]
PIECES += [b"(ROOT ", b"(-NONE- *)", b"\xc2\xa0", b"*x*", b"<", b"CUTOFF_LEN -", b"EQ_LABEL "]
VALUES = [None, True, -1, 0, 3, 10**30, 0.5, float("nan"), "", "x", [], [[]], [0], ["x"], {}]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 5)):
        start = rng.randrange(len(content) + 1)
        content[start : start + rng.choice([0, 0, 1, 3, 40])] = rng.choice([b"", *PIECES])
    return bytes(content)


def damaged_json(value, rng):
    if not isinstance(value, list | dict) or not value or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del value[key]
    else:
        value[key] = damaged_json(value[key], rng)
    return value


def damaged_member(name, content, rng):
    if name.endswith(".json"):
        return json.dumps(damaged_json(json.loads(content), rng))
    array = np.load(io.BytesIO(content))
    if array.size and rng.random() < 0.8:
        raw = array.reshape(-1).view(np.uint8)
        for _ in range(rng.choice([1, 3, 50])):
            raw[rng.randrange(len(raw))] = rng.choice([0, 1, 2, 64, 126, 255])
    else:
        array = rng.choice([array[1:], array.T, array * 0, array[::-1], array[:0]])
    np.save(saved := io.BytesIO(), array)
    return saved.getvalue()


def refusals(attempt):
    refused = 0
    for case in range(CASES):
        try:
            attempt(random.Random(case))
        except SynparseError:
            refused += 1
        except Exception as error:
            raise AssertionError(f"case {case}") from error
    return refused


def test_treebanks(tmp_path):
    def attempt(rng):
        (tmp_path / "bad").write_bytes(damaged((EVALB / "gold.mrg").read_bytes(), rng))
        trees = list(synparse.read_trees(tmp_path / "bad", skip_invalid=rng.random() < 0.5))
        synparse.write_trees(trees, tmp_path / "again")
        assert not trees or list(synparse.read_trees(tmp_path / "again")) == trees

    assert 0 < refusals(attempt) < CASES


def test_parameter_files_and_the_trees_of_a_report(tmp_path):
    def attempt(rng):
        files = [EVALB / name for name in ("gold.mrg", "test.mrg", "rules.prm")]
        place = rng.choice([0, 1, 2, 2])
        (tmp_path / "bad").write_bytes(damaged(files[place].read_bytes(), rng))
        files[place] = tmp_path / "bad"
        assert synparse.evalb_report(*files, spmrl=rng.random() < 0.5).text

    assert 0 < refusals(attempt) < CASES


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # absurd weights overflow
def test_models(tmp_path):
    with zipfile.ZipFile(TESTS / "stored" / "format-1.model") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def attempt(rng):
        victim = rng.choice(["header.json", rng.choice(list(members))])
        with zipfile.ZipFile(tmp_path / "bad", "w") as archive:
            for name, content in members.items():
                archive.writestr(
                    name, damaged_member(name, content, rng) if name == victim else content
                )
        parser = Parser.load(tmp_path / "bad")
        assert parser.parse_all("We didn't see the “odd-looking” boat.", 2)[0].leaves()
        assert parser.inspect()

    assert 0 < refusals(attempt) < CASES
