"""Bilingual dictionaries: read from lists of word pairs, and written as TBX, LIFT or CSV."""

import csv
import re
import uuid
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexbridge import __version__
from lexbridge.atomic import replacing, write_lines
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.text import normalise
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source, clean
from lexbridge.formats.tables import guard_formula, read_word_list
from lexbridge.formats.xml import escaped

Dictionary = dict[str, list[str]]


_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*", re.IGNORECASE)


def read_dictionary(
    path: Path,
    lowercase: Sequence[bool] = (True, True),
    encoding: str | None = None,
    languages: Sequence[str] | None = None,
) -> Dictionary:
    """Map each source entry to its translations. `lowercase` is for the source and the target.

    With the two `languages`, words are spelt and lower-cased as their tokenizers do it.

    Columns after the second are ignored. An entry of several words is kept whole, so no vocabulary
    covers it.
    """
    dictionary: Dictionary = {}
    for number, cells in read_word_list(Source(path, encoding=encoding)):
        if len(cells) < 2:
            raise LexbridgeError(
                f"{path}, line {number}: expected a word and its translation, but found "
                f"{' '.join(cells)[:60]!r}. Give one pair a line, with a tab between the two."
            )
        sides = zip(cells[:2], languages or (None, None), lowercase, strict=True)
        source, target = (_spelt(*side) for side in sides)
        if source and target and target not in dictionary.setdefault(source, []):
            dictionary[source].append(target)
    if not dictionary:
        raise LexbridgeError(f"{path} holds no word pairs.")
    return dictionary


def covered(
    dictionary: Mapping[str, Sequence[str]], source: Container[str], target: Container[str]
) -> Dictionary:
    """The entries whose word is in `source`, with their translations in `target`, if any."""
    known = {
        word: [translation for translation in translations if translation in target]
        for word, translations in dictionary.items()
        if word in source
    }
    return {word: translations for word, translations in known.items() if translations}


