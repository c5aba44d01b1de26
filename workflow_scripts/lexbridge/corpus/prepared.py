"""The prepared corpus: all that training reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from lexbridge.atomic import replacing
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.split import Split
from lexbridge.corpus.vocabulary import Vocabulary
from lexbridge.errors import LexbridgeError


@dataclass(frozen=True)
class Corpus:
    """Each dict is keyed by language. Row i of `train` or `dev` is one verse in every language."""

    vocabularies: dict[str, Vocabulary]
    train: dict[str, Sentences]
    dev: dict[str, Sentences]

    @property
    def languages(self) -> list[str]:
        return list(self.vocabularies)

    @classmethod
    def build(
        cls, texts: Mapping[str, Mapping[str, Sequence[str]]], split: Split, min_count: int
    ) -> Self:
        """Encode `texts[language][verse id]`, with vocabularies from the training verses alone."""
        corpus = cls({}, {}, {})
        for language, verses in sorted(texts.items()):
            train = [verses.get(key, ()) for key in split.train]
            dev = [verses.get(key, ()) for key in split.dev]
            vocabulary = Vocabulary.build(train, min_count)
            if not vocabulary.words:
                raise LexbridgeError(
                    f"No word of `{language}` occurs {min_count} times in the training verses. "
                    "Lower `vocabulary.min_count`, or check that its tokenizer splits words."
                )
            corpus.vocabularies[language] = vocabulary
            corpus.train[language] = Sentences.join([vocabulary.encode(verse) for verse in train])
            corpus.dev[language] = Sentences.join([vocabulary.encode(verse) for verse in dev])
        return corpus

    def unaligned(self, seed: int) -> "Corpus":
        """Each language in an order of its own, which owes nothing to the order of the verses."""

        def shuffled(code: str, side: Sentences) -> Sentences:
            ordered = sorted(ids.tolist() for ids in side.split())
            order = np.random.default_rng([seed, *code.encode()]).permutation(len(side))
            return Sentences.join(ordered).take(order)

        train, dev = (
            {code: shuffled(code, side) for code, side in part.items()}
            for part in (self.train, self.dev)
        )
        return Corpus(self.vocabularies, train, dev)

    def save(self, path: Path) -> None:
        arrays = {}
        for language, vocabulary in self.vocabularies.items():
            text = vocabulary.to_text().encode()
            arrays[f"vocabulary/{language}"] = np.frombuffer(text, dtype=np.uint8)
            for part, side in (("train", self.train[language]), ("dev", self.dev[language])):
                arrays[f"{part}/{language}/ids"] = side.ids
                arrays[f"{part}/{language}/lengths"] = side.lengths
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = safetensors.numpy.load_file(path)
        corpus = cls({}, {}, {})
        for language in sorted({key.split("/")[1] for key in arrays}):
            text = arrays[f"vocabulary/{language}"].tobytes().decode()
            corpus.vocabularies[language] = Vocabulary.from_text(text)
            for part, sides in (("train", corpus.train), ("dev", corpus.dev)):
                key = f"{part}/{language}"
                sides[language] = Sentences(arrays[f"{key}/ids"], arrays[f"{key}/lengths"])
        return corpus
