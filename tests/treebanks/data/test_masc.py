import pytest
from tree_tools import parse_tree

from treebanks.data.masc import clean_masc
from treebanks.formats.write_trees import format_tree

CASES = {
    "markup and marks of speech": (
        "(S (CODE <turn>) (NP (PRP i)) (VP (BES ?m)) (SU /) (. /))",
        "(S (NP (PRP i)) (VP (VBZ 'm)))",
    ),
    "slashes and web tags": (
        "(NP (REF (NP (ADD http:$$$$a.org$$b))) (NFP *))",
        "(NP (NP (NN http://a.org/b)) (SYM *))",
    ),
    "quotes": (
        '(S (" ") (NP (" \') (NN a) (" \')) (, ,) (\'\' ") (VB b) (" ") (NN c))',
        "(S (`` “) (NP (`` ') (NN a) ('' ')) (, ,) ('' ”) (VB b) (`` “) (NN c))",
    ),
    "a quotation that an earlier sentence opened": (
        '(S (VB Go) (. .) (" "))',
        "(S (VB Go) (. .) ('' ”))",
    ),
    "hyphens": (
        "(NP (JJ dim-witted) (JJ non-stop) (NNP T-Rex) (NNS water-holes))",
        "(NP (ADJP (JJ dim) (HYPH -) (VBN witted)) (JJ non-stop) "
        "(NML (NNP T) (HYPH -) (NNP Rex)) (NN water) (HYPH -) (NNS holes))",
    ),
    "asides": (
        "(NP (NP (NN a)) (CODE -LRB-) (NP (NN b)) (CODE -RRB-) (-LSB- -LSB-) (CD 1) (-RSB- -RSB-))",
        "(NP (NP (NN a)) (PRN (-LRB- -LRB-) (NP (NN b)) (-RRB- -RRB-)) "
        "(PRN (-LRB- [) (CD 1) (-RRB- ])))",
    ),
    "prepositions and pauses": (
        "(VP (TO to) (VP (VB go) (PP (TO to) (NP (PRO$ its)))) (, ;))",
        "(VP (TO to) (VP (VB go) (PP (IN to) (NP (PRP$ its)))) (: ;))",
    ),
    "punctuation beside the top": ("( (VP (VB Go)) (. .))", "(VP (VB Go) (. .))"),
    "two tops": ("( (NP (NN a)) (IP (VB b)))", "(FRAG (NP (NN a)) (S (VB b)))"),
    "a tag as a phrase": ("(NP (JJ (JJ big)) (NN a))", "(NP (JJ big) (NN a))"),
}


@pytest.mark.parametrize(("raw", "expected"), CASES.values(), ids=CASES)
def test_conventions(raw, expected):
    tree = parse_tree(raw)
    (cleaned,) = clean_masc([tree])
    assert format_tree(cleaned) == f"(ROOT {expected})"
    assert tree == parse_tree(raw)
    assert list(clean_masc([cleaned])) == [cleaned]


def test_a_tree_of_only_a_speech_mark_is_no_sentence():
    assert list(clean_masc([parse_tree("(S (. /))")])) == []
