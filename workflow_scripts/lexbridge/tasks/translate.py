"""Translating with one of our models, or with a Marian one."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from lexbridge.adaptation.marian import import_marian
from lexbridge.adaptation.translator import Translator
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import usable_cores
from lexbridge.formats.manifest import MANIFEST
from lexbridge.tasks import Place


def open_translator(model: Place, beam: int | None = None, cores: int | None = None) -> Translator:
    if beam is not None and beam < 1:
        raise LexbridgeError("The beam must be at least 1.")
    threads, decoding = min(cores or sys.maxsize, usable_cores()), {"beam": beam} if beam else {}
    if (Path(model) / MANIFEST).exists():
        return Translator(Path(model), threads=threads, **decoding)
    with tempfile.TemporaryDirectory() as scratch:  # a Marian model needs no file once it's loaded
        import_marian(os.fspath(model), Path(scratch) / "model")
        return Translator(Path(scratch) / "model", threads=threads, **decoding)


def translate(
    model: Place, lines: Iterable[str], *, beam: int | None = None, cores: int | None = None
) -> Iterator[str]:
    """Yield a translation for each of `lines`. `model` is ours, or a Marian folder or hub name."""
    return open_translator(model, beam, cores).translate(
        [lines] if isinstance(lines, str) else lines
    )
