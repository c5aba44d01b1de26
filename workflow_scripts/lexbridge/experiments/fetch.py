"""The step that fills the data folder."""

from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.download import download


def fetch(settings: dict[str, Any], out: Path) -> None:
    if not settings["urls"]:
        remedy = settings["note"] or "Put the file there, or correct the path in your config."
        raise LexbridgeError(f"{out} is missing, and `downloads` has no URL for it. {remedy}")
    download(settings["urls"], settings.get("checksum"), out, settings["home"])
