"""Penn-Helsinki treebanks: lemmas, bare empty elements and notes, told from the whole file."""

import io
import logging

import nltk
import pytest

import synparse
from treebanks.formats import brackets, conventions
from treebanks.formats.read_trees import read_trees
from treebanks.formats.write_trees import format_tree
from treebanks.support.errors import SynparseError
from treebanks.trees.annotation import Conventions, recognise

GEESE = """( (IP-MAT (NP-SBJ (NS-N Geese-goose))
          (VBD flew-fly)
          (PP (P to-to) (NP (NPR-D Long<dash/>Mere-long<dash/>mere)))
          (. .-.)) (ID FEN,.1))
"""
GEESE_READ = "(ROOT (IP (NP (NS Geese)) (VBD flew) (PP (P to) (NP (NPR Long-Mere))) (. .)))"
HEADING = "( (META (N-N Chapters-chapter)) (ID FEN,.0))\n"
PENN = "( (S (NP (JJ well-known) (NNS owls) (SYM *)) (VP (VBD won) (NP (CD 0)) (RB *so*))))\n"
PENN_WORDS = ["well-known", "owls", "*", "won", "0", "*so*"]


@pytest.fixture(params=[64, brackets.CHUNK_CHARACTERS], ids=["tiny chunks", "one chunk"])
def write(request, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(brackets, "CHUNK_CHARACTERS", request.param)
    caplog.set_level(logging.INFO, "synparse")

    def run(text, name="trees.psd"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return run


def shown(source, **options):
    return [format_tree(tree) for tree in read_trees(source, **options)]


def words(source, **options):
    return [tree.words() for tree in read_trees(source, **options)]


def test_lemmas_are_not_part_of_the_words(write, caplog):
    path = write(HEADING + GEESE)
    assert shown(path) == ["(ROOT (META (N Chapters)))", GEESE_READ]
    assert caplog.messages == [
        f"Read {path} as Penn-Helsinki trees; not taken as words: lemmas, IDs or comments"
    ]


def test_lemmas_show_without_any_other_sign(write):
    assert words(write("(S (N Elk-elk) (V ran-run) (. .-.))")) == [["Elk", "ran", "."]]


@pytest.mark.parametrize(
    ("leaf", "word"),
    [
        ("(N reed<dash/>-reed)", "reed-"),
        ("(, <dash/>)", "-"),
        ("(, <dash>-</dash>)", "-"),
        ("(, -)", "-"),
        ("(, -----)", "--"),
        ('(" "-"-")', '"'),
        ("(ADJ Well-known-well-known)", "Well-known"),
        ("(N e-mails-email)", "e-mails"),
        ("(NUM 0-zero)", "0"),
        ("(X *-*)", "*"),
        ("(NPR Ely)", "Ely"),
    ],
)
def test_odd_leaves_among_lemmas(write, leaf, word):
    assert words(write(f"{GEESE * 3}( (FRAG {leaf}))"))[-1] == [word]


@pytest.mark.parametrize(
    "empty",
    [
        *("(NP-SBJ *con*)", "(NP-SBJ *con*-D)", "(NP *T*-1)", "(NP-SBJ *-2)", "(NP-SBJ *)"),
        *("(NP-OB1 *を*)", "(NP-SBJ *speaker+pro*)", "(WNP-1 0)", "(C 0)", "(TO *)", "(P *.e*)"),
        *("(NP-SBJ\u3000 *pro*)", "(NP-SBJ \u3000*pro*)", "(NP-SBJ\u3000*pro*)"),
    ],
)
def test_empty_elements_need_no_none_tag(write, empty):
    text = f"( (IP-MAT (CP-THT {empty}) (VB count) (NUM 0) (CD 0) (SYM *) (PU \u3000)))"
    assert shown(write(text)) == ["(ROOT (IP (VB count) (NUM 0) (CD 0) (SYM *) (PU \u3000)))"]


@pytest.mark.parametrize(
    "text",
    [
        "( (IP (NP (N elk))) (METADATA (AUTHOR Somebody) (YEAR 1900)))",
        "( (CODING a:b:c) (IP (NP (N elk))))",
        "( (IP (CODING-IP-MAT a:b) (NP (N elk))))",
        "( (VERSION (FORMAT dash) (HASH (MD5 0f))))\n\n( (IP (NP (N elk))))",
        "( (IP (NP;*SBJ* (N elk))))",
        "( (IP-MAT (NP-SBJ;{ELK} (N elk) (LB |)) (COMMENT unsure) (X {doubt}) (PP RMV:at_dusk)))",
    ],
)
def test_annotation_is_neither_word_nor_category(write, text):
    assert shown(write(text)) == ["(ROOT (IP (NP (N elk))))"]


def test_a_label_with_a_hyphen_of_its_own(write):
    assert shown(write("( (multi-sentence (N elk)))")) == ["(ROOT (multi-sentence (N elk)))"]


@pytest.mark.parametrize(
    "text",
    [
        "(ADJP (JJ well-known))",
        "(INTJ (UH bye-bye))",
        "(NP (JJ so-so) (NN tom-tom))",
        "(NP (JJ well-known) (JJ long-eared) (NN night-owl))",
        "(IP (C 0) (N *) (NP *) (ADV *very*) (X <dash/>) (X {a}) (SYM 1=2))",
        "(NP (VERSION two) (FORMAT deep))",
        PENN[2:-2],
    ],
)
def test_other_trees_keep_their_words_and_read_back(write, caplog, text):
    path = write(text)
    assert shown(path) == [f"(ROOT {text})"]
    assert shown(write(f"(ROOT {text})")) == shown([nltk.Tree.fromstring(text)]) == shown(path)
    assert not caplog.messages


def test_one_slip_does_not_change_how_a_penn_file_reads(write):
    traces = "( (S (NP (-NONE- *)) (VB Go)) (ID a))\n" * 3 + "( (S (NP-SBJ *) (VB Go)))\n"
    assert words(write(PENN + traces))[0] == PENN_WORDS


def test_what_we_write_reads_back_unchanged(write, tmp_path):
    text = GEESE + "( (INTJ Ha<dash/>ha-ha<dash/>ha) (, <dash/>) (NUM 0-0))"
    trees = list(synparse.read_trees(write(text)))
    assert trees[1].leaves() == ["Ha-ha", "-", "0"]
    for some in (trees, trees[1:]):
        synparse.write_trees(some, tmp_path / "again.psd")
        assert list(synparse.read_trees(tmp_path / "again.psd")) == some
        assert list(synparse.read_trees(some)) == some


def test_the_end_of_a_file_decides_for_its_start(write, monkeypatch):
    monkeypatch.setattr(conventions, "_ENOUGH_WORDS", 10)
    path = write("( (CP (C 0) (VB go)))\n" * 60 + "( (IP (NP-SBJ *pro*) (VB go)))\n")
    assert words(path) == [["go"]] * 61
    assert words(path, limit=1) == [["go"]]


def test_a_limit_and_standard_input(write, monkeypatch, caplog):
    assert words(write(HEADING + GEESE * 600), limit=1) == [["Chapters"]]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((HEADING + GEESE).encode())))
    assert words("-", limit=1) == [["Chapters"]]
    assert len(caplog.messages) == 2 and "standard input" in caplog.messages[1]


