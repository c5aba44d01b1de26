"""Pairing again the sentences of a memory's faulty stretches, by the sentence aligner.

Shifted rows keep their order, and are aligned as documents are. Moved rows don't, and so any
source that is left may take any target that is left. The sound pairs nearby teach the words.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from lexbridge.alignment.beads import CONFIDENT, Bead, align_sentences
from lexbridge.alignment.evidence import Bags, StemModel
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.splitting import Sentence

TEACHING_PAIRS = 3000  # sound pairs that the aligner learns from

_MARGIN = 20  # rows on each side that are aligned with a stretch, to show what sound pairs are like
_LEAST_AGREEMENT = 0.25  # the share of a stretch that both ways pair alike, if it is in order
_MOST_FREE_SHARE = 0.8  # of a text; with more, too little is known to match sentences freely
_MATCHED_AT_ONCE = 2000  # sources, since the cost grows with their square
_TEMPERATURE = 1.5  # words are not independent, so their evidence counts for less

Passage = tuple[Sequence[str], Sequence[str]]  # sentences, and their translations


def repair_stretches(
    texts: Passage,
    is_faulty: np.ndarray,
    is_shifted: np.ndarray,
    languages: Sequence[str],
    known: Iterable[Pair],
    min_score: float,
) -> dict[int, Bead]:
    """By its number, the bead of each faulty source that is paired again. Sources aren't joined.

    `is_shifted` marks the faulty rows that are known to keep their order.
    """
    edges = np.flatnonzero(np.diff(is_faulty, prepend=False, append=False)).tolist()
    stretches = list(map(range, edges[::2], edges[1::2]))
    wide = [slice(max(rows.start - _MARGIN, 0), rows.stop + _MARGIN) for rows in stretches]
    sound = [(texts[0][n], texts[1][n]) for n in np.flatnonzero(~is_faulty).tolist()]
    aligned = realign([(texts[0][rows], texts[1][rows]) for rows in wide], sound, languages, known)
    in_order = []
    for rows, with_margins, beads in zip(stretches, wide, aligned, strict=True):
        placed = (_moved_down(bead, with_margins.start) for bead in beads)
        in_order.append([b for b in placed if all(n in rows for n in (*b.source, *b.target))])
    bags = Bags.of(texts[0]), Bags.of(texts[1])
    is_free = np.stack([is_faulty, is_faulty])  # [side, sentences]

    # An aligner finds an order even among shuffled rows, so the free matching must bear it out.
    favourites = _rematch(bags, _partners(is_faulty, chain(*in_order)), is_free)
    favourite = {bead.source[0]: bead.target[0] for bead in favourites}
    proposed = []
    for rows, beads in zip(stretches, in_order, strict=True):
        agreed = [bead for bead in beads if favourite[bead.source[0]] in bead.target]
        is_in_order = len(agreed) > _LEAST_AGREEMENT * len(rows)
        proposed += beads if is_in_order else agreed
        proposed += (bead for bead in beads if is_shifted[bead.source].all())

    found = _take(proposed, is_free, max(min_score, CONFIDENT))
    if is_free[0].mean() < _MOST_FREE_SHARE:
        proposed += _rematch(bags, _partners(is_faulty, found), is_free)
    found += _take(proposed, is_free, min_score)
    return {bead.source[0]: bead for bead in found if len(bead.source) == 1}


def realign(
    passages: Sequence[Passage],
    sound: Sequence[Pair],
    languages: Sequence[str],
    known: Iterable[Pair] = (),
) -> list[list[Bead]]:
    """Each passage's beads that have two sides."""
    documents = [(_as_sentences(sources), _as_sentences(targets)) for sources, targets in passages]
    sample = sound[:: len(sound) // TEACHING_PAIRS + 1]
    found = align_sentences(documents, languages, [*known, *sample])
    return [[bead for bead in beads if bead.source and bead.target] for beads in found]


def _partners(is_faulty: np.ndarray, beads: Iterable[Bead]) -> np.ndarray:
    """For each source, the target to learn from, or -1."""
    partners = np.where(is_faulty, -1, np.arange(len(is_faulty)))
    for bead in beads:
        if bead.probability >= CONFIDENT:
            partners[bead.source[0]] = bead.target[0]
    return partners


def _take(beads: Iterable[Bead], is_free: np.ndarray, min_score: float) -> list[Bead]:
    """The likeliest first, each bead whose sentences are still free. They then no longer are."""
    taken = []
    for bead in sorted(beads, key=lambda bead: -bead.probability):
        are_free = is_free[0, bead.source].all() and is_free[1, bead.target].all()
        if are_free and bead.probability >= min_score:
            is_free[0, bead.source] = is_free[1, bead.target] = False
            taken.append(bead)
    return taken


def _rematch(bags: Sequence[Bags], partners: np.ndarray, is_free: np.ndarray) -> list[Bead]:
    """Each free source with its likeliest free target, in any order.

    Beforehand, a source is as likely to have one of the targets as none. A pair then competes with
    the other targets of its source, and with the other sources of its target.
    """
    sources, targets = map(np.flatnonzero, is_free)
    model, beads = StemModel(bags[0], bags[1], partners), []
    parts = max(len(sources), len(targets)) // _MATCHED_AT_ONCE + 1
    for rows, columns in zip(*(np.array_split(n, parts) for n in (sources, targets)), strict=True):
        if not len(rows) or not len(columns):
            continue
        evidence = model.between(rows, columns).astype(float) / _TEMPERATURE
        odds = np.exp(evidence.clip(-300, 300)) / len(columns)
        rivals = odds.sum(axis=0) + odds.sum(axis=1, keepdims=True) - odds
        probabilities = odds / (1 + rivals)
        for row, best in enumerate(probabilities.argmax(axis=1)):
            source, target = int(rows[row]), int(columns[best])
            probability = float(probabilities[row, best])
            beads.append(Bead(range(source, source + 1), range(target, target + 1), probability))
    return beads


def _moved_down(bead: Bead, rows: int) -> Bead:
    source, target = (range(n.start + rows, n.stop + rows) for n in (bead.source, bead.target))
    return Bead(source, target, bead.probability)


def _as_sentences(texts: Sequence[str]) -> list[Sentence]:
    return [Sentence(text, str(number), number) for number, text in enumerate(texts, 1)]
