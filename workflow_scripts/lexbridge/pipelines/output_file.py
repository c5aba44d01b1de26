"""Writing one file at a path that a user names, without replacing anything of theirs.

CSV and word2vec have no room for a signature. So a file is sealed by its modification time, whose
last digits are taken from its checksum. An edit breaks the seal, and any other file has it by one
chance in a million. Where a file system keeps coarser times, replacing a file needs `force`.
"""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from lexbridge.atomic import replacing_privately
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import is_part_of_result

_TICK, _PERIOD = 100, 100_000_000  # in nanoseconds; the tick is that of NTFS


@contextmanager
def output_file(out: Path, *, force: bool) -> Iterator[Path]:
    """Yield a path to write to, which becomes `out` if the block succeeds."""
    path = out.resolve()
    _check_target(path, force)
    try:
        with replacing_privately(path) as scratch:
            named = scratch.with_name(out.name)  # the format follows the name that was given
            yield named
            named.replace(scratch)
            with scratch.open("rb") as file:
                seal, now = _seal(file), time.time_ns()
            os.utime(scratch, ns=(now, now - (now - seal) % _PERIOD))
            _check_target(path, force)  # again: it may have changed during the work
    except OSError as error:
        raise cannot_write(out, error) from error


def check_writable(path: Path) -> None:
    """Refuse a file or folder that is read-only, even to root, or that another program holds."""
    if not path.exists():
        return
    if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
        raise LexbridgeError(f"{path} is read-only. Make it writable, or choose another --out.")
    if path.is_file():
        try:
            path.open("rb+").close()
        except PermissionError:
            raise LexbridgeError(
                f"{path} is held by another program. Close it there, and run the command again."
            ) from None


def cannot_write(path: Path, error: OSError) -> LexbridgeError:
    """The message for a failure to write, with its remedy."""
    cause = error.strerror or str(error)
    remedy = "Close any program that has it open, check that you may write there"
    for full in map(os.strerror, (errno.ENOSPC, errno.EDQUOT)):
        if full in cause:  # `shutil.copytree` gathers its errors as text, without their numbers
            cause, remedy = full, "Free some space on its disk"
    return LexbridgeError(f"{path} can't be written: {cause}. {remedy}, and run the command again.")


def _check_target(path: Path, force: bool) -> None:
    if is_part_of_result(path):
        raise LexbridgeError(f"{path} is part of a lexbridge folder. Choose another --out.")
    if not path.exists():
        return
    if not stat.S_ISREG(mode := path.stat().st_mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe"
        raise LexbridgeError(f"{path} is {kind}. --out names a file to write.")
    check_writable(path)
    if not force and not _is_sealed(path):
        raise LexbridgeError(
            f"{path} is there already, and is not as lexbridge wrote it. Choose another --out, or "
            "replace it with --force."
        )


def _is_sealed(path: Path) -> bool:
    with path.open("rb") as file:
        return os.fstat(file.fileno()).st_mtime_ns % _PERIOD == _seal(file)


def _seal(file: BufferedReader) -> int:
    """What the file's modification time must leave when divided by the period."""
    return int(hashlib.file_digest(file, "sha256").hexdigest(), 16) * _TICK % _PERIOD
