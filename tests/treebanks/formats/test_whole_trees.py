"""Reading and writing with nothing lost, and dressing a new parse in an old tree's annotation."""

import pytest

import synparse
from treebanks.formats import brackets
from treebanks.formats.read_trees import read_trees
from treebanks.formats.whole_trees import dress, format_psd, read_whole_trees
from treebanks.formats.write_trees import format_tree
from treebanks.trees.tree import Tree

PSD = """\
A header line
/* The first
   chapter (draft) */
( (CODE <P_1>) (ID OWLS,.0))

<S ID=1>
( (METADATA (AUTHOR anon))
  (IP-MAT (CODE {COM:start})
          (NP-SBJ-1 (ADJ-N Snow<dash/>white-snow<dash/>white) (NS-N##g=f## owls-owl))
          (CODE <P_2>)
          (VBD flew-fly)
          (NP-OB1=2 *ICH*-1)
          (ADVP (ADV homewards-home) (CODE {COM:unsure}) (ADV again-again))
          (. .-.))
  (ID OWLS,.1))

/~* They slept *~/
( (IP-MAT (NP-SBJ *pro*) (VBD slept-sleep)) (ID OWLS,.2))
/* The end */
"""


@pytest.fixture
def psd(tmp_path):
    (tmp_path / "owls.psd").write_text(PSD)
    return tmp_path / "owls.psd"


def flat(words, tag="N"):
    return Tree("ROOT", [Tree("S", [Tree(tag, (), word) for word in words])])


@pytest.mark.parametrize("pretty", [True, False])
@pytest.mark.parametrize("chunk", [160, 200, 1 << 22])
def test_only_white_space_changes(psd, tmp_path, monkeypatch, pretty, chunk):
    monkeypatch.setattr(brackets, "CHUNK_CHARACTERS", chunk)
    synparse.write_whole_trees(synparse.read_whole_trees(psd), tmp_path / "copy", pretty=pretty)
    assert (tmp_path / "copy").read_text().split() == PSD.split()


def test_a_tree_has_its_id_words_and_comments(psd):
    first, second, third = synparse.read_whole_trees(psd)
    assert [tree.id for tree in (first, second, third)] == ["OWLS,.0", "OWLS,.1", "OWLS,.2"]
    assert first.comments == ["A header line", "/* The first\n   chapter (draft) */"]
    assert [second.words, third.words] == [tree.words() for tree in read_trees(psd)]
    assert (first.words, second.closing_comments) == ([], [])
    assert third.closing_comments == ["/* The end */"]


def test_two_files_become_one_that_reads(psd, tmp_path):
    synparse.write_whole_trees(synparse.read_whole_trees([psd, psd]), tmp_path / "both")
    trees = list(synparse.read_whole_trees(tmp_path / "both"))
    assert len(trees) == 6
    assert trees[3].comments[:2] == ["/* The end */", "/* A header line */"]


def test_a_comment_on_a_trees_line_keeps_its_side(tmp_path):
    (tmp_path / "a").write_text("/* a */ (S (N x)) /* b */\n/* c */ (S (N y))\n(NP -NONE- *)\n")
    synparse.write_whole_trees(
        synparse.read_whole_trees(tmp_path / "a"), tmp_path / "b", pretty=False
    )
    expected = "/* a */\n(S (N x))\n/* b */\n/* c */\n(S (N y))\n(NP (-NONE- *))\n"
    assert (tmp_path / "b").read_text() == expected


def test_the_trees_before_a_fault_are_given(tmp_path):
    (tmp_path / "a").write_text("(S (N x))\n(S (N y))\n(S (N ))\n")
    trees = read_whole_trees(tmp_path / "a")
    assert [next(trees).words, next(trees).words] == [["x"], ["y"]]
    with pytest.raises(synparse.SynparseError, match="line 3"):
        next(trees)


def test_a_new_parse_keeps_the_id_lemmas_and_notes(psd):
    old = list(read_whole_trees(psd))[1]
    leaves = flat(old.words).leaves()
    trace = Tree("NP", (), "*T*")
    trace.empty = True
    parse = Tree("ROOT", [Tree("IP", [leaves[0], Tree("VP", [*leaves[1:3], trace]), *leaves[3:]])])
    assert format_psd(parse, old, "unused") == (
        "<S ID=1>\n"
        "( (METADATA (AUTHOR anon))\n"
        "  (IP (CODE {COM:start})\n"
        "      (N Snow<dash/>white-snow<dash/>white)\n"
        "      (VP (N owls-owl) (CODE <P_2>) (N flew-fly) (NP *T*))\n"
        "      (N homewards-home)\n"
        "      (CODE {COM:unsure})\n"
        "      (N again-again)\n"
        "      (N .-.))\n"
        "  (ID OWLS,.1))\n\n"
    )
    assert parse.words() == old.words
    with pytest.raises(synparse.SynparseError, match="has 1 words"):
        dress(flat(["owls"]), old)


@pytest.mark.parametrize("penn", [True, False])
def test_odd_words_read_back(tmp_path, penn):
    sentences = [
        ["*", "0", "*really*", "*T*-1", "{x}", "RMV:x", "<dash/>", "<word/>", "/*", "*/", "\\"],
        ["so-so", "tut-tut", "bye-bye"],
        ["a", "well-known", "owl"],
    ]
    parses = [flat(words, "ADV") for words in sentences]
    if penn:
        parses[2].children[0].children.append(Tree("-NONE-", (), "*"))
        parses[2].children[0].children[-1].empty = True
    text = "".join(format_psd(parse, None, f"my text,{n}") for n, parse in enumerate(parses))
    (tmp_path / "new.psd").write_text(text)
    assert "(ADV well-known)" in text and "(ID my_text,0)" in text
    olds = list(read_whole_trees(tmp_path / "new.psd"))
    assert [old.words for old in olds] == sentences
    assert "".join(map(format_psd, parses, olds, strict=True)) == text


def test_a_symbol_needs_no_mark():
    assert format_tree(dress(flat(["*", "0"], "SYM"))) == "( (S (SYM *) (SYM 0)))"
