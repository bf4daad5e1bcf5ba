"""`synparse demo`: the whole main job on a small sample, as a tour of the commands."""

from functools import partial
from pathlib import Path
from typing import Any

from synparse.cli.options import Jobs

_SAMPLE = Path(__file__).parent.parent / "sample"
_METHODS = ("scode-subword", "scode")
_EMBEDDING: dict[str, Any] = {"dim": 30, "epochs": 10, "min_count": 2}  # for so little text
_NEIGHBOURS = 20
_SENTENCE = "The old owl watched two mice near the river."
_ENDING = """\
These figures only illustrate: the sample is tiny, and its trees are model-labelled.
With a real treebank and a few million words of text:

  synparse embed text.txt --tokens-like train.mrg --output words.bin
  synparse sync-score words.bin --tags train.mrg
  synparse train train.mrg --embeddings words.bin --output parser.model
  synparse parse dev.mrg --input trees --model parser.model --output dev.parsed
  synparse evalb dev.mrg dev.parsed

`synparse data list` shows open treebanks and text to try."""


def command(jobs: Jobs = None) -> None:
    """Train vectors and parsers on a small bundled sample, and score them.

    Example: synparse demo
    """
    from embeddings.measures.sync_score import sync_scores
    from embeddings.training import train_vectors
    from parsing_ext.api.parser import analyse
    from parsing_ext.api.train import train_parser
    from parsing_ext.inference.engine import Options
    from parsing_ext.training.held_out import parse_trees
    from treebanks.evalb.scoring import evalb
    from treebanks.formats.read_trees import read_trees
    from treebanks.formats.write_trees import format_tree
    from treebanks.text.sentence import Sentence

    say = partial(print, flush=True)
    train, dev = (list(read_trees(_SAMPLE / name)) for name in ("train.mrg", "dev.mrg"))
    say("1. Train word vectors on the sample's text, and score how syntactic they are.")
    spaces = {
        method: train_vectors(
            _SAMPLE / "text.txt", tokens_like=train, method=method, jobs=1, **_EMBEDDING
        )
        for method in _METHODS
    }
    for each in sync_scores(spaces, tags=train, neighbours=_NEIGHBOURS):
        say(f"   {each.name:28} sync-score {each.fine:.3f} (chance {each.fine_chance:.3f})")

    say(f"\n2. Train parsers on {len(train)} trees, and score them on {len(dev)} others.")
    for name, vectors in {"no": None, _METHODS[0]: spaces[_METHODS[0]]}.items():
        parser = train_parser(train, embeddings=vectors, jobs=jobs)
        score = evalb(dev, parse_trees(parser.model, dev, jobs))
        say(f"   {f'with {name} vectors':28} F1 {score.f1:.1f}")

    say(f"\n3. Parse a new sentence: {_SENTENCE}\n")
    sentence = Sentence.from_tokens(parser.tokeniser.tokens(_SENTENCE))
    (parse,) = analyse(parser, [sentence], Options(), 1)
    assert parse.tree is not None
    say(f"{format_tree(parse.tree, pretty=True)}\n\n{_ENDING}")
