"""Writing a glossary: a TBX termbase of either edition, a LIFT lexicon, or a CSV table."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexbridge import __version__
from lexbridge.atomic import replacing, write_lines
from lexbridge.corpus.codes import Pair, language_tag
from lexbridge.formats.dictionary import Candidate, Listing
from lexbridge.formats.glossary import (
    DEFINITION,
    FORBIDDEN,
    NOTE,
    OTHER_PART_OF_SPEECH,
    PART_OF_SPEECH,
    PREFERRED,
)
from lexbridge.formats.tables import guard_formula
from lexbridge.formats.xml import DECLARATION, escaped

# By edition: the root, its attributes, the header, a concept, a language, and a term with its data.
_TBX_TAGS = {
    2008: ("martif", 'type="TBX"', "martifHeader", "termEntry", "langSet", "tig"),
    3: (
        "tbx",
        'xmlns="urn:iso:std:iso:30042:ed-2" type="TBX-Basic" style="dca"',
        "tbxHeader",
        "conceptEntry",
        "langSec",
        "termSec",
    ),
}
_TBX_STATUSES = {PREFERRED: "preferred", FORBIDDEN: "deprecated", "": "admitted"}
_TBX_PARTS = {  # TBX-Basic's parts of speech, by how they may be typed
    **{
        name.lower(): name
        for name in ("noun", "verb", "adjective", "adverb", "properNoun", "other")
    },
    **{"n": "noun", "v": "verb", "adj": "adjective", "adv": "adverb"},
}


@dataclass(frozen=True)
class Concept:
    """An entry of a termbase."""

    sources: dict[str, str]  # each term with its status, the forbidden ones last
    listing: Listing  # of the first, with the translations of them all


@dataclass
class LiftEntry:
    headword: str
    guid: str
    lexeme: str = ""  # only where the headword is a citation form
    is_ours: bool = True  # False for one of the linguist's, to which only senses are added
    variants: Sequence[str] = ()
    # By id: each sense's glosses, by language.
    senses: dict[str, dict[str, list[Candidate]]] = field(default_factory=dict)
    linguists_senses: set[str] = field(default_factory=set)


def write_tbx(path: Path, languages: Pair, concepts: Sequence[Concept], edition: int) -> None:
    """With TBX-Basic's data categories. The editions, of ISO 30042, are 2008 and 3 (2019)."""
    root, attributes, header, entry, section, group = _TBX_TAGS[edition]
    source, target = map(language_tag, languages)

    def lines() -> Iterator[str]:
        yield DECLARATION
        yield f'<{root} {attributes} xml:lang="{source}">'
        yield f"<{header}><fileDesc><sourceDesc>"
        yield f"<p>Learnt from a parallel text by lexbridge {__version__}.</p>"
        yield f"</sourceDesc></fileDesc></{header}>"
        yield "<text><body>"
        for number, concept in enumerate(concepts, 1):
            yield f'<{entry} id="c{number}">'
            if definition := concept.listing.definition:
                yield f"  {_typed('descrip', DEFINITION, definition)}"
            for language, terms in zip((source, target), _tbx_terms(concept), strict=True):
                yield f'  <{section} xml:lang="{language}">'
                yield from (f"    <{group}>{term}</{group}>" for term in terms)
                yield f"  </{section}>"
            yield f"</{entry}>"
        yield "</body></text>"
        yield f"</{root}>"

    write_lines(path, lines())


def _tbx_terms(concept: Concept) -> tuple[list[str], list[str]]:
    """The elements of each source term, and of each target term."""
    listing = concept.listing
    sources = [
        _tbx_term(text, status or None, "" if status == FORBIDDEN else listing.part_of_speech)
        for text, status in concept.sources.items()
    ]
    sources[0] += _tbx_context(listing.translations[0], 0)
    targets = []
    for found in listing.translations:
        term = _tbx_term(found.word, found.status if found.reviewed else None, found.part_of_speech)
        remark = f"Not reviewed. Score {found.score:.2f}. Count in the text: {found.together}."
        notes = [found.note, "" if found.reviewed else remark]
        targets.append(term + _tbx_context(found, 1) + "".join(map(_tbx_note, notes)))
    return sources, targets


