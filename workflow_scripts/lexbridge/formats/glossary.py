"""Reading glossaries: TBX termbases of both editions, LIFT lexicons, and tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from xml.etree.ElementTree import Element

from lexbridge.corpus.codes import Pair, base_code, code_of_name, matching_codes, names_language
from lexbridge.formats.sources import Source, clean
from lexbridge.formats.tables import (
    TABLES,
    header_candidates,
    read_sheets,
    unguard_formula,
    words_in,
)
from lexbridge.formats.xml import read_elements

PREFERRED, ADMITTED, FORBIDDEN = "preferred", "admitted", "forbidden"
DEFINITION, PART_OF_SPEECH, NOTE = "definition", "part of speech", "note"
OTHER_PART_OF_SPEECH = "Part of speech: "  # begins a note, for one that TBX-Basic lacks

_XML_SUFFIXES = ".tbx", ".lift", ".xml"
_STATUSES = {  # how a status begins, in lower case and without spaces
    PREFERRED: ("preferred",),
    ADMITTED: ("admitted", "accept"),
    FORBIDDEN: (
        *("forbidden", "deprecated", "superseded", "obsolete", "notrecommended"),
        *("donotuse", "banned", "prohibited", "reject"),
    ),
}
_HEADERS = {  # other names of a table's columns, in lower case and without spaces
    **{side + word: side for side in ("source", "target") for word in ("term", "string", "text")},
    **dict.fromkeys(("pos", "partofspeech"), PART_OF_SPEECH),
    **dict.fromkeys(("notes", "comment", "comments"), NOTE),
    "description": DEFINITION,
    "decision": "status",
}
_STATUS_TYPES = "administrativestatus", "normativeauthorization", "usagestatus", "status"
_OUR_REMARK = re.compile(r"^(Accepted\.|Not reviewed\. Score [\d.-]+) Count in the text: \d+\. ?")
_BOUND_MORPH = re.compile(r"fix|clitic")


@dataclass(frozen=True)
class LiftIds:
    """What FLEx knows an entry and its sense by."""

    vernacular: str  # the language of the entry
    entry: str
    sense: str = ""
    lexeme: str = ""  # only where the headword is a citation form


@dataclass(frozen=True)
class TermPair:
    """A term and one translation. A status is PREFERRED, ADMITTED, FORBIDDEN or empty."""

    languages: Pair  # empty strings if the file doesn't name them
    source: str
    target: str  # empty for an entry of a LIFT file that has no gloss
    source_status: str = ""
    target_status: str = ""
    definition: str = ""
    part_of_speech: str = ""
    note: str = ""
    lift: LiftIds | None = None
    concept: str = ""  # shared by the pairs of one TBX entry


def read_glossary(source: Source, codes: Sequence[str]) -> list[TermPair] | None:
    """The pairs of a TBX or LIFT file, or of a table with a header. None for any other file.

    A table's header has two of the `codes` or their languages' names, or `source` and `target`. A
    first line with one of them beside another language is a header too, so that the table can be
    refused.
    """
    if source.suffix in TABLES:
        return _read_table(source, codes)
    if source.suffix not in _XML_SUFFIXES:
        return None
    pairs: list[TermPair] = []
    for element, *_ in read_elements(source, ("termEntry", "conceptEntry", "lift/entry")):
        pairs += _lift_pairs(element) if element.tag == "entry" else _tbx_pairs(element)
    return pairs


def _read_table(source: Source, codes: Sequence[str]) -> list[TermPair] | None:
    for _, rows in read_sheets(source):
        for line, header in header_candidates(rows):
            names = [_column_name(cell, codes) for cell in header]
            labels = [name for name in names if matching_codes(name, codes)]
            if len(labels) == line == 1 and not {"source", "target"} <= set(names):
                labels = [n for n in names if names_language(n) and len(base_code(n)) == 2][:2]
            is_labelled = len(set(labels)) == len(labels) == 2
            wanted = labels if is_labelled else ["source", "target"]
            if not set(wanted) <= set(names):
                continue
            languages = (labels[0], labels[1]) if is_labelled else ("", "")
            columns, pairs = list(map(names.index, wanted)), []
            for number, cells in rows:
                word, other = map(unguard_formula, words_in(source, number, cells, columns))
                row = dict(zip(names, map(unguard_formula, map(str.strip, cells)), strict=False))
                status = _status(row.get("status", ""))
                definition, part, note = (
                    row.get(x, "") for x in (DEFINITION, PART_OF_SPEECH, NOTE)
                )
                if word and other:
                    pairs.append(
                        TermPair(languages, word, other, "", status, definition, part, note)
                    )
            return pairs
    return None


def _column_name(cell: str, codes: Sequence[str]) -> str:
    code = "" if matching_codes(cell, codes) else code_of_name(cell)
    return _HEADERS.get(_letters(cell)) or code or cell.lower()


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _status(text: str) -> str:
    letters = _letters(text)
    return next((status for status, starts in _STATUSES.items() if letters.startswith(starts)), "")


def _text(element: Element | None) -> str:
    return "" if element is None else clean("".join(element.itertext()))


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _tbx_pairs(concept: Element) -> Iterator[TermPair]:
    """Each term of a concept, with each of its terms in a later language."""
    terms = [
        [
            (section.get("xml:lang") or section.get("lang", ""), section, group)
            for group in section
            if _text(group.find(".//term"))
        ]
        for section in concept
        if section.tag in ("langSet", "langSec")
    ]
    name = " = ".join(_text(section[0][2].find(".//term")) for section in terms if section)
    for sources, targets in combinations(terms, 2):
        for (first, first_section, one), (second, second_section, other) in product(
            sources, targets
        ):
            elements = concept, first_section, second_section, one, other
            levels = [_tbx_fields(element) for element in elements]
            source, target = (_text(group.find(".//term")) for group in (one, other))
            source_status, target_status = (
                _first(_status(text) for kind, text in fields if kind in _STATUS_TYPES)
                for fields in levels[-2:]
            )
            fields = [field for level in levels for field in level]
            notes = [_OUR_REMARK.sub("", text) for kind, text in fields if kind == NOTE]
            others = [text for text in notes if text.startswith(OTHER_PART_OF_SPEECH)]
            parts = [text.removeprefix(OTHER_PART_OF_SPEECH) for text in others]
            parts += [text for kind, text in fields if kind == "partofspeech"]
            yield TermPair(
                (first, second),
                source,
                target,
                source_status,
                target_status,
                definition=_first(text for kind, text in fields if kind == DEFINITION),
                part_of_speech=_first(parts),
                note="\n".join(dict.fromkeys(n for n in notes if n and n not in others)),
                concept=name,
            )


def _tbx_fields(level: Element) -> list[Pair]:
    """The data categories of a concept, language or term itself, each with its text.

    A category is an attribute in the DCA style, and a tag in the DCT style.
    """
    fields = []
    for child in level:
        if child.tag in ("descripGrp", "termGrp", "termNoteGrp"):
            fields += _tbx_fields(child)
        elif child.tag not in ("langSet", "langSec", "tig", "ntig", "termSec"):
            kind = child.get("type", child.tag).lower()
            fields.append((NOTE if kind == "usagenote" else kind, _lines(child)))
    return fields


def _lines(element: Element) -> str:
    return "\n".join(map(clean, "".join(element.itertext()).strip().splitlines()))


def _lift_forms(element: Element, path: str) -> Mapping[str, str]:
    """By language, in the file's order."""
    forms = ((form.get("lang", ""), form.find("text")) for form in element.iterfind(path))
    return {language: _lines(text) for language, text in forms if text is not None and _text(text)}


