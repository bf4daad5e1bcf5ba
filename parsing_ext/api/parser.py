"""The parser that users call."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from parsing_ext.api.description import describe
from parsing_ext.inference.engine import Engine, Options
from parsing_ext.model import Model
from parsing_ext.model_file import load_model, model_bytes, write_model
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, StrPath, write_bytes
from treebanks.text.sentence import Origin, Parse, Sentence

if TYPE_CHECKING:
    import nltk

    from treebanks.output.review import Doubt


class Parser:
    """A trained parser. Threads may share it, and it pickles.

    A sentence is a string, which is tokenised as the training treebank is, or a list of tokens.
    Its tree is a `ParseTree`: an `nltk.Tree` over the caller's own tokens, which lists its
    `phrases()`. `labels="full"` adds function tags, and `empties=True` empty elements.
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
        labels: str = "plain",
        empties: bool = False,
    ) -> "nltk.Tree":
        """The best tree of one sentence, with these `tags` if they admit a parse."""
        return self.parse_all(
            sentence, 1, tags=tags, fast=fast, decoder=decoder, labels=labels, empties=empties
        )[0]

    parse_one = parse  # NLTK's name

    def parse_all(
        self,
        sentence: str | Sequence[str],
        k: int = 10,
        *,
        tags: Sequence[str] | None = None,
        fast: bool = False,
        decoder: str = "brackets",
        labels: str = "plain",
        empties: bool = False,
    ) -> list["nltk.Tree"]:
        """Up to `k` trees of one sentence, best first."""
        options = Options(k, fast, decoder, labels, empties, heads=True)
        best = self._engine.parse(self._sentence(sentence, tags), options)
        return list(_trees([best, *best.alternatives]))

    def parse_sents(
        self,
        sentences: Iterable[str | Sequence[str]],
        *,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
        labels: str = "plain",
        empties: bool = False,
    ) -> Iterator["nltk.Tree"]:
        """The best tree of each sentence: lazy, and in order."""
        if isinstance(sentences, str):
            raise TypeError("parse_sents takes a list of sentences; for a str, use parse_text")
        _require_ordered(sentences, "a list of sentences")
        options = Options(1, fast, decoder, labels, empties, heads=True)
        return _trees(analyse(self, self._each(sentences), options, jobs))

    def parse_text(
        self,
        document: str,
        *,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
        labels: str = "plain",
        empties: bool = False,
    ) -> list["nltk.Tree"]:
        """Split running text into sentences and parse them. Offsets index `document`."""
        if not isinstance(document, str):
            raise TypeError(f"parse_text takes a str, not {type(document).__name__}")
        found = self.tokeniser.sentences(document)
        sentences = (Sentence.from_tokens(tokens, source=document) for tokens in found)
        options = Options(1, fast, decoder, labels, empties, heads=True)
        return list(_trees(analyse(self, sentences, options, jobs)))

    def parse_records(
        self,
        records: StrPath | Iterable[Mapping[str, Any]],
        *,
        text_field: str | None = None,
        encoding: str = DEFAULT_ENCODING,
        skip_invalid: bool = False,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
        labels: str = "plain",
        empties: bool = False,
    ) -> Iterator["nltk.Tree"]:
        """A tree for each sentence of each record: lazy, and in order.

        `records` are dictionaries, or a file or folder of JSON lines, CSV or TSV. A tree has its
        record's other fields as `record`, its `number` in it, and offsets into the record's text.
        """
        from treebanks.formats.read_records import given_records
        from treebanks.formats.read_sentences import read_sentences, record_sentences

        if isinstance(records, str | os.PathLike):
            sentences = read_sentences(
                records,
                "records",
                self.tokeniser,
                encoding=encoding,
                skip_invalid=skip_invalid,
                text_field=text_field,
            )
        else:
            _require_ordered(records, "a file's name or a list of dictionaries")
            given = given_records(records, text_field, skip_invalid)
            sentences = record_sentences(given, self.tokeniser, Origin())
        options = Options(1, fast, decoder, labels, empties, heads=True)
        return _trees(analyse(self, sentences, options, jobs))

    def parse_file(
        self,
        source: StrPath,
        output: StrPath,
        *,
        input: str = "text",
        format: str | None = None,
        text_field: str | None = None,
        phrases: str | Sequence[str] = (),
        review: StrPath | None = None,
        k_best: int = 1,
        encoding: str = DEFAULT_ENCODING,
        sections: str | None = None,
        skip_invalid: bool = False,
        jobs: int | None = None,
        fast: bool = False,
        decoder: str = "brackets",
        labels: str | None = None,
        empties: bool | None = None,
    ) -> None:
        """Parse a file or a folder into a file, as `synparse parse` does; `-` is a stream.

        `format="psd"` has full labels and empty elements unless told otherwise. `review` names a
        file for a table of the sentences, least sure first.
        """
        from parsing_ext.api.file_parsing import Output, check_outputs, check_phrases, write_output
        from treebanks.formats.read_sentences import read_sentences
        from treebanks.output.write_parses import PHRASE_FORMATS, format_for

        check_outputs(output, review, [source])
        format = format or format_for(output, "jsonl" if input == "records" else "ptb")
        psd = format == "psd"
        labels = labels or ("full" if psd else "plain")
        empties = psd and labels == "full" if empties is None else empties
        options = Options(k_best, fast, decoder, labels, empties, heads=format in PHRASE_FORMATS)
        phrases = check_phrases(phrases, self.model, options)
        sentences = read_sentences(
            source,
            input,
            self.tokeniser,
            encoding=encoding,
            sections=sections,
            skip_invalid=skip_invalid,
            text_field=text_field,
            wordless_trees=psd,
        )
        try:
            parses = analyse(self, sentences, options, jobs)
        except SynparseError as error:  # the model lacks a part, which psd only implies
            hint = "; `labels='plain'` writes a .psd file without them"
            raise SynparseError(f"{error}{hint * psd}") from error
        write_output(parses, Output(output, format, phrases, review, input == "records"), options)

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
            found = Sentence.from_tokens(self.tokeniser.tokens(sentence), source=sentence)
        else:
            _require_ordered(sentence, "a sentence, as a str or a list of tokens")
            found = Sentence(list(sentence))
        if not found.words:
            raise SynparseError("the sentence has no tokens")
        if tags is None:
            return found
        _require_ordered(tags, "a list of tags")
        return replace(found, tags=list(tags))


def least_sure(trees: Iterable["nltk.Tree"]) -> list["Doubt"]:
    """A parser's trees in the order to correct them. Each `id` is a tree's index in `trees`."""
    from parsing_ext.api.parse_tree import from_parse_tree
    from treebanks.output.review import doubt_of, least_sure_first

    parses = map(from_parse_tree, trees)
    return least_sure_first(doubt_of(parse, index) for index, parse in enumerate(parses))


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
