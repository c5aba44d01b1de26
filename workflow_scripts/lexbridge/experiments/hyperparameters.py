"""This run's settings beside the papers'."""

import json
from collections.abc import Iterator, Mapping
from typing import Any


def compare(used: Mapping[str, Any], paper: Mapping[str, Any]) -> list[dict[str, str]]:
    """A row for each setting in `used`. `paper` has those to which the papers give a value."""
    theirs = dict(_flat(paper))
    return [
        {"setting": key, "used": _shown(value), "paper": _shown(theirs.get(key, ""))}
        | {"differs": "yes" if theirs.get(key, value) != value else ""}
        for key, value in _flat(used)
    ]


def _flat(group: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in group.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def flat_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    return {key: _shown(value) for key, value in _flat(settings)}
