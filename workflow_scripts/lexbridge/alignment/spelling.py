"""What a word's look says: its stem, its ending, and its likeness to other languages' words."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from scipy.sparse import csr_array

from lexbridge.compiled import Index, compiled
from lexbridge.corpus.text import COMMON_HAN, SYLLABARIES
from lexbridge.sparse import best_in_groups, compact

_HAN = re.compile(f"[{COMMON_HAN}]")
_SYLLABLE = re.compile(f"[{SYLLABARIES}]")
_WIDE = re.compile(f"[{COMMON_HAN}{SYLLABARIES}]")
_DOUBLED = re.compile(r"([a-z])\1")
_ALIKE = str.maketrans("kqyjzw", "cciisv")  # letters that often trade places
_SHORTLIST = 16  # words that share most n-grams with a word, and are compared with it in full
_POSTINGS = 1000  # entries of the n-gram index that the search for one word may read
_CODE_BITS = 21  # of a code point
_MASK_BITS = 64

# For learning stems.
_STEM_LETTERS = 4
_LONGEST_WORD = 40  # letters among which a stem is looked for
_WEIGHT_CAP = 3  # occurrences from which a word has its full vote on a substring
_SMOOTHING = 2
_COMMON = 5  # a translation that is one token in e^5, or more, is no evidence
_UNCHOSEN_VOTE = 0.2  # that a word keeps on the substrings that it didn't choose
_START_BONUS = 0.3


class Letters(NamedTuple):
    """Words in the form that compiled code reads."""

    codes: np.ndarray  # uint32 [letters]: code points, word after word
    starts: np.ndarray  # int64 [words + 1]


class Spellings:
    """A language's words. Nothing here depends on which language it is."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)

    def __len__(self) -> int:
        return len(self.words)

    def take(self, numbers: np.ndarray) -> "Spellings":
        part = Spellings([self.words[number] for number in numbers.tolist()])
        part.sounds = self.sounds[numbers]
        return part

    @cached_property
    def sounds(self) -> np.ndarray:
        """Each word in plain Latin letters, with some that often trade places made one."""
        return np.array(list(map(_sound, self.words)), dtype=object)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.fromiter(map(len, self.sounds), np.int64, len(self))

    @cached_property
    def letters(self) -> Letters:
        codes = code_points("".join(self.sounds))
        return Letters(codes, np.concatenate([[0], np.cumsum(self.lengths)]))

    @cached_property
    def is_word(self) -> np.ndarray:
        """False for punctuation."""
        return np.array([w.isalnum() or any(map(str.isalnum, w)) for w in self.words], bool)

    def twins(self, other: "Spellings") -> np.ndarray:
        """[words]: the other language's word that is the same string, or -1."""
        numbers = {word: number for number, word in enumerate(other.words)}
        return np.array([numbers.get(word, -1) for word in self.words])

    def endings(self, letters: int) -> np.ndarray:
        """A number for each word, shared by those that end alike."""
        return group_numbers(head(word.lower()[::-1], letters) for word in self.words)

    def likeness(self, other: "Spellings", rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """For each word of `rows` and the other language's word of `columns`, from 0 to 1.

        It is the share of their letters that are in a longest common subsequence.
        """
        shares = np.empty(len(rows), np.float32)
        highest = max(side.letters.codes.max(initial=0) for side in (self, other))
        rows, columns = (np.ascontiguousarray(words, np.int32) for words in (rows, columns))
        masks = np.zeros(highest + 1, np.uint64)
        _likeness(self.letters, other.letters, rows, columns, masks, shares)
        return shares

    def most_alike(self, other: "Spellings", k: int) -> np.ndarray:
        """[words, k]: the other language's words of the highest likeness, best first.

        Only those that share most n-grams with a word are compared, so each takes a bounded time.
        """
        keys, index = other._ngram_index
        words, wanted = self._ngrams
        ngrams = np.searchsorted(keys, wanted)
        found = keys.take(ngrams, mode="clip") == wanted
        words, ngrams = words[found], ngrams[found]
        ngrams = ngrams[np.lexsort((np.diff(index.indptr)[ngrams], words))]  # the rarest first
        starts = np.searchsorted(words, np.arange(len(self) + 1))
        shortlist = np.empty((len(self), min(max(_SHORTLIST, k), len(other))), np.int32)
        postings = index.indices.astype(np.int32, copy=False), index.indptr.astype(np.int64)
        _shortlist(ngrams, starts, *postings, self.lengths, other.lengths, shortlist)
        shortlist.sort(axis=1)  # of equally alike words, the earliest wins
        rows = np.repeat(np.arange(len(self), dtype=np.int32), shortlist.shape[1])
        likeness = self.likeness(other, rows, shortlist.ravel()).reshape(shortlist.shape)
        best = np.argsort(-likeness, kind="stable")[:, :k]
        return np.take_along_axis(shortlist, best, axis=1)

    @cached_property
    def _ngrams(self) -> tuple[np.ndarray, np.ndarray]:
        """The word and the key of each run of 2 or 3 letters, a word's two ends included."""
        codes, starts = self.letters
        boundaries = np.repeat(starts, 2)[1:-1]
        codes = np.insert(codes.astype(np.int64) + 1, boundaries, 0)  # 0 before and after a word
        words = np.repeat(np.arange(len(self)), self.lengths + 2)
        bigrams = codes[:-1] << _CODE_BITS | codes[1:]
        trigrams = ~(bigrams[:-1] << _CODE_BITS | codes[2:])  # negative, unlike any bigram
        is_bigram, is_trigram = words[:-1] == words[1:], words[:-2] == words[2:]
        words = np.concatenate([words[1:][is_bigram], words[2:][is_trigram]])
        keys = np.concatenate([bigrams[is_bigram], trigrams[is_trigram]])
        order = np.argsort(words, kind="stable")
        return words[order], keys[order]

    @cached_property
    def _ngram_index(self) -> tuple[np.ndarray, csr_array]:
        """The distinct keys, sorted, and the words of each: [keys, words]."""
        words, keys = self._ngrams
        keys, rows = np.unique(keys, return_inverse=True)
        return keys, csr_array((np.ones(len(rows), bool), (rows, words)), (len(keys), len(self)))


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def head(word: str, letters: int) -> str:
    """The first letters. A syllable sign counts as two, and a Han character as four."""
    if word.isascii() or not _WIDE.search(word):
        return word[:letters]
    for end, character in enumerate(word, 1):
        letters -= 4 if _HAN.match(character) else 2 if _SYLLABLE.match(character) else 1
        if letters <= 0:
            return word[:end]
    return word


def substrings(word: str, letters: int) -> list[str]:
    """The word's `head`, and then each later run of as many letters."""
    if word.isascii() or not _WIDE.search(word):
        return [word[start : start + letters] for start in range(max(len(word) - letters, 0) + 1)]
    runs = (head(word[start : start + letters] + " ", letters) for start in range(1, len(word)))
    return [head(word, letters), *(run for run in runs if not run.endswith(" "))]


def group_numbers(keys: Iterable[str]) -> np.ndarray:
    """Number the distinct keys from 0, in the order in which they first come."""
    numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.int32)


