"""Writing a model folder, and checking the parts of one."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, write_manifest
from lexbridge.translation.engine import export_engine
from lexbridge.translation.folder import ENGINE, SIDES, WEIGHTS
from lexbridge.translation.units import Units
from lexbridge.translation.weights import Weights
from lexbridge.translation.words import MODEL, SETTINGS


def copy_tokenizer(origin: Path, side: Path) -> None:
    side.mkdir()
    for name in (SETTINGS, MODEL):
        if (origin / name).exists():
            shutil.copyfile(origin / name, side / name)


def finish_folder(
    folder: Path, weights: Weights, units: Sequence[Units], notes: dict[str, Any]
) -> None:
    """Add the model to a folder whose sides have their tokenizers. `notes` go into the manifest."""
    for side, side_units in zip(SIDES, units, strict=True):
        side_units.save(folder / side)
    weights.save(folder / WEIGHTS)
    export_engine(weights, [side.vocabulary for side in units], folder / ENGINE)
    manifest = {
        "level": "subword" if units[1].pieces else "word",
        "architecture": asdict(weights.architecture),
    }
    write_manifest(folder, TRANSLATION, manifest | notes)


def check_tables(heights: Sequence[int], units: Sequence[Units], where: Path) -> None:
    for side, height, side_units in zip(SIDES, heights, units, strict=True):
        if height != len(side_units.vocabulary):
            raise LexbridgeError(
                f"{where}: the {side} table has {height} rows, but its vocabulary has "
                f"{len(side_units.vocabulary)} ids. They are from different models."
            )
