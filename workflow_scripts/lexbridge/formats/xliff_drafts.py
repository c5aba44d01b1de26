"""Filling the untranslated segments of an XLIFF 1.2 or 2 file. All other bytes stay as they are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from xml.etree.ElementTree import Element

from lexbridge.corpus.codes import Pair, full_code, language_tag
from lexbridge.errors import LexbridgeError, some
from lexbridge.formats import memories
from lexbridge.formats.drafts import (
    LARGEST_FILE,
    Blank,
    Draft,
    InlineCode,
    Translate,
    exact_encoding,
    failure_note,
    spliced,
    unnamed_languages,
)
from lexbridge.formats.gettext import language_by_path
from lexbridge.formats.inline_codes import inline_text, is_deleted
from lexbridge.formats.sources import SOURCE, TARGET, Source
from lexbridge.formats.xml import Edit, Editable, Found, declared_encoding, escaped

INLINE_CODES = "inline codes"  # a check

_STAND_INS = 0xF0000  # each code of a segment is a private-use character from here on
_TARGET_LANGUAGE = {"unit": ("xliff", "trgLang"), "trans-unit": ("file", "target-language")}
_ENCLOSING = {"g", "pc", "mrk"}
_OPENERS = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm", "CLOSE": "START"}
_SETTLED = {"final", "signed-off", "reviewed"}
_COPIED = {"new", "needs-translation", "initial"}  # states of a target that may repeat its source
_ANGULAR_TAG = re.compile(r"(START|CLOSE)_(.+?)(?:_\d+)?")  # the id of an <x>
_BREAK = re.compile(  # in a code's XML, or in the original that it stands for
    r"""(?:(?:ctype|subType)=.(?:x-|xlf:)?|&lt;/?)(?:[lpc]b|[bh]r|p|div|h[1-6]|[ou]l|li|t[rdh])\b"""
)
_INDENTED_BREAK = re.compile(r"(?<=\S)[ \t]*\n[ \t]+(?=\S)")


@dataclass
class _Segment:
    """A source's text, with a stand-in for each inline code."""

    ref: str
    source: Element
    target: Element | None
    text: str = ""
    codes: dict[str, str] = field(default_factory=dict)  # the XML of each stand-in, in their order
    closers: dict[str, str] = field(default_factory=dict)  # by the stand-in that opens
    breaks: set[str] = field(default_factory=set)

    def blank(self) -> Blank:
        order = list(self.codes)
        partners = self.closers | {closer: opener for opener, closer in self.closers.items()}
        codes = []
        for code in order:
            start = self.text.index(code)
            partner = order.index(partners[code]) if code in partners else None
            codes.append(InlineCode(start, start + 1, partner, code in self.breaks))
        return Blank(self.ref, self.text, tuple(codes))

    def checked(self, draft: Draft) -> Draft:
        """With both texts as XML. Codes that wouldn't be well-formed go to the edges, in order."""
        text, failed = draft.text, draft.failed
        if not self._is_sound([character for character in text if character in self.codes]):
            codes = "".join(self.codes)
            leading = len(self.text) - len(self.text.lstrip(codes))
            words = text.translate(dict.fromkeys(map(ord, codes)))
            text, failed = codes[:leading] + words + codes[leading:], (*failed, INLINE_CODES)
        return replace(draft, source=self._xml(self.text), text=self._xml(text), failed=failed)

    def _is_sound(self, codes: list[str]) -> bool:
        if codes == list(self.codes):
            return True
        has_fixed_order = any(
            re.search(r"canReorder=.(?:no|firstNo)", c) for c in self.codes.values()
        )
        if has_fixed_order or sorted(codes) != sorted(self.codes):
            return False
        awaited = []
        for code in codes:
            if code in self.closers:
                awaited.append(self.closers[code])
            elif code in self.closers.values() and (not awaited or awaited.pop() != code):
                return False
        return True

    def _xml(self, text: str) -> str:
        text = escaped(text).replace("&quot;", '"').replace("\r", "&#13;")
        return text.translate({ord(code): xml for code, xml in self.codes.items()})


