"""How a language's words are related in form, whether it inflects at their start, end or both.

`WordForms` gives the ranker rough evidence: affixes of fixed lengths, base forms and substrings.
`Stems` decides which words are forms of one headword. It cuts each into a prefix, a stem and
a suffix, where the stem has to account for the word's translations. Then it joins stems that are
spelt alike, if they are translated alike or differ in a way that leaves other stems' translations
unchanged.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from math import log1p, sqrt
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from lexbridge.alignment.spelling import Spellings, code_points
from lexbridge.corpus.text import SYLLABLE_SIGN
from lexbridge.sparse import best_in_groups, ranks, top, values
from lexbridge.weights import Features, Weights

HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # of a rolling hash: odd, with well mixed bits

# For `WordForms`.
_AFFIX_LETTERS = (1, 2, 3)
_SUBSTRING_LETTERS, _SUBSTRING_SYLLABLES = (3, 4, 5, 7), (1, 2, 3)
_SEARCHED_LETTERS = 40  # letters after these are not searched for substrings
_SHORTEST_BASE, _LONGEST_AFFIX = 3, 4
_LEAST_SHARE = 0.04  # of a substring's words, for their translation to count

# For `Stems`.
_LONGEST_WORD = 30  # letters; a longer one stays alone
_SHORTEST_STEM = 3
_SHORTEST_COMPOUND_PART = 4  # a word's end that is this long, and a word itself, is no suffix
_ITERATIONS = 8
_TRANSLATIONS = 3  # of a word, that are compared
# Where fewer words than this seem to have a prefix after a few iterations, the language has none.
_LEAST_PREFIXED_SHARE, _FREE_ITERATIONS = 0.25, 3
# The prior of a prefix, a stem and a suffix that no other word has: a factor, and a letter's cost.
_NOVELTY = np.array([[3e-3], [0.5], [3e-3]])
_LETTER_COSTS = np.array([[4.0], [2.0], [4.0]])
_STEM_EXPONENT, _FIT_EXPONENT = 1.3, 0.7
# Groups with this many links each are joined only if their translations overlap this much.
_TELLING_LINKS, _LEAST_OVERLAP = 2, 0.15
_MOST_LOST, _MOST_ADDED = 3, 6  # letters that one stem may have beyond what two stems share


class WordForms:
    """Affixes stand at the end of a word or, if most stems don't start theirs, at its start.

    Turkish inflects at the end, and Swahili mostly at the start. That is another question than
    whether there are prefixes at all, which `Stems` asks: Hebrew inflects at both ends.
    """

    def __init__(self, words: Sequence[str], stems: Sequence[str]) -> None:
        """`stems` are the aligner's."""
        suffixing = 2 * sum(map(str.startswith, map(str.lower, words), stems)) >= len(words)
        stem_first = Spellings(words if suffixing else [word[::-1] for word in words])
        self.affixes = [stem_first.endings(n) for n in _AFFIX_LETTERS]  # a number for each word
        self.features = _base_form_features(stem_first.words)
        self._substrings = _shared_substrings(words)

    def translate_by_substrings(self, translations: csr_array) -> csr_array:
        """[words, targets]: what the other words that share a substring with a word translate as.

        An entry is the target's highest share under any of the word's substrings. This finds the
        root of an inflected word, and the parts of a compound, wherever they stand.
        """
        sums = csr_array(self._substrings.T @ translations)  # [substrings, targets]
        totals = sums.sum(axis=1)
        sums.data[sums.data < _LEAST_SHARE * np.repeat(totals + 1, np.diff(sums.indptr))] = 0
        sums.eliminate_zeros()
        found = self._substrings.tocoo()
        votes = top(sums, 4)[found.col].tocoo()
        words, substrings = found.row[votes.row], found.col[votes.row]
        of_others = votes.data - values(translations, words, votes.col)
        shares = of_others / (totals[substrings] - translations.sum(axis=1)[words] + 1)
        kept = shares > _LEAST_SHARE
        width = translations.shape[1]
        keys, places = np.unique(
            words[kept] * np.int64(width) + votes.col[kept], return_inverse=True
        )
        highest = np.zeros(len(keys), np.float32)
        np.maximum.at(highest, places, shares[kept].astype(np.float32))
        return csr_array((highest, np.divmod(keys, width)), translations.shape)


