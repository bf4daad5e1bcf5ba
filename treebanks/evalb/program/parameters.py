"""The EVALB program's parameter files."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from treebanks.support.errors import SynparseError, error_at
from treebanks.support.files import StrPath, open_text
from treebanks.support.progress import log

_NUMBERS = {
    "MAX_ERROR": "max_errors",
    "CUTOFF_LEN": "cutoff",
    "LABELED": "labelled",
    "DEBUG": "debug",
}
_LABELS = {
    "DELETE_LABEL": "deleted",
    "DELETE_LABEL_FOR_LENGTH": "deleted_for_length",
    "QUOTE_LABEL": "quote_labels",
}
_PAIRS = {"EQ_LABEL": "equal_labels", "EQ_WORD": "equal_words"}


@dataclass
class Parameters:
    spmrl: bool = False  # behave as the SPMRL shared task's version of the program does
    compact: bool = False  # its -L
    charge_unparsed: bool = False  # its -X
    max_errors: int = 10
    cutoff: int = 40
    labelled: int = 1
    debug: int = 0
    deleted: Counter[str] = field(default_factory=Counter)  # -X counts a repeated line twice
    deleted_for_length: set[str] = field(default_factory=set)
    quote_labels: set[str] = field(default_factory=set)
    equal_labels: set[tuple[str, str]] = field(default_factory=set)  # holds both orders
    equal_words: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.spmrl = self.spmrl or self.compact or self.charge_unparsed

    def override(self, **numbers: int | None) -> None:
        """Set those that are given."""
        vars(self).update({name: value for name, value in numbers.items() if value is not None})

    def cut(self, label: str) -> str:
        """Without function tags, as EVALB does it: even `-NONE-` is cut, to nothing."""
        return re.split("[-=#]" if self.spmrl else "[-=]", label, maxsplit=1)[0]

    def deletions(self, cut_label: str) -> int:
        """How many of the deleted labels a phrase's label equals."""
        listed = self.deleted.elements()
        deleted = map(self.cut, listed) if self.spmrl else listed
        return sum(
            cut_label == other or (cut_label, other) in self.equal_labels for other in deleted
        )

    def same_labels(self, labels: Sequence[str]) -> np.ndarray:
        """bool [labels, labels], for distinct labels."""
        same = np.eye(len(labels), dtype=bool)
        for one, other in self.equal_labels:
            if one in labels and other in labels:
                same[labels.index(one), labels.index(other)] = True
        return same


def read_parameters(path: StrPath, parameters: Parameters, encoding: str) -> None:
    """Put the file's settings over those that `parameters` has."""
    with open_text(path, encoding) as stream:
        lines = list(enumerate((text.split(maxsplit=1) for text in stream), 1))
    settings = [(n, row[0], "".join(row[1:])) for n, row in lines if row and row[0][0] != "#"]
    known = _NUMBERS | _LABELS | _PAIRS
    if (settings or Path(path).is_file()) and not any(key in known for _, key, _ in settings):
        raise SynparseError(f"{path}: not an EVALB parameter file; it has no key such as LABELED")
    for number, key, value in settings:
        if key in _NUMBERS:
            if not (digits := re.match("[-+]?[0-9]{1,18}(?![0-9])", value)):
                raise error_at(path, number, f"{key} needs a number")
            setattr(parameters, known[key], int(digits[0]))
        elif key in _LABELS:
            getattr(parameters, known[key]).update([value.strip()])
        elif key in _PAIRS and len(pair := tuple(value.split())) == 2:
            getattr(parameters, known[key]).update([pair, pair[::-1]])
        else:
            cause = "it needs two values" if key in known else "it is not a known key"
            log.warning(f"{path}, line {number}: ignored {key}, since {cause}")
    if parameters.debug:
        log.warning(f"{path}: DEBUG is ignored; the report has no debugging output")
