"""A command that is killed or runs out of disk leaves the old file whole, and a rerun mends all."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

import synparse

KILLS = int(os.environ.get("KILLS", "1"))


@pytest.fixture(params=["train", "embed", "parse"])
def command(request, sample, model_path, tmp_path):
    arguments = {
        "train": [sample / "train.mrg", "--grammars", "4", "--resume"],
        "embed": [sample / "text.txt", "--jobs", "1"],
        "parse": [sample / "text.txt", "--model", model_path, "--fast"],
    }
    (tmp_path / "out").write_text("old")
    name = request.param
    return [sys.executable, "-m", "synparse", name, *arguments[name], "--output", tmp_path / "out"]


def test_a_kill_at_any_point(command, tmp_path):
    output = tmp_path / "out"
    started = time.monotonic()
    subprocess.run(command, check=True)
    seconds, whole = time.monotonic() - started, output.read_bytes()

    def killed_after(delay):
        output.write_text("old")
        with subprocess.Popen(command) as process:
            with suppress(subprocess.TimeoutExpired):
                assert process.wait(delay) == 0
            process.kill()
        return process.returncode == -signal.SIGKILL

    for seed in range(KILLS):
        delay = seconds * random.Random(seed).uniform(0.4, 0.95)
        while not killed_after(delay):
            delay *= 0.7  # it had ended, as the timed run was slower or had to compile
        assert output.read_bytes() in (b"old", whole)
        subprocess.run(command, check=True)
        assert output.read_bytes() == whole


def test_a_full_disk(command, tmp_path):
    subprocess.run([*command[:-1], os.devnull if command[3] == "parse" else tmp_path / "warm"])
    before = set(tmp_path.iterdir())
    done = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "too large" in done.stderr.splitlines()[-1]
    assert (tmp_path / "out").read_text() == "old" and set(tmp_path.iterdir()) == before


def test_a_disk_that_fills_at_the_last_byte_keeps_the_old_vectors_subwords(sample, tmp_path):
    path = tmp_path / "words.vec.xz"  # a compressor writes most of its bytes as it closes
    synparse.save_vectors(synparse.train_embeddings(sample / "text.txt", dim=10), path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    wide = synparse.WordVectors(["a"], np.random.default_rng(0).random((1, 4000)), [1])
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, usual[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            synparse.save_vectors(wide, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
