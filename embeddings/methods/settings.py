"""What a user can choose when training vectors."""

from dataclasses import dataclass

from embeddings.methods.registry import METHODS
from treebanks.support.defaults import SEED
from treebanks.support.errors import SynparseError, whole_number
from treebanks.support.threads import count_jobs

_RANGES = {
    "dim": (2, 4096),
    "window": (1, 100),
    "epochs": (1, 10_000),
    "min_count": (1, 10**12),
    "seed": (0, 2**63 - 1),
}


@dataclass(frozen=True)
class EmbeddingSettings:
    method: str = "scode-subword"
    dim: int = 100
    window: int = 1  # words on each side
    epochs: int = 5
    min_count: int = 3
    input: str = "text"  # or "tokens": one tokenised sentence per line
    paper_preparation: bool = False
    positional: bool = False  # LexVec's contexts know their place in the window
    seed: int = SEED
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SynparseError(f"no `method` {self.method!r}; choose from {', '.join(METHODS)}")
        if self.input not in ("text", "tokens"):
            raise SynparseError(f"no `input` {self.input!r}; choose text or tokens")
        if self.positional and self.method != "lexvec":
            raise SynparseError("`positional` is an option of `method='lexvec'` only")
        for name, ends in _RANGES.items():
            object.__setattr__(self, name, whole_number(name, getattr(self, name), *ends))
        count_jobs(self.jobs)
