"""The workflow's input files: where each lies, and fetching one that is missing."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexbridge.atomic import replacing_privately
from lexbridge.errors import LexbridgeError
from lexbridge.settings.config import Download


class Resources:
    """Resolves the paths that config names below the data folder.

    A file that is there is never a rule's output, so Snakemake neither touches nor deletes it.
    """

    def __init__(self, folder: Path, fallback: Path, downloads: Mapping[str, Download]) -> None:
        """`fallback` takes the downloads when `folder` is read-only."""
        self._folder = folder
        self._fallback = fallback
        self._downloads = downloads
        self._notes: dict[str, str] = {}
        # Local path -> name in `downloads`, for each file that has to be fetched.
        self.missing = {
            self.path(name): name for name in downloads if not Path(self.path(name)).exists()
        }

    def path(self, name: str) -> str:
        home, fallback = self._folder / Path(name).expanduser(), self._fallback / name
        if home.exists() or name not in self._downloads:
            return str(home)
        return str(fallback if fallback.exists() or not _writable(home.parent) else home)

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


def download(
    urls: Sequence[str], out: Path, home: str, checksum: str | None = None, note: str = ""
) -> None:
    """Try each URL in turn. `home` is where a user should put a copy fetched by other means.

    `note` is further advice, shown if the file can't be had.
    """
    import pooch  # here, since every run reads this module and few download anything

    if not urls:
        remedy = note or "Put the file there, or correct the path in your config."
        raise LexbridgeError(f"{out} is missing, and `downloads` has no URL for it. {remedy}")
    hooks = {"response": _keep_packed} if out.suffix.lower() in (".gz", ".tgz") else {}
    fetch = pooch.HTTPDownloader(timeout=60, headers={"Accept-Encoding": "identity"}, hooks=hooks)
    failures = []
    for url in urls:
        try:
            with replacing_privately(out) as scratch:
                fetch(url, str(scratch), None)
                _verify(scratch, checksum)
        except (OSError, LexbridgeError) as error:
            failures.append(f"{url} ({_cause(error)})")
        else:
            return
    raise LexbridgeError(
        f"Can't download {out.name} from {' or '.join(failures)}.\n"
        f"Get it by other means and put it at {home}. {note}".rstrip()
    )


def _writable(folder: Path) -> bool:
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    # The superuser may write anywhere, but a folder without write bits is not meant for it.
    return os.access(nearest, os.W_OK) and bool(nearest.stat().st_mode & 0o222)


def _keep_packed(response: Any, **_: object) -> None:
    """Some servers call a gzip file's own packing an encoding, which requests would undo."""
    response.raw.headers.discard("Content-Encoding")


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return f"the connection failed: {type(error).__name__}"
    return str(error)


def _verify(path: Path, checksum: str | None) -> None:
    with path.open("rb") as file:
        start = file.read(512).lstrip().lower()
        if not start or start.startswith((b"<!doctype html", b"<html")):
            raise LexbridgeError("the server sent a web page" if start else "the file is empty")
        if checksum:
            kind, expected = checksum.split(":")
            blob = hashlib.sha1(b"blob %d\0" % path.stat().st_size)
            file.seek(0)
            found = hashlib.file_digest(file, kind if kind != "git" else lambda: blob).hexdigest()
            if found != expected:
                raise LexbridgeError(f"its checksum is {kind}:{found}, not {checksum}")
