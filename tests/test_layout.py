"""The order of the packages and their rooms, their names, and what starting up may load."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import synparse
from synparse.cli import COMMANDS
from synparse.cli.flags import _KEYWORD

ROOT = Path(__file__).parent.parent
# Within each folder, a room imports only from those before it.
ROOMS = {
    ".": "treebanks embeddings parsing_ext experiments synparse",
    "treebanks": "support kernels trees text vectors formats output evalb data",
    "embeddings": "corpus files methods measures",
    "parsing_ext": "storage grammar forests lexicon gaps spans annotation inference training api",
    "experiments": "spec running tasks designs report",
    "synparse": "spacy cli",
}
LONG_LISTS = {"synparse/cli", "embeddings/methods"}
MODULES = sorted(
    file.relative_to(ROOT)
    for package in ROOMS["."].split()
    for pattern in ("*.py", "*.pyi")
    for file in (ROOT / package).rglob(pattern)
)
FOLDERS = sorted({folder for module in MODULES for folder in module.parents})
LIBRARY = [module for module in MODULES if not module.is_relative_to("synparse/cli")]


@cache
def nodes(module):
    return list(ast.walk(ast.parse((ROOT / module).read_text("utf-8"))))


def imports(module):
    """Our modules that it imports anywhere: in a function or under TYPE_CHECKING too."""
    for node in nodes(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{module} has a relative import"
            for alias in node.names:
                named = Path(*getattr(node, "module", "").split("."), *alias.name.split("."))
                homes = (named, named.parent) if isinstance(node, ast.ImportFrom) else (named,)
                files = (f for h in homes for f in (Path(f"{h}.py"), h / "__init__.py"))
                if found := next((file for file in files if file in MODULES), None):
                    yield found


def needs_within(folder):
    """For each module or subfolder, the others of the folder that it imports, with an example."""
    needs = defaultdict(dict)
    for module in (each for each in MODULES if each.is_relative_to(folder)):
        for other in (each for each in imports(module) if each.is_relative_to(folder)):
            user, used = (Path(each.relative_to(folder).parts[0]).stem for each in (module, other))
            if user != used:
                needs[user][used] = f"{module} imports {other}"
    return needs


@pytest.mark.parametrize("folder", FOLDERS, ids=str)
def test_nothing_in_a_folder_imports_in_a_circle(folder):
    TopologicalSorter(needs_within(folder)).prepare()


@pytest.mark.parametrize("folder", ROOMS)
def test_a_room_imports_only_from_those_before_it(folder):
    rooms, needs = ROOMS[folder].split(), needs_within(Path(folder))
    assert set(rooms) >= {each.name for each in FOLDERS[1:] if each.parent == Path(folder)}
    assert set(rooms) <= {each.stem for each in FOLDERS + MODULES if each.parent == Path(folder)}
    for place, room in enumerate(rooms):
        reached = {room}
        for _ in needs:  # through the modules that stand beside the rooms, too
            reached |= {used for user in reached for used in needs.get(user, ())}
        later = [name for name in rooms[place + 1 :] if name in reached]
        assert not later, [needs[room].get(name, f"{room} reaches {name}") for name in later]


def test_no_folder_has_more_than_14_modules():
    for folder in (each for each in FOLDERS if each.as_posix() not in LONG_LISTS):
        assert sum(m.parent == folder and m.stem != "__init__" for m in MODULES) <= 14, folder


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for module in MODULES:
        for node in nodes(module):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(module))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def library_strings():
    """Each string outside the command line, but for docstrings."""
    for module in LIBRARY:
        docstrings = {node.value for node in nodes(module) if isinstance(node, ast.Expr)}
        for node in set(nodes(module)) - docstrings:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield f"{module}:{node.lineno}", node.value


def test_only_the_command_line_prints_and_names_flags():
    assert [place for place, text in library_strings() if re.search(r"\B--[a-z]", text)] == []
    printing = {m for m in LIBRARY for node in nodes(m) if getattr(node, "id", "") == "print"}
    assert printing == {Path("treebanks/support/progress.py")}  # the log's handler


def test_a_keyword_in_a_message_is_a_parameter_or_a_field():
    every = [node for module in LIBRARY for node in nodes(module)]
    known = {node.arg for node in every if isinstance(node, ast.arg)}
    known |= {getattr(node.target, "id", "") for node in every if isinstance(node, ast.AnnAssign)}
    for place, text in library_strings():
        assert {keyword[1] for keyword in _KEYWORD.finditer(text)} <= known, place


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
