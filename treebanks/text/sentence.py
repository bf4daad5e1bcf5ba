"""What goes into the parser and what comes out."""

from dataclasses import dataclass, field

from treebanks.support.errors import SynparseError
from treebanks.text.tokeniser import Token
from treebanks.trees.tree import Tree


@dataclass(frozen=True)
class Sentence:
    """The user's own tokens; none for a blank line."""

    words: list[str]
    tags: list[str] | None = None
    offsets: list[tuple[int, int]] | None = None  # each token's characters, end excluded
    line: int = 0  # where it starts in its file, from 1; 0 without a file

    def __post_init__(self) -> None:
        _check_strings(self.words, "token")
        if self.tags is not None:
            _check_strings(self.tags, "tag")
            if len(self.tags) != len(self.words):
                raise SynparseError(f"{len(self.words)} tokens but {len(self.tags)} tags")

    @classmethod
    def from_tokens(cls, tokens: list[Token], line: int = 0, shift: int = 0) -> "Sentence":
        """A tokeniser's result, whose text starts `shift` characters into the user's."""
        offsets = [(token.start + shift, token.end + shift) for token in tokens]
        return cls([token.text for token in tokens], None, offsets, line)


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
