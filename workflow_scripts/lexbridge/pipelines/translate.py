"""Translating with a model folder of ours or a published model, and scoring translations."""

import importlib.util
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge import progress
from lexbridge.atomic import write_json, write_lines
from lexbridge.corpus.segments import stored_lines
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.translation import Scorer, term_recall
from lexbridge.formats.manifest import MANIFEST
from lexbridge.pipelines import Device, Place
from lexbridge.pipelines.configuration import command_config
from lexbridge.pipelines.domains import known_words
from lexbridge.settings.base import Count, checked
from lexbridge.settings.translation import Decoding
from lexbridge.translation.folder import HUGGINGFACE, is_pretrained, open_folder
from lexbridge.translation.translator import Translator, open_translator
from lexbridge.translation.units import WordTokenizer

if TYPE_CHECKING:
    from lexbridge.pipelines.pretrained import PretrainedModel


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
    config, folder = command_config({}, None, cores, device), Path(model)
    compute, codes = config.compute, list(languages or ())
    if (folder / MANIFEST).exists():
        if not codes or codes == (manifest := open_folder(folder))["languages"]:
            return open_translator(
                folder,
                threads=compute.threads,
                device=compute.device,
                beam=int(beam) if beam else None,
                prefix=prefix,
            )
        if not is_pretrained(manifest):
            raise LexbridgeError(f"{model} translates {' to '.join(manifest['languages'])} only.")
    settings, published = config.translation.pretrained, open_published(model)
    published.point(codes, prefix, may_add=False)
    decoding = settings.decoding.changed(beam=beam or settings.decoding.beam)
    return published.translator(decoding, settings.max_tokens, compute)


def open_published(model: Place) -> "PretrainedModel":
    """A Hugging Face folder, the one inside a model folder, or a name on the hub."""
    if not importlib.util.find_spec("transformers"):
        raise LexbridgeError(
            f"{model} is not a folder of lexbridge's own Transformer. To read it as a published "
            "model, install lexbridge's extra `pretrained`."
        )
    from lexbridge.pipelines.pretrained import PretrainedModel

    folder = Path(model)
    if (folder / MANIFEST).exists():
        return PretrainedModel(folder / HUGGINGFACE)
    return PretrainedModel(folder if folder.exists() else os.fspath(model))


def translate_all(translator: Translator, sentences: Sequence[str]) -> list[str]:
    """With a progress bar."""
    translations = []
    with progress.bar(len(sentences)) as advance:
        for translation in translator.translate(sentences):
            translations.append(translation)
            advance()
    return translations


def score_translations(
    translator: Translator,
    texts: Sequence[list[str]],
    translations: list[str],
    language: str,
    known: set[str] | None = None,
) -> dict[str, Any]:
    """`texts` are the sources and their references, which are in `language`.

    `known` are the source domain's words in that language, if there is that domain.
    """
    tokenizer = translator.target_tokenizer
    metric = scorer(texts[1], tokenizer) if tokenizer else Scorer(texts[1], language)
    scores: dict[str, Any] = dict(metric.scores(translations))
    words = [[translator.words(side, line) for line in lines] for side, lines in enumerate(texts)]
    for side, name in enumerate(("source", "reference")):
        tokens = [word for sentence in words[side] for word in sentence]
        lost = {word for word in set(tokens) if translator.spell(side, word) is None}
        scores[f"unknown_{name}"] = 100 * sum(word in lost for word in tokens) / max(1, len(tokens))
    if known is not None:
        outputs = (translator.words(1, line) for line in translations)
        scores["new_term_recall"] = term_recall(words[1], outputs, known)
    return scores | {"sentences": len(translations)}


def scorer(references: list[str], words: WordTokenizer) -> Scorer:
    return Scorer(references, words.language, words.split if words.tokenizer == "kytea" else None)


def decode(
    decoding: Decoding,
    max_tokens: int,
    part: str,
    language: str,
    threads: int,
    model: Path,
    text: Path,
    out: Path,
) -> None:
    """The workflow's translation of one `part` of a domain's text from `language`, on the CPU."""
    translator = open_translator(model, threads=threads, **dict(decoding, max_tokens=max_tokens))
    write_lines(out, translator.translate(stored_lines(text / f"{part}.{language}")))


def score(
    part: str,
    languages: list[str],
    model: Path,
    text: Path,
    output: Path,
    known: Path | None,
    out: Path,
) -> None:
    """The workflow's scores of an `output`. `known` is a folder of tokens."""
    texts = [list(stored_lines(text / f"{part}.{code}")) for code in languages]
    translations, words = list(stored_lines(output)), known_words(known) if known else None
    write_json(
        out, score_translations(open_translator(model), texts, translations, languages[1], words)
    )