def _sound(word: str) -> str:
    if word.isascii():
        word = word.lower()
    elif not _HAN.search(word):
        word = anyascii(word).lower() or word
    return _DOUBLED.sub(lambda double: double[1], word.replace("ph", "f").translate(_ALIKE))


@compiled
def _likeness(
    first: Letters,
    second: Letters,
    rows: np.ndarray,
    columns: np.ndarray,
    masks: np.ndarray,
    shares: np.ndarray,
) -> None:
    """The bit-parallel algorithm, on a word's first 64 letters. It is fastest for sorted rows.

    `masks` has a bit for each place at which a letter stands in the current row's word.
    """
    start = length = 0
    one = np.uint64(1)
    for n in range(len(rows)):
        if n == 0 or rows[n] != rows[n - 1]:
            for place in range(length):
                masks[first.codes[start + place]] = 0
            start = first.starts[rows[n]]
            length = min(first.starts[rows[n] + 1] - start, _MASK_BITS)
            for place in range(length):
                masks[first.codes[start + place]] |= one << np.uint64(place)
        other_start = second.starts[columns[n]]
        other_length = min(second.starts[columns[n] + 1] - other_start, _MASK_BITS)
        unmatched = ~np.uint64(0)
        for place in range(other_length):
            matched = unmatched & masks[second.codes[Index(other_start + place)]]
            unmatched = (unmatched + matched) | (unmatched - matched)
        common, bits = 0, ~unmatched
        while bits:
            common += 1
            bits &= bits - one
        shares[n] = 2 * common / max(length + other_length, 1)


