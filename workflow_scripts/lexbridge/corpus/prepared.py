"""The prepared corpus, which is all that training reads, and its split into train and dev."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np

from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.segments import joined_text, read_segments
from lexbridge.corpus.sentences import UNK, Sentences, Vocabulary
from lexbridge.errors import LexbridgeError
from lexbridge.settings.corpus import Splitting


@dataclass(frozen=True)
class Split:
    """References of training and development sentences, the same on every machine."""

    train: list[str]
    dev: list[str]
    # For the first verse of each range that some language has as one text: all its verses.
    ranges: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def read(self, path: Path) -> dict[str, str]:
        """One language's sentences or tokens, with each range's under its first verse."""
        texts = read_segments(path)
        for first, refs in self.ranges.items():
            texts[first] = joined_text([texts.get(ref, "") for ref in refs])
            for ref in refs[1:]:
                texts.pop(ref, None)
        return texts


def seeded_order(keys: Iterable[str], seed: int) -> list[str]:
    """Shuffle by a hash of each key, so that adding or removing keys moves no other."""
    return sorted(keys, key=lambda key: seeded_hash(key, seed))


def seeded_hash(key: object, seed: int) -> bytes:
    return hashlib.sha256(f"{seed}\0{key}".encode()).digest()


def draw_split(
    languages: Sequence[Collection[str]], settings: Splitting, seed: int, *, partial: bool
) -> Split:
    """Split the references that all `languages` have or, if `partial`, that any two have.

    Dev sentences are those with the most languages, and never more than a fifth of the whole.
    A corpus too small for `train` trains on all the rest.
    """
    coverage = Counter(ref for refs in languages for ref in refs)
    needed = 2 if partial else len(languages)
    shared = seeded_order((ref for ref, count in coverage.items() if count >= needed), seed)
    if len(shared) < 5:
        raise LexbridgeError(
            f"The corpora share {len(shared)} sentences or verse ids, too few to train on. "
            "Check that they number them in the same way."
        )
    held_out = sorted(shared, key=lambda ref: -coverage[ref])[: min(settings.dev, len(shared) // 5)]
    taken = set(held_out)
    train = [ref for ref in shared if ref not in taken][: settings.train]
    return Split(train + held_out if settings.train_on_dev else train, held_out)


@dataclass(frozen=True)
class Corpus:
    """Each dict is keyed by language. Row i of `train` or `dev` is one sentence in them all."""

    vocabularies: dict[str, Vocabulary]
    train: dict[str, Sentences]
    dev: dict[str, Sentences]
    chosen_pairs: tuple[tuple[str, str], ...] = ()  # none stands for all

    @property
    def languages(self) -> list[str]:
        return list(self.vocabularies)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The pairs of languages to align and to make lexicons for, each in one order only."""
        return list(self.chosen_pairs or combinations(self.languages, 2))

    @property
    def words(self) -> dict[str, list[str]]:
        return {code: vocabulary.words for code, vocabulary in self.vocabularies.items()}

    @classmethod
    def build(
        cls, texts: Mapping[str, Mapping[str, Sequence[str]]], split: Split, min_count: int = 1
    ) -> Self:
        """Encode `texts[language][reference]`, with vocabularies of the training text alone."""
        corpus = cls({}, {}, {})
        for language, sentences in sorted(texts.items()):
            train = [sentences.get(ref, ()) for ref in split.train]
            dev = [sentences.get(ref, ()) for ref in split.dev]
            corpus.vocabularies[language] = vocabulary = Vocabulary.build(train)
            corpus.train[language] = vocabulary.encode_all(train)
            corpus.dev[language] = vocabulary.encode_all(dev)
        return corpus.frequent(min_count)

    def frequent(self, min_count: int) -> Self:
        """With UNK for each word that the training text has under `min_count` times."""
        corpus = replace(self, vocabularies={}, train={}, dev={})
        for language, known in self.vocabularies.items():
            words = known.frequent(min_count)
            if not words:
                raise LexbridgeError(
                    f"No word of `{language}` occurs {min_count} times in the training sentences. "
                    "Lower `vocabulary.min_count`, or check that its tokenizer splits words."
                )
            kept = Vocabulary(dict(zip(words, known.counts, strict=False)))
            corpus.vocabularies[language] = kept
            for part, whole in ((corpus.train, self.train), (corpus.dev, self.dev)):
                side = whole[language]
                part[language] = Sentences(
                    np.where(side.ids < len(kept), side.ids, UNK), side.lengths
                )
        return corpus

    def unaligned(self, seed: int) -> "Corpus":
        """Each language in an order of its own, which owes nothing to the original one."""

        def shuffled(code: str, side: Sentences) -> Sentences:
            ordered = sorted(ids.tolist() for ids in side.split())
            order = np.random.default_rng([seed, *code.encode()]).permutation(len(side))
            return Sentences.join(ordered).take(order)

        train, dev = (
            {code: shuffled(code, side) for code, side in part.items()}
            for part in (self.train, self.dev)
        )
        return Corpus(self.vocabularies, train, dev, self.chosen_pairs)

    def save(self, path: Path) -> None:
        arrays = {}
        for language, vocabulary in self.vocabularies.items():
            text = vocabulary.to_text().encode()
            arrays[f"vocabulary/{language}"] = np.frombuffer(text, dtype=np.uint8)
            for part, side in (("train", self.train[language]), ("dev", self.dev[language])):
                arrays[f"{part}/{language}/ids"] = side.ids
                arrays[f"{part}/{language}/lengths"] = side.lengths
        if self.chosen_pairs:
            arrays["pairs"] = np.array([list(map(self.languages.index, p)) for p in self.pairs])
        save_arrays(path, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path)
        languages = sorted({key.split("/")[1] for key in arrays if "/" in key})
        pairs = tuple((languages[i], languages[j]) for i, j in arrays.get("pairs", ()))
        corpus = cls({}, {}, {}, pairs)
        for language in languages:
            text = arrays[f"vocabulary/{language}"].tobytes().decode()
            corpus.vocabularies[language] = Vocabulary.from_text(text)
            for part, sides in (("train", corpus.train), ("dev", corpus.dev)):
                key = f"{part}/{language}"
                sides[language] = Sentences(arrays[f"{key}/ids"], arrays[f"{key}/lengths"])
        return corpus