class Stems:
    """Each word's stem, and the pairs of stems that might be one."""

    def __init__(self, words: Sequence[str], counts: np.ndarray, translations: csr_array) -> None:
        """`translations` is [words, the other language's words or groups], and counts links.

        A word whose count is 0 has no stem.
        """
        self.of_word = np.full(len(words), -1)
        self.pairs = _similar_stems([], prefixing=False)
        self.features: Features = {}  # each is [pairs]; empty if there are none
        chosen = np.flatnonzero([_may_inflect(word) for word in words] & (counts > 0))
        if not len(chosen):
            return
        shares = _main_translations(translations[chosen], counts[chosen])
        inflecting = [words[n] for n in chosen.tolist()]
        stems, suffixes, prefixing = _find_stems(inflecting, counts[chosen], shares)
        suffixes_of: dict[str, list[str]] = {}
        for stem, suffix in zip(stems, suffixes, strict=True):
            suffixes_of.setdefault(stem, []).append(suffix)
        numbers = {stem: number for number, stem in enumerate(suffixes_of)}
        self.of_word[chosen] = [numbers[stem] for stem in stems]
        places = self.of_word[chosen], np.arange(len(stems))
        self._translations = csr_array((np.sqrt(counts[chosen]), places)) @ shares
        self.pairs = _similar_stems(list(suffixes_of), prefixing)
        if len(self.pairs.first):
            self.features = _pair_features(self.pairs, suffixes_of, words, self._translations)

    def groups(self, weights: Weights | None) -> np.ndarray:
        """A number for each word, which its other forms share. Without weights, no stems join."""
        has_stem = self.of_word >= 0
        groups = np.where(has_stem, self.of_word, -1 - np.arange(len(has_stem)))
        if weights and self.features:
            probabilities = expit(weights.logits(self.features))
            joined = _cluster(self.pairs, probabilities, weights.threshold, self._translations)
            groups[has_stem] = joined[groups[has_stem]]
        return np.unique(groups, return_inverse=True)[1]


def _shared_substrings(words: Sequence[str]) -> csr_array:
    """[words, substrings that at least two words have]: 1 where a word has one.

    Spaces mark a word's ends. In Ethiopic, kana, Han and Hangul, a sign is a syllable.
    """
    padded = [f" {word[:_SEARCHED_LETTERS]} " for word in words]
    letters = code_points("".join(padded))
    sizes = np.fromiter(map(len, padded), np.int64, len(words))
    word = np.repeat(np.arange(len(words), dtype=np.int32), sizes)
    room = np.cumsum(sizes)[word] - np.arange(len(letters))
    syllabic = np.array([bool(SYLLABLE_SIGN.match(string)) for string in words], bool)[word]
    hashes, owners, keys = np.zeros(len(letters), np.uint64), [], []
    for size in range(1, max(_SUBSTRING_LETTERS) + 1):
        hashes = hashes * HASH_FACTOR + np.roll(letters, 1 - size) + np.uint64(1)
        wanted = np.where(syllabic, size in _SUBSTRING_SYLLABLES, size in _SUBSTRING_LETTERS)
        wanted &= room >= size
        owners.append(word[wanted])
        keys.append(hashes[wanted])
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    entries = np.ones(len(columns), np.float32), (np.concatenate(owners), columns.astype(np.int32))
    table = csr_array(entries, (len(words), len(distinct))).sign()
    return table[:, np.bincount(table.indices, minlength=len(distinct)) > 1]


def _base_form_features(words: Sequence[str]) -> Features:
    """Whether a word is another plus an affix (walk-ed), or others are it plus an affix (walk)."""
    numbers = {word: number for number, word in enumerate(words)}
    splits = [
        (number, numbers[word[:-size]], word[-size:])
        for number, word in enumerate(words)
        for size in range(1, min(_LONGEST_AFFIX, len(word) - _SHORTEST_BASE) + 1)
        if word[:-size] in numbers
    ]
    affix_counts = Counter(affix for *_, affix in splits)
    commonest = max(affix_counts.values(), default=1)
    inflected, inflections = np.zeros((2, len(words)))
    for form, base, affix in splits:
        productivity = (affix_counts[affix] / commonest) ** 0.5
        inflected[form] = max(inflected[form], productivity)
        inflections[base] += productivity
    return {"is inflected": inflected, "has inflections": np.log1p(inflections)}


@dataclass(frozen=True)
class _Splits:
    """The ways to cut words into three parts, in order of the words. Equal parts share a number."""

    word: np.ndarray  # [splits]
    parts: np.ndarray  # [3, splits] the prefix, stem and suffix
    lengths: np.ndarray  # [3, splits]


