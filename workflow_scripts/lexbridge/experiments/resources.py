"""Where each input file is, or where it will be once downloaded."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.settings.config import Download


class Resources:
    """Resolves the paths that config names below the data folder.

    A file that is there is never a rule's output, so Snakemake neither touches nor deletes it.
    """

    def __init__(self, folder: Path, spare: Path, downloads: Mapping[str, Download]) -> None:
        """`spare` takes the downloads when `folder` is read-only."""
        self._folder = folder
        self._spare = spare
        self._downloads = downloads
        self._notes: dict[str, str] = {}
        # Local path -> name in `downloads`, for each file that has to be fetched.
        self.missing = {
            self.path(name): name for name in downloads if not Path(self.path(name)).exists()
        }

    def path(self, name: str) -> str:
        home, spare = self._folder / Path(name).expanduser(), self._spare / name
        if home.exists() or name not in self._downloads:
            return str(home)
        return str(spare if spare.exists() or not _writable(home.parent) else home)

    def require(self, name: str) -> None:
        path = self.path(name)
        if name not in self._downloads and not Path(path).exists():
            raise LexbridgeError(
                f"{path} is missing, and `downloads` has no URL for `{name}`. "
                "Put the file there, or correct the path in your config."
            )

    def expect(self, name: str, note: str) -> None:
        """Like `require`, but a missing file stops only the jobs that need it."""
        path = self.path(name)
        if name not in self._downloads and not Path(path).exists():
            self.missing[path] = name
            self._notes[name] = note

    def source(self, path: str) -> dict[str, Any]:
        """How to fetch a missing file."""
        name = self.missing[path]
        known = self._downloads.get(name)
        how = dict(known) if known else {"urls": [], "checksum": None, "note": self._notes[name]}
        return {**how, "home": str(self._folder / name)}


def _writable(folder: Path) -> bool:
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    # The superuser may write anywhere, but a folder without write bits is not meant for it.
    return os.access(nearest, os.W_OK) and bool(nearest.stat().st_mode & 0o222)
