"""What the encoder-decoder may get beyond the paper: starting vectors, and subwords."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from lexbridge.atomic import replacing
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.vocabulary import RESERVED

_PIECES = 1000
_START_LENGTH = 1.5


@dataclass(frozen=True)
class Aids:
    """Each list has an item for each language."""

    starts: list[np.ndarray]  # [words, size]: the tables, without their reserved rows
    pieces: list[Sentences]  # for each id, its pieces, from one list that the languages share

    @classmethod
    def prepare(cls, corpus: Corpus, size: int, seed: int) -> Self:
        # Imported here: the machine that trains needs neither SciPy nor SentencePiece.
        from sentencepiece import SentencePieceProcessor

        from lexbridge.corpus.pieces import learn_pieces
        from lexbridge.embeddings.verse_svd import verse_vectors

        words: Counter[str] = Counter()
        for vocabulary in corpus.vocabularies.values():
            words.update(dict(zip(vocabulary.words, vocabulary.counts, strict=True)))
        processor = SentencePieceProcessor(model_proto=learn_pieces(words, _PIECES, quiet=True))
        return cls(
            [_START_LENGTH * table for table in verse_vectors(corpus, size, seed).values()],
            [
                Sentences.join([[]] * RESERVED + processor.encode(vocabulary.words, num_threads=1))
                for vocabulary in corpus.vocabularies.values()
            ],
        )

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = {}
        for n, (start, bags) in enumerate(zip(self.starts, self.pieces, strict=True)):
            arrays |= {f"{n}/start": start, f"{n}/ids": bags.ids, f"{n}/lengths": bags.lengths}
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = safetensors.numpy.load_file(path)
        numbers = range(len(arrays) // 3)
        return cls(
            [arrays[f"{n}/start"] for n in numbers],
            [Sentences(arrays[f"{n}/ids"], arrays[f"{n}/lengths"]) for n in numbers],
        )
