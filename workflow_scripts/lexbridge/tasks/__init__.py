"""What the commands do, as functions of files. `lexbridge.api` names the public ones."""

from os import PathLike
from typing import Literal

Place = str | PathLike[str]
Device = Literal["auto", "cpu", "cuda"]
