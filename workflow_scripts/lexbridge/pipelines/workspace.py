"""The folder that takes a command's result, and the cache `<out>.work` beside it."""

import errno
import os
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lexbridge import progress
from lexbridge.atomic import fingerprint, write_text
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import INCOMING, MANIFEST, check_kind, written_files
from lexbridge.pipelines.cache import StageCache
from lexbridge.pipelines.output_file import cannot_write, check_writable
from lexbridge.pipelines.publishing import (
    RESULT,
    UNFINISHED,
    check_replaceable,
    finish_publishing,
    publishing,
)

_MARKER, _PUBLISHED = "lexbridge-cache.txt", "published.txt"
_NOTE = (
    "lexbridge keeps what is costly to make again here, which may hold your text. It is safe to "
    "delete.\n"
)
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


class Workspace:
    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out.with_name(f"{out.name}.work")
        self.cache = StageCache(self.folder / "stages")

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
        with _writing_to(self.out), publishing(self.out) as new:
            yield new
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
            finish_publishing(place)
        with progress.reporting(verbose=verbose):
            yield space
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise cannot_write(space.folder, error) from error
        raise
    finally:
        lock.release()


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(Path(error.filename2 or out), error) from error


def _check_contents(out: Path, kind: str, spared: Collection[Path]) -> None:
    """Refuse all but a folder that is empty, or holds a result that this run may replace."""
    if not out.is_dir():
        raise LexbridgeError(f"{out} is a file. --out names a folder for the results.")
    for folder in (out / INCOMING / RESULT, out):
        if (folder / MANIFEST).exists():
            check_kind(folder, kind)
            return
    allowed = {path.name for path in spared if path.resolve().parent == out}
    allowed |= {*_LEFT_BY_SYSTEMS, UNFINISHED}
    if others := {path.name for path in out.iterdir()} - allowed:
        raise LexbridgeError(
            f"{out} holds {min(others)}, which lexbridge didn't write, and no {kind}. Name a new "
            "or empty folder with --out."
        )


def _check_writing(out: Path) -> None:
    """Find out before the work what would stop its result from being published."""
    check_writable(out)
    check_replaceable(out, [MANIFEST, *written_files(out)])
    with _writing_to(out), tempfile.TemporaryFile(dir=out, buffering=0) as probe:
        probe.write(b"\0")


def _claim(space: Workspace) -> None:
    """Make the cache, or recognise it as ours. The first release left no marker in it."""
    folder = space.folder
    if folder.exists() and not (folder / _MARKER).exists():
        first_release = (folder / "lock").is_file() and (folder / "targets.json").is_file()
        if not folder.is_dir() or (any(folder.iterdir()) and not first_release):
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
