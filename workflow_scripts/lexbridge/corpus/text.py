"""Scripts, and the one spelling and case that tokens, entries and queries are brought to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from lexbridge.corpus.codes import base_code

# The version of the rules for tokenizing and lower-casing. A stored folder records it, and is
# always read by the rules that it was made with: a change to the rules needs a new number.
RULES = 2

# Ranges of code points, for character classes.
COMMON_HAN = "\u3400-\u9fff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
ETHIOPIC = "\u1200-\u139f"
SYLLABARIES = ETHIOPIC + KANA + HANGUL
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai and Lao, Myanmar, Khmer
_RARER_UNSPACED = (
    "\u1950-\u19df\u1a20-\u1aaf\ua9e0-\ua9ff\uaa60-\uaadf"  # the Tai scripts, and more of Myanmar
    "\u31f0-\u31ff\uff66-\uff9f"  # more kana
    "\u3005\u3007\uf900-\ufaff\U00020000-\U0003ffff"  # more Han
)
# A character of a script that is written without spaces between words.
UNSPACED = re.compile(f"[{SOUTHEAST_ASIAN}{KANA}{COMMON_HAN}{_RARER_UNSPACED}]")
# A sign for a whole syllable: Ethiopic, and everything from kana through Han to Hangul.
SYLLABLE_SIGN = re.compile(f"[{ETHIOPIC}\u3040-\ud7af]")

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

_GAP = re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")
_LONGEST_LIKELY_WORD = 10
_SAMPLE = 2000  # sentences that show how a text is written

_SENTENCE_ENDS = {".", "!", "?"}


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


def learn_casing(sentences: Iterable[Sequence[str]]) -> dict[str, str]:
    """Map each lower-cased word to its most frequent form away from a sentence's start."""
    counts: Counter[str] = Counter()
    for tokens in sentences:
        starts = set(_sentence_starts(tokens))
        counts.update(token for place, token in enumerate(tokens) if place not in starts)
    forms = sorted(counts, key=lambda form: (counts[form], form))
    return {form.lower(): form for form in forms if form.lower() != form.upper()}


def truecase(tokens: Sequence[str], casing: Mapping[str, str]) -> list[str]:
    """As in Moses, a sentence's first word takes the case that it has elsewhere."""
    result = list(tokens)
    for place in _sentence_starts(tokens):
        result[place] = casing.get(tokens[place].lower(), tokens[place])
    return result


def capitalise(tokens: Sequence[str]) -> list[str]:
    result = list(tokens)
    for place in _sentence_starts(tokens):
        result[place] = tokens[place][0].upper() + tokens[place][1:]
    return result


def needs_segmenting(sentences: Iterable[str]) -> bool:
    """Whether much of the text is in an unspaced script, and isn't cut into words already.

    This sees it in short sentences too, where `is_unsegmented` is unsure.
    """
    sample = islice(filter(None, sentences), _SAMPLE)
    chunks = [chunk for sentence in sample for chunk in sentence.split()]
    runs = [chunk for chunk in chunks if UNSPACED.search(chunk)]
    letters = sum(map(len, runs))
    return 3 * letters > sum(map(len, chunks)) and letters > 5 * len(runs)


def is_unsegmented(tokens: Iterable[str]) -> bool:
    """Whether a third of the text lies in runs of an unspaced script too long to be words."""
    total = in_runs = 0
    for token in tokens:
        total += len(token)
        if len(token) > _LONGEST_LIKELY_WORD and UNSPACED.search(token):
            in_runs += len(token)
    return 3 * in_runs > total


def close_gaps(text: str) -> str:
    """Remove the spaces between words of unspaced scripts."""
    return _GAP.sub("", text)


def _sentence_starts(tokens: Sequence[str]) -> Iterator[int]:
    """The first word of each sentence. Quote marks and brackets before it don't count."""
    waiting = True
    for place, token in enumerate(tokens):
        if token in _SENTENCE_ENDS:
            waiting = True
        elif waiting and token[0].isalnum():
            waiting = False
            yield place
