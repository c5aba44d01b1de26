"""Writing a command's result where a user says, so that nothing of theirs is lost.

A result folder is first written whole to a hidden folder inside it, so a full disk harms nothing.
Renaming that folder to `INCOMING` commits it. From then on readers refuse the folder, until this
run or the next has moved all files into place. The old manifest is replaced last: a file that
still waits in `INCOMING` is judged by it, and one that has moved isn't looked at again.

A single file has no manifest, and CSV and word2vec have no room for a signature. So it is sealed
by its modification time, whose last digits are taken from its checksum. An edit breaks the seal,
and any other file has it by one chance in a million. Where a file system keeps coarser times,
replacing a file needs `force`.
"""

import errno
import itertools
import logging
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lexbridge import progress
from lexbridge.atomic import copy_permissions, fingerprint, flush, replacing_privately, write_text
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import (
    INCOMING,
    MANIFEST,
    check_kind,
    is_part_of_result,
    written_files,
)
from lexbridge.pipelines.cache import Cache

log = logging.getLogger(__name__)

_UNFINISHED = ".lexbridge.part"
_RESULT = "result"  # inside either hidden folder, which only its owner may enter
_REVIEW = "review."
_TICK, _PERIOD = 100, 100_000_000  # of a seal, in nanoseconds; the tick is that of NTFS
_MARKER, _PUBLISHED = "lexbridge-cache.txt", "published.txt"
_NOTE = (
    "lexbridge keeps what is costly to make again here, which may hold your text. It is safe to "
    "delete.\n"
)
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


class Workspace:
    """The folder `out` that takes a result, and the cache `<out>.work` beside it."""

    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out.with_name(f"{out.name}.work")
        self.cache = Cache(self.folder / "stages")

    def check_input(self, path: Path) -> Path:
        """Refuse an input that publishing would replace."""
        if path.resolve() in (self.out / name for name in written_files(self.out)):
            raise LexbridgeError(
                f"{path} is inside {self.out}, and would be replaced. Give a copy of it, or choose "
                "another --out."
            )
        return path

    def has_result(self, key: str) -> bool:
        """Whether `out` is whole and unedited, as a run with this key published it."""
        if not (self.folder / _PUBLISHED).exists() or not (self.out / MANIFEST).exists():
            return False
        return (self.folder / _PUBLISHED).read_text("utf-8") == self._receipt(key) and all(
            (self.out / name).is_file() and fingerprint(self.out / name) == checksum
            for name, checksum in written_files(self.out).items()
        )

    @contextmanager
    def publishing(self, key: str = "") -> Iterator[Path]:
        """Yield an empty folder, whose files become the result in `out` if the block succeeds.

        `key` stands for all that the result depends on.
        """
        with _writing_to(self.out):
            with _incoming(self.out) as new:
                yield new
            _finish_publishing(self.out)
        if key:
            write_text(self.folder / _PUBLISHED, self._receipt(key))

    def _receipt(self, key: str) -> str:
        return f"{key} {fingerprint(self.out / MANIFEST)}\n"


