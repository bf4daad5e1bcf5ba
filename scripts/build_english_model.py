"""Build the English teacher, or the bundled model, from the data that `synparse data list` shows.

    python scripts/build_english_model.py teacher WORK teacher.model
    python scripts/build_english_model.py student WORK synparse/english.model

WORK keeps the teacher, the vectors and the checkpoints, so that a stopped run carries on.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from english_trees import gold_trees, training_trees, varied_copies, without_layout
from short_clauses import short_clauses

import synparse
from embeddings.training import train_vectors
from parsing_ext.annotation.empties import without_empties
from parsing_ext.api.parser import Parser
from parsing_ext.model import STRONG_SHARE, Member, Model
from parsing_ext.settings import Settings
from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.spans.training.contexts import Context
from parsing_ext.spans.training.examples import Examples, Recipe
from parsing_ext.spans.training.export import export_graph
from parsing_ext.spans.training.fitting import fit_network
from parsing_ext.spans.training.stored import read_network
from parsing_ext.storage.checkpoint import Checkpoint, Stage
from parsing_ext.storage.packing import rounded
from parsing_ext.training.held_out import parse_trees, try_on_dev
from parsing_ext.training.stages import Execution, TrainingData, Weighted, train_model
from parsing_ext.training.teaching import Lesson, teach
from treebanks.trees.tree import Tree
from treebanks.vectors.word_vectors import WordVectors

TEACHER = Settings(encoder="FacebookAI/roberta-base", splits=4, grammars=1)
STUDENT = Settings(splits=4, grammars=1)
ON_GOLD, ON_ALL = Recipe(6), Recipe(5, 1000, grafted_share=0, dropout=0.15, rate=2e-3)
VECTOR_TEXTS = ("wikipedia-1", "wikipedia-2", "biomedical")
MIN_COUNT = 10
TAUGHT = {  # sentences, at most
    "wikipedia-1": 70_000,
    "biomedical": 30_000,
    "common-voice": 37_000,
    "clinc": 14_000,
    "dialogues": 13_000,
    "wikinews": 12_000,
    "questions": 7_000,
    "cooking": 5_000,
    "headlines": 300,
}
A_SENTENCE_A_LINE = ("common-voice", "clinc", "questions", "headlines")
GRAMMAR_SHARE = 5  # the grammar learns from one in so many of the teacher's trees


def on_grid(values: np.ndarray, steps: int) -> np.ndarray:
    """Few distinct numbers compress to a fraction of the size."""
    return rounded(np.round(values * steps) / steps + 0.0)  # adding zero mends negative zeros


def finished(model: Model) -> Model:
    """Compact, with Penn's indices on every trace, and fitted to a third of the dev trees."""
    members = [
        Member(grammar, substates._replace(counts=on_grid(substates.counts, 8)))
        for grammar, substates in model.members
    ]
    lexicon = replace(model.lexicon, tag_weights=on_grid(model.lexicon.tag_weights, 32))
    assert model.annotator is not None
    annotator = replace(model.annotator, scheme=replace(model.annotator.scheme, sharing=set()))
    model = replace(model, members=members, lexicon=lexicon, annotator=annotator)
    model = replace(model, scorer_share=STRONG_SHARE)
    dev = gold_trees("craft", "dev")[::3] + gold_trees("masc", "dev")[::3]
    return try_on_dev(model, list(map(without_layout, dev)), None)


def make_vectors(path: Path) -> WordVectors:
    if not path.exists():
        vectors = train_vectors(
            list(map(synparse.find_data, VECTOR_TEXTS)),
            tokens_like=synparse.find_data("craft/train.mrg"),
            min_count=MIN_COUNT,
        )
        synparse.save_vectors(
            replace(vectors, matrix=on_grid(vectors.matrix, 32), counts=None), path
        )
    return synparse.load_vectors(path)


def build_teacher(work: Path, whole: list[Tree]) -> Model:
    if not (path := work / "teacher.model").exists():
        gold = list(map(without_empties, whole))
        scorer = [Weighted(gold), Weighted(list(varied_copies(gold, TEACHER.seed)))]
        run = Execution(checkpoint=work / "teacher.checkpoint", resume=True)
        data = TrainingData(gold, scorer=scorer, whole=whole)
        Parser(finished(train_model(data, TEACHER, None, run))).save(path)
    return Parser.load(path).model


def taught_trees(work: Path, teacher: Model, gold: list[Tree]) -> list[Tree]:
    trees = []
    for name, limit in TAUGHT.items():
        kind = "lines" if name in A_SENTENCE_A_LINE else "text"
        lesson = Lesson(teacher, [synparse.find_data(name)], kind, limit, "utf-8")
        stage = Stage(Checkpoint(work / f"{name}.checkpoint", resume=True))
        trees += teach(lesson, gold, teacher.habits, STUDENT.seed, stage, None)
    return trees


def student_scorer(
    work: Path, gold: list[Tree], more: list[Tree], vectors: WordVectors | None
) -> OnnxScorer:
    stage, old = Stage(Checkpoint(work / "scorer.checkpoint", resume=True)), None
    for name, trees, recipe in (("gold", gold, ON_GOLD), ("all", gold + more, ON_ALL)):
        examples = Examples(trees, vectors, () if old is None else old.inventory.features)
        stage = stage.then(name, f"{recipe} {len(trees)}")
        network = fit_network(examples, Context(), recipe, STUDENT.seed, stage, old)
        scorer = OnnxScorer(export_graph(network), examples.inventory, vectors)
        old = read_network(scorer, vectors)
    return scorer


def build_student(work: Path, whole: list[Tree]) -> Model:
    gold = list(map(without_empties, whole))
    taught = taught_trees(work, build_teacher(work, whole), gold)
    more = taught + 2 * list(short_clauses(gold + taught, STUDENT.seed))
    more += list(varied_copies(gold + more, STUDENT.seed))
    data = TrainingData(gold, [Weighted(gold), Weighted(more[::GRAMMAR_SHARE])], whole=whole)
    run = Execution(checkpoint=work / "student.checkpoint", resume=True)
    model = train_model(data, STUDENT, make_vectors(work / "english.bin"), run)
    scorer = student_scorer(work, gold, more, model.vectors)
    settings = replace(model.settings, span_scorer=True)
    facts = model.facts | {"taught_trees": len(taught)}
    return finished(replace(model, settings=settings, facts=facts, scorer=scorer))


def main() -> None:
    builders = {"teacher": build_teacher, "student": build_student}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("kind", choices=builders)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("model", type=Path)
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    synparse.show_progress()
    Parser(builders[options.kind](options.work, training_trees())).save(options.model)
    parser = Parser.load(options.model)
    print(f"{options.model.stat().st_size / 1e6:.1f} MB")
    for name in ("craft", "masc", "wsj-sample"):
        for part in ("dev", "test"):
            gold = gold_trees(name, part)
            score = synparse.evalb(gold, parse_trees(parser.model, gold, None))
            print(f"{name} {part}: F1 {score.f1:.2f}", end=", ")
            print(f"exact match {score.exact:.2f}, tagging {score.tagging:.2f}")


if __name__ == "__main__":
    main()
