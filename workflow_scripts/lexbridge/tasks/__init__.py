"""What the commands do, as functions of files. `lexbridge.api` names the public ones."""

from os import PathLike

Place = str | PathLike[str]
