"""The file that says what a result folder is, and in which version of its format."""

import json
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json
from lexbridge.errors import LexbridgeError

MANIFEST, REPORT = "lexbridge.json", "report.html"
TRANSLATION, LEXICON = "translation model", "lexicon"
FORMAT_VERSIONS = {TRANSLATION: 1, LEXICON: 1}


def write_manifest(folder: Path, kind: str, facts: dict[str, Any]) -> None:
    """Call this last: it lists the folder's files, which a rerun may then replace."""
    files = sorted(path.name for path in folder.iterdir() if path.name != MANIFEST)
    own = {"kind": kind, "format": FORMAT_VERSIONS[kind], "files": files}
    write_json(folder / MANIFEST, facts | own)


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, found = manifest["format"], manifest["kind"]
    except (OSError, ValueError, KeyError) as error:
        raise LexbridgeError(f"{folder} is not a {kind}: it has no readable {MANIFEST}.") from error
    if found != kind:
        raise LexbridgeError(f"{folder} holds a {found}, not a {kind}.")
    if version > FORMAT_VERSIONS[kind]:
        raise LexbridgeError(f"{folder} was written by a newer lexbridge. Upgrade to read it.")
    return manifest
