"""A teacher parses raw text, and so makes many trees for a small model to learn from."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from parsing_ext.inference.engine import Engine, Options
from parsing_ext.model import Model
from parsing_ext.storage.checkpoint import Stage, digest
from treebanks.formats.read_sentences import read_sentences
from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.support.progress import log, task
from treebanks.text.habits import TokenHabits
from treebanks.text.sentence import Sentence
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.binarise import INTERMEDIATE
from treebanks.trees.tree import ROOT, Tree, from_spans

_LONGEST = 60  # words; longer sentences cost more, and the teacher is less sure of them
_READ_AHEAD = 20  # sentences are drawn from so many times their number, at the start of each file
_BETWEEN_SAVES = 5000  # sentences
_MOST_FOREIGN = 0.05  # of either side's nodes may have labels that the other lacks
_UNSEEN_BY_CHANCE = 50  # over the gold nodes: the further share, since a few trees miss many labels


class Lesson(NamedTuple):
    teacher: Model
    text: list[Path]
    kind: str  # of input
    limit: int  # sentences
    encoding: str


def teach(
    lesson: Lesson,
    gold: Sequence[Tree],
    habits: TokenHabits,
    seed: int,
    before: Stage,
    jobs: int | None,
) -> list[Tree]:
    """The teacher's trees, over words that are cut and spelled as the gold ones are."""
    teacher = lesson.teacher
    if cause := foreign_labels(teacher, gold):
        raise SynparseError(f"the `teacher` has another treebank's labels: {cause}")
    sentences = _draw(lesson, Tokeniser(habits), seed)
    inputs = f"{teacher.settings} {teacher.facts} {digest(pack_json(sentences))}"
    progress = before.then("teacher", inputs)
    # Of each sentence: its tags and its spans, or None if the teacher found no tree.
    found = unpack_json(saved["parses"]) if (saved := progress.load()) else []
    if found:
        log.info(f"Carrying on after {len(found):,} of the teacher's sentences.")
    rest = sentences[len(found) :]
    with task("The teacher is parsing", len(rest)) as advance:
        for parse in Engine(teacher).parse_each(map(Sentence, rest), Options(), jobs):
            tree = None if parse.fallback else parse.tree
            found.append(tree and ([tag for _, tag in tree.tagged()], tree.spans()))
            advance(1)
            if len(found) % _BETWEEN_SAVES == 0 or len(found) == len(sentences):
                progress.save({"parses": pack_json(found)})
    trees = [_tree(words, *parse) for words, parse in zip(sentences, found, strict=True) if parse]
    log.info(f"The teacher parsed {len(trees):,} sentences.")
    return trees


def _tree(words: list[str], tags: list[str], spans: list[tuple[str, int, int]]) -> Tree:
    rows = [(start, end, Tree(label)) for label, start, end in spans]
    rows += [(i, i + 1, Tree(tag, word=words[i])) for i, tag in enumerate(tags)]
    return from_spans(sorted(rows, key=lambda row: row[0]))[0]


def _draw(lesson: Lesson, tokeniser: Tokeniser, seed: int) -> list[list[str]]:
    """A sample of the text's different sentences."""
    different: dict[str, None] = {}
    each = max(_READ_AHEAD * lesson.limit // len(lesson.text), 1)
    for file in lesson.text:
        sentences = read_sentences(file, lesson.kind, tokeniser, encoding=lesson.encoding)
        short = (sentence.words for sentence in sentences if 0 < len(sentence.words) <= _LONGEST)
        different |= dict.fromkeys(map("\n".join, islice(short, each)))
    if not different:
        raise SynparseError(f"`text` has no sentence of up to {_LONGEST} words")
    drawn = random.Random(seed).sample(list(different), min(lesson.limit, len(different)))
    return [tokeniser.spell(sentence.split("\n")) for sentence in drawn]


def foreign_labels(model: Model, gold: Sequence[Tree]) -> str | None:
    """How the model's labels differ from the trees', if they are another treebank's."""
    skeleton = model.closure.skeleton
    ours, theirs = Counter(node.label for tree in gold for node in tree.nodes()), Counter[str]()
    for (_, *children), count in zip(skeleton.rules.tolist(), skeleton.counts, strict=True):
        theirs.update({skeleton.labels[child]: round(count) for child in children})
    ours, theirs = (
        Counter({k: n for k, n in side.items() if k != ROOT and not k.startswith(INTERMEDIATE)})
        for side in (ours, theirs)
    )
    by_chance = _UNSEEN_BY_CHANCE / ours.total()
    checks = (ours, theirs, 0, "it lacks"), (theirs, ours, by_chance, "the trees lack its")
    for side, other, allowance, cause in checks:
        foreign = Counter({label: n for label, n in side.items() if label not in other})
        if foreign.total() > (_MOST_FOREIGN + allowance) * side.total():
            named = ", ".join(label for label, _ in foreign.most_common(5))
            return f"{cause} {named}"
    return None
