import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import synparse

TINY = """
treebanks.main = { train = "train.mrg", dev = "dev.mrg", test = "dev.mrg" }
parsers.baseline = { lexicon = "counts", grammars = 1, splits = 1 }

[[experiments]]
kind = "parsing"
treebank = "main"
baseline = "baseline"
parsers = "baseline"
sizes = 40
seeds = [1, 2, 3]
sentences = 20
"""


def copy_sample(sample, folder):
    for name in ("train.mrg", "dev.mrg", "text.txt"):
        shutil.copy(sample / name, folder)


@pytest.fixture
def tiny(sample, tmp_path):
    """A spec of three models, each scored once, beside its data."""
    copy_sample(sample, tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"


@pytest.fixture(scope="session")
def small(sample, tmp_path_factory):
    """The finished study of `sample.toml`."""
    folder = tmp_path_factory.mktemp("study")
    copy_sample(sample, folder)
    (folder / "benchmarks").mkdir()
    (folder / "benchmarks/men.csv").write_text("day,night,5\nwater,river,8\nyear,water,1\n")
    spec = Path(shutil.copy(Path(__file__).with_name("sample.toml"), folder))
    study = synparse.run_study(spec, folder / "out", jobs=1)
    return SimpleNamespace(spec=spec, output=folder / "out", study=study, rows=study.rows)
