"""Translating with a model folder of ours, or with a published model."""

import importlib.util
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import MANIFEST
from lexbridge.pipelines import Device, Place
from lexbridge.pipelines.configuration import command_config
from lexbridge.settings.base import Count, checked
from lexbridge.translation.folder import HUGGINGFACE, is_pretrained, open_folder
from lexbridge.translation.translator import Translator, open_translator


@checked
def translate(
    model: Place,
    lines: str | Iterable[str],
    *,
    beam: Count | None = None,
    prefix: str | None = None,
    languages: tuple[str, str] | None = None,
    cores: Count | None = None,
    device: Device | None = None,
) -> Iterator[str]:
    """Yield a translation for each of `lines`. `model` is ours, or a published folder or hub name.

    `languages`, from and to, are for a published model that has several.
    """
    if isinstance(lines, bytes | os.PathLike):
        raise LexbridgeError("`lines` of translate: expected sentences, as text.")
    translator = load_translator(model, beam, prefix, languages, cores, device)
    return translator.translate([lines] if isinstance(lines, str) else lines)


def load_translator(
    model: Place,
    beam: int | None,
    prefix: str | None,
    languages: Iterable[str] | None,
    cores: int | None,
    device: Device | None,
) -> Translator:
    config, origin = command_config({}, None, cores, device), os.fspath(model)
    options: dict[str, Any] = {"threads": config.compute.threads, "device": config.compute.device}
    options |= {"beam": int(beam)} if beam else {}
    codes = list(languages) if languages else None
    if (Path(model) / MANIFEST).exists():
        if not codes or codes == (manifest := open_folder(Path(model)))["languages"]:
            options |= {} if prefix is None else {"prefix": prefix}
            return open_translator(Path(model), **options)
        if not is_pretrained(manifest):
            raise LexbridgeError(f"{model} translates {' to '.join(manifest['languages'])} only.")
        origin = str(Path(model) / HUGGINGFACE)
    settings = config.translation.pretrained
    with tempfile.TemporaryDirectory() as scratch:  # a translator needs no file once it's loaded
        folder = Path(scratch) / "model"
        stages = pretrained_stages(model)
        stages.import_model(
            origin, codes, prefix, settings.decoding, settings.max_tokens, folder, add_tokens=False
        )
        return open_translator(folder, **options)


def pretrained_stages(model: Place) -> ModuleType:
    """The module `stages.pretrained`, which needs an extra."""
    if not importlib.util.find_spec("transformers"):
        raise LexbridgeError(
            f"{model} is not a folder of lexbridge's own Transformer. To read it as a published "
            "model, install lexbridge's extra `pretrained`."
        )
    return importlib.import_module("lexbridge.pipelines.pretrained")
