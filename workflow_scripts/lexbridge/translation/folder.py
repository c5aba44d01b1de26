"""The parts of a translation model's folder, and checking that one has them all."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, check_files, read_manifest, write_manifest
from lexbridge.settings.corpus import NEED_A_MODEL
from lexbridge.translation.units import CASING, MODEL, PIECES, SETTINGS, VOCABULARY, Units
from lexbridge.translation.weights import Weights, export_engine

WEIGHTS, ENGINE, HUGGINGFACE = "weights.safetensors", "ctranslate2", "huggingface"
SIDES = ("source", "target")
ENGINE_FILES = ("model.bin", "config.json")
MARIAN_START = "<s>"  # what the CTranslate2 copy calls the padding token that Marian starts from


def open_folder(folder: Path) -> dict[str, Any]:
    """The manifest of a model folder, of which no part is missing, empty or changed."""
    manifest = read_manifest(folder, TRANSLATION)
    if missing := {"languages", "level", "architecture", "decoding"} - manifest.keys():
        raise LexbridgeError(f"{folder} is damaged: its manifest lacks `{min(missing)}`.")
    names = [f"{ENGINE}/{name}" for name in ENGINE_FILES]
    names += [name for name in manifest.get("checksums", ()) if "/" in name]
    if not is_pretrained(manifest):
        names += [WEIGHTS, *(f"{side}/{name}" for side in SIDES for name in (SETTINGS, VOCABULARY))]
    check_files(folder, manifest, dict.fromkeys(names))
    if "checksums" not in manifest:
        for side in SIDES:
            check_files(folder, manifest, _tokenizer_files(folder, side, manifest["level"]))
    return manifest


def is_pretrained(manifest: dict[str, Any]) -> bool:
    """Whether the folder holds a published model's architecture, and not our Transformer."""
    return "family" in manifest["architecture"]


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


def _tokenizer_files(folder: Path, side: str, level: str) -> list[str]:
    try:
        settings = json.loads((folder / side / SETTINGS).read_bytes())
        needed = {
            PIECES: level == "subword",
            CASING: settings["truecase"],
            MODEL: settings["tokenizer"] in NEED_A_MODEL,
        }
    except (ValueError, KeyError, TypeError) as error:
        raise LexbridgeError(f"{folder} is damaged: {side}/{SETTINGS} can't be read.") from error
    return [f"{side}/{name}" for name, is_needed in needed.items() if is_needed]
