"""A kernel is compiled again when something in it has changed, and only then."""

import os
import subprocess
import sys

SOURCES = {
    "numbers_": "FACTOR = 2\n",
    "shapes": "from typing import NamedTuple\nclass Pair(NamedTuple):\n a: int\n b: int\n",
    "deep": "from treebanks.kernels.jit import helper\n@helper\ndef shift(x): return x + 10\n",
    "near": (
        "import deep\nfrom treebanks.kernels.jit import helper\n"
        "@helper\ndef step(x): return deep.shift(x)\n"
    ),
    "unrelated": "def show(*values): print(*values)\n",
    "script": """\
import sys
import treebanks.support.version
treebanks.support.version.__version__ = sys.argv[1]
from near import step
from numbers_ import FACTOR
from shapes import Pair
from unrelated import show
from treebanks.kernels.jit import kernel

@kernel
def far(x): return step(x)
@kernel
def scaled(x): return FACTOR * x
@kernel
def first(pair: Pair): return pair.a

exec(sys.argv[2])
values = far(1), scaled(1), first(Pair(a=5, b=6))
show(*values, *(f.__name__ for f in (far, scaled, first) if f.stats.cache_misses))
""",
}


def test_only_the_kernels_that_an_edit_reaches_are_compiled_again(tmp_path):
    def run(version="1", after_import=""):
        command = [sys.executable, "-B", "script.py", version, after_import]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    def edit(name, old, new):
        (tmp_path / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    for name in SOURCES:
        edit(name, "", "")
    # The old helper is compiled after its file has changed, and must not pass for the new one.
    late = f"open('deep.py', 'w').write({SOURCES['deep'].replace('10', '20')!r})"
    assert run(after_import=late) == "11 2 5 far scaled first"
    edit("unrelated", "values", "things")
    os.utime(tmp_path / "script.py", (1, 1))
    assert run() == "21 2 5 far"
    edit("numbers_", "2", "3")
    edit("shapes", "a: int\n b", "b: int\n a")
    assert run() == "21 3 5 scaled first"
    assert run(version="2") == "21 3 5 far scaled first"
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) == 3  # the old code is gone


def test_a_kernel_runs_where_no_cache_can_be_written_and_even_at_exit(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in its place stops root too
    (tmp_path / "script.py").write_text(
        "import atexit\nfrom treebanks.kernels.jit import kernel\n@kernel\ndef f(x): return 2 * x\n"
        "print(f(21))\natexit.register(lambda: print(f(0.25)))"
    )
    nowhere = os.environ | {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull, "NUMBA_CACHE_DIR": ""}
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=nowhere)
    assert printed.split() == [b"42", b"0.5"]
