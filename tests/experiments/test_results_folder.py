"""A study replaces only what it wrote itself."""

import json
import shutil

import pytest

import synparse
from treebanks.support.files import write_bytes


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("experiments.report.figures.render", lambda part: {"svg": b""})


def run(spec, output=None):
    return synparse.run_study(spec, output or spec.parent / "out", jobs=1).report.parent


def retitle(spec, title):
    spec.write_text(f'title = "{title}"\n' + spec.read_text().split("\n", 1)[1])


@pytest.mark.parametrize("name", ["report.md", "results.csv", "tables/parsing_notes.md"])
def test_a_users_file_is_refused_before_any_work(tiny, name):
    mine = tiny.parent / "out/tiny" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(synparse.SynparseError, match="is not the study's"):
        run(tiny)
    assert mine.read_text() == "mine" and not (tiny.parent / "out/cache").exists()


def test_an_edited_report_is_kept_and_a_deleted_one_comes_back(tiny):
    report = run(tiny) / "report.md"
    written = report.read_text()
    report.write_text(written.swapcase())
    with pytest.raises(synparse.SynparseError, match="has been edited"):
        run(tiny)
    report.unlink()
    run(tiny)
    assert report.read_text() == written


def test_another_spec_of_that_name_is_refused_but_an_edited_one_reruns(tiny, tmp_path_factory):
    run(tiny)
    copy = shutil.copytree(tiny.parent, tmp_path_factory.mktemp("moved") / "project") / tiny.name
    retitle(copy, "Herons")
    with pytest.raises(synparse.SynparseError, match="another spec"):
        run(copy, tiny.parent / "out")
    assert "Herons" in (run(copy) / "report.md").read_text()  # it moved with its results
    retitle(tiny, "Egrets")
    assert "Egrets" in (run(tiny) / "report.md").read_text()


def test_a_folder_with_the_first_releases_manifest_reruns(tiny):
    folder = run(tiny)
    files = json.loads((folder / ".manifest.json").read_text())["files"]
    stamps = {name: [(folder / name).stat().st_size, 1] for name in files}
    manifest = {"digest": "0", "findings": [], "files": stamps}
    (folder / ".manifest.json").write_text(json.dumps(manifest))
    retitle(tiny, "Egrets")
    assert "Egrets" in (run(tiny) / "report.md").read_text()


def test_a_report_that_was_stopped_halfway_is_still_the_studys(tiny, monkeypatch):
    def stopping(path):
        if path.name == "report.html":
            raise KeyboardInterrupt
        return write_bytes(path)

    for title in ("Herons", "Egrets"):
        retitle(tiny, title)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("experiments.report.folder.write_bytes", stopping)
            run(tiny)
        assert title in (run(tiny) / "report.html").read_text()
