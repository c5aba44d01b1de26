"""Scripts that are written without spaces between words."""

import re
from collections.abc import Iterable

UNSPACED = re.compile(
    "["
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai and Lao, Myanmar, Khmer
    "\u1950-\u19df\u1a20-\u1aaf\ua9e0-\ua9ff\uaa60-\uaadf"  # the Tai scripts, and more of Myanmar
    "\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3005\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "]"
)
_GAP = re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")
_LONGEST_LIKELY_WORD = 10


def is_unsegmented(tokens: Iterable[str]) -> bool:
    """Whether a third of the text lies in runs of such a script that are too long to be words."""
    total = in_runs = 0
    for token in tokens:
        total += len(token)
        if len(token) > _LONGEST_LIKELY_WORD and UNSPACED.search(token):
            in_runs += len(token)
    return 3 * in_runs > total


def close_gaps(text: str) -> str:
    """Remove the spaces between words of such scripts."""
    return _GAP.sub("", text)


def needs_segmenting(sentences: Iterable[str]) -> bool:
    """Whether much of the text is in such a script, and spaces don't cut it into words already.

    This sees it in short sentences too, where `is_unsegmented` is unsure.
    """
    chunks = [chunk for sentence in sentences for chunk in sentence.split()]
    runs = [chunk for chunk in chunks if UNSPACED.search(chunk)]
    letters = sum(map(len, runs))
    return 3 * letters > sum(map(len, chunks)) and letters > 5 * len(runs)
