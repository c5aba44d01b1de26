"""Fetching one public file, and checking it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import pooch
import requests

from lexbridge.atomic import replacing_privately
from lexbridge.errors import LexbridgeError


def download(
    urls: Sequence[str], out: Path, home: str, checksum: str | None = None, note: str = ""
) -> None:
    """Try each URL in turn. `home` is where a user should put a copy fetched by other means.

    `note` is further advice, shown if the file can't be had.
    """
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


def _keep_packed(response: requests.Response, **_: object) -> None:
    """Some servers call a gzip file's own packing an encoding, which requests would undo."""
    response.raw.headers.discard("Content-Encoding")


def _cause(error: Exception) -> str:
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
