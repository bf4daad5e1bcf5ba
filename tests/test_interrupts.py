"""A signal at any moment crashes nothing, loses no file and leaves none behind.

`INTERRUPTS` is the number of random moments for each of the ten programs.
"""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from treebanks.support.threads import ordered_map

INTERRUPTS = int(os.environ.get("INTERRUPTS", "1"))
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGINT]

# `python -m synparse`, which first says that Python itself has started.
COMMAND = """\
import synparse.cli as cli
def announced(arguments, run=cli._run):
    print(flush=True)
    run(arguments)
cli._run = announced
cli.main()
"""
LIBRARY = """\
import sys, synparse
parser = synparse.Parser.load(sys.argv[1])
sentences = open(sys.argv[2]).read().split(". ")[:20]
def work():
    {}
    return [str(tree) for tree in trees]
expected = work()
try:
    print(flush=True)
    while True:
        work()
except KeyboardInterrupt:
    assert work() == expected
    sys.exit(130)
"""
PARSE = "parse {sample}/text.txt --model {model} --output out --jobs "
TRAIN = "train {sample}/train.mrg --grammars 2 --splits 2 --limit 150 --output out --jobs "
EMBED = "embed {sample}/text.txt --dim 20 --output out --jobs "
PROGRAMS = {
    "library-1": "trees = [parser.parse(sentence) for sentence in sentences]",
    "library-2": "trees = parser.parse_sents(sentences, jobs=2)",
    "parse-1": PARSE + "1",
    "parse-2": PARSE + "2",
    "train-1": TRAIN + "1",
    "train-2": TRAIN + "2",
    "embed-1": EMBED + "1",
    "embed-2": EMBED + "2",
    "glove-1": EMBED + "1 --method glove",
    "sgns-1": EMBED + "1 --method sgns --epochs 100",
}


def default_signals():
    for number in SIGNALS:  # a suite in the background inherits some as ignored
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def started(folder, script, *arguments, prepare=default_signals, **variables):
    """A Python process that has printed its first line. It works, and spills, in `folder`."""
    with subprocess.Popen(
        [sys.executable, "-X", "faulthandler", "-c", script, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)} | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=prepare,
    ) as process:
        try:
            assert process.stdout.readline(), process.stderr.read()
            yield process
        finally:
            process.kill()


def stop(process, number):
    """The status, once it is clear that the process ended soon and without a complaint."""
    process.send_signal(number)
    status, errors = process.wait(8), process.stderr.read()
    assert not any(word in errors for word in ("Traceback", "Fatal", "Warning")), errors
    return status


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def contents(folder):
    return {file.name: file.is_file() and file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name.startswith("library")])
def test_the_library_raises_keyboard_interrupt_and_works_on(name, sample, model_path, tmp_path):
    script = LIBRARY.format(PROGRAMS[name])
    for seed in range(INTERRUPTS):
        with started(tmp_path, script, model_path, sample / "text.txt") as process:
            time.sleep(random.Random(seed).uniform(0, 0.2))
            assert stop(process, signal.SIGINT) == 130


@pytest.mark.parametrize("name", [name for name in PROGRAMS if not name.startswith("library")])
def test_a_command_stops_at_any_moment(name, sample, model_path, tmp_path):
    arguments = [word.format(sample=sample, model=model_path) for word in PROGRAMS[name].split()]
    with started(tmp_path, COMMAND, *arguments) as process:
        start = time.monotonic()
        assert process.wait() == 0
        seconds, whole = time.monotonic() - start, contents(tmp_path)
    old, chance, done = dict.fromkeys(whole, b"old"), random.Random(name), 0
    while done < INTERRUPTS:
        for file in whole:
            (tmp_path / file).write_bytes(b"old")
        number, delay = chance.choice(SIGNALS), seconds * chance.random()
        with started(tmp_path, COMMAND, *arguments) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(delay)
            status = stop(process, number)
        left = contents(tmp_path)
        left.pop("out.checkpoint", None)  # for --resume; the next run checks that it is whole
        if status in (0, -number):  # too late: it had ended, or Python itself was closing
            assert left == whole
            seconds = delay
        else:
            assert status == 128 + number and left in (old, whole)
            done += 1


