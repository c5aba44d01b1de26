"""The inline codes of TMX and XLIFF: a segment's text without them, and which of them differ."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import regex

from lexbridge.corpus.markup import placeholders

# Inline codes, and the attributes that tell what one stands for.
_PAIRED_CODES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec"}
_LONE_CODES = {"ph", "ut", "x"}
_HOLD_CODE = _LONE_CODES | _PAIRED_CODES  # their content is the original's markup, and not text
_OPENERS = {"g", "pc", "bpt", "bx", "sc"}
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
_CHARACTER = regex.compile(r"&#?\w+;|<mq:ch |\{?\\(?:[lr](?:dbl)?quote|e[mn]dash|[~_'-]|u\d)")

# Stand-ins for codes, until the text around them is known. XML has none of these characters.
_OBJECT, _STYLE, _UNKNOWN = "\0", "\1", "\2"
_STAND_INS = regex.compile("[\0-\2]+")
_BETWEEN_WORDS = regex.compile(
    r"""(?<=[^\s\0-\x02(\[{“‘«'"-]) [\x01\x02]*+ \0 [\0-\x02]*+ (?=\w)  # an object before a word
      | (?<=[\p{Ll}\d.!?:]) (?:\x02|\x01[\x01\x02]) [\x01\x02]*+ (?=\p{Lu})  # as in map|Save
    """,
    regex.VERBOSE,
)


class _Code(NamedTuple):
    tag: str
    id: str
    original: str  # what it stands for, if the file says
    placeholder: str  # the original, if it is one such as %s
    is_object: bool  # a variable or a picture, and not formatting, a break or a character

    def matches(self, other: "_Code") -> bool:
        """Tools renumber codes, or drop their originals."""
        return bool({self.id, self.original} & {other.id, other.original} - {""}) or self == other


def inline_text(segment: Element, data: Mapping[str, str] = {}) -> str:
    """A segment's text without its codes. `data` has the originals that codes refer to, by id.

    A break, a tab or the edge of a block is a space. So is a picture or a variable before a word.
    Formatting may change inside a word, so other codes are a space only before a capital.
    """
    if not len(segment):
        return segment.text or ""
    return _STAND_INS.sub("", _BETWEEN_WORDS.sub(" ", _content(segment, data)))


def is_deleted(element: Element) -> bool:
    """Whether it marks a tracked deletion, of Trados or of memoQ."""
    changes = (value for name, value in element.items() if name.endswith("tctype"))
    return element.get("mtype") == "x-sdl-deleted" or "del" in changes


def _content(element: Element, data: Mapping[str, str]) -> str:
    children = (_inline(child, data) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(children)


def _inline(element: Element, data: Mapping[str, str]) -> str:
    if element.tag == "cp":  # a character that XML forbids
        return " "
    if is_deleted(element):
        return ""
    if element.tag in _MARKERS:
        return _content(element, data)
    stand_in = _stand_in_for(element, data)
    if element.tag in _HOLD_CODE:
        return stand_in
    return stand_in + _content(element, data) + stand_in


def _stand_in_for(element: Element, data: Mapping[str, str]) -> str:
    get = element.attrib.get
    kinds = [element.tag, *(get(name, "") for name in _KINDS)]
    if get("id", "").isupper():  # as in START_LIST_ITEM
        kinds.append(get("id", ""))
    code = "".join(_originals(element, data))
    return _stand_in(" ".join(kinds)[:200].lower(), code[:1000].lower(), element.tag in _LONE_CODES)


def _originals(code: Element, data: Mapping[str, str]) -> tuple[str, ...]:
    """What a code stands for, by its content, its attributes and `data`. Each may be empty."""
    get = code.attrib.get
    return (
        (code.text or "") if code.tag in _HOLD_CODE else "",
        next(filter(None, map(get, _CODES)), ""),
        data.get(get("dataRef") or get("dataRefStart", ""), ""),
    )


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


def differing_codes(
    sides: Sequence[Iterable[Element]], data: Mapping[str, str] = {}, *, formatting: bool = False
) -> list[list[str]]:
    """Each side's codes, as placeholders to compare. There are none if the sides agree.

    A code that stands for no placeholder is written as a tag, and only if another side lacks it.
    With `formatting`, the first side's pairs count too. A translation may add pairs of its own.
    """
    codes = [[code for element in side for code in _codes(element, data)] for side in sides]
    by_id = {
        code.id: code.placeholder for own in codes for code in own if code.id and code.original
    }

    def name(code: _Code, is_first: bool) -> str:
        if placeholder := code.placeholder if code.original else by_id.get(code.id):
            return placeholder
        counts = code.is_object or (formatting and is_first and code.tag in _OPENERS)
        if not counts or all(any(map(code.matches, other)) for other in codes):
            return ""
        return f"<{code.tag}:{code.id}/>" if code.id else f"<{code.tag}/>"

    names = [[n for code in own if (n := name(code, own is codes[0]))] for own in codes]
    agree = len({tuple(sorted(own)) for own in names}) < 2
    return [[] if agree else own for own in names]


def _codes(element: Element, data: Mapping[str, str]) -> Iterator[_Code]:
    for code in element:
        get, is_lone = code.attrib.get, code.tag in _LONE_CODES
        if is_lone or code.tag in _OPENERS:
            id_ = regex.sub(r"\W", "_", get("copyOf") or get("id") or get("x", ""))
            if get("xid", "").startswith("lockTU_"):  # Trados gives locked text an id on each side
                id_ = "locked"
            originals = _originals(code, data)
            untagged = (one for one in originals if is_lone and not one.startswith("<"))
            spelt = (one for one in untagged if placeholders(one, "") == [one])
            original = "".join(originals)
            is_object = _stand_in_for(code, data) == _OBJECT and not _CHARACTER.match(original)
            yield _Code(code.tag, id_, original, next(spelt, ""), is_object)
        if not is_deleted(code):
            yield from _codes(code, data)
