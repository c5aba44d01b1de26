"""The workflow's input files: where each lies, and fetching one that is missing."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lexbridge.atomic import replacing_privately
from lexbridge.errors import LexbridgeError
from lexbridge.settings.config import Download


class DataFiles:
    """Resolves the paths that config names below the data folder.

    A file that is there is never a rule's output, so Snakemake neither touches nor deletes it.
    """

    def __init__(
        self, folder: Path, fallback: Path, downloads: Mapping[str, Download | None]
    ) -> None:
        """`fallback` takes the downloads when `folder` is read-only."""
        self._folder, self._fallback, self._downloads = folder, fallback, downloads
        self.missing: dict[str, tuple[str, str]] = {}  # each path's name, and advice on getting it
        self.expect(name for name in downloads if self._urls(name) and not name.endswith("/"))

    def path(self, name: str) -> str:
        home, fallback = self._folder / Path(name).expanduser(), self._fallback / name
        if home.exists() or not self._urls(name):
            return str(home)
        return str(fallback if fallback.exists() or not _writable(home.parent) else home)

    def plain_name(self, name: str) -> str:
        """A file's name below the data folder, also if it is given by a whole path or with dots."""
        # Links are not followed: a file below the data folder may be one.
        places = self._folder / Path(name).expanduser(), self._fallback, self._folder
        path, *folders = (Path(os.path.normpath(place.absolute())) for place in places)
        for folder in folders:
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix()
        return name

    def require(self, name: str) -> None:
        path = self.path(name)
        if not self._urls(name) and not Path(path).exists():
            raise LexbridgeError(
                f"{path} is missing, and `downloads` has no URL for `{name}`. "
                "Put the file there, or correct the path in your config."
            )

    def expect(self, names: Iterable[str], note: str = "") -> None:
        """A missing file is fetched by the jobs that need it, or stops just those."""
        for name in names:
            if not Path(path := self.path(name)).exists():
                self.missing.setdefault(path, (name, note))

    def source(self, path: str) -> dict[str, Any]:
        """How to fetch a missing file."""
        name, note = self.missing[path]
        entry = self._downloads.get(name) or Download(note=note)
        return dict(entry, urls=self._urls(name), home=str(self._folder / name))

    def _urls(self, name: str) -> list[str]:
        """The file's own, or else its folder's. An entry that is null has none."""
        entry = self._downloads.get(name, Download())
        if entry is None or entry.urls:
            return entry.urls if entry else []
        folder, _, rest = name.partition("/")
        parent = self._downloads.get(f"{folder}/")
        return [url + quote(rest) for url in parent.urls] if parent else []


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
