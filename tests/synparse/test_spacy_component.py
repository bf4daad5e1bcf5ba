import pickle
import shutil
from pathlib import Path

import pytest
from tree_tools import parse_tree

import synparse
from parsing_ext.api.parser import analyse
from parsing_ext.inference.engine import Options
from treebanks.text.sentence import Parse, Sentence

spacy = pytest.importorskip("spacy")

TEXT = "The owls hunt\n(small) mice.\n\nElk graze.\n"


def pipeline(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("synparse", config={"model": str(model)})
    return nlp


@pytest.fixture(scope="module")
def nlp(model_path):
    return pipeline(model_path)


def trees(doc):
    return [sentence._.parse_string for sentence in doc.sents]


def test_trees_are_the_parsers_over_spacys_tokens(nlp, model_path):
    doc = nlp(TEXT)
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(TEXT)]
    words = [["The", "owls", "hunt", "(", "small", ")", "mice", "."], ["Elk", "graze", "."]]
    parses = analyse(synparse.Parser.load(model_path), map(Sentence, words), Options(), 1)
    assert [parse_tree(tree).spans() for tree in trees(doc)] == [p.tree.spans() for p in parses]
    assert "-LRB-" in trees(doc)[0]


def test_attributes_follow_benepar(nlp):
    from synparse.spacy.storage import store_parses

    doc = nlp.make_doc("Owls  try to hunt\n")
    bracketed = "(S (NP (NNS Owls)) (VP (VBP try) (S (VP (TO to) (VB hunt)))))"
    tree = parse_tree(bracketed)
    store_parses(doc, [(doc[:], Parse(Sentence(tree.words()), tree))])
    sentence = doc[:]
    assert (sentence._.parse_string, sentence._.labels) == (bracketed, ("S",))
    assert sentence._.parent is None
    assert [(span.text.strip(), span._.labels) for span in sentence._.constituents][1:] == [
        ("Owls", ("NP",)),
        ("try to hunt", ("VP",)),
        ("try", ()),
        ("to hunt", ("S", "VP")),
        ("to", ()),
        ("hunt", ()),
    ]
    assert [child._.parent for child in sentence._.children] == [sentence, sentence]
    assert (doc[0]._.parse_string, doc[3]._.parent.text) == ("(NP (NNS Owls))", "to hunt")
    with pytest.raises(synparse.SynparseError, match="not a constituent"):
        _ = doc[2:4]._.labels


@pytest.mark.parametrize("text", ["", " ", "  \n "])
def test_a_document_without_words(nlp, text):
    whole = nlp(text)[:]
    assert (whole._.parse_string, whole._.labels, list(whole._.constituents)) == ("", (), [])


def test_earlier_sentence_boundaries_are_kept(nlp):
    starts = [True, False, True, True]
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["Owls", "hunt", " ", "mice"], sent_starts=starts))
    assert [parse_tree(t).words() if t else [] for t in trees(doc)] == [
        ["Owls", "hunt"],
        [],
        ["mice"],
    ]


def test_a_fallback_is_marked(nlp):
    doc = nlp("Elk graze.\n\n" + "owl " * 600)
    assert [sentence._.parse_fallback for sentence in doc.sents] == [False, True]


def test_saved_documents_keep_their_trees(nlp):
    doc = nlp(TEXT)
    shelf = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=[doc]).to_bytes())
    (shelved,) = shelf.get_docs(spacy.blank("en").vocab)
    copy = spacy.tokens.Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes())
    assert trees(shelved) == trees(copy) == trees(pickle.loads(pickle.dumps(doc))) == trees(doc)


def test_spaces_are_known_without_a_language(nlp):
    doc = nlp(TEXT)
    bare = spacy.tokens.Doc(spacy.vocab.Vocab()).from_bytes(doc.to_bytes())
    assert bare[-4:-1]._.parse_string == trees(doc)[-1]
    assert trees(nlp(bare)) == trees(doc)


def test_copies_that_lose_the_parse_say_so(nlp):
    doc, docs = nlp(TEXT), spacy.tokens.Doc
    for copy in (docs(nlp.vocab).from_json(doc.to_json()), docs.from_docs([doc])):
        with pytest.raises(synparse.SynparseError, match="lose part of a parse"):
            trees(copy)
        assert trees(nlp(copy)) == trees(doc)


def test_two_processes(nlp):
    texts = [TEXT, "Deer run.", " ", "Mice hide."]
    expected = [trees(nlp(text)) for text in texts]
    assert [trees(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=1)] == expected


def test_a_saved_pipeline_needs_no_model_file(nlp, model_path, tmp_path):
    model = shutil.copy(model_path, tmp_path / "gone.model")
    pipeline(model).to_disk(tmp_path / "pipeline")
    model.unlink()
    copies = [
        spacy.load(tmp_path / "pipeline"),
        pipeline(model).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ]
    assert [trees(copy(TEXT)) for copy in copies] == [trees(nlp(TEXT))] * 3


def test_an_unparsed_document_says_so(nlp):
    with pytest.raises(synparse.SynparseError, match="not parsed"):
        _ = nlp.make_doc("Owls hunt")[:]._.labels


@pytest.fixture
def owls(nlp):
    from synparse.spacy.storage import store_parses

    doc = nlp.make_doc("Barn owls hunt fieldmice")
    tree = parse_tree("(S (NP (NN Barn) (NNS owls)) (VP (VBP hunt) (NP (NNS fieldmice))))")
    store_parses(doc, [(doc[:], Parse(Sentence(tree.words()), tree))])
    return doc


