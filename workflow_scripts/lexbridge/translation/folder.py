"""A translation model's folder: checking its parts, upgrading its manifest, and writing ours."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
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
    """The upgraded manifest of a folder, of which no part is missing, empty or changed."""
    manifest = read_manifest(folder, TRANSLATION)
    if missing := {"languages", "level", "architecture", "decoding"} - manifest.keys():
        raise LexbridgeError(f"{folder} is damaged: its manifest lacks `{min(missing)}`.")
    names = [f"{ENGINE}/{name}" for name in ENGINE_FILES]
    if not is_pretrained(manifest):
        names += [WEIGHTS, *(f"{side}/{name}" for side in SIDES for name in (SETTINGS, VOCABULARY))]
    check_files(folder, manifest, names)
    manifest = _upgraded(manifest, folder)
    others = [name for name in manifest["checksums"] if "/" in name and name not in names]
    check_files(folder, manifest, others)
    return manifest


def is_pretrained(manifest: dict[str, Any]) -> bool:
    """Whether the folder holds a published model's architecture, and not our Transformer."""
    return "family" in manifest["architecture"]


def save_side(side: Path, tokenizer: Path, casing: Path, units: Units) -> None:
    """Write one language of our Transformer, from the folders of its tokenizer and truecasing."""
    side.mkdir()
    for name in (SETTINGS, MODEL):
        if (tokenizer / name).exists():
            shutil.copyfile(tokenizer / name, side / name)
    shutil.copyfile(casing / CASING, side / CASING)
    replace(units, vectors=None).save(side)


def finish_folder(folder: Path, facts: dict[str, Any]) -> None:
    """Add CTranslate2's copy and the manifest to a folder that has its sides and its weights."""
    weights = Weights.load(folder / WEIGHTS)
    units = [Units.load(folder / side) for side in SIDES]
    export_engine(weights, [side.vocabulary for side in units], folder / ENGINE)
    shape = {
        "level": "subword" if units[1].pieces else "word",
        "architecture": asdict(weights.architecture),
    }
    write_manifest(folder, TRANSLATION, shape | facts)


def check_tables(heights: Sequence[int], units: Sequence[Units], where: Path) -> None:
    for side, height, side_units in zip(SIDES, heights, units, strict=True):
        if height != len(side_units.vocabulary):
            raise LexbridgeError(
                f"{where}: the {side} table has {height} rows, but its vocabulary has "
                f"{len(side_units.vocabulary)} ids. They are from different models."
            )


def _upgraded(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    if manifest["format"] == 1:  # it has no checksums, and None asks only that a file be there
        names = [
            name for side in SIDES for name in _tokenizer_files(folder, side, manifest["level"])
        ]
        manifest = manifest | {"checksums": dict.fromkeys(names)}
    if manifest["format"] == 2 and is_pretrained(manifest):  # a Marian model's sides are not read
        read = {
            k: v for k, v in manifest.get("checksums", {}).items() if k.split("/")[0] not in SIDES
        }
        manifest = manifest | {"checksums": read}
    # Format 1 converted a Marian model to our Transformer, and named it in `imported_from`.
    return {"checksums": {}, "imported_from": None} | manifest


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
