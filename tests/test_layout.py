"""The order of the packages, and what starting up may load."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import synparse
from synparse.cli import COMMANDS

ROOT = Path(__file__).parent.parent
LAYERS = ["treebanks", "embeddings", "parsing_ext", "experiments", "synparse"]


@pytest.mark.parametrize("package", LAYERS)
def test_a_package_imports_only_those_before_it(package):
    later = set(LAYERS[LAYERS.index(package) + 1 :])
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert not later & {name.split(".")[0] for name in names}, file


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "synparse", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "numba", "scipy", "nltk"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(cli, command):
    assert f"synparse {command}" in " ".join(cli(command, "--help").out.split("Example")[1].split())


def test_every_public_name_loads():
    assert all(callable(getattr(synparse, name)) for name in synparse.__all__)
