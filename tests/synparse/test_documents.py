"""Records in and phrases out, through the command and the library."""

import csv
import io
import json
import pickle
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synparse

TEXT = "The  old dogs hunt\r\nmice. Elk graze."
RECORDS = [
    {"id": 7, "label": "=1+1", "text": TEXT},
    {"id": 8},
    {"id": 9, "text": "We run.", "n": -1},
]
PIECES = [
    "The",
    "owl",
    "isn't",
    "cafe\u0301",
    "(",
    ")",
    '"',
    "“",
    ".",
    "?!",
    "U.S.",
    "e-mail",
    "🦉",
]
PIECES += [
    "猫。",
    " ",
    " ",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "\xa0",
    "\u200b",
    "\ufeff",
    "- ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=25).map("".join)


@pytest.fixture(scope="module")
def parser(model_path):
    return synparse.Parser.load(model_path)


@pytest.fixture
def parse(cli, model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    return lambda line: cli("parse", "--model", model_path, *line.split())


def objects(text):
    return [json.loads(line) for line in text.split("\n") if line]


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_records_keep_their_fields(parse):
    done = parse("docs.jsonl --input records")
    found = objects(done.out)
    assert [(each["record"], each["line"], each["sentence"]) for each in found] == [
        ({"id": 7, "label": "=1+1"}, 1, 1),
        ({"id": 7, "label": "=1+1"}, 1, 2),
        ({"id": 9, "n": -1}, 3, 1),
    ]
    assert found[1]["offsets"][0] == [26, 29] and "file" not in found[0]
    assert "1 of 3 records has no text" in done.err


def test_a_row_for_each_phrase(parse):
    assert parse("docs.jsonl --input records --phrases NP --output out.csv").status == 0
    first, *_, last = found = rows(Path("out.csv").read_bytes().decode())
    assert {row["label"] for row in found} == {"NP"}
    assert 0 < float(first.pop("confidence")) <= 1
    assert first == {
        **{"id": "7", "record_label": "'=1+1", "line": "1", "sentence": "1", "label": "NP"},
        **{"text": "The  old dogs", "start_char": "0", "end_char": "13", "head": "dogs"},
        "other_fields": "",
    }
    assert (last["id"], last["text"], last["other_fields"]) == ("9", "We", '{"n": -1}')


def test_text_that_a_spreadsheet_would_run_stays_text(parse):
    words = ["=A1", "+A1", "-A1", "@A1", "-1"]
    Path("in").write_text(
        "".join(json.dumps({"=x": w, "Head": w, "tokens": [w]}) + "\n" for w in words)
    )
    found = rows(parse("in --input jsonl --format csv").out)
    for column in ("'=x", "record_Head", "text", "head"):
        assert {row[column] for row in found} == {"'=A1", "'+A1", "'-A1", "'@A1", "-1"}


@pytest.mark.parametrize("kind", ["text", "lines", "tokens", "jsonl", "records", "trees"])
def test_a_folders_output_names_each_file(parse, kind):
    content = {"jsonl": '{"text": "Elk graze."}', "records": "text\nElk graze."}
    content["trees"] = "(S (NNS Elk) (VBP graze))"
    Path("all/old").mkdir(parents=True)
    for name in (names := ["all/new.txt", "all/old/a.txt"]):
        Path(name).write_text(content.get(kind, "Elk graze."))
    found = objects(parse(f"all --input {kind} --format jsonl").out)
    assert [(each["file"], each["sentence"]) for each in found] == [(name, 1) for name in names]
    assert {row["file"] for row in rows(parse(f"all --input {kind} --format csv").out)} == {*names}


def test_json_lines_keep_their_other_fields(parse):
    Path("in").write_text('{"id": 1, "weight": NaN, "text": "Elk graze."}\n"We run."')
    first, second = objects(parse("in --input jsonl --format jsonl").out)
    assert first["record"] == {"id": 1, "weight": None} and second["record"] == {}


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_comes_before_a_malformed_record_is_kept(parse, jobs):
    clean = parse("docs.jsonl --input records").out
    Path("bad").write_text(Path("docs.jsonl").read_text() + '{"id": \n{"text": "Owls."}\n')
    streamed = parse(f"bad --input records --jobs {jobs}")
    saved = parse(f"bad --input records --jobs {jobs} --output out.jsonl")
    assert streamed.status == saved.status == 1 and "bad, line 4" in streamed.err
    assert "line 4" in saved.err and "out.jsonl has only the sentences before it (3)" in saved.err
    assert streamed.out == Path("out.jsonl").read_text() == clean
    Path("out.jsonl").write_text("older work")
    assert "out.jsonl is as it was" in parse("bad --input records --output out.jsonl").err
    assert Path("out.jsonl").read_text() == "older work"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--input records --text-field body", "Choose with --text-field from 'id', 'label'"),
        ("--text-field text", "--text-field needs --input records"),
        ("--phrases np", "no phrase 'np'; it has ADJP"),
        ("--phrases NP-SBJ", "needs --labels full"),
        ("--phrases NP --format ptb", "--phrases needs --format csv"),
        ("--k-best 2", "so no --k-best"),
        ("--review out.csv", "must be two files"),
        ("--review docs.jsonl", "would replace an input"),
    ],
)
def test_a_mistake_leaves_the_old_output(parse, options, message):
    Path("out.csv").write_text("old")
    done = parse(f"docs.jsonl --output out.csv {options}")
    assert done.status == 1 and message in done.err and Path("out.csv").read_text() == "old"


