"""What PO and XLIFF share: a file for each translation, and templates beside them."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lexbridge.corpus.codes import base_code, is_code, names_language
from lexbridge.formats.source import ORIGINAL, TARGET, Source, Unit

_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}


def merged_by_message(units: Iterable[Unit]) -> Iterator[Unit]:
    """Put a message's translations from several files into one unit.

    A file in the source language adds no language, but it may reword the message.
    """
    messages: dict[tuple[str, str, int], Unit] = {}
    seen: Counter[tuple[str, str, str]] = Counter()
    for unit in sorted(_without_templates(list(units)), key=lambda unit: ORIGINAL in unit.texts):
        (source, _), (target, translation) = unit.texts.items()
        language = base_code(target if source == ORIGINAL else source)
        seen[unit.key, language, target] += 1
        place = (unit.key, language, seen[unit.key, language, target])
        if not (earlier := messages.get(place)):
            messages[place] = unit
        elif source != ORIGINAL:
            earlier.texts[target] = translation
            messages[place] = earlier._replace(left_out={**earlier.left_out, **unit.left_out})
        elif translation:
            earlier.texts[next(iter(earlier.texts))] = translation
    return iter(messages.values())


def _without_templates(units: list[Unit]) -> list[Unit]:
    """A template names no other language than its source's, and has at most copies of that."""
    translating = set()
    for unit in units:
        (source, text), (target, translation) = unit.texts.items()
        is_foreign = source != ORIGINAL and base_code(target) not in (TARGET, base_code(source))
        if is_foreign or translation not in ("", text):
            translating.add((source, target))
    return [unit for unit in units if tuple(unit.texts) in translating] or units


def language_tag(locale: str) -> str:
    """The language tag for a locale such as sr_RS.UTF-8@latin; empty if it is none."""
    name, _, modifier = locale.partition("@")
    name = name.partition(".")[0].strip()
    if modifier in _MODIFIERS:
        name = f"{base_code(name)}-{_MODIFIERS[modifier]}"
    elif modifier and is_code(f"{name}-x-{modifier[:8]}"):
        name = f"{name}-x-{modifier[:8]}"
    return name if is_code(name) else ""


def language_by_path(source: Source) -> str:
    """As in de/LC_MESSAGES/app.po, de.po or messages.de.xlf."""
    if source.file.parent.name == "LC_MESSAGES":
        return language_tag(source.file.parent.parent.name)
    tag = language_tag(source.file.stem.rpartition(".")[2])
    return tag if len(base_code(tag)) == 2 and names_language(tag) else ""
