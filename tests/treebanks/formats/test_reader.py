import bz2
import gzip
import logging
import lzma

import nltk
import pytest
from tree_tools import parse_tree

import synparse
from treebanks.formats import brackets
from treebanks.formats.read_trees import read_numbered_trees, read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.support.errors import SynparseError
from treebanks.trees.labels import category

OWLS = "(S (NP (NNS Owls)) (VP (VBP hunt)))"
ELK = "(S (NP (NNS Elk)) (VP (VBP graze)))"
BOTH = [f"(ROOT {OWLS})", f"(ROOT {ELK})"]


@pytest.fixture(params=[64, brackets.CHUNK_CHARACTERS], ids=["tiny chunks", "one chunk"])
def read(request, tmp_path, monkeypatch, caplog):
    """Read a text as a file; chunks that end inside trees must change nothing."""
    monkeypatch.setattr(brackets, "CHUNK_CHARACTERS", request.param)
    caplog.set_level(logging.INFO, "synparse")

    def run(text, **options):
        path = tmp_path / "trees.mrg"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [format_tree(tree) for tree in read_trees(path, **options)]

    return run


@pytest.mark.parametrize(
    "root", ["( {})", "({} )", "(ROOT {})", "(TOP {})", "(VROOT {})", "{}", "( (ROOT {}))"]
)
def test_layouts_give_the_same_trees(read, root):
    for gap in (" (", "(", "\n\t(", "\n\xa0\xa0("):
        trees = [root.format(tree).replace(" (", gap) for tree in (OWLS, ELK)]
        for between in ("\n", "\r\n\r\n", " ", "", "\n  "):
            assert read(between.join(trees * 3)) == BOTH * 3


@pytest.mark.parametrize("root", ["( {})", "(ROOT {})", "{}"])
def test_lines_need_no_indentation(read, root):
    assert read("\n".join(root.format(t).replace(" (", "\n(") for t in (OWLS, ELK))) == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff( {} )\n( {} )",
        "*x*  Copyright (C) 1990  *x*\n\n( {} )\n*x*  Copyright (C) 1991  *x*\n( {} )\n",
        "Field notes (second draft)\n\n( {} )\n( {} )\n",
        "<S ID=1>\n( {} )\n</S>\n<S ID=2>\n( {} )\n</S>\n",
        "( {} (ID notes,1.1))\n( (CODE <p>) {} (ID notes,1.2))\n",
        "(CODE <p>)\n( {} )\n( (CODE (SYM SpeakerA1) (. .)) )\n( {} (SU /))\n",
    ],
)
def test_what_stands_beside_the_trees_is_ignored(read, text):
    assert read(text.format(OWLS, ELK)) == BOTH


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("( (NP (NNS Owls)) (VP (VBP hunt)) )", "(NP (NNS Owls)) (VP (VBP hunt))"),
        ("(TOP (UH Oh))", "(UH Oh)"),
        ("(UH Oh)", "(UH Oh)"),
        ("(S (NP-SBJ (NP (-NONE- *))) (VP (VB Go)))", "(S (VP (VB Go)))"),
        ("(S (NP-SBJ -NONE- *-1) (VP (VB Go)))", "(S (VP (VB Go)))"),
        ("(NP (NP (NN elk)) (SBAR (-NONE- 0)))", "(NP (NP (NN elk)))"),
        ("(NP (CODE -LRB-) (NN a) (CODE <b>))", "(NP (-LRB- -LRB-) (NN a))"),
        ("( (S (RB So)\n  ( (VP (VB go)))))", "(S (RB So) (VP (VB go)))"),
        ("(NP (ID ad) (SU hoc) (TOP (NN hat)))", "(NP (ID ad) (SU hoc) (TOP (NN hat)))"),
        ("(NP (CD 5\xa0km) (LS \xa0A))", "(NP (CD 5\xa0km) (LS \xa0A))"),
        ("(NP (NN cafe\u0301))", "(NP (NN caf\xe9))"),
    ],
)
def test_normalising(read, raw, clean):
    assert read(raw) == [f"(ROOT {clean})"]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("NP-SBJ=2", "NP"),
        ("NP=2", "NP"),
        ("CLS-SUJ", "CLS"),
        ("ADVP|PRT", "ADVP"),
        ("NC##g=m##", "NC"),
    ]
    + [(label, label) for label in ("-LRB-", "PRP$", "P+D", "#", "''", "")],
)
def test_categories(label, expected):
    assert category(label) == expected


def test_wordless_trees_are_counted_and_do_not_use_up_the_limit(read, caplog):
    assert read(f"(TOP (S (-NONE- *)))\n{OWLS}\n(())\n{ELK}\n{OWLS}\n", limit=2) == BOTH
    assert caplog.messages == ["Left out 2 trees with no words"]


FAULTS = [
    ("(NP (NN ice) (HYPH ) (NN cap))", "no word in (HYPH )"),
    ("(S (NP (NN ice)) (VP (VB melts))", "missing 1 closing bracket"),
    ("(S (NP (NN ice))) (VP (VB melts)))", "extra closing bracket"),
    ("(S (NN ice cap))", "expected one word"),
    ("(S (NN ice) melts)", "text with no tag"),
    ("(S (NP (NN ice", "expected one word"),
]