def test_the_library_agrees_with_the_command(parse, parser):
    expected = objects(parse("docs.jsonl --input records --phrases NP,VP").out)
    for source in ("docs.jsonl", RECORDS):
        trees = pickle.loads(pickle.dumps(list(parser.parse_records(source))))
        for tree, written in zip(trees, expected, strict=True):
            assert (tree.record, tree.line, tree.number) == tuple(
                map(written.get, ["record", "line", "sentence"])
            )
            for phrase, span in zip(tree.phrases("NP", "VP"), written["spans"], strict=True):
                assert phrase._asdict() == pytest.approx(span | {"empty": None}, abs=1e-4)
    parser.parse_file("docs.jsonl", "out.jsonl", input="records", phrases=["NP", "VP"])
    assert objects(Path("out.jsonl").read_text()) == expected


def test_phrases_of_tokens_and_of_changed_trees(parser):
    tree = parser.parse(["The", "owls", "hunt", "."])
    assert tree.phrases("NP")[0][:4] == ("NP", "The owls", None, None)
    assert tree.phrases("NP,VP") == tree.phrases("NP", "VP")
    copy = parser.parse("The owls hunt.").copy(deep=True)
    copy[0][0].set_label("WHO")
    assert [(each.text, each.head) for each in copy.phrases("WHO")] == [("The owls", "owls")]
    with pytest.raises(synparse.SynparseError, match="the root"):
        copy[0].phrases()
    del copy[0][0]
    with pytest.raises(synparse.SynparseError, match="words have changed"):
        copy.phrases()


def check_offsets(text, tokens, offsets, phrases):
    assert [text[start:end] for start, end in offsets] == tokens
    for phrase in phrases:
        assert text[phrase["start_char"] : phrase["end_char"]] == phrase["text"]
        assert phrase["start_char"] == offsets[phrase["start"]][0]
        assert phrase["end_char"] == offsets[phrase["end"] - 1][1]
        assert phrase["start"] <= phrase["head_index"] < phrase["end"]
        assert phrase["head"] == tokens[phrase["head_index"]]


@settings(max_examples=100, deadline=None)
@given(TEXTS)
def test_offsets_cut_each_token_and_phrase_out_of_a_string(parser, text):
    for tree in parser.parse_text(text, jobs=1):
        check_offsets(text, tree.leaves(), tree.offsets, [p._asdict() for p in tree.phrases()])


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl", "in.txt"])
@settings(max_examples=30, deadline=None)
@given(st.lists(TEXTS.filter(lambda text: "\0" not in text), min_size=1, max_size=3))
def test_offsets_cut_each_token_and_phrase_out_of_a_file(parser, tmp_path_factory, name, texts):
    source, output = (tmp_path_factory.getbasetemp() / each for each in (name, "offsets.jsonl"))
    with source.open("w", encoding="utf-8", newline="") as stream:
        if name == "in.csv":
            csv.writer(stream).writerows([("id", "text"), *enumerate(texts)])
        elif name == "in.jsonl":
            stream.writelines(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts))
        else:
            stream.write("Owls hunt. " + " ".join(texts))
    parser.parse_file(source, output, input="text" if name == "in.txt" else "records", jobs=1)
    for each in objects(output.read_text("utf-8")):
        text = texts[int(each["record"]["id"])] if "record" in each else source.read_text("utf-8")
        check_offsets(text, each["tokens"], each["offsets"], each["spans"])


def test_the_dask_recipe_loads_the_model_once_for_each_worker(parser, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    page = (Path(__file__).parents[2] / "docs/documents.md").read_text("utf-8")
    (recipe,) = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    records = [{"id": n, "text": TEXT * (n % 3)} for n in range(12)]
    for record in records:
        (tmp_path / f"{record['id']:02}.jsonl").write_text(json.dumps(record) + "\n\n")
    loads = []
    monkeypatch.setattr(synparse.Parser, "load", lambda: loads.append(1) or parser)
    options = {"processes": False, "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        paths = [f"{tmp_path}/*.jsonl", f"{tmp_path}/out/*.jsonl"]
        monkeypatch.setattr("sys.argv", ["phrases.py", cluster.scheduler_address, *paths])
        exec(recipe, {"__name__": "__main__"})
    found = [row for part in sorted(tmp_path.glob("out/*")) for row in objects(part.read_text())]
    expected = [(t.record, p.text) for t in parser.parse_records(records) for p in t.phrases("NP")]
    assert [(row["record"], row["text"]) for row in found] == expected and len(expected) > 20
    assert len(loads) == 2