def _tbx_term(text: str, status: str | None, part_of_speech: str) -> str:
    """An unreviewed term has no status."""
    elements = [f"<term>{escaped(text)}</term>"]
    if status is not None:
        value = f"{_TBX_STATUSES[status]}Term-admn-sts"
        elements.append(_typed("termNote", "administrativeStatus", value))
    if part_of_speech:
        listed = _TBX_PARTS.get(re.sub(r"\W", "", part_of_speech.lower()))
        elements.append(_typed("termNote", "partOfSpeech", listed or "other"))
        elements.append("" if listed else _tbx_note(OTHER_PART_OF_SPEECH + part_of_speech))
    return "".join(elements)


def _tbx_context(found: Candidate, side: int) -> str:
    if not found.example:
        return ""
    sentence = _typed("descrip", "context", found.example[side])
    if not found.ref:
        return sentence
    return f"<descripGrp>{sentence}{_typed('admin', 'source', found.ref)}</descripGrp>"


def _tbx_note(text: str) -> str:
    return text and f"<note>{escaped(text)}</note>"


def _typed(tag: str, category: str, text: str) -> str:
    return f'<{tag} type="{category}">{escaped(text)}</{tag}>'


def write_lift(path: Path, vernacular: str, entries: Sequence[LiftEntry]) -> None:
    """LIFT 0.13. It has no scores or counts: FLEx would take a changed one for another sense."""

    def lines() -> Iterator[str]:
        yield DECLARATION
        yield f'<lift version="0.13" producer="lexbridge {__version__}">'
        for entry in entries:
            lexeme, guid = entry.lexeme or entry.headword, escaped(entry.guid)
            yield f'<entry id="{escaped(lexeme)}_{guid}" guid="{guid}">'
            yield f"  <lexical-unit>{_form(vernacular, lexeme)}</lexical-unit>"
            if entry.lexeme:
                yield f"  <citation>{_form(vernacular, entry.headword)}</citation>"
            if entry.is_ours:
                yield f"  {_morph_type(entry.headword)}"
                for variant in entry.variants:
                    yield f"  <variant>{_form(vernacular, variant)}{_morph_type(variant)}</variant>"
            for identifier, glosses in entry.senses.items():
                yield f'  <sense id="{escaped(identifier)}">'
                yield from (f"    {element}" for element in _sense(vernacular, glosses))
                if identifier not in entry.linguists_senses:
                    origin = _form(next(iter(glosses)), "lexbridge")
                    yield f'    <note type="source">{origin}</note>'
                yield "  </sense>"
            yield "</entry>"
        yield "</lift>"

    write_lines(path, lines())


def _sense(vernacular: str, glosses: dict[str, list[Candidate]]) -> Iterator[str]:
    found = [(code, one) for code, candidates in glosses.items() for one in candidates]
    if parts := [one.part_of_speech for _, one in found if one.part_of_speech]:
        yield f'<grammatical-info value="{escaped(parts[0])}"/>'
    for code, candidates in glosses.items():
        yield _form(code, "; ".join(one.word for one in candidates), "gloss")
    for tag in (DEFINITION, NOTE):
        texts = {code: getattr(one, tag) for code, one in reversed(found) if getattr(one, tag)}
        if texts:
            yield f"<{tag}>{''.join(_form(*text) for text in texts.items())}</{tag}>"
    for code, one in found:
        if one.example:
            origin = f' source="{escaped(one.ref)}"' if one.ref else ""
            yield (
                f"<example{origin}>{_form(vernacular, one.example[0])}"
                f"<translation>{_form(code, one.example[1])}</translation></example>"
            )


def _form(code: str, text: str, tag: str = "form") -> str:
    return f'<{tag} lang="{language_tag(code)}"><text>{escaped(text)}</text></{tag}>'


def _morph_type(text: str) -> str:
    return f'<trait name="morph-type" value="{"phrase" if " " in text else "stem"}"/>'


def write_csv(path: Path, languages: Pair, listings: Sequence[Listing]) -> None:
    """The header is the two language codes, and then each further column that any row fills.

    The byte-order mark tells Excel that it is UTF-8.
    """
    header = [*(code.replace("_", "-") for code in languages), NOTE]
    header += ["status", DEFINITION, PART_OF_SPEECH]
    rows = [
        (listing.text, one.word, one.note, one.status, one.definition, one.part_of_speech)
        for listing in listings
        for one in listing.translations
    ]
    columns = [n for n in range(len(header)) if any(row[n] for row in rows)]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header[n] for n in columns)
        writer.writerows([guard_formula(row[n]) for n in columns] for row in rows)
