"""The tables of results: CSV files, and the sidecar that says what each was made from."""

import csv
import hashlib
import io
import logging
import platform
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from pydantic import JsonValue

from lexbridge.atomic import write_json, write_text

log = logging.getLogger(__name__)

Rows = Iterable[Mapping[str, object]] | pd.DataFrame
Recorded = dict[str, JsonValue]  # settings that are written down, and never acted on

SYNTHETIC = "The data is synthetic: these scores say nothing about real text."

_FORMULA = re.compile(r"'*\s*[-=+@]")
_PACKAGES = {
    *("lexbridge", "snakemake", "numpy", "scipy", "numba", "torch", "transformers", "gensim"),
    *("ufal.udpipe", "sacremoses", "kytea", "sentencepiece", "ctranslate2", "sacrebleu"),
    *("rapidfuzz", "anyascii", "eflomal"),
}


def read_table(path: Path) -> pd.DataFrame:
    """Every cell is text, so the language code `no` and the words NA and null stay as they are."""
    return pd.read_csv(path, dtype=str, na_filter=False)


def write_table(path: Path, rows: Rows, columns: Sequence[str]) -> None:
    """Write these columns as CSV, with fractions to four decimals and absent values empty."""
    cells = frame(rows).reindex(columns=columns).map(_cell)
    write_text(path, cells.to_csv(index=False, lineterminator="\n"))


def publish_table(
    out: Path,
    rows: Rows,
    columns: Sequence[str],
    *,
    settings: Recorded,
    inputs: Iterable[Path],
    metrics: Mapping[str, str],
    training: Mapping[str, object] | None = None,
) -> None:
    """Write a table and its sidecar. A column `data` says whether the text was real or synthetic.

    `metrics` has the signature of each kind of score, and `training` the record of each run.
    """
    write_table(out, frame(rows).assign(data=data_kind(settings)), columns)
    versions = {"python": platform.python_version()}
    for name in sorted(_PACKAGES):
        versions |= {name: found.version for found in metadata.distributions(name=name)}
    sidecar = {
        "data": data_kind(settings),
        "inputs": {str(path): {"sha256": _sha256(path)} for path in inputs},
        "settings": settings,
        "versions": versions,
        "metrics": metrics,
    }
    write_json(sidecar_of(out), sidecar if training is None else sidecar | {"training": training})
    if training is None:  # a table of runs is too long for the terminal
        show_table(out)


def show_table(path: Path) -> None:
    log.info("written to %s:\n%s", path.absolute(), path.read_text("utf-8"))


def sidecar_of(table: Path) -> Path:
    return table.with_name(f"{table.stem.removesuffix('_long')}.provenance.json")


def data_kind(settings: Recorded) -> str:
    return "real" if settings.get("synthetic_verses") is None else "synthetic"


def frame(rows: Rows) -> pd.DataFrame:
    """Cells keep their types: a column of counts with a gap in it doesn't turn into fractions."""
    return pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else list(rows), dtype=object)


def pivot(long: pd.DataFrame, down: str, across: str, value: str, decimals: int) -> pd.DataFrame:
    """The mean of `value` as text, for each `down` and `across` in the order of their first rows.

    A cell without any value is empty.
    """
    filled = long[long[value] != ""].astype({value: float})
    means = filled.pivot_table(value, down, across, aggfunc=fmean)
    means = means.reindex(index=long[down].unique(), columns=long[across].unique())
    return means.map(lambda mean: "" if pd.isna(mean) else f"{mean:.{decimals}f}")


def text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def cell_text(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _cell(value: str | float | None) -> str:
    return "" if pd.isna(value) else str(round(value, 4) if isinstance(value, float) else value)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


Row = Mapping[str, Any]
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
