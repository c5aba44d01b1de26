"""The file that says what a result folder is, in which version of its format, and what it holds."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lexbridge.atomic import fingerprint, write_json
from lexbridge.errors import LexbridgeError

MANIFEST, REPORT = "lexbridge.json", "report.html"
TRANSLATION, LEXICON = "translation model", "lexicon"
FORMAT_VERSIONS = {TRANSLATION: 2, LEXICON: 2}


def write_manifest(folder: Path, kind: str, facts: Mapping[str, Any]) -> None:
    """Call this last: it lists the folder's files, which a rerun may then replace."""
    paths = sorted(path for path in folder.rglob("*") if path != folder / MANIFEST)
    contents = {
        "kind": kind,
        "format": FORMAT_VERSIONS[kind],
        "files": [path.name for path in paths if path.parent == folder],
        "checksums": {
            path.relative_to(folder).as_posix(): fingerprint(path)
            for path in paths
            if path.is_file()
        },
    }
    write_json(folder / MANIFEST, {**facts, **contents})


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        newer, found = manifest["format"] > FORMAT_VERSIONS[kind], manifest["kind"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LexbridgeError(f"{folder} is not a {kind}: it has no readable {MANIFEST}.") from error
    if found != kind:
        raise LexbridgeError(f"{folder} holds a {found}, not a {kind}.")
    if newer:
        raise LexbridgeError(f"{folder} was written by a newer lexbridge. Upgrade to read it.")
    return manifest


def check_files(folder: Path, manifest: Mapping[str, Any], names: Iterable[str]) -> None:
    """Refuse a folder in which one of these files is missing, empty or not as it was written."""
    for name in names:
        path, recorded = folder / name, manifest.get("checksums", {}).get(name)
        if not path.is_file():
            fault = "missing"
        elif recorded and recorded != fingerprint(path):
            fault = "not as it was written" if path.stat().st_size else "empty"
        elif not recorded and not path.stat().st_size:
            fault = "empty"
        else:
            continue
        raise LexbridgeError(
            f"{folder} is damaged: {name} is {fault}. Copy the whole folder again, or rerun the "
            "command that made it."
        )


def changed_files(folder: Path) -> list[str]:
    """The files that lexbridge wrote and someone has changed since, as paths below `folder`.

    The first release recorded no checksums, so any of its tables may have been changed.
    """
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        tables = [name for name in manifest["files"] if name.endswith((".xlsx", ".tsv"))]
        recorded = manifest.get("checksums") or dict.fromkeys(tables)
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [
        name
        for name, checksum in recorded.items()
        if (folder / name).is_file() and fingerprint(folder / name) != checksum
    ]
