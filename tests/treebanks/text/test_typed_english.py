"""English as people type it."""

import json
import subprocess
import sys
import textwrap
from importlib.resources import files

import pytest

import synparse
from treebanks.text.habits import learn_habits
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.tree import Tree

PENN = Tokeniser()


def sentences(text):
    return [text[tokens[0].start : tokens[-1].end] for tokens in PENN.sentences(text)]


def tokens(text):
    return " ".join(token.text for token in PENN.tokens(text))


@pytest.mark.parametrize(
    "parts",
    [
        "The bus stops at bay C.|Passengers change there.",
        "Kale has vitamin K.|Gardeners grow it all year.",
        "She got an A.|Teachers noticed.",
        "We drove from A to B.|Roads were wet.",
        "Take the ramp to wharf F.|Crews wait there.",
        "It was 40 °C.|Sheep sought shade.",
        "So did I.|Nobody stayed.",
        "It was written by T. Baker and R. J. Cook.|Both teach.",
        "The economist P. Young met K. Adams and George W. Bush.",
        "We thanked M. Green and the poet W. Stevens (J. Ho agreed).",
        "Our landlady A. Patel and the boss T. Green came.",
        "The jury said no.|Lawyers appealed.",
        "Was it wet?|No.|Geese rarely mind.",
        "She lives at No. 7 and wears no. 23.",
        "See Roe v. Wade on p. 17, ch. 2 or Fig. 3.",
        "He ate a fig.|Then he left.",
        "It took 5 ms.|Ms. Ho was pleased.",
        "I live in the U.S.|It is big.",
        "The U.S. Senate meets at 9 a.m. Monday in St. Paul.",
        "Bring pens, ink, etc.|Paper is provided.",
        "1. Open the box.|Take out the lamp.",
        "It sold in 2019.|Prices rose.",
        "i sent it.|can you check?|thanks",
        '"Run!" Ann shouted.|We ran.',
        "That was fun :)|See you soon!! ;-)|Bye.",
        '"Less is more." (Robert Browning)',
    ],
)
def test_sentence_ends(parts):
    assert sentences(parts.replace("|", " ")) == parts.split("|")


@pytest.mark.parametrize(
    "parts",
    [
        "The room was clean.|Breakfast was cold!|We left early.|I'm glad.",
        "It cost $5.|The rest was free.",
        "Open main.py.|Then run it.",
        "We loved Rome.|The food was good.",
        "She looked up.|“Hello,” she said.",
        "Call os.path.Join or numpy.Array(3) or pandas.DataFrame here.",
        "Mr.Lee shops at Amazon.com and www.Example.org with ASP.NET.",
    ],
)
def test_missing_spaces(parts):
    assert sentences(parts.replace("|", "")) == parts.split("|")


@pytest.mark.parametrize(
    "lines",
    [
        ["Water the plants", "Pick up the dry cleaning", "Email Priya"],
        ["Renew the passport", "Pay rent"],
        ["Feed the cat", "ring the bank"],
        ["eggs", "brown rice", "olive oil"],
        ["Review the quarterly budget with the finance team", "Send the draft to Maria"],
        ["# Getting started", "Install the package first.", "## usage", "run it"],
        ["You will need:", "- a saw", "- two nails", "* glue", "• patience"],
        ["1. Install the tools.", "2. Run the tests", "3) relax", "a) or not"],
        ["A Short Title", "The text under it is a good deal longer than the title."],
        ["Dear Ann,", "Please call me.", "Best regards,", "Tom"],
        ["From: ann@example.org", "Subject: lunch on friday"],
        ["Results", "=======", "| a | b |", "| c | d |"],
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "  \n"])
def test_each_line_of_a_list_is_a_sentence(lines, ending):
    assert sentences(ending.join(lines)) == lines


PROSE = [
    "In 1998 the Harbour Board asked Maria Costa, then mayor of Port Ellen, to build "
    "a new quay - the third in 12 years - for the Glasgow ferry.",
    "She wrote to Dr. Reid in Oban and I carried the letter to Edinburgh on Monday.",
    "Nobody answered it until March.",
]


