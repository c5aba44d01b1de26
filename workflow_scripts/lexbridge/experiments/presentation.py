"""The steps that present results."""

import csv
import logging
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_text
from lexbridge.experiments.tables import SYNTHETIC
from lexbridge.experiments.typeset import latex, markdown

log = logging.getLogger(__name__)


def page(settings: dict[str, Any], out: Path) -> None:
    from lexbridge.experiments.results_page import write_results_page

    write_results_page(out, settings)
    log.info("written to %s", out.absolute())


def typeset(settings: dict[str, Any], table: Path, out: Path) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        cells = list(csv.reader(file))
    note = SYNTHETIC if settings["data"] == "synthetic" else None
    write_text(out, (markdown if out.suffix == ".md" else latex)(cells, note))
