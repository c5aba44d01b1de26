"""Running text cut into sentences, in any script.

sentencex finds the ends of sentences, and knows the abbreviations of many languages. It never cuts
inside quotation marks or brackets, where a translation may have none. So it is shown a copy without
them, of the same length, and the text itself is cut at the places that it finds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

import langcodes
import regex
import sentencex

from lexbridge.corpus.codes import base_code

_WINDOW = 4000  # characters. Without spaces, sentencex takes quadratic time
_ENCLOSING = regex.compile(r"""[\s"\p{Pi}\p{Pf}\p{Ps}\p{Pe}]|(?<!\w)'|'(?!\w)""")
# Full stops that sentencex lacks: Khmer's, Tibetan's, and Ethiopic's and the danda as often typed.
_OTHER_STOP = regex.compile(
    r"[។៕]|[།༎](?=\s[^།])|(?<=፡)፡|(?<=\p{Ethiopic} ?:):"
    r"|(?<=[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}] ?)\|(?=\s)"
)
# sentencex doesn't cut before a number in Chinese or Japanese.
_DIGIT_AFTER_STOP = regex.compile(r"(?<=[。！？] {0,3})\d")
_CLOSING = regex.compile(
    r"""(?: ["'\p{Pi}\p{Pf}\p{Pe}]++(?!\w)(?<![\p{Pi}](?=\S)) | [\p{Pf}\p{Pe}]
          | \s[»›”)](?![\w¿¡]) | \p{Sentence_Terminal} )*+""",
    regex.VERBOSE,
)
_NO_END = regex.compile(  # matches at a place where the sentence goes on
    r"""(?<=[.!?]["'\p{Pf}\p{Pe}]*) [\x21-\x7e]                    # file.Name, a?b=c
      | (?<=(?<![\w'’°.-])(?:\p{Lu}\.-?){1,3}) (?<!\bI\.) \s\p{Lu}  # an initial
      | (?<=\b\p{Lu}[b-df-hj-np-tv-xz]{1,2}\.) \s                    # a title such as Bw. or St.
      | (?<=(?<!\w)(?:डॉ|प्रो|पं|श्री)\.) \s
      | (?<=[」』）]) (?:と|って|[のをがにはも](?!\p{Hiragana}))     # a particle after a quotation
      | \s*[,;:،、，]""",
    regex.VERBOSE,
)
_LETTER = regex.compile(r"\p{L}")
# Georgian has no capitals in running text, though Unicode counts its letters as small ones.
SMALL_START = regex.compile(r"[^\p{L}\p{N}]{0,9}(?!\p{Georgian})\p{Ll}")
ENDS_SENTENCE = regex.compile(r"""[\p{Sentence_Terminal}…།][\s"'\p{Pi}\p{Pf}\p{Pe}]{0,9}$""")

# Thai ends a sentence with a space, but a clause or a name too. Only long stretches are cut.
_THAI_SPACE = regex.compile(r"(?<=\p{Thai})(?<![ๆฯ๐-๙]) (?=[ก-ฮเ-ไ])(?!และ|หรือ|ซึ่ง|ที่|ว่า|เพื่อ|โดย)")
_SHORTEST_THAI_SENTENCE = 30  # characters


@dataclass(frozen=True)
class Sentence:
    text: str
    ref: str  # leads back to the file, and to the paragraph or cue
    paragraph: int
    seconds: tuple[float, float] | None = None  # when a subtitle appears and goes


def sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, without the white space around it."""
    for start, end in pairwise(chain([0], _ends(text, language), [len(text)])):
        for first, last in pairwise([start, *_thai_ends(text, start, end), end]):
            piece = text[first:last]
            if piece.strip():
                yield last - len(piece.lstrip()), first + len(piece.rstrip())


def _ends(text: str, language: str) -> Iterator[int]:
    """The end of each sentence but the last."""
    end = 0
    letter = _LETTER.search(text)  # the first of the sentence in hand
    has_capitals = text != text.lower()
    for candidate in _candidate_ends(text, language):
        if candidate <= end:
            continue
        end = _CLOSING.match(text, candidate).end()
        if not letter or letter.start() >= end:  # so far only a number, as in a list
            continue
        if _NO_END.match(text, end) or (has_capitals and SMALL_START.match(text, end)):
            continue
        if letter := _LETTER.search(text, end):
            yield end


def _candidate_ends(text: str, language: str) -> Iterator[int]:
    """A long text goes to sentencex in windows. Each begins with the last one's unfinished end."""
    offset = 0
    while offset < len(text):
        window = _masked(text[offset : offset + _WINDOW])
        pieces = sentencex.segment(_shortest_code(language), window)
        end = 0
        for piece in [piece.strip() for piece in pieces if piece.strip()][:-1]:
            if (start := window.find(piece, end)) >= 0:
                end = start + len(piece)
                yield offset + end
        offset += end if end and len(window) == _WINDOW else _WINDOW


def _masked(text: str) -> str:
    text = _OTHER_STOP.sub("。", _ENCLOSING.sub(" ", text))
    text = _DIGIT_AFTER_STOP.sub("X", text)
    return text.encode(errors="replace").decode()  # sentencex refuses half a character


def _thai_ends(text: str, start: int, end: int) -> Iterator[int]:
    for space in _THAI_SPACE.finditer(text, start, end):
        if min(space.start() - start, end - space.end()) >= _SHORTEST_THAI_SENTENCE:
            start = space.start()
            yield start


@cache
def _shortest_code(language: str) -> str:
    """sentencex knows de, but not deu."""
    code = base_code(language)
    return base_code(langcodes.standardize_tag(code)) if langcodes.tag_is_valid(code) else code
