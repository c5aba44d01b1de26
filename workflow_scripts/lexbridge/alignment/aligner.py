"""Word alignment by two hidden Markov models that are trained to agree, and a link classifier.

`Aligner.train(bitext, settings)` learns, and `aligner.align(bitext)` links that text or a new one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment import MEAN, POSTERIOR
from lexbridge.alignment.bitext import Bitext, TokenPairs
from lexbridge.alignment.classifier import LinkClassifier, shipped_classifier
from lexbridge.alignment.decoding import (
    LEAST_PROBABILITY,
    THRESHOLDS,
    Alignments,
    consistent_spans,
    decode,
)
from lexbridge.alignment.emissions import Emissions, Smoothing, word_classes
from lexbridge.alignment.hmm import JUMPS, Model
from lexbridge.alignment.joining import join
from lexbridge.alignment.spelling import (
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
from lexbridge.sparse import indicator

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
        known: Iterable[Pair] = (),
        rejected: Iterable[Pair] = (),
        threads: int = 1,
    ) -> "Aligner":
        """Start from the `known` pairs of words, and keep away from the `rejected` ones."""
        right, wrong = _word_table(known, text), _word_table(rejected, text)
        priors = _KNOWN_LINKS * (right - right * wrong) - wrong  # a rejection wins
        training = Training(text, priors, threads)
        training.run(settings)
        assert training.jumps is not None
        return cls(
            words=[side.words for side in text.spellings],
            links=training.links.sorted_indices(),
            counts=training.counts,
            jumps=training.jumps,
            stems=training.stems,
            priors=priors,
            scores=training.scores,
            smoothing=Smoothing(),
        )

    def align(
        self,
        text: Bitext,
        symmetrization: str = POSTERIOR,
        threads: int = 1,
        classifier: LinkClassifier | None = None,
        encoded: Alignments | None = None,
    ) -> Alignments:
        """The text's words must begin with `words`, and may go on with unseen ones.

        `encoded` is an encoder's links of the text, to be joined with POSTERIOR's or MEAN's.
        """
        if symmetrization == POSTERIOR and not self.classified:
            symmetrization = MEAN
        model = self._model(text, threads)
        classifier = classifier or shipped_classifier()
        threshold = THRESHOLDS.get(symmetrization, 0)
        if encoded is None:
            return decode(model, text.spellings, symmetrization, classifier, threads, threshold)
        links = decode(
            model, text.spellings, symmetrization, classifier, threads, LEAST_PROBABILITY
        )
        return join(links, encoded, text, self.priors).above(threshold)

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

    def _model(self, text: Bitext, threads: int) -> Model:
        """The hidden Markov models, with room for the text's unseen words."""
        links, priors = self.links.copy(), self.priors.copy()
        links.resize(text.shape)
        priors.resize(text.shape)
        counts, stems = [], []
        for side, spellings in enumerate(text.spellings):
            unseen = len(spellings) - len(self.counts[side])
            counts.append(np.pad(self.counts[side], (0, unseen)))
            stems.append(group_numbers(extend_stems(self.stems[side], spellings.words)))
        classes = list(map(word_classes, text.spellings, counts))
        alike = text.alike_words(threads)
        emissions = Emissions(links, alike, priors, counts, stems, classes, self.smoothing)
        return Model(text.grid, emissions, self.jumps)


def _word_table(pairs: Iterable[Pair], text: Bitext) -> csr_array:
    """[first words, second words]: 1 for each pair whose words the text has."""
    pairs, cells = set(pairs), []
    if pairs:
        source, target = ({word: n for n, word in enumerate(side.words)} for side in text.spellings)
        cells = [(source[a], target[b]) for a, b in pairs if a in source and b in target]
    return indicator(cells, text.shape)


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
            source_span, target_span = spans[n]
            found[tuple(source[source_span]), tuple(target[target_span])] = None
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
            parts[f"counts/{code}"] = counts
            parts[f"stem_starts/{code}"] = np.array(starts, np.uint8)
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
        jumps = array("jumps")
        if list(map(len, counts)) != shape or jumps.shape != (2, JUMPS):
            raise LexbridgeError(f"{path}: its words and its tables disagree. Train it again.")
        links = load_table(file, group, shape)
        is_current = f"{group}/smoothing" in file.keys()  # noqa: SIM118 (the file is no mapping)
        if is_current:
            stems = tuple(stems_at(words[code], array(f"stem_starts/{code}")) for code in order)
            priors = load_table(file, f"{group}/priors", shape)
            scores, smoothing = array("scores"), Smoothing(*array("smoothing").tolist())
        else:  # from a lexicon folder of format 1, whose links stay as they were
            stems = tuple(first_letters(words[code]) for code in order)
            priors = csr_array(tuple(shape), dtype=np.float32)
            scores, smoothing = np.zeros(0), _FORMAT1_SMOOTHING
        known = [words[code] for code in order]
        aligner = Aligner(known, links, counts, jumps, stems, priors, scores, smoothing, is_current)
    return aligner if list(pair) == order else aligner.reversed()
