"""Linked texts for the tests of terms and headwords."""

import numpy as np

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.lexicon.linked import LinkedText, Side
from lexbridge.settings.methods import AlignerSettings


def linked_text(pairs, languages=("en", "de"), links=None):
    """`links` are (sentence, source position, target position); without them, the aligner runs."""
    tokenizers = [Tokenizer("words", language) for language in languages]
    tokens = [[split(text) for split, text in zip(tokenizers, pair, strict=True)] for pair in pairs]
    text = Bitext.of(tokens)
    numbers, spellings = text.sides, text.spellings
    sides = [
        Side(languages[n], list(spellings[n].words), numbers[n], [pair[n] for pair in pairs])
        for n in (0, 1)
    ]
    if links is None:
        found = Aligner.train(text, AlignerSettings(unordered_rounds=2, ordered_rounds=3)).align(
            text
        )
        return LinkedText(*sides, found.pairs, found.first, found.second)
    return LinkedText(*sides, *np.array(links, dtype=np.int64).reshape(-1, 3).T)
