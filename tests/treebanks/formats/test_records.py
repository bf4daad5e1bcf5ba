import csv
import gzip
import io
import json
import tracemalloc
from itertools import count, islice

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from treebanks.formats.read_records import given_records, read_records
from treebanks.formats.read_sentences import read_sentences
from treebanks.support.errors import SynparseError
from treebanks.text.tokeniser import Tokeniser

CLEAN = [("Owls hunt, often.", {"id": "1"}), ('A "barn" owl.', {"id": "2"})]
CSV = 'id,text\n1,"Owls hunt, often."\n2,"A ""barn"" owl."\n'
JSONL = "".join(json.dumps({**fields, "text": text}) + "\n" for text, fields in CLEAN)


@pytest.fixture
def read(tmp_path):
    def run(content, name="docs", field=None, skip=False):
        data = content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return [record[1:] for record in read_records(tmp_path / name, field, "utf-8-sig", skip)]

    return run


@pytest.mark.parametrize("name", ["docs", "docs.gz"])
@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "\n" + CSV.replace("\n", "\n,\n\n"),
        CSV.replace("\n", ",,\n"),
        CSV.replace("\n2", "\n\ufeffid,text\n2"),
        'id, Text\n1, "Owls hunt, often."\n2, "A ""barn"" owl."',
        'id;text\n1;Owls hunt, often.\n2;"A ""barn"" owl."\n',
        'sep=;\nid;text\n1;Owls hunt, often.\n2;"A ""barn"" owl."\n',
        'id\tbody\n1\tOwls hunt, often.\n2\tA "barn" owl.\n',
        JSONL,
        "\ufeff\n" + JSONL.replace("\n", "\r\n\r\n").replace("text", "body"),
    ],
)
def test_a_file_as_people_save_it(read, content, name):
    assert read(content, name) == CLEAN


@pytest.mark.parametrize("header", ["id\t{}", 'id;"{}"'])
def test_commas_in_a_fields_name_do_not_make_it_csv(read, header):
    field = "review (short, plain, English)"
    content = f"{header.format(field)}\n1{header[2]}Owls hunt, often.\n"
    assert read(content, field=field) == CLEAN[:1]


def test_tsv_with_and_without_quoting(read):
    texts = ['"Go," she said.', '"We saw it', 'and left."', '"Then it rained']
    rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [text for text, _ in read("id\ttext\n" + rows)] == texts
    assert read('id\ttext\n1\t"Owls\r\n""hunt""."\n') == [('Owls\r\n"hunt".', {"id": "1"})]
    assert read("text\nOwls, elk.\n", "docs.tsv") == [("Owls, elk.", {})]


@settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text('a ,;"\n\r\u2028\ufeffé'), min_size=1), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(read, texts, separator):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    expected = [(text, {"id": str(n)}) for n, text in enumerate(texts) if text.strip()]
    assert read(stream.getvalue()) == expected


def test_a_long_field_and_a_column_without_a_name(read):
    assert read(f",text\n0,{'owl ' * 50_000}\n") == [("owl " * 50_000, {"column 1": "0"})]


def test_records_without_text_are_counted(read, caplog):
    lacking = '{"id": 0, "by": "x", "at": "y"}\n{"text": null}\n{"text": " "}\n{"text": NaN}\n'
    assert read(lacking + JSONL) == CLEAN
    assert "4 of 6 records have no text" in caplog.text


@pytest.mark.parametrize(
    ("content", "field", "message"),
    [
        ("id,title,body\n1,a,b\n", None, "which field.*`text_field` from 'id', 'title', 'body'"),
        ('{"title": "a"}\n{"title": "a", "body": "b"}', None, "which field.*'title', 'body'"),
        ("Owls hunt.\nElk graze.\n", None, "first line must name its fields"),
        (CSV, "body", "line 1: no field is named 'body'.*'id', 'text'"),
        (JSONL, "body", "no field is named 'body'.*'id', 'text'"),
        ("text,text\na,b\n", None, "line 1: two columns are named 'text'"),
        ("Report\n\n" + CSV, None, "line 3: 2 fields, but line 1 names 1 .*title"),
        (CSV + "3,Elk, mostly.\n", None, "line 4: 3 fields.*quote each field that has ','"),
        (CSV + "3\n", None, "line 4: 1 field,"),
        (CSV + '3,"Elk\n4,graze\n', None, 'line 4: a field opens with "'),
        (JSONL + '{"id": 3, "te', None, "line 3: not one JSON value"),
        (JSONL + '"Elk"', None, "line 3: expected an object"),
        (JSONL + '{"text": ["Elk"]}', None, "line 3: .*not a string"),
        (JSONL + '{"text": "\\ud83d"}', None, "line 3: .*surrogate"),
        ('[\n{"text": "Elk"}]', None, "line 1: a JSON array"),
        ("i\0d\0", None, "`encoding`"),
    ],
)
def test_errors_name_the_cause(read, content, field, message):
    with pytest.raises(SynparseError, match=message):
        read(content, field=field)


def test_skipping_an_open_quote_loses_no_other_record(read, caplog):
    assert read(CSV.replace("\n", '\n0,"Elk\n', 1), skip=True) == CLEAN
    assert "line 2" in caplog.text


def test_records_in_memory():
    with pytest.raises(TypeError, match="at index 0: str is not a dict"):
        list(given_records(["id", "text"], None, False))
    with pytest.raises(SynparseError, match=r"at index 1: .*not a string"):
        list(given_records([{"text": "Elk"}, {"text": 7}], None, False))
    with pytest.raises(SynparseError, match="which field"):
        list(given_records(({"a": "x", "b": "y"} for _ in count()), None, False))


@pytest.mark.parametrize("start", [b"id,text\n", b""])
def test_endless_records_stream_in_constant_memory(monkeypatch, start):
    class Endless(io.RawIOBase):
        waiting = start

        def readable(self):
            return True

        def readinto(self, buffer):
            data = self.waiting or (b"7,Owls\n" if start else b'{"id": 7, "text": "Owls"}\n')
            buffer[: len(data)], self.waiting = data, b""
            return len(data)

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    sentences = read_sentences(None, "records", Tokeniser())
    next(sentences)
    tracemalloc.start()
    try:
        assert sum(1 for _ in islice(sentences, 3000)) == 3000
        assert tracemalloc.get_traced_memory()[0] < 50_000
    finally:
        tracemalloc.stop()
