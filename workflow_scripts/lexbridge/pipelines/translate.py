"""Translating a user's lines, or filling a file with its translations."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from pydantic import StrictBool

from lexbridge import progress
from lexbridge.errors import LexbridgeError, require_packages, some
from lexbridge.formats import registry
from lexbridge.formats.drafts import Blank, Draft, Fillable, PlainText
from lexbridge.formats.gettext_drafts import Catalogue
from lexbridge.formats.manifest import MANIFEST
from lexbridge.formats.sources import Source
from lexbridge.formats.xliff_drafts import Xliff
from lexbridge.pipelines import Device, Place, as_paths
from lexbridge.pipelines.configuration import command_config
from lexbridge.pipelines.translation import open_published
from lexbridge.pipelines.workspace import output_file
from lexbridge.settings.base import Count, checked
from lexbridge.translation.checked import Segment, Translation, translate_all, translate_checked
from lexbridge.translation.direction import find_label, own_pair
from lexbridge.translation.folder import SIDES
from lexbridge.translation.glossary import Glossary, load_glossary
from lexbridge.translation.translator import Translator, open_translator

log = logging.getLogger(__name__)

_FILLABLE: dict[registry.Format, Callable[[Source], Fillable]] = {
    registry.LINES: PlainText,
    registry.PO: Catalogue,
    registry.XLIFF: Xliff,
}
# Text whose lines are no sentences, and which no reader of ours knows.
_STRUCTURED = ".yaml .yml .toml .ini .arb .ftl .php .js .py .rst .tex .adoc .ass .ssa"
_SAMPLE = 2000  # lines that show which way round a glossary is


@checked
def translate(
    model: Place,
    lines: str | Iterable[str],
    *,
    glossary: Place | Sequence[Place] | None = None,
    details: StrictBool = False,
    beam: Count | None = None,
    prefix: str | None = None,
    languages: tuple[str, str] | None = None,
    encoding: str | None = None,
    cores: Count | None = None,
    device: Device | None = None,
) -> Iterator[Any]:
    """Yield a translation for each of `lines`: its text or, with `details`, a `Draft`.

    `model` is ours, or a published folder or hub name. `languages` are from and to.
    """
    if isinstance(lines, bytes | os.PathLike):
        raise LexbridgeError(
            "`lines` of translate: expected sentences. `translate_file` takes a file."
        )
    translator = load_translator(model, beam, prefix, languages, cores, device)
    lines = [lines] if isinstance(lines, str) else lines
    drafts = draft_lines(translator, lines, as_paths(glossary), encoding)
    return drafts if details else (draft.text for draft in drafts)


def draft_lines(
    translator: Translator,
    lines: Iterable[str],
    glossary: Sequence[Path],
    encoding: str | None,
    *,
    eager: bool = False,
) -> Iterator[Draft]:
    """With `eager`, each line is answered before the next is read."""
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE if glossary and not eager else 0))
    terms = _glossary(glossary, translator, [s for s in sample if isinstance(s, str)], encoding)
    lines, sources = tee(chain(sample, lines))
    found = zip(translate_checked(translator, lines, terms, eager=eager), sources, strict=True)
    return _warning_of_failures(
        _draft(str(number), source, one) for number, (one, source) in enumerate(found, 1)
    )


@checked
def translate_file(
    model: Place,
    file: Place,
    out: Place | None,
    *,
    glossary: Place | Sequence[Place] | None = None,
    beam: Count | None = None,
    prefix: str | None = None,
    languages: tuple[str, str] | None = None,
    encoding: str | None = None,
    force: StrictBool = False,
    cores: Count | None = None,
    device: Device | None = None,
) -> list[Draft]:
    """Write `file` to `out` with its untranslated segments filled, and return those.

    Only `force` replaces a file that is not an unedited output of ours.
    """
    source, glossaries = Source(Path(file), encoding=encoding).rereadable(), as_paths(glossary)
    format_ = _fillable_format(source)
    document = _FILLABLE[format_](source)
    if out is not None:
        _check_out(Path(out), format_, [source.path, *glossaries])
    with nullcontext() if out is None else output_file(Path(out), force=force) as scratch:
        asked, fallback = _pairs_to_ask(source, document, languages or ("", ""))
        try:
            translator = load_translator(model, beam, prefix, asked, cores, device)
        except LexbridgeError:
            if fallback == asked:
                raise
            translator = load_translator(model, beam, prefix, fallback, cores, device)

        def translate_blanks(blanks: Sequence[Blank]) -> list[Draft]:
            terms = _glossary(glossaries, translator, [blank.text for blank in blanks], encoding)
            title = f"Translating {source}, from {' to '.join(translator.languages)}"
            with progress.reporting(), progress.titled(title):
                return _draft_blanks(translator, blanks, terms)

        target = asked[1] or translator.languages[1]
        content, drafts = document.fill(translate_blanks, "" if target in SIDES else target)
        if scratch:
            scratch.write_bytes(content)
    return list(_warning_of_failures(drafts))


def _fillable_format(source: Source) -> registry.Format:
    is_packed = source.is_container or source.file.name != source.path.name
    if not is_packed:
        with source.open():  # so that a missing file is called that
            pass
        with suppress(LexbridgeError):
            format_ = registry.contents_of(source).format
            if format_ in _FILLABLE and source.suffix not in _STRUCTURED.split():
                return format_
    raise LexbridgeError(
        f"{source} can't be written back: `translate` takes one PO, POT, XLIFF or plain text file. "
        + ("Give it unpacked." if is_packed else "Export its text as one of these.")
    )


def _check_out(out: Path, format_: registry.Format, inputs: Iterable[Path]) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise LexbridgeError(f"{out} is one of the inputs. Choose another --out.")
    suffix = out.suffix.lower()
    named = next((f for f in registry.FORMATS if suffix in f.suffixes.split()), format_)
    if named not in (format_, registry.BIBLE):  # .xml may be XLIFF too
        raise LexbridgeError(
            f"{out} is a name for {named.name}, and the translation is {format_.name}, like its "
            "source. Choose another --out."
        )


def _pairs_to_ask(
    source: Source, document: Fillable, given: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The file's own languages, such as zh_TW; and failing those the `given` ones, such as zh."""
    own, fallback = list[str](), list[str]()
    for side, code in enumerate(given):
        declared, likely = document.languages[side], document.likely_languages[side]
        if code and declared and not find_label(code, [declared], same_script=True):
            raise LexbridgeError(
                f"{source} says that its {SIDES[side]} language is {declared}, and not {code}."
            )
        if own and find_label(likely, own):  # as in the template messages.en.xlf
            likely = ""
        own.append(declared or code or likely)
        fallback.append(code or own[-1])
    return own, fallback


