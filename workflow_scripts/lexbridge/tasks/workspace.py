"""The folder `<out>.work` beside a command's result, and publishing that result without loss."""

import itertools
import json
import logging
import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lexbridge import progress
from lexbridge.atomic import recover_folder, replacing_folder
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import MANIFEST, changed_files, read_manifest
from lexbridge.stages.cache import StageCache

log = logging.getLogger(__name__)

_MARKER = "lexbridge-cache.txt"
_NOTE = "lexbridge keeps finished stages here, to skip them next time. It is safe to delete.\n"
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}
_OFFICE_LOCK = re.compile(r"~\$(.+)|\.~lock\.(.+)#")
_EDITED_COPY = re.compile(r".+\.edited-\d+(\.[^.]+)?")


class Workspace:
    """`spared` are files of the user's that may lie in `out`, and then stay there."""

    def __init__(self, out: Path, spared: Collection[Path]) -> None:
        self.out, self.folder = out, out.with_name(f"{out.name}.work")
        self.cache = StageCache(self.folder / "stages")
        self._spared = {path.name for path in spared if path.resolve().parent == out}

    def check_input(self, path: Path) -> Path:
        """Refuse an input that publishing would replace."""
        if path.resolve().is_relative_to(self.out):
            raise LexbridgeError(f"{path} is inside {self.out}, which would be replaced.")
        return path

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """Yield an empty folder, which becomes `out` if the block succeeds."""
        inside = Path.cwd().is_relative_to(self.out)
        with _replacing_content(self) if inside else replacing_folder(self.out) as new:
            yield new
            for name in self.files_to_carry_over():  # again: some may have come during the run
                shutil.copy2(self.out / name, new / name)
            edited = {name: self._keep_edited(name, new) for name in changed_files(self.out)}
        for name, copy in edited.items():
            log.warning("%s had been changed. That version is now %s", name, self.out / copy)

    def files_to_carry_over(self) -> list[str]:
        """Refuses `out` if it holds anything else that an earlier run didn't write."""
        if not self.out.exists():
            return []
        if not self.out.is_dir():
            raise LexbridgeError(f"{self.out} is a file. --out names a folder for the results.")
        ours = set(_LEFT_BY_FILE_MANAGERS)
        with suppress(OSError, ValueError, KeyError, TypeError):
            ours |= {MANIFEST, *json.loads((self.out / MANIFEST).read_bytes())["files"]}
        others = sorted({path.name for path in self.out.iterdir()} - ours)
        for name in others:
            if lock := _OFFICE_LOCK.fullmatch(name):
                raise LexbridgeError(
                    f"{self.out / (lock[1] or lock[2])} seems to be open. Save and close it, or "
                    f"delete {name} if it isn't."
                )
            if name not in self._spared and not _EDITED_COPY.fullmatch(name):
                raise LexbridgeError(
                    f"{self.out} holds {name}, which lexbridge didn't write and would replace. "
                    "Move it, or choose another --out."
                )
        return others

    def _keep_edited(self, name: str, new: Path) -> str:
        flat = Path(name.replace("/", "."))
        names = (f"{flat.stem}.edited-{number}{flat.suffix}" for number in itertools.count(1))
        copy = next(free for free in names if not (new / free).exists())
        shutil.copy2(self.out / name, new / copy)
        return copy


@contextmanager
def workspace(
    out: str | os.PathLike[str], kind: str, *, verbose: bool = False, spared: Collection[Path] = ()
) -> Iterator[Workspace]:
    """Hold the lock of `out`'s workspace, and report progress. A process that dies frees it."""
    place = Path(out).resolve()
    if not os.fspath(out) or not place.name:
        raise LexbridgeError(f"`{out}` can't take the results. Name a new folder with --out.")
    if (place / MANIFEST).exists():
        read_manifest(place, kind)
    space = Workspace(place, spared)
    space.files_to_carry_over()
    _claim(space.folder)
    lock = FileLock(space.folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise LexbridgeError(
            f"Another lexbridge is writing {out}. Wait for it, or choose another --out."
        ) from None
    try:
        recover_folder(place)
        with progress.reporting(verbose=verbose):
            yield space
    finally:
        lock.release()


def _claim(folder: Path) -> None:
    """Make the folder, or recognise it as ours. The first release left no marker in it."""
    if folder.exists() and not (folder / _MARKER).exists():
        first_release = (folder / "lock").is_file() and (folder / "targets.json").is_file()
        if not folder.is_dir() or (any(folder.iterdir()) and not first_release):
            raise LexbridgeError(
                f"lexbridge would keep its cache in {folder}, which is there already and isn't "
                "its own. Move it, or choose another --out."
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).write_text(_NOTE, encoding="utf-8")
    except OSError as error:
        raise LexbridgeError(f"{folder} can't be written: {error.strerror}.") from None


@contextmanager
def _replacing_content(space: Workspace) -> Iterator[Path]:
    """Replace `out` entry by entry, since renaming it would strand the shell that stands in it."""
    new = space.folder / "publishing"
    shutil.rmtree(new, ignore_errors=True)
    new.mkdir()
    yield new
    entries = sorted(new.iterdir(), key=lambda path: path.name == MANIFEST)
    outdated = {path.name for path in space.out.iterdir()} - {path.name for path in entries}
    for name in outdated:
        _remove(space.out / name)
    for path in entries:
        if (space.out / path.name).is_dir():
            _remove(space.out / path.name)
        shutil.move(path, space.out / path.name)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
