"""Tables in Markdown and LaTeX."""

import re
from collections.abc import Sequence

from experiments.report.parts import Table
from treebanks.support.printable import printable

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$#]")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # after a row's end they would be arguments of \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "–": "--",
        "±": r"$\pm$",
        "†": r"$^\dagger$",
        "ρ": r"$\rho$",
        "β": r"$\beta$",
    }
)


def markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", printable(text))


def to_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    rule = "|" + "---|" * table.labels + "---:|" * (len(table.header) - table.labels)
    lines = [markdown_text(table.caption), "", line(table.header), rule, *map(line, table.rows)]
    return "\n".join(lines) + "\n"


def _latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def to_latex(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_latex_text, cells)) + r" \\"

    alignment = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering\small",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.header),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{_latex_text(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
