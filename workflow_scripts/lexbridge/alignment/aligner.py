"""Word alignment by two hidden Markov models that are trained to agree, and a link classifier.

`Aligner.train(bitext, settings)` learns, and `aligner.align(bitext)` links that text or a new one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment import MEAN, POSTERIOR
from lexbridge.alignment.bitext import Bitext, Grid, TokenPairs
from lexbridge.alignment.classifier import LinkClassifier, shipped_classifier
from lexbridge.alignment.decoding import Alignments, consistent_spans, decode
from lexbridge.alignment.emissions import Emissions, Smoothing, alike_words, word_classes
from lexbridge.alignment.hmm import JUMPS, Model
from lexbridge.alignment.spelling import (
    Spellings,
    extend_stems,
    first_letters,
    group_numbers,
    stems_at,
)
from lexbridge.alignment.training import Training
from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.model_file import load_table, named, open_model, save_model, table_arrays
from lexbridge.errors import LexbridgeError
from lexbridge.settings.methods import AlignerSettings

WordPairs = Iterable[tuple[str, str]]

_KNOWN_LINKS = 3  # what a dictionary's entry counts as

Phrase = tuple[str, ...]

_PHRASES_PER_SENTENCE = 30

_FORMAT1_SMOOTHING = Smoothing(20.0, 5.0, 0.15, 0.15, class_prior=np.inf)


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
        for n in rng.permutation(len(spans))[:_PHRASES_PER_SENTENCE]:
            found[tuple(source[spans[n][0]]), tuple(target[spans[n][1]])] = None
    return list(found)


def save_aligners(path: Path, aligners: Mapping[Pair, Aligner]) -> None:
    arrays: dict[str, np.ndarray] = {}
    words: dict[str, list[str]] = {}
    for pair, aligner in aligners.items():
        words |= zip(pair, map(list, aligner.words), strict=True)
        parts = table_arrays(aligner.links) | named("priors", table_arrays(aligner.priors))
        parts |= {"jumps": aligner.jumps, "scores": aligner.scores}
        parts["smoothing"] = np.array(aligner.smoothing)
        for code, counts, stems in zip(pair, aligner.counts, aligner.stems, strict=True):
            starts = [word.lower().index(s) for word, s in zip(words[code], stems, strict=True)]
            parts |= {f"counts/{code}": counts, f"stem_starts/{code}": np.array(starts, np.uint8)}
        arrays |= named(f"aligners/{'-'.join(pair)}", parts)
    save_model(path, words, arrays)


def load_aligner(path: Path, pair: Pair) -> Aligner:
    """The aligner from the pair's first language to its second."""
    order = sorted(pair)
    group = f"aligners/{'-'.join(order)}"
    with open_model(path) as (words, file):

        def array(name: str) -> np.ndarray:
            return file.get_tensor(f"{group}/{name}")

        counts = tuple(array(f"counts/{code}") for code in order)
        shape = [len(words[code]) for code in order]
        if list(map(len, counts)) != shape or array("jumps").shape != (2, JUMPS):
            raise LexbridgeError(f"{path}: its words and its tables disagree. Train it again.")
        links = load_table(file, group, shape)
        common = [words[code] for code in order], links, counts, array("jumps")
        if f"{group}/smoothing" in file.keys():  # noqa: SIM118 (the file is no mapping)
            stems = tuple(stems_at(words[code], array(f"stem_starts/{code}")) for code in order)
            priors = load_table(file, f"{group}/priors", shape)
            smoothing = Smoothing(*array("smoothing").tolist())
            aligner = Aligner(*common, stems, priors, array("scores"), smoothing)
        else:  # from a lexicon folder of format 1, whose links stay as they were
            stems = tuple(first_letters(words[code]) for code in order)
            priors = csr_array(tuple(shape), dtype=np.float32)
            aligner = Aligner(
                *common, stems, priors, np.zeros(0), _FORMAT1_SMOOTHING, classified=False
            )
    return aligner if list(pair) == order else aligner.reversed()
