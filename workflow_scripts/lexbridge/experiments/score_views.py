"""A page's tables of scores, with intervals and beside the published figures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from lexbridge.experiments.tables import Row
from lexbridge.reports.page import Block, Cell, table

Scoring = Callable[[Sequence[Row]], Cell]  # from the rows behind one cell


def crossed(
    rows: Iterable[Row], down: str, across: str, cell: Scoring, caption: str
) -> list[Block]:
    """One table, or none. The best figure among the methods or systems is bold."""
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row[down], row[across]].append(row)
    cells = {key: cell(own) for key, own in groups.items()}
    names, columns = (list(dict.fromkeys(key[n] for key in cells)) for n in (0, 1))
    among = 0 if across == "method" else 1
    for key, own in cells.items():
        rivals = [float(other.text) for k, other in cells.items() if k[among] == key[among]]
        best = len(rivals) > 1 and float(own.text) == max(rivals)
        cells[key] = Cell(own.text, own.interval, own.published, best)
    body = ([name, *(cells.get((name, column), "") for column in columns)] for name in names)
    return [table([down, *columns], body, caption)] if cells else []


def p_at_1(rows: Sequence[Row]) -> Cell:
    """The mean over seeds and pairs. Different pairs' errors are taken to be independent."""
    half = fmean((float(row["p_at_1_high"]) - float(row["p_at_1_low"])) / 2 for row in rows)
    half /= len({row["pair"] for row in rows}) ** 0.5
    return Cell(
        f"{_mean(rows, 'p_at_1'):.1f}", f"{half:.1f}", rows[0].get("published_p_at_1") or ""
    )


def bleu(rows: Sequence[Row]) -> Cell:
    interval = f"{_mean(rows, 'bleu_interval'):.2f}" if rows[0]["bleu_interval"] else ""
    return Cell(f"{_mean(rows, 'bleu'):.2f}", interval, rows[0]["published_bleu"])


def plain(
    rows: Sequence[Row], columns: Sequence[str], caption: str, **options: bool
) -> list[Block]:
    body = ([_shortened(row[column]) for column in columns] for row in rows)
    return [table(columns, body, caption, **options)] if rows else []


def _mean(rows: Sequence[Row], column: str) -> float:
    return fmean(float(row[column]) for row in rows)


def _shortened(value: object) -> object:
    return f"{value:.1f}" if isinstance(value, float) else value
