"""Interlinear texts from FLEx, ELAN or SayMore: each phrase, and its free translations."""

import unicodedata
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lexbridge.formats.sources import Source, Unit
from lexbridge.formats.xml import read_elements

# Some versions of FLEx call a phrase <word>, so every child of <phrases> counts as one.
_WANTED = {"interlinear-text/item", "phrases/*"}


def read_flextext(source: Source) -> Iterator[Unit]:
    """A phrase's reference is its text's abbreviation or title, and its number there."""
    current, titles, texts_seen, number = None, {}, 0, 0
    for element, ancestors, _ in read_elements(source, _WANTED):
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
