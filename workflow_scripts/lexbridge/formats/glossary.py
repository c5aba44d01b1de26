"""Writing a glossary for other programs: TBX-Basic, LIFT 0.13 or CSV."""

import csv
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lexbridge import __version__
from lexbridge.atomic import replacing, write_lines
from lexbridge.corpus.codes import Pair
from lexbridge.formats.tables import guard_formula
from lexbridge.formats.xml import escaped

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*", re.IGNORECASE)


class Sense(NamedTuple):
    translation: str
    score: float
    together: int  # how often the text shows it
    accepted: bool
    example: Pair | None
    ref: str | None  # of the example
    note: str = ""  # the reviewer's


class Article(NamedTuple):
    headword: str
    senses: Sequence[Sense]  # best first
    variants: Sequence[str] = ()  # the headword's other forms


def write_tbx(path: Path, languages: Pair, articles: Sequence[Article]) -> None:
    """TBX v3 (ISO 30042:2019), in the TBX-Basic dialect and the DCA style."""
    source, target = map(language_tag, languages)

    def context(sense: Sense, side: int) -> str:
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
        for number, (headword, senses, _) in enumerate(articles, 1):
            yield f'<conceptEntry id="c{number}">'
            yield f'  <langSec xml:lang="{source}">'
            yield f"    <termSec><term>{escaped(headword)}</term>{context(senses[0], 0)}</termSec>"
            yield "  </langSec>"
            yield f'  <langSec xml:lang="{target}">'
            for sense in senses:
                status = '<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>'
                yield (
                    f"    <termSec><term>{escaped(sense.translation)}</term>"
                    f"{status if sense.accepted else ''}{context(sense, 1)}"
                    f"<note>{escaped(_remarks(sense))}</note></termSec>"
                )
            yield "  </langSec>"
            yield "</conceptEntry>"
        yield "</body></text>"
        yield "</tbx>"

    write_lines(path, lines())


def write_lift(path: Path, languages: Pair, articles: Sequence[Article]) -> None:
    """An entry's identifier follows from its words, so that FLEx merges a second import."""
    source, target = map(language_tag, languages)

    def form(language: str, text: str, tag: str = "form") -> str:
        return f'<{tag} lang="{language}"><text>{escaped(text)}</text></{tag}>'

    def identifier(*words: str) -> uuid.UUID:
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii(("lexbridge", source, *words)))

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield f'<lift version="0.13" producer="lexbridge {__version__}">'
        for headword, senses, variants in articles:
            guid = identifier(headword)
            yield f'<entry id="{escaped(headword)}_{guid}" guid="{guid}">'
            yield f"  <lexical-unit>{form(source, headword)}</lexical-unit>"
            if " " in headword:
                yield '  <trait name="morph-type" value="phrase"/>'
            for variant in variants:
                yield f"  <variant>{form(source, variant)}</variant>"
            for sense in senses:
                yield f'  <sense id="{identifier(headword, target, sense.translation)}">'
                yield f"    {form(target, sense.translation, 'gloss')}"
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


def write_csv(path: Path, languages: Pair, articles: Sequence[Article]) -> None:
    """The header is the two language codes, and `note` if any sense has one.

    The byte-order mark tells Excel that it is UTF-8.
    """
    header = [*(code.replace("_", "-") for code in languages), "note"]
    rows = [
        (article.headword, sense.translation, sense.note)
        for article in articles
        for sense in article.senses
    ]
    columns = 3 if any(note for *_, note in rows) else 2
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header[:columns])
        writer.writerows(map(guard_formula, row[:columns]) for row in rows)


WRITERS: dict[str, Callable[[Path, Pair, Sequence[Article]], None]] = {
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


def _remarks(sense: Sense) -> str:
    status = "Accepted." if sense.accepted else f"Not reviewed. Score {sense.score:.2f}."
    return f"{status} Count in the text: {sense.together}. {sense.note}".rstrip()
