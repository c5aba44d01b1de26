"""What lengths, paragraphs and time codes say about a bead, each as a log likelihood ratio.

Arrays [sentences + 1, LONGEST] describe the last 1, 2, ... sentences before each place.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import regex
from scipy.ndimage import median_filter
from scipy.special import gammaln

from lexbridge.alignment.bead_lattice import LONGEST
from lexbridge.corpus.splitting import Sentence

_MEAN_LENGTH = 100  # to which sentences are scaled, so that no constant depends on the script
_FIRST_SPREAD = 0.7
_FIRST_SHAPE = 2.5  # of the gamma distribution of lengths
_PRIOR_BEADS = 10  # that a first guess counts as
_LEAST_DENSITY = 0.004
_DRIFT_BEADS = 31  # over which the offset of two clocks is taken to be steady
_LEAST_SECONDS = 0.2

# The kinds of break between two sentences.
_KINDS = 4
_STOP, _PARAGRAPH, _PAUSE, _OPEN = range(_KINDS)
_LAST_MARK = regex.compile(r"(?r)[^\s\p{Quotation_Mark}\p{Close_Punctuation}]")
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}")


class Lengths(NamedTuple):
    """The square roots of a bead's two lengths differ by Student's t with 4 degrees of freedom.

    The root makes the variance grow with the length, as in Gale and Church (1993). Unrelated
    sentences have lengths from a gamma distribution.
    """

    means: tuple[float, float]  # characters of each side's average sentence
    shapes: tuple[float, float]
    ratio: float  # target characters for each source character
    spread: float = _FIRST_SPREAD

    @classmethod
    def guess(cls, lengths: Sequence[np.ndarray], sentences_per_sentence: float) -> Self:
        """If a source sentence is translated by so many target sentences on average."""

        def shape(side: np.ndarray) -> float:
            squares = np.square(np.minimum(side / side.mean(), 5) - 1).sum()
            return (len(side) + _PRIOR_BEADS) / (squares + _PRIOR_BEADS / _FIRST_SHAPE)

        source, target = lengths
        means = source.mean(), target.mean()
        ratio = sentences_per_sentence * means[1] / means[0]
        return cls(means, (shape(source), shape(target)), ratio)

    def refitted(self, lengths: np.ndarray) -> Self:
        """To the lengths [beads, side] of the beads found."""
        totals = lengths.sum(axis=0) + self.means[0] * np.array([1, self.ratio])
        fitted = self._replace(ratio=totals[1] / totals[0])
        source, target = (np.sqrt(lengths[:, side] * fitted._scale(side)) for side in (0, 1))
        # The mean absolute value of this t distribution is its scale.
        distances = np.abs(source - target).sum() + _PRIOR_BEADS * _FIRST_SPREAD
        return fitted._replace(spread=distances / (len(lengths) + _PRIOR_BEADS))

    def of(self, side: int, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The runs' roots in units of the spread, and half their surprise if they are unrelated.

        `ends` [sentences + 1] has the characters before each place.
        """
        lengths = np.maximum(ends[:, None] - ends[_run_starts(len(ends))], 1) * self._scale(side)
        shape = self.shapes[side] * np.arange(1, LONGEST + 1)
        scaled = lengths * self.shapes[side] / (self.means[side] * self._scale(side))
        roots = np.sqrt(lengths)
        density = 2 / roots * np.exp(shape * np.log(scaled) - scaled - gammaln(shape))
        return roots / self.spread, -np.log((density + _LEAST_DENSITY) * self.spread) / 2

    def _scale(self, side: int) -> float:
        mean = np.sqrt(self.means[0] * self.means[1] / self.ratio)
        return _MEAN_LENGTH / mean / self.ratio**side


