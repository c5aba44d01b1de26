"""Truecasing, as in Moses: a sentence's first word takes the case it has elsewhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

_SENTENCE_ENDS = {".", "!", "?"}


def learn_casing(sentences: Iterable[Sequence[str]]) -> dict[str, str]:
    """Map each lower-cased word to its most frequent form away from a sentence's start."""
    counts: Counter[str] = Counter()
    for tokens in sentences:
        starts = set(_starts(tokens))
        counts.update(token for place, token in enumerate(tokens) if place not in starts)
    forms = sorted(counts, key=lambda form: (counts[form], form))
    return {form.lower(): form for form in forms if form.lower() != form.upper()}


def truecase(tokens: Sequence[str], casing: Mapping[str, str]) -> list[str]:
    result = list(tokens)
    for place in _starts(tokens):
        result[place] = casing.get(tokens[place].lower(), tokens[place])
    return result


def capitalise(tokens: Sequence[str]) -> list[str]:
    result = list(tokens)
    for place in _starts(tokens):
        result[place] = tokens[place][0].upper() + tokens[place][1:]
    return result


def _starts(tokens: Sequence[str]) -> Iterator[int]:
    """The first word of each sentence. Quote marks and brackets before it don't count."""
    waiting = True
    for place, token in enumerate(tokens):
        if token in _SENTENCE_ENDS:
            waiting = True
        elif waiting and token[0].isalnum():
            waiting = False
            yield place
