"""The ranker's examples: candidates with their features, and whether each is right.

A dictionary says what is right, or else the text itself: the links of its other sentences are the
answer key for a small sample of it. That is self-supervision, and it suits any language.
"""

import gzip
import io
import json
import re
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from lexbridge.alignment.aligner import Aligner
from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.text import normalise
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.genre_corpora import Answer, Kind, answers, part_of, turned_round
from lexbridge.formats.dictionary import Dictionary, read_dictionary
from lexbridge.lexicon.features import Direction, directions
from lexbridge.lexicon.induction import describe, train_aligners
from lexbridge.settings.methods import AlignerSettings

_LEAST_LINKS, _LEAST_SHARE = 1.5, 0.15  # of a pair in an answer key; the share is of its word's
_DEFAULT_SAMPLE = 0.2  # of a corpus that has neither a dictionary nor samples

# A headword with its sounds and its part of speech, and the lines up to the next one.
_WIKDICT_ENTRY = re.compile(r"^([^/<\n]+?)(?: /.*/)? <.*>\n((?:.*[^>\n]\n)*)", re.MULTILINE)
_WIKDICT_SENSE = re.compile(r"^\d+\. (.+)", re.MULTILINE)
_NO_PART_OF_A_WORD = re.compile(r" \d+\.$|\u0301")  # a gloss's number, or a mark of stress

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
                "There are no examples to fit the ranker on. Check that each corpus's dictionary "
                "is of its own languages, and that its samples are much smaller than it."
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
    pair: Pair,
    samples: list[int],
    settings: AlignerSettings,
    seed: int,
    corpus: Path,
    neural: Path | None,
    dictionary: Path | None,
    out: Path,
) -> None:
    """The step for one corpus. `neural` is of its largest sample, or else of the whole."""
    whole, rng = Corpus.load(corpus), np.random.default_rng(seed)
    vectors = {code: load_vectors(neural, code).matrix for code in pair} if neural else {}
    found: list[Examples] = []
    if dictionary:
        read = read_wikdict if dictionary.suffix == ".deb" else read_dictionary
        listed = read(dictionary, languages=pair)
        keys = {pair: listed, pair[::-1]: turned_round(listed)}
        found += _both_ways(whole, keys, settings, {} if samples else vectors, rng)
    elif not samples:
        samples, vectors = [int(_DEFAULT_SAMPLE * len(whole.train[pair[0]]))], {}
    if samples:
        largest = max(samples)
        if 2 * largest > len(whole.train[pair[0]]):
            raise LexbridgeError(f"A sample of {largest} pairs is over half of {corpus}.")
        [(order, rest)] = train_aligners(part_of(whole, slice(largest, None)), settings).items()
        keys = {order: answer_key(rest), order[::-1]: answer_key(rest.reversed())}
        for size in samples:
            sample = part_of(whole, slice(size))
            found += _both_ways(sample, keys, settings, vectors if size == largest else {}, rng)
    Examples.join(found).save(out)


def answer_key(aligner: Aligner) -> Dictionary:
    """Each word's main translations by its raw links, which owe nothing to any ranker."""
    (sources, targets), links = aligner.words, aligner.links.tocoo()
    least = np.maximum(_LEAST_SHARE * aligner.links.sum(axis=1), _LEAST_LINKS)
    sure = links.data >= least[links.row]
    key: Dictionary = {}
    for row, column in zip(links.row[sure], links.col[sure], strict=True):
        key.setdefault(sources[row], []).append(targets[column])
    return key


def read_wikdict(path: Path, languages: Pair) -> Dictionary:
    """The one-word pairs in one of Debian's packages of WikDict's dictionaries."""
    _, _, archive = path.read_bytes().partition(b"data.tar.xz")
    try:
        with tarfile.open(fileobj=io.BytesIO(archive[49:])) as files:  # after the member's header
            [packed] = (files.extractfile(file) for file in files if file.name.endswith(".dict.dz"))
            text = gzip.decompress(packed.read()).decode() if packed else ""
    except (tarfile.TarError, ValueError, EOFError):
        text = ""
    if "WikDict" not in text[:1000]:
        raise LexbridgeError(f"{path} is not a package of a FreeDict+WikDict dictionary.")
    dictionary: Dictionary = {}
    for headword, body in _WIKDICT_ENTRY.findall(text):
        senses = _WIKDICT_SENSE.findall(body) if body.startswith("1. ") else body.split("\n")[:1]
        listed = (w for sense in senses for w in _NO_PART_OF_A_WORD.sub("", sense).split(", "))
        words = [normalise(w, languages[1], lowercase=True) for w in listed if w and " " not in w]
        if words and " " not in headword:
            word = normalise(headword, languages[0], lowercase=True)
            dictionary.setdefault(word, []).extend(words)
    return dictionary


def _both_ways(
    text: Corpus,
    keys: Mapping[Pair, Dictionary],
    settings: AlignerSettings,
    vectors: Mapping[str, np.ndarray],
    rng: np.random.Generator,
) -> Iterator[Examples]:
    [(pair, aligner)] = train_aligners(text, settings).items()
    languages = dict(zip(pair, describe(text, pair, 1, vectors), strict=True))
    both = directions(aligner, *languages.values())
    for (source, target), direction in zip([pair, pair[::-1]], both, strict=True):
        gold = answers(languages[source], languages[target], keys[source, target])
        drawn = [
            word
            for kind, most in _MOST_WORDS.items()
            for word in rng.permutation([w for w in gold if gold[w].kind == kind])[:most]
        ]
        yield from _examples(direction, {word: gold[word] for word in sorted(drawn)})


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
