"""How a language's words are related in form: stems, affixes, shared substrings and base forms."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.sparse import membership, top, values
from lexbridge.alignment.spelling import Spellings

_STEM_LETTERS, _AFFIX_LETTERS = (4, 6), (1, 2, 3)
_SUBSTRING_LETTERS, _SUBSTRING_SYLLABLES = (3, 4, 5, 7), (1, 2, 3)
_LONGEST_WORD = 40  # letters after these are not searched for substrings
_SHORTEST_BASE, _LONGEST_AFFIX = 3, 4
_LEAST_SHARE = 0.04  # of a substring's words, for their translation to count


class WordForms:
    """Stems are cut from one end of a word, and affixes from the other.

    Turkish inflects at the end, and Swahili mostly at the start. The stem's end is the one at which
    words that look alike are more often translated alike.
    """

    def __init__(self, spellings: Spellings, counts: np.ndarray, translations: csr_array) -> None:
        """`translations` is [words, the other language's words], with probabilities."""
        mirrored = Spellings([word[::-1] for word in spellings.words])
        at_start, at_end = (_agreement(s.stems(4), translations) for s in (spellings, mirrored))
        self.prefixing = at_end > at_start
        stem_first = mirrored if self.prefixing else spellings
        # Each gives every word the number of its group.
        self.stems = {f"stem {n}": stem_first.stems(n) for n in _STEM_LETTERS}
        self.affixes = {f"affix {n}": stem_first.endings(n) for n in _AFFIX_LETTERS}
        self._substrings = _shared_substrings(spellings.words)
        self.features = _base_form_features(stem_first.words) | {
            f"share of its {name}": counts / (np.bincount(stems, counts)[stems] + 1)
            for name, stems in self.stems.items()
        }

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


def _agreement(groups: np.ndarray, translations: csr_array) -> float:
    """The sum, over words, of the share of their group that has the same translation."""
    all_pairs = csr_array(membership(groups).T @ translations).power(2).sum(axis=1)
    with_itself = np.bincount(groups, translations.power(2).sum(axis=1))
    return float(((all_pairs - with_itself) / np.bincount(groups)).sum())


def _shared_substrings(words: Sequence[str]) -> csr_array:
    """[words, substrings that at least two words have]: 1 where a word has one."""
    numbers: dict[str, int] = {}
    rows = [{numbers.setdefault(s, len(numbers)) for s in _substrings(word)} for word in words]
    columns = np.fromiter((number for row in rows for number in row), np.int32)
    parts = np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)])
    return csr_array(parts, (len(words), len(numbers)))[:, np.bincount(columns) > 1]


def _substrings(word: str) -> Iterator[str]:
    """Spaces mark the word's ends. In Ethiopic, kana, Han and Hangul, a sign is a syllable."""
    padded = f" {word[:_LONGEST_WORD]} "
    syllabic = "\u1200" <= word[0] <= "\u139f" or "\u3040" <= word[0] <= "\ud7af"
    for size in _SUBSTRING_SYLLABLES if syllabic else _SUBSTRING_LETTERS:
        for start in range(len(padded) - size + 1):
            yield padded[start : start + size]


def _base_form_features(words: Sequence[str]) -> dict[str, np.ndarray]:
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