def _glossary(
    paths: Sequence[Path], translator: Translator, sentences: Sequence[str], encoding: str | None
) -> Glossary | None:
    if not paths:
        return None
    return load_glossary(paths, translator.languages, sentences, encoding, translator.translate)


def _draft_blanks(
    translator: Translator, blanks: Sequence[Blank], glossary: Glossary | None
) -> list[Draft]:
    """A text that stands several times is translated once."""
    # Only a plain line may begin with its own tag for the target language.
    segments = [Segment(blank.text, blank.codes) if blank.codes else blank.text for blank in blanks]
    distinct = list(dict.fromkeys(segments))
    found = dict(zip(distinct, translate_all(translator, distinct, glossary), strict=True))
    return [
        _draft(blank.ref, blank.text, found[segment])
        for blank, segment in zip(blanks, segments, strict=True)
    ]


def _draft(ref: str, source: str, translation: Translation) -> Draft:
    return Draft(
        ref, source, translation.text, round(translation.confidence, 4), translation.failed
    )


def _warning_of_failures(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """The same drafts, and after the last of them one warning."""
    total, refs, checks = 0, [], Counter[str]()
    for draft in drafts:
        total += bool(draft.source.strip())
        if draft.failed:
            refs.append(draft.ref)
            checks.update(draft.failed)
        yield draft
    if refs:
        log.warning(
            "%s of %s segments failed a check (%s): %s. --format json tells of each.",
            f"{len(refs):,}",
            f"{total:,}",
            ", ".join(f"{name} {count:,}" for name, count in checks.most_common()),
            some(refs, 10),
        )


def load_translator(
    model: Place,
    beam: int | None,
    prefix: str | None,
    languages: Sequence[str] | None,
    cores: int | None,
    device: Device | None,
) -> Translator:
    """Refuses `languages`, from and to, that the model lacks. Either code may be empty."""
    require_packages("`translate`", "ctranslate2")
    config, folder = command_config({}, None, cores, device), Path(model)
    compute, asked = config.compute, list(languages or ("", ""))
    if (folder / MANIFEST).exists():
        translator = open_translator(
            folder,
            threads=compute.threads,
            device=compute.device,
            beam=int(beam) if beam else None,
            prefix=prefix,
        )
        translator.languages = own_pair(str(model), translator.languages, asked)
    else:
        settings, published = config.translation.pretrained, open_published(model)
        published.point(published.pair(asked, prefix), prefix)
        decoding = settings.decoding.changed(beam=beam or settings.decoding.beam)
        translator = published.translator(decoding, settings.max_tokens, compute)
    if compute.device == "cuda" and (problem := translator.gpu_problem):
        raise LexbridgeError(f"The device is set to cuda, but {problem}. Use auto or cpu.")
    return translator
