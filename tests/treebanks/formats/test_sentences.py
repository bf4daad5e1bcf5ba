import io
import tracemalloc
from itertools import islice

import pytest

from treebanks.formats.read_sentences import LONGEST_RECORD, read_sentences
from treebanks.support.errors import SynparseError
from treebanks.text.sentence import Sentence
from treebanks.text.tokeniser import Tokeniser


@pytest.fixture
def read(tmp_path):
    def run(content, kind, **options):
        path = tmp_path / "input.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_sentences(path, kind, Tokeniser(), **options))

    return run


def words(sentences):
    return [" ".join(sentence.words) for sentence in sentences]


def test_hard_wrapped_text_has_lines_and_offsets_into_the_file(read):
    text = "A title\n\nOwls hunt\nmice. Elk\ngraze.\n\n\n" + "Deer run\nfar away. " * 3000
    sentences = read(text, "text")
    assert words(sentences) == [
        *["A title", "Owls hunt mice .", "Elk graze ."],
        *["Deer run far away ."] * 3000,
    ]
    for sentence in sentences:
        assert [text[start:end] for start, end in sentence.offsets] == sentence.words
        assert sentence.line == text.count("\n", 0, sentence.offsets[0][0]) + 1


@pytest.mark.parametrize(
    ("kind", "clean"),
    [
        ("text", "Owls hunt.\nElk graze.\n"),
        ("lines", "Owls hunt.\nElk graze.\n"),
        ("tokens", "Owls hunt .\nElk graze .\n"),
        ("tagged", "Owls/NNS hunt/VBP ./.\nElk/NNS graze/VBP ./.\n"),
        ("tagged", "Owls\tNNS\nhunt\tVBP\n.\t.\n\nElk\tNNS\ngraze\tVBP\n.\t.\n"),
        ("jsonl", '{"text": "Owls hunt."}\n{"tokens": ["Elk", "graze", "."]}\n'),
        ("jsonl", '"Owls hunt."\n["Elk", "graze", "."]\n'),
        ("trees", "(S (N Owls) (V hunt) (. .))\n(S (-NONE- *))\n(S (N Elk) (V graze) (. .))\n"),
    ],
)
def test_files_as_people_save_them(read, kind, clean):
    expected = ["Owls hunt .", "Elk graze ."]
    messy = "\ufeff" + clean.rstrip().replace(" ", " \t ").replace("\n", " \r\n")
    if kind == "jsonl":
        messy = messy.replace("\t", " ")
    assert words(read(clean, kind)) == words(read(messy, kind)) == expected
    assert words(read(clean.encode("utf-16"), kind, encoding="utf-16")) == expected


@pytest.mark.parametrize(
    ("kind", "line"), [("lines", "a"), ("tokens", "a"), ("tagged", "a/DT"), ("jsonl", '"a"')]
)
def test_blank_lines_keep_their_place(read, kind, line):
    sentences = read(f"\n{line}\n \n{line}", kind)
    assert [(s.line, s.words) for s in sentences] == [(1, []), (2, ["a"]), (3, []), (4, ["a"])]


def test_given_tokens_stay_whole(read):
    assert read("5\xa0km  f(x)", "tokens") == [
        Sentence(["5\xa0km", "f(x)"], None, [(0, 4), (6, 10)], 1)
    ]


