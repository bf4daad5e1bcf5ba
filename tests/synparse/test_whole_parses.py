"""Full labels and empty elements in each output, .psd files, and the list for correcting."""

import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import nltk
import pytest

import synparse

TEXT = "The teacher wants to sell the cafe\u0301."
STORED = Path(__file__).parents[1] / "stored/format-1.model"
CORPUS = """/* Kept by hand */
( (CODE <P_1>))
( (IP-MAT (NP-SBJ (NS-N Owls-owl)) (VBP hunt-hunt) (CODE {COM:unsure})
          (NP-OB1 (ADJ-A well<dash/>fed-well<dash/>fed) (NS-A mice-mouse)) (. .-.)) (ID OWLS,3.7))
/* The second */
( (IP-MAT (NP-SBJ *con*) (VBP sleep-sleep) (ADVP (ADV late-late)) (. .-.)))
"""


@pytest.fixture(scope="module")
def parser(whole_model):
    return synparse.Parser.load(whole_model)


@pytest.fixture
def parse(cli, whole_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.txt").write_text(TEXT, "utf-8")
    return lambda line: cli("parse", "--model", whole_model, *line.split())


def table(text, separator=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def test_every_format_has_the_same_annotation(parse, parser):
    tree = parser.parse(TEXT, labels="full", empties=True)
    labels = [node.label() for node in tree.subtrees()]
    assert "NP-SBJ" in labels and "-NONE-" in labels

    def output(format):
        return parse(f"new.txt --labels full --empties --format {format}").out

    record = json.loads(output("jsonl"))
    for text in (output("ptb"), output("pretty"), record["tree"]):
        assert [node.label() for node in nltk.Tree.fromstring(text).subtrees()] == labels
    assert set(labels) <= {node.text for node in ElementTree.fromstring(output("svg")).iter()}
    phrases = [(each.label, each.text, each.empty or "") for each in tree.phrases()]
    assert [(row["label"], row["text"], row["empty"]) for row in table(output("csv"))] == phrases
    assert [(s["label"], s["text"], s.get("empty", "")) for s in record["spans"][1:]] == phrases
    assert len(record["tags"]) == len(record["tokens"]) == len(tree.offsets) < len(tree.leaves())


def test_annotation_moves_no_phrase(parser):
    plain, whole = parser.parse(TEXT), parser.parse(TEXT, labels="full", empties=True)
    assert [p[1:] for p in whole.phrases() if p.text] == [p[1:] for p in plain.phrases()]
    assert all(TEXT[p.start_char : p.end_char] == p.text for p in whole.phrases())
    assert [p.text for p in whole.phrases("NP-SBJ") if p.text] == ["The teacher"]
    assert len(whole.phrases("NP")) > len(whole.phrases("NP-SBJ"))


@pytest.mark.parametrize("options", ["--labels full", "--empties", "--format psd"])
def test_a_model_without_that_part_says_so(parse, options):
    done = parse(f"new.txt --model {STORED} {options}")
    assert done.status == 1 and "function tags" in done.err and not done.out
    assert ("--labels plain" in done.err) == ("psd" in options)


def test_psd_with_plain_trees(parse):
    done = parse(f"new.txt --model {STORED} --format psd --labels plain")
    assert done.out.startswith("( (S (NP (DT The)") and "(ID NEW,.1))" in done.out


def test_new_text_gets_ids_from_its_files_name(parse):
    Path("all/old").mkdir(parents=True)
    Path("all/old/1883.my (tale).txt").write_text("Owls hunt.\n\nElk graze.\n")
    Path("all/old/1883.my (tale).txt2").write_text("We run.")
    assert parse("all --input lines --output all.psd").status == 0
    trees = list(synparse.read_whole_trees("all.psd"))
    assert [tree.id for tree in trees] == [f"OLD/1883.MY_TALE_{n}" for n in (",.1", ",.2", "~2,.1")]
    assert {tree.label() for tree in trees} == {""} and "NP-SBJ" in str(trees[0])
    Path("docs.csv").write_text("text\nOwls hunt. Elk graze.\nWe run.\n")
    ids = re.findall(r"\(ID (.*?)\)", parse("docs.csv --input records --format psd").out)
    assert ids == ["DOCS,2.1", "DOCS,2.2", "DOCS,3.1"]


def test_reparsing_keeps_ids_lemmas_and_comments(parse):
    Path("old.psd").write_text(CORPUS)
    assert parse("old.psd --input trees --output new.psd --review list").status == 0
    old, new = (list(synparse.read_whole_trees(name)) for name in ("old.psd", "new.psd"))
    assert [(t.words, t.comments) for t in new] == [(t.words, t.comments) for t in old]
    assert [tree.id for tree in new] == [None, "OWLS,3.7", "OLD,.2"] and new[0] == old[0]
    assert set(old[1].leaves()) <= set(new[1].leaves()) and "IP-MAT" not in str(new[1])
    assert {row["id"] for row in table(Path("list").read_text(), "\t")} == {"OWLS,3.7", "OLD,.2"}
    assert parse("old.psd --input trees").out.count("\n") == 2
    assert table(parse("old.psd --input trees --format csv").out)[0]["id"] == "OWLS,3.7"
    assert (
        json.loads(parse("old.psd --input trees --format jsonl").out.split("\n")[0])["id"]
        == "OWLS,3.7"
    )


@pytest.mark.parametrize("options", ["", "--labels plain --no-empties"])
@pytest.mark.parametrize(
    "lines",
    [
        ["well-known well-wishers e-mail", "so-so", "We saw the well-known owl ."],
        ["The rate is 0 * 5 , *really* {sic} - <dash/> ."],
    ],
)
def test_new_trees_read_back_alone_and_beside_lemmatised_ones(parse, lines, options):
    Path("corpus").mkdir()
    Path("corpus/a.psd").write_text(CORPUS * 20)
    Path("new.txt").write_text("\n".join(lines))
    assert parse(f"new.txt --input tokens --output corpus/b.psd {options}").status == 0
    for source in ("corpus/b.psd", "corpus"):
        read = [" ".join(tree.leaves()) for tree in synparse.read_trees(source)]
        assert read[-len(lines) :] == lines
    assert read[0] == "Owls hunt well-fed mice ."


def test_the_list_for_correcting(parse, parser):
    lines = ["We won .", "=x of the by elk near that , owls and with to saw it", "owl " * 401]
    Path("new.txt").write_text("\n".join(lines))
    assert parse("new.txt --input tokens --output new.psd --review list.csv").status == 0
    rows = table(Path("list.csv").read_text("utf-8"))
    ids = [tree.id for tree in synparse.read_whole_trees("new.psd")]
    assert [row["id"] for row in rows] == ids[::-1]
    assert rows[0]["doubtful_brackets"] == "[X owl owl owl … owl owl owl] 0%"
    assert rows[1]["sentence"] == "'" + lines[1]
    trees = list(parser.parse_sents(map(str.split, lines)))
    doubts = synparse.least_sure(trees)
    assert [doubt.id for doubt in doubts] == [2, 1, 0]
    assert [f"{d.expected_errors:.2f}" for d in doubts] == [row["expected_errors"] for row in rows]
    doubtful = sorted(p.confidence for p in trees[1].phrases() if p.confidence < 0.7)
    assert [phrase.confidence for phrase in doubts[1].brackets] == doubtful != []
