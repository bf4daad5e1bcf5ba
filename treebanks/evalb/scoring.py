"""The default score: Collins's conventions, with every sentence counted."""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from treebanks.evalb.characters import pair_by_characters, pair_by_words
from treebanks.evalb.counts import Brackets, Counts, as_dicts
from treebanks.evalb.matching import Spans, count_brackets, match_brackets
from treebanks.evalb.pairing import Extents, Pairing, Side
from treebanks.evalb.placing import Placed, Positions
from treebanks.formats.read_trees import TreeSource, read_arrays
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING
from treebanks.support.version import __version__
from treebanks.trees.normalise import Keep

if TYPE_CHECKING:
    from treebanks.evalb.empty_elements import EmptiesScore
    from treebanks.evalb.full_labels import FullLabelScore


class Convention(NamedTuple):
    name: str
    punctuation: frozenset[str]  # words with these gold tags are deleted
    renamed: dict[str, str]
    cutoff: int  # of the second summary


COLLINS = Convention("collins", frozenset({",", ":", ".", "``", "''"}), {"PRT": "ADVP"}, 40)
SPMRL = Convention("spmrl", frozenset(), {}, 70)


class Segmentation(NamedTuple):
    """How the text was cut. A word or a sentence is right if it has the same characters."""

    words: Brackets
    sentences: Brackets

    def to_dict(self) -> dict[str, Any]:
        return as_dicts(self._asdict())


@dataclass(frozen=True, eq=False, repr=False)
class Score(Counts):
    """The counts of all sentences, and how they were made."""

    by_label: dict[str, Brackets]  # commonest gold label first
    convention: Convention
    gold_checksum: str
    # These are there if they were asked for.
    full: "FullLabelScore | None" = None
    empties: "EmptiesScore | None" = None
    segmentation: Segmentation | None = None

    @property
    def settings(self) -> dict[str, str]:
        return {
            "convention": self.convention.name,
            "root": "ignored",
            "punctuation": "deleted-by-gold-tag" if self.convention.punctuation else "kept",
            "sentences": "all",
            **({"labels": "full"} if self.full else {}),
            **({"empties": "scored"} if self.empties else {}),
            **({"aligned": "characters"} if self.segmentation else {}),
            "gold": self.gold_checksum,
            "version": __version__,
        }

    @property
    def signature(self) -> str:
        return "|".join(f"{key}:{value}" for key, value in self.settings.items())

    def to_dict(self) -> dict[str, Any]:
        cutoff = self.convention.cutoff
        added = {"full": self.full, "empties": self.empties, "segmentation": self.segmentation}
        return self.figures() | {
            "short": {"max_length": cutoff} | self.up_to(cutoff).figures(),
            "by_label": {label: brackets.to_dict() for label, brackets in self.by_label.items()},
            "by_length": {band: counts.figures() for band, counts in self.by_length.items()},
            **as_dicts({name: part for name, part in added.items() if part}),
            "settings": self.settings,
            "signature": self.signature,
        }