def _spelt(cell: str, language: str | None, lowercase: bool) -> str:
    if language is None:
        return clean(cell).lower() if lowercase else clean(cell)
    return normalise(cell, language, lowercase=lowercase)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A translation of a word, term or headword."""

    word: str
    score: float
    together: int  # how often the text shows it
    example: Pair | None = None
    ref: str | None = None  # of the example
    accepted: bool = False
    note: str = ""  # the reviewer's
    forms: list[str] = field(default_factory=list)  # of a term's translation, the commonest first

    @property
    def guess(self) -> bool:
        return not self.together and not self.accepted


@dataclass(frozen=True, slots=True)
class Listing:
    """A word, term or headword, with its translations."""

    text: str
    translations: list[Candidate]  # best first
    forms: list[str] = field(default_factory=list)  # of a headword or term, the commonest first
    termhood: float | None = None  # the probability that it is a term; None for other entries


def write_tbx(path: Path, languages: Pair, listings: Sequence[Listing]) -> None:
    """TBX v3 (ISO 30042:2019), in the TBX-Basic dialect and the DCA style."""
    source, target = map(language_tag, languages)

    def context(sense: Candidate, side: int) -> str:
        if not sense.example:
            return ""
        origin = f'<admin type="source">{escaped(sense.ref)}</admin>' if sense.ref else ""
        sentence = f'<descrip type="context">{escaped(sense.example[side])}</descrip>'
        return f"<descripGrp>{sentence}{origin}</descripGrp>" if origin else sentence

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield '<tbx xmlns="urn:iso:std:iso:30042:ed-2" type="TBX-Basic" style="dca" xml:lang="en">'
        yield "<tbxHeader><fileDesc><sourceDesc>"
        yield f"<p>Learnt from a parallel text by lexbridge {__version__}.</p>"
        yield "</sourceDesc></fileDesc></tbxHeader>"
        yield "<text><body>"
        for number, listing in enumerate(listings, 1):
            headword, senses = listing.text, listing.translations
            yield f'<conceptEntry id="c{number}">'
            yield f'  <langSec xml:lang="{source}">'
            yield f"    <termSec><term>{escaped(headword)}</term>{context(senses[0], 0)}</termSec>"
            yield "  </langSec>"
            yield f'  <langSec xml:lang="{target}">'
            for sense in senses:
                status = '<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>'
                yield (
                    f"    <termSec><term>{escaped(sense.word)}</term>"
                    f"{status if sense.accepted else ''}{context(sense, 1)}"
                    f"<note>{escaped(_remarks(sense))}</note></termSec>"
                )
            yield "  </langSec>"
            yield "</conceptEntry>"
        yield "</body></text>"
        yield "</tbx>"

    write_lines(path, lines())


def write_lift(path: Path, languages: Pair, listings: Sequence[Listing]) -> None:
    """An entry's identifier follows from its words, so that FLEx merges a second import."""
    source, target = map(language_tag, languages)

    def form(language: str, text: str, tag: str = "form") -> str:
        return f'<{tag} lang="{language}"><text>{escaped(text)}</text></{tag}>'

    def identifier(*words: str) -> uuid.UUID:
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii(("lexbridge", source, *words)))

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield f'<lift version="0.13" producer="lexbridge {__version__}">'
        for listing in listings:
            headword, senses = listing.text, listing.translations
            guid = identifier(headword)
            yield f'<entry id="{escaped(headword)}_{guid}" guid="{guid}">'
            yield f"  <lexical-unit>{form(source, headword)}</lexical-unit>"
            if " " in headword:
                yield '  <trait name="morph-type" value="phrase"/>'
            for variant in listing.forms:
                if variant != headword:
                    yield f"  <variant>{form(source, variant)}</variant>"
            for sense in senses:
                yield f'  <sense id="{identifier(headword, target, sense.word)}">'
                yield f"    {form(target, sense.word, 'gloss')}"
                if sense.example:
                    origin = f' source="{escaped(sense.ref)}"' if sense.ref else ""
                    yield (
                        f"    <example{origin}>{form(source, sense.example[0])}"
                        f"<translation>{form(target, sense.example[1])}</translation></example>"
                    )
                yield f"    <note>{form('en', _remarks(sense))}</note>"
                yield "  </sense>"
            yield "</entry>"
        yield "</lift>"

    write_lines(path, lines())


def write_csv(path: Path, languages: Pair, listings: Sequence[Listing]) -> None:
    """The header is the two language codes, and `note` if any sense has one.

    The byte-order mark tells Excel that it is UTF-8.
    """
    header = [*(code.replace("_", "-") for code in languages), "note"]
    rows = [
        (listing.text, sense.word, sense.note)
        for listing in listings
        for sense in listing.translations
    ]
    columns = 3 if any(note for *_, note in rows) else 2
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header[:columns])
        writer.writerows(map(guard_formula, row[:columns]) for row in rows)


WRITERS: dict[str, Callable[[Path, Pair, Sequence[Listing]], None]] = {
    ".tbx": write_tbx,
    ".lift": write_lift,
    ".csv": write_csv,
}


def language_tag(code: str) -> str:
    """A BCP 47 tag. A name that is none becomes a private one, as FLEx writes them: qaa-x-name."""
    tag = code.replace("_", "-")
    if _LANGUAGE_TAG.fullmatch(tag):
        language, *subtags = tag.lower().split("-")
        usual = {2: str.upper, 4: str.title} if "x" not in subtags else {}
        return "-".join([language, *(usual.get(len(s), str.lower)(s) for s in subtags)])
    return "-".join(["qaa", "x", *re.findall(r"[a-z0-9]{1,8}", tag.lower())])


def _remarks(sense: Candidate) -> str:
    status = "Accepted." if sense.accepted else f"Not reviewed. Score {sense.score:.2f}."
    return f"{status} Count in the text: {sense.together}. {sense.note}".rstrip()
