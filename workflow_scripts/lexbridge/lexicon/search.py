"""The loose spelling under which `lookup` and the page compare a query with entries and sentences.

The page is given `RULES`, and applies them in the same steps. tests/queries.tsv holds both to that.
"""

import re
import unicodedata
from collections.abc import Sequence

from lexbridge.corpus.text import APOSTROPHES, HANGUL, UNSPACED

# Each is a character that no accent's removal brings to what people type for it.
_LETTERS = {
    **dict.fromkeys(f"{APOSTROPHES}\u02b9\u02bb\u02bc\u05f3\u2032\ua78c", "'"),
    **dict.fromkeys("\u00ab\u00bb\u05f4\u201c\u201d\u201e", '"'),
    **{"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ł": "l", "\u0131": "i"},
    "\u03c2": "\u03c3",  # Greek's final sigma
    "\u0671": "\u0627",  # alef wasla
    "\u0629": "\u0647",  # teh marbuta
    "\u0649": "\u064a",  # alef maksura
    "\u06cc": "\u064a",  # Persian yeh
    "\u06a9": "\u0643",  # Persian kaf
    **{chr(zero + n): str(n) for zero in (0x660, 0x6F0, 0x966) for n in range(10)},
}
# The vowel signs of Indic scripts and Thai, and Japanese voicing marks, are letters and stay.
_IGNORED = (
    "[\u0300-\u036f\u093c"  # accents, and the nukta
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0640\u064b-\u065f\u0670"  # Arabic's tatweel, vowels and hamza
    "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]"  # what is invisible
)
RULES = {
    "letters": _LETTERS,
    "letter": f"[{''.join(_LETTERS)}]",
    "ignored": _IGNORED,
    "separator": "[-\\s\u0085\u05be\u2010-\u2015\u2212]+",
    "gap": f" (?<={UNSPACED.pattern} )| (?={UNSPACED.pattern})",
    "joining": f"{UNSPACED.pattern}|[{HANGUL}]",  # a word of these may end anywhere
}
_LETTER, _UNSEEN, _SEPARATOR, _GAP, _JOINING = (
    re.compile(str(RULES[name])) for name in ("letter", "ignored", "separator", "gap", "joining")
)


def search_key(text: str) -> str:
    """Without case, accents or invisible characters, and with one space for hyphens and spaces."""
    if text.isascii():
        return " ".join(text.lower().replace("`", "'").replace("-", " ").split())
    text = text.replace("\u00b4", "'")  # which would decompose into a space and an accent
    text = unicodedata.normalize("NFKD", text).lower()
    text = _UNSEEN.sub("", text)
    text = _LETTER.sub(lambda found: _LETTERS[found[0]], text)
    text = _SEPARATOR.sub(" ", text).strip()
    text = _GAP.sub("", text)
    return unicodedata.normalize("NFC", text)


def entry_key(text: str) -> str:
    """An entry is also found without its spaces, as `covid19` finds COVID-19."""
    return search_key(text).replace(" ", "")


def containing(texts: Sequence[str], query: str) -> list[int]:
    """The numbers of the texts that have the query: as whole words first, then inside words."""
    if not (key := search_key(query)):  # only dashes or marks, which count as they are
        return [n for n, text in enumerate(texts) if query.strip() and query.strip() in text]
    start, end = (letter.isalnum() and not _JOINING.match(letter) for letter in (key[0], key[-1]))
    whole = re.compile(r"(?<![^\W_])" * start + re.escape(key) + r"(?![^\W_])" * end)
    found = {n: spelt for n, spelt in enumerate(map(search_key, texts)) if key in spelt}
    return sorted(found, key=lambda n: not whole.search(found[n]))
