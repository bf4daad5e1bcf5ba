"""The default score as text."""

from synparse.cli.tables import table
from treebanks.evalb.bootstrap import Comparison
from treebanks.evalb.scoring import Score

_SUMMARY_ROWS = {
    "F1": "f1",
    "Precision": "precision",
    "Recall": "recall",
    "Tagging": "tagging",
    "Exact match": "exact",
    "Crossings per sentence": "crossing",
    "Sentences": "sentences",
    "Failed parses": "failed",
}
_RATES = ("F1", "Precision", "Recall")


def format_summary(score: Score) -> str:
    short = score.up_to(score.convention.cutoff)
    rows = [(name, getattr(score, key), getattr(short, key)) for name, key in _SUMMARY_ROWS.items()]
    figures = table([("", "All", f"Up to {score.convention.cutoff} words"), *rows])
    return f"{figures}\nSignature: {score.signature}"


def format_by_label(score: Score) -> str:
    rows = [
        (label, *row, row.f1, row.precision, row.recall) for label, row in score.by_label.items()
    ]
    return table([("Label", "Gold", "Test", "Matched", *_RATES), *rows])


def format_by_length(score: Score) -> str:
    rows = [
        (band, row.sentences, row.f1, row.precision, row.recall, row.tagging)
        for band, row in score.by_length.items()
    ]
    return table([("Words", "Sentences", *_RATES, "Tagging"), *rows])


def format_comparison(name: object, other: Score, comparison: Comparison) -> str:
    return (
        f"Against {name}: F1 {other.f1:.2f}\n"
        f"Difference {comparison.difference:+.2f} "
        f"(95% interval {comparison.low:+.2f} to {comparison.high:+.2f}), "
        f"p = {comparison.p_value:.4g}\n"
        f"Paired bootstrap, two-sided, {comparison.samples:,} samples, seed {comparison.seed}"
    )
