"""What the commands do, as functions of files. `lexbridge.api` names the public ones."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

Place = str | PathLike[str]
Text = Place | Mapping[str, Place]  # one file with all the languages, or a file for each code
Texts = Text | Sequence[Text]
Device = Literal["auto", "cpu", "cuda"]


def as_paths(places: Place | Sequence[Place] | None) -> list[Path]:
    """An argument that takes one file, several, or none."""
    if isinstance(places, str | PathLike):
        return [Path(places)]
    return [Path(place) for place in places or ()]
