"""The steps from scores to tables."""

import json
import logging
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from lexbridge.atomic import write_json
from lexbridge.experiments import provenance
from lexbridge.experiments.hyperparameters import compare
from lexbridge.experiments.published import published_p_at_1
from lexbridge.experiments.tables import (
    LONG_COLUMNS,
    TUNING_COLUMNS,
    read_rows,
    wide_table,
    write_rows,
)

log = logging.getLogger(__name__)


def column(
    settings: dict[str, Any],
    scores: list[Path],
    training: list[Path],
    sources: list[Path],
    out: Path,
    sidecar: Path,
) -> None:
    """One method in long form. `scores` and `training` run over sets and, within a set, seeds."""
    method, seeds = out.stem, settings["provenance"]["seeds"]
    record = provenance.describe(settings["provenance"], sources)
    record["metrics"] = {"bli": provenance.bli_signature(settings["provenance"])}
    keys = list(product(settings["sets"], seeds))
    results = dict(zip(keys, map(_load, scores), strict=True))
    runs = dict(zip(keys, map(_load, training), strict=True))
    rows = []
    for row, seed in product(settings["rows"], seeds):
        published = published_p_at_1(method, row["languages"], row["pair"])
        context = {
            "pair": row["label"],
            "method": method,
            "language_set": row["set"],
            "data": record["data"],
            "seed": seed,
            "cpu_seconds": runs[row["set"], seed]["cpu_seconds"],
            "published_p_at_1": published if record["data"] == "real" else None,
        }
        rows += [own | context for own in results[row["set"], seed] if own["pair"] == row["pair"]]
    write_rows(out, TUNING_COLUMNS if settings["tuning"] else LONG_COLUMNS, rows)
    record["training"] = {f"{method}/{name}/seed{seed}": run for (name, seed), run in runs.items()}
    write_json(sidecar, record)


def wide(
    settings: dict[str, Any],
    columns: list[Path],
    sidecars: list[Path],
    out: Path,
    long: Path,
    sidecar: Path,
) -> None:
    rows = [row for path in columns for row in read_rows(path)]
    write_rows(long, LONG_COLUMNS, rows)
    write_json(sidecar, provenance.merge(map(_load, sidecars)))
    key = settings["rows"]
    write_rows(
        out, [key, *settings["columns"]], wide_table(rows, key, settings["by"], settings["order"])
    )
    log.info("P@1 in %%, written to %s:\n%s", out.absolute(), out.read_text("utf-8"))


def curve(settings: dict[str, Any], scores: list[Path], training: list[Path], out: Path) -> None:
    rows = [
        own | run | {"cpu_seconds": _load(record)["cpu_seconds"]}
        for run, path, record in zip(settings["runs"], scores, training, strict=True)
        for own in _load(path)
        if own["scored_on"] in ("test", "all")
    ]
    write_rows(out, ["verses", *LONG_COLUMNS[:-1]], rows)


def hyperparameters(settings: dict[str, Any], paper: Path, out: Path) -> None:
    rows = compare(settings["used"], yaml.safe_load(paper.read_bytes()))
    write_rows(out, ["setting", "used", "paper", "differs"], rows)


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())
