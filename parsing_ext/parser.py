"""The parser that users call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from parsing_ext.description import describe
from parsing_ext.inference.engine import Engine, Options
from parsing_ext.model import Model
from parsing_ext.storage.model_file import load_model, save_model
from treebanks.nltk_trees import to_nltk
from treebanks.sentences import Parse, Sentence
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath
from treebanks.support.threads import ordered_map

if TYPE_CHECKING:
    import nltk

_TREES_AHEAD = 256  # a thread, so that one long sentence leaves no other thread idle


class Parser:
    """A trained parser. Threads may share it, and it pickles.

    A sentence is a string, which is tokenised as the training treebank is, or a list of tokens.
    Its tree is an `nltk.Tree` over the caller's own tokens. The root has the attributes `score`,
    `fallback`, `tags_ignored` and `offsets`, and each phrase has a `confidence`.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._engine = Engine(model)
        self.tokeniser = self._engine.tokeniser

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Parser, (self.model,)

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Parser":
        """Open a model file, or by default the bundled English model."""
        return cls(load_model(str(files("synparse") / "english.model") if path is None else path))

    def save(self, path: StrPath) -> None:
        """Write the model as one file, which appears whole or not at all."""
        save_model(self.model, path)

    def parse(
        self,
        sentence: str | Sequence[str],
        *,
        tags: Sequence[str] | None = None,
        fast: bool = False,
        decoder: str = "brackets",
    ) -> "nltk.Tree":
        """The best tree of one sentence, with these `tags` if they admit a parse."""
        return self.parse_all(sentence, 1, tags=tags, fast=fast, decoder=decoder)[0]

    parse_one = parse  # NLTK's name

    def parse_all(
        self,
        sentence: str | Sequence[str],
        k: int = 10,
        *,
        tags: Sequence[str] | None = None,
        fast: bool = False,
        decoder: str = "brackets",
    ) -> list["nltk.Tree"]:
        """Up to `k` trees of one sentence, best first."""
        best = self._engine.parse(self._sentence(sentence, tags), Options(k, fast, decoder))
        return [_annotated(parse) for parse in (best, *best.alternatives)]

    def parse_sents(
        self,
        sentences: Iterable[str | Sequence[str]],
        *,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
    ) -> Iterator["nltk.Tree"]:
        """The best tree of each sentence: lazy, and in order."""
        if isinstance(sentences, str):
            raise TypeError("parse_sents takes a list of sentences; for a str, use parse_text")
        parses = self.analyse(map(self._sentence, sentences), jobs=jobs, fast=fast, decoder=decoder)
        return map(_annotated, parses)

    def parse_text(
        self,
        document: str,
        *,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
    ) -> list["nltk.Tree"]:
        """Split running text into sentences and parse them. Offsets index `document`."""
        if not isinstance(document, str):
            raise TypeError(f"parse_text takes a str, not {type(document).__name__}")
        sentences = map(Sentence.from_tokens, self.tokeniser.sentences(document))
        return list(map(_annotated, self.analyse(sentences, jobs=jobs, fast=fast, decoder=decoder)))

    def analyse(
        self,
        sentences: Iterable[Sentence],
        *,
        k_best: int = 1,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
    ) -> Iterator[Parse]:
        """What the other methods wrap, without the cost of NLTK."""
        parse = partial(self._engine.parse, options=Options(k_best, fast, decoder))
        return ordered_map(parse, sentences, jobs, max(_TREES_AHEAD // k_best, 2))

    def inspect(self, top_words: int = 5) -> dict[str, Any]:
        """The settings, the training data's size, and the first grammar's substates."""
        return describe(self.model, top_words)

    def _sentence(
        self, sentence: str | Sequence[str], tags: Sequence[str] | None = None
    ) -> Sentence:
        if isinstance(sentence, str):
            found = Sentence.from_tokens(self.tokeniser.tokens(sentence))
        else:
            found = Sentence(_listed(sentence))
        if not found.words:
            raise SynparseError("the sentence has no tokens")
        return found if tags is None else replace(found, tags=_listed(tags))


def _listed(strings: Sequence[str]) -> Any:
    """A string stays one, for `Sentence` to refuse."""
    return strings if isinstance(strings, str | bytes) else list(strings)


def _annotated(parse: Parse) -> "nltk.Tree":
    # Attributes on a plain tree, since NLTK holds a subclass unequal to the same plain tree.
    assert parse.tree is not None
    tree = to_nltk(parse.tree)
    tree.score, tree.offsets = parse.score, parse.sentence.offsets
    tree.fallback, tree.tags_ignored = parse.fallback, parse.tags_ignored
    stack = [tree]
    for confidence in parse.confidences:
        phrase = stack.pop()
        phrase.confidence = confidence
        stack += [child for child in reversed(phrase) if not isinstance(child[0], str)]
    return tree
