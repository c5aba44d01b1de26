"""XLIFF 1.2 and 2, with the dialects of Trados and memoQ."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lexbridge.corpus.codes import base_code, full_code
from lexbridge.formats.catalogues import language_by_path
from lexbridge.formats.inline import inline_text
from lexbridge.formats.markup import read_elements
from lexbridge.formats.source import ORIGINAL, SOURCE, TARGET, Source, Unit

_Segment = tuple[str, Element, Element | None, str]  # its id, source, target and state


def read(source: Source) -> Iterator[Unit]:
    """Yield each segment. Suggestions, as in <alt-trans>, and notes are passed over."""
    by_path = language_by_path(source)
    for unit, ancestors, line in read_elements(source, {"trans-unit", "unit"}):
        inherited: dict[str, str] = {}
        for _, attributes in ancestors:
            inherited |= attributes
        translatable = unit.get("translate", inherited.get("translate")) != "no"
        first = _language(
            unit, "source", inherited.get("source-language", inherited.get("srcLang"))
        )
        second = _language(
            unit, "target", inherited.get("target-language", inherited.get("trgLang"))
        )
        if second == TARGET and by_path:  # as in a translated copy of Angular's template
            second = first if base_code(first) == by_path else by_path
        if full_code(first) == full_code(second):
            first = ORIGINAL
        data = {code.get("id", ""): code.text or "" for code in unit.iterfind("originalData/data")}
        segments = list(_segments_2(unit) if unit.tag == "unit" else _segments_1(unit))
        for name, original, target, state in segments:
            text = inline_text(original, data)
            translation = "" if target is None else inline_text(target, data)
            if not translatable:
                reason = "marked as not to be translated"
            elif not translation.strip() or _is_placeholder(state, text, translation):
                reason = "untranslated"
            elif _is_fuzzy(unit, state):
                reason = "marked fuzzy"
            else:
                reason = ""
            ref = (unit.get("id") or f"line {line}") + (f":{name}" if len(segments) > 1 else "")
            texts = {first: text, second: "" if reason else translation}
            yield Unit(ref, texts, f"{ref} {text}", {second: reason} if reason else {})


def _language(unit: Element, side: str, declared: str | None) -> str:
    if declared and declared.strip():
        return declared.strip()
    element = next(unit.iter(side), None)
    named = None if element is None else element.get("xml:lang")
    return named or (SOURCE if side == "source" else TARGET)


def _is_placeholder(state: str, text: str, translation: str) -> bool:
    """Tools fill a new target with a copy of its source, and translators often leave its state."""
    return state == "needs-translation" or (state in ("new", "initial") and text == translation)


def _is_fuzzy(unit: Element, state: str) -> bool:
    """Whether the target is that of a similar sentence, and nobody has confirmed it."""
    is_confirmed = state in ("translated", "signed-off", "final") or unit.get("approved") == "yes"
    return not is_confirmed and unit.find("target[@state-qualifier='fuzzy-match']") is not None


def _segments_1(unit: Element) -> Iterator[_Segment]:
    """The marked segments if both sides have them, or if there is no translation; else the unit."""
    source, target = unit.find("source"), unit.find("target")
    state = "" if target is None else target.get("state", "")
    originals, translations = _marked(unit.find("seg-source")), _marked(target)
    if originals and (translations or target is None or not inline_text(target).strip()):
        yield from ((mid, mark, translations.get(mid), state) for mid, mark in originals.items())
    elif source is not None:
        yield "", source, target, state


def _marked(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else (m for m in side.iter("mrk") if m.get("mtype") == "seg")
    return {mark.get("mid") or str(number): mark for number, mark in enumerate(marks, 1)}


def _segments_2(unit: Element) -> Iterator[_Segment]:
    for number, segment in enumerate(unit.findall("segment"), 1):
        if (source := segment.find("source")) is not None:
            name = segment.get("id") or str(number)
            yield name, source, segment.find("target"), segment.get("state", "")
