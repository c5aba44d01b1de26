"""The step that stands in for the downloads in the demo."""

from pathlib import Path
from typing import Any

from lexbridge.experiments.demo.files import write_corpus


def generate(settings: dict[str, Any], folder: Path) -> None:
    write_corpus(folder, settings["verses"])
