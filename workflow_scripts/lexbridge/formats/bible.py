"""Bible XML, in the layout of Christodoulopoulos and Steedman's corpus."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lexbridge.errors import LexbridgeError
from lexbridge.formats.markup import read_elements
from lexbridge.formats.reading import clean
from lexbridge.formats.source import Source, Unit
from lexbridge.formats.verses import Numbering, in_english_numbering, parse_key


def read(source: Source) -> Iterator[Unit]:
    """Yield each `<seg type="verse">`, with the text of its child tags."""
    yield from in_english_numbering(_verses(source), Numbering())


def _verses(source: Source) -> Iterator[Unit]:
    has_text = False
    for element, _, line in read_elements(source, {"seg"}):
        for seg in element.iter("seg"):
            if seg.get("type", "verse").strip() != "verse":
                continue
            if not (ref := clean(seg.get("id", ""))):
                raise LexbridgeError(
                    f"{source}, line {line}: this verse has no id, so it can't be joined to its "
                    "translations."
                )
            text, verse = _text(seg).strip(), parse_key(ref)
            has_text |= bool(text)
            yield Unit(ref, {"": text}, verse.key if verse else ref)
            if seg is element:
                break
    if not has_text:
        raise LexbridgeError(
            f'{source} has no verses: expected elements like <seg id="b.GEN.1.1" type="verse">.'
        )


def _text(element: Element) -> str:
    """The edges of lines and paragraphs separate words."""
    gap = " " if element.tag in ("lb", "br", "l", "p") else ""
    children = (_text(child) + (child.tail or "") for child in element)
    return gap + (element.text or "") + "".join(children) + gap