def merge(span):
    with span.doc.retokenize() as retokeniser:
        retokeniser.merge(span)


@pytest.mark.parametrize("read_before", [False, True])
def test_the_tree_follows_a_merge_and_a_split(owls, read_before):
    if read_before:
        assert owls[:]._.labels == ("S",)
    merge(owls[:2])
    with owls.retokenize() as retokeniser:
        retokeniser.split(owls[2], ["field", "mice"], heads=[(owls[2], 1), owls[1]])
    assert owls[:]._.parse_string == (
        "(S (NP (NNS Barn_owls)) (VP (VBP hunt) (NP (NNS field) (NNS mice))))"
    )


def test_a_merge_drops_only_the_phrases_that_it_cuts(owls):
    merge(owls[1:3])
    assert owls[:]._.parse_string == "(S (NN Barn) (VBP owls_hunt) (NP (NNS fieldmice)))"


def test_a_merge_across_sentences_leaves_the_others(nlp):
    doc = nlp("Elk graze. Owls hunt. Mice hide.")
    last = trees(doc)[-1]
    merge(doc[2:4])
    assert pickle.loads(pickle.dumps(doc))[-3:]._.parse_string == last
    with pytest.raises(synparse.SynparseError, match="not a constituent"):
        _ = doc[:5]._.labels


def test_documents_save_after_merge_entities(model_path):
    nlp = pipeline(model_path)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Lake of Bays"}])
    nlp.add_pipe("merge_entities")
    text = "Elk swim in Lake of Bays. Owls hunt."
    doc = nlp(text)
    assert [parse_tree(tree).words() for tree in trees(doc)] == [
        ["Elk", "swim", "in", "Lake_of_Bays", "."],
        ["Owls", "hunt", "."],
    ]
    shelf = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=[doc]).to_bytes())
    copies = [
        *shelf.get_docs(spacy.blank("en").vocab),
        spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
        doc.copy(),
        *nlp.pipe([text] * 2, n_process=2, batch_size=1),
    ]
    assert [trees(copy) for copy in copies] == [trees(doc)] * 6
    merge(copies[0][-3:-1])
    assert "Owls_hunt" in trees(pickle.loads(pickle.dumps(copies[0])))[1]


def test_a_document_saved_in_the_first_layout(nlp):
    shelf = spacy.tokens.DocBin().from_disk(Path(__file__).parents[1] / "stored/format-1.spacy")
    (doc,) = shelf.get_docs(nlp.vocab)
    assert trees(doc) == [
        "(S (NP (NNS Owls)) (VP (VBP hunt) (NP (NNS mice))) (. .))",
        "(X (NNS Elk) (VBP graze))",
    ]
    assert [sentence._.parse_fallback for sentence in doc.sents] == [False, True]
    assert doc._.parse_phrases[1][:6] == ("NP", "Owls", 0, 4, None, None)
    merge(doc[-2:])
    assert "Elk_graze" in trees(pickle.loads(pickle.dumps(nlp(doc))))[1]


def test_phrases_are_the_librarys(nlp, model_path):
    text = "Elk graze.  The old\ndogs hunt mice."
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(text).to_bytes())
    expected = [
        p for tree in synparse.Parser.load(model_path).parse_text(text) for p in tree.phrases()
    ]
    assert [phrase[:6] for phrase in doc._.parse_phrases] == [phrase[:6] for phrase in expected]
    assert [p for sentence in doc.sents for p in sentence._.parse_phrases] == doc._.parse_phrases
    for phrase in doc._.parse_phrases:
        span = doc[phrase.start : phrase.end]
        assert span.text == phrase.text and span._.parse_head == doc[phrase.head_index]
    assert [(p.text, p.head) for p in doc[4:8]._.parse_phrases] == [("The old\ndogs", "dogs")]
    merge(doc[5:8])
    assert doc[4:6]._.parse_head.text == doc[4:6]._.parse_phrases[0].head == "old\ndogs"
    assert nlp(" ")._.parse_phrases == []


def test_full_labels_and_empty_elements(whole_model):
    nlp, text = spacy.blank("en"), "The teacher wants to plant beans."
    nlp.add_pipe("synparse", config={"model": str(whole_model), "labels": "full", "empties": True})
    tree = synparse.Parser.load(whole_model).parse(text, labels="full", empties=True)
    shelf = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=[nlp(text)]).to_bytes())
    (doc,) = shelf.get_docs(nlp.vocab)
    assert trees(doc) == [tree[0].pformat(margin=999)] and "-NONE-" in trees(doc)[0]
    assert doc._.parse_phrases == tree.phrases() and doc[:2]._.labels == ("NP-SBJ",)


def test_empty_elements_keep_their_places(nlp):
    from synparse.spacy.storage import store_parses

    bracketed = (
        "(S (A *) (B (C *) (D *)) (NP (E *) (NN Barn) (F *) (NNS owls)) (G *) (VP (VB go) (H *)))"
    )
    tree, doc = parse_tree(f"(ROOT {bracketed})".replace("*", "x")), nlp.make_doc("Barn owls go")
    for leaf in tree.leaves():
        leaf.word, leaf.empty = leaf.word.replace("x", "*"), leaf.word == "x"
    store_parses(doc, [(doc[:], Parse(Sentence(tree.words()), tree))])
    assert doc[:]._.parse_string == bracketed
    assert [(span.text, span._.labels) for span in doc[:]._.children] == [
        ("Barn owls", ("NP",)),
        ("go", ("VP",)),
    ]
    merge(doc[:2])
    assert "(NP (E *) (NNS Barn_owls) (F *)) (G *)" in doc[:]._.parse_string
