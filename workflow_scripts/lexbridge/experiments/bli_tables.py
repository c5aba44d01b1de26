"""Wada et al.'s tables, and the curve of P@1 against corpus size, from each run's scores."""

from pathlib import Path

import pandas as pd

from lexbridge.atomic import write_json
from lexbridge.experiments.papers import published_p_at_1
from lexbridge.experiments.runs import Row, Run
from lexbridge.experiments.tables import (
    Recorded,
    data_kind,
    merged_sidecars,
    pivot,
    publish_table,
    read_json,
    read_table,
    show_table,
    sidecar_of,
    write_table,
)

_SCORES = [
    *("pair", "method", "language_set", "data", "seed", "scored_on", "words"),
    *("p_at_1", "p_at_1_low", "p_at_1_high", "p_at_5", "p_at_10", "mrr"),
    *("p_at_1_top_25", "p_at_1_top_50"),
]
_LONG = [*_SCORES, "coverage", "cpu_seconds", "published_p_at_1"]
_TUNING = [*_SCORES, "dev_retrieval", "cpu_seconds"]
_CURVE = ["verses", *_SCORES, "coverage", "cpu_seconds"]


def column(
    runs: list[Run],
    rows: list[Row],
    table: str,
    recorded: Recorded,
    scores: list[Path],
    training: list[Path],
    sources: list[Path],
    out: Path,
) -> None:
    """One method in long form. `scores` and `training` have a file for each of `runs`."""
    records = _records(runs, scores, training)
    real, long = data_kind(recorded) == "real", []
    for row in rows:
        published = published_p_at_1(out.stem, row.languages, row.pair) if real else None
        long += [
            record | {"pair": row.label, "published_p_at_1": published}
            for record in records
            if (record["language_set"], record["pair"]) == (row.language_set, row.pair)
        ]
    # A method has a second signature if it is also scored in another way, as by its vectors alone.
    metrics: dict[str, str] = {}
    for record in records:
        if (signature := record["signature"]) not in metrics.values():
            metrics[f"{out.stem} ({record['scored_on']})" if metrics else out.stem] = signature
    publish_table(
        out,
        long,
        _TUNING if table == "tuning" else _LONG,
        settings=recorded,
        inputs=sources,
        metrics=metrics,
        training={
            f"{run.method}/{run.language_set}/seed{run.seed}": read_json(path)
            for run, path in zip(runs, training, strict=True)
        },
    )


def joined(
    down: str,
    across: str,
    row_names: list[str],
    column_names: list[str],
    columns: list[Path],
    sidecars: list[Path],
    out: Path,
    long: Path,
) -> None:
    """Join methods' long forms into one, and give the mean P@1 on the test words in wide form."""
    scores = pd.concat(map(read_table, columns), ignore_index=True)
    write_table(long, scores, _LONG)
    write_json(sidecar_of(out), merged_sidecars(sidecars))
    means = pivot(scores[scores["scored_on"] == "test"], down, across, "p_at_1", decimals=1)
    write_table(out, means.reindex(row_names).reset_index(), [down, *column_names])
    show_table(out)


def curve(
    runs: list[Run],
    recorded: Recorded,
    scores: list[Path],
    training: list[Path],
    sources: list[Path],
    out: Path,
) -> None:
    records = _records(runs, scores, training)
    rows = [record for record in records if record["scored_on"] in ("test", "all")]
    metrics = {row["method"]: row["signature"] for row in rows}
    publish_table(out, rows, _CURVE, settings=recorded, inputs=sources, metrics=metrics)


def _records(runs: list[Run], scores: list[Path], training: list[Path]) -> list[dict]:
    """Every record of the score files, with the run that it belongs to and that run's time."""
    return [
        record | run._asdict() | {"cpu_seconds": read_json(training_file)["cpu_seconds"]}
        for run, score_file, training_file in zip(runs, scores, training, strict=True)
        for record in read_json(score_file)
    ]
