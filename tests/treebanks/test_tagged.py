import gzip
import tarfile

import nltk
import pytest

from treebanks.support.errors import SynparseError
from treebanks.tag_sets import choose_tag_set
from treebanks.tagged import count_tags

OWLS = {("Owls", "NNS"): 1, ("hunt", "VBP"): 1}
BNC = """<?xml version="1.0" encoding="UTF-8"?>
<bncDoc><teiHeader><title>Owls</title></teiHeader><wtext><s n="1">
<mw c5="AV0"><w c5="PRF" hw="of">Of </w><w c5="NN1">course </w></mw><pb n="2"/>
<hi><w c5="NN2">owls </w></hi><w c5="NN1-VVB">hunt</w><w c5="UNC"/><c c5="PUN">.</c>
</s></wtext></bncDoc>"""
CONLLU = """# text = du hibou
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\tP\t_\t3\tcase\t_\t_
2\t5 000\t5 000\tNUM\t_\t_\t3\tnummod\t_\t_
2.1\tvu\tvoir\tVERB\tV\t_\t_\t_\t_\t_
3\thibou\thibou\tNOUN\tNC\t_\t0\troot\t_\t_

"""


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_treebank_without_traces(tmp_path):
    tree = "( (S (NP-SBJ (NNS Owls)) (VP (VBP hunt) (NP (-NONE- *)))) )"
    assert count_tags(write(tmp_path / "trees", tree)) == OWLS


def test_objects_in_memory():
    assert count_tags([nltk.Tree.fromstring("(S (NNS Owls) (VBP hunt))")]) == OWLS
    assert count_tags([[("Owls", "NNS-TL")], [("hunt", "VBP")]]) == OWLS
    assert count_tags([("Owls", "NNS"), ("hunt", "VBP")]) == OWLS
    assert count_tags({"Owls": "NNS", "hunt": "VBP"}) == OWLS == count_tags(OWLS)


def test_bnc_ignores_unit_tags_and_ambiguity_tags(tmp_path):
    path = tmp_path / "A00.xml.gz"
    path.write_bytes(gzip.compress(BNC.encode()))
    assert set(count_tags(path)) == {
        ("Of", "PRF"),
        ("course", "NN1"),
        ("owls", "NN2"),
        (".", "PUN"),
    }


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_columns(tmp_path, name):
    path = write(tmp_path / name, "\ufeff" + CONLLU.replace("\n", "\r\n"))
    assert set(count_tags(path)) == {("de", "ADP"), ("5 000", "NUM"), ("hibou", "NOUN")}
    assert set(count_tags(path, format="conllu-xpos")) == {("de", "P"), ("hibou", "NC")}


def test_brown_folder_and_archive(tmp_path):
    folder = tmp_path / "brown"
    folder.mkdir()
    write(folder / "README", "The corpus (revised) and/or its manual.\n")
    write(folder / "ca01", "\n\tOwls/nns-tl-hl 1/2/cd --/--\n\nOwls/nns\n")
    with tarfile.open(tmp_path / "brown.tar.xz", "w:xz") as archive:
        archive.add(folder, "brown")
    expected = {("Owls", "NNS"): 2, ("1/2", "CD"): 1, ("--", "--"): 1}
    assert count_tags(folder) == expected == count_tags(tmp_path / "brown.tar.xz")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "Owls hunt mice.", "no tags found"),
        ("a.txt", "", "no tags found"),
        ("a.txt", "Owls/NNS hunt/VBP\nmice ./.", "line 2: 'mice' is not"),
        ("a.conllu", CONLLU + "1\towl\n", "line 8: CoNLL-U has 10"),
        ("a.xml", BNC[:-20], "line 5: not well-formed"),
        ("a.xml", "<html/>", "no tagged words"),
        ("a.tar", "Owls", "cannot unpack"),
    ],
)
def test_bad_files(tmp_path, name, text, message):
    with pytest.raises(SynparseError, match=message):
        count_tags(write(tmp_path / name, text))


@pytest.mark.parametrize(
    ("name", "tags", "verb", "minor"),
    [
        ("penn", "DT NN NNP VBZ .", "VBZ", "MD"),
        ("brown", "AT NN NP VBZ BEZ", "VBZ", "BEZ"),
        ("c5", "AT0 NN1 VVZ VBZ VBD", "VVZ", "VBZ"),
        ("universal", "DET NOUN ADJ ADV", "VERB", "AUX"),
        ("french", "DET NC ADJ ADV", "VINF", "CLS"),
    ],
)
def test_tag_sets_are_recognised(name, tags, verb, minor):
    tag_set = choose_tag_set(None, dict.fromkeys(tags.split(), 10))
    assert (tag_set.name, tag_set.category(verb), tag_set.category(minor)) == (name, "verb", None)


def test_a_tag_set_of_ones_own(tmp_path):
    path = write(tmp_path / "stts.toml", 'noun = "NN NE"\nverb = ["vvfin"]\n')
    assert choose_tag_set(path, {"NE": 1}).majors == {"NN": "noun", "NE": "noun", "VVFIN": "verb"}


@pytest.mark.parametrize(
    ("source", "tags", "message"),
    [
        (None, "NN ART VVFIN APPR", "no built-in tag set"),
        (None, "DT NN NNP NOUN", "mix the penn set"),
        ("french", "DT NN", "none of the tags"),
        ("pen", "NN", "nor one of penn"),
        ({"noun": "NN", "verb": "NN"}, "NN", "both noun and verb"),
        ({"noun": 3}, "NN", "must list tags"),
    ],
)
def test_tags_that_do_not_fit(source, tags, message):
    with pytest.raises(SynparseError, match=message):
        choose_tag_set(source, dict.fromkeys(tags.split(), 10))