@pytest.mark.parametrize("indent", ["", "    "])
def test_wrapped_prose_stays_joined_at_any_width(indent):
    for width in range(30, 101):
        text = textwrap.indent(textwrap.fill(" ".join(PROSE), width), indent)
        assert [" ".join(found.split()) for found in sentences(text)] == PROSE, text


def test_the_samples_prose_is_the_same_when_wrapped():
    paragraphs = (files("synparse") / "sample/text.txt").read_text(encoding="utf-8").split("\n")
    wrapped = (textwrap.fill(text, 72, break_on_hyphens=False) for text in paragraphs)
    assert list(PENN.word_lists("\n\n".join(wrapped))) == list(
        PENN.word_lists("\n\n".join(paragraphs))
    )


def test_an_item_may_be_wrapped():
    text = "- Carry the boxes from the hall to the van that\n  Tom hired\n- Lock up"
    assert [len(found.split("\n")) for found in sentences(text)] == [2, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask @maria_k's team (#rust2024).", "Ask @maria_k 's team ( #rust2024 ) ."),
        ("We are #1 @ home, a@b.org", "We are # 1 @ home , a@b.org"),
        ("Fine :( or ;-) or :D or <3 ok:)", "Fine :( or ;-) or :D or <3 ok :)"),
        ("Note: (see 8) at 10:30", "Note : ( see 8 ) at 10:30"),
        ("Use g++, C++17, F# or .NET.", "Use g++ , C++17 , F# or .NET ."),
        ("See Roe v. Wade (p. 17), No. 3.", "See Roe v. Wade ( p. 17 ) , No. 3 ."),
        ("Solve for p.", "Solve for p ."),
        ("No. They said no.", "No . They said no ."),
        ("3. Stir well.", "3. Stir well ."),
        ("Mr.Lee left", "Mr. Lee left"),
        ("I didnt, Im sure theyre CANT wont.", "I did nt , I m sure they re CA NT wo nt ."),
        ("Its well, were ill, as is his wont.", "Its well , were ill , as is his wont ."),
        ("pre- and post-war", "pre- and post-war"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


def test_an_address_needs_no_scheme():
    assert tokens("See example.com/a?b=1, please.") == "See example.com/a?b=1 , please ."


def test_the_parser_sees_what_its_treebank_has_and_vectors_the_users_words():
    words = ["##", "@kim", "did", "nt", "read", "20", "nt", ":P"]
    assert PENN.spell(words) == ["*", "John", "did", "n't", "read", "20", "nt", ":-RRB-"]
    assert list(PENN.word_lists("@kim didnt :P")) == [["@kim", "did", "n't", ":P"]]
    tweets = learn_habits([Tree("S", [Tree("X", word=word) for word in ("@ann", "is", ":P")])])
    assert Tokeniser(tweets).spell(["@kim", ":D"]) == ["@kim", ":D"]


def test_french_keeps_its_own_words():
    french = learn_habits([Tree("S", [Tree("X", word=word) for word in ("le", "les", "des")])])
    assert list(Tokeniser(french).word_lists("Le livre dont il parle")) == [
        ["Le", "livre", "dont", "il", "parle"]
    ]


def test_the_bundled_model_gives_them_sensible_trees_by_every_way_in():
    lines = ["1. Open the box.", "Thanks @maria_k for the tip :D", "I dont write C++ or C#."]
    parser = synparse.Parser.load()
    trees = parser.parse_text("\n".join(lines), jobs=1)
    assert trees == [parser.parse(line) for line in lines]
    tags = dict(pair for tree in trees for pair in tree.pos())
    expected = {"1.": "LS", "@maria_k": "NNP", ":D": "UH", "nt": "RB", "C++": "NN", "C#": "NN"}
    assert {word: tags[word] for word in expected} == expected
    command = [sys.executable, "-m", "synparse", "parse", "--format", "jsonl", "--jobs", "1"]
    output = subprocess.run(
        command, input="\n".join(lines).encode(), capture_output=True, check=True
    )
    assert [json.loads(line)["tokens"] for line in output.stdout.splitlines()] == [
        tree.leaves() for tree in trees
    ]
