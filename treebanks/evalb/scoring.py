"""The default score: Collins's conventions, with every sentence counted."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from treebanks.evalb.counts import Brackets, Counts
from treebanks.evalb.matching import Spans, count_sentences, match_brackets
from treebanks.evalb.pairing import Side, pair_up
from treebanks.formats.read_trees import TreeSource, read_arrays
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING
from treebanks.support.version import __version__


class Convention(NamedTuple):
    name: str
    punctuation: frozenset[str]  # words with these gold tags are deleted
    renamed: dict[str, str]
    cutoff: int  # of the second summary


COLLINS = Convention("collins", frozenset({",", ":", ".", "``", "''"}), {"PRT": "ADVP"}, 40)
SPMRL = Convention("spmrl", frozenset(), {}, 70)


@dataclass(frozen=True, eq=False, repr=False)
class Score(Counts):
    """The counts of all sentences, and how they were made."""

    by_label: dict[str, Brackets]  # commonest gold label first
    convention: Convention
    gold_checksum: str

    @property
    def settings(self) -> dict[str, str]:
        return {
            "convention": self.convention.name,
            "root": "ignored",
            "punctuation": "deleted-by-gold-tag" if self.convention.punctuation else "kept",
            "sentences": "all",
            "gold": self.gold_checksum,
            "version": __version__,
        }

    @property
    def signature(self) -> str:
        return "|".join(f"{key}:{value}" for key, value in self.settings.items())

    def to_dict(self) -> dict[str, Any]:
        cutoff = self.convention.cutoff
        return self.figures() | {
            "short": {"max_length": cutoff} | self.up_to(cutoff).figures(),
            "by_label": {label: brackets.to_dict() for label, brackets in self.by_label.items()},
            "by_length": {band: counts.figures() for band, counts in self.by_length.items()},
            "settings": self.settings,
            "signature": self.signature,
        }


def evalb(
    gold: TreeSource,
    test: TreeSource,
    *,
    spmrl: bool = False,
    encoding: str = DEFAULT_ENCODING,
    sections: str | None = None,
) -> Score:
    """Score parses against gold trees, each given as paths or as trees.

    Both sides are normalised, the root is ignored, and a failed parse costs its gold brackets.
    `spmrl` keeps punctuation. `sections` chooses among the gold files.
    """
    convention = SPMRL if spmrl else COLLINS
    label_ids: dict[str, int] = defaultdict(count().__next__)
    gold_side = Side("gold", read_arrays(gold, encoding=encoding, sections=sections), label_ids)
    test_side = Side("test", read_arrays(test, encoding=encoding), label_ids)
    gold_spans, test_spans = pair_up(gold_side, test_side)
    renamed = np.array([label_ids[convention.renamed.get(name, name)] for name in list(label_ids)])
    labels = list(label_ids)
    checksum = _checksum(gold_side.words, gold_spans, labels)
    length, parsed = np.diff(gold_spans.bounds), np.diff(test_spans.bounds) > 0

    scored = np.array([label not in convention.punctuation for label in labels])[gold_spans.tag]
    gold_spans, test_spans = (
        spans._replace(label=renamed[spans.label]).keep_words(scored)
        for spans in (gold_spans, test_spans.placed_like(gold_spans))
    )
    if not len(gold_spans.label) and not len(test_spans.label):
        raise SynparseError("no brackets to score: the trees have no phrases below their roots")
    matched = match_brackets(gold_spans, test_spans, np.eye(len(labels), dtype=bool))
    right_tag = gold_spans.tag == test_spans.tag
    counts = count_sentences(gold_spans, test_spans, matched, right_tag, length)
    return Score(
        **vars(counts) | {"parsed": parsed},
        by_label=_by_label(labels, gold_spans.label, test_spans.label, test_spans.label[matched]),
        convention=convention,
        gold_checksum=checksum,
    )


def _by_label(labels: list[str], *columns: np.ndarray) -> dict[str, Brackets]:
    totals = [np.bincount(column, minlength=len(labels)).tolist() for column in columns]
    rows = [
        (label, Brackets(*row)) for label, *row in zip(labels, *totals, strict=True) if any(row)
    ]
    return dict(sorted(rows, key=lambda row: (-row[1].gold, row[0])))


def _checksum(words: np.ndarray, spans: Spans, labels: list[str]) -> str:
    """Of the normalised trees, so that raw and clean copies of a treebank agree."""
    codes = np.array([zlib.crc32(label.encode()) for label in labels])
    checksum = zlib.crc32(" ".join(words.tolist()).encode(errors="surrogatepass"))
    for column in (spans.bounds, codes[spans.tag], codes[spans.label], spans.start, spans.end):
        checksum = zlib.crc32(column.astype("<u4").tobytes(), checksum)
    return f"{checksum:08x}"
