"""Names that users choose stay text in every format."""

import csv
import html
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import synparse

NAME = r"=1+1 <script>50%_&$x$|#{\input}~^"


@pytest.fixture
def folder(tiny):
    quoted = json.dumps(NAME)
    text = tiny.read_text().replace('"baseline"', quoted).replace(".baseline", f".{quoted}")
    tiny.write_text(f"title = {quoted}\n{text}")
    return synparse.run_study(tiny, tiny.parent / "out", jobs=1).report.parent


def test_a_name_stays_text(folder):
    page = (folder / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert f"<h1>{NAME}</h1>" in html.unescape(page)
    assert NAME in ElementTree.parse(folder / "figures/parsing_dev.svg").getroot().itertext()
    with (folder / "results.csv").open(encoding="utf-8", newline="") as stream:
        assert {row["parser"] for row in csv.DictReader(stream)} == {f"'{NAME}"}
    latex = (
        r"=1+1 \textless{}script\textgreater{}50\%\_\&\$x\$\textbar{}\#\{\textbackslash{}input\}"
    )
    assert latex in (folder / "tables/parsing_dev.tex").read_text("utf-8")
    markdown = r"| =1+1 \<script\>50%\_\&\$x\$\|\#{\\input}\~^ |"
    assert markdown in (folder / "tables/parsing_dev.md").read_text("utf-8")


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_the_tables_compile(folder, small, tmp_path):
    tables = [*folder.glob("tables/*.tex"), *small.study.report.parent.glob("tables/*.tex")]
    body = "\\clearpage\n".join(table.read_text("utf-8") for table in tables)
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-500:]
