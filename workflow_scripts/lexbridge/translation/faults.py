"""What can be seen to be wrong with a sentence's translation, and mending it without a model."""

import regex

from lexbridge.corpus.text import SYLLABLE_SIGN
from lexbridge.lexicon.findings import NUMBER, OMITTED, PLACEHOLDER
from lexbridge.lexicon.literals import changed_numbers
from lexbridge.translation.layout import MARK, Sentence

LOOP, UNTRANSLATED, UNKNOWN_WORD, TAG_PLACE = "loop", "untranslated", "unknown", "tag"

_REPEAT = regex.compile(r"(?=\W{0,3}\w)(\S.{0,80}?)(?:\W{0,2}\1){2,}", regex.IGNORECASE)
_REPEATED_SYMBOL = regex.compile(r"([^\w\s])\1{11,}")
# A placeholder that is filled in by its position: %s and {}, but not %1$s.
_IN_TURN = regex.compile(r"%(?!\d+\$|\(|L?\d\b|[A-Z_]{4})[^%\s]|\{(?:[:!][^{}]*)?\}")
_STARRED = regex.compile(r"(?<![\w*])\*[^\s*]+\*")  # emphasis, or the name of an argument
_ACCENTED_NAME = regex.compile(r"\b(?=[A-Z][a-z]*[^\W\p{ASCII}])\p{Latin}{3,}\b")
_QUOTE = regex.compile('["«»“”„「」]')
_INNER_STOP = regex.compile(r"\w\w[.!?;]\s+\S|[。！？；].")
_PLAIN_WORD = regex.compile(r"(?<!\S)(?!\p{Lu})[\p{L}\p{M}]{2,}")
_SHORTEST_LOOP = 10  # letters
_SHORTEST_JUDGED = 20  # letters of a sentence whose length says something of its translation's
_LEAST_RATIO, _MOST_RATIO = 0.55, 2.5  # of the lengths
_LEAST_RATIO_IF_JOINED = 0.85  # where a translation has fewer sentences
_LEAST_RATIO_IF_SHORT = 0.2
_FEWEST_COPIED = 3  # plain words


def size(text: str) -> int:
    """In letters, of which a sign for a syllable is worth about three."""
    return sum(map(str.isalnum, text)) + 2 * len(SYLLABLE_SIGN.findall(text))


def find_faults(sentence: Sentence, translation: str) -> list[str]:
    source = sentence.text
    faults = [PLACEHOLDER for mark in sentence.pieces if translation.count(mark) != 1]
    if not faults and _in_turn(sentence, translation) != _in_turn(sentence, source):
        faults.append(PLACEHOLDER)
    if lost_stars(source, translation):
        faults.append(PLACEHOLDER)
    faults += [NUMBER] * max(map(len, changed_numbers(source, translation)))
    source_size, target_size = size(source), size(translation)
    is_joined = len(_INNER_STOP.findall(translation)) < len(_INNER_STOP.findall(source))
    least_ratio = _LEAST_RATIO_IF_JOINED if is_joined else _LEAST_RATIO
    is_short = source_size >= _SHORTEST_JUDGED and target_size < least_ratio * source_size
    if is_short or target_size <= _LEAST_RATIO_IF_SHORT * source_size:
        faults.append(OMITTED)
    is_long = target_size > _MOST_RATIO * source_size + _SHORTEST_JUDGED
    if is_long or (_loops(translation) and not _loops(source)):
        faults.append(LOOP)
    return faults


def is_untranslated(source: str, translation: str) -> bool:
    words = _PLAIN_WORD.findall(source)
    return len(words) >= _FEWEST_COPIED and set(words) <= set(_PLAIN_WORD.findall(translation))


def lost_stars(source: str, translation: str) -> list[str]:
    starred = _STARRED.findall(source)
    if len(_STARRED.findall(translation)) >= len(starred):
        return []
    return [word for word in starred if word not in translation]


def with_digits(source: str, translation: str) -> str:
    """A number with wrong digits gets the right ones, and keeps its language's separators."""
    lost, new = changed_numbers(source, translation)
    if len(lost) == len(new) == 1 and translation.count(new[0]) == 1:
        runs = [regex.findall(r"\d+", number) for number in lost + new]
        if len(runs[0]) > 1 and [*map(len, runs[0])] == [*map(len, runs[1])]:
            return translation.replace(new[0], regex.sub(r"\d+", lambda _: runs[0].pop(0), new[0]))
    return translation


def with_accents(source: str, translation: str) -> str:
    """A name keeps a rare letter that the model takes for another: São is not Séo."""
    for name in _ACCENTED_NAME.findall(source):
        pattern = regex.sub(r"[^a-zA-Z]", r"[^\\W\\p{ASCII}]", name)
        if name not in translation:
            translation = regex.sub(rf"\b{pattern}\b", name, translation, count=1)
    return translation


def with_quotes(source: str, translation: str) -> str:
    """A model drops the mark that opens or closes a quotation of several sentences."""
    if len(_QUOTE.findall(source)) != 1 or _QUOTE.search(translation):
        return translation
    first, last = (end if _QUOTE.match(end) else "" for end in (source[0], source[-1]))
    return first + translation + last


def without_loops(translation: str) -> str:
    text = _REPEATED_SYMBOL.sub(r"\1", translation)
    return _REPEAT.sub(lambda run: run[1] if size(run[0]) >= _SHORTEST_LOOP else run[0], text)


def put_in_turn(sentence: Sentence, translation: str) -> str:
    """Placeholders that a program fills in one after the other get their order back."""
    marks = _in_turn(sentence, sentence.text)
    return translation.translate(
        dict(zip(map(ord, _in_turn(sentence, translation)), marks, strict=True))
    )


def _in_turn(sentence: Sentence, text: str) -> list[str]:
    return [
        mark
        for mark in MARK.findall(text)
        if _IN_TURN.search(sentence.pieces[mark].replace("%%", ""))
    ]


def _loops(text: str) -> bool:
    return without_loops(text) != text
