"""A user's decisions, in the terms of a text: its direction, its spelling and its tokens."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path

from lexbridge.corpus.codes import Pair
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.lexicon.intake import gather_review
from lexbridge.lexicon.review import Decision

log = logging.getLogger(__name__)


def read_known(
    paths: Sequence[Path], texts: Mapping[str, Iterable[str]], encoding: str | None = None
) -> list[Decision]:
    """The decisions in the files alone, one for each pair of words. See `gather_review`."""
    intake = gather_review(None, paths, texts, encoding)
    for warning in intake.warnings:
        log.warning("%s", warning)
    return intake.review.decisions


def between(decisions: Iterable[Decision], pair: Pair) -> list[Decision]:
    """Those about two languages, from the first to the second. A decision holds both ways."""
    return [
        decision if decision.languages == pair else decision.reversed()
        for decision in decisions
        if set(decision.languages) == set(pair)
    ]


def word_pairs(
    decisions: Iterable[Decision], pair: Pair, tokenizers: Sequence[Tokenizer]
) -> tuple[list[Pair], list[Pair]]:
    """The pairs of tokens that an aligner should link, and those that it should not.

    A word is linked to each word of the phrase that translates it. Two phrases don't tell which of
    their words belong together, and a rejected phrase doesn't tell which of its words is wrong.
    """
    accepted: list[Pair] = []
    rejected: list[Pair] = []
    inside_accepted: set[Pair] = set()
    for decision in between(decisions, pair):
        source, target = (
            [token for token in tokenize(text) if any(map(str.isalnum, token))]
            for tokenize, text in zip(tokenizers, (decision.source, decision.target), strict=True)
        )
        if decision.accepted:
            inside_accepted.update(product(source, target))
            if 1 in (len(source), len(target)):
                accepted += product(source, target)
        elif len(source) == len(target) == 1:
            rejected.append((source[0], target[0]))
    return list(dict.fromkeys(accepted)), [p for p in rejected if p not in inside_accepted]
