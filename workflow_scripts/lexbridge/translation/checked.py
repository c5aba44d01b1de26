"""Translating a user's segments so that nothing is lost, and saying where that failed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from lexbridge import progress
from lexbridge.errors import LexbridgeError
from lexbridge.formats.drafts import InlineCode
from lexbridge.translation.direction import TAG
from lexbridge.translation.drafting import Drafter
from lexbridge.translation.glossary import Glossary
from lexbridge.translation.layout import CODE, Layout
from lexbridge.translation.protection import Alphabet, Piece, Role, find_pieces
from lexbridge.translation.translator import Translator

_SEGMENTS_AT_ONCE = 512
_SEGMENTS_A_STEP = 150  # of a progress bar
_MOST_ROUNDS = 8


@dataclass(frozen=True)
class Segment:
    """A text whose file format knows its inline codes. Placeholders between them are found."""

    text: str
    codes: tuple[InlineCode, ...] = ()  # in the order of the text


@dataclass(frozen=True)
class Translation:
    text: str
    confidence: float  # from 0 to 1; that of the least sure sentence
    failed: tuple[str, ...] = ()  # names of the failed checks


def translate_checked(
    translator: Translator,
    segments: Iterable[str | Segment],
    glossary: Glossary | None = None,
    *,
    eager: bool = False,
) -> Iterator[Translation]:
    """One translation for each segment. With `eager`, each comes before the next is read."""
    language = translator.languages[0] if translator.languages else ""
    glossary = glossary or Glossary([])
    alphabet, numbered = Alphabet(translator), enumerate(segments, 1)
    while group := list(islice(numbered, 1 if eager else _SEGMENTS_AT_ONCE)):
        layouts, drafters = [], []
        for number, segment in group:
            tag, text, codes = _parts(number, segment)
            layouts.append(layout := Layout(text, find_pieces(text, codes, language, alphabet)))
            sentences = layout.sentences(language)
            drafters.append(
                [Drafter(one, translator, alphabet, glossary, tag) for one in sentences]
            )
        _search(translator, [drafter for own in drafters for drafter in own])
        for layout, own in zip(layouts, drafters, strict=True):
            results = [drafter.finish() for drafter in own]
            yield Translation(
                layout.join([result.text for result in results]),
                min((result.confidence for result in results), default=1.0),
                tuple(dict.fromkeys(fault for result in results for fault in result.faults)),
            )


def translate_all(
    translator: Translator, segments: Sequence[str | Segment], glossary: Glossary | None = None
) -> list[Translation]:
    """As `translate_checked`, with a progress bar."""
    translations: list[Translation] = []
    starts = range(0, len(segments), _SEGMENTS_A_STEP)
    with progress.bar(len(starts)) as advance:
        for start in starts:
            group = segments[start : start + _SEGMENTS_A_STEP]
            translations += translate_checked(translator, group, glossary)
            advance()
    return translations


def _search(translator: Translator, drafters: Sequence[Drafter]) -> None:
    """Each round tries again, in one batch, the sentences that still fail a check."""
    for _ in range(_MOST_ROUNDS):
        tries = [(drafter, plan) for drafter in drafters for plan in drafter.next_plans()]
        found = translator.search([drafter.query(plan) for drafter, plan in tries])
        for (drafter, plan), hypotheses in zip(tries, found, strict=True):
            drafter.take(plan, hypotheses)
        drafters = list(dict.fromkeys(drafter for drafter, _ in tries))


def _parts(number: int, segment: object) -> tuple[str, str, list[Piece]]:
    """A line's own tag for its target language, if it has one; its text; and its codes."""
    if isinstance(segment, str):
        tag = found[0] if (found := TAG.match(segment)) else ""
        return tag, segment[len(tag) :].lstrip(" ") if tag else segment, []
    if not isinstance(segment, Segment):
        raise LexbridgeError(f"Line {number} is {segment!r:.40}, and not text.")
    codes = []
    for index, (start, end, partner, is_break) in enumerate(segment.codes):
        if is_break or partner is None:
            codes.append(Piece(start, end, Role.BREAK if is_break else Role.KEPT))
        else:
            role = Role.OPENS if index < partner else Role.CLOSES
            codes.append(Piece(start, end, role, f"{CODE}{min(index, partner)}"))
    return "", segment.text, codes
