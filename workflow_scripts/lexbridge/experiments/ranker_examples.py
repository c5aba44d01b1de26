"""The ranker's examples: candidates with their features, and whether each is right."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from lexbridge.alignment.aligner import Aligner, load_aligner
from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.segments import stored_lines
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.genre_corpora import Answer, Kind, answers, read_dictionaries
from lexbridge.formats.dictionary import Dictionary
from lexbridge.lexicon.features import Direction, Language, directions
from lexbridge.lexicon.induction import describe

# From one direction of one corpus, so that no large corpus and no easy kind rules the fit.
_MOST_WORDS = {
    Kind.TRANSLATED: 2000,
    Kind.SEEN_ONCE: 500,
    Kind.KEPT: 60,
    Kind.MOSTLY_KEPT: 120,
    Kind.UNCOVERED: 250,
}


@dataclass(frozen=True)
class Examples:
    """One word's candidates adjoin."""

    names: list[str]
    features: np.ndarray  # float16 [candidates, names]
    right: np.ndarray  # bool [candidates]
    sizes: np.ndarray  # [words]: the number of its candidates
    kinds: np.ndarray  # [words]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            raise LexbridgeError(
                "There are no examples to fit the ranker on. Check that each corpus has a "
                "dictionary of its own languages."
            )
        names = [field.name for field in fields(cls)[1:]]
        return cls(parts[0].names, *(np.concatenate([vars(p)[n] for p in parts]) for n in names))

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path)
        return cls(json.loads(arrays.pop("names").tobytes()), **arrays)

    def save(self, path: Path) -> None:
        names = np.frombuffer(json.dumps(self.names).encode(), np.uint8)
        save_arrays(path, vars(self) | {"names": names})


def collect(
    pairs: list[Pair],
    seed: int,
    corpus: Path,
    aligners: Path,
    neural: Path | None,
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """The step for one corpus. `pairs` name the `dictionaries`, and `test_words` stay out."""
    text, pair = Corpus.load(corpus), pairs[0]
    vectors = {code: load_vectors(neural, code).matrix for code in pair} if neural else {}
    barred: dict[str, set[str]] = {code: set() for code in pair}
    for path in test_words:
        barred[path.stem.partition("-")[0]].update(stored_lines(path))
    languages = dict(zip(pair, describe(text, pair, 1, vectors), strict=True))
    gold = read_dictionaries(pairs, dictionaries)
    found = both_ways(load_aligner(aligners, pair), languages, gold, barred, seed)
    Examples.join(list(found)).save(out)


def both_ways(
    aligner: Aligner,
    languages: Mapping[str, Language],
    dictionaries: Mapping[Pair, Dictionary],
    barred: Mapping[str, Collection[str]],
    seed: int,
) -> Iterator[Examples]:
    """A `barred` word is in no example, either as its source or as a right translation."""
    one, other = languages
    rng = np.random.default_rng(seed)
    both = directions(aligner, languages[one], languages[other])
    for pair, direction in zip([(one, other), (other, one)], both, strict=True):
        source, target = (languages[code] for code in pair)
        allowed = {
            word: answer
            for word, answer in answers(source, target, dictionaries[pair]).items()
            if source.spellings.words[word] not in barred[pair[0]]
            and not any(target.spellings.words[n] in barred[pair[1]] for n in answer.targets)
        }
        drawn = [
            word
            for kind, most in _MOST_WORDS.items()
            for word in rng.permutation([w for w in allowed if allowed[w].kind == kind])[:most]
        ]
        yield from _examples(direction, {word: allowed[word] for word in sorted(drawn)})


def _examples(direction: Direction, gold: Mapping[int, Answer]) -> Iterator[Examples]:
    for block in direction.candidates(np.array(list(gold), int)):
        words, sizes = np.unique(block.sources, return_counts=True)
        proposed = zip(block.sources.tolist(), block.targets.tolist(), strict=True)
        yield Examples(
            names=list(block.features),
            features=np.stack(list(block.features.values()), axis=1, dtype=np.float16),
            right=np.array([target in gold[source].targets for source, target in proposed]),
            sizes=sizes,
            kinds=np.array([gold[word].kind for word in words]),
        )
