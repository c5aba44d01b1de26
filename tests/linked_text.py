"""Linked texts for the tests of terms and headwords."""

import numpy as np

from lexbridge.alignment.aligner import find_links, numbered, train_aligner
from lexbridge.corpus.tokenizers import make_tokenizer
from lexbridge.lexicon.linked import LinkedText, Side


def linked_text(pairs, languages=("en", "de"), links=None):
    """`links` are (sentence, source position, target position); without them, the aligner runs."""
    tokenizers = [make_tokenizer("words", language) for language in languages]
    tokens = [[split(text) for split, text in zip(tokenizers, pair, strict=True)] for pair in pairs]
    numbers, spellings = numbered(tokens)
    sides = [
        Side(languages[n], list(spellings[n].words), numbers[n], [pair[n] for pair in pairs])
        for n in (0, 1)
    ]
    if links is None:
        found = find_links(train_aligner(numbers, spellings, 2, 3), numbers, spellings)
        return LinkedText(*sides, found.pairs, found.first, found.second)
    return LinkedText(*sides, *np.array(links, dtype=np.int64).reshape(-1, 3).T)