def test_tags(read):
    for content in ("1/2/CD //SYM", "1/2\tCD\n/\tSYM"):
        assert read(content, "tagged") == [Sentence(["1/2", "/"], ["CD", "SYM"], line=1)]
    assert read('{"tokens": ["a"], "tags": ["DT"]}', "jsonl")[0].tags == ["DT"]
    assert read("(S (DT a))", "trees")[0].tags is None  # gold tags would flatter a score


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("tagged", "a/DT\nOwls hunt/VBP", "line 2: expected word/TAG.*'Owls'"),
        ("tagged", "1\tOwls\towl\tNOUN\n", "line 1: expected word/TAG"),
        ("jsonl", '"a"\n{"text": ', "line 2: not one JSON value"),
        ("jsonl", '{"sentence": "a"}', 'expected "text"'),
        ("jsonl", '{"tokens": "Owls hunt"}', "list of tokens, not a str"),
        ("jsonl", '["Elk", " ", ""]', "token 2 is blank"),
        ("jsonl", '["Elk", 3]', "token 2 is not a string"),
        ("jsonl", '{"tokens": ["a"], "tags": []}', "1 tokens but 0 tags"),
        ("jsonl", '"\\ud83d"', "surrogate"),
        ("text", "café au lait".encode("latin-1"), "`encoding`"),
        ("text", "Owls".encode("utf-16-le"), "`encoding`"),
        ("text", "( (S (NP (NNS Owls))))", "`input='trees'`"),
        ("words", "a", "unknown `input`"),
    ],
)
def test_errors_name_the_cause(read, kind, content, message):
    with pytest.raises(SynparseError, match=message):
        read(content, kind)


def test_skipped_lines_stay_aligned(read, caplog):
    assert words(read('"a"\n{\n"b"', "jsonl", skip_invalid=True)) == ["a", "", "b"]
    assert "line 2" in caplog.text


def pipe_without_end(monkeypatch, unit):
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            data = unit * (len(buffer) // len(unit))
            buffer[: len(data)] = data
            return len(data)

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Endless())))


@pytest.mark.parametrize(
    ("kind", "unit"),
    [
        *((kind, b"owl/NN ") for kind in ("lines", "tokens", "tagged", "jsonl")),
        ("tagged", b"owl\tNN\n"),
        ("tagged", b" "),
    ],
)
def test_an_endless_sentence_is_refused_in_little_memory(monkeypatch, kind, unit):
    pipe_without_end(monkeypatch, unit)
    tracemalloc.start()
    try:
        with pytest.raises(SynparseError, match=r"line 1: .*100,000 characters"):
            next(read_sentences(None, kind, Tokeniser()))
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_the_longest_line_is_read_and_a_longer_one_can_be_skipped(read):
    lines = ["x" * LONGEST_RECORD, "x" * (LONGEST_RECORD + 1), "x " * 2 * LONGEST_RECORD, "Elk ."]
    sentences = read("\n".join(lines), "tokens", skip_invalid=True)
    assert words(sentences) == [lines[0], "", "", "Elk ."]
    assert sentences[-1].line == 4


def test_a_treebank_with_a_header_is_not_parsed_as_text(read):
    with pytest.raises(SynparseError, match="`input='trees'`"):
        read("/* Two trees */\n" + "( (IP-MAT (NP-SBJ *pro*)\n  (VB go)))\n" * 2, "text")


def test_two_words_and_an_ideographic_space(read):
    assert read("猫\u3000走る\n", "tokens")[0].words == ["猫", "走る"]


@pytest.mark.parametrize("unit", [b"Owls hunt. ", b"owl ", b"x"])
def test_an_endless_line_streams_in_constant_memory(monkeypatch, unit):
    pipe_without_end(monkeypatch, unit)
    sentences = read_sentences(None, "text", Tokeniser())
    next(sentences)
    tracemalloc.start()
    try:
        assert sum(1 for _ in islice(sentences, 8)) == 8
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_line_typed_at_a_terminal_ends_its_sentence(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(Terminal(b"Owls hunt\nElk graze\n")))
    assert words(read_sentences(None, "text", Tokeniser())) == ["Owls hunt", "Elk graze"]


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_line_whose_spaces_are_all_of_another_kind(read, space):
    assert read(space.join(["Elk", "graze", "."]), "tokens") == read("Elk graze .", "tokens")
    assert read(space.join(["a/A", "b/B", "c/C"]), "tagged")[0].tags == ["A", "B", "C"]
