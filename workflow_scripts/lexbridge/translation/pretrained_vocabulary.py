"""A published model's new vocabulary: its pieces, chosen by how well the old ones fit the text,
and the rows that they start from.
"""

import tempfile
import unicodedata
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.atomic import write_lines
from lexbridge.corpus.segments import stored_tokens
from lexbridge.corpus.text import UNSPACED
from lexbridge.corpus.tokenizers import WORD_START
from lexbridge.formats.vectors import Vectors
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import CbowSettings, Swap
from lexbridge.translation.pretrained_tokenizer import PieceModel
from lexbridge.translation.projection import PROJECTIONS, LinkCounts, Request, project

# The old pieces don't fit a language if its text takes this many times the tokens that it would
# with pieces of its own, or if this share of its characters is unknown.
_MOST_EXCESS, _MOST_UNKNOWN = 1.7, 0.1
# A language that fits gets only those pieces that are at least this share of its tokens.
_DOMAIN_SHARE = 5e-4
# Pieces are learnt from distinct words of so many letters in all. In a script without spaces a
# word is a whole clause, so a large text has far more.
_MOST_LETTERS = 1_500_000

# A script is a text's own if it has this share of the letters. A character is rare if it lacks so
# many uses or this share of all, and the model then hardly learns it.
_OWN_SCRIPT, _LEAST_USES, _LEAST_SHARE = 0.01, 5, 1e-6

_LONGEST_ALIGNED = 100  # tokens, in a sentence that the aligner gets


@dataclass(frozen=True)
class Fit:
    """How well a tokenizer suits one language's text."""

    excess: float  # its tokens, as a multiple of those with pieces added for the text
    unknown: float  # the share of characters that it lacks

    @property
    def is_poor(self) -> bool:
        return self.excess > _MOST_EXCESS or self.unknown > _MOST_UNKNOWN


@dataclass(frozen=True)
class NewVocabulary:
    mode: str  # extend, replace or keep
    fits: Sequence[Fit]  # the source's and the target's, as are `models`
    models: Sequence[PieceModel]
    tokens: list[str]  # the old ones that stay, in their order, and then the new
    used: Sequence[set[str]]  # the pieces of each side's text
    false_friends: set[str]  # old pieces that only a language of poor fit uses, in another sense

    def describe(
        self, old: Collection[str], languages: Sequence[str], *, given: bool
    ) -> dict[str, Any]:
        """The facts for a report, with a `summary` in words. `given` says that the user chose."""
        added = [token for token in self.tokens if token not in old]
        characters = sum(len(token) == 1 for token in added)
        dropped = len(old) + len(added) - len(self.tokens)
        poor = [code for code, fit in zip(languages, self.fits, strict=True) if fit.is_poor]
        reason = f"since the old one fits {' and '.join(poor) + ' poorly' if poor else 'the text'}"
        measures = "; ".join(
            f"{code} takes {fit.excess:.1f} times the tokens that it needs, and "
            f"{fit.unknown:.1%} of its characters are unknown"
            for code, fit in zip(languages, self.fits, strict=True)
        )
        summary = (
            f"Vocabulary: {self.mode}, {'as asked' if given else reason} ({measures}). Added "
            f"{len(added) - characters:,} pieces and {characters:,} characters; "
            f"dropped {dropped:,}."
        )
        return {
            "mode": self.mode,
            "added": len(added),
            "dropped": dropped,
            "is_new": [fit.is_poor for fit in self.fits],
            "summary": summary,
        }


