"""Training a model in stages: a teacher's trees, the grammars, and then the span scorer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from parsing_ext.annotation.empties import without_empties
from parsing_ext.annotation.training.fitting import learn_annotation
from parsing_ext.grammar.closure import Closure, find_chains
from parsing_ext.lexicon.trainers.protocol import LexiconTrainer
from parsing_ext.lexicon.trainers.registry import kind_of, load_trainer
from parsing_ext.model import STRONG_SHARE, Model
from parsing_ext.settings import Settings
from parsing_ext.spans.training.train import train_span_scorer
from parsing_ext.storage.checkpoint import Checkpoint, Stage, digest
from parsing_ext.storage.packing import rounded
from parsing_ext.training.adapting import Base
from parsing_ext.training.borrowing import borrow_rules
from parsing_ext.training.finishing import finish_member, project
from parsing_ext.training.flat_treebank import FlatTreebank, flatten
from parsing_ext.training.gap_fitting import fit_gaps
from parsing_ext.training.rounds import GrammarTrainer, State
from parsing_ext.training.schedule import Schedule
from parsing_ext.training.teaching import Lesson, teach
from treebanks.support.errors import SynparseError
from treebanks.support.progress import log, task
from treebanks.support.threads import count_jobs, ordered_map
from treebanks.text.habits import TokenHabits, learn_habits
from treebanks.trees.head_learning import learn_head_rules
from treebanks.trees.heads import HeadRules
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors, require_coverage

_ROUND_GROWTH = 1.7  # about how much longer a round takes than the one before
_GOLD_TIMES = 3  # that a gold tree counts beside a teacher's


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
    lesson: Lesson | None = None  # whose trees join the gold ones in both stages
    whole: Sequence[Tree] = ()  # the gold ones with their annotation; the scorer's start with them
    heads: HeadRules | None = None  # the user's
    base: Base | None = None  # the model to adapt

    def trees(self, stage: Sequence[Weighted]) -> Sequence[Tree]:
        return [tree for trees, times in stage for tree in [*trees] * times] or self.gold


def train_model(
    data: TrainingData, settings: Settings, vectors: WordVectors | None, run: Execution
) -> Model:
    """`settings` must have passed `check_vectors`."""
    if not data.gold:
        raise SynparseError("there are no trees to train on")
    checkpoint, habits = Checkpoint(run.checkpoint, run.resume), learn_habits(data.gold)
    words = Counter(word for tree in data.gold for word in tree.words())
    facts: dict[str, Any] = {"trees": len(data.gold), "tokens": words.total(), "words": len(words)}
    if vectors is not None:
        facts["coverage"] = round(_cover(words, vectors), 4)
        vectors = WordVectors.from_arrays(vectors.to_arrays())  # as the model file keeps them
    if (base := data.base) is not None:
        settings, facts["adapted_from"] = base.settings(settings), base.network.digest
        vectors = vectors or base.model.vectors
    if vectors is not None:
        facts["vectors"] = digest(vectors.matrix)
    start = Stage(checkpoint, fingerprint=f"{settings} {facts}")
    if data.lesson is not None:
        taught = teach(data.lesson, data.gold, habits, settings.seed, start, run.jobs)
        both = [Weighted(data.gold, _GOLD_TIMES), Weighted(taught)]
        data, facts["taught_trees"] = data._replace(grammars=both, scorer=both), len(taught)
        settings = settings.for_student(len(data.gold) + len(taught))
    ensemble = kind_of(settings).ensemble
    settings = settings.resolved(len(data.gold), vectors is not None, ensemble, base is not None)
    treebank = flatten(data.trees(data.grammars), settings.signatures)
    settings = replace(settings, signatures=treebank.signatures)
    facts["treebank"] = _hash_treebank(treebank)
    progress = start.then("grammars", f"{Schedule()} {facts}")
    model = _train_grammars(treebank, settings, vectors, habits, facts, base, progress, run.jobs)
    states = None
    if settings.span_scorer:
        trees, old = data.trees(data.scorer), None if base is None else base.network
        scorer, states = train_span_scorer(trees, vectors, settings, progress, run.jobs, old)
        leads = settings.encoder is not None or base is not None or "taught_trees" in facts
        share = STRONG_SHARE if leads else model.scorer_share
        model = replace(model, scorer=scorer, scorer_share=share, vectors=vectors)
    if not data.whole:
        return model
    model = with_annotation(model, data.whole, data.heads, states)
    return model if base is None else base.lend_annotator(model, data.gold, data.heads)


def with_annotation(
    model: Model,
    trees: Sequence[Tree],
    given: HeadRules | None = None,
    states: np.ndarray | None = None,
) -> Model:
    """The model with head rules, and with an annotator if the trees have anything to teach one."""
    heads = model.head_rules() or learn_head_rules(without_empties(tree, True) for tree in trees)
    heads = heads if given is None else HeadRules(heads.table | given.table)
    annotator = learn_annotation(trees, heads, model.vectors, model.settings.seed, states)
    return replace(model, heads=heads, annotator=annotator)


def _cover(words: Counter[str], vectors: WordVectors) -> float:
    coverage = require_coverage(vectors, words)
    if vectors.subwords is None and not vectors.settings:
        log.info(
            "Other words get no vector. If `synparse embed` made these, "
            "their subwords belong beside them, in a .synparse.npz file."
        )
    return coverage


def _train_grammars(
    treebank: FlatTreebank,
    settings: Settings,
    vectors: WordVectors | None,
    habits: TokenHabits,
    facts: dict[str, Any],
    base: Base | None,
    progress: Stage,
    jobs: int | None,
) -> Model:
    # BLAS sums in an order that depends on its threads; ours are spent on trees and grammars.
    with threadpool_limits(1):
        trainer = load_trainer(settings)(treebank.uses, settings, vectors)
        states = _run_rounds(treebank, trainer, settings, progress, count_jobs(jobs))
        skeleton = treebank.skeleton
        if base is not None:
            skeleton, states = borrow_rules(skeleton, states, base.model.closure.skeleton)
        closure = Closure(skeleton, find_chains(skeleton, treebank.chains))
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
    treebank: FlatTreebank, lexicon: LexiconTrainer, settings: Settings, progress: Stage, jobs: int
) -> list[State]:
    splits, grammars, schedule = settings.splits or 0, settings.grammars or 1, Schedule()
    at_once = min(jobs, grammars)
    trainer = GrammarTrainer(treebank, lexicon, schedule)
    done, states = 0, [trainer.start()] * grammars
    if saved := progress.load():
        done, arrays = saved.pop("rounds").item(), iter(saved.values())
        states = [State.take(arrays) for _ in states]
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
            parts = enumerate(part for state in states for part in state.arrays())
            progress.save({"rounds": np.array(number + 1)} | {str(n): part for n, part in parts})
            substates = states[0].grammar.sizes.sum()
            log.info(f"Round {number + 1} of {splits}: {substates:,} substates.")
    return states


def _hash_treebank(treebank: FlatTreebank) -> str:
    names = "\n".join([*treebank.skeleton.labels, *treebank.uses.words]).encode()
    blocks = [part for block in treebank.blocks for part in (block.edges, block.uses)]
    return digest(names, treebank.skeleton.rules, treebank.uses.rows, *blocks)
