"""Cutting text without spaces into its likeliest words."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate

import regex

from lexbridge.corpus.scripts import UNSPACED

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
        runs = RUN.finditer(text)
        return [
            word for run in runs for word in ([run[0]] if run["whole"] else segment_run(run[0]))
        ]

    return segment