@pytest.mark.parametrize(("bad", "cause"), FAULTS)
@pytest.mark.parametrize("root", ["( {} )", "(TOP {})", "{}"])
def test_an_invalid_tree_is_named_or_skipped(read, caplog, root, bad, cause):
    text = "".join(root.format(tree) + "\n" for tree in (OWLS, OWLS, bad, ELK))
    if bad.endswith("ice") and root != "{}":
        cause = "missing"
    with pytest.raises(SynparseError, match=r"trees\.mrg, line 3: ") as error:
        read(text)
    assert cause in str(error.value)
    assert read(text, limit=2) == [BOTH[0]] * 2
    assert read(text, skip_invalid=True) == [BOTH[0], *BOTH]
    assert caplog.messages == [f"Left out an invalid tree: {error.value}"]


@pytest.mark.parametrize("root", ["( {})", "{}"])
def test_a_missing_and_an_extra_bracket_do_not_swallow_what_is_between(read, caplog, root):
    text = "\n".join(root.format(tree) for tree in (OWLS[:-1], OWLS, ELK, ELK + ")"))
    assert read(text, skip_invalid=True) == BOTH
    assert len(caplog.messages) == 2


def test_a_missing_bracket_among_trees_on_one_line(read):
    assert read(f"( {OWLS} ( {OWLS}) ( {ELK})", skip_invalid=True) == BOTH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Owls hunt (mostly) at night.\n", "no bracketed trees"),
        ("# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n", "CoNLL-U"),
        ("(NP (NN café))".encode("latin-1"), "`encoding`"),
        (f"{OWLS[1:]}\n{ELK}\n", "line 1: .*opening bracket"),
    ],
)
def test_files_that_are_not_treebanks(read, text, cause):
    with pytest.raises(SynparseError, match=rf"trees\.mrg.*{cause}"):
        read(text)


def test_encoding(read):
    assert read("(NN café)".encode("latin-1"), encoding="latin-1") == ["(ROOT (NN café))"]


def test_line_numbers(read, tmp_path):
    read("Title\n\n" + f"( {OWLS}\n)\n\n" * 4)
    assert [line for line, _ in read_numbered_trees(tmp_path / "trees.mrg")] == [3, 6, 9, 12]


def test_a_folder_with_compressed_files_and_paperwork(tmp_path):
    for name, module in (("a.mrg.gz", gzip), ("b.xz", lzma), ("c.bz2", bz2)):
        (tmp_path / name).write_bytes(module.compress(f"(NN {name})".encode()))
    (tmp_path / "LICENSE.txt").write_text("( (NP Quoted Example) )\n")
    (tmp_path / "notes.txt").write_text("Three files.\n")
    assert [tree.words() for tree in read_trees(tmp_path)] == [["a.mrg.gz"], ["b.xz"], ["c.bz2"]]


def test_a_treebank_file_is_not_paperwork_whatever_its_title(tmp_path):
    (tmp_path / "copying-machines.mrg").write_text(OWLS)
    (tmp_path / "license.psd").write_text(ELK)
    assert list(map(format_tree, read_trees(tmp_path))) == BOTH


def test_a_folder_with_no_trees(tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing yet.\n")
    with pytest.raises(SynparseError, match="no bracketed trees"):
        list(read_trees(tmp_path))


def test_sections(tmp_path):
    for section in range(5):
        (tmp_path / f"{section:02}").mkdir()
        (tmp_path / f"{section:02}/wsj_{section:02}01.mrg").write_text(f"(CD {section})")

    def chosen(sections):
        return "".join(tree.words()[0] for tree in read_trees(tmp_path, sections=sections))

    assert (chosen("02-04"), chosen("0,3-4"), chosen("01")) == ("234", "034", "1")
    for sections, cause in (
        ("04-06", "section 05, 06"),
        ("3-1", "must look like"),
        ("dev", "must"),
    ):
        with pytest.raises(SynparseError, match=cause):
            chosen(sections)


def test_trees_in_memory_are_normalised_like_files(tmp_path):
    raw = "(TOP (S (NP-SBJ (NNS Owls)) (VP (VBP hunt) (NP (-NONE- *)))))"
    (tmp_path / "elk").write_text(ELK)
    source = [nltk.Tree.fromstring(raw), tmp_path / "elk", parse_tree(OWLS)]
    assert list(map(format_tree, read_trees(source))) == [*BOTH, BOTH[0]]
    assert list(map(format_tree, read_trees(source[0]))) == BOTH[:1]
    assert next(read_trees([nltk.Tree("X", ["("])])).words() == ["-LRB-"]


def test_bad_trees_in_memory():
    with pytest.raises(SynparseError, match=r"'(the|owl)'.*tag of its own"):
        list(read_trees([nltk.Tree.fromstring("(NP the owl)")]))
    with pytest.raises(TypeError, match="not list"):
        list(read_trees([["Owls", "hunt"]]))


def test_the_library_reads_and_writes_nltk_trees(tmp_path):
    trees = list(map(nltk.Tree.fromstring, BOTH))
    for pretty in (False, True):
        synparse.write_trees(trees, tmp_path / "out.mrg.gz", pretty=pretty)
        assert list(synparse.read_trees(tmp_path / "out.mrg.gz")) == trees
