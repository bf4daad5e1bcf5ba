"""What goes into the parser, and what comes out."""

from dataclasses import dataclass, field

from treebanks.tree import Tree


@dataclass(frozen=True)
class Sentence:
    """The user's own tokens; none for a blank line."""

    words: list[str]
    tags: list[str] | None = None
    offsets: list[tuple[int, int]] | None = None  # each token's characters, end excluded
    line: int = 0  # where it starts in its file, from 1; 0 without a file


@dataclass(frozen=True)
class Parse:
    """A sentence's best tree, over the user's own words; None for a blank line."""

    sentence: Sentence
    tree: Tree | None
    score: float = 0.0
    confidences: list[float] = field(default_factory=list)  # one for each of `tree.spans()`
    fallback: bool = False
    tags_ignored: bool = False
    alternatives: list["Parse"] = field(default_factory=list)  # the second best, and so on
