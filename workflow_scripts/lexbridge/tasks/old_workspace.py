"""Running the workflow for one command: out of sight, resumably, and publishing by rename."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from lexbridge.atomic import recover_folder, replacing_folder, write_json
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import snakemake_command
from lexbridge.experiments.liveness import is_running
from lexbridge.formats.manifest import MANIFEST
from lexbridge.formats.reading import open_bytes
from lexbridge.tasks.relay import Relay


class Workspace:
    """The folder `<out>.work`, which caches the steps that lead to `out`."""

    def __init__(self, out: Path, folder: Path, lock: int) -> None:
        self.out, self.folder, self._lock = out, folder, lock
        self.results = self.folder / "results"
        self._originals: dict[str, str] = {}

    def add(self, path: Path) -> str:
        """A name for a user's file that changes when, and only when, its content does."""
        if path.resolve().is_relative_to(self.out):
            raise LexbridgeError(f"{path} is inside {self.out}, which would be replaced.")
        with open_bytes(path):  # says clearly why a file can't be read
            pass
        name = re.sub(r"[^\w.]", "_", path.name)
        copy = self.folder / "inputs" / fingerprint([path]) / name
        if not copy.exists():
            with replacing_folder(copy.parent) as scratch:
                shutil.copyfile(path, scratch / name)
        self._originals[str(copy)] = str(path)
        return str(copy)

    def run(
        self,
        config: Mapping[str, Any],
        targets: Sequence[str],
        *,
        overlay: Path | None = None,
        cores: int | None = None,
        verbose: bool = False,
    ) -> None:
        """`targets` are below the results folder. The user's `overlay` has the last word."""
        data = Path(os.environ.get("LEXBRIDGE_DATA") or "data").absolute()
        own, fixed = self.folder / "config.json", self.folder / "targets.json"
        write_json(own, {"data_dir": str(data), **config})
        write_json(fixed, {"results_dir": "results", "targets": list(targets)})
        files = [own, *([overlay.absolute()] if overlay else []), fixed]
        arguments = ["--nolock", "--cores", str(cores or "all"), "--configfile", *map(str, files)]
        relay = Relay(self._originals, verbose)
        with (
            (self.folder / "snakemake.log").open("w", encoding="utf-8") as log,
            subprocess.Popen(
                snakemake_command(arguments),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                pass_fds=[self._lock],  # held for as long as either process lives
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            ) as process,
        ):
            try:
                for line in process.stdout or ():
                    log.write(line)
                    relay.show(line.rstrip("\n"))
            except BaseException:
                process.send_signal(signal.SIGINT)
                raise
            finally:
                relay.close()
        if process.returncode:
            raise LexbridgeError(relay.cause() or f"The workflow failed. See {log.name}.")

    def publishing(self) -> AbstractContextManager[Path]:
        _refuse_to_lose_files(self.out)  # again: some may have come during the run
        return replacing_folder(self.out)


@contextmanager
def workspace(out: Path) -> Iterator[Workspace]:
    """Hold the lock of `out`'s workspace. The kernel frees it when its holder dies."""
    place = out.resolve()
    _refuse_to_lose_files(place)
    folder = place.with_name(f"{place.name}.work")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            busy = is_running(folder)
        except BlockingIOError:
            busy = True
        if busy:
            raise LexbridgeError(
                f"Another lexbridge is writing {out}. Wait for it, or choose another --out."
            )
        recover_folder(place)
        yield Workspace(place, folder, lock.fileno())


def fingerprint(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:16]


def _refuse_to_lose_files(out: Path) -> None:
    """Only what an earlier run wrote may be replaced."""
    if not out.exists():
        return
    ours = {".DS_Store"}
    with suppress(OSError, ValueError, KeyError):
        ours |= {MANIFEST, *json.loads((out / MANIFEST).read_bytes())["files"]}
    if foreign := sorted({path.name for path in out.iterdir()} - ours):
        raise LexbridgeError(
            f"{out} holds {foreign[0]}, which lexbridge didn't write and would replace. Move it, "
            "or choose another --out."
        )
