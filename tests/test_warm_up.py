"""After `synparse warm-up`, parsing compiles nothing, even where nothing can be written."""

import os
import subprocess
import sys

import pytest

# Root may write anywhere, so the script itself refuses to.
READ_ONLY = """
import errno, os, sys

def refuse(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if event == "os.mkdir" or (writes and arguments[0] != os.devnull):
        raise OSError(errno.EROFS, "Read-only file system")

sys.addaudithook(refuse)
"""
EVERY_OPTION = """
from itertools import product
from numba.core import event
from parsing_ext.api.parser import Parser, analyse
from parsing_ext.inference.engine import Options
from treebanks.formats.read_trees import read_trees
from treebanks.text.sentence import Sentence

with event.install_recorder("numba:compile") as compiled:
    parser = Parser.load()
    sentences = [Sentence.from_tokens(each) for each in parser.tokeniser.sentences("OWLS. Do zqx?")]
    for tree in list(read_trees(sys.argv[1]))[:8]:
        words, tags = zip(*tree.tagged())
        sentences += [Sentence(words), Sentence(words[::-1]), Sentence(words, tags=tags)]
    sentences.append(Sentence(["and"] * 401))
    labels = "plain" if parser.model.annotator is None else "full"
    for k, fast, decoder in product((1, 3), (False, True), ("brackets", "max-rule")):
        options = Options(k, fast, decoder, labels, empties=labels == "full", heads=True)
        assert all(parse.tree for parse in analyse(parser, sentences, options, 2))
print({each.data["dispatcher"].py_func.__name__ for _, each in compiled.buffer})
"""


def run(cache, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-B", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def test_no_option_compiles_anything_afterwards(sample, tmp_path):
    warming = run(tmp_path, "-m", "synparse", "warm-up")
    assert warming.returncode == 0 and f"under {tmp_path}" in warming.stderr
    parsing = run(tmp_path, "-c", READ_ONLY + EVERY_OPTION, sample / "dev.mrg")
    assert parsing.stdout == "set()\n", parsing.stderr


@pytest.mark.parametrize("folder", ["cache", ""], ids=["named", "beside the source"])
def test_a_read_only_cache_is_read_and_a_kernel_that_is_not_kept_is_noted(tmp_path, folder):
    (tmp_path / "module.py").write_text(
        "from treebanks.kernels.cache import folders\nfrom treebanks.kernels.jit import kernel\n"
        "@kernel\ndef f(x): return 2 * x\n"
        "def main(): print(f(21), bool(f.stats.cache_misses), None in folders.values())"
    )
    cache = folder and tmp_path / folder
    script = f"import sys; sys.path.append({str(tmp_path)!r}); import module; module.main()"
    assert run(cache, "-c", READ_ONLY + script).stdout == "42 True True\n"
    assert run(cache, "-c", script).stdout == "42 True False\n"
    assert run(cache, "-c", READ_ONLY + script).stdout == "42 False False\n"


def test_it_fails_if_the_code_cannot_be_stored(cli, model_path, monkeypatch):
    monkeypatch.setattr("treebanks.kernels.cache.folders", {"a kernel": None})
    result = cli("warm-up", "--model", model_path)
    assert result.status == 1 and "NUMBA_CACHE_DIR" in result.err
