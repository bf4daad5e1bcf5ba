"""The small study on the bundled sample."""

import csv
import re
import resource
import subprocess
import sys
from statistics import fmean
from xml.etree import ElementTree

import pytest

import synparse
from experiments.report.results import group, select


def test_every_file_is_written(small):
    folder = small.study.report.parent
    assert small.study.failures == []
    with (folder / "results.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == len(small.rows)
    assert all(row["data"] and row["versions"] and row["cpu_seconds"] for row in rows)
    assert all(row["seed"] and row["train_seconds"] for row in rows if row["measure"] == "f1")
    figures, tables = list(folder.glob("figures/*.svg")), list(folder.glob("tables/*.md"))
    assert {path.stem.split("_")[0] for path in figures} == set(group(rows, "experiment"))
    for figure in figures:
        assert ElementTree.parse(figure).getroot().tag.endswith("svg")
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert tables
    assert all(r"\toprule" in table.with_suffix(".tex").read_text("utf-8") for table in tables)


def test_the_report_opens_with_the_finding_and_needs_no_other_file(small):
    page = small.study.report.read_text("utf-8")
    assert re.search("<p>(.*?)</p>", page)[1].startswith(small.study.findings[0][:40])
    assert {link[0] for link in re.findall('(?:src|href)="(#|data:|[^"]+)', page)} == {"#", "d"}


def test_a_second_run_is_quick_and_writes_nothing(small):
    written = small.study.report.stat().st_mtime_ns
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "synparse", "study", small.spec, "--output", small.output]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime < 5
    assert small.study.findings[0] in done.stdout
    assert done.stderr == ""
    assert small.study.report.stat().st_mtime_ns == written
    assert synparse.plan_study(small.spec, small.output).to_run == []


def test_each_run_with_vectors_has_a_twin_without(small):
    runs = select(small.rows, experiment="link", measure="f1")
    twins = {run["job"]: run for run in runs if "space" not in run}
    paired = [run for run in runs if "space" in run]
    assert {run["parser"] for run in paired} == {"oov", "pooling", "features", "learned"}
    for run in paired:
        twin = twins[run["paired_with"]]
        assert all(run[key] == twin[key] for key in ("size", "sample", "seed", "scorer", "splits"))
        assert "text.txt" not in twin["data"]
    assert {run["space"] for run in paired if run["subwords"]} == {"scode-subword"}
    assert len({run["space_vocabulary"] for run in paired}) == 1


def test_full_size_spans_the_range_of_sync_scores(small):
    link = select(small.rows, experiment="link")
    ranked = sorted(select(link, measure="sync-score"), key=lambda row: row["sync_fine"])
    used = {run["space"] for run in select(link, size="full") if "space" in run}
    assert len(used) == 3
    assert {ranked[0]["space"], ranked[-1]["space"]} < used
    assert not any("dev.mrg" in row["data"] for row in ranked)


def test_dev_chooses_beta_and_the_parser(small):
    candidates = select(small.rows, experiment="parsing", role="candidate")
    (chosen,) = group(select(candidates, stage="test"), "parser")
    best = {}
    for parser, own in group(select(candidates, stage="dev"), "parser").items():
        for size, runs in group(own, "size").items():
            means = [(fmean(r["f1"] for r in at), b) for b, at in group(runs, "beta").items()]
            best.setdefault(parser, {})[size] = max(means)
    assert chosen == max(best, key=lambda parser: sum(f1 for f1, _ in best[parser].values()))
    for run in candidates:
        assert run["stage"] == "dev" or run["beta"] == best[chosen][run["size"]][1]


@pytest.mark.parametrize(("experiment", "lexicon"), [("link", "counts"), ("parsing", "learned")])
def test_a_score_is_the_one_that_the_library_gives(small, sample, experiment, lexicon):
    run, *_ = select(
        small.rows, experiment=experiment, lexicon=lexicon, size=40, sample="first", space_window=1
    )
    vectors = synparse.train_embeddings(
        sample / "text.txt", method="scode", dim=8, min_count=2, tokens_like=sample / "train.mrg"
    )
    settings = {key: run[key] for key in ("lexicon", "oov", "splits", "grammars", "seed")}
    parser = synparse.train_parser(sample / "train.mrg", limit=40, embeddings=vectors, **settings)
    gold = list(synparse.read_trees(sample / "dev.mrg"))[:: 60 // run["sentences"]]
    parses = list(parser.parse_sents(tree.leaves() for tree in gold))
    assert synparse.evalb(gold, parses).f1 == pytest.approx(run["f1"])


def test_each_band_has_its_own_minimum_count(small):
    rows = select(small.rows, experiment="frequency")
    assert {(row["band"], row["space_min_count"]) for row in rows} == {("6+", 6), ("2–5", 2)}
