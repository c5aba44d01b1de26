"""The file that says what a result folder is, in which version of its format, and what it holds."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lexbridge.atomic import fingerprint, write_json
from lexbridge.errors import LexbridgeError

MANIFEST, REPORT = "lexbridge.json", "report.html"
TRANSLATION, LEXICON = "translation model", "lexicon"
FORMAT_VERSIONS = {TRANSLATION: 3, LEXICON: 3}
INCOMING = ".lexbridge.new"  # is there while a new result replaces the old one

_HALLMARKS = {TRANSLATION: "ctranslate2", LEXICON: "lookup.sqlite"}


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
    if (folder / INCOMING).exists():
        raise LexbridgeError(
            f"{folder} is only partly written. Wait for the command that makes it or, if that has "
            "stopped, run it again."
        )
    check_kind(folder, kind)
    if not (manifest := _parsed(folder)):
        raise LexbridgeError(
            f"{folder} is damaged: it has no readable {MANIFEST}. Copy the whole folder again, or "
            "rerun the command that made it."
        )
    return manifest


def check_kind(folder: Path, kind: str) -> None:
    """Refuse a folder of another kind or a newer format. A damaged one is known by its files."""
    if not (manifest := _parsed(folder)):
        if not (folder / MANIFEST).exists() or not (folder / _HALLMARKS[kind]).exists():
            raise LexbridgeError(f"{folder} is not a {kind}: it has no readable {MANIFEST}.")
    elif manifest["kind"] != kind:
        raise LexbridgeError(f"{folder} holds a {manifest['kind']}, not a {kind}.")
    elif manifest["format"] > FORMAT_VERSIONS[kind]:
        raise LexbridgeError(f"{folder} was written by a newer lexbridge. Upgrade to use it.")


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


def written_files(folder: Path, likely: Iterable[str] = ()) -> dict[str, str | None]:
    """The checksum of each file that lexbridge wrote, by its path below `folder`.

    It is None where it isn't known. Where the manifest can't tell the names either, they are taken
    from `likely`, which are those of a result like this one.
    """
    if not (folder / MANIFEST).exists():
        return {}
    manifest = _parsed(folder)
    if isinstance(manifest.get("checksums"), dict):
        recorded = manifest["checksums"]
    elif manifest.get("format") == 1 and isinstance(manifest.get("files"), list):
        recorded = _first_format_files(folder, manifest["files"], likely)
    else:
        recorded = dict.fromkeys(likely)
    # A manifest may come from someone else, and has no say outside its folder.
    return {
        name: checksum
        for name, checksum in recorded.items()
        if not Path(name).anchor and ".." not in Path(name).parts
    }


def is_part_of_result(path: Path) -> bool:
    """Whether a manifest in one of the folders above the file lists it, or is the file."""
    return any(
        path.relative_to(folder).as_posix() in (MANIFEST, *written_files(folder))
        for folder in path.parents
        if (folder / MANIFEST).is_file()
    )


def _first_format_files(
    folder: Path, entries: list[str], likely: Iterable[str]
) -> dict[str, str | None]:
    """Format 1 lists only the top level, without checksums. Any of its tables may be edited."""
    vocabularies = (f"ctranslate2/{p.name}" for p in folder.glob("ctranslate2/*_vocabulary.json"))
    names = [*entries, *vocabularies, *(name for name in likely if name.split("/")[0] in entries)]
    return {
        name: None if name.endswith((".xlsx", ".tsv")) else fingerprint(folder / name)
        for name in names
        if (folder / name).is_file()
    }


def _parsed(folder: Path) -> dict[str, Any]:
    """The manifest, or nothing if it is missing or damaged."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        is_whole = isinstance(manifest["kind"], str) and isinstance(manifest["format"], int)
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    return manifest if is_whole else {}
