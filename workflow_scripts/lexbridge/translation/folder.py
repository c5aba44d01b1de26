"""The parts of a translation model's folder, and checking that one has them all."""

import json
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, check_files, read_manifest
from lexbridge.settings.corpus import NEED_A_MODEL
from lexbridge.translation.units import PIECES, VOCABULARY
from lexbridge.translation.words import CASING, MODEL, SETTINGS

WEIGHTS, ENGINE, HUGGINGFACE = "weights.safetensors", "ctranslate2", "huggingface"
SIDES = ("source", "target")
ENGINE_FILES = ("model.bin", "config.json")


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
