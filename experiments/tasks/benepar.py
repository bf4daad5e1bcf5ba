"""benepar (Kitaev and Klein): training it, which its package does not do, and scoring it."""

import math
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import nltk
import numpy as np
import torch
from benepar import ptb_unescape
from benepar.decode_chart import ChartDecoder
from benepar.nkutil import HParams
from benepar.parse_chart import ChartParser
from transformers import get_linear_schedule_with_warmup

from experiments.running.cache import Workspace
from experiments.tasks.data import training_trees
from experiments.tasks.scoring import parse_and_score
from treebanks.support.errors import SynparseError
from treebanks.trees.nltk_bridge import from_nltk, to_nltk
from treebanks.trees.tree import ROOT, Tree

_MODEL = "model"
_WARM_UP = 0.1  # of the steps
_TOKENS_AT_ONCE = 1000
_NO_TAG = "XX"
_NETWORK = {
    "use_pretrained": True,
    "use_chars_lstm": False,
    "use_encoder": False,
    "predict_tags": True,
    "d_model": 1024,
    "d_label_hidden": 256,
    "d_tag_hidden": 256,
    "tag_loss_scale": 5.0,
}


@dataclass(frozen=True)
class _Example:
    """A sentence as benepar takes it. One to be parsed has no tree, and so no gold tags."""

    tokens: list[str]  # as the treebank spells them
    tree: nltk.Tree | None = None

    @property
    def words(self) -> list[str]:
        return ptb_unescape.ptb_unescape(self.tokens)

    @property
    def space_after(self) -> list[bool]:
        return ptb_unescape.guess_space_after(self.tokens)

    def pos(self) -> list[tuple[str, str]]:
        return [(word, _NO_TAG) for word in self.tokens] if self.tree is None else self.tree.pos()


def train(work: Workspace) -> dict[str, Any]:
    trees, settings = training_trees(work), work.settings
    start = time.process_time()
    torch.set_num_threads(1)
    torch.manual_seed(settings["seed"])
    # A lone tagged word under the root has no span to learn from.
    useful = [tree for tree in trees if len(tree.children) > 1 or tree.children[0].word is None]
    examples = [_Example(tree.words(), to_nltk(tree)) for tree in useful]
    gold = [example.tree for example in examples]
    tags = sorted({tag for example in examples for _, tag in example.pos()})
    forced = ChartDecoder.infer_force_root_constituent(gold)
    parser = ChartParser(
        tag_vocab={tag: number for number, tag in enumerate(tags)},
        label_vocab=ChartDecoder.build_vocab(gold),
        char_vocab=None,
        hparams=HParams(**_NETWORK, pretrained_model=work.encoder, force_root_constituent=forced),
    )
    examples = [example for example in examples if _fits(parser, example)]
    if not examples:
        raise SynparseError("no training sentence is short enough for the encoder")
    _fit(parser, examples, settings)
    _save(parser, work.output / _MODEL)
    return {"trees": len(examples), "train_seconds": round(time.process_time() - start, 3)}


def _fit(parser: ChartParser, examples: list[_Example], settings: dict[str, Any]) -> None:
    pretrained = list(parser.pretrained_model.parameters())
    rest = [p for name, p in parser.named_parameters() if not name.startswith("pretrained_model.")]
    optimiser = torch.optim.Adam(
        [{"params": pretrained, "lr": settings["encoder_rate"]}, {"params": rest}],
        lr=settings["rate"],
        fused=True,
    )
    batches = math.ceil(len(examples) / settings["batch"])
    steps = settings["epochs"] * batches
    schedule = get_linear_schedule_with_warmup(optimiser, round(_WARM_UP * steps), steps)
    random = np.random.default_rng(settings["seed"])
    parser.train()
    for _ in range(settings["epochs"]):
        for places in np.array_split(random.permutation(len(examples)), batches):
            optimiser.zero_grad()
            batch = [examples[place] for place in places]
            for _, part in parser.encode_and_collate_subbatches(batch, _TOKENS_AT_ONCE):
                parser.compute_loss(part).backward()
            optimiser.step()
            schedule.step()


def _save(parser: ChartParser, folder: Path) -> None:
    """In the layout of benepar's published models, so that `benepar.Parser` loads it too."""
    config = parser.pretrained_model.config
    config.benepar = parser.config
    config.save_pretrained(folder)
    parser.retokenizer.tokenizer.save_pretrained(folder)
    torch.save(parser.state_dict(), folder / "benepar_model.bin")


def score(work: Workspace) -> dict[str, Any]:
    torch.set_num_threads(1)
    path = work.paths("model")[0] if "model" in work.job.files else work.input("model") / _MODEL
    # Since 2.6, which the extra asks for, torch loads only weights and runs no pickled code.
    parser = ChartParser.from_trained(str(path))
    return parse_and_score(work, partial(_parse, parser))


def _parse(parser: ChartParser, gold: list[Tree]) -> list[Tree]:
    """A sentence too long for the encoder gets no phrases, and so costs its gold brackets."""
    examples = [_Example(tree.words()) for tree in gold]
    fitting = [place for place, example in enumerate(examples) if _fits(parser, example)]
    found = parser.parse([examples[p] for p in fitting], subbatch_max_tokens=_TOKENS_AT_ONCE)
    parses = {place: from_nltk(tree) for place, tree in zip(fitting, found, strict=True)}
    return [
        parses.get(place) or Tree(ROOT, [Tree(_NO_TAG, word=word) for word in example.tokens])
        for place, example in enumerate(examples)
    ]


def _fits(parser: ChartParser, example: _Example) -> bool:
    try:
        encoded = parser.encode(example)
    except ValueError, StopIteration, AssertionError:  # too many pieces, or last words with none
        return False
    # benepar checks only the tokenizer's limit, and some, such as SciBERT's, state none.
    embeddings = getattr(parser.pretrained_model, "embeddings", None)
    positions = getattr(embeddings, "position_embeddings", None)
    if positions is not None and len(encoded["input_ids"]) > len(positions.weight):
        return False
    return parser.encoder is None or len(example.tokens) + 2 <= len(parser.add_timing.timing_table)