def test_a_signal_during_a_kernel_is_raised_when_it_has_returned(tmp_path):
    script = """\
import signal, numpy as np
from typing import NamedTuple
from treebanks.kernels.jit import kernel
class Inner(NamedTuple):
    values: np.ndarray
class Outer(NamedTuple):
    inner: Inner
    pair: tuple
@kernel
def slow(rounds):
    values = np.zeros(2)
    for number in range(rounds):
        values[number % 2] = np.sin(values[0] + 1)
    return Outer(Inner(values), (np.ones(1), rounds))
print(slow(0), flush=True)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(10):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.002)
        while True:
            slow(1_000_000)
    except KeyboardInterrupt:
        pass
assert type(slow(0).inner) is Inner and slow(3).pair[1] == 3
"""
    with started(tmp_path, script) as process:
        assert process.wait(60) == 0, process.stderr.read()


def test_a_signal_during_compiling_spoils_no_kernel(tmp_path):
    script = """\
import signal, sys, numpy as np
from treebanks.kernels.jit import kernel
double = kernel(lambda values: values * 2)
signal.signal(signal.SIGALRM, signal.default_int_handler)
interrupts = 0
while not double.signatures:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        double(np.ones(1))
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        interrupts += 1
print(flush=True)
assert interrupts and double(np.ones(1)) == 2
"""
    with started(tmp_path, script) as process:
        assert process.wait(60) == 0, process.stderr.read()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_command_does_not_wait_for_the_compiler(jobs, sample, tmp_path):
    arguments = ["parse", sample / "text.txt", "--jobs", jobs]
    with started(tmp_path, COMMAND, *arguments, NUMBA_CACHE_DIR=str(tmp_path)) as process:
        assert "Compiling" in process.stderr.readline()
        assert stop(process, signal.SIGINT) == 130


def test_an_interrupt_that_python_drops_comes_again_and_a_second_spares_the_tidying(tmp_path):
    script = """\
import signal, time
from treebanks.support.interrupts import run_interruptibly
class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
def program():
    print(flush=True)
    try:
        Finalised()
        while True:
            time.sleep(0.01)
    finally:
        signal.raise_signal(signal.SIGINT)
        print("tidied")
        raise ImportError
run_interruptibly(program)
"""
    with started(tmp_path, script) as process:
        assert process.communicate(timeout=8) == ("tidied\n", "") and process.returncode == 143


def test_nohup_is_respected(tmp_path, model_path):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with started(tmp_path, COMMAND, "parse", "--model", model_path, prepare=nohup) as process:
        process.send_signal(signal.SIGHUP)
        assert "Elk" in process.communicate("Elk graze.")[0] and process.returncode == 0


@pytest.mark.parametrize("study", [False, True])
def test_sigterm_leaves_no_copy_of_the_corpus(study, sample, tmp_path):
    (tmp_path / "long.toml").write_text(f"""\
corpora.text = {{ text = "{sample}/text.txt", tags = "{sample}/train.mrg" }}
spaces.long = {{ method = "sgns", corpus = "text", epochs = 10000 }}
experiments = [{{ kind = "models", spaces = "long" }}]
""")
    (folder := tmp_path / "work").mkdir()
    embed = ["embed", sample / "text.txt", "--method", "sgns", "--epochs", 10_000]
    arguments = ["study", "../long.toml", "--jobs", 2] if study else embed
    with started(folder, COMMAND, *arguments, "--output", "../out") as process:
        wait_for(lambda: process.poll() is not None or list(folder.rglob("tokens.txt")))
        assert stop(process, signal.SIGTERM) == 143
    assert not contents(folder) and not list(tmp_path.joinpath("out", "cache", "work").glob("*/"))


def test_a_long_task_stops_once_its_map_is_interrupted():
    running, stopped = threading.Event(), threading.Event()

    def endless(_):
        try:
            for _ in ordered_map(time.sleep, [0.01] * 3000, 1):
                running.set()
        finally:
            stopped.set()

    def items():
        yield 1
        running.wait()
        raise KeyboardInterrupt

    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        list(ordered_map(endless, items(), 2))
    assert stopped.wait(10) and time.monotonic() - start < 10


def test_an_extension_that_prints_the_interrupt_stays_quiet(tmp_path):
    script = """\
import sys, time
from treebanks.support.interrupts import run_interruptibly
def importing():
    try:
        print(flush=True)
        while True:  # one long sleep would miss a signal that comes just before it
            time.sleep(0.01)
    except KeyboardInterrupt:
        sys.excepthook(*sys.exc_info())  # as C's PyErr_Print does
        raise ImportError
run_interruptibly(importing)
"""
    with started(tmp_path, script) as process:
        assert stop(process, signal.SIGTERM) == 143
