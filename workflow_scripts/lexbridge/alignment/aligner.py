"""Word alignment by two hidden Markov models that are trained to agree, and a link classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.classifier import shipped_classifier
from lexbridge.alignment.decoding import Alignments, decode
from lexbridge.alignment.emissions import Emissions, Smoothing, alike_words, word_classes
from lexbridge.alignment.encoding import encode
from lexbridge.alignment.grid import Grid
from lexbridge.alignment.hmm import Model
from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.alignment.stems import extend_stems
from lexbridge.alignment.symmetrize import MEAN, POSTERIOR
from lexbridge.alignment.training import Training
from lexbridge.corpus.sentences import Sentences, Vocabulary
from lexbridge.formats.pharaoh import Links
from lexbridge.settings.methods import AlignerSettings

TokenPairs = Sequence[Sequence[Sequence[str]]]
WordPairs = Iterable[tuple[str, str]]

_KNOWN_LINKS = 3  # what a dictionary's entry counts as


@dataclass(frozen=True)
class Aligner:
    """What was learnt about two languages. Words are numbered from 0, with no reserved ids."""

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

    def reversed(self) -> "Aligner":
        return replace(
            self,
            links=csr_array(self.links.T),
            counts=self.counts[::-1],
            jumps=self.jumps[::-1],
            stems=self.stems[::-1],
            priors=csr_array(self.priors.T),
        )

    def model(
        self, sides: Sequence[Sentences], spellings: Sequence[Spellings], threads: int = 1
    ) -> Model:
        """The model of these sentences. `spellings` may go on with unseen words."""
        grid, shape = Grid(sides), tuple(map(len, spellings))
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


def numbered(pairs: TokenPairs) -> tuple[list[Sentences], list[Spellings]]:
    """What an aligner reads, from pairs of token lists. Words are in order of falling count."""
    words = [Vocabulary.build((pair[side] for pair in pairs), 1).words for side in (0, 1)]
    return _encode(pairs, words)


def train_aligner(
    sides: Sequence[Sentences],
    spellings: Sequence[Spellings],
    unordered: int,
    ordered: int,
    *,
    known: WordPairs = (),
    rejected: WordPairs = (),
    threads: int = 1,
) -> Aligner:
    """Run `unordered` iterations of IBM Model 1, and then `ordered` ones of the Markov models."""
    settings = AlignerSettings(unordered_rounds=unordered, ordered_rounds=ordered)
    return train_with_model(sides, spellings, settings, known, rejected, threads)[0]


def train_with_model(
    sides: Sequence[Sentences],
    spellings: Sequence[Spellings],
    settings: AlignerSettings,
    known: WordPairs = (),
    rejected: WordPairs = (),
    threads: int = 1,
) -> tuple[Aligner, Model]:
    """Also returns the model of the training text, which leaves each pair's own links out."""
    right, wrong = _word_table(known, spellings), _word_table(rejected, spellings)
    priors = _KNOWN_LINKS * (right - right * wrong) - wrong
    training = Training(sides, spellings, priors, threads)
    model = training.run(settings.unordered_rounds, settings.ordered_rounds)
    assert model.jumps is not None
    links, counts, stems = training.links.sorted_indices(), training.counts, training.stems
    return Aligner(links, counts, model.jumps, stems, priors, training.scores, Smoothing()), model


def find_links(
    aligner: Aligner,
    sides: Sequence[Sentences],
    spellings: Sequence[Spellings],
    symmetrization: str = POSTERIOR,
    threads: int = 1,
) -> Alignments:
    """`spellings` may go on, after the aligner's words, with unseen ones."""
    if symmetrization == POSTERIOR and not aligner.classified:
        symmetrization = MEAN
    model = aligner.model(sides, spellings, threads)
    return decode(model, spellings, symmetrization, shipped_classifier(), threads)


def learn_links(
    sides: Sequence[Sentences],
    spellings: Sequence[Spellings],
    settings: AlignerSettings,
    symmetrization: str = POSTERIOR,
    *,
    known: WordPairs = (),
    rejected: WordPairs = (),
    threads: int = 1,
) -> tuple[Aligner, Alignments]:
    """Train on the sentences, and align them. The scores leave each pair's own links out."""
    aligner, model = train_with_model(sides, spellings, settings, known, rejected, threads)
    model = replace(model, left_out=None)
    alignments = decode(model, spellings, symmetrization, shipped_classifier(), threads)
    return aligner, alignments._replace(scores=aligner.scores)


def align_tokens(
    aligner: Aligner,
    words: Sequence[Sequence[str]],
    pairs: TokenPairs,
    symmetrization: str = POSTERIOR,
) -> list[Links]:
    """As `find_links`, for pairs of token lists. `words` are each language's known ones."""
    return find_links(aligner, *_encode(pairs, words), symmetrization).sets()


def _encode(
    pairs: TokenPairs, words: Sequence[Sequence[str]]
) -> tuple[list[Sentences], list[Spellings]]:
    both = [encode((pair[side] for pair in pairs), words[side]) for side in (0, 1)]
    return [sentences for sentences, _ in both], [spellings for _, spellings in both]


def _word_table(pairs: WordPairs, spellings: Sequence[Spellings]) -> csr_array:
    """[first words, second words]: 1 for each pair whose words the text has."""
    pairs, found = set(pairs), []
    if pairs:
        ours, theirs = ({word: n for n, word in enumerate(side.words)} for side in spellings)
        found = [(ours[a], theirs[b]) for a, b in pairs if a in ours and b in theirs]
    places = tuple(np.array(found, np.int32).reshape(-1, 2).T)
    return csr_array((np.ones(len(found), np.float32), places), tuple(map(len, spellings)))
