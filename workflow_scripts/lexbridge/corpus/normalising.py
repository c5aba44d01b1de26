"""The one spelling that tokens, dictionary entries and queries are brought to."""

import re
import unicodedata

from lexbridge.corpus.codes import base_code

# The version of the rules for tokenizing and lower-casing. A stored folder records it, and is
# always read by the rules that it was made with: a change to the rules needs a new number.
RULES = 2

APOSTROPHES = "\u2019\u2018\u00b4`"  # what people type for one
# Languages that pair I with a dotless i, and a dotted I with i.
_DOTLESS_I = {"tr", "tur", "az", "aze", "azj", "crh", "gag", "kaa", "tt", "tat"}
# A soft hyphen, direction marks, a word joiner, a byte-order mark, and Arabic's stretching stroke.
_INVISIBLE = re.compile("[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\u0640]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LETTER = r"[^\W\d_\u2e80-\U0003ffff]"  # but not a Chinese, Japanese or Korean one
_MISTYPED_APOSTROPHE = re.compile(rf"[\u2018\u00b4](?<={_LETTER}.)(?={_LETTER})")
_OPENING_BACKTICK = re.compile(rf"`(?<!{_LETTER}`)")
_INNER_BACKTICK = re.compile(rf"`(?<={_LETTER}`)(?={_LETTER})")


def normalise(text: str, language: str, *, lowercase: bool = True, rules: int = RULES) -> str:
    """Spell a word or a phrase as the tokenizers do, with single spaces."""
    if rules == 1:
        text = unicodedata.normalize("NFC", text.replace("\u00ad", "").replace("\ufeff", ""))
        return " ".join((text.lower() if lowercase else text).replace("\u2019", "'").split())
    text = respell(text)
    return " ".join((lower(text, language) if lowercase else text).split())


def respell(text: str) -> str:
    """Compose accents, drop invisible characters, and give the apostrophe one form."""
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        text = _MISTYPED_APOSTROPHE.sub("'", text.replace("\u2019", "'"))
    return backticks_to_apostrophes(text)


def backticks_to_apostrophes(text: str) -> str:
    """Where a backtick opens a quotation or code, only those between two letters are replaced."""
    if "`" not in text:
        return text
    if _OPENING_BACKTICK.search(text):
        return _INNER_BACKTICK.sub("'", text)
    return text.replace("`", "'")


def lower(text: str, language: str) -> str:
    """Lower-case composed text by the rules of its language."""
    if base_code(language) in _DOTLESS_I:
        text = text.replace("I", "\u0131")
    # Python would give the dotted I a second dot. Some accents compose with a small letter only.
    return unicodedata.normalize("NFC", text.replace("\u0130", "i").lower())
