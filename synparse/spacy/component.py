"""The spaCy component. spaCy imports this for every pipeline, so importing it does no work."""

import io
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc

from synparse.spacy.spans import add_spacy_extensions
from synparse.spacy.storage import is_word, store_parses

if TYPE_CHECKING:
    from parsing_ext.api.parser import Parser

_MODEL_FILE = "parser.model"
_DEFAULTS = {"model": None, "fast": False, "jobs": 1, "labels": "plain", "empties": False}


@Language.factory("synparse", default_config=_DEFAULTS)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    fast: bool,
    jobs: int | None,
    labels: str,
    empties: bool,
) -> "Component":
    return Component(model, fast, jobs, labels, empties)


class Component:
    """Parses each sentence over spaCy's own tokens, less those that are only space."""

    def __init__(
        self, model: str | None, fast: bool, jobs: int | None, labels: str, empties: bool
    ) -> None:
        self.model, self.fast, self.jobs = model, fast, jobs
        self.labels, self.empties = labels, empties
        add_spacy_extensions()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(_DEFAULTS | state)
        add_spacy_extensions()

    @cached_property
    def parser(self) -> "Parser":
        # Loaded on first use: a saved pipeline brings its own copy, and `model` may be gone.
        from parsing_ext.api.parser import Parser

        return Parser.load(self.model)

    def __call__(self, doc: Doc) -> Doc:
        from parsing_ext.api.parser import analyse
        from parsing_ext.inference.engine import Options
        from treebanks.text.sentence import Sentence

        if not doc.has_annotation("SENT_START"):
            self._mark_sentences(doc)
        spans = list(doc.sents)
        sentences = [Sentence([t.text for t in span if is_word(t)]) for span in spans]
        options = Options(fast=self.fast, labels=self.labels, empties=self.empties, heads=True)
        parses = analyse(self.parser, sentences, options, self.jobs)
        store_parses(doc, zip(spans, parses, strict=True))
        return doc

    def _mark_sentences(self, doc: Doc) -> None:
        starts = {tokens[0].start for tokens in self.parser.tokeniser.sentences(doc.text)}
        starts.discard(min(starts, default=0))  # any space before it joins the first sentence
        # One array, since setting tokens one by one scans the whole document each time.
        marks = doc.to_array("SENT_START")
        signed = marks.view("int64")
        signed[:] = [1 if token.i == 0 or token.idx in starts else -1 for token in doc]
        doc.from_array("SENT_START", marks)

    def to_disk(self, path: str | Path, *, exclude: Any = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.parser.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, *, exclude: Any = ()) -> "Component":
        from parsing_ext.api.parser import Parser

        self.parser = Parser.load(Path(path, _MODEL_FILE))
        return self

    def to_bytes(self, *, exclude: Any = ()) -> bytes:
        from parsing_ext.model_file import write_model

        write_model(self.parser.model, stream := io.BytesIO())
        return stream.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Any = ()) -> "Component":
        from parsing_ext.api.parser import Parser
        from parsing_ext.model_file import load_model

        self.parser = Parser(load_model(data))
        return self
