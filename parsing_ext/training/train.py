"""Training a whole model: the lexicon, each grammar of the ensemble, and the span scorer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from parsing_ext.gaps.fitting import fit_gaps
from parsing_ext.grammar.closure import Closure, find_chains
from parsing_ext.lexicon.trainers.protocol import LexiconTrainer
from parsing_ext.lexicon.trainers.registry import LEXICONS, load_lexicon, vector_use
from parsing_ext.model import Model
from parsing_ext.settings import Settings
from parsing_ext.storage.packing import rounded
from parsing_ext.training.checkpoint import load_checkpoint, save_checkpoint
from parsing_ext.training.finishing import finish_member, project
from parsing_ext.training.flat_treebank import FlatTreebank, flatten
from parsing_ext.training.rounds import GrammarTrainer, State
from parsing_ext.training.schedule import Schedule
from treebanks.support.errors import SynparseError
from treebanks.support.progress import log, task
from treebanks.support.threads import count_jobs, ordered_map
from treebanks.support.version import __version__
from treebanks.text.habits import learn_habits
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors, require_coverage

_ROUND_GROWTH = 1.7  # about how much longer a round takes than the one before


@dataclass(frozen=True)
class Run:
    """How to train. None of it changes the model."""

    jobs: int | None = None
    checkpoint: Path | None = None
    resume: bool = False


def check_settings(settings: Settings, has_vectors: bool) -> None:
    """Refuse, before any work, settings that cannot be met."""
    use = vector_use(settings)
    if settings.oov == "nearest" and not has_vectors:
        raise SynparseError("`oov='nearest'` needs `embeddings`")
    if not has_vectors and use in ("training", "needed"):
        raise SynparseError(
            f"`lexicon={settings.lexicon!r}` needs `embeddings` with these settings"
        )
    ignored = LEXICONS[settings.lexicon][2] == "none" and not settings.span_scorer
    if has_vectors and ignored and settings.oov != "nearest":
        raise SynparseError(
            f"`lexicon={settings.lexicon!r}` uses `embeddings` only with `oov='nearest'`"
        )
    if settings.span_scorer:
        from parsing_ext.spans.training.train import require_torch

        require_torch()


def train_model(
    trees: Sequence[Tree], settings: Settings, vectors: WordVectors | None, run: Run
) -> Model:
    check_settings(settings, vectors is not None)
    if not trees:
        raise SynparseError("there are no trees to train on")
    tags = [leaf.label for tree in trees for leaf in tree.leaves()]
    settings = settings.resolved(len(trees), tags, vectors is not None)
    treebank = flatten(trees, str(settings.signatures))
    uses = treebank.uses
    facts = {"trees": len(trees), "tokens": len(tags), "treebank": _hash_treebank(treebank)}
    if vectors is not None:
        counts = dict(zip(uses.words, uses.word_counts.astype(int).tolist(), strict=True))
        coverage = require_coverage(vectors, counts)
        if vectors.subwords is None and not vectors.settings:
            log.info(
                "Other words get no vector. If `synparse embed` made these, "
                "their subwords belong beside them, in a .synparse.npz file."
            )
        vectors = WordVectors.from_arrays(vectors.to_arrays())  # as the model file keeps them
        facts |= {"vectors": _hash(vectors.matrix), "coverage": round(coverage, 4)}
    # BLAS sums in an order that depends on its threads; ours are spent on trees and grammars.
    with threadpool_limits(1):
        trainer = load_lexicon(settings.lexicon)(uses, settings, vectors)
        states = _train_grammars(treebank, trainer, settings, run, f"{settings} {facts}")
        closure = Closure(treebank.skeleton, find_chains(treebank.skeleton, treebank.chains))
        projection = project(states[0], closure, settings.splits or 0)
        members = [finish_member(states.pop(0), closure) for _ in range(len(states))]
        gaps = fit_gaps(trees, treebank.skeleton, trainer.lexicon, settings.seed)
    scorer = None
    if settings.span_scorer:
        from parsing_ext.spans.training.train import train_span_scorer

        scorer = train_span_scorer(trees, vectors, seed=settings.seed)
    lexicon = replace(trainer.lexicon, tag_weights=rounded(trainer.lexicon.tag_weights))
    if lexicon.features.vectors is None and settings.oov != "nearest" and scorer is None:
        vectors = None
    habits = learn_habits(trees)
    return Model(
        settings, facts, habits, closure, lexicon, members, projection, vectors, scorer, gaps
    )


def _train_grammars(
    treebank: FlatTreebank, lexicon: LexiconTrainer, settings: Settings, run: Run, inputs: str
) -> list[State]:
    splits, grammars, jobs = settings.splits or 0, settings.grammars or 1, count_jobs(run.jobs)
    schedule = Schedule()
    fingerprint = _hash(f"{__version__} {schedule} {inputs}".encode())
    at_once = min(jobs, grammars)
    trainer = GrammarTrainer(treebank, lexicon, schedule)
    done, states = 0, [trainer.start()] * grammars
    if run.resume and run.checkpoint is not None and run.checkpoint.exists():
        done, states = load_checkpoint(run.checkpoint, fingerprint)
        log.info(f"Carrying on after round {done} of {splits}.")
    costs = {number: _ROUND_GROWTH**number for number in range(done, splits)}
    iterations = grammars * (schedule.after_split + schedule.after_merge)
    with task("Training", iterations * sum(costs.values())) as advance:
        for number, cost in costs.items():

            def train(member: int, number: int = number, cost: float = cost) -> None:
                # A generator for each grammar and round, so a checkpoint needs to keep none.
                random = np.random.default_rng([settings.seed, member, number])
                # The last few grammars share out the threads that would stand idle.
                beside = min(at_once, grammars - member // at_once * at_once)
                threads = jobs // beside
                reporting = replace(trainer, jobs=threads, on_iteration=lambda _: advance(cost))
                states[member] = reporting.advance(states[member], random)

            list(ordered_map(train, range(grammars), at_once))
            if run.checkpoint is not None:
                save_checkpoint(run.checkpoint, fingerprint, number + 1, states)
            substates = states[0].grammar.sizes.sum()
            log.info(f"Round {number + 1} of {splits}: {substates:,} substates.")
    return states


def _hash_treebank(treebank: FlatTreebank) -> str:
    names = "\n".join([*treebank.skeleton.labels, *treebank.uses.words]).encode()
    blocks = [part for block in treebank.blocks for part in (block.edges, block.uses)]
    return _hash(names, treebank.skeleton.rules, treebank.uses.rows, *blocks)


def _hash(*parts: bytes | np.ndarray) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).data)
    return digest.hexdigest()[:16]