def evalb(
    gold: TreeSource,
    test: TreeSource,
    *,
    spmrl: bool = False,
    labels: str = "plain",
    empties: bool = False,
    align: bool = False,
    encoding: str = DEFAULT_ENCODING,
    sections: str | None = None,
) -> Score:
    """Score parses against gold trees, each given as paths or as trees.

    Both sides are normalised, the root is ignored, and a failed parse costs its gold brackets.
    `spmrl` keeps punctuation. `sections` chooses among the gold files. `labels="full"` adds the
    score of function tags as `full`, and `empties` that of empty elements. `align` is for parses
    of raw text: it pairs the sides by their characters, and adds `segmentation`.
    """
    if labels not in ("plain", "full"):
        raise SynparseError(f"unknown `labels` {labels!r}; choose from plain, full")
    convention = SPMRL if spmrl else COLLINS
    keep = Keep.FUNCTIONS if labels == "full" else Keep.NOTHING
    keep |= Keep.EMPTIES | Keep.INDICES if empties else Keep.NOTHING
    read = partial(read_arrays, encoding=encoding, keep=keep)
    label_ids: dict[str, int] = defaultdict(count().__next__)
    gold_side = Side("gold", read(gold, sections=sections), label_ids)
    test_side = Side("test", read(test), label_ids)
    pairing = (pair_by_characters if align else pair_by_words)(gold_side, test_side)
    renamed = np.array([label_ids[convention.renamed.get(name, name)] for name in list(label_ids)])
    names = list(label_ids)

    scored = np.array([name not in convention.punctuation for name in names])[pairing.gold.tag]
    line = Positions(pairing, scored)
    gold_spans = line.brackets(pairing.gold, pairing.gold_words)
    test_spans = line.brackets(test_side.spans, pairing.test_words)
    gold_spans, test_spans = (s._replace(label=renamed[s.label]) for s in (gold_spans, test_spans))
    if not len(gold_spans.label) and not len(test_spans.label):
        raise SynparseError("no brackets to score: the trees have no phrases below their roots")
    matched = match_brackets(gold_spans, test_spans, np.eye(len(names), dtype=bool))
    partners = pairing.partners
    right_tag = scored & (np.append(test_side.spans.tag, -1)[partners] == pairing.gold.tag)
    checksum = _checksum(gold_side.words, pairing.gold, names)

    full = elements = None
    if keep:  # a plain score need not wait for these imports
        from treebanks.evalb.empty_elements import score_empties
        from treebanks.evalb.full_labels import score_full_labels

        ours = list(line.nodes(gold_side.annotated_trees(), pairing.gold_words))
        theirs = list(line.nodes(test_side.annotated_trees(), pairing.test_words))
        if labels == "full":
            full = score_full_labels(ours, theirs, partners.tolist(), convention.renamed)
        elements = score_empties(ours, theirs, convention.renamed) if empties else None
        checksum = _checksum_of_annotation(ours, checksum)
    return Score(
        length=np.diff(pairing.gold.bounds),
        parsed=pairing.parsed,
        **count_brackets(gold_spans, test_spans, matched),
        words=np.add.reduceat(scored, pairing.gold.bounds[:-1], dtype=np.intp),
        tagged=np.add.reduceat(right_tag, pairing.gold.bounds[:-1], dtype=np.intp),
        by_label=_by_label(names, gold_spans.label, test_spans.label, test_spans.label[matched]),
        convention=convention,
        gold_checksum=f"{checksum:08x}",
        full=full,
        empties=elements,
        segmentation=_segmentation(pairing, test_side.spans) if align else None,
    )


def _segmentation(pairing: Pairing, test: Spans) -> Segmentation:
    def sentences(words: Extents, bounds: np.ndarray) -> Counter[tuple[int, int]]:
        edges = np.unique(bounds)
        return Counter(zip(words.start[edges[:-1]], words.end[edges[1:] - 1], strict=True))

    ours = sentences(pairing.gold_words, pairing.gold.bounds)
    theirs = sentences(pairing.test_words, test.bounds)
    partners = pairing.partners
    same_words = len(np.unique(partners[partners >= 0]))
    return Segmentation(
        Brackets(len(partners), len(test.tag), same_words),
        Brackets(ours.total(), theirs.total(), (ours & theirs).total()),
    )


def _by_label(labels: list[str], *columns: np.ndarray) -> dict[str, Brackets]:
    totals = [np.bincount(column, minlength=len(labels)).tolist() for column in columns]
    rows = [
        (label, Brackets(*row)) for label, *row in zip(labels, *totals, strict=True) if any(row)
    ]
    return dict(sorted(rows, key=lambda row: (-row[1].gold, row[0])))


def _checksum(words: np.ndarray, spans: Spans, labels: list[str]) -> int:
    """Of the normalised trees, so that raw and clean copies of a treebank agree."""
    codes = np.array([zlib.crc32(label.encode()) for label in labels])
    checksum = zlib.crc32(" ".join(words.tolist()).encode(errors="surrogatepass"))
    for column in (spans.bounds, codes[spans.tag], codes[spans.label], spans.start, spans.end):
        checksum = zlib.crc32(column.astype("<u4").tobytes(), checksum)
    return checksum


def _checksum_of_annotation(trees: list[list[Placed]], checksum: int) -> int:
    nodes = (each.node for tree in trees for each in tree)
    text = " ".join(f"{node.full_label} {node.word}" for node in nodes)
    return zlib.crc32(text.encode(errors="surrogatepass"), checksum)
