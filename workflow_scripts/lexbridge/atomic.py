"""Writing a file so that it is either whole or absent, and telling whether it has changed."""

import errno
import hashlib
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from lexbridge.errors import LexbridgeError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and rename it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.part")
    try:
        yield scratch
        flush(scratch)
        scratch.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_privately(path: Path) -> Iterator[Path]:
    """Like `replacing`, for a place that others can read, or may write at the same time.

    The scratch file has `path`'s name, in a folder of its own. It gets `path`'s permissions.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", ".lexbridge-", path.parent) as folder:
        scratch = Path(folder) / path.name
        yield scratch
        flush(scratch)
        copy_permissions(path, scratch)
        scratch.replace(path)


def flush(path: Path) -> None:
    """Wait until the file is on the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the mode and the group of the file that it will replace, if there is one."""
    if not old.exists():
        return
    wanted, found = old.stat(), new.stat()
    if wanted.st_gid != found.st_gid:
        with suppress(PermissionError):  # only a member of the group may
            os.chown(new, -1, wanted.st_gid)
    if wanted.st_mode != found.st_mode:
        new.chmod(stat.S_IMODE(wanted.st_mode))


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder beside `path`, which takes its place if the block succeeds."""
    scratch, old = (path.with_name(f".{path.name}.{end}") for end in ("part", "old"))
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if path.exists():
            shutil.rmtree(old, ignore_errors=True)
            path.rename(old)
        scratch.rename(path)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """Replace `path` by what the block writes, in UTF-8 with LF line ends on every platform."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        yield file


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with writing(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def fingerprint(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents of a folder's files but the hidden."""
    if path.is_dir():
        entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
        listing = [[entry.name, fingerprint(entry)] for entry in entries]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LexbridgeError(f"{path} can't be read: {error.strerror}.") from None
