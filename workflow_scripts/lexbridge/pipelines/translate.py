"""Translating with a model folder of ours, or with a published model."""

import importlib.util
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from lexbridge.atomic import write_json
from lexbridge.corpus.segments import stored_lines
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.translation import Scorer, term_recall
from lexbridge.formats.manifest import MANIFEST
from lexbridge.pipelines import Device, Place
from lexbridge.pipelines.configuration import command_config
from lexbridge.pipelines.domains import known_words
from lexbridge.settings.base import Count, checked
from lexbridge.translation.folder import HUGGINGFACE, SIDES, is_pretrained, open_folder
from lexbridge.translation.translator import Translator, open_translator
from lexbridge.translation.units import SETTINGS, WordTokenizer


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


def score(
    part: str,
    languages: list[str],
    model: Path,
    text: Path,
    output: Path,
    known: Path | None,
    out: Path,
) -> None:
    """`known` is the source domain's tokens in the target language, if there is that domain."""
    translator, translations = open_translator(model), list(stored_lines(output))
    texts = [list(stored_lines(text / f"{part}.{code}")) for code in languages]
    target = model / SIDES[1]
    tokenizer = WordTokenizer(target) if (target / SETTINGS).exists() else None
    metric = scorer(texts[1], tokenizer) if tokenizer else Scorer(texts[1], languages[1])
    record: dict[str, Any] = dict(metric.scores(translations))
    words = [[translator.words(side, line) for line in lines] for side, lines in enumerate(texts)]
    for side, name in enumerate(("source", "reference")):
        tokens = [word for sentence in words[side] for word in sentence]
        lost = {word for word in set(tokens) if translator.spell(side, word) is None}
        record[f"unknown_{name}"] = 100 * sum(word in lost for word in tokens) / max(1, len(tokens))
    if known:
        outputs = (translator.words(1, line) for line in translations)
        record["new_term_recall"] = term_recall(words[1], outputs, known_words(known))
    write_json(out, record | {"sentences": len(translations)})


def scorer(references: list[str], words: WordTokenizer) -> Scorer:
    return Scorer(references, words.language, words.split if words.tokenizer == "kytea" else None)
