"""Finding the pieces of a text that a model must not touch, or can't spell."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import regex

from lexbridge.corpus.markup import (
    LONGEST_LABEL,
    Span,
    find_markup,
    remove_keyboard_marks,
    token_spans,
)
from lexbridge.corpus.text import UNSPACED
from lexbridge.formats.sources import clean
from lexbridge.translation.translator import Translator

_CODE = regex.compile(
    r"""(?::[\w:.+-]+:)? (`+) (?!\s) [^\n]{1,200}? (?<!\s) \1 (?!`) _{0,2} (?![^\W_])
      | <(code|kbd|samp|tt|pre|script|style)\b [^<>]*> (?s:.*?) </\2> | <!-- (?s:.*?) -->
      | (?<=^\s*|:\ ) [a-z][\w-]* (?:\ [a-z-][\w-]*){0,3}                    # a command's usage
            \ \[+[-<(] .* [\]>)](?:\.\.\.)? $
      | \{[\w-]+(?:[,|][\w-]+)+\}
      | (?<=(["'])) [a-z][\w-]* (?:\ [\w-]+){0,2} \ --?\w [^"'\n]{0,80} (?=\3)  # a quoted command
      | \b(?:[a-z][a-z+]+://|www\.|mailto:) (?:[^\s<>"()\0\p{Han}\u3000-\u30ff]|\(\w*\))+
            (?<![.,;:!?'\]*\p{Pf}])
      | (?a: (?<![\w.+-]) [\w.+-]*@\w[\w-]*(?:\.[\w-]+)* )                 # an address, or a handle
      | (?<![\w\0%-]|[\])}>]) (?a: --?[A-Za-z][\w-]* | --\[no-\][\w-]+ )   # an option
            (?:=[^\s,;"')\0]+(?<![.:]))?
      | (?a: (?<![\w/<]) (?:~|\.\.?|[A-Z]:|\\)? [/\\] [\w.$-]{2,}             # a path
                (?:[/\\][\w.$*-]*)* (?<!\.)
          | (?<![\w./-])                                                  # a file or an identifier
                (?=[\w./-]*? (?:[A-Za-z\d]_|_[A-Za-z] | \w\w\.[a-z]\w*\b(?!\.\w\.) | \w\(\)))
                [\w./-]*\w (?:\(\))?
          | (?<![\w.]) \.[a-z]{2,}[\w/.-]*(?<!\.) | \b\w+=[\w./-]*\w
          | \b[a-z]+(?:[A-Z][a-z]+){2,}\b | \b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,}\b | \b0x\w+ )
      | <\w[\w\ .|:/-]{0,40}(?<!\ )> | \[\[[\w.]+\]\] | %% | %\w+% | \$\d\b(?![.,]\d)
      | (?<![^\s(\[=]) [-\u2212]\d+(?:[.,]\d+)*                        # a negative number
      | \b\d+(?:\.\d+)?" (?<!"[^"]{0,200}")                             # inches
      | \x1b\[[\d;]*m | ::$                                                # a colour; reST's block
      | (?<![\w{}]\ ?\w*)\#(?=\ [^{}]*\})                                  # ICU's count
      | (?:(?=[\p{So}\p{No}\p{Co}])(?!°)\X)+ | [{}]                        # emoji, ™ and ²""",
    regex.VERBOSE | regex.MULTILINE,
)
_EMPHASIS = regex.compile(
    r"""(?<![\w*]) (?P<opens>\*\*|~~|\*(?=[^*\n]+\ )) (?![\s*]) [^*\n]+? (?<!\s)
            (?P<closes>(?P=opens))
      | (?P<opens>!?\[) [^\[\]\n]+ (?P<closes>\]\([^\s()]+(?:\ "[^"]*")?\))""",
    regex.VERBOSE,
)
_TAG = regex.compile(r"(?:<|&lt;)(?P<closes>/?)(?P<name>[\w:.-]+).*?(?P<empty>/?)(?:>|&gt;)")
_BREAK = regex.compile(  # a line's or a block's end, or the frame of an ICU message
    r"\\[nrt]|(?i:(?:<|&lt;)/?(?:br|hr|li|p|div|h[1-6]|ol|ul|td|th|tr)\b.*)|[^$%#{]*\{|\{.*,|\}|::"
)
_SUFFIX = regex.compile(r"['\u2019]\p{Ll}+$")
_WORD = regex.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+|\X(?:\d+(?:[.,]\d+)*)?")
_OTHER_SCRIPT = regex.compile(r"(?:(?!\p{Latin})\p{L}\p{M}*)+(?: (?:(?!\p{Latin})\p{L}\p{M}*)+)*")
_SENTENCE_START = regex.compile(r"(?<=(?:^|[.!?] |\n) *)")
_ALIKE = "'\u2019\u2018", '"\u201c\u201d\u201e\u00ab\u00bb', "-\u2013\u2014\u2011"
_MOST_UNKNOWN = 0.2  # of the distinct letters of a run, in a script that the model knows


class Role(Enum):
    KEPT = auto()  # the model sees a stand-in for it
    OPENS = auto()
    CLOSES = auto()
    BREAK = auto()  # no sentence runs across it
    KEY = auto()  # a keyboard mark, as in &Save
    UNKNOWN = auto()  # kept, since the model can't spell it


class Piece(NamedTuple):
    start: int
    end: int
    role: Role = Role.KEPT
    name: str = ""  # which the two tags of a pair share


class Alphabet:
    """What a model can spell."""

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self.knows = cache(lambda side, text: translator.spell(side, clean(text)) is not None)
        # A quotation mark or a dash that it lacks is shown as one that it has.
        self._respelling = {
            ord(mark): known
            for marks in _ALIKE
            if (known := next((mark for mark in marks if self.knows(0, mark)), None))
            for mark in marks
            if not self.knows(0, mark)
        }

    def respell(self, sentence: str) -> str:
        first = sentence[:1]
        if not self._translator.reads_words and not self.knows(0, first):
            first = first.lower()
        return (first + sentence[1:]).translate(self._respelling)

    def can_copy(self, word: str) -> bool:
        return self.knows(0, word) and self.knows(1, word)

    def can_write(self, words: str) -> bool:
        """In pieces, it can go on from any word, even one with a letter that it lacks."""
        return not self._translator.reads_words or all(self.knows(1, one) for one in words.split())

    def unknown_words(self, text: str) -> list[Span]:
        """Those that a model of whole words lacks. Any other model lacks only characters."""
        if not self._translator.reads_words:
            return []
        words = self._translator.words(0, text)
        spans = zip(words, token_spans(text, words), strict=True)
        return [span for word, span in spans if span[0] < span[1] and not self.knows(0, word)]

    def unspellable(self, text: str) -> Iterator[Span]:
        """Not the plain words that a model of whole words lacks, which are too many to copy."""
        text = text.translate(self._respelling)
        if self._translator.reads_words:
            for start, end in self.unknown_words(text):
                word = text[start:end]
                is_name = word[0].isupper() and not self.knows(0, word.lower())
                if is_name or not regex.fullmatch(r"[\p{L}\p{M}'.-]+", word):
                    yield start, end
            return
        for run in _OTHER_SCRIPT.finditer(text):
            letters = set(run[0]) - {" "}
            unknown = sum(not self.knows(0, letter) for letter in letters)
            if unknown > _MOST_UNKNOWN * len(letters) and not self.knows(0, run[0]):
                yield run.span()
        for word in _WORD.finditer(text):
            is_first = _SENTENCE_START.match(text, word.start())
            if is_first and word[0].istitle() and self.knows(0, word[0].lower()):
                continue
            sides = (0, 1) if regex.match(r"\p{S}", word[0]) else (0,)
            for side in sides:
                if not all(self.knows(side, c) for c in word[0]) and not self.knows(side, word[0]):
                    yield word.span()


def find_pieces(
    text: str, codes: Sequence[Piece], language: str, alphabet: Alphabet
) -> list[Piece]:
    """With the file format's own `codes`; in order, and apart."""
    rest = _blanked(text, codes, "\0")
    found = [*codes, *_markup(rest, language)]
    if key := _key(_blanked(text, found, " ")):
        found.append(key)
        rest = _blanked(rest, [key], " ")
    for number, match in enumerate(_EMPHASIS.finditer(rest)):
        for group, role in (("opens", Role.OPENS), ("closes", Role.CLOSES)):
            found.append(Piece(match.start(group), match.end(group), role, f"*{number}"))
    found += [_kept(rest, *match.span()) for match in _CODE.finditer(rest)]
    plain = _blanked(text, found, " ")
    found += [Piece(*span, Role.UNKNOWN) for span in alphabet.unspellable(plain)]
    pieces: list[Piece] = []
    for piece in sorted(found, key=lambda piece: (piece.start, -piece.end)):
        if not pieces or piece.start >= pieces[-1].end:
            pieces.append(piece)
        elif piece.end > pieces[-1].end:
            pieces[-1] = Piece(pieces[-1].start, piece.end)
    return pieces


def _markup(text: str, language: str) -> Iterator[Piece]:
    for start, end, _ in find_markup(text, language):
        if not _TAG.match(text, start, end):
            yield _kept(text, start, start + len(_SUFFIX.sub("", text[start:end])))
            continue
        for tag in _TAG.finditer(text, start, end):
            if tag["empty"] or _BREAK.fullmatch(tag[0]):
                yield _kept(text, *tag.span())
            else:
                role = Role.CLOSES if tag["closes"] else Role.OPENS
                yield Piece(tag.start(), tag.end(), role, tag["name"])


def _kept(text: str, start: int, end: int) -> Piece:
    return Piece(start, end, Role.BREAK if _BREAK.fullmatch(text, start, end) else Role.KEPT)


def _key(text: str) -> Piece | None:
    """The one keyboard mark of a label."""
    plain = remove_keyboard_marks(text, ())
    if len(plain) != len(text) - 1 or len(text.split()) > LONGEST_LABEL or not plain[0].isupper():
        return None
    place = next(place for place, character in enumerate(plain) if character != text[place])
    return Piece(place, place + 1, Role.KEY)


def _blanked(text: str, pieces: Sequence[Piece], blank: str) -> str:
    characters = list(text)
    for start, end, *_ in pieces:
        characters[start:end] = blank * (end - start)
    return "".join(characters)
