"""Scripts that are written without spaces between words."""

import re
from collections.abc import Iterable

# Thai and Lao, Myanmar, Khmer, kana, Han
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_GAP = re.compile(f"(?<={_UNSPACED.pattern}) (?={_UNSPACED.pattern})")
_LONGEST_LIKELY_WORD = 10


def is_unsegmented(tokens: Iterable[str]) -> bool:
    """Whether a third of the text lies in runs of such a script that are too long to be words."""
    total = in_runs = 0
    for token in tokens:
        total += len(token)
        if len(token) > _LONGEST_LIKELY_WORD and _UNSPACED.search(token):
            in_runs += len(token)
    return 3 * in_runs > total


def close_gaps(text: str) -> str:
    """Remove the spaces between words of such scripts."""
    return _GAP.sub("", text)
