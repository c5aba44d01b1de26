"""All the checks of a translation, on a text that has its word links."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.lexicon.breaches import find_breaches
from lexbridge.lexicon.departures import find_departures
from lexbridge.lexicon.findings import BREACHES, Fault, Finding
from lexbridge.lexicon.inflection import Inflection
from lexbridge.lexicon.linked import LinkedText, function_probabilities
from lexbridge.lexicon.literals import find_numbers, find_placeholders
from lexbridge.lexicon.review import ACCEPT, DICTIONARY, NOT_A_TERM, Record, between

_SURELY_GRAMMAR = 0.9  # the probability of a function word


def check_text(
    text: LinkedText,
    refs: Sequence[str],
    tokenizers: Sequence[Tokenizer],
    inflections: Sequence[Inflection],
    checked: range,
    records: Sequence[Record],
    glossary: Sequence[Record] = (),
) -> list[Finding]:
    """The findings in the `checked` sentences, worst first. Any before them show what is usual.

    `records` are a folder's review. Where they and the `glossary` disagree, the glossary holds.
    """
    source, target = text.source, text.target
    function = function_probabilities(text), function_probabilities(text.reversed())
    grammar = {source.words[word] for word in np.flatnonzero(function[0] > _SURELY_GRAMMAR)}
    pair = source.language, target.language
    rules = binding(
        between(records, pair), between(glossary, pair), grammar, tokenizers[0].normalise
    )
    sentences = [n for n in checked if source.sentences[n] and target.sentences[n]]
    breaches = find_breaches(text, sentences, rules, tokenizers, inflections)
    faults = [*breaches, *find_placeholders(text, sentences, refs), *find_numbers(text, sentences)]
    if len(text.sentence):
        hints = find_departures(text, checked.start, inflections, function)
        faults += _unreported(hints, breaches)
    return [
        Finding(refs[n], kind, word, expected, found, source.sentences[n], target.sentences[n])
        for n, kind, word, expected, found, _ in sorted(faults, key=_severity)
    ]


def binding(
    records: Sequence[Record],
    glossary: Sequence[Record],
    grammar: set[str],
    spelt: Callable[[str], str],
) -> list[Record]:
    """Accepting "the = die" in a review doesn't forbid "der"; nor does what is no term bind.

    A linguist's lexicon describes words, so its glosses alone don't bind one either.
    """
    free = {spelt(record.source) for record in records if record.decision == NOT_A_TERM}
    governed = {spelt(record.source) for record in glossary if record.accepted}
    glosses = [r for r in records if r.lift and r.origin == DICTIONARY and not r.concept]
    accepted = Counter(spelt(record.source) for record in records if record.accepted)
    ruled = accepted - Counter(spelt(record.source) for record in glosses if record.accepted)
    lenient = grammar | free | governed | (accepted.keys() - ruled.keys())
    kept = [r for r in records if r.decision != ACCEPT or spelt(r.source) not in lenient]
    return [*kept, *glossary]


def _unreported(hints: Sequence[Fault], breaches: Sequence[Fault]) -> list[Fault]:
    """Without those about a word that a breach in the same sentence is about."""
    reported = defaultdict(set)
    for breach in breaches:
        reported[breach.sentence].update(f"{breach.source} {breach.found}".casefold().split())
    return [
        hint
        for hint in hints
        if not reported[hint.sentence] & {hint.source.casefold(), hint.found.casefold()}
    ]


def _severity(fault: Fault) -> tuple[int, float, int]:
    rank = BREACHES.index(fault.kind) if fault.kind in BREACHES else len(BREACHES)
    return rank, -fault.surprise, fault.sentence
