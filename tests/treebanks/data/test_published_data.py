"""Checks on real treebanks, run when SYNPARSE_DATA names the folder that holds them."""

import os
from pathlib import Path

import pytest

import synparse
from treebanks.formats.read_trees import read_trees

DATA = Path(os.environ.get("SYNPARSE_DATA", ""))
pytestmark = pytest.mark.skipif("SYNPARSE_DATA" not in os.environ, reason="needs SYNPARSE_DATA")


@pytest.mark.parametrize(
    ("name", "trees"),
    [("craft", 27_360), ("wsj-sample", 3_914), ("sequoia", 3_099), ("masc", 31_990)],
)
def test_treebanks_are_read_as_they_are(name, trees):
    assert sum(1 for _ in read_trees(DATA / "treebanks" / name)) == trees


@pytest.mark.parametrize(
    ("pair", "parameters", "expected"),
    [
        ("sample", "sample", "sample"),
        ("wsj-dev", "COLLINS", "wsj-dev.COLLINS"),
        ("wsj-dev", "new", "wsj-dev.new"),
    ],
)
def test_reports(pair, parameters, expected):
    paths = [DATA / "evalb" / name for name in (f"{pair}.gld", f"{pair}.tst", f"{parameters}.prm")]
    report = synparse.evalb_report(*paths)
    assert report.text.encode() == (DATA / "evalb" / f"{expected}.expected").read_bytes()


@pytest.mark.parametrize("gold", ["evalb/wsj-dev.gld", "treebanks/wsj-sample/dev.mrg"])
def test_the_default_score(gold):
    assert round(synparse.evalb(DATA / gold, DATA / "evalb/wsj-dev.tst").f1, 2) == 70.94