@compiled
def _shortlist(
    ngrams: np.ndarray,
    starts: np.ndarray,
    postings: np.ndarray,
    posting_starts: np.ndarray,
    lengths: np.ndarray,
    other_lengths: np.ndarray,
    shortlist: np.ndarray,
) -> None:
    """Fill each row with the words that share most of its n-grams, for their length."""
    last = shortlist.shape[1] - 1
    shared = np.zeros(len(other_lengths), np.int32)  # twice the n-grams, plus 1 for a filler
    seen = np.zeros(_POSTINGS + last + 2, np.int32)
    scores = np.zeros(last + 1, np.float32)
    for word in range(len(shortlist)):
        for other in range(last + 1):  # fillers, so that the row is full whatever is found
            seen[other], shared[other], scores[other] = other, 1, -1
        count, budget = last + 1, _POSTINGS
        for ngram in ngrams[starts[word] : starts[word + 1]]:
            size = min(posting_starts[ngram + 1] - posting_starts[ngram], budget)
            budget -= size
            for entry in range(size):
                other = postings[Index(posting_starts[ngram] + entry)]
                seen[Index(count)] = other
                count += shared[Index(other)] == 0
                shared[Index(other)] += 2
        for other in seen[:count]:
            letters = lengths[word] + other_lengths[other] + 2
            score = np.float32(shared[other] // 2) / np.float32(letters)
            shared[other] = 0
            if score > scores[last]:
                place = last
                while place > 0 and scores[place - 1] < score:
                    scores[place] = scores[place - 1]
                    shortlist[word, place] = shortlist[word, place - 1]
                    place -= 1
                scores[place], shortlist[word, place] = score, other


def first_letters(words: Sequence[str]) -> list[str]:
    return [head(word.lower(), _STEM_LETTERS) for word in words]


def stems_at(words: Sequence[str], starts: np.ndarray) -> list[str]:
    pairs = zip(words, starts.tolist(), strict=True)
    return [head(word.lower()[start:], _STEM_LETTERS) for word, start in pairs]


def learn_stems(
    words: Sequence[str], counts: np.ndarray, translations: csr_array, frequencies: np.ndarray
) -> list[str]:
    """Each word's stem: the run of four letters whose other words share its rare translations.

    That is `nguk` in Swahili wataanguka (they will fall), not `wata`, which only tells "will". The
    words choose twice: the second time they follow the others' first choices, and lean to their
    start if that suits the language.

    `translations` [words, the other language's stems] has the links of an average occurrence, and
    `frequencies` are those of the other language's stems.
    """
    if not words:
        return []
    options = [_options(word.lower()) for word in words]
    sizes = np.fromiter(map(len, options), np.int64, len(options))
    strings = [option for word in options for option in word]
    owners = np.repeat(np.arange(len(words)), sizes)  # [options]: the word of each
    starts = np.cumsum(sizes) - sizes  # [words]: the first option, which is the word's start
    groups = group_numbers(strings)  # [options]: equal strings form a group
    order, members = np.argsort(groups, kind="stable"), np.bincount(groups)
    bounds = np.concatenate([[0], np.cumsum(members)])
    rarity = np.maximum(-np.log(frequencies) - _COMMON, 0) / 4
    table = compact(translations)

    def scored(votes: np.ndarray) -> np.ndarray:
        """How well each option's other words predict its word's translations, and each other's."""
        weights = (np.minimum(counts, _WEIGHT_CAP)[owners] * votes)[order]
        parts = table.data, table.indices, table.indptr
        scores = np.empty(len(order))
        scores[order] = _predict(*parts, rarity, owners[order], weights, bounds)
        return scores + (np.bincount(groups, scores) / (members + 1))[groups]

    def best(scores: np.ndarray, bonus: float) -> np.ndarray:
        """Each word's option with the highest score, after a bonus for its start."""
        scores = scores.copy()
        scores[starts] += bonus
        return best_in_groups(owners, scores)

    scores = scored(np.ones(len(order)))
    chosen = best(scores, 0.01)
    has_choice = sizes > 1
    # The share of the best scores that the words' starts reach: 0.8 in Turkish, 0.4 in Swahili.
    start_share = scores[starts[has_choice]].sum() / max(scores[chosen[has_choice]].sum(), 1e-9)
    votes = np.full(len(order), _UNCHOSEN_VOTE)
    votes[chosen] = 1
    chosen = best(scored(votes), _START_BONUS * max(start_share - 0.5, 0.001))
    return [strings[option] for option in chosen.tolist()]


def extend_stems(stems: Sequence[str], words: Sequence[str]) -> list[str]:
    """Stems for all `words`, of which the first have `stems` already.

    A new word takes the one that most known words have in the same place, at the start or later.
    Where most words' stems are their start, a known start is enough.
    """
    if len(words) == len(stems):
        return list(stems)
    at_start = [word.lower().startswith(stem) for word, stem in zip(words, stems, strict=False)]
    votes = Counter(zip(stems, at_start, strict=True))
    suffixing = 2 * sum(at_start) >= len(stems)

    def choose(start: str, *later: str) -> str:
        if suffixing and votes[start, True]:
            return start
        options = [(start, True), *((run, False) for run in later)]
        stem, _ = max(options, key=lambda option: votes[option])
        return stem

    return [*stems, *(choose(*_options(word.lower())) for word in words[len(stems) :])]


def _options(word: str) -> list[str]:
    if not word.isalpha() and any(map(str.isdigit, word)):
        return [head(word, _STEM_LETTERS)]
    return list(dict.fromkeys(substrings(word[:_LONGEST_WORD], _STEM_LETTERS)))


@compiled
def _predict(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    rarity: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """For each word of each group: its translations times the mean of the others', by rarity."""
    fits, pooled = np.zeros(len(words)), np.zeros(len(rarity))
    for group in range(len(bounds) - 1):
        members, total = range(bounds[group], bounds[group + 1]), 0.0
        if len(members) < 2:
            continue
        for n in members:
            total += weights[n]
            for entry in range(indptr[words[n]], indptr[words[n] + 1]):
                pooled[indices[entry]] += weights[n] * data[entry]
        for n in members:
            fit = 0.0
            for entry in range(indptr[words[n]], indptr[words[n] + 1]):
                others = max(pooled[indices[entry]] - weights[n] * data[entry], 0.0)
                fit += min(data[entry], 1.0) * others * rarity[indices[entry]]
            fits[n] = fit / (total - weights[n] + _SMOOTHING)
        for n in members:
            for entry in range(indptr[words[n]], indptr[words[n] + 1]):
                pooled[indices[entry]] = 0
    return fits