def _lift_pairs(entry: Element) -> Iterator[TermPair]:
    """A headword with each gloss. Affixes and deleted entries give none."""
    lexemes = _lift_forms(entry, "lexical-unit/form")
    morph_types = (trait.get("value", "") for trait in entry.iterfind("trait[@name='morph-type']"))
    if not lexemes or entry.get("dateDeleted") or _BOUND_MORPH.search(_first(morph_types)):
        return
    vernacular, lexeme = next(iter(lexemes.items()))
    headword = _lift_forms(entry, "citation/form").get(vernacular, lexeme)
    guid, lexeme = entry.get("guid", ""), "" if lexeme == headword else lexeme
    if entry.find(".//gloss") is None and guid:
        yield TermPair((vernacular, ""), headword, "", lift=LiftIds(vernacular, guid, "", lexeme))
    for sense in entry.iterfind("sense"):
        definitions = _lift_forms(sense, "definition/form")
        part_of_speech = _first(info.get("value", "") for info in sense.findall("grammatical-info"))
        notes = [
            _lift_forms(note, "form") for note in sense.findall("note") if not note.get("type")
        ]
        for gloss in sense.iterfind("gloss"):
            language = gloss.get("lang", "")
            texts = (note.get(language) or _first(note.values()) for note in notes)
            for word in filter(None, map(str.strip, _text(gloss.find("text")).split(";"))):
                yield TermPair(
                    (vernacular, language),
                    headword,
                    word,
                    definition=definitions.get(language, ""),
                    part_of_speech=part_of_speech,
                    note=_OUR_REMARK.sub("", "\n".join(texts)),
                    lift=LiftIds(vernacular, guid, sense.get("id", ""), lexeme) if guid else None,
                )
