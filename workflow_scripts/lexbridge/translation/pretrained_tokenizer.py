"""A Hugging Face tokenizer's pieces: reading them, growing them to fit a text, and writing them.

T5 and NLLB keep theirs in `tokenizer.json`. Marian and M2M100 have SentencePiece models, and
number the pieces in `vocab.json`.
"""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from lexbridge.atomic import write_json
from lexbridge.corpus.tokenizers import WORD_START, learn_pieces, parse_pieces

_PIECE_FILES = {
    "MarianTokenizer": ("source.spm", "target.spm"),
    "M2M100Tokenizer": ("sentencepiece.bpe.model",),
}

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
            common = pairs.most_common()
            new = [(p, n) for p, n in common if p not in model.scores and _is_uniform(p)]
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
        """Under BPE, with all their substrings, since a piece is merged from those."""
        if not self.is_bpe:
            return set(pieces)
        return {p[i:j] for p in pieces for j in range(1, len(p) + 1) for i in range(j)}

    @cached_property
    def _processor(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        proto = parse_pieces(b"")
        spec = proto.trainer_spec
        spec.model_type = spec.BPE if self.is_bpe else spec.UNIGRAM
        proto.normalizer_spec.add_dummy_prefix = False
        proto.normalizer_spec.remove_extra_whitespaces = False
        proto.pieces.add(piece=" unknown", type=proto.SentencePiece.UNKNOWN)
        for piece, score in self.scores.items():
            proto.pieces.add(piece=piece, score=score)
        return SentencePieceProcessor(model_proto=proto.SerializeToString())


def token_ids(tokenizer: Any) -> dict[str, int]:
    """Every token, in the order of the ids."""
    ids = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    return dict(sorted(ids.items(), key=lambda item: item[1]))


def has_pieces(tokenizer: Any) -> bool:
    return tokenizer.is_fast or type(tokenizer).__name__ in _PIECE_FILES


def piece_models(tokenizer: Any) -> list[PieceModel]:
    """The source's and the target's, which are one object unless the tokenizer is Marian's."""
    if tokenizer.is_fast:
        backend = tokenizer.backend_tokenizer
        model, added = json.loads(backend.to_str())["model"], tokenizer.get_added_vocab()
        is_bpe = model["type"] == "BPE"
        scores = {p: -n for p, n in model["vocab"].items()} if is_bpe else dict(model["vocab"])
        scores = {piece: score for piece, score in scores.items() if piece not in added}
        normalize = backend.normalizer.normalize_str if backend.normalizer else str
        return [PieceModel(scores, is_bpe, normalize)] * 2
    if hasattr(tokenizer, "spm_source"):
        return [_from_sentencepiece(side) for side in (tokenizer.spm_source, tokenizer.spm_target)]
    return [_from_sentencepiece(tokenizer.sp_model)] * 2


def rewrite(
    tokenizer: Any,
    models: Sequence[PieceModel],
    tokens: Sequence[str],
    special: Collection[str],
    folder: Path,
) -> Any:
    """Save the tokenizer to `folder` with these `tokens` and piece `models`, and open it there.

    `special` are those of the tokens that become special. All else stays, normalisation included.
    """
    from transformers import AutoTokenizer

    tokenizer.save_pretrained(folder)
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    if tokenizer.is_fast:
        ids = {token: number for number, token in enumerate(tokens)}
        _rewrite_json(folder / "tokenizer.json", models[0], ids)
    else:
        # M2M100 numbers its languages after all else, and Marian's converters expect <pad> there.
        languages = getattr(tokenizer, "lang_token_to_id", {})
        last = list(languages) or [tokenizer.pad_token]
        ordered = [token for token in tokens if token not in last] + last
        ids = {token: number for number, token in enumerate(ordered)}
        write_json(folder / "vocab.json", {t: n for t, n in ids.items() if t not in languages})
        for name, model in zip(_PIECE_FILES[type(tokenizer).__name__], models, strict=False):
            _rewrite_sentencepiece(folder / name, model)
    added = settings.pop("added_tokens_decoder", {}).values()
    if added:
        settings["added_tokens_decoder"] = {ids[token["content"]]: token for token in added}
    write_json(folder / "tokenizer_config.json", settings)
    (folder / "added_tokens.json").unlink(missing_ok=True)
    rewritten = AutoTokenizer.from_pretrained(folder)
    if special:
        rewritten.add_special_tokens({"extra_special_tokens": list(special)}, False)
    return rewritten


def _from_sentencepiece(processor: Any) -> PieceModel:
    proto = parse_pieces(processor.serialized_model_proto())
    scores = {p.piece: p.score for p in proto.pieces if p.type == p.NORMAL}
    is_bpe = proto.trainer_spec.model_type == proto.trainer_spec.BPE
    return PieceModel(scores, is_bpe, processor.normalize)


def _rewrite_sentencepiece(path: Path, model: PieceModel) -> None:
    proto = parse_pieces(path.read_bytes())
    reserved = {p.piece: p.type for p in proto.pieces if p.type != p.NORMAL}
    proto.ClearField("pieces")
    for piece, kind in reserved.items():
        proto.pieces.add(piece=piece, type=kind)
    for piece, score in model.scores.items():
        if piece not in reserved:
            proto.pieces.add(piece=piece, score=score)
    path.write_bytes(proto.SerializeToString())


def _rewrite_json(path: Path, model: PieceModel, ids: dict[str, int]) -> None:
    whole = json.loads(path.read_bytes())
    stored = whole["model"]
    if model.is_bpe:
        new = [piece for piece in model.scores if piece not in stored["vocab"]]
        halves = [[piece[:cut], piece[cut:]] for piece in new for cut in range(1, len(piece))]
        merges = stored["merges"] + halves
        stored["merges"] = [[a, b] for a, b in merges if a in ids and b in ids and a + b in ids]
        stored["vocab"] = ids
    else:
        stored["unk_id"] = ids[stored["vocab"][stored["unk_id"]][0]]
        stored["vocab"] = [[token, model.scores.get(token, 0.0)] for token in ids]
    for token in whole["added_tokens"]:
        token["id"] = ids[token["content"]]
    for token in (whole["post_processor"] or {}).get("special_tokens", {}).values():
        token["ids"] = [ids[name] for name in token["tokens"]]
    write_json(path, whole)


def _is_uniform(piece: str) -> bool:
    """Whether it holds only letters or only punctuation. Numbers are better copied in parts."""
    kinds = {unicodedata.category(character)[0] for character in piece.lstrip(WORD_START)}
    return len(piece) <= _LONGEST_PIECE and (kinds <= {"L", "M"} or kinds <= {"P", "S"})
