"""One sentence through one model. Every sentence gets a tree over all its tokens."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from numbers import Integral

import numpy as np

from parsing_ext.annotation.annotator import Spelled
from parsing_ext.inference.decoding import DECODERS, Decoder
from parsing_ext.inference.guidance import Advice, Guide
from parsing_ext.inference.search import Posteriors, Search
from parsing_ext.lexicon.lexicon import Words
from parsing_ext.lexicon.nearest import NearestWords
from parsing_ext.lexicon.recasing import Recaser
from parsing_ext.model import Model
from treebanks.formats.write_trees import escape
from treebanks.support.errors import SynparseError
from treebanks.support.threads import ordered_map
from treebanks.text.sentence import Parse, Sentence
from treebanks.text.tokeniser import Tokeniser
from treebanks.trees.labels import category
from treebanks.trees.tree import ROOT, Tree

MAX_WORDS = 400  # for a full parse, whose time is cubic in the length
MAX_K_BEST = 1000
FALLBACK_LABEL = "X"
_TREES_AHEAD = 256  # per thread, so that one long sentence leaves no other thread idle
_MAX_LETTERS = 200  # of a word that the lexicon sees
_WARM_UP_WORDS = 8


@dataclass(frozen=True)
class Options:
    k_best: int = 1
    fast: bool = False
    decoder: str = "brackets"
    labels: str = "plain"
    empties: bool = False
    heads: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.k_best, Integral):
            raise TypeError(f"k must be a whole number, not {self.k_best!r}")
        if not 1 <= self.k_best <= MAX_K_BEST:
            raise SynparseError(f"`k` must be from 1 to {MAX_K_BEST}, not {self.k_best}")
        if self.decoder not in DECODERS:
            raise SynparseError(f"`decoder` must be {' or '.join(DECODERS)}, not {self.decoder!r}")
        if self.labels not in ("plain", "full"):
            raise SynparseError(f"`labels` must be plain or full, not {self.labels!r}")

    @property
    def annotated(self) -> bool:
        return self.labels == "full" or bool(self.empties)


class Engine:
    """It keeps no state between sentences, so threads may share it."""

    def __init__(self, model: Model) -> None:
        self.tokeniser = Tokeniser(model.habits)
        self._model = model
        self._search = Search(model)
        self._decoders = {
            fast: Decoder(model.closure, model.curve(fast), model.scorer_share)
            for fast in (False, True)
        }
        self._tags = model.closure.skeleton.tags
        self._tag_numbers = {tag: number for number, tag in enumerate(self._tags)}
        self._recaser, self._nearest = Recaser(model.lexicon, model.vectors), None
        if model.settings.oov == "nearest" and model.vectors is not None:
            self._nearest = NearestWords(model.lexicon.words, model.vectors)
        self._heads, self._guide = model.head_rules(), None
        if model.scorer is not None:
            skeleton, tag_shares = model.closure.skeleton, model.lexicon.tag_shares
            self._guide = Guide(model.scorer, skeleton, tag_shares, model.scorer_share)

    def parse_each(
        self, sentences: Iterable[Sentence], options: Options, jobs: int | None
    ) -> Iterator[Parse]:
        self.check(options)
        ahead = max(_TREES_AHEAD // options.k_best, 2)
        return ordered_map(partial(self.parse, options=options), sentences, jobs, ahead)

    def check(self, options: Options) -> None:
        if options.annotated and self._model.annotator is None:
            raise SynparseError(
                "this model has no function tags or empty elements; it takes one that this "
                "version has trained on trees that have them"
            )

    def parse(self, sentence: Sentence, options: Options) -> Parse:
        self.check(options)
        if not sentence.words:
            return Parse(sentence, None)
        spelled = self.tokeniser.spell([word[:_MAX_LETTERS] for word in sentence.words])
        spelled, advice = self._recaser.restore(spelled), None
        if self._guide and self._model.uses_scorer(options.fast) and len(spelled) <= MAX_WORDS:
            advice = self._guide.advise(spelled)
        best, annotator = self._plain(sentence, spelled, advice, options), self._model.annotator
        for tree in (parse.tree for parse in (best, *best.alternatives) if parse.tree):
            if options.heads and self._heads is not None:
                self._heads.mark(tree)
            if options.annotated and annotator is not None:
                words = Spelled(spelled, None if advice is None else advice.states)
                annotator.annotate(tree, words, options.labels == "full", options.empties)
        return best

    def warm_up(self) -> None:
        """Compile or load every kernel that parsing with this model may need."""
        known, annotated = self._model.lexicon.words, self._model.annotator is not None
        labels = "full" if annotated else "plain"
        list(self.tokeniser.sentences(" ".join(known[:_WARM_UP_WORDS])))
        for length in range(1, _WARM_UP_WORDS + 1):  # a small grammar may have no tree of some
            sentence = Sentence(list(islice(cycle(known), length)))
            words = self._look_up(list(sentence.words))
            for fast in (False, True):
                self.parse(sentence, Options(fast=fast, labels=labels, empties=annotated))
                self._search.run(words, None, fast)  # as when a scorer's brackets make no tree
            self._search.warm_up(words)

    def _plain(
        self, sentence: Sentence, spelled: list[str], advice: Advice | None, options: Options
    ) -> Parse:
        if len(spelled) > MAX_WORDS:
            return self._flat(sentence, spelled)
        words = self._look_up(spelled)
        tags = [self._tag_number(tag) for tag in sentence.tags or ()]
        unknown = [tag for tag, n in zip(sentence.tags or (), tags, strict=True) if n < 0]
        allowed = np.eye(len(self._tags), dtype=bool)[tags] if tags and not unknown else None
        found = None if allowed is None else self._find(words, allowed, advice, options.fast)
        tags_ignored = found is None and sentence.tags is not None
        found = found or self._find(words, None, advice, options.fast)
        if found is None:
            return self._flat(sentence, spelled)
        candidates = self._decoders[bool(options.fast)].decode(
            found,
            sentence.words,
            decoder=options.decoder,
            k=int(options.k_best),
            spans=None if advice is None else advice.spans,
        )
        parses = [
            Parse(sentence, *best, tags_ignored=tags_ignored, unknown_tags=unknown)
            for best in candidates
        ]
        return (
            replace(parses[0], alternatives=parses[1:]) if parses else self._flat(sentence, spelled)
        )

    def _look_up(self, spelled: list[str]) -> Words:
        lexicon = self._model.lexicon
        seen = spelled if self._nearest is None else self._nearest.replace(spelled)
        return lexicon.look_up(lexicon.forms(seen))

    def _tag_number(self, tag: str) -> int:
        """-1 if unknown. A tag may be written as the treebank has it, before its reader cut it."""
        return self._tag_numbers.get(tag, self._tag_numbers.get(category(escape(tag)), -1))

    def _find(
        self, words: Words, allowed: np.ndarray | None, advice: Advice | None, fast: bool
    ) -> Posteriors | None:
        """Among the scorer's brackets, if they make a tree and no tags are given."""
        if self._guide is not None and advice is not None and allowed is None:
            weighed = self._guide.weigh_tags(words, advice)
            for opened in self._guide.openings(advice):
                if found := self._search.within(weighed, opened, fast):
                    return found
        return self._search.run(words, allowed, fast)

    def _flat(self, sentence: Sentence, spelled: list[str]) -> Parse:
        """The last resort: each word under its likeliest tag."""
        tags = []
        for start in range(0, len(spelled), MAX_WORDS):
            scores = self._look_up(spelled[start : start + MAX_WORDS]).scores
            tags += (scores * self._model.lexicon.tag_shares).argmax(1).tolist()
        leaves = [Tree(self._tags[t], word=w) for t, w in zip(tags, sentence.words, strict=True)]
        tree = Tree(ROOT, [Tree(FALLBACK_LABEL, leaves)])
        tree.confidence, tree.children[0].confidence = 1.0, 0.0
        return Parse(sentence, tree, fallback=True, tags_ignored=sentence.tags is not None)
