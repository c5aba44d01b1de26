"""Putting a new result into a folder, file by file, so that nothing of a user's is lost.

The result is first written whole to a hidden folder inside, so a full disk harms nothing. Renaming
that folder to `INCOMING` commits it. From then on readers refuse the folder, until this run or the
next has moved all files into place. The old manifest is replaced last: a file that still waits in
`INCOMING` is judged by it, and one that has moved isn't looked at again.
"""

import itertools
import logging
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lexbridge.atomic import copy_permissions, fingerprint, flush
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import INCOMING, MANIFEST, written_files
from lexbridge.pipelines.output_file import check_writable

log = logging.getLogger(__name__)

UNFINISHED = ".lexbridge.part"
RESULT = "result"  # inside either hidden folder, which only its owner may enter
_REVIEW = "review."


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files replace the result in `out` if the block succeeds."""
    unfinished, is_new = out / UNFINISHED, not out.exists()
    try:
        out.mkdir(exist_ok=True)
        unfinished.mkdir(mode=0o700)
        (new := unfinished / RESULT).mkdir()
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
    finish_publishing(out)


def finish_publishing(out: Path) -> None:
    """Move a committed result into place, and drop an unfinished one. It is safe to repeat."""
    new = out / INCOMING / RESULT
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
    for name in (INCOMING, UNFINISHED):
        if (out / name).exists():
            shutil.rmtree(out / name)


def check_replaceable(out: Path, names: Collection[str]) -> None:
    """Refuse a folder in which one of these files is open or protected, or can't be reached."""
    for path in (out / name for name in names):
        for lock in (f"~${path.name}", f".~lock.{path.name}#"):
            if path.with_name(lock).exists():
                raise LexbridgeError(
                    f"{path} seems to be open. Save and close it, or delete {lock} if it isn't."
                )
        if path.is_dir() or path.parent.is_file():
            raise _in_the_way(path if path.is_dir() else path.parent)
        check_writable(path.parent)
        check_writable(path)


def _check_places(out: Path, new: Path) -> None:
    old = written_files(out, written_files(new))
    names = _files_in(new)
    for name in names:
        is_ours = name in old or name == MANIFEST or name.startswith(_REVIEW)
        if os.path.lexists(out / name) and not is_ours:
            raise _in_the_way(out / name)
    check_replaceable(out, [*names, *old])


def _in_the_way(path: Path) -> LexbridgeError:
    return LexbridgeError(
        f"lexbridge didn't write {path}, and needs that name for the result. Rename it, and run "
        "the command again."
    )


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