def test_a_short_file_goes_by_its_folder_and_a_long_one_by_itself(write, tmp_path, caplog):
    assert words(write(HEADING, "a.psd")) == [["Chapters-chapter"]]
    write(GEESE * 2, "b.psd")
    write("(NP (ADJ well-known) (NS geese))", "c.psd")
    write(PENN * 10, "d.mrg")
    write(HEADING, "e.psd")
    caplog.clear()
    first, _, _, *rest = words(tmp_path)
    assert [first, *rest] == [["Chapters"], ["well-known", "geese"], *[PENN_WORDS] * 10, first]
    assert len(caplog.messages) == 1


def test_trees_without_lemmas_added_to_a_file_with_them(write):
    added = "(ROOT (NP (ADJ well-known) (NS geese) (. .)))"
    assert shown(write(GEESE + f"{added}\n" * 9)) == [GEESE_READ, *[added] * 9]


def test_raw_trees_in_memory():
    trees = [nltk.Tree.fromstring(text) for text in (HEADING, GEESE)]
    assert shown(iter(trees)) == ["(ROOT (META (N Chapters)))", GEESE_READ]


def test_recognising_drops_nothing():
    (raw,) = brackets.read_brackets(io.StringIO(GEESE.replace("(VBD", "(NP *T*-1) (VBD")), "text")
    arrays, lemmas, empty, note = recognise(raw, Conventions(helsinki=True, lemmas=True))
    assert [arrays.leaf(row) for row in empty.nonzero()[0]] == [("NP", "*T*-1")]
    assert [arrays.leaf(row) for row in note.nonzero()[0]] == [("ID", "FEN,.1")]
    found = [lemmas[word] for word in arrays.word if word in lemmas]
    assert found == ["goose", "fly", "to", "long-mere", "."]