def choose_vocabulary(
    old: Sequence[PieceModel],
    old_tokens: Collection[str],
    words: Sequence[Counter[str]],
    mode: str | None,
    most: int,
    min_counts: Sequence[float],
) -> NewVocabulary:
    """Add the characters that each side needs and up to `most` pieces. `replace` drops unused ones.

    Without a `mode`, it is `replace` if a side fits poorly, and otherwise `extend`.
    """
    shared = old[0] is old[1]
    words = list(map(_without_stray_characters, words, old))
    common = list(map(_commonest, words))  # a sample, in which the least counts shrink too
    min_counts = [
        min_count * _letters(part) / max(1, _letters(whole))
        for min_count, part, whole in zip(min_counts, common, words, strict=True)
    ]
    models = [
        model.with_characters(words[0].keys() | words[1].keys() if shared else side_words)
        for model, side_words in zip(old, words, strict=True)
    ]
    fits, sizes, candidates = [], [], []
    for model, counts, min_count in zip(models, common, min_counts, strict=True):
        sizes.append(model.count_pieces(counts).total())
        candidates.append(model.candidates(counts, max(most, 1000), min_count))
        least = model.grown(candidates[-1], counts, min_count, {}).count_pieces(counts).total()
        fits.append(Fit(sizes[-1] / least, _unknown_share(counts, old_tokens)))

    for side in (1, 0):
        min_count, protected = min_counts[side], Counter[str]()
        if not fits[side].is_poor:
            min_count = max(min_count, _DOMAIN_SHARE * sizes[side])
            if fits[1 - side].is_poor:  # the model's knowledge of this side is all that it brings
                continue
            candidates[side] = _worth_relearning(candidates[side], old[side])
        elif shared and not fits[1 - side].is_poor:
            word_starts = Counter(piece for piece in old[side].scores if piece[0] == WORD_START)
            protected = common[1 - side] + word_starts
        best = sorted(candidates[side].items(), key=lambda item: -item[1])[:most]
        models[side] = models[side].grown(dict(best), common[side], min_count, protected)
        if shared:
            models[1 - side] = models[side]

    used = [set(model.count_pieces(counts)) for model, counts in zip(models, words, strict=True)]
    mode = mode or ("replace" if any(fit.is_poor for fit in fits) else "extend")
    kept, false_friends = list(old_tokens), set[str]()
    added = [piece for n in (0, 1) for piece in models[n].scores if piece not in old[n].scores]
    if mode == "replace":
        models = [models[n].keeping(used[0] | used[1] if shared else used[n]) for n in (0, 1)]
        remaining = {*models[0].scores, *models[1].scores}
        dropped = {*old[0].scores, *old[1].scores} - remaining
        kept = [token for token in kept if token not in dropped]
        added = [piece for piece in added if piece in remaining]
        familiar = {piece for n in (0, 1) if not fits[n].is_poor for piece in used[n]}
        false_friends = {piece for piece in (used[0] | used[1]) - familiar if piece in old_tokens}
    tokens = list(dict.fromkeys([*kept, *added, *sorted(used[0] | used[1])]))
    return NewVocabulary(mode, fits, models, tokens, used, false_friends)


class NewRows:
    """Called with one of the model's old tables, it gives rows by token.

    Old pieces keep theirs. Only under `replace` are those rebuilt that a new language alone uses,
    since their rows mean something else. `swap.shared` can ask for all, or for none.
    """

    def __init__(
        self,
        new: NewVocabulary,
        old: Sequence[PieceModel],
        old_ids: Mapping[str, int],
        swap: Swap,
        seed: int,
    ) -> None:
        self._new, self._old, self._old_ids, self._swap, self._seed = new, old, old_ids, swap, seed
        self._needs = PROJECTIONS[swap.projection].needs
        self._added = [token for token in new.tokens if token not in old_ids]
        self._wanted = set(self._added)
        if swap.shared == "rebuild":
            self._wanted.update(*new.used)
        elif not swap.shared and self._needs in ("vectors", "links"):
            self._wanted |= new.false_friends
        self._sides = [side for side in (0, 1) if self._wanted & new.used[side]]
        self._vectors = {side: _without_vectors(sorted(new.used[side])) for side in self._sides}
        self._links: LinkCounts | None = None

    def learn(
        self,
        raw: Callable[[int], Iterable[str]],
        pairs: Iterable[Sequence[str]],
        aligner: AlignerSettings,
        cbow: CbowSettings,
        size: int,
    ) -> None:
        """Learn what the projection needs: links from `pairs`, or vectors from `raw` text."""
        models = self._new.models
        if self._needs == "vectors":
            for side in self._sides:
                sentences = map(models[side].pieces, raw(side))
                self._vectors[side] = _cbow(sentences, size, cbow, self._seed)
        elif self._needs == "links" and self._sides:
            short = _alignable(pairs, models, PieceModel.pieces)
            self._links = LinkCounts.learn(short, aligner) if short else None

    def __call__(self, table: np.ndarray) -> dict[str, np.ndarray]:
        old, swap = Vectors(list(self._old_ids), table[list(self._old_ids.values())]), self._swap
        nothing = Vectors([], table[:0])
        # For pieces that the text doesn't use, such as the steps of a BPE merge.
        added = _without_vectors(self._added)
        request = Request(added, old, seed=self._seed, respell=self._old[1].split, linked=nothing)
        rows = dict(zip(self._added, project(request, "aligned"), strict=True))
        linked: set[str] = set()  # a row from the source's links is not replaced
        for side, vectors in self._vectors.items():
            means = self._links.mean_rows(side, old) if self._links else nothing
            seed, respell = self._seed + side, self._old[side].split
            request = Request(vectors, old, swap.neighbours, swap.fit_scale, seed, respell, means)
            projected = project(request, swap.projection, "rebuild")
            for token, row in zip(vectors.words, projected, strict=True):
                # A rare letter with the row of a like token would be written in its place.
                stays_random = len(token) == 1 and not self._new.fits[side].is_poor
                if (
                    token in self._wanted
                    and token not in linked
                    and not (stays_random and token in rows)
                ):
                    rows[token] = row
            linked.update(means.words)
        return rows


