"""Training a model in stages: the grammars with their lexicon, and then the span scorer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from parsing_ext.grammar.closure import Closure, find_chains
from parsing_ext.lexicon.trainers.protocol import LexiconTrainer
from parsing_ext.lexicon.trainers.registry import kind_of, load_trainer
from parsing_ext.model import Model
from parsing_ext.settings import Settings
from parsing_ext.spans.training.train import train_span_scorer
from parsing_ext.storage.packing import rounded
from parsing_ext.training.checkpoint import load_checkpoint, save_checkpoint
from parsing_ext.training.finishing import finish_member, project
from parsing_ext.training.flat_treebank import FlatTreebank, flatten
from parsing_ext.training.gap_fitting import fit_gaps
from parsing_ext.training.rounds import GrammarTrainer, State
from parsing_ext.training.schedule import Schedule
from treebanks.support.errors import SynparseError
from treebanks.support.progress import log, task
from treebanks.support.threads import count_jobs, ordered_map
from treebanks.support.version import __version__
from treebanks.text.habits import TokenHabits, learn_habits
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors, require_coverage

_ROUND_GROWTH = 1.7  # about how much longer a round takes than the one before


@dataclass(frozen=True)
class Execution:
    """How to train. None of it changes the model."""

    jobs: int | None = None
    checkpoint: Path | None = None
    resume: bool = False


class Weighted(NamedTuple):
    trees: Sequence[Tree]
    times: int = 1  # that each tree counts


class TrainingData(NamedTuple):
    """The gold trees set the defaults and the tokens, and teach any stage that names no others."""

    gold: Sequence[Tree]
    grammars: Sequence[Weighted] = ()  # with their lexicon and gap network
    scorer: Sequence[Weighted] = ()

    def trees(self, stage: Sequence[Weighted]) -> Sequence[Tree]:
        return [tree for trees, times in stage for tree in [*trees] * times] or self.gold


def train_model(
    data: TrainingData, settings: Settings, vectors: WordVectors | None, run: Execution
) -> Model:
    """`settings` must have passed `check_vectors`."""
    if not data.gold:
        raise SynparseError("there are no trees to train on")
    settings = settings.resolved(len(data.gold), vectors is not None, kind_of(settings).ensemble)
    treebank = flatten(data.trees(data.grammars), settings.signatures)
    settings = replace(settings, signatures=treebank.signatures)
    facts = _count(treebank)
    if vectors is not None:
        coverage = _cover(treebank, vectors)
        vectors = WordVectors.from_arrays(vectors.to_arrays())  # as the model file keeps them
        facts |= {"vectors": _hash(vectors.matrix), "coverage": round(coverage, 4)}
    model = train_grammars(treebank, settings, vectors, learn_habits(data.gold), facts, run)
    if settings.span_scorer:
        scorer = train_span_scorer(data.trees(data.scorer), vectors, seed=settings.seed)
        model = replace(model, scorer=scorer, vectors=vectors)
    return model


def _count(treebank: FlatTreebank) -> dict[str, Any]:
    tokens = sum(map(len, treebank.sentences))
    return {
        "trees": len(treebank.sentences),
        "tokens": tokens,
        "treebank": _hash_treebank(treebank),
    }


def _cover(treebank: FlatTreebank, vectors: WordVectors) -> float:
    words, counts = treebank.uses.words, treebank.uses.word_counts.astype(int).tolist()
    coverage = require_coverage(vectors, dict(zip(words, counts, strict=True)))
    if vectors.subwords is None and not vectors.settings:
        log.info(
            "Other words get no vector. If `synparse embed` made these, "
            "their subwords belong beside them, in a .synparse.npz file."
        )
    return coverage


def train_grammars(
    treebank: FlatTreebank,
    settings: Settings,
    vectors: WordVectors | None,
    habits: TokenHabits,
    facts: dict[str, Any],
    run: Execution,
) -> Model:
    # BLAS sums in an order that depends on its threads; ours are spent on trees and grammars.
    with threadpool_limits(1):
        trainer = load_trainer(settings)(treebank.uses, settings, vectors)
        states = _run_rounds(treebank, trainer, settings, run, f"{settings} {facts}")
        closure = Closure(treebank.skeleton, find_chains(treebank.skeleton, treebank.chains))
        projection = project(states[0], closure, settings.splits or 0)
        members = [finish_member(states.pop(0), closure) for _ in range(len(states))]
        gaps = fit_gaps(treebank, trainer.lexicon, settings.seed)
    lexicon = replace(trainer.lexicon, tag_weights=rounded(trainer.lexicon.tag_weights))
    return Model(
        settings=settings,
        facts=facts,
        habits=habits,
        closure=closure,
        lexicon=lexicon,
        members=members,
        vectors=vectors if settings.oov == "nearest" else lexicon.features.vectors,
        projection=projection,
        gaps=gaps,
    )


def _run_rounds(
    treebank: FlatTreebank, lexicon: LexiconTrainer, settings: Settings, run: Execution, inputs: str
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
