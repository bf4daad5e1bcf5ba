"""Scoring function tags, and word tags with all their parts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from treebanks.evalb.counts import Brackets, Share, as_dicts, by_key, matches, pooled
from treebanks.evalb.placing import Placed
from treebanks.support.progress import log

_Tags = tuple[str, ...]  # sorted, so that their order does not count


@dataclass(frozen=True)
class FullLabelScore:
    """A right bracket is one that the plain score matches. Tables have the commonest first."""

    brackets: Brackets  # matched with their function tags
    functions: Share  # of the right brackets, those with exactly the right function tags
    functions_where_tagged: Share  # the same among those where either side has one
    by_function: dict[str, Brackets]  # function tags on the right brackets
    word_tags: Share
    by_label: dict[str, Brackets]
    by_word_tag: dict[str, Brackets]

    @property
    def f1(self) -> float:
        return self.brackets.f1

    @property
    def function_tags(self) -> Brackets:
        """Blaheta and Charniak's measure, pooled over the tags."""
        return pooled(self.by_function)

    def to_dict(self) -> dict[str, Any]:
        return as_dicts(vars(self) | {"function_tags": self.function_tags})


def score_full_labels(
    gold_trees: Iterable[list[Placed]],
    test_trees: Iterable[list[Placed]],
    partners: list[int],
    renamed: Mapping[str, str],
) -> FullLabelScore:
    """`partners` has, for each gold word, the test word that is the same, or -1."""
    (gold, gold_tags), (test, test_tags) = (_read(t, renamed) for t in (gold_trees, test_trees))
    pairs = [pair for key in gold for pair in _pair(gold[key], test.get(key, []))]
    tagged = [(ours, theirs) for ours, theirs in pairs if ours or theirs]
    by_label = matches(
        *(
            [(_join(label, tags), *span) for (label, *span), each in side.items() for tags in each]
            for side in (gold, test)
        )
    )
    right = [tag for word, tag in gold_tags.items() if test_tags.get(partners[word]) == tag]
    _warn_if_bare(*(any(map(any, side.values())) for side in (gold, test)))
    return FullLabelScore(
        brackets=pooled(by_label),
        functions=Share(sum(ours == theirs for ours, theirs in pairs), len(pairs)),
        functions_where_tagged=Share(sum(ours == theirs for ours, theirs in tagged), len(tagged)),
        by_function=by_key(
            (tag for ours, _ in tagged for tag in ours),
            (tag for _, theirs in tagged for tag in theirs),
            (tag for ours, theirs in tagged for tag in ours if tag in theirs),
        ),
        word_tags=Share(len(right), len(gold_tags)),
        by_label=by_label,
        by_word_tag=by_key(gold_tags.values(), test_tags.values(), right),
    )


def _read(
    trees: Iterable[list[Placed]], renamed: Mapping[str, str]
) -> tuple[dict[tuple[str, int, int], list[_Tags]], dict[int, str]]:
    """The function tags of the brackets by label, start and end, and the scored words' tags."""
    brackets: dict[tuple[str, int, int], list[_Tags]] = defaultdict(list)
    word_tags = {}
    for nodes in trees:
        above = None
        for node, words, start, end, _ in (each for each in nodes if each.start < each.end):
            tags = set(node.functions)
            if node.word is not None:
                word_tags[words[0]] = _join(node.label, tuple(sorted(tags)))
                continue
            same_place = brackets[renamed.get(node.label, node.label), start, end]
            if above == (node.label, words):  # X over X is one bracket, with the tags of both
                tags.update(same_place.pop())
            same_place.append(tuple(sorted(tags)))
            above = node.label, words
    return brackets, word_tags


def _pair(gold: list[_Tags], test: list[_Tags]) -> list[tuple[_Tags, _Tags]]:
    """Brackets that share a label and a span: first those with equal tags, then from the top."""
    if len(gold) == len(test) == 1:
        return [(gold[0], test[0])]
    ours, theirs = Counter(gold), Counter(test)
    rest = zip((ours - theirs).elements(), (theirs - ours).elements(), strict=False)
    return [*((tags, tags) for tags in (ours & theirs).elements()), *rest]


def _join(label: str, tags: _Tags) -> str:
    return "-".join((label, *tags))


def _warn_if_bare(gold_has_tags: bool, test_has_tags: bool) -> None:
    if not gold_has_tags:
        log.warning("The gold phrases have no function tags; use the treebank's own files.")
    elif not test_has_tags:
        log.warning("The parses have no function tags; parse with `labels='full'` to get them.")