class _StemPairs(NamedTuple):
    """Stems of which the first holds the second, or all but its last letters. Each is [pairs]."""

    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray  # how many letters
    end: np.ndarray  # of those letters in the first
    added: np.ndarray  # a number for what the first has around those
    lost: np.ndarray  # a number for what the second has after them; 0 for nothing


def _may_inflect(word: str) -> bool:
    is_code = not word.isalpha() and any(letter.isdigit() or letter == "_" for letter in word)
    return 1 < len(word) <= _LONGEST_WORD and word[0].isalpha() and not is_code


def _main_translations(translations: csr_array, counts: np.ndarray) -> csr_array:
    """Each word's commonest translations, as shares. A word with few links has under 1 in all."""
    links = translations.sorted_indices().tocoo()
    kept = (ranks(links.row, links.data) < _TRANSLATIONS) & (links.data > 0.02 * counts[links.row])
    row, column, count = links.row[kept], links.col[kept], links.data[kept]
    totals = np.maximum(np.bincount(row, count, len(counts)), 0.7 * counts)
    return csr_array((count / totals[row], (row, column)), shape=translations.shape)


def _leave_one_out(numbers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each element, the total weight of the other elements that have its number."""
    others = np.bincount(numbers, weights).take(numbers) - weights
    return np.maximum(others, 0, out=others)


def _find_stems(
    words: Sequence[str], counts: np.ndarray, shares: csr_array
) -> tuple[list[str], list[str], bool]:
    """Each word's stem and suffix, and whether the language has prefixes.

    This is expectation maximisation. With n(part) its expected count in the other words,

        weight(split) = (n(prefix) + new prefix prior) * (n(suffix) + new suffix prior)
            * (n(stem) ** _STEM_EXPONENT * translation fit * stem prior + new stem prior)
    """
    splits = _splits(words)
    word, (prefix, stem, suffix) = splits.word, splits.parts
    new_priors = len(words) * _NOVELTY * np.exp(-_LETTER_COSTS * splits.lengths)
    new_prefix_prior, new_stem_prior, new_suffix_prior = new_priors
    is_compound = _cuts_off_a_word(splits)
    stem_prior = np.where(splits.lengths[1] > _SHORTEST_STEM, 1, 0.1)

    links = shares[word].tocoo()  # [splits, translations]
    _, pair = np.unique(stem[links.row] * shares.shape[1] + links.col, return_inverse=True)
    rarity = shares.sum() / shares.sum(axis=0)[links.col]
    linked = shares.sum(axis=1)[word]
    noise = np.where(linked > 0, 0.8 / np.sqrt(counts[word]), 1)  # a rare word's links may be wrong

    # To begin with, a stem is better the longer it is, and the more words translated alike hold it.
    support = np.bincount(links.row, links.data * _leave_one_out(pair, links.data), len(word))
    weights = (support + 1) ** 6 * np.exp(2.0 * splits.lengths[1])
    prefixing = True
    for iteration in range(_ITERATIONS):
        posterior = weights / np.bincount(word, weights)[word]
        if iteration == _FREE_ITERATIONS:
            prefixing = posterior[prefix > 0].sum() >= _LEAST_PREFIXED_SHARE * len(words)
        # How much likelier the word's translations are under the stem than in the whole text.
        shared = _leave_one_out(pair, posterior[links.row] * links.data) * rarity
        fit = np.bincount(links.row, links.data * shared, len(word)) / np.maximum(linked, 1e-9)
        fit = (fit + 2) / (_leave_one_out(stem, posterior * linked) + 2)
        fit = (noise + (1 - noise) * fit) ** _FIT_EXPONENT

        weights = _leave_one_out(stem, posterior) ** _STEM_EXPONENT
        weights = weights * fit * stem_prior + new_stem_prior
        weights *= _leave_one_out(prefix, posterior) + new_prefix_prior
        weights *= _leave_one_out(suffix, posterior) + new_suffix_prior
        is_allowed = (prefixing | (prefix == 0)) & ~is_compound
        weights *= is_allowed
    best = best_in_groups(word, weights)
    stem_starts, stem_ends = splits.lengths[:2, best].cumsum(axis=0).tolist()
    cuts = list(zip(words, stem_starts, stem_ends, strict=True))
    stems = [string[start:end] for string, start, end in cuts]
    return stems, [string[end:] for string, _, end in cuts], prefixing


def _cuts_off_a_word(splits: _Splits) -> np.ndarray:
    """Whether each split's suffix is, or ends with, the second part of a compound."""
    (prefix, stem, suffix), lengths = splits.parts, splits.lengths[2]
    is_word = np.isin(suffix, stem[(prefix == 0) & (suffix == 0)])
    is_word &= lengths >= _SHORTEST_COMPOUND_PART
    shortest = np.full(splits.word[-1] + 1, _LONGEST_WORD, np.int8)
    np.minimum.at(shortest, splits.word[is_word], lengths[is_word])
    return lengths >= shortest[splits.word]


def _splits(words: Sequence[str]) -> _Splits:
    """Each word whole, and each cut whose stem recurs."""
    sizes = np.array(list(map(len, words)))
    letters = code_points("".join(words))
    word = np.repeat(np.arange(len(words)), sizes)
    firsts = np.cumsum(sizes) - sizes
    position = np.arange(len(letters)) - firsts[word]
    room = sizes[word] - position

    # numbers[length, place] is the number of the substring there; 0 is the empty one.
    numbers = np.zeros((sizes.max() + 1, len(letters) + 1), dtype=np.int32)
    starts, used, found = np.arange(len(letters)), 1, []
    for length in range(1, sizes.max() + 1):
        starts = starts[room[starts] >= length]
        shorter = numbers[length - 1, starts].astype(np.int64)
        keys = shorter << 21 | letters[starts + length - 1]  # a code point has 21 bits
        _, inverse, repeats = np.unique(keys, return_inverse=True, return_counts=True)
        numbers[length, starts] = used + inverse
        used += len(repeats)
        recurs = (repeats[inverse] > 1) & (length >= _SHORTEST_STEM)
        found.append(starts[recurs | (sizes[word[starts]] == length)])
    start = np.concatenate(found)
    order = np.argsort(word[start], kind="stable")
    stem_lengths = np.repeat(np.arange(1, len(found) + 1), list(map(len, found)))[order]
    start = start[order]
    lengths = np.stack([position[start], stem_lengths, room[start] - stem_lengths])
    places = np.stack([firsts[word[start]], start, start + stem_lengths])
    return _Splits(word[start], numbers[lengths, places].astype(np.int64), lengths.astype(np.int8))


def _similar_stems(stems: Sequence[str], prefixing: bool) -> _StemPairs:
    """The pairs that might be one stem. What they share starts the first, unless `prefixing`."""
    beginnings: dict[str, list[tuple[str, int]]] = {}  # the rest of each stem that begins so
    for number, stem in enumerate(stems):
        least = max(len(stem) - _MOST_LOST, min(len(stem), _SHORTEST_STEM))
        for end in range(least, len(stem) + 1):
            beginnings.setdefault(stem[:end], []).append((stem[end:], number))
    for holders in beginnings.values():
        holders.sort(key=lambda holder: len(holder[0]))
    found: list[int] = []
    numbers = {"": 0}
    for number, stem in enumerate(stems):
        for start in range(len(stem) - 2 if prefixing else 1):
            least = max(start + _SHORTEST_STEM, len(stem) - 2) if start else 2
            for end in range(max(least, len(stem) - _MOST_ADDED), len(stem) + 1):
                if not (holders := beginnings.get(stem[start:end], [])):
                    continue
                ending = stem[end:]
                added = numbers.setdefault(f"{stem[:start]} {ending[:2]}", len(numbers))
                for lost, other in holders:
                    if len(lost) > (1 if start else len(ending)):
                        break
                    # Each pair is taken once, at all that it shares.
                    is_first = start or len(lost) < len(ending) or lost < ending
                    if is_first and not (lost and lost[0] == ending[:1]):
                        lost_number = numbers.setdefault(lost, len(numbers))
                        found += number, other, end - start, end, added, lost_number
    return _StemPairs(*np.array(found, dtype=np.int64).reshape(-1, 6).T)


def _ending_frequencies(
    suffixes_of: Mapping[str, list[str]], words: Iterable[str], pairs: _StemPairs
) -> np.ndarray:
    """How common the words' endings would be as suffixes, if a pair's shared letters were the stem.

    This is a mean log count over a stem's first few words, and the lower of the two stems'. The
    second part of a compound counts against.
    """
    stems, counts = list(suffixes_of), Counter(chain.from_iterable(suffixes_of.values()))
    merits = {suffix: log1p(min(count, 30)) for suffix, count in counts.items()}
    merits |= {word: -10 for word in words if len(word) >= _SHORTEST_COMPOUND_PART}

    @cache
    def frequency(number: int, end: int) -> float:
        stem = stems[number]
        endings = [stem[end:] + suffix for suffix in suffixes_of[stem][:4]]
        return sum(merits.get(ending, 0) for ending in endings) / len(endings)

    first = map(frequency, pairs.first.tolist(), pairs.end.tolist())
    second = map(frequency, pairs.second.tolist(), pairs.shared.tolist())
    return np.minimum(list(first), list(second))


def _pair_features(
    pairs: _StemPairs,
    suffixes_of: Mapping[str, list[str]],
    words: Iterable[str],
    translations: csr_array,
) -> Features:
    """Evidence that two stems are one. `translations` is [stems, the other language's words]."""
    endings = _ending_frequencies(suffixes_of, words, pairs)
    forms = np.array(list(map(len, suffixes_of.values())))
    amounts = translations.sum(axis=1)
    roots = csr_array(translations.multiply(1 / np.maximum(amounts, 1e-9)[:, None])).sqrt()
    overlap = roots[pairs.first].multiply(roots[pairs.second]).sum(axis=1)  # Bhattacharyya's
    alike = np.minimum(4 * overlap, 1)
    fewer = np.minimum(amounts[pairs.first], amounts[pairs.second])
    certainty = fewer / (fewer + 1)  # of `alike`
    # Pairs that differ by the same letters get the same number.
    change = np.unique(pairs.added * (pairs.lost.max() + 1) + pairs.lost, return_inverse=True)[1]

    def log_alike_rate(kinds: np.ndarray) -> np.ndarray:
        """How often the other pairs of the same kind are translated alike."""
        alike_pairs = _leave_one_out(kinds, certainty * alike)
        return np.log((alike_pairs + 0.3) / (_leave_one_out(kinds, certainty) + 2))

    return {
        "shared letters": np.log(np.minimum(pairs.shared, 8)),
        "translated alike": alike,
        "links enough to tell": certainty,
        "letters before the shared ones": pairs.end - pairs.shared,
        "endings are common": np.maximum(endings, 0),
        "forms of the first": np.log(forms[pairs.first]),
        "the language's pairs are alike": np.minimum(log_alike_rate(np.zeros_like(change)), -1),
        "pairs with this change are alike": log_alike_rate(change),
        "pairs that add this are alike": log_alike_rate(pairs.added),
        "pairs that lose this are alike": log_alike_rate(pairs.lost) * (pairs.lost > 0),
        "nothing is lost": pairs.lost == 0,
        "pairs with this change": np.log(np.bincount(change)[change]),
        "alike pairs with this change": np.log1p(_leave_one_out(change, certainty * alike)),
    }


def _cluster(
    pairs: _StemPairs, probabilities: np.ndarray, threshold: float, translations: csr_array
) -> np.ndarray:
    """Join the likeliest pairs first, unless their groups' other pairs or translations object."""
    size = translations.shape[0]
    targets, links = translations.indices.tolist(), translations.data.tolist()
    pooled = [
        Counter(dict(zip(targets[start:end], links[start:end], strict=True)))
        for start, end in pairwise(translations.indptr.tolist())
    ]
    order = np.argsort(-probabilities, kind="stable")
    columns = (column[order].tolist() for column in (pairs.first, pairs.second, probabilities))
    ranked = list(zip(*columns, strict=True))
    neighbours: list[list[tuple[int, float]]] = [[] for _ in range(size)]
    for first, second, probability in ranked:
        neighbours[first].append((second, probability))
        neighbours[second].append((first, probability))
    group, members = list(range(size)), [[stem] for stem in range(size)]
    for first, second, probability in ranked:
        if probability < threshold:
            break
        small, large = sorted((group[first], group[second]), key=lambda n: len(members[n]))
        if small == large:
            continue
        between = [p for n in members[small] for other, p in neighbours[n] if group[other] == large]
        if sum(between) >= threshold * len(between) and _may_agree(pooled[small], pooled[large]):
            for stem in members[small]:
                group[stem] = large
            members[large] += members[small]
            pooled[large].update(pooled[small])
    return np.array(group)


def _may_agree(first: Counter[int], second: Counter[int]) -> bool:
    """False for two groups that both have links enough to tell, and share hardly a translation."""
    totals = first.total(), second.total()
    if min(totals) < _TELLING_LINKS:
        return True
    overlap = sum(sqrt(links * second[target]) for target, links in first.items())
    return overlap >= _LEAST_OVERLAP * sqrt(totals[0] * totals[1])
