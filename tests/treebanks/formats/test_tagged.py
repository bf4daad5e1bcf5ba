import gzip
import tarfile

import nltk
import pytest

from embeddings.measures.tag_sets import choose_tag_set
from treebanks.formats.read_tagged import count_tags
from treebanks.support.errors import SynparseError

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


def test_an_archive_is_read_without_being_extracted(tmp_path, monkeypatch):
    for method in ("extract", "extractall"):  # their safe form is missing from Python 3.11.2
        monkeypatch.delattr(tarfile.TarFile, method)
    with tarfile.open(path := tmp_path / "a.tar.xz", "w:xz") as archive:
        archive.add(write(tmp_path / "one", "(S (NNS Owls))"), "./a/text")
        archive.add(write(tmp_path / "two", "hunt/vbp"), "b/text")
        archive.add(tmp_path / "two", "b/._text")
    assert count_tags(path) == OWLS
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(SynparseError, match="cannot unpack"):
        count_tags(path)


def test_an_error_in_an_archive_names_the_member(tmp_path):
    with tarfile.open(path := tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(write(tmp_path / "one", "Owls/nns hunt/vbp\nmice\n"), "news/n1")
    with pytest.raises(SynparseError, match=r"a\.tgz/news/n1, line 2"):
        count_tags(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("stats.xml", b"<treebank>\n<size><!-- a -- b --> 5 < 6 </size>"),
        ("README", b"Trees look like (S (NP Elk) (VP graze)), and tags like Elk/NNS.\n"),
        ("README.pos", b"Elk/NNS graze/VBP and\n"),
        ("notes.txt", "Corpus préparé à Orléans".encode("latin-1")),
        ("links.txt", b"https://example.org/a https://example.org/b and /usr/share/c\n"),
        ("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR/\xff/\xfe"),
    ],
)
def test_what_lies_beside_a_corpus_is_passed_over(tmp_path, caplog, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SynparseError, match="no file in it has tags"):
        count_tags(tmp_path)
    write(tmp_path / "short.pos", "==========\n\n[ Owls/NNS ]\nhunt/VBP \n")
    with caplog.at_level("INFO", "synparse"):
        assert count_tags(tmp_path) == OWLS
    assert f"Left out 1 file with no tags: {name}" in caplog.text


def test_tagged_files_in_a_folder_are_not_passed_over(tmp_path):
    write(tmp_path / "A00.xml", BNC)
    assert ("owls", "NN2") in count_tags(tmp_path)
    (tmp_path / "fr.txt").write_bytes("été/NC chaud/ADJ".encode("latin-1"))
    with pytest.raises(SynparseError, match=r"fr\.txt: not utf-8"):
        count_tags(tmp_path)
