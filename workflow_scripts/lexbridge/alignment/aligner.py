"""Word alignment by two hidden Markov models that are trained to agree, and a link classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.classifier import LinkClassifier, shipped_classifier
from lexbridge.alignment.decoding import Alignments, decode
from lexbridge.alignment.emissions import Emissions, Smoothing, alike_words, word_classes
from lexbridge.alignment.encoding import Bitext
from lexbridge.alignment.grid import Grid
from lexbridge.alignment.hmm import Model
from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.alignment.stems import extend_stems
from lexbridge.alignment.symmetrize import MEAN, POSTERIOR
from lexbridge.alignment.training import Training
from lexbridge.settings.methods import AlignerSettings

WordPairs = Iterable[tuple[str, str]]

_KNOWN_LINKS = 3  # what a dictionary's entry counts as


@dataclass(frozen=True)
class Aligner:
    """What was learnt about two languages. Words are numbered from 0, with no reserved ids."""

    words: Sequence[Sequence[str]]  # of each language
    links: csr_array  # [the first language's words, the second's]: expected links
    counts: tuple[np.ndarray, ...]  # of each language's words, in the sentences trained on
    jumps: np.ndarray  # [the language generated, hmm.JUMPS]
    stems: tuple[list[str], ...]  # of each language's words
    priors: csr_array  # as `links`: above 0 for known pairs, and below for rejected ones
    # [training pairs]: as `Alignments.scores`, but with the links of each, and of its copies,
    # left out of the model.
    scores: np.ndarray
    smoothing: Smoothing
    classified: bool = True  # False in format 1, which has no classifier: POSTERIOR is then MEAN

    @classmethod
    def train(
        cls,
        text: Bitext,
        settings: AlignerSettings,
        known: WordPairs = (),
        rejected: WordPairs = (),
        threads: int = 1,
    ) -> "Aligner":
        """Start from the `known` pairs of words, and keep away from the `rejected` ones."""
        right, wrong = _word_table(known, text.spellings), _word_table(rejected, text.spellings)
        priors = _KNOWN_LINKS * (right - right * wrong) - wrong
        training = Training(text.sides, text.spellings, priors, threads)
        jumps = training.run(settings.unordered_rounds, settings.ordered_rounds).jumps
        assert jumps is not None
        words, links = [side.words for side in text.spellings], training.links.sorted_indices()
        learnt = training.counts, jumps, training.stems, priors, training.scores
        return cls(words, links, *learnt, Smoothing())

    def align(
        self,
        text: Bitext,
        symmetrization: str = POSTERIOR,
        threads: int = 1,
        classifier: LinkClassifier | None = None,
    ) -> Alignments:
        """The text's words must begin with `words`, and may go on with unseen ones."""
        if symmetrization == POSTERIOR and not self.classified:
            symmetrization = MEAN
        model = self.model(text, threads)
        classifier = classifier or shipped_classifier()
        return decode(model, text.spellings, symmetrization, classifier, threads)

    def reversed(self) -> "Aligner":
        return replace(
            self,
            words=self.words[::-1],
            links=csr_array(self.links.T),
            counts=self.counts[::-1],
            jumps=self.jumps[::-1],
            stems=self.stems[::-1],
            priors=csr_array(self.priors.T),
        )

    def model(self, text: Bitext, threads: int = 1) -> Model:
        """The hidden Markov models, set up for this text."""
        spellings = text.spellings
        grid, shape = Grid(text.sides), tuple(map(len, spellings))
        links, priors = (csr_array(table, copy=True) for table in (self.links, self.priors))
        for table in (links, priors):
            table.resize(shape)
        counts = [np.pad(c, (0, size - len(c))) for c, size in zip(self.counts, shape, strict=True)]
        stems = [
            group_numbers(extend_stems(known, side.words))
            for known, side in zip(self.stems, spellings, strict=True)
        ]
        classes = list(map(word_classes, spellings, counts))
        tables = links, alike_words(grid, spellings, threads), priors
        return Model(grid, Emissions(*tables, counts, stems, classes, self.smoothing), self.jumps)


def _word_table(pairs: WordPairs, spellings: Sequence[Spellings]) -> csr_array:
    """[first words, second words]: 1 for each pair whose words the text has."""
    pairs, found = set(pairs), []
    if pairs:
        ours, theirs = ({word: n for n, word in enumerate(side.words)} for side in spellings)
        found = [(ours[a], theirs[b]) for a, b in pairs if a in ours and b in theirs]
    places = tuple(np.array(found, np.int32).reshape(-1, 2).T)
    return csr_array((np.ones(len(found), np.float32), places), tuple(map(len, spellings)))