@contextmanager
def workspace(
    out: str | os.PathLike[str], kind: str, *, verbose: bool = False, spared: Collection[Path] = ()
) -> Iterator[Workspace]:
    """Hold the lock of `out`'s workspace, and report progress. A process that dies frees it.

    `spared` are files of the user's that may lie in `out` even before its first result.
    """
    place = Path(out).resolve()
    if not os.fspath(out) or not place.name:
        raise LexbridgeError(f"`{out}` can't take the results. Name a new folder with --out.")
    space = Workspace(place)
    if place.exists():
        _check_contents(place, kind, spared)
        _check_writing(place)
    _claim(space)
    lock = FileLock(space.folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise LexbridgeError(
            f"Another lexbridge is writing {out}. Wait for it, or choose another --out."
        ) from None
    try:
        with _writing_to(place):
            _finish_publishing(place)
        with progress.reporting(verbose=verbose):
            yield space
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _cannot_write(space.folder, error) from error
        raise
    finally:
        lock.release()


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
            seal, now = _seal(scratch), time.time_ns()
            os.utime(scratch, ns=(now, now - (now - seal) % _PERIOD))
            _check_target(path, force)  # again: it may have changed during the work
    except OSError as error:
        raise _cannot_write(out, error) from error


def _check_target(path: Path, force: bool) -> None:
    if is_part_of_result(path):
        raise LexbridgeError(f"{path} is part of a lexbridge folder. Choose another --out.")
    if not path.exists():
        return
    if not stat.S_ISREG(mode := path.stat().st_mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe"
        raise LexbridgeError(f"{path} is {kind}. --out names a file to write.")
    _check_writable(path)
    if not force and path.stat().st_mtime_ns % _PERIOD != _seal(path):
        raise LexbridgeError(
            f"{path} is there already, and is not as lexbridge wrote it. Choose another --out, or "
            "replace it with --force."
        )


def _seal(path: Path) -> int:
    """What the file's modification time must leave when divided by the period."""
    return int(fingerprint(path), 16) * _TICK % _PERIOD


def _check_contents(out: Path, kind: str, spared: Collection[Path]) -> None:
    """Refuse all but a folder that is empty, or holds a result that this run may replace."""
    if not out.is_dir():
        raise LexbridgeError(f"{out} is a file. --out names a folder for the results.")
    for folder in (out / INCOMING / _RESULT, out):
        if (folder / MANIFEST).exists():
            check_kind(folder, kind)
            return
    allowed = {path.name for path in spared if path.resolve().parent == out}
    allowed |= {*_LEFT_BY_SYSTEMS, _UNFINISHED}
    if others := {path.name for path in out.iterdir()} - allowed:
        raise LexbridgeError(
            f"{out} holds {min(others)}, which lexbridge didn't write, and no {kind}. Name a new "
            "or empty folder with --out."
        )


def _check_writing(out: Path) -> None:
    """Find out before the work what would stop its result from being published."""
    _check_writable(out)
    _check_replaceable(out, [MANIFEST, *written_files(out)])
    with _writing_to(out), tempfile.TemporaryFile(dir=out, buffering=0) as probe:
        probe.write(b"\0")


def _claim(space: Workspace) -> None:
    """Make the cache, or recognise it as ours."""
    folder = space.folder
    is_empty = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_empty and not (folder / _MARKER).exists():
        raise LexbridgeError(
            f"lexbridge would keep its cache in {folder}, which is there already and isn't "
            "its own. Move it, or choose another --out."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if space.out.exists():
            _restrict(folder, space.out)
        (folder / _MARKER).write_text(_NOTE, encoding="utf-8")
    except OSError as error:
        raise LexbridgeError(
            f"The cache {folder} can't be written: {error.strerror}. Choose an --out with room "
            "beside it where you may write. For a mount point, name a folder inside it."
        ) from None


def _restrict(folder: Path, like: Path) -> None:
    """Take from the folder each right that its group and others don't have in `like`."""
    own, model = folder.stat(), like.stat()
    allowed = model.st_mode if own.st_gid == model.st_gid else model.st_mode & ~stat.S_IRWXG
    if excess := own.st_mode & ~allowed & (stat.S_IRWXG | stat.S_IRWXO):
        folder.chmod(stat.S_IMODE(own.st_mode) & ~excess)


@contextmanager
def _incoming(out: Path) -> Iterator[Path]:
    """Yield an empty folder, which is committed as `out`'s next result if the block succeeds."""
    unfinished, is_new = out / _UNFINISHED, not out.exists()
    try:
        out.mkdir(exist_ok=True)
        unfinished.mkdir(mode=0o700)
        (new := unfinished / _RESULT).mkdir()
        yield new
        _check_places(out, new)
        for name in _files_in(new):
            flush(new / name)
        unfinished.rename(out / INCOMING)
    except BaseException:
        shutil.rmtree(unfinished, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                out.rmdir()
        raise


def _finish_publishing(out: Path) -> None:
    """Move a committed result into place, and drop an unfinished one. It is safe to repeat."""
    new = out / INCOMING / _RESULT
    if (new / MANIFEST).exists():
        _check_places(out, new)
        wanted = written_files(new)
        old = written_files(out, wanted)
        # The review goes first, since it holds the decisions of the workbooks that are replaced.
        for name in sorted(_files_in(new), key=lambda name: not name.startswith(_REVIEW)):
            if name != MANIFEST:
                _keep_if_edited(out, name, [old.get(name), wanted.get(name)])
                _move(new / name, out / name)
        for name in sorted(old.keys() - wanted.keys()):
            _keep_if_edited(out, name, [old[name]])
            _remove(out, name)
        _move(new / MANIFEST, out / MANIFEST)
    for name in (INCOMING, _UNFINISHED):
        if (out / name).exists():
            shutil.rmtree(out / name)


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _keep_if_edited(out: Path, name: str, unedited: Collection[str | None]) -> None:
    """Copy the file to `NAME.edited-N.ext`, unless its checksum is one of `unedited`."""
    path, scratch = out / name, out / INCOMING / "edited"
    if not path.is_file() or (checksum := fingerprint(path)) in unedited:
        return
    for number in itertools.count(1):
        copy = path.with_stem(f"{path.stem}.edited-{number}")
        if not os.path.lexists(copy):
            shutil.copy2(path, scratch)
            copy_permissions(path, scratch)
            flush(scratch)
            scratch.rename(copy)
        if copy.is_file() and fingerprint(copy) == checksum:
            log.warning("%s had been changed. That version is now %s", name, copy)
            return


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    copy_permissions(target, source)
    source.replace(target)


def _remove(out: Path, name: str) -> None:
    """Delete a file, and the folders that this leaves empty."""
    (out / name).unlink(missing_ok=True)
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (out / folder).rmdir()


def _check_places(out: Path, new: Path) -> None:
    old = written_files(out, written_files(new))
    names = _files_in(new)
    for name in names:
        is_ours = name in old or name == MANIFEST or name.startswith(_REVIEW)
        if os.path.lexists(out / name) and not is_ours:
            raise _in_the_way(out / name)
    _check_replaceable(out, [*names, *old])


def _check_replaceable(out: Path, names: Collection[str]) -> None:
    """Refuse a folder in which one of these files is open or protected, or can't be reached."""
    for path in (out / name for name in names):
        for lock in (f"~${path.name}", f".~lock.{path.name}#"):
            if path.with_name(lock).exists():
                raise LexbridgeError(
                    f"{path} seems to be open. Save and close it, or delete {lock} if it isn't."
                )
        if path.is_dir() or path.parent.is_file():
            raise _in_the_way(path if path.is_dir() else path.parent)
        _check_writable(path.parent)
        _check_writable(path)


def _in_the_way(path: Path) -> LexbridgeError:
    return LexbridgeError(
        f"lexbridge didn't write {path}, and needs that name for the result. Rename it, and run "
        "the command again."
    )


def _check_writable(path: Path) -> None:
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


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _cannot_write(Path(error.filename2 or out), error) from error


def _cannot_write(path: Path, error: OSError) -> LexbridgeError:
    """The message for a failure to write, with its remedy."""
    cause = error.strerror or str(error)
    remedy = "Close any program that has it open, check that you may write there"
    for full in map(os.strerror, (errno.ENOSPC, errno.EDQUOT)):
        if full in cause:  # `shutil.copytree` gathers its errors as text, without their numbers
            cause, remedy = full, "Free some space on its disk"
    return LexbridgeError(f"{path} can't be written: {cause}. {remedy}, and run the command again.")
