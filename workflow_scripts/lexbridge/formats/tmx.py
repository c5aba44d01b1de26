"""Translation memories in TMX."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lexbridge.corpus.codes import base_code, full_code, matching_codes
from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import clean, open_bytes
from lexbridge.formats.source import Source

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_MARKUP = {"bpt", "ept", "it", "ph", "ut"}  # these hold the original's formatting codes


def read_tmx(source: Source, language: str) -> Iterator[tuple[str, str]]:
    """Yield each unit's number and its text in `language`, which is empty if it has none."""
    wanted, found = str(source.column or language), False
    for number, unit in enumerate(_units(source), 1):
        codes = matching_codes(wanted, unit)
        if len(codes) > 1:
            raise LexbridgeError(
                f"{source}, unit {number}: {codes} all fit `{wanted}`. Choose one, as in "
                f"--column {language}={codes[0]}."
            )
        found |= bool(codes)
        yield str(number), unit[codes[0]] if codes else ""
    if not found:
        raise LexbridgeError(f"{source} has no text in `{wanted}`, only in {tmx_codes(source)}.")


def tmx_codes(source: Source) -> list[str]:
    """The file's languages. A region is kept only if some unit has two of one language."""
    seen: dict[str, None] = {}
    regional = set()
    for unit in _units(source):
        seen |= dict.fromkeys(map(full_code, unit))
        bases = list(map(base_code, unit))
        regional |= {base for base in bases if bases.count(base) > 1}
    return list(dict.fromkeys(c if base_code(c) in regional else base_code(c) for c in seen))


def _units(source: Source) -> Iterator[dict[str, str]]:
    from defusedxml import ElementTree, EntitiesForbidden

    try:
        with open_bytes(source.path, source.member) as stream:
            for _, element in ElementTree.iterparse(stream):
                if _name(element) == "tu":
                    yield {
                        tuv.get(_LANG) or tuv.get("lang", ""): clean(_text(seg))
                        for tuv in element.iterfind("{*}tuv")
                        for seg in tuv.iterfind("{*}seg")
                    }
                    element.clear()
    except EntitiesForbidden as error:
        raise LexbridgeError(
            f"{source}: entities can expand without bound. Replace &{error.name}; by its text."
        ) from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise LexbridgeError(
            f"{source} is not readable as XML ({error}). Check that it is whole and in UTF-8."
        ) from error


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    inner = (("" if _name(c) in _MARKUP else _text(c)) + (c.tail or "") for c in element)
    return (element.text or "") + "".join(inner)
