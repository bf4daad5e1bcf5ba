import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

import synparse
from experiments.running.cache import Cache
from experiments.running.jobs import Job
from experiments.running.worker import work_on
from experiments.versions import VERSIONS

JOBS = 8  # two files of trees, three models and three scores; dev and test are one file


def run(spec, output="out", jobs=1, **options):
    return synparse.run_study(spec, spec.parent / output, jobs=jobs, **options)


def scores(study):
    return [(row["job"], row["f1"], row["tagging"]) for row in study.rows]


def edit(spec, old, new):
    spec.write_text(spec.read_text().replace(old, new))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


@contextmanager
def python(*arguments):
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is most of a tiny study's time."""
    monkeypatch.setattr("experiments.report.figures.render", lambda part: {"svg": b""})


pytestmark = pytest.mark.usefixtures("no_figures")


def test_only_what_is_missing_is_computed(tiny, monkeypatch):
    assert run(tiny).computed == JOBS
    (tiny.parent / "train.mrg").rename(tiny.parent / "moved.mrg")
    edit(tiny, "train.mrg", "moved.mrg")
    assert run(tiny).computed == 0
    edit(tiny, "[1, 2, 3]", "[1, 2, 3, 4]")
    assert run(tiny).computed == 2
    monkeypatch.setitem(VERSIONS, "decoding", VERSIONS["decoding"] + 1)
    assert run(tiny).computed == 4
    edit(tiny.parent / "dev.mrg", "(DT the)", "(DT a)")
    assert run(tiny).computed == 5


def test_damaged_results_are_made_again(tiny):
    first = run(tiny)
    (tiny.parent / "out/cache/results" / first.rows[0]["job"] / "counts.npz").write_bytes(b"")
    second = run(tiny)
    assert (second.computed, scores(second)) == (1, scores(first))
    first.report.unlink()
    assert run(tiny).report.exists()


def test_a_failed_job_is_reported_and_stops_no_other(tiny, cli):
    edit(tiny, "sizes = 40", "sizes = [9000, 40]")
    done = cli("study", tiny, "--output", tiny.parent / "out", "--jobs", 1)
    assert done.status == 1
    assert "there are 340 training trees" in done.err
    study = run(tiny)
    assert len(study.failures) == 3  # the models, and not the scores that need them
    assert {(row["size"], row["status"]) for row in study.rows} == {(9000, "failed"), (40, "done")}
    assert "there are 340 training trees" in study.report.read_text("utf-8")


def test_only_our_own_outdated_files_are_removed(tiny):
    tables = run(tiny).report.parent / "tables"
    (tables / "mine.md").write_text("notes")
    edit(tiny, 'kind = "parsing"', 'kind = "parsing"\nname = "new"')
    run(tiny)
    assert {path.stem.split("_")[0] for path in tables.iterdir()} == {"mine", "new"}


def test_a_killed_study_carries_on(tiny):
    expected, cache = run(tiny, "whole"), Cache(tiny.parent / "out/cache")
    cache.prepare()
    # Holding the last job's lock keeps the study from finishing before it is killed.
    with (
        cache.lock(expected.rows[-1]["job"]),
        python("synparse", "study", tiny, "--output", cache.root.parent, "--jobs", 1) as process,
    ):
        wait_for(lambda: len(list(cache.root.glob("results/*"))) >= 3)
        process.kill()
        process.wait()
    kept = len(list(cache.root.glob("results/*")))
    resumed = run(tiny)
    assert 0 < resumed.computed == JOBS - kept
    assert scores(resumed) == scores(expected)


