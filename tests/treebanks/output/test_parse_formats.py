import io
import json
from xml.etree import ElementTree

import nltk
import pytest
from tree_tools import parse_tree

from treebanks.output.write_parses import write_parses
from treebanks.support.errors import SynparseError
from treebanks.text.sentence import Parse, Sentence
from treebanks.trees.tree import Tree

BLANK = Parse(Sentence([], line=2), None)


def flat(words, label="S", score=-1.5, **fields):
    tree = Tree("ROOT", [Tree(label, [Tree("X", word=word) for word in words])])
    tree.confidence, tree.children[0].confidence = 1.0, 0.75
    return Parse(Sentence(words, line=1), tree, score, **fields)


def written(parses, format, **options):
    stream = io.StringIO()
    write_parses(parses, stream, format, **options)
    return stream.getvalue()


def svg_texts(document):
    return [node.text for node in ElementTree.fromstring(document).findall(".//{*}text")]


@pytest.mark.parametrize("format", ["ptb", "pretty"])
def test_we_and_nltk_read_the_brackets_back(format):
    text = written([flat(["f(x)", ":-)", "\\", "(", "au \n moins", "cafe\u0301"])], format)
    expected = ["f-LRB-x-RRB-", ":--RRB-", "\\", "-LRB-", "au_moins", "café"]
    assert parse_tree(text).words() == nltk.Tree.fromstring(text).leaves() == expected


def test_a_blank_line_gives_a_blank_line():
    assert written([BLANK, flat(["a"])], "ptb") == "\n(ROOT (S (X a)))\n"


def test_k_best():
    parses = [flat(["a"], alternatives=[flat(["a"], "NP", -2)]), BLANK]
    assert written(parses, "ptb", k_best=2) == (
        "-1.5000\t(ROOT (S (X a)))\n-2.0000\t(ROOT (NP (X a)))\n\n\n"
    )
    assert "# 2: score -2.0000\n(ROOT\n  (NP" in written(parses, "pretty", k_best=2)
    assert "score -2.0000" in svg_texts(written(parses, "svg", k_best=2))
    record = json.loads(written(parses[:1], "jsonl", k_best=2))
    assert [other["tree"] for other in record["alternatives"]] == ["(ROOT (NP (X a)))"]


def test_jsonl_keeps_the_users_tokens():
    parses = [flat(["(", "e\u0301"], score=float("-inf"), fallback=True), BLANK]
    first, second = map(json.loads, written(parses, "jsonl").splitlines())
    assert first["tokens"] == ["(", "e\u0301"]
    assert first["tree"] == "(ROOT (S (X -LRB-) (X é)))"
    assert first["spans"][1] == {
        "label": "S",
        "text": "( e\u0301",
        "start_char": None,
        "end_char": None,
        "confidence": 0.75,
        "head": None,
        "start": 0,
        "end": 2,
        "head_index": None,
    }
    assert (first["score"], first["fallback"], first["tags_ignored"]) == (None, True, False)
    assert (second["line"], second["tokens"], second["tree"]) == (2, [], None)


def test_each_parse_is_written_before_the_next_is_made():
    stream = io.StringIO()

    def parses():
        yield flat(["a"])
        assert stream.getvalue() == "(ROOT (S (X a)))\n"

    write_parses(parses(), stream, "ptb")


def test_svg_is_one_document_in_which_words_stay_text():
    texts = svg_texts(written([flat(["<script>", "50%_&"]), BLANK, flat(["\x07"])], "svg"))
    assert texts == ["ROOT", "S", "X", "<script>", "X", "50%_&", "ROOT", "S", "X", "\ufffd"]


def test_svg_of_a_very_deep_tree():
    tree = Tree("X", word="owl")
    for _ in range(1500):
        tree = Tree("NP", [tree])
    assert len(svg_texts(written([Parse(Sentence(["owl"]), tree)], "svg"))) == 1502


def test_unknown_format():
    with pytest.raises(SynparseError, match="choose from ptb"):
        written([], "xml")
