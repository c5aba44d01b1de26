"""Sentences with their translations in XML.

Memories in TMX; XLIFF 1.2 and 2, as Trados and memoQ write it too; and interlinear texts from FLEx,
ELAN or SayMore.
"""

import unicodedata
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from lexbridge.corpus.codes import base_code
from lexbridge.errors import LexbridgeError
from lexbridge.formats.gettext import language_by_path
from lexbridge.formats.inline_codes import differing_codes, inline_text
from lexbridge.formats.sources import FUZZY, SOURCE, TARGET, Source, Unit
from lexbridge.formats.xml import Found, read_elements

_Segment = tuple[str, Element, Element | None, str]  # its id, source, target and state

XLIFF_UNITS = {"trans-unit", "unit"}  # in 1.2, and in 2
# How a machine's unreviewed translation is marked: on its target in XLIFF 1.2, on its segment in 2.
DRAFT_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
DRAFT_2 = {"state": "initial", "subState": "lexbridge:needs-review"}

# Some versions of FLEx call a phrase <word>, so every child of <phrases> counts as one.
_TITLES_AND_PHRASES = {"interlinear-text/item", "phrases/*"}


def read_tmx(source: Source) -> Iterator[Unit]:
    """A unit's reference is its `tuid` or, if it has none, its number."""
    number, has_segments = 0, False
    for number, (unit, _, _) in enumerate(read_elements(source, {"tu"}), 1):
        texts: dict[str, str] = {}
        segments: dict[str, Element] = {}
        for variant in unit.findall("tuv"):
            language = (variant.get("xml:lang") or variant.get("lang", "")).strip()
            if language and not texts.get(language) and (seg := variant.find("seg")) is not None:
                texts[language], segments[language] = inline_text(seg), seg
        if source.to_check:
            sides = {
                language: [segments[language]] for language in texts if texts[language].strip()
            }
            for language, codes in zip(sides, differing_codes(list(sides.values())), strict=True):
                texts[language] = " ".join([texts[language], *codes])
        has_segments |= bool(texts)
        yield Unit(unit.get("tuid") or str(number), texts)
    if number and not has_segments:
        raise LexbridgeError(
            f'{source} has no <seg> text. TMX has each sentence as <tuv xml:lang="en"><seg>...'
            "</seg></tuv>: export the memory again."
        )


def read_xliff(source: Source) -> Iterator[Unit]:
    """Yield each segment. Suggestions, as in <alt-trans>, and notes are passed over."""
    by_path = language_by_path(source)
    for found in read_elements(source, XLIFF_UNITS):
        unit, inherited = found.element, found.inherited
        translatable = unit.get("translate", inherited.get("translate")) != "no"
        first, second = language_of(unit, SOURCE, inherited), language_of(unit, TARGET, inherited)
        if second == TARGET and by_path:  # as in a translated copy of Angular's template
            second = first if base_code(first) == by_path else by_path
        data = {code.get("id", ""): code.text or "" for code in unit.iterfind("originalData/data")}
        has_code_faults = source.to_check and _codes_differ(unit, data)
        for ref, (_, original, target, state) in segments_of(found):
            text = inline_text(original, data)
            translation = "" if target is None else inline_text(target, data)
            if not translatable:
                reason = "marked as not to be translated"
            elif not translation.strip() or _is_placeholder(state, text, translation):
                reason = "untranslated"
            elif _is_fuzzy(unit, state) or (_is_draft(unit, target) and not source.to_check):
                reason = FUZZY
            else:
                reason = ""
            key = f"{ref} {text}"
            if has_code_faults and target is not None and not reason:
                lost, new = differing_codes([[original], [target]], data, formatting=True)
                text, translation = " ".join([text, *lost]), " ".join([translation, *new])
            yield Unit.of_message(ref, key, (first, second), (text, translation), reason)


def language_of(unit: Element, side: str, inherited: Mapping[str, str]) -> str:
    """The language of the `source` or `target`. If the file names none, that word stands for it."""
    in_version_2 = "srcLang" if side == SOURCE else "trgLang"
    if declared := inherited.get(f"{side}-language", inherited.get(in_version_2, "")).strip():
        return declared
    element = next(unit.iter(side), None)
    return side if element is None else element.get("xml:lang") or side


def _codes_differ(unit: Element, data: Mapping[str, str]) -> bool:
    """In the whole unit, since a code may move to another of its segments."""
    within = "*/" if unit.tag == "unit" else ""
    sides = [unit.findall(within + side) for side in (SOURCE, TARGET)]
    return any(differing_codes(sides, data, formatting=True))


