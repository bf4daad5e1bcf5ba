"""What goes into the parser and what comes out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from treebanks.support.errors import SynparseError
from treebanks.text.tokeniser import Token
from treebanks.trees.tree import Tree


class Origin(NamedTuple):
    """Which sentence of which document it is."""

    id: str | None = None  # its tree's, or one made from its file's name
    file: str | None = None  # if it is one of several
    number: int | None = None  # from 1, in its record or else in its file
    record: dict[str, Any] | None = None  # the fields beside its text
    old: Any = None  # the `WholeTree` whose words it has


_NO_ORIGIN = Origin()


@dataclass(frozen=True)
class Sentence:
    """The user's own tokens; none for a blank line."""

    words: list[str]
    tags: list[str] | None = None
    offsets: list[tuple[int, int]] | None = None  # each token's characters, end excluded
    line: int = 0  # where it starts in its file, from 1; 0 without a file
    text: str | None = field(default=None, compare=False)  # the user's, from first token to last
    origin: Origin = field(default=_NO_ORIGIN, compare=False)

    def __post_init__(self) -> None:
        _check_strings(self.words, "token")
        if self.tags is not None:
            _check_strings(self.tags, "tag")
            if len(self.tags) != len(self.words):
                raise SynparseError(f"{len(self.words)} tokens but {len(self.tags)} tags")

    @classmethod
    def from_tokens(
        cls,
        tokens: list[Token],
        line: int = 0,
        shift: int = 0,
        *,
        source: str | None = None,
        origin: Origin = _NO_ORIGIN,
    ) -> "Sentence":
        """The tokens of `source`, which starts `shift` characters into the user's text."""
        offsets = [(token.start + shift, token.end + shift) for token in tokens]
        text = source[tokens[0].start : tokens[-1].end] if source and tokens else None
        return cls([token.text for token in tokens], None, offsets, line, text, origin)

    def cut(self, start: int, end: int) -> tuple[str, int | None, int | None]:
        """The text of these tokens, and where it starts and ends if that is known."""
        if not self.offsets:
            return " ".join(self.words[start:end]), None, None
        first = self.offsets[start][0] if start < len(self.words) else self.offsets[-1][1]
        last = self.offsets[end - 1][1] if start < end else first
        if self.text is None:
            return " ".join(self.words[start:end]), first, last
        shift = self.offsets[0][0]
        return self.text[first - shift : last - shift], first, last


@dataclass(frozen=True)
class Parse:
    """A sentence's best tree, over the user's own words; None for a blank line."""

    sentence: Sentence
    tree: Tree | None
    score: float = 0.0
    fallback: bool = False
    tags_ignored: bool = False
    unknown_tags: list[str] = field(default_factory=list)  # supplied, and not the model's
    alternatives: list["Parse"] = field(default_factory=list)  # the second best, and so on


def _check_strings(items: object, name: str) -> None:
    if not isinstance(items, list | tuple):
        raise TypeError(f"expected a list of {name}s, not a {type(items).__name__}")
    for number, item in enumerate(items, 1):
        if not isinstance(item, str):
            raise TypeError(f"{name} {number} is not a string: {item!r}")
        if not item.strip():
            raise SynparseError(f"{name} {number} is blank: {item!r}")
