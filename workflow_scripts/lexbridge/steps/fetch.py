"""The step that fills the data folder."""

from pathlib import Path
from typing import Any

from lexbridge.download import download


def fetch(settings: dict[str, Any], out: Path) -> None:
    download(settings["urls"], settings.get("checksum"), out, settings["home"])