def _is_placeholder(state: str, text: str, translation: str) -> bool:
    """Tools fill a new target with a copy of its source, and translators often leave its state."""
    return state == "needs-translation" or (state in ("new", "initial") and text == translation)


def _is_fuzzy(unit: Element, state: str) -> bool:
    """Whether the target is that of a similar sentence, and nobody has confirmed it."""
    is_confirmed = state in ("translated", "signed-off", "final") or unit.get("approved") == "yes"
    return not is_confirmed and unit.find("target[@state-qualifier='fuzzy-match']") is not None


def _is_draft(unit: Element, target: Element | None) -> bool:
    if unit.tag == "unit":
        return any(DRAFT_2.items() <= s.attrib.items() for s in unit if target in list(s))
    return any(DRAFT_1.items() <= own.attrib.items() for own in unit.findall("target"))


def segments_of(found: Found) -> Iterator[tuple[str, _Segment]]:
    """Each segment of a unit, with its reference."""
    unit = found.element
    segments = list(_segments_2(unit) if unit.tag == "unit" else _segments_1(unit))
    ref = unit.get("id") or f"line {found.line}"
    for segment in segments:
        yield f"{ref}:{segment[0]}" if len(segments) > 1 else ref, segment


def _segments_1(unit: Element) -> Iterator[_Segment]:
    """The marked segments if both sides have them, or if there is no translation; else the unit."""
    source, target = unit.find("source"), unit.find("target")
    state = "" if target is None else target.get("state", "")
    originals, translations = marked_segments(unit.find("seg-source")), marked_segments(target)
    if originals and (translations or target is None or not inline_text(target).strip()):
        yield from ((mid, mark, translations.get(mid), state) for mid, mark in originals.items())
    elif source is not None:
        yield "", source, target, state


def marked_segments(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else (m for m in side.iter("mrk") if m.get("mtype") == "seg")
    return {mark.get("mid") or str(number): mark for number, mark in enumerate(marks, 1)}


def _segments_2(unit: Element) -> Iterator[_Segment]:
    for number, segment in enumerate(unit.findall("segment"), 1):
        if (source := segment.find("source")) is not None:
            name = segment.get("id") or str(number)
            yield name, source, segment.find("target"), segment.get("state", "")


def read_flextext(source: Source) -> Iterator[Unit]:
    """Yield each phrase with its free translations.

    A phrase's reference is its text's abbreviation or title, and its number there.
    """
    current, titles, texts_seen, number = None, {}, 0, 0
    for element, ancestors, _ in read_elements(source, _TITLES_AND_PHRASES):
        text = next((found for name, found in ancestors if name == "interlinear-text"), None)
        if text is not current:
            current, titles, texts_seen, number = text, dict[str, str](), texts_seen + 1, 0
        if element.tag == "item":
            if element.text:
                titles.setdefault(element.get("type", ""), element.text)
            continue
        number += 1
        title = titles.get("title-abbreviation") or titles.get("title") or f"text {texts_seen}"
        place = next(iter(_items(element, "segnum").values()), number)
        original = _from_words(element) | _items(element, "txt")
        yield Unit(f"{title} {place}", original | _items(element, "gls") | original)


def _items(element: Element, kind: str) -> dict[str, str]:
    """The element's own items of one type, by writing system."""
    items = (item for item in element.findall("item") if item.get("type") == kind)
    texts = ((item.get("lang", ""), "".join(item.itertext())) for item in items)
    return {language: text for language, text in texts if language and text.strip()}


def _from_words(phrase: Element) -> dict[str, str]:
    """Most exports have no text for the phrase, but only its words and punctuation marks."""
    words = [(_spellings(word), _items(word, "punct")) for word in phrase.findall("words/word")]
    sentences = {}
    for language in dict.fromkeys(language for spellings, _ in words for language in spellings):
        parts, opened = list[str](), True
        for spellings, marks in words:
            mark = next(iter(marks.values()), "").strip()
            opens = bool(mark) and (
                unicodedata.category(mark[-1]) in ("Ps", "Pi") or mark[-1] in "¿¡" or not parts
            )
            closes = bool(mark) and not opens and unicodedata.category(mark[0]).startswith("P")
            parts.append(("" if opened or closes else " ") + (mark or spellings.get(language, "")))
            opened = opens
        sentences[language] = "".join(parts)
    return sentences


def _spellings(word: Element) -> dict[str, str]:
    """A word by writing system. An export may have only its morphemes."""
    if spellings := _items(word, "txt"):
        return spellings
    for morpheme in word.findall("morphemes/morph"):
        for language, form in _items(morpheme, "txt").items():
            spellings[language] = spellings.get(language, "") + form.strip("-=")
    return spellings
