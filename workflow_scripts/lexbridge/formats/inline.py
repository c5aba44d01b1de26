"""The inline codes of TMX and XLIFF, and whether each one separates words."""

from collections.abc import Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element

import regex

_PAIRED_CODES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec"}
_LONE_CODES = {"ph", "ut", "x"}
_MARKERS = {"mrk", "sm", "em"}  # of annotations, which are not in the original
_KINDS = ("ctype", "type", "subType", "equiv", "equivStart")
_CODES = ("equiv-text", "equiv", "disp", "dispStart")

# Names from HTML, DocBook, DITA, Word, RTF, XLIFF's types and Angular's ids.
_BREAKS = regex.compile(
    r"[lpc]b|[bh]r|cr|ch|tab|line|page|nbsp|space|newline|(?:line|soft|page|column)?break"
    r"|p|par|para|paragraph|div|h\d|heading|title|caption|figcaption|blockquote|pre|section"
    r"|article|header|footer|nav|aside|summary|legend|option|button"
    r"|[ou]l|li|d[ltd]|list|item|listitem|step|table|t[rdhc]|thead|tbody|row|cell|entry"
)
_STYLES = regex.compile(
    r"a|b|i|u|s|em|tt|big|small|span|strong|font|mark|su[bp]|code|kbd|wbr|hi|cf|r|rpr|run\d*|f\d+"
    r"|bold|italic|underlined?|u?link|color|scap|fmt|emphasi[sz]ed|bookmark\w*"
)
_NAME_IN_CODE = regex.compile(r"(?:</?(?:\w+:)?|\\|&(?=nbsp))([a-z]+\d*)")
_WHITE_SPACE = regex.compile(r"\\[nrt](?![a-z])|&#(?:160|10|13|9);|\A\s+\Z")

# Stand-ins for codes, until the text around them is known. XML has none of these characters.
_OBJECT, _STYLE, _UNKNOWN = "\0", "\1", "\2"
_STAND_INS = regex.compile("[\0-\2]+")
_BETWEEN_WORDS = regex.compile(
    r"""(?<=[^\s\0-\x02(\[{“‘«'"-]) [\x01\x02]*+ \0 [\0-\x02]*+ (?=\w)  # an object before a word
      | (?<=[\p{Ll}\d.!?:]) (?:\x02|\x01[\x01\x02]) [\x01\x02]*+ (?=\p{Lu})  # as in map|Save
    """,
    regex.VERBOSE,
)


def inline_text(segment: Element, data: Mapping[str, str] = {}) -> str:
    """A segment's text without its codes. `data` has the originals that codes refer to, by id.

    A break, a tab or the edge of a block is a space. So is a picture or a variable before a word.
    Formatting may change inside a word, so other codes are a space only before a capital.
    """
    if not len(segment):
        return segment.text or ""
    return _STAND_INS.sub("", _BETWEEN_WORDS.sub(" ", _content(segment, data)))


def _content(element: Element, data: Mapping[str, str]) -> str:
    children = (_inline(child, data) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(children)


def _inline(element: Element, data: Mapping[str, str]) -> str:
    get = element.attrib.get
    if element.tag == "cp":  # a character that XML forbids
        return " "
    if get("mtype") == "x-sdl-deleted":  # a tracked change
        return ""
    if element.tag in _MARKERS:
        return _content(element, data)
    is_lone = element.tag in _LONE_CODES
    holds_code = is_lone or element.tag in _PAIRED_CODES
    kinds = [element.tag, *(get(name, "") for name in _KINDS)]
    if get("id", "").isupper():  # as in START_LIST_ITEM
        kinds.append(get("id", ""))
    code = (element.text or "") if holds_code else ""
    code += next(filter(None, map(get, _CODES)), "")
    code += data.get(get("dataRef") or get("dataRefStart", ""), "")
    stand_in = _stand_in(" ".join(kinds)[:200].lower(), code[:1000].lower(), is_lone)
    return stand_in if holds_code else stand_in + _content(element, data) + stand_in


@lru_cache(maxsize=1000)
def _stand_in(kind: str, code: str, is_lone: bool) -> str:
    if "hyphen" in kind:
        return "-" if regex.search("non?.?break", kind) else ""
    names = regex.findall(r"[a-z]+\d*", kind) + _NAME_IN_CODE.findall(code)
    if any(map(_BREAKS.fullmatch, names)) or _WHITE_SPACE.search(code):
        return " "
    if any(map(_STYLES.fullmatch, names)) or code.strip() == "}":  # the end of a style in RTF
        return _STYLE
    return _OBJECT if is_lone else _UNKNOWN
