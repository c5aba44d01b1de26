"""Running a stage in this process, unless its results are there already."""

import dataclasses
import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ParamSpec

import numpy as np
from pydantic import BaseModel

from lexbridge import progress
from lexbridge.atomic import fingerprint, write_text
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.pipelines.record import stopwatch
from lexbridge.pipelines.revisions import revision

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")

_OUTPUTS = Path("<outputs>")
_WITHOUT_EFFECT = ("compute", "threads")  # arguments that say how to run, not what to make


def output(name: str) -> Path:
    """Stands for a file or folder that a stage writes, among the arguments of `StageCache.run`."""
    return _OUTPUTS / name


class StageCache:
    """Keeps the latest results of each stage, under a key of all that they depend on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def kept(self, stage: str, title: str, inputs: object, make: Callable[[Path], object]) -> Path:
        """The folder that `make` has filled, now or in an earlier run with the same `inputs`.

        `stage` names a revision number. `title` is shown to the user, and tells the uses of one
        stage apart. The folder of an interrupted run stays, so that training finds its checkpoint.
        """
        key = digest([revision(stage), inputs])
        home = self._folder / f"{stage}.{digest(title)[:8]}"
        folder, done = home / key[:16], home / f"{key[:16]}.done"
        if done.exists() and folder.exists() and done.read_text("utf-8") == fingerprint(folder):
            log.debug("%s: unchanged", title)
            return folder
        if done.exists() or not folder.exists():
            shutil.rmtree(home, ignore_errors=True)
            folder.mkdir(parents=True)
        with progress.titled(title), stopwatch():
            make(folder)
        for checkpoint in folder.glob("*.checkpoint"):
            checkpoint.unlink()
        write_text(done, fingerprint(folder))
        return folder

    def run(
        self,
        stage: str,
        title: str,
        function: Callable[Arguments, object],
        /,
        *positional: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Path:
        """Call the function, and return the folder that holds its `output`s.

        `stage` names its revision number. `title` is shown to the user, and tells the runs of one
        stage apart. A path among the arguments counts by its name and its content. The folder of
        a run that was interrupted stays as it is, so that training finds its checkpoint.
        """
        counted = {name: value for name, value in named.items() if name not in _WITHOUT_EFFECT}
        key = digest([revision(stage), _described(positional), _described(counted)])
        home = self._folder / f"{stage}.{digest(title)[:8]}"
        folder, done = home / key[:16], home / f"{key[:16]}.done"
        if done.exists() and folder.exists() and done.read_text("utf-8") == fingerprint(folder):
            log.debug("%s: unchanged", title)
            return folder
        if done.exists() or not folder.exists():
            shutil.rmtree(home, ignore_errors=True)
            folder.mkdir(parents=True)
        arguments = {name: _placed(value, folder) for name, value in named.items()}
        with progress.titled(title), stopwatch():
            function(*(_placed(value, folder) for value in positional), **arguments)  # type: ignore
        for checkpoint in folder.glob("*.checkpoint"):
            checkpoint.unlink()
        write_text(done, fingerprint(folder))
        return folder

    def file(
        self,
        stage: str,
        title: str,
        function: Callable[Arguments, object],
        /,
        *positional: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Path:
        """Like `run`, for a stage with one output, whose path is returned."""
        [made] = self.run(stage, title, function, *positional, **named).glob("[!.]*")
        return made


def digest(value: object) -> str:
    """The SHA-256 of settings, text and arrays. A path counts by its name and its content."""
    return hashlib.sha256(json.dumps(_described(value)).encode()).hexdigest()


def _described(value: object) -> object:
    """The value in JSON's types."""
    if isinstance(value, Path):
        return str(value) if value.is_relative_to(_OUTPUTS) else [value.name, fingerprint(value)]
    if isinstance(value, bytes | np.ndarray):
        return hashlib.sha256(value if isinstance(value, bytes) else value.tobytes()).hexdigest()
    if isinstance(value, Vocabulary):
        return [value.words, value.counts]
    if isinstance(value, BaseModel):
        return _described(dict(value))
    if dataclasses.is_dataclass(value):
        return [_described(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        return [[_described(key), _described(item)] for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(_described, value), key=json.dumps)
    return list(map(_described, value)) if isinstance(value, list | tuple) else value


def _placed(value: object, folder: Path) -> object:
    """The value with each `output` in it moved into the folder."""
    if isinstance(value, Path) and value.is_relative_to(_OUTPUTS):
        return folder / value.relative_to(_OUTPUTS)
    return [_placed(item, folder) for item in value] if isinstance(value, list) else value