def phrases(
    pairs: Iterable[Sequence[str]],
    models: Sequence[PieceModel],
    aligner: AlignerSettings,
    seed: int,
) -> Iterator[list[str]]:
    """Phrase pairs, of whole words or, in a script that has no spaces, of pieces."""
    from lexbridge.alignment.aligner import phrase_pairs

    def tokens(model: PieceModel, sentence: str) -> list[str]:
        found = []
        for word in model.words(sentence):
            found += model.split(word) if UNSPACED.search(word) else [word]
        return found

    for phrase in phrase_pairs(_alignable(pairs, models, tokens), seed, aligner):
        yield ["".join(side).replace(WORD_START, " ").strip() for side in phrase]


def _alignable(
    pairs: Iterable[Sequence[str]],
    models: Sequence[PieceModel],
    cut: Callable[[PieceModel, str], list[str]],
) -> list[list[list[str]]]:
    """The tokens of those pairs that are short enough for the aligner."""
    tokenized = (list(map(cut, models, pair)) for pair in pairs)
    return [pair for pair in tokenized if max(map(len, pair)) <= _LONGEST_ALIGNED]


def _without_stray_characters(words: Counter[str], model: PieceModel) -> Counter[str]:
    """They stay unknown to the model, and so `translate` passes them on as they are."""
    uses: Counter[str] = Counter()
    for word, count in words.items():
        for character in word[1:]:
            uses[character] += count
    letters: Counter[str] = Counter()
    for character in filter(str.isalpha, uses):
        letters[_script(character)] += uses[character]
    own = {script for script, count in letters.items() if count >= _OWN_SCRIPT * letters.total()}
    own.add("COMBINING")  # accents belong to their letter
    least = max(_LEAST_USES, _LEAST_SHARE * uses.total())

    def is_needed(character: str) -> bool:
        if uses[character] >= least or character in model.scores:
            return True
        if _script(character) == "LATIN":  # a capital of the language, and not a foreign name's
            return uses[character.lower()] >= least
        return _script(character) in own

    stray = dict.fromkeys(ord(character) for character in uses if not is_needed(character))
    cleaned: Counter[str] = Counter()
    for word, count in words.items():
        cleaned[word.translate(stray)] += count
    del cleaned[WORD_START]
    return cleaned


def _script(character: str) -> str:
    """The first word of its Unicode name, such as LATIN or CJK."""
    return unicodedata.name(character, "").partition(" ")[0]


def _commonest(words: Counter[str]) -> Counter[str]:
    """Up to `_MOST_LETTERS`. Equally common words are drawn from all over the text."""
    ranked = sorted(words, key=lambda word: (-words[word], zlib.crc32(word.encode())))
    letters_so_far = list(accumulate(map(len, ranked)))
    kept = set(ranked[: bisect_right(letters_so_far, _MOST_LETTERS)])
    return Counter({word: count for word, count in words.items() if word in kept})


def _letters(words: Counter[str]) -> int:
    return sum(count * (len(word) - 1) for word, count in words.items())


def _worth_relearning(candidates: dict[str, float], old: PieceModel) -> dict[str, float]:
    """The model knows its old spellings, so a piece must save two tokens or hold a new character.

    BPE needs the steps in between, and keeps all.
    """
    return {
        piece: score
        for piece, score in candidates.items()
        if old.is_bpe or len(old.split(piece)) > 2 or not all(c in old.scores for c in piece)
    }


def _unknown_share(words: Counter[str], tokens: Collection[str]) -> float:
    unknown = sum(n for word, n in words.items() for letter in word[1:] if letter not in tokens)
    return unknown / max(1, _letters(words))


def _without_vectors(tokens: Sequence[str]) -> Vectors:
    return Vectors(list(tokens), np.empty((len(tokens), 0), np.float32))


def _cbow(sentences: Iterable[list[str]], size: int, settings: CbowSettings, seed: int) -> Vectors:
    from lexbridge.embeddings.gensim_vectors import train_cbow

    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch) / "text"
        write_lines(text, map(" ".join, sentences))
        counts = Counter(chain.from_iterable(stored_tokens([text])))
        return Vectors(list(counts), train_cbow(text, counts, list(counts), size, settings, seed))