def test_commands_see_the_real_words(write, cli, model_path):
    gold = write(GEESE)
    assert synparse.evalb(gold, write(GEESE_READ, "parse.mrg")).brackets == (4, 4, 4)
    parsed = cli("parse", gold, "--input", "trees", "--model", model_path)
    assert nltk.Tree.fromstring(parsed.out).leaves() == ["Geese", "flew", "to", "Long-Mere", "."]


SEARCH = """/*
PREFACE:
CorpusSearch
query: (NP* iDoms (N elk)) AND (corpus/*/x (y z))
*/
/~*
Elk (graze
(FEN,.1)
*~/
/*
1 IP-MAT:  1 IP-MAT, 2 NP-SBJ
*/
{}
/~* Elk graze (FEN,.2) *~/ /* (N owl)) */
{} /* ) */
/*
FOOTER (hits/tokens/total)
*/
"""


@pytest.mark.parametrize(
    "tree",
    [
        "( (IP-MAT (NP-SBJ (N Elk)) (SYM /*) (NUM 12)) (ID FEN,.1))",
        "(0 (1 IP-MAT (2 NP-SBJ (3 N Elk)) (5 SYM /*) (7 NUM 12)) (9 ID FEN,.1))",
        "(NODE (IP-MAT (NP-SBJ (N Elk)) (SYM /*) (NUM 12)) (ID FEN,.1))",
    ],
)
def test_corpussearch_output(write, tree):
    path = write(SEARCH.format(tree, tree))
    assert shown(path) == ["(ROOT (IP (NP (N Elk)) (SYM /*) (NUM 12)))"] * 2
    with pytest.raises(SynparseError, match="line 15: no word"):
        shown(write(SEARCH.format(tree, "( (NP (N )))")))


@pytest.mark.parametrize("before", ["", GEESE])
def test_a_comment_that_never_closes(write, before):
    with pytest.raises(SynparseError, match="never closed"):
        shown(write(f"{before}/* a note\n{GEESE}"))


TIGER = '<corpus>\n<s id="s1">\n<graph root="s1_500">\n<terminals>\n<t id="s1_1" word="("/>\n'


@pytest.mark.parametrize("skip_invalid", [False, True])
@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("(S (VP (NN 0=Mice) (VBN 3=eaten)) (VBP 1=have) (NNS 2=owls))\n", "discontinuous"),
        ("(S (VP (NN 0) (VBN 2)) (VBP 1))\tMice are eaten\n", "discontinuous"),
        ("( (S (NP-SBJ The owls)\n     (VP hunt\n       (NP mice))\n     .))\n", r"\.prd"),
        ("%% word tag\n#BOS 1 0 0 0\n(\t$(\t--\t--\t0\nElk\tNN\t--\tSB\t500\n#EOS 1\n", "Negra"),
        (TIGER, "TIGER XML"),
        (TIGER.replace("\n", "\n  "), "TIGER XML"),
        ("(S (NP (NNS (Elk))) (VP (VBP (graze))))\n", "brackets of its own"),
        ("fen-1\t(S (NP (NNS Elk)) (VP (VBP graze)))\n", "an ID .* and a tab"),
        ("( (VERSION (FORMAT deep)))\n( (NP (N (ORTHO elk))))\n", "deep format"),
    ],
)
def test_other_layouts_are_named(write, text, layout, skip_invalid):
    with pytest.raises(SynparseError, match=rf"trees\.psd.*{layout}"):
        shown(write(text * 2), skip_invalid=skip_invalid)
