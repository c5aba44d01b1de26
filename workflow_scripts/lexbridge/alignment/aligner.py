"""Word alignment by two hidden Markov models that are trained to agree (Liang et al. 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment import hmm
from lexbridge.alignment.emissions import Emissions
from lexbridge.alignment.grid import Batch, Grid
from lexbridge.alignment.spelling import Spellings
from lexbridge.alignment.symmetrize import HEURISTICS, POSTERIOR, symmetrize
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.vocabulary import RESERVED, Vocabulary
from lexbridge.errors import LexbridgeError
from lexbridge.formats.pharaoh import Links

_LEAST_LINKS = 1e-3  # word pairs with fewer expected links aren't stored
_SURE = 0.5


@dataclass(frozen=True)
class Aligner:
    """What was learnt about two languages. Words are numbered from 0, with no reserved ids."""

    links: csr_array  # [the first language's words, the second's]: expected links
    counts: tuple[np.ndarray, ...]  # of each language's words, in the sentences trained on
    jumps: np.ndarray  # [the language generated, hmm.JUMPS]

    def reversed(self) -> "Aligner":
        return Aligner(csr_array(self.links.T), self.counts[::-1], self.jumps[::-1])


def numbered(pairs: Sequence[Sequence[Sequence[str]]]) -> tuple[list[Sentences], list[Spellings]]:
    """What an aligner reads, from pairs of word lists."""
    sides, spellings = [], []
    for sentences in zip(*pairs, strict=True):
        vocabulary = Vocabulary.build(sentences, 1)
        encoded = Sentences.join(list(map(vocabulary.encode, sentences)))
        sides.append(Sentences(encoded.ids - RESERVED, encoded.lengths))
        spellings.append(Spellings(vocabulary.words))
    return sides, spellings


def train_aligner(
    sides: Sequence[Sentences], spellings: Sequence[Spellings], unordered: int, ordered: int
) -> Aligner:
    """Run `unordered` rounds of IBM Model 1, then `ordered` rounds of the Markov models."""
    grid, shape = Grid(*sides), tuple(map(len, spellings))
    both = (sides[0].lengths > 0) & (sides[1].lengths > 0)
    counts = tuple(
        np.bincount(side.ids[both[side.owners]], minlength=words)
        for side, words in zip(sides, shape, strict=True)
    )
    emissions = Emissions(grid, spellings, counts)
    shares = [
        (batch.pairs < len(grid)) / np.maximum(*batch.lengths)[:, None].astype(np.float32)
        for batch in grid.batches
    ]

    def links() -> csr_array:
        total = np.zeros(len(grid) + 1, np.float32)
        for batch, share in zip(grid.batches, shares, strict=True):
            np.add.at(total, batch.pairs.ravel(), share.ravel())
        return grid.matrix(total[:-1], shape)

    for _ in range(unordered):
        emissions.update(links())
        for batch, share in zip(grid.batches, shares, strict=True):
            one, other = (hmm.unordered_posteriors(*own) for own in emissions.of(batch))
            np.sqrt(one * other.T, out=share)  # a plain product would be too faint this early
    jumps = np.stack([hmm.FIRST_JUMPS] * 2)
    for _ in range(ordered):
        emissions.update(links())
        taken = np.zeros_like(jumps)
        for batch, share in zip(grid.batches, shares, strict=True):
            one, other, own = _posteriors(batch, emissions, jumps, share)
            np.multiply(one, other, out=share)
            taken += own
        jumps = np.stack([hmm.jump_weights(own) for own in taken])
    table = links()
    table.data[table.data < _LEAST_LINKS] = 0
    table.eliminate_zeros()
    return Aligner(table, counts, jumps)


def align(
    aligner: Aligner, sides: Sequence[Sentences], spellings: Sequence[Spellings], heuristic: str
) -> list[Links]:
    """Each pair's links. `spellings` may go on, after the aligner's words, with unseen ones.

    `heuristic` is one of `symmetrize`, or POSTERIOR: links that are likely in the two directions'
    mean.
    """
    grid, known = Grid(*sides), aligner.links.tocoo()
    counts = [
        np.pad(c, (0, len(w) - len(c))) for c, w in zip(aligner.counts, spellings, strict=True)
    ]
    emissions = Emissions(grid, spellings, counts)
    emissions.update(csr_array((known.data, known.coords), tuple(map(len, spellings))))
    found: list[Links] = [set() for _ in range(len(sides[0]))]
    for batch in grid.batches:
        one, other, _ = _posteriors(batch, emissions, aligner.jumps)
        for place, row in enumerate(batch.rows):
            reverse, forward = one[:, place], other[:, place]
            if heuristic == POSTERIOR:
                found[row] = _where(reverse + forward > 2 * _SURE)
            else:
                found[row] = symmetrize(_best(forward, 0), _best(reverse, 1), heuristic)
    return found


def align_tokens(
    aligner: Aligner,
    words: Sequence[Sequence[str]],
    pairs: Sequence[Sequence[Sequence[str]]],
    heuristic: str,
) -> list[Links]:
    """As `align`, for pairs of token lists. `words` are each language's known ones."""
    if heuristic not in (POSTERIOR, *HEURISTICS):
        raise LexbridgeError(f"There is no symmetrisation `{heuristic}`.")
    sides, spellings = [], []
    for known, sentences in zip(words, zip(*pairs, strict=True), strict=True):
        ids = {word: n for n, word in enumerate(known)}
        sides.append(Sentences.join([[ids.setdefault(w, len(ids)) for w in s] for s in sentences]))
        spellings.append(Spellings(list(ids)))
    return align(aligner, sides, spellings, heuristic)


def _posteriors(
    batch: Batch, emissions: Emissions, jumps: np.ndarray, own: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Link chances when the first language is generated and when the second is, and the jumps."""
    (one, one_jumps), (other, other_jumps) = (
        hmm.posteriors(*chances, batch.lengths[made], jumps[made])
        for made, chances in enumerate(emissions.of(batch, own))
    )
    return one, other.T, np.stack([one_jumps, other_jumps])


def _best(chances: np.ndarray, axis: int) -> Links:
    """Each generated word's likeliest link, unless having none is likelier."""
    best = chances.max(axis=axis, keepdims=True)
    first = np.cumsum(chances == best, axis=axis) == 1
    return _where((chances == best) & first & (best > 1 - chances.sum(axis=axis, keepdims=True)))


def _where(chosen: np.ndarray) -> Links:
    return set(zip(*(places.tolist() for places in np.nonzero(chosen)), strict=True))
