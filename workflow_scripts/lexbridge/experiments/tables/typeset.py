"""A table as Markdown or as LaTeX with booktabs. Cells are text, whatever they hold."""

import re
from collections.abc import Sequence
from pathlib import Path

from lexbridge.atomic import write_text
from lexbridge.experiments.tables import SYNTHETIC, DataKind, read_table

Cells = Sequence[Sequence[str]]  # the header first

_NUMBER = re.compile(r"-?[\d.]*")
_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # these two would be read as part of the line break before them
    "*": "{*}",
}


def typeset(data: DataKind, table: Path, out: Path) -> None:
    """Write a CSV file in the form that the suffix of `out` names."""
    rows = read_table(table)
    form = markdown if out.suffix == ".md" else latex
    cells = [list(rows.columns), *rows.to_numpy().tolist()]
    write_text(out, form(cells, SYNTHETIC if data == "synthetic" else None))


def markdown(cells: Cells, note: str | None = None) -> str:
    header, *rows = ([re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", c) for c in row] for row in cells)
    rule = ["---:" if right else "---" for right in _numeric(cells)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([*lines, *(["", note] if note else []), ""])


def latex(cells: Cells, note: str | None = None) -> str:
    escapes = str.maketrans(_LATEX)
    header, *rows = (" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in cells)
    columns = "".join("r" if right else "l" for right in _numeric(cells))
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows]
    lines.append(r"\bottomrule")
    if note:
        lines.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{{note.translate(escapes)}}} \\")
    return "\n".join([*lines, r"\end{tabular}", ""])


def _numeric(cells: Cells) -> list[bool]:
    return [all(map(_NUMBER.fullmatch, column[1:])) for column in zip(*cells, strict=True)]