def break_kinds(sentences: Sequence[Sentence]) -> np.ndarray:
    """[sentences + 1]: the kind of break at each place. A document's ends are a paragraph's."""

    def kind(before: Sentence, after: Sentence) -> int:
        if before.paragraph != after.paragraph:
            return _PARAGRAPH
        mark = _LAST_MARK.search(before.text)
        if not mark or mark[0].isalnum():
            return _OPEN
        return _STOP if _FULL_STOP.match(mark[0]) and not after.text[:1].islower() else _PAUSE

    return np.array([_PARAGRAPH, *map(kind, sentences, sentences[1:]), _PARAGRAPH])


def count_breaks(breaks: Sequence[np.ndarray], beads: np.ndarray) -> np.ndarray:
    """[found or expected by chance, kinds + 2, kinds]: the breaks at beads' ends and inside them.

    A bead's end is counted by the source's break and then the target's. The last two rows are for
    the places inside a bead, in the source and in the target.
    """
    counts = np.zeros((2, _KINDS + 2, _KINDS))
    chances = [np.bincount(b[1:-1], minlength=_KINDS) / max(len(b) - 2, 1) for b in breaks]
    ends = beads[:, 1][(beads[:, 1] < [len(side) - 1 for side in breaks]).all(axis=1)]
    np.add.at(counts[0], (breaks[0][ends[:, 0]], breaks[1][ends[:, 1]]), 1)
    counts[1, :_KINDS] = len(ends) * np.outer(*chances)
    for side in (0, 1):
        before = np.cumsum(np.eye(_KINDS)[breaks[side]], axis=0)
        found = (before[beads[:, 1, side] - 1] - before[beads[:, 0, side]]).sum(axis=0)
        counts[:, side - 2] = found, found.sum() * chances[side]
    return counts


def break_weights(own: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """Log ratios from a document's `count_breaks`, backed off to all the documents'."""
    usual = (pooled[0] + 2) / (pooled[1] + 2)
    return np.log((own[0] + 3 * usual) / (own[1] + 3))


def inner_breaks(breaks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The evidence of the places inside each run, from a side's row of `break_weights`."""
    before = np.cumsum(weights[breaks])
    starts = _run_starts(len(breaks))
    return before[starts[:, :1]] - before[starts]


class Clock(NamedTuple):
    """A bead's two sides start, and end, within a Laplace distribution of each other, or not."""

    source: np.ndarray  # [sentences, start or end]: seconds by the target's clock
    target: np.ndarray
    spread: float = 1.0
    height: float = 0.0  # of the likelihood ratio's peak
    floor: float = 1.0  # the share of beads whose times say nothing

    @classmethod
    def fit(cls, sides: Sequence[Sequence[Sentence]], beads: np.ndarray) -> Self:
        """The clocks may be offset, and drift. Without time codes the ratio is always 1."""
        if len(beads) < _PRIOR_BEADS or any(s.seconds is None for side in sides for s in side):
            return cls(np.zeros((len(sides[0]), 2)), np.zeros((len(sides[1]), 2)))
        source, target = (np.array([s.seconds for s in side], float) for side in sides)
        offsets = target[beads[:, 0, 1], 0] - source[beads[:, 0, 0], 0]
        drift = median_filter(offsets, min(_DRIFT_BEADS, len(offsets)), mode="mirror")
        source += np.interp(np.arange(len(source)), beads[:, 0, 0], drift)[:, None]
        distances = np.abs(target[beads[:, 0, 1], 0] - source[beads[:, 0, 0], 0])
        spread = max(np.median(distances) / np.log(2), _LEAST_SECONDS)
        interval = np.median(np.abs(np.diff(target[:, 0])))
        if 2 * spread >= interval:  # chance does as well
            return cls(source, target)
        floor = (np.sum(distances > 4 * spread) + 2) / (len(beads) + 2)
        return cls(source, target, spread, (1 - floor) * interval / (2 * spread), floor)


def _run_starts(places: int) -> np.ndarray:
    return np.maximum(np.arange(places)[:, None] - np.arange(1, LONGEST + 1), 0)
