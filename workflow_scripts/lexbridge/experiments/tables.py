"""Results as CSV, Markdown and LaTeX, and the sidecar that says what each was made from."""

import json
import logging
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from importlib import metadata
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import pandas as pd
from pydantic import JsonValue

from lexbridge.atomic import fingerprint, write_json, write_text

log = logging.getLogger(__name__)

ResultRows = Iterable[Mapping[str, object]] | pd.DataFrame
Recorded = dict[str, JsonValue]  # settings that are written down, and never acted on
DataKind = Literal["real", "synthetic"]
Cells = Sequence[Sequence[str]]  # the header first

SYNTHETIC = "The data is synthetic: these scores say nothing about real text."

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
_PACKAGES = {
    *("lexbridge", "snakemake", "numpy", "scipy", "numba", "torch", "transformers", "gensim"),
    *("ufal.udpipe", "sacremoses", "kytea", "sentencepiece", "ctranslate2", "sacrebleu"),
    *("rapidfuzz", "anyascii", "eflomal"),
}


def read_table(path: Path) -> pd.DataFrame:
    """Every cell is text, so the language code `no` and the words NA and null stay as they are."""
    return pd.read_csv(path, dtype=str, na_filter=False)


def write_table(path: Path, rows: ResultRows, columns: Sequence[str]) -> None:
    """Write these columns as CSV, with fractions to four decimals and absent values empty."""
    cells = frame(rows).reindex(columns=list(columns)).map(_cell)
    write_text(path, cells.to_csv(index=False, lineterminator="\n"))


def publish_table(
    out: Path,
    rows: ResultRows,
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
        with suppress(metadata.PackageNotFoundError):  # some are extras
            versions[name] = metadata.version(name)
    sidecar = {
        "data": data_kind(settings),
        "inputs": {str(path): {"sha256": fingerprint(path)} for path in inputs},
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


def merged_sidecars(paths: Iterable[Path]) -> dict[str, Any]:
    """One sidecar that holds the inputs, settings, metrics and runs of all of these."""
    return reduce(_merged, map(read_json, paths), {})


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def data_kind(settings: Recorded) -> DataKind:
    return "real" if settings.get("synthetic_verses") is None else "synthetic"


def frame(rows: ResultRows) -> pd.DataFrame:
    """Cells keep their types: a column of counts with a gap in it doesn't turn into fractions."""
    return pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else list(rows), dtype=object)


def pivot(long: pd.DataFrame, down: str, across: str, value: str, decimals: int) -> pd.DataFrame:
    """The mean of `value` as text, for each `down` and `across` in the order of their first rows.

    A cell without any value is empty.
    """
    filled = long.assign(**{value: pd.to_numeric(long[value])}).dropna(subset=value)
    means = filled.pivot_table(value, down, across, aggfunc=fmean)
    means = means.reindex(index=long[down].unique(), columns=long[across].unique())
    return means.map(lambda mean: "" if pd.isna(mean) else f"{mean:.{decimals}f}")


def best_cells(cells: pd.DataFrame, *, lowest: bool = False) -> pd.DataFrame:
    """Which cells of a pivot hold the best figure of their column, if it has several."""
    figures = cells.apply(pd.to_numeric)
    return figures.eq(figures.min() if lowest else figures.max()) & (figures.count() > 1)


def rounded(cell: str, decimals: int) -> str:
    """A cell for reading: a number is rounded and gets thousands separators, and text is kept."""
    if re.fullmatch(r"-?\d+\.\d+", cell):
        return f"{float(cell):,.{decimals}f}"
    return f"{int(cell):,}" if cell.isdecimal() else cell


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


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    groups = [
        key for key in first if isinstance(first[key], dict) and isinstance(second.get(key), dict)
    ]
    return first | second | {key: _merged(first[key], second[key]) for key in groups}


def _cell(value: str | float | None) -> str:
    return "" if pd.isna(value) else str(round(value, 4) if isinstance(value, float) else value)
