"""Where words begin and end in text with spaces, after Unicode's word boundaries (UAX 29)."""

from collections.abc import Callable

import regex

from lexbridge.corpus.codes import base_code
from lexbridge.corpus.normalising import APOSTROPHES
from lexbridge.corpus.scripts import UNSPACED

# Letters and digits, private-use characters, and the modifier symbols that write tones.
_LETTERS = r"\p{L}\p{N}\p{Co}\u02c2-\u02d7\u02de-\u02ff\ua700-\ua721\ua789\ua78a\u055a-\u055c\u055e"
_LETTERS += r"\u05f3"  # Hebrew's geresh
# What continues a word and can't begin one: combining marks, joiners, Mongolian's vowel separator.
_EXTENDERS = r"\p{M}\u200c\u200d\u180e"
_SPACED = rf"(?!{UNSPACED.pattern})"

# Words that lose their last vowel and lean on the next word: l'eau, dell'acqua.
_ELIDED = {
    ("fr", "fra"): "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu",
    ("it", "ita"): "[cdlmnstv]|gl|(?:a|co|da|de|ne|que|su)ll|(?:qualc|ness|ciasc)?un|quest|"
    "(?:an|nean)ch|tutt|senz|dov|com|cos|sant",
    ("ca", "cat", "oc", "oci"): "[dlmnst]|qu",
}
_COLON_BEFORE_ENDINGS = {"fi", "fin", "sv", "swe", "se", "sme"}  # EU:n


def word_pattern(language: str, letters: str = "") -> str:
    """A regular expression for one word. `letters` are further characters that count as letters."""
    code = base_code(language)
    extra = regex.escape(regex.sub(f"[{APOSTROPHES}]", "'", letters), special_only=True)
    run = rf"[{_LETTERS}{extra}][{_LETTERS}{_EXTENDERS}{extra}]*+"
    inner_marks = [
        rf"['_](?<={_SPACED}..){_SPACED}",  # don't, snake_case
        rf"[\u00b7\u2027\u05f4](?<={_SPACED}[\p{{L}}\p{{M}}].)(?={_SPACED}\p{{L}})",  # col·legi
        r'"(?<=\p{Hebrew}")(?=\p{Hebrew}{1,2}\b)',  # an abbreviation's gershayim, as it is typed
        r"&(?<=\b\p{Lu}{1,3}&)(?=\p{Lu}{1,3}s?\b)",  # R&D
    ]
    if code in _COLON_BEFORE_ENDINGS:
        inner_marks.append(r":(?<=[\p{L}\d]:)(?=\p{Ll})")
    word = rf"{run}(?:(?:{'|'.join(inner_marks)}){run})*+"
    for codes, elided in _ELIDED.items():
        if code in codes and "'" not in extra:
            return rf"(?i:{elided})'(?=[{_LETTERS}]|[\"\u00ab\u201c]|\s|$)|{word}"
    return word


def word_splitter(language: str, letters: str = "") -> Callable[[str], list[str]]:
    """Split into words and single other characters. An emoji with its modifiers is one token."""
    other = rf"(?![\s\p{{Cf}}\p{{Cc}}{_EXTENDERS}])\X"
    return regex.compile(f"{word_pattern(language, letters)}|{other}").findall
