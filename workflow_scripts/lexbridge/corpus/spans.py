"""Where a sentence's tokens stand in its raw text."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import regex

from lexbridge.corpus.markup import KEYBOARD_MARKS, find_markup
from lexbridge.corpus.text import APOSTROPHES, UNSPACED

Span = tuple[int, int]  # a start and an end, in code points

_PART = regex.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+|\S")


def token_spans(sentence: str, tokens: Sequence[str], language: str = "") -> list[Span]:
    """A span for each token, whichever tokenizer made it.

    The words that UDPipe makes of a contraction each get the whole contraction. A token that has
    no place in the sentence gets an empty span.
    """
    lowered = sentence.lower().replace("\u2019", "'")
    if len(lowered) == len(sentence) and (spans := _exact_spans(lowered, tokens)):
        return spans
    wanted = ["".join(map(_folded, token)) for token in tokens]
    markup = list(find_markup(sentence, language))
    readings = [_fold(sentence, markup)]
    if markup:  # some tokenizers keep it
        readings.append(_fold(sentence, []))
    for text, origins in readings:
        if spans := _spans_past_marks(text, wanted):
            return _raw_spans(spans, origins)
    text, origins = readings[0]
    return _raw_spans(_closest_spans(text, wanted), origins)


def _raw_spans(spans: Iterable[Span], origins: Sequence[Span]) -> list[Span]:
    """From spans of the folded text to spans of the sentence."""
    ends = [0, *(end for _, end in origins)]
    return [(origins[start][0] if start < end else ends[end], ends[end]) for start, end in spans]


def _exact_spans(text: str, tokens: Sequence[str]) -> list[Span] | None:
    """The spans, if the text is just the tokens with at most a space before each."""
    spans, end = [], 0
    for token in tokens:
        start = text.find(token, end, end + len(token) + 1)
        if start != end and (start < 0 or text[end] != " "):
            return None
        end = start + len(token)
        spans.append((start, end))
    return None if text[end:].strip() else spans


@cache
def _folded(character: str) -> str:
    """What is left of a character without the differences that tokenizers remove."""
    if character in APOSTROPHES:
        return "'"
    if character.isspace() or character == "\u200b":
        return " "
    parts = unicodedata.normalize("NFKD", character).casefold().replace("\u0131", "i")
    kept = (part for part in parts if unicodedata.category(part) not in ("Mn", "Cf", "Cc", "Zs"))
    return "".join(kept).replace("\u0640", "")


def _fold(sentence: str, markup: Iterable[tuple[int, int, str]]) -> tuple[str, list[Span]]:
    """The folded sentence without `markup`, and where each of its characters comes from."""
    sources = [(place, place + 1, character) for place, character in enumerate(sentence)]
    for start, end, text in reversed(list(markup)):
        sources[start:end] = [(start, end, character) for character in text]
    characters: list[str] = []
    origins: list[Span] = []
    for start, end, character in sources:
        folded = _folded(character)
        characters += folded
        origins += [(start, end)] * len(folded)
        if not folded and origins and unicodedata.category(character) == "Mn":
            origins[-1] = (origins[-1][0], end)  # an accent belongs to its letter
    return "".join(characters), origins


def _spans_past_marks(text: str, tokens: Sequence[str]) -> list[Span] | None:
    """Match character by character, passing over spaces and keyboard marks."""
    spans, place = [], 0
    for token in tokens:
        start = None
        for character in token:
            while place < len(text) and text[place] != character:
                if text[place] != " " and text[place] not in KEYBOARD_MARKS:
                    return None
                place += 1
            if place == len(text):
                return None
            start = place if start is None else start
            place += 1
        spans.append((place if start is None else start, place))
    return None if text[place:].strip() else spans


def _closest_spans(text: str, tokens: Sequence[str]) -> list[Span]:
    """Pair the words that are equal, and give the tokens between them all the text between."""
    from rapidfuzz.distance import Indel

    found = list(_PART.finditer(text))
    parts = [(number, part) for number, token in enumerate(tokens) for part in _PART.findall(token)]
    blocks = Indel.editops([word[0] for word in found], [part for _, part in parts])
    places: list[Span] = []
    done = 0
    for block in blocks.as_matching_blocks():
        between = found[done : block.a]
        last = places[-1][1] if places else 0
        gap = (between[0].start(), between[-1].end()) if between else (last, last)
        places += [gap] * (block.b - len(places))
        done = block.a + block.size
        places += [word.span() for word in found[block.a : done]]
    spans: dict[int, Span] = {}
    for (number, _), (start, end) in zip(parts, places, strict=True):
        spans[number] = (spans.get(number, (start, end))[0], end)
    for number in range(len(tokens)):
        last = spans[number - 1][1] if number else 0
        spans.setdefault(number, (last, last))
    return [spans[number] for number in range(len(tokens))]
