"""Long-form rows of scores, and the paper's wide table made from them."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from lexbridge.atomic import write_text

Row = Mapping[str, Any]

SYNTHETIC = "The data is synthetic: these scores say nothing about real text."

_FORMULA = re.compile(r"'*\s*[-=+@]")

_KEYS = ["pair", "method", "language_set", "data", "seed", "scored_on", "words"]
_SCORES = ["p_at_1", "p_at_1_low", "p_at_1_high", "p_at_5", "p_at_10", "mrr"]
_SCORES += ["p_at_1_top_25", "p_at_1_top_50"]
LONG_COLUMNS = [*_KEYS, *_SCORES, "coverage", "cpu_seconds", "published_p_at_1"]
TUNING_COLUMNS = [*_KEYS, *_SCORES, "dev_retrieval", "cpu_seconds"]
BLEU_COLUMNS = [
    *("system", "level", "pairs", "data", "seed", "scored_on", "sentences"),
    *("bleu", "bleu_interval", "over_fine_tuning", "p_value", "chrf", "length_ratio"),
    *("unknown_source", "unknown_reference", "new_term_recall"),
    *("rate", "cpu_seconds", "trial_seconds", "peak_mb"),
    *("published_bleu", "bleu_signature", "chrf_signature"),
]


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write CSV, with fractions to four decimals and absent values empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        values = (row.get(column) for column in columns)
        writer.writerow(round(value, 4) if isinstance(value, float) else value for value in values)
    write_text(path, text.getvalue())


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def cell_text(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def wide_table(
    rows: Iterable[Row], down: str, across: str, order: Sequence[str]
) -> list[dict[str, str]]:
    """The mean P@1 on the test words, for each value of the columns `down` and `across`."""
    cells: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in order}
    for row in rows:
        if row["scored_on"] == "test":
            cells[row[down]][row[across]].append(float(row["p_at_1"]))
    return [
        {down: name, **{column: f"{fmean(scores):.1f}" for column, scores in own.items()}}
        for name, own in cells.items()
    ]
