"""What a raw sentence holds besides its words, and where its tokens stand in it.

Markup is placeholders, tags, keyboard marks and verse numbers.
"""

import html.entities
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

import regex

from lexbridge.corpus.codes import base_code
from lexbridge.corpus.text import APOSTROPHES, UNSPACED

KEYBOARD_MARKS = "_&~"
VERSE_NUMBER = regex.compile(r"\(\d{1,3}:\d{1,3}[a-z]?\)")

_STYLES = "a|b|big|em|font|i|mark|s|small|span|strong|tt|u"  # tags that may stand inside a word
_TAG = rf"""
    (?:<|&lt;) (?:
        /[\w:.-]+                                        # a closing tag
      | [\w:.-]+ \ ?/                                    # an empty one
      | [\w:.-]+ (?:\ +[\w:.-]+ \ ?=\ ? (?:"[^"<>]*" | '[^'<>]*' | [^\s"'<>]+))+ \ ?/?
      | (?i:{_STYLES}|br|hr|li|p|div|h[1-6]|ol|ul|td|tr)
      | (?P<name>[\w:.-]+) (?=.{{0,1000}}?/(?P=name)[>&])  # unlike <file>, it is closed later
    ) (?:>|&gt;)
"""
_PRINTF = r"""
    %(?:\d+\$|\(\w+\))? [-+\#0']* (?:\d+|\*(?:\d+\$)?)? (?:\.(?:\d+|\*(?:\d+\$)?))?
    (?: <PRI\w+> | (?:hh?|ll?|[Ljzt])?[cdfgiopsuxX@] | [A-Za-z](?![A-Za-z]) )
"""
_PLACEHOLDER = rf"""
    %[A-Z][A-Z_]{{3,}}\b%?                                 # %PRODUCTNAME
  | {_PRINTF}
  | \{{\{{ [^{{}}]{{1,60}} \}}\}} | \{{% [^{{}}]{{1,200}} %\}}     # templates
  | [$%\#]?\{{ \ ?[$\w.\[\]-]* (?:![rsa])?
        (?::[^{{}}\s]* | ,\ ?(?:number|date|time)[^{{}}]*)? \ ?\}}
  | \$\(\w+\)
  | (?<!\w)\$(?![A-Z]{{3}}\b)[A-Za-z_]\w{{2,}}\$?            # $path, but not US$, $bn or $USD
"""
_NUMBERED = r"| %L?[1-9](?!\d|[.,]\d)"  # Qt's %1
_PERCENT_SIGN_FIRST = {"tr", "tur", "az", "aze", "eu", "eus", "ku", "kmr"}  # %5 is five per cent
_STYLE_TAG = regex.compile(rf"(?:<|&lt;)/?(?:{_STYLES})\b", regex.IGNORECASE)
_MAY_HOLD_MARKUP = regex.compile(r"[<%{$&\\`]|[(（][\d_~]")

Span = tuple[int, int]  # a start and an end, in code points

_PART = regex.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+|\S")


def _markup(placeholder: str) -> regex.Pattern:
    return regex.compile(
        rf"""
        (?P<tags>(?:{_TAG})+)
      | (?!(?<=\d)%[^\d(] | (?<=\d\ )%(?:-|\p{{L}}{{2}}))  # not 50%ig, 50 %ig or 50%-os
        (?:{placeholder})+ (?:['\u2019]\p{{Ll}}{{1,4}}\b)?
      | (?P<entity>&(?:[A-Za-z]{{2,8}}|\#\d{{1,6}}|\#[xX][\dA-Fa-f]{{1,5}});)
      | [(（][{KEYBOARD_MARKS}][A-Za-z\d][)）]              # the key of a label in another script
      | \{{\ ?\w+,\ ?(?:plural|select|selectordinal),       # an ICU message, and its cases
      | (?<=[,}}]\ ?) (?:=\d+|[a-z]+) \ ?\{{ (?<=,\ ?(?:plural|select)\w*,.{{0,1000}})
      | :[a-z]+(?::[a-z]+)?:(?=`)                          # a role in reStructuredText
      | \\[nrt] (?<!(?:\b[A-Za-z]:|\\[^\snrt])\S{{0,200}}[nrt])  # an escape, not a Windows path
      | {VERSE_NUMBER.pattern}
        """,
        regex.VERBOSE,
    )


_MARKUP = {True: _markup(_PLACEHOLDER), False: _markup(_PLACEHOLDER + _NUMBERED)}
_KEPT = regex.compile(
    rf"(?:<|&lt;)(?P<tag>/?[\w:.-]+).*?(?:>|&gt;) | {_PLACEHOLDER} {_NUMBERED}", regex.VERBOSE
)

