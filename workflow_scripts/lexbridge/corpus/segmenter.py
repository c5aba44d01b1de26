"""Where words begin and end.

Text with spaces is split after Unicode's word boundaries (UAX 29). Text without them is cut into
the likeliest words of a unigram model, which `segmenter_training` learns.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate

import regex

from lexbridge.corpus.codes import base_code
from lexbridge.corpus.text import APOSTROPHES, UNSPACED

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

# Where Japanese changes script, and where an unspaced script meets another, a word ends. A `whole`
# run is one word.
RUN = regex.compile(
    r"(?P<whole>[\p{Katakana}\u30fc\uff70\uff9e\uff9f]+\p{M}*|\d++(?![\p{Latin}\p{M}]))"
    r"|(?:\p{Han}\p{M}*)+|\p{Hiragana}[\p{Hiragana}\u30fc\p{M}]*"
    r"|(?:(?!\d)\p{Line_Break=Complex_Context})+"
    rf"|(?P<whole>(?:(?!{UNSPACED.pattern}).)+|.)"
)
# The characters that no word boundary can separate.
CLUSTER = regex.compile(
    r"""
    [\u0e40-\u0e44\u0ec0-\u0ec4]? .       # Thai and Lao write some vowels before their consonant
    (?: [\u17d2\u1039].                   # a stacked consonant in Khmer or Burmese
      | [\u0e31\u0eb1] \p{M}* [\u0e01-\u0e2e\u0e81-\u0eae]  # a vowel that needs a final consonant
      | \p{M} | [\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3]
      | .\u1037?\u103a | .[\u0e34\u0e38]?\u0e4c | .\u17cb   # a consonant marked final or silent
      | [ぁぃぅぇぉっゃゅょー々]
    )*
    """,
    regex.VERBOSE,
)
_UNKNOWN_PENALTY = 2.0  # an unknown cluster's log probability is this far below the rarest word's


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


def make_segmenter(log_probabilities: Mapping[str, float]) -> Callable[[str], list[str]]:
    """A function from a run of letters to its words, by the Viterbi algorithm."""
    unknown = min(log_probabilities.values(), default=0.0) - _UNKNOWN_PENALTY
    prefixes = {word[:end] for word in log_probabilities for end in range(1, len(word) + 1)}

    @lru_cache(maxsize=100_000)
    def segment_run(run: str) -> list[str]:
        cuts = [0, *accumulate(map(len, CLUSTER.findall(run)))]
        best = [0.0] * len(cuts)  # the log probability of the text after each cut
        following = [0] * len(cuts)
        for start in reversed(range(len(cuts) - 1)):
            best[start], following[start] = unknown + best[start + 1], start + 1
            for end in range(start + 1, len(cuts)):
                word = run[cuts[start] : cuts[end]]
                if word not in prefixes:
                    break
                if word in log_probabilities and log_probabilities[word] + best[end] > best[start]:
                    best[start], following[start] = log_probabilities[word] + best[end], end
        words, start = [], 0
        while start < len(cuts) - 1:
            words.append(run[cuts[start] : cuts[following[start]]])
            start = following[start]
        return words

    def segment(text: str) -> list[str]:
        if not UNSPACED.search(text):
            return [text]
        words = []
        for run in RUN.finditer(text):
            words += [run[0]] if run["whole"] else segment_run(run[0])
        return words

    return segment
