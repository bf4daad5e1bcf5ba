"""The parser that users call."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from parsing_ext.api.description import describe
from parsing_ext.inference.engine import Engine, Options
from parsing_ext.model import Model
from parsing_ext.model_file import load_model, model_bytes, write_model
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, write_bytes
from treebanks.text.sentence import Parse, Sentence

if TYPE_CHECKING:
    import nltk


class Parser:
    """A trained parser. Threads may share it, and it pickles.

    A sentence is a string, which is tokenised as the training treebank is, or a list of tokens.
    Its tree is an `nltk.Tree` over the caller's own tokens. The root has the attributes `score`,
    `fallback`, `tags_ignored`, `unknown_tags` and `offsets`, and each phrase has a `confidence`.
    """

    __module__ = "synparse"  # with a model file's bytes, all that a pickle holds

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise TypeError("to open a model file, call Parser.load(path)")
        self.model = model
        self._engine = Engine(model)
        self.tokeniser = self._engine.tokeniser

    def __getstate__(self) -> bytes:
        return model_bytes(self.model)

    def __setstate__(self, state: bytes) -> None:
        Parser.__init__(self, load_model(state))

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Parser":
        """Open a model file, or by default the bundled English model."""
        return cls(load_model(str(files("synparse") / "english.model") if path is None else path))

    def save(self, path: StrPath) -> None:
        """Write the model as one file, which appears whole or not at all."""
        with write_bytes(path) as stream:
            write_model(self.model, stream)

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
        return list(_trees([best, *best.alternatives]))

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
        _require_ordered(sentences, "a list of sentences")
        return _trees(analyse(self, self._each(sentences), Options(1, fast, decoder), jobs))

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
        return list(_trees(analyse(self, sentences, Options(1, fast, decoder), jobs)))

    def inspect(self, top_words: int = 5) -> dict[str, Any]:
        """The settings, the training data's size, and the first grammar's substates."""
        return describe(self.model, top_words)

    def _each(self, sentences: Iterable[str | Sequence[str]]) -> Iterator[Sentence]:
        for index, sentence in enumerate(sentences):
            try:
                yield self._sentence(sentence)
            except (SynparseError, TypeError) as error:
                raise type(error)(f"at index {index}: {error}") from error

    def _sentence(
        self, sentence: str | Sequence[str], tags: Sequence[str] | None = None
    ) -> Sentence:
        if isinstance(sentence, str):
            found = Sentence.from_tokens(self.tokeniser.tokens(sentence))
        else:
            _require_ordered(sentence, "a sentence, as a str or a list of tokens")
            found = Sentence(list(sentence))
        if not found.words:
            raise SynparseError("the sentence has no tokens")
        if tags is None:
            return found
        _require_ordered(tags, "a list of tags")
        return replace(found, tags=list(tags))


def analyse(
    parser: Parser, sentences: Iterable[Sentence], options: Options, jobs: int | None
) -> Iterator[Parse]:
    """What the parser's methods wrap, without the cost of NLTK."""
    return parser._engine.parse_each(sentences, options, jobs)


def _require_ordered(items: object, wanted: str) -> None:
    """A dict would give its keys, a set any order, and a string its letters."""
    iterable = isinstance(items, Iterable) or hasattr(items, "__getitem__")
    if not iterable or isinstance(items, str | bytes | Mapping | Set):
        raise TypeError(f"expected {wanted}, not {type(items).__name__}")


def _trees(parses: Iterable[Parse]) -> Iterator["nltk.Tree"]:
    from parsing_ext.api.parse_tree import to_parse_tree

    return map(to_parse_tree, parses)
