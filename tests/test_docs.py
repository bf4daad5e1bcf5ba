"""Each shell and Python example in the README and the docs runs, and each link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

import synparse
from synparse.cli import COMMANDS
from synparse.cli.app import build_app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUN_BY_CI = ("make ", "pip install ", "synparse demo")


@pytest.fixture(scope="module")
def files(sample, model_path, tmp_path_factory):
    """The files that the examples speak of."""
    folder = tmp_path_factory.mktemp("docs")
    for name in ("train.mrg", "dev.mrg", "text.txt"):
        shutil.copy(sample / name, folder)
    shutil.copy(model_path, folder / "parser.model")
    vectors = synparse.train_embeddings(sample / "text.txt", dim=20)
    synparse.save_vectors(vectors, folder / "words.vec")
    words = (tree.leaves() for tree in synparse.read_trees(sample / "dev.mrg"))
    synparse.write_trees(synparse.Parser.load(model_path).parse_sents(words), folder / "dev.parsed")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
        elif language == "toml" and code.startswith("# "):
            Path(code.split()[1]).write_text(code, "utf-8")
        elif language == "sh":
            script = "\n".join(x for x in code.splitlines() if not x.startswith(RUN_BY_CI))
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True)
            assert done.returncode == 0, f"{code}\n{done.stderr.decode()}"


@cache
def flags_of(program, name):
    if program == "python":
        command = [sys.executable, ROOT / name, "--help"]
        usage = subprocess.check_output(command, text=True).split("\n\n")[0]
        return set(re.findall(r"--[\w-]+", usage))
    command = get_command(build_app([name])).commands[name]
    return {flag for each in command.params for flag in each.opts + each.secondary_opts}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_need_real_data_use_options_that_exist(page):
    for line in re.findall(r"^(?:python \w+/|synparse )\S.*", page.read_text("utf-8"), re.M):
        program, name, *rest = line.split(" | ")[0].split()
        used = {word.split("=")[0] for word in rest if word.startswith("--")} - {"--help"}
        if used and (program == "python" or name in COMMANDS):
            assert used <= flags_of(program, name), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / path if path else page).read_text("utf-8", "replace")  # or a picture
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]