# A word with one mark in it, and not a part of a path, an address or an assignment.
_MARKED_WORD = regex.compile(
    rf"(?<![\w{KEYBOARD_MARKS}=?/\\]|\w\.)(?P<head>[\p{{L}}\p{{M}}]*+)(?P<mark>[{KEYBOARD_MARKS}])"
    rf"(?P<tail>\p{{L}}[\p{{L}}\p{{M}}]*+)(?![\w{KEYBOARD_MARKS}=]|\(\)|\.\w)"
)
_HAS_MARK = regex.compile(f"[{KEYBOARD_MARKS}]")
_WORD = regex.compile(rf"[\p{{L}}\p{{M}}{KEYBOARD_MARKS}]+")
LONGEST_LABEL = 6  # words
_LEAST_MARKED_SHARE = 0.005  # of the sentences, in a text that uses a mark


def find_markup(sentence: str, language: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each piece of markup, and the text that it stands for."""
    if not _MAY_HOLD_MARKUP.search(sentence):
        return
    for found in _MARKUP[base_code(language) in _PERCENT_SIGN_FIRST].finditer(sentence):
        start, end = found.span()
        if found["entity"]:
            if found[0][1:] in html.entities.html5 or found[0][1] == "#":
                yield start, end, html.unescape(found[0])
        else:
            yield start, end, "" if _is_inside_word(found) else " "


def placeholders(sentence: str, language: str) -> list[str]:
    """Those that a program fills in, and tags by their names, as a translation must keep them."""
    found = []
    if "%%" in sentence:
        sentence = sentence.replace("%%", " ")  # a per cent sign
    for start, end, _ in find_markup(sentence, language):
        for part in _KEPT.finditer(sentence[start:end]):
            if not (tag := part["tag"]):
                found.append(part[0])
            elif "/" in part[0] or "=" in part[0] or tag == "br" or f"/{tag}" in sentence:
                found.append(f"<{tag}>")  # but not the <mark> of a usage line
    return found


def remove_markup(sentence: str, language: str, letters: str = "") -> str:
    """A character that is among the language's `letters` begins no markup."""
    parts, done = [], 0
    for start, end, text in find_markup(sentence, language):
        if sentence[start] not in letters:
            parts += [sentence[done:start], text]
            done = end
    return "".join(parts) + sentence[done:]


def _is_inside_word(found: regex.Match) -> bool:
    """Whether tags only style a part of a word, as in <u>S</u>ave."""
    if not found["tags"]:
        return False
    tags = regex.findall("(?:<|&lt;)/?", found[0])
    only_styles = len(_STYLE_TAG.findall(found[0])) == len(tags)
    all_open_or_all_close = len(set(tags)) == 1
    return only_styles and all_open_or_all_close and found.string[found.end() :][:1].islower()


def remove_keyboard_marks(sentence: str, marked_words: Container[str], letters: str = "") -> str:
    """Turn &Save and S_peichern into words. `marked_words` are from `learn_marked_words`."""

    def unmarked(found: regex.Match) -> str:
        is_key = _is_surely_a_key(found) or found[0] in marked_words
        return (
            found["head"] + found["tail"] if is_key and found["mark"] not in letters else found[0]
        )

    return _MARKED_WORD.sub(unmarked, sentence) if _HAS_MARK.search(sentence) else sentence


def _is_surely_a_key(found: regex.Match) -> bool:
    """A mark before a word, or in a capitalised word that is not two words, as File_name is."""
    head, tail = found["head"], found["tail"]
    may_be_a_name = found["mark"] == "_" and min(len(head), len(tail)) > 3
    return not head or (head.istitle() and tail.islower() and not may_be_a_name)


def learn_marked_words(sentences: Sequence[str], translations: Sequence[str]) -> list[str]:
    """The words with a keyboard mark that look like names, as mar_kieren looks like file_name.

    Only a text that plainly uses a mark has any. A name is kept in the translation. A marked word
    is not, and it stands in a short label or occurs elsewhere without its mark.
    """
    plain_uses: Counter[str] = Counter()
    doubtful, names = [], set()
    for sentence, translation in zip_longest(sentences, translations, fillvalue=""):
        for found in _MARKED_WORD.finditer(sentence) if _HAS_MARK.search(sentence) else ():
            if _is_surely_a_key(found):  # _private may be a name too
                plain_uses[found["mark"]] += not (found["head"] + found["tail"]).islower()
            elif found[0] in translation:
                names.add(found[0])
            else:
                doubtful.append(found)
    least = _LEAST_MARKED_SHARE * len(sentences)
    doubtful = [found for found in doubtful if plain_uses[found["mark"]] > least]
    if not doubtful:
        return []
    words = {word.lower() for sentence in sentences for word in _WORD.findall(sentence)}
    marked = set()
    for found in doubtful:
        in_label = len(found.string.split()) <= LONGEST_LABEL and not found["tail"][0].isupper()
        if in_label or (found["head"] + found["tail"]).lower() in words:
            marked.add(found[0])
    return sorted(marked - names)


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
