"""When a stage's results can be kept, and the record of what it cost to make them.

Neither Snakemake nor a command's cache sees a change to this package's code. So each stage has a
revision number here, and each method one in its registry. Raise the number whenever a change alters
the results: that stage and all that follows it are then run again.
"""

import dataclasses
import hashlib
import json
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from lexbridge import progress
from lexbridge.atomic import fingerprint, write_json, write_text
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.embeddings.registry import METHODS
from lexbridge.weights import shipped_file

log = logging.getLogger(__name__)

_start = ContextVar("start", default=0.0)  # the CPU time at which the stage in hand began

_REVISIONS = {
    "fetch": 1,
    "synthetic_data": 4,
    "read": 6,
    "tokenize": 4,
    "split": 3,
    "vocabulary": 1,
    "train": 1,
    "monolingual": 1,
    "map": 1,
    "export": 1,
    "test_words": 1,
    "subword_init": 3,
    "aligners": 4,
    "genre_corpus": 3,
    "ranker_examples": 2,
    "fit_ranker": 2,
    "genre_scores": 1,
    "score": 2,
    "column": 2,
    "everyday_english": 1,
    "fit_labelled": 2,
    "terms": 5,
    "alignment": 3,
    "sentence_alignment": 1,
    "link_fitting": 1,
    "encoder_links": 1,
    "publish": 13,
    "embed": 2,
    "table": 1,
    "read_domain": 7,
    "tokenizer": 1,
    "tokenize_domain": 2,
    "units": 2,
    "start_model": 1,
    "bitext": 2,
    "fit": 3,
    "adapt": 3,
    "choose_share": 3,
    "pretrained_train": 1,
    "package": 4,
    "import_pretrained": 4,
    "start_pretrained": 4,
    "decode": 1,
    "score_translation": 2,
    "pretrained_decode": 3,
    "pretrained_table": 4,
    "translation_table": 3,
    "hyperparameters": 1,
    "report": 1,
}


_TERM_WEIGHTS = tuple(
    f"weights/{name}" for name in ("function_words", "stems", "termhood", "everyday_english")
)
# The other stages whose code a stage runs, and the weights that it uses.
_RUNS = {
    "embed": (
        "tokenize",
        "split",
        "vocabulary",
        "train",
        "monolingual",
        "map",
        "subword_init",
        "encoder_decoder",
        "publish",
    ),
    "publish": ("aligners", "weights/link_classifier", *_TERM_WEIGHTS),
    "bitext": ("aligners", "weights/link_classifier"),
    "start_model": ("aligners", "weights/link_classifier"),
    "adapt": (
        "import_pretrained",
        "start_pretrained",
        "tokenizer",
        "tokenize_domain",
        "units",
        "aligners",
        "weights/link_classifier",
        "bitext",
        "start_model",
        "fit",
    ),
    "decode": ("score_translation",),
    "pretrained_decode": ("decode",),
    "choose_share": ("package", "pretrained_decode"),
    "pretrained_train": ("adapt", "choose_share"),
    "genre_corpus": ("read", "tokenize", "split", "vocabulary"),
    "ranker_examples": ("aligners", "lexbridge"),
    "genre_scores": ("lexbridge",),
    "fit_labelled": (
        "genre_corpus",
        "aligners",
        "weights/link_classifier",
        "weights/everyday_english",
    ),
    "terms": ("genre_corpus", "aligners", "weights/link_classifier", *_TERM_WEIGHTS),
    "sentence_alignment": ("aligners",),
    "link_fitting": ("aligners",),
    "alignment": ("link_fitting", "weights/link_classifier"),
    "report": ("weights/link_classifier",),
}


def revision(stage: str) -> str:
    """What changes whenever the stage's code or its shipped weights do."""
    if stage.startswith("weights/"):
        return fingerprint(shipped_file(stage.removeprefix("weights/")))[:12]
    own = METHODS[stage].revision if stage in METHODS else _REVISIONS[stage]
    return ".".join([str(own), *map(revision, _RUNS.get(stage, ()))])


class Cache:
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
        with progress.titled(title), _stopwatch():
            make(folder)
        for checkpoint in folder.glob("*.checkpoint"):
            checkpoint.unlink()
        write_text(done, fingerprint(folder))
        return folder


def digest(value: object) -> str:
    """The SHA-256 of settings, text and arrays. A path counts by its name and its content."""
    return hashlib.sha256(json.dumps(_described(value)).encode()).hexdigest()


def _described(value: object) -> object:
    """The value in JSON's types."""
    if isinstance(value, str):
        return value
    if isinstance(value, Path):
        return [value.name, fingerprint(value)]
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


@contextmanager
def _stopwatch() -> Iterator[None]:
    """Count `cpu_seconds` from here, for a stage that has no process of its own."""
    token = _start.set(sum(os.times()[:4]))
    try:
        yield
    finally:
        _start.reset(token)


def cpu_seconds() -> float:
    """Of this stage and its children. In a workflow job that includes the start-up."""
    return round(sum(os.times()[:4]) - _start.get(), 1)


def peak_mb() -> int | None:
    """Of this process alone, on the systems that report it."""
    # On Linux, ru_maxrss starts at the size of the parent, such as Snakemake. VmHWM starts afresh.
    status = Path("/proc/self/status")
    if status.exists() and (found := re.search(rb"VmHWM:\s*(\d+) kB", status.read_bytes())):
        return round(int(found[1]) / 2**10)
    try:
        import resource
    except ImportError:
        return None
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else KiB
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def finish(record: Path, threads: int, facts: dict[str, Any]) -> None:
    write_json(record, {"threads": threads, "peak_mb": peak_mb()} | facts)