class Xliff:
    def __init__(self, source: Source) -> None:
        content = source.read_whole(LARGEST_FILE)
        self._source = source
        self._encoding = exact_encoding(content, declared_encoding(content[:200]))
        self._xml = Editable(source, self._encoding, memories.XLIFF_UNITS)
        self._units: list[tuple[Element, list[_Segment]]] = []
        self._unnamed: dict[int, str] = {}  # where a target language is to be declared, and as what
        pairs: list[Pair] = []  # of the units that are to be filled
        pair = "", ""
        for found in self._xml.found:
            unit, inherited = found.element, found.inherited
            pair = _language(unit, SOURCE, inherited), _language(unit, TARGET, inherited)
            if segments := list(self._untranslated(found)):
                self._units.append((unit, segments))
                pairs.append(pair)
                owner, name = _TARGET_LANGUAGE[unit.tag]
                for tag, attributes in found.ancestors:
                    if tag == owner and not attributes.get(name):
                        self._unnamed[self._xml.start_of(attributes)] = name
        sides = [set(codes) - {""} for codes in zip(*(pairs or [pair]), strict=True)]
        if any(len(set(map(full_code, codes))) > 1 for codes in sides):
            listed = some([" to ".join(pair) for pair in dict.fromkeys(pairs)], 5)
            raise LexbridgeError(f"{source} has several pairs of languages: {listed}. Split it.")
        self.languages = min(sides[0], default=""), min(sides[1], default="")
        self.likely_languages = "", language_by_path(source)

    def fill(self, translate: Translate, target: str) -> tuple[bytes, list[Draft]]:
        if self._unnamed and not target:
            raise unnamed_languages(self._source)
        translated = iter(translate([s.blank() for _, segments in self._units for s in segments]))
        edits = [
            self._xml.with_attributes(start, {name: language_tag(target)})
            for start, name in self._unnamed.items()
        ]
        drafts: list[Draft] = []
        for unit, segments in self._units:
            filled = [(segment, segment.checked(next(translated))) for segment in segments]
            write = self._edits_2 if unit.tag == "unit" else self._edits_1
            edits += write(unit, filled)
            drafts += (draft for _, draft in filled)
        text = spliced(self._xml.content, edits).decode()
        return text.encode(self._encoding, "xmlcharrefreplace"), drafts

    def _untranslated(self, found: Found) -> Iterator[_Segment]:
        unit = found.element
        attributes = found.inherited | unit.attrib
        if attributes.get("translate") == "no" or unit.get("approved") == "yes" or _is_locked(unit):
            return
        statuses = {status.get("id"): status for status in unit.iterfind("seg-defs/seg")}
        for ref, (name, source, target, state) in memories.segments_of(found):
            text = inline_text(source).strip()
            translation = "" if target is None else inline_text(target).strip()
            if translation and (state not in _COPIED or translation != text):
                continue
            if not text or state in _SETTLED or (name in statuses and _is_locked(statuses[name])):
                continue
            segment = _Segment(ref, source, target)
            taken = set("".join(source.itertext()))
            stand_ins = (c for c in map(chr, count(_STAND_INS)) if c not in taken)
            segment.text = self._flattened(source, segment, stand_ins, {})
            segment.breaks = {c for c, xml in segment.codes.items() if _is_break(xml, unit)}
            if source.get("xml:space", attributes.get("xml:space")) != "preserve":
                segment.text = _INDENTED_BREAK.sub(" ", segment.text)
            yield segment

    def _flattened(
        self,
        element: Element,
        segment: _Segment,
        stand_ins: Iterator[str],
        opened: dict[tuple[str, str | None], str],
    ) -> str:
        def code(start: int, end: int) -> str:
            stand_in = next(stand_ins)
            segment.codes[stand_in] = self._xml.content[start:end].decode()
            return stand_in

        text, children = element.text or "", iter(element)
        for child in children:
            span = self._xml.spans[child]
            is_protected = child.get("translate") == "no" or child.get("mtype") == "protected"
            is_opaque = is_protected or is_deleted(child)
            ends = [end for end in element.iterfind("em") if end.get("startRef") == child.get("id")]
            if child.tag == "sm" and is_opaque and ends:
                text += code(span.start, self._xml.spans[ends[0]].end)
                child = next((later for later in children if later is ends[0]), child)
            elif child.tag in _ENCLOSING and not is_opaque and span.content < span.content_end:
                opener = code(span.start, span.content)
                text += opener + self._flattened(child, segment, stand_ins, opened)
                text += segment.closers.setdefault(opener, code(span.content_end, span.end))
            else:
                text += code(span.start, span.end)
                kind, name = child.tag, child.get("startRef") or child.get("rid") or child.get("id")
                if kind == "x" and (angular := _ANGULAR_TAG.fullmatch(name or "")):
                    kind, name = angular.groups()
                opened[kind, name] = text[-1]
                if opener := opened.pop((_OPENERS.get(kind, ""), name), ""):
                    segment.closers[opener] = text[-1]
            text += child.tail or ""
        return text

    def _edits_1(self, unit: Element, filled: Sequence[tuple[_Segment, Draft]]) -> Iterator[Edit]:
        xml, target = self._xml, unit.find("target")
        first, first_draft = filled[0]
        last = next(e for e in map(unit.find, ("seg-source", "source")) if e is not None)
        if first.source.tag == "source":
            content = xml.encoded(first_draft.text)
        elif target is None or not memories.marked_segments(target):
            content = xml.inner(last, {segment.source: draft.text for segment, draft in filled})
        else:
            marks = {s.target: draft.text for s, draft in filled if s.target is not None}
            # A mark that the target lacks goes at its end.
            missing = (xml.outer(s.source, draft.text) for s, draft in filled if s.target is None)
            content = b" ".join([xml.inner(target, marks), *missing])
        yield xml.put("target", target, last, content, _spacing(last) | memories.DRAFT_1)
        for segment, draft in filled:
            if note := _note(segment, draft):
                after = last if target is None else target
                yield xml.put("note", None, after, xml.encoded(note), {"from": "lexbridge"})
            for status in unit.iterfind("seg-defs/seg"):  # where Trados keeps a segment's state
                if status.get("id") == segment.source.get("mid"):
                    draft_state = {"conf": "Draft", "origin": "mt"}
                    yield xml.with_attributes(xml.spans[status].start, draft_state)

    def _edits_2(self, unit: Element, filled: Sequence[tuple[_Segment, Draft]]) -> Iterator[Edit]:
        xml, prefix = self._xml, self._xml.prefix(unit)
        notes = "".join(
            f'<{prefix}note category="lexbridge">{note}</{prefix}note>'
            for segment, draft in filled
            if (note := _note(segment, draft))
        )
        if notes and (old := unit.find("notes")) is not None:
            yield xml.put("notes", old, old, xml.inner(old, {}) + notes.encode(), {})
        elif notes:
            first = next(e for e in unit if e.tag in ("originalData", "segment", "ignorable"))
            start, element = xml.spans[first].start, f"<{prefix}notes>{notes}</{prefix}notes>"
            yield start, start, element.encode() + xml.indent(first)
        parents = {child: parent for parent in unit for child in parent}
        for segment, draft in filled:
            yield xml.with_attributes(xml.spans[parents[segment.source]].start, memories.DRAFT_2)
            content, spacing = xml.encoded(draft.text), _spacing(segment.source)
            yield xml.put("target", segment.target, segment.source, content, spacing)


def _language(unit: Element, side: str, inherited: Mapping[str, str]) -> str:
    code = memories.language_of(unit, side, inherited)
    return "" if code == side else code


def _is_break(code: str, unit: Element) -> bool:
    names = re.findall(r"""dataRef\w*=["']([^"']*)""", code)
    data = (d.text or "" for d in unit.iterfind("originalData/data") if d.get("id") in names)
    return bool(_BREAK.search(code + escaped("".join(data))))


def _is_locked(element: Element) -> bool:
    """As Trados, memoQ and Phrase mark it."""
    values = (value for name, value in element.items() if name.rpartition(":")[2] == "locked")
    return any(value in ("true", "locked") for value in values)


def _spacing(source: Element) -> dict[str, str]:
    return {name: value for name, value in source.items() if name == "xml:space"}


def _note(segment: _Segment, draft: Draft) -> str:
    note = failure_note([draft])
    return note and escaped(f"{segment.ref}: {note}")
