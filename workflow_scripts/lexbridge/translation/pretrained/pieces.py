"""Growing a published tokenizer's pieces to fit a text."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from lexbridge.corpus.pieces import WORD_START, learn_pieces, parse_pieces

_LETTERS_PER_USE = 30  # a text supports one piece for this many letters, times the least count
_TOLERANCE = 0.01  # the share of a new piece's uses that may be in protected words
_PENALTY = 1.5  # on the log probability of a piece that goes beyond that, until it doesn't
_LONGEST_PIECE = 16  # characters, as in SentencePiece


@dataclass(frozen=True, eq=False)
class PieceModel:
    """How a tokenizer cuts words. A word here is normalised, and begins with WORD_START."""

    scores: Mapping[str, float]  # a piece's log probability or, under BPE, its merge's priority
    is_bpe: bool
    normalize: Callable[[str], str]

    def count_words(self, sentences: Iterable[str]) -> Counter[str]:
        return Counter(word for sentence in sentences for word in self.words(sentence))

    def words(self, sentence: str) -> list[str]:
        text = self.normalize(sentence).replace(WORD_START, " ")
        return [WORD_START + word for word in text.split()]

    def split(self, word: str) -> list[str]:
        """A run of unknown characters comes back whole."""
        return self._processor.encode(word, out_type=str)

    def pieces(self, sentence: str) -> list[str]:
        return self._processor.encode("".join(self.words(sentence)), out_type=str)

    def count_pieces(self, words: Mapping[str, int]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for pieces, count in zip(self._split_all(words), words.values(), strict=True):
            for piece in pieces:
                counts[piece] += count
        return counts

    def with_characters(self, words: Iterable[str]) -> Self:
        """Add the characters that are no pieces yet, as the least likely ones."""
        missing = sorted({character for word in words for character in word} - set(self.scores))
        lowest = min(self.scores.values())
        return replace(self, scores={**self.scores, **dict.fromkeys(missing, lowest)})

    def keeping(self, pieces: Collection[str]) -> Self:
        """Only `pieces`, all characters, and what BPE needs on its way to them."""
        kept = self._with_parts(pieces)
        scores = {p: score for p, score in self.scores.items() if len(p) == 1 or p in kept}
        return replace(self, scores=scores)

    def candidates(self, words: Counter[str], most: int, min_count: float) -> dict[str, float]:
        """Up to `most` pieces that would suit `words`, with their scores."""
        if self.is_bpe:
            return self._further_merges(words, most, min_count)
        letters = sum(len(word) * count for word, count in words.items())
        size = len(set("".join(words))) + round(letters / (_LETTERS_PER_USE * min_count))
        bare = Counter({word[1:]: count for word, count in words.items()})
        learnt = parse_pieces(learn_pieces(bare, min(most, size), quiet=True)).pieces
        normal = {piece.piece: piece.score for piece in learnt if piece.type == piece.NORMAL}
        return {p: score for p, score in normal.items() if p not in self.scores and _is_uniform(p)}

    def grown(
        self,
        candidates: Mapping[str, float],
        words: Counter[str],
        min_count: float,
        protected: Mapping[str, int],
    ) -> Self:
        """Add those candidates that `words` then use at least `min_count` times.

        The `protected` words, with their counts, are cut as before, or very nearly.
        """
        model = replace(self, scores={**self.scores, **candidates})
        model = model._sparing(protected, self, model.count_pieces(words))
        used = model.count_pieces(words)
        common = model._with_parts([piece for piece, count in used.items() if count >= min_count])
        kept = {p: score for p, score in model.scores.items() if p in self.scores or p in common}
        return replace(model, scores=kept)

    def _further_merges(self, words: Counter[str], most: int, min_count: float) -> dict[str, float]:
        """Go on with BPE where the tokenizer's own training stopped."""
        model, lowest, merges = self, min(self.scores.values()), dict[str, float]()
        while len(merges) < most:
            pairs: Counter[str] = Counter()
            for pieces, count in zip(model._split_all(words), words.values(), strict=True):
                for first, second in pairwise(pieces):
                    pairs[first + second] += count
            new = [
                (p, n) for p, n in pairs.most_common() if p not in model.scores and _is_uniform(p)
            ]
            if not new or new[0][1] < min_count:
                break
            # A few at a time, since the commonest merges take occurrences away from the others.
            for piece, count in new[: most - len(merges)]:
                if count >= max(min_count, new[0][1] / 2):
                    merges[piece] = lowest - len(merges) - 1
            model = replace(self, scores={**self.scores, **merges})
        return merges

    def _sparing(self, protected: Mapping[str, int], old: "PieceModel", uses: Counter[str]) -> Self:
        """Make new pieces less likely, or under BPE drop them, until they spare `protected`."""
        model = self
        while protected:
            intruders = {
                piece
                for piece, count in model.count_pieces(protected).items()
                if piece in model.scores and piece not in old.scores
                if count > _TOLERANCE * uses[piece]
            }
            if not intruders:
                break
            scores = dict(model.scores)
            for piece in intruders:
                scores[piece] -= _PENALTY
                if self.is_bpe:
                    del scores[piece]
            cuts = zip(protected.items(), model._split_all(protected), strict=True)
            protected = {
                word: n for (word, n), cut in cuts if not all(p in old.scores for p in cut)
            }
            model = replace(model, scores=scores)
        return model

    def _split_all(self, words: Iterable[str]) -> list[list[str]]:
        return self._processor.encode(list(words), out_type=str, num_threads=1)

    def _with_parts(self, pieces: Collection[str]) -> set[str]:
        if not self.is_bpe:
            return set(pieces)
        return {p[i:j] for p in pieces for j in range(1, len(p) + 1) for i in range(j)}

    @cached_property
    def _processor(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        proto = parse_pieces(b"")
        proto.trainer_spec.model_type = proto.trainer_spec.BPE if self.is_bpe else 1
        proto.normalizer_spec.add_dummy_prefix = False
        proto.normalizer_spec.remove_extra_whitespaces = False
        proto.pieces.add(piece=" unknown", type=proto.SentencePiece.UNKNOWN)
        for piece, score in self.scores.items():
            proto.pieces.add(piece=piece, score=score)
        return SentencePieceProcessor(model_proto=proto.SerializeToString())


def _is_uniform(piece: str) -> bool:
    """Whether it holds only letters or only punctuation. Numbers are better copied in parts."""
    kinds = {unicodedata.category(character)[0] for character in piece.lstrip(WORD_START)}
    return len(piece) <= _LONGEST_PIECE and (kinds <= {"L", "M"} or kinds <= {"P", "S"})
