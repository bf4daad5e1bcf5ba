"""Users' text as blocks of tokens: spaces between words, a newline after each sentence."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from treebanks.support.files import open_text
from treebanks.tokenise import Tokeniser

BLOCK_CHARACTERS = 1 << 20
_PLACES_TO_CUT = ("\n\n", "\n", ". ", " ", "\t")  # best first


def read_blocks(files: Iterable[Path], encoding: str) -> Iterator[str]:
    """The files as they are, in blocks that end between words, however long the lines."""
    for file in files:
        with open_text(file, encoding) as stream:
            yield from _blocks(stream)
        yield "\n"


def tokenise(blocks: Iterable[str], tokeniser: Tokeniser) -> Iterator[str]:
    """Split running text into sentences and words."""
    for block in blocks:
        yield "\n".join(map(" ".join, tokeniser.word_lists(block))) + "\n"


def respell(blocks: Iterable[str], tokeniser: Tokeniser) -> Iterator[str]:
    """Give text that is already tokenised a treebank's brackets, quotes and dashes."""
    for block in blocks:
        lines = (filter(None, line.split(" ")) for line in block.replace("\t", " ").split("\n"))
        yield "\n".join(" ".join(tokeniser.spell(list(words))) for words in lines)


def _blocks(stream: IO[str]) -> Iterator[str]:
    rest = ""
    while fresh := stream.read(BLOCK_CHARACTERS):
        mark = next((mark for mark in _PLACES_TO_CUT if mark in fresh), None)
        if mark is None or len(fresh) < BLOCK_CHARACTERS:
            rest += fresh
            continue
        cut = fresh.rindex(mark) + len(mark)
        yield rest + fresh[:cut]
        rest = fresh[cut:]
    yield rest
