"""A segment taken apart into sentences for a model, and put together again from its translations.

In between, each protected piece is one private character, a mark.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from lexbridge.corpus.markup import Span
from lexbridge.corpus.splitting import sentence_spans
from lexbridge.corpus.text import UNSPACED
from lexbridge.translation.protection import Piece, Role

_FIRST_MARK = 0xF0000
MARK = regex.compile("[\U000f0000-\U0010ffff]")
CODE = "code "  # begins the name of a file format's own pair, which no other pair may cross
_CASELESS = "\u01bb"  # a letter, as which the sentence splitter sees a mark
LETTER = regex.compile(r"\p{L}")
_JOINT = regex.compile(r" ?|[/:=|@.,+-]+|[:,] ")  # between pieces that are taken as one
_EMOJI = regex.compile(r"(?:(?![©®™])(?=\p{Extended_Pictographic}|\p{Regional_Indicator})\X ?)+")
_NEW_START = regex.compile(r" +\p{Lu}")
_BULLET = r"(?:[-*+•#>]+|\d{1,3}[.)]|\S\ -)\ +"
# What no sentence runs across. A line break is none where a long line is merely wrapped.
_GAP = regex.compile(
    rf"""(?<=[^\n]{{40}}[^\s.:!?。]) \ ?\r?\n (?!\s|{_BULLET})
            (?: (?!\p{{Lu}}) | (?<=[^\n]{{60}}\n) ) (*SKIP)(*FAIL)
      | (?:^|\s*[\n\r\t\v\f\x85\u2028\u2029]) \s* (?:{_BULLET})? | \s{{3,}} | \ \ (?=\p{{Lu}})""",
    regex.VERBOSE,
)
_ODD_SPACE = regex.compile(r"\s{2,}|\n")
_FULL_WIDTH_STOP = regex.compile(r"[。！？][」』）”]?$")


@dataclass(frozen=True)
class Tags:
    """Two marks, and the span that they enclose. One that lies in another sentence is empty."""

    opening: str
    closing: str
    span: Span


@dataclass(frozen=True)
class Sentence:
    text: str  # without paired tags and keyboard marks
    tags: tuple[Tags, ...]  # by their openings
    pieces: dict[str, str]  # the text of each mark in `text`
    copied_letters: int  # of the words that are marks since the model can't spell them


class Layout:
    def __init__(self, text: str, pieces: Sequence[Piece]) -> None:
        pieces = _joined(text, _paired(text, pieces))
        marks = [chr(_FIRST_MARK + number) for number in range(len(pieces))]
        self._pieces = dict(zip(marks, pieces, strict=True))
        self._texts = {mark: text[piece.start : piece.end] for mark, piece in self._pieces.items()}
        ends = [0, *(piece.end for piece in pieces)]
        parts = [text[ends[n] : piece.start] + marks[n] for n, piece in enumerate(pieces)]
        self._text = "".join(parts) + text[ends[-1] :]
        self._spans: list[Span] = []

    def sentences(self, language: str) -> list[Sentence]:
        """What lies between them is copied. So are tags that enclose a sentence, or several."""
        shadow = self._shadow(" ")
        contents = {pair: _stripped(shadow, *pair) for pair in self._pairs()}
        gaps = [gap.span() for gap in _GAP.finditer(self._shadow(_CASELESS))]
        return [
            self._sentence(first + start, first + end, contents)
            for (_, first), (last, _) in pairwise([(0, 0), *gaps, (len(shadow), 0)])
            for start, end in sentence_spans(shadow[first:last], language)
        ]

    def join(self, translations: Sequence[str]) -> str:
        """`translations` are those of the `sentences`, with their marks."""
        parts, done = [""], 0
        for (start, end), translation in zip(self._spans, translations, strict=True):
            gap = self._text[done:start]
            if done and gap in ("", " "):  # Chinese and Japanese have no space after a sentence
                gap = "" if _FULL_WIDTH_STOP.search(parts[-1]) else " "
            source = self._text[start:end]
            parts += [gap, self._with_key(source, _spaced_like(source, translation))]
            done = end
        return MARK.sub(
            lambda mark: self._texts.get(mark[0], ""), "".join(parts) + self._text[done:]
        )

    def _role(self, character: str) -> Role | None:
        return self._pieces[character].role if character in self._pieces else None

    def _pairs(self) -> list[Span]:
        """The places of each opening tag and of its closing tag."""
        pairs, opened = [], []
        for mark in MARK.finditer(self._text):
            if self._role(mark[0]) is Role.OPENS:
                opened.append(mark.start())
            elif self._role(mark[0]) is Role.CLOSES:
                pairs.append((opened.pop(), mark.start()))
        return sorted(pairs)

    def _shadow(self, blank: str) -> str:
        """The text as the splitter sees it. What may stay outside a sentence is `blank`."""

        def shown(mark: regex.Match) -> str:
            role = self._role(mark[0])
            if _EMOJI.fullmatch(self._texts[mark[0]]):
                return "\t" if _NEW_START.match(self._text, mark.end()) else blank
            if role is Role.BREAK:
                return "\t"
            return _CASELESS if role in (Role.KEPT, Role.UNKNOWN) else blank

        return MARK.sub(shown, self._text)

    def _sentence(self, first: int, last: int, contents: dict[Span, Span]) -> Sentence:
        """`contents` has the span of the words in each pair of tags."""
        own = {
            pair: (a, b)
            for pair, (a, b) in contents.items()
            if first < a < last or first < b < last
        }
        start = min([first, *(pair[0] for pair, (a, _) in own.items() if a == first)])
        end = max([last, *(pair[1] + 1 for pair, (_, b) in own.items() if b == last)])
        start -= bool(start and self._role(self._text[start - 1]) is Role.KEY)
        self._spans.append((start, end))

        def plain(until: int) -> str:
            hidden = Role.OPENS, Role.CLOSES, Role.KEY
            return "".join(
                c for c in self._text[start : min(until, end)] if self._role(c) not in hidden
            )

        tags = []
        for pair, (a, b) in own.items():
            opening, closing = (self._text[place] * (start <= place < end) for place in pair)
            tags.append(Tags(opening, closing, (len(plain(a)), len(plain(b)))))
        text = plain(end)
        pieces = {mark: self._texts[mark] for mark in MARK.findall(text)}
        copied = "".join(pieces[mark] for mark in pieces if self._role(mark) is Role.UNKNOWN)
        return Sentence(text, tuple(tags), pieces, len(LETTER.findall(copied)))

    def _with_key(self, source: str, translation: str) -> str:
        """A keyboard mark goes before the same letter, or else before the first."""
        for place, mark in enumerate(source):
            if self._role(mark) is Role.KEY:
                same = regex.search(regex.escape(source[place + 1]), translation, regex.IGNORECASE)
                letter = same or LETTER.search(translation)
                start = letter.start() if letter else 0
                return translation[:start] + mark + translation[start:]
        return translation


def _stripped(text: str, start: int, end: int) -> Span:
    inside = text[start:end]
    return end - len(inside.lstrip()), start + len(inside.rstrip())


def _paired(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """Only tags that nest, and enclose words, stay pairs."""
    result: list[Piece] = []
    opened: list[tuple[int, Piece]] = []
    for piece in pieces:
        is_tag = piece.role in (Role.OPENS, Role.CLOSES)
        result.append(piece._replace(role=Role.KEPT) if is_tag else piece)
        if piece.role is Role.OPENS:
            opened.append((len(result) - 1, piece))
        elif piece.role is Role.CLOSES:
            names = [one.name for _, one in opened]
            while names and names[-1] != piece.name and not names[-1].startswith(CODE):
                names.pop()
            if names[-1:] != [piece.name]:
                continue
            number, opening = opened[len(names) - 1]
            del opened[len(names) - 1 :]
            between = (text[one.end : other.start] for one, other in pairwise(result[number:]))
            if any(map(LETTER.search, between)):
                result[number], result[-1] = opening, piece
            else:
                result[number:] = [Piece(opening.start, piece.end)]
    return result


def _joined(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """A model keeps one stand-in more surely than a row of them."""
    result: list[Piece] = []
    for piece in pieces:
        last = result[-1] if result else None
        roles = {piece.role, last.role} if last else set()
        if (
            last
            and roles <= {Role.KEPT, Role.UNKNOWN}
            and _JOINT.fullmatch(text, last.end, piece.start)
        ):
            result[-1] = Piece(last.start, piece.end, piece.role if len(roles) == 1 else Role.KEPT)
        else:
            result.append(piece)
    return result


def _spaced_like(source: str, translation: str) -> str:
    """The source's line breaks and double spaces go about as far into the translation."""
    for odd in _ODD_SPACE.finditer(source):
        wanted = round(odd.start() / len(source) * len(translation))
        spaces = regex.finditer(rf"(?<=\S)(?: (?=\S)|(?={UNSPACED.pattern}))", translation)
        spans = [space.span() for space in spaces] or [(len(translation), len(translation))]
        start, end = min(spans, key=lambda span: abs(span[0] - wanted))
        translation = translation[:start] + odd[0] + translation[end:]
    return translation
