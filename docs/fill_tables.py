"""Fill the manual's tables from the CSV files in docs/tables: `python docs/fill_tables.py`.

A table is filled if the line above it is a comment in one of two forms. The first gives the mean of
one column for each pair of values of two others, and the second lists rows as they are:

    <!-- table: {csv: table3_long.csv, down: system, across: level, value: bleu, decimals: 2} -->
    <!-- table: {csv: alignment.csv, show: [gold, method, aer], names: {aer: AER}} -->

`Table` lists the other keys.
"""

import re
from pathlib import Path
from typing import Literal

import pandas as pd
import yaml
from pydantic import BaseModel

from lexbridge.experiments.tables import best_cells, pivot, read_table, rounded

DOCS = Path(__file__).parent
PAGES = [*sorted(DOCS.glob("*.md")), DOCS.parent / "benchmarks/README.md"]
MARKED = re.compile(r"^(<!-- table: (.+) -->\n)(?:\|.*\n)*", re.MULTILINE)
CODE_COLUMNS = ("method", "system")  # their values are names in config.yaml


class Table(BaseModel, extra="forbid"):
    csv: str
    where: dict[str, str | list[str]] = {}  # keep the rows that have these values, in this order
    names: dict[str, str] = {}  # what to print for a column's name, or for a value
    decimals: int = 1
    show: list[str] = []
    down: str = ""
    across: str = ""
    value: str = ""
    per: float = 1  # divides `value`: 60 turns seconds into minutes
    brackets: str = ""  # a column whose mean follows in brackets, such as the paper's figure
    bold: Literal["row", "column", ""] = ""  # the highest figure in each
    lowest: bool = False  # the lowest figure is bold instead

    def markdown(self, folder: Path) -> str:
        long = read_table(folder / self.csv)
        for column, wanted in reversed(self.where.items()):
            values = [wanted] if isinstance(wanted, str) else wanted
            if missing := set(values) - set(long[column]):
                raise ValueError(f"{self.csv} has no row whose {column} is {sorted(missing)}")
            long = pd.concat(long[long[column] == value] for value in values)
        for column in long.columns.intersection(list(CODE_COLUMNS)):
            long[column] = [self.names.get(name, f"`{name}`") for name in long[column]]
        cells = self._listed(long) if self.show else self._crossed(long)
        header, *rows = (
            [self.names.get(cell, cell).replace("|", r"\|") for cell in row]
            for row in (cells.columns, *cells.to_numpy())
        )
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))

    def _listed(self, long: pd.DataFrame) -> pd.DataFrame:
        return long[self.show].map(rounded, decimals=self.decimals)

    def _crossed(self, long: pd.DataFrame) -> pd.DataFrame:
        long = long.assign(**{self.value: pd.to_numeric(long[self.value]) / self.per})
        cells = pivot(long, self.down, self.across, self.value, self.decimals)
        if self.bold:
            best = best_cells(cells if self.bold == "column" else cells.T, lowest=self.lowest)
            cells = cells.mask(best if self.bold == "column" else best.T, "**" + cells + "**")
        if self.brackets:
            beside = pivot(long, self.down, self.across, self.brackets, self.decimals)
            cells = cells.mask(beside != "", cells + " (" + beside + ")")
        return cells.reset_index()


def filled(page: Path, tables: Path = DOCS / "tables") -> str:
    """The page's text, with each marked table made afresh."""

    def fill(match: re.Match[str]) -> str:
        table = Table(**yaml.load(match[2], yaml.BaseLoader))  # which leaves `no` as text
        return match[1] + table.markdown(tables)

    return MARKED.sub(fill, page.read_text("utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        if (text := filled(page)) != page.read_text("utf-8"):
            page.write_text(text, "utf-8", newline="\n")
            print(f"updated {page}")
