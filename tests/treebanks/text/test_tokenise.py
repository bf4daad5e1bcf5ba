import json
import pickle
import subprocess
import sys
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treebanks.support.errors import SynparseError
from treebanks.text.habits import TokenHabits, learn_habits
from treebanks.text.splitting import BLOCK
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.tree import Tree


def learn(*lines):
    trees = (Tree("S", [Tree("X", word=word) for word in line.split()]) for line in lines)
    return Tokeniser(learn_habits(trees))


PENN = Tokeniser(TokenHabits())
REVISED = learn(
    *["the wild - type and knock - out x / y mice [ 3 ] — “ it 's so ” -LRB- Chr. 2 -RRB-"] * 3,
    "the non-toxic non-human non-zero X-ray X-ray",
)
FRENCH = learn(
    *["le chat et les chiens ont au_moins d'_autres \" rendez-vous \" aujourd'_hui"] * 2,
    "le lait au miel de_la ferme , le toit de la ferme et le mur de la ville",
)


def spelled(tokeniser, text):
    return [" ".join(words) for words in tokeniser.word_lists(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Owls hunt mice.", "Owls hunt mice ."),
        (
            "I can't, and she cannot; they're Lee's.",
            "I ca n't , and she can not ; they 're Lee 's .",
        ),
        ('"curly” quotes, it’s — so…', "`` curly '' quotes , it 's -- so ..."),
        ("The owls’ ‘nest’", "The owls ' ` nest '"),
        ("Call f(x) [now] :-)", "Call f -LRB- x -RRB- -LSB- now -RSB- :--RRB-"),
        ("Elk -LRB- mostly -RRB- graze", "Elk -LRB- mostly -RRB- graze"),
        (
            "Dr. J. O'Brien paid US$1,000.50 (5%).",
            "Dr. J. O'Brien paid US$ 1,000.50 -LRB- 5 % -RRB- .",
        ),
        (
            "A well-known U.S.-made and/or AT&T, e.g. this",
            "A well-known U.S.-made and/or AT&T , e.g. this",
        ),
        ("Take vitamin A.", "Take vitamin A ."),
        ("At 10:30 in the '90s--then", "At 10:30 in the '90s -- then"),
        ("Mail a.b@c.org, see http://c.org/a-b.", "Mail a.b@c.org , see http://c.org/a-b ."),
        ('It ended," he said.', "It ended , '' he said ."),
        ('He said, "It began.', "He said , `` It began ."),
        ("\\ 👩‍👩‍👧 हिन्दी co\xadoperate\u200b", "\\ 👩‍👩‍👧 हिन्दी cooperate"),
    ],
)
def test_penn_style(text, expected):
    assert spelled(PENN, text) == [expected]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee left.", "Ms. Ho met Smith et al. (2003) in Fig. 3 there.", "Why?"],
        ['"Go!" he said.', "\"I can't.", 'Really."', "It ended."],
        ["See (D and E) here.", "Then see (C).", "It is done."],
        ["你好。", "再见。"],
    ],
)
def test_sentences(sentences):
    document = " ".join(sentences)
    assert [document[s[0].start : s[-1].end] for s in PENN.sentences(document)] == sentences


def test_a_blank_line_breaks_a_sentence_and_a_wrap_does_not():
    assert spelled(PENN, "A title\r\n \r\nOwls\r\nhunt\tNew  Mice.") == [
        "A title",
        "Owls hunt New Mice .",
    ]


def test_learns_the_revised_guidelines():
    text = 'A well-known non-stop X-ray (a/b) [2] -- "so" on Chr. 7.'
    assert spelled(REVISED, text) == [
        "A well - known non-stop X-ray -LRB- a / b -RRB- [ 2 ] — “ so ” on Chr. 7 ."
    ]


def test_learns_escaped_slashes():
    assert spelled(learn("the 1\\/2 of it"), "1/2 and 3\\/4") == ["1\\/2 and 3\\/4"]


def test_learns_french():
    text = "M. Roy a-t-il « d’autres » rendez-vous de la ville ? L'été, au\nmoins 10\u202f000."
    assert FRENCH.habits.language == "fr"
    assert spelled(FRENCH, text) == [
        'M. Roy a -t-il " d\'_autres " rendez-vous de la ville ?',
        "L' été , au_moins 10_000 .",
    ]
    assert spelled(FRENCH, "Aujourd'hui") == ["Aujourd'_hui"]
    assert [token.text for token in FRENCH.tokens("au moins un")] == ["au moins", "un"]


def test_spell_leaves_a_treebanks_own_words_alone():
    words = ["“", "it", "'s", "[", "-LRB-", "—", "non-zero", "”"]
    assert REVISED.spell(words) == words
    assert PENN.spell(["(", "cafe\u0301", '"', "a", '"']) == ["-LRB-", "café", "``", "a", "''"]


def test_decomposed_accents_give_the_same_words():
    text = "L'été, É. Zola a-t-il préféré l'île ?"
    assert spelled(FRENCH, normalize("NFD", text)) == spelled(FRENCH, text)


PIECES = [*"aA1 .,'\"’()-/\\é\u0301\n?«»_你。😀", "n't", "au moins", "'s", "d'", "autres", "000"]
PIECES += ["dont", "wont", "his ", "No. ", "1. ", "@", "#", ":)", "+", "The", "\n- ", "\r", "\0"]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from([PENN, REVISED, FRENCH]),
)
def test_tokens_cover_the_text_and_both_paths_agree(text, tokeniser):
    sentences = list(tokeniser.sentences(text))
    tokens = [token for sentence in sentences for token in sentence]
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert "".join("".join(token.text for token in tokens).split()) == "".join(
        text.replace("\0", "").split()
    )
    words = [[token.text for token in sentence] for sentence in sentences]
    spellings = [tokeniser.spell(each, stand_ins=False) for each in words]
    assert list(tokeniser.word_lists(text)) == spellings


def test_one_long_line_loses_nothing():
    assert spelled(PENN, "Owls hunt grey mice. " * 3000) == ["Owls hunt grey mice ."] * 3000
    words = [f"owl{number}" for number in range(30_000)]
    sentences = list(PENN.word_lists(" ".join(words)))
    assert [word for sentence in sentences for word in sentence] == words
    assert max(map(len, sentences)) <= BLOCK


@pytest.mark.parametrize("tokeniser", [PENN, REVISED, FRENCH])
def test_survives_json_and_pickle(tokeniser):
    saved = json.loads(json.dumps(tokeniser.habits.to_dict()))
    assert TokenHabits.from_dict(saved) == tokeniser.habits
    assert pickle.loads(pickle.dumps(tokeniser)).habits == tokeniser.habits


@pytest.mark.parametrize(
    "values",
    [
        [],
        {"x": 1},
        {"language": 3},
        {"enclitics": [""]},
        {"spellings": [["a"]]},
        {"straight_quotes": []},
    ],
)
def test_refuses_damaged_habits(values):
    with pytest.raises(SynparseError, match="habit"):
        TokenHabits.from_dict(values)


def test_text_in_and_out_loads_no_heavy_library():
    code = "import sys, treebanks.output.write_parses, treebanks.formats.read_sentences\n"
    code += "sys.exit(bool({'numpy', 'nltk'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
