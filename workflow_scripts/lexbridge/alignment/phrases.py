"""Parts of sentence pairs that translate each other, as in phrase-based translation."""

from collections.abc import Iterator

import numpy as np

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.encoding import Bitext, TokenPairs
from lexbridge.alignment.symmetrize import MEAN
from lexbridge.formats.pharaoh import Links
from lexbridge.settings.methods import AlignerSettings

Phrase = tuple[str, ...]

_LONGEST = 15  # target words
_PER_SENTENCE = 30


def phrase_pairs(
    pairs: TokenPairs, seed: int, settings: AlignerSettings
) -> list[tuple[Phrase, Phrase]]:
    """Align the pairs of word lists, and draw distinct phrase pairs from each."""
    text = Bitext.of(pairs)
    alignments = Aligner.train(text, settings).align(text, MEAN)
    rng = np.random.default_rng(seed)
    found: dict[tuple[Phrase, Phrase], None] = {}  # a set that keeps its order
    for (source, target), links in zip(pairs, alignments.sets(), strict=True):
        spans = list(consistent_spans(links))
        for n in rng.permutation(len(spans))[:_PER_SENTENCE]:
            found[tuple(source[spans[n][0]]), tuple(target[spans[n][1]])] = None
    return list(found)


def consistent_spans(links: Links) -> Iterator[tuple[slice, slice]]:
    """Pairs of spans of similar length that begin and end in a link, and that no link leaves."""
    ends = sorted({j for _, j in links})
    for place, first in enumerate(ends):
        for last in (end for end in ends[place:] if end - first < _LONGEST):
            inside = [i for i, j in links if first <= j <= last]
            low, high = min(inside), max(inside)
            shorter, longer = sorted((high - low, last - first))
            if longer < 2 * shorter + 4 and len(inside) == sum(low <= i <= high for i, _ in links):
                yield slice(low, high + 1), slice(first, last + 1)