def test_kills_at_random_points_and_a_full_disk_change_no_score(tiny):
    started, expected = time.monotonic(), scores(run(tiny, "whole"))
    seconds = time.monotonic() - started + 1  # with the start of a process
    arguments = ["synparse", "study", tiny, "--jobs", "1", "--output"]
    for seed in range(int(os.environ.get("KILLS", "1"))):
        with python(*arguments, tiny.parent / f"killed{seed}"):
            time.sleep(seconds * random.Random(seed).uniform(0.3, 1))
        assert scores(run(tiny, f"killed{seed}")) == expected
    full = subprocess.run(
        [sys.executable, "-m", *arguments, tiny.parent / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
    )
    assert full.returncode == 1 and b"too large" in full.stderr and b"Traceback" not in full.stderr
    assert scores(run(tiny)) == expected


def test_two_studies_share_a_folder_and_their_jobs(tiny):
    other = tiny.with_name("other.toml")
    other.write_text(tiny.read_text().replace("[1, 2, 3]", "[2, 3, 4]"))
    with python(
        "synparse", "study", other, "--output", tiny.parent / "out", "--jobs", 2
    ) as process:
        wait_for(lambda: list(tiny.parent.glob("out/cache/results/*")))
        study = run(tiny)
        assert process.wait(120) == 0
    assert scores(study) == scores(run(tiny, "alone"))
    assert scores(run(other)) == scores(run(other, "alone"))
    assert len(list(tiny.parent.glob("out/cache/results/*"))) == JOBS + 2
    assert {path.parent.name for path in tiny.parent.glob("out/*/report.html")} == {"tiny", "other"}


def test_dask_gives_the_same_scores_though_a_worker_is_killed(tiny):
    distributed = pytest.importorskip("distributed")

    expected, cache = run(tiny, "local"), Cache(tiny.parent / "out/cache")
    cache.prepare()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options = ["--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard"]
    options += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tiny.parent]
    held = expected.rows[0]["job"]
    with (
        distributed.LocalCluster(n_workers=0, **loopback) as cluster,
        python("distributed.cli.dask_worker", cluster.scheduler_address, *options) as first,
        python("distributed.cli.dask_worker", cluster.scheduler_address, *options) as second,
        ThreadPoolExecutor(1) as thread,
    ):
        wait_for(lambda: len(cluster.scheduler.workers) == 2)

        def worker_in_held_job():
            for task in list(cluster.scheduler.tasks.values()):
                if task.processing_on and task.run_spec.args[0].key == held:
                    return task.processing_on.pid
            return None

        with cache.lock(held):  # so that the worker dies with that job unfinished
            running = thread.submit(run, tiny, scheduler=cluster.scheduler_address)
            victim = {first.pid: first, second.pid: second}[wait_for(worker_in_held_job)]
            victim.kill()
            victim.wait()
        study = running.result(120)
        assert len(cluster.scheduler.workers) == 1
    assert study.failures == []
    assert scores(study) == scores(expected)


def test_a_lost_scheduler_stops_the_study(tiny):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with ThreadPoolExecutor(1) as thread:
        with distributed.LocalCluster(n_workers=0, **loopback) as cluster:
            running = thread.submit(run, tiny, scheduler=cluster.scheduler_address)
            wait_for(lambda: len(cluster.scheduler.tasks) == 2)  # the two files of trees
        with pytest.raises(synparse.SynparseError, match="a rerun carries on"):
            running.result(120)


def test_torch_jobs_in_one_process_keep_their_seeds(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    both_seeded = threading.Barrier(2)

    def draw(work):
        torch.manual_seed(work.settings["seed"])
        with suppress(threading.BrokenBarrierError):
            both_seeded.wait(0.5)
        return {"drawn": torch.rand(1).item()}

    monkeypatch.setattr("experiments.tasks.data.draw", draw, raising=False)
    (cache := Cache(tmp_path)).prepare()
    jobs = [Job("data.draw", "", {}, {"seed": seed}, extra="neural") for seed in (1, 2)]
    with ThreadPoolExecutor(2) as threads:  # as in a Dask worker
        records = list(threads.map(work_on, jobs, [cache] * 2))
    assert [record["values"] for record in records] == list(map(draw, jobs))


def test_a_malformed_scheduler_address_gets_one_line(tiny, cli):
    pytest.importorskip("distributed")
    done = cli(
        "study", tiny, "--output", tiny.parent / "out", "--scheduler", "nothing://127.0.0.1:1"
    )
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "no Dask scheduler" in done.err


def test_a_study_that_tests_on_its_training_trees_is_refused_before_training(tiny):
    spec = tiny.read_text().replace('test = "dev.mrg"', 'test = "train.mrg"')
    tiny.write_text(spec.replace("sizes = 40", 'sizes = "full"'))
    with pytest.raises(synparse.SynparseError, match=r"main test: .* are also training trees"):
        synparse.run_study(tiny, tiny.parent / "out", jobs=1)
    assert not list(tiny.parent.rglob("*.model"))


def test_a_study_counts_long_held_out_sentences_that_it_trains_on(tiny, caplog):
    trees = synparse.read_trees(tiny.parent / "train.mrg", limit=6)
    with (tiny.parent / "dev.mrg").open("a", encoding="utf-8") as dev:
        dev.writelines(f"{tree}\n" for tree in trees)
    assert synparse.run_study(tiny, tiny.parent / "out", jobs=1).failures == []
    assert caplog.text.count("Also in training") == 1
