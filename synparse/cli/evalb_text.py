"""The default score as text."""

from collections.abc import Iterator, Mapping

from synparse.cli.tables import table
from treebanks.evalb.bootstrap import Comparison
from treebanks.evalb.counts import Brackets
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


def format_additions(score: Score, by_label: bool) -> Iterator[str]:
    """The tables of whatever was scored beside plain brackets."""
    if cut := score.segmentation:
        rows = {"Words": cut.words, "Sentences": cut.sentences, "Brackets": score.brackets}
        yield _matches("Aligned by characters", rows)
    if full := score.full:
        yield _matches("Full labels", {"Brackets": full.brackets})
        shares = {
            "Function tags on right brackets": full.functions,
            "  where either side has one": full.functions_where_tagged,
            "Full word tags": full.word_tags,
        }
        counted = ((name, *share, share.accuracy) for name, share in shares.items())
        yield table([("", "Right", "Of", "Accuracy"), *counted])
        yield _matches("Function tag", {"(all)": full.function_tags} | full.by_function)
        if by_label:
            yield _matches("Full label", full.by_label)
            yield _matches("Word tag", full.by_word_tag)
    if empties := score.empties:
        yield _matches("Empty element", {"(all)": empties.elements} | empties.by_type)
        linked = {"(all)": empties.with_antecedents} | empties.by_type_with_antecedents
        yield _matches("With antecedent", linked)


def format_by_label(score: Score) -> str:
    return _matches("Label", score.by_label)


def _matches(heading: str, counts: Mapping[str, Brackets]) -> str:
    rows = [(name, *row, row.f1, row.precision, row.recall) for name, row in counts.items()]
    return table([(heading, "Gold", "Test", "Matched", *_RATES), *rows])


def format_by_length(score: Score) -> str:
    rows = [
        (band, row.sentences, row.f1, row.precision, row.recall, row.tagging)
        for band, row in score.by_length.items()
    ]
    return table([("Words", "Sentences", *_RATES, "Tagging"), *rows])


def format_comparison(name: object, other: Score, comparison: Comparison) -> str:
    measure = "plain F1" if other.full or other.empties else "F1"
    return (
        f"Against {name}: {measure} {other.f1:.2f}\n"
        f"Difference {comparison.difference:+.2f} "
        f"(95% interval {comparison.low:+.2f} to {comparison.high:+.2f}), "
        f"p = {comparison.p_value:.4g}\n"
        f"Paired bootstrap, two-sided, {comparison.samples:,} samples, seed {comparison.seed}"
    )
