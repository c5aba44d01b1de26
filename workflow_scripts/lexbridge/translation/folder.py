"""The layout of a translation model's folder."""

import json
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError

FORMAT_VERSION = 1
MANIFEST, WEIGHTS, ENGINE = "lexbridge.json", "weights.safetensors", "ctranslate2"
SIDES = ("source", "target")


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, kind = manifest["format"], manifest["kind"]
    except (OSError, ValueError, KeyError) as error:
        raise LexbridgeError(
            f"{folder} is not a lexbridge model folder: it has no readable {MANIFEST}."
        ) from error
    if kind != "translation model":
        raise LexbridgeError(f"{folder} holds a {kind}, not a translation model.")
    if version > FORMAT_VERSION:
        raise LexbridgeError(f"{folder} was written by a newer lexbridge. Upgrade to read it.")
    return manifest
