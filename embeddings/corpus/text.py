"""Users' text as blocks of tokens: spaces between words, a newline after each sentence."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO

from treebanks.formats.layouts import holds_trees, looks_like_trees
from treebanks.formats.read_trees import read_trees
from treebanks.support.errors import SynparseError
from treebanks.support.files import input_name, open_text
from treebanks.support.processes import start_worker
from treebanks.support.threads import count_jobs, ordered_map
from treebanks.text.habits import TokenHabits
from treebanks.text.tokeniser import Tokeniser

BLOCK_CHARACTERS = 1 << 20
CHARACTERS_WORTH_PROCESSES = 3_000_000
_TREES_PER_BLOCK = 5_000
_PLACES_TO_CUT = ("\n\n", "\n", ". ", "。", " ", "\t")  # best first


def token_blocks(
    files: Iterable[Path], kind: str, habits: TokenHabits | None, encoding: str, jobs: int | None
) -> Iterator[str]:
    """The tokens of files of a `kind`, text or tokens. A treebank gives its trees' words."""
    for are_trees, run in groupby(files, lambda file: holds_trees(file, encoding)):
        blocks = (_tree_blocks if are_trees else read_blocks)(list(run), encoding)
        if kind == "text" and not are_trees:
            yield from tokenise(blocks, habits or TokenHabits(), jobs)
        else:
            yield from respell(blocks, habits) if habits else blocks


def read_blocks(files: Iterable[Path], encoding: str) -> Iterator[str]:
    """The files as they are, in blocks that end between words, however long the lines."""
    for file in files:
        with open_text(file, encoding) as stream:
            blocks = _blocks(stream)
            first = next(blocks)
            if looks_like_trees(first):
                name = input_name(file)
                raise SynparseError(f"{name}: holds trees; name a treebank's file, not a pipe")
            yield from chain([first], blocks)
        yield "\n"


def tokenise(blocks: Iterator[str], habits: TokenHabits, jobs: int | None) -> Iterator[str]:
    """Split running text into sentences and words. The result is the same for any `jobs`."""
    jobs, characters = count_jobs(jobs), 0
    for block in blocks:
        yield _tokenise_block(block, habits)
        characters += len(block)
        if jobs > 1 and characters > CHARACTERS_WORTH_PROCESSES:
            yield from _tokenise_in_processes(blocks, habits, jobs)


def respell(blocks: Iterable[str], habits: TokenHabits) -> Iterator[str]:
    """Give text that is already tokenised a treebank's brackets, quotes and dashes."""
    spell = _tokeniser(habits).spell
    for block in blocks:
        lines = (filter(None, line.split(" ")) for line in block.replace("\t", " ").split("\n"))
        yield "\n".join(" ".join(spell(list(words), stand_ins=False)) for words in lines)


_tokeniser = lru_cache(maxsize=1)(Tokeniser)  # keeps what it has learned from block to block


def _tokenise_block(block: str, habits: TokenHabits) -> str:
    return "\n".join(map(" ".join, _tokeniser(habits).word_lists(block))) + "\n"


def _tokenise_in_processes(blocks: Iterator[str], habits: TokenHabits, jobs: int) -> Iterator[str]:
    """The tokeniser holds the interpreter lock, so threads alone would not help."""
    # Unlike multiprocessing's, these workers do not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    with ProcessPoolExecutor(jobs, initializer=start_worker, initargs=(os.getpid(),)) as pool:
        yield from ordered_map(
            lambda block: pool.submit(_tokenise_block, block, habits).result(), blocks, jobs
        )


def _tree_blocks(files: list[Path], encoding: str) -> Iterator[str]:
    lines = (" ".join(tree.words()) + "\n" for tree in read_trees(files, encoding=encoding))
    while block := "".join(islice(lines, _TREES_PER_BLOCK)):
        yield block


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
