"""What the text and the links say about each word of one language, whatever its candidate.

That includes a word's grammar, from its neighbours and affixes, in a space that two languages
share. A noun after `the` and a noun after `der` end up close there, which tells a translation from
another form of it, and from the words that merely stand beside it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array, hstack

from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.corpus.sentences import Sentences
from lexbridge.lexicon.morphology import WordForms
from lexbridge.sparse import membership, row_shares, top

# Vowels and voicing are what a loanword or a transliterated name keeps least.
_CONSONANTS = str.maketrans("lbpdgm", "rvftcn", "aeiouh")
_NEIGHBOURS = 60  # the commonest words, which are told apart as neighbours
_FUNCTION_WORDS = 30  # the commonest words, which form no collocation
_AFFIXES, _AFFIX_WEIGHT = 40, 0.6  # the commonest of each length
_DIMENSIONS = 24


@dataclass(frozen=True)
class Language:
    """One side of a parallel text. Words are numbered from 0, in order of falling count."""

    spellings: Spellings
    sentences: Sentences  # those that both languages have
    listed: int  # the first so many words may enter the lexicon
    vectors: np.ndarray | None = None  # [listed, size], from a neural model

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.sentences.ids, minlength=len(self.spellings))

    @cached_property
    def occurrences(self) -> csr_array:
        """[words, sentences]: 1 where a word occurs."""
        return self.sentences.incidence(len(self.spellings))

    @cached_property
    def sentence_counts(self) -> np.ndarray:
        return self.occurrences.sum(axis=1)

    def twins(self, other: "Language") -> np.ndarray:
        """[words]: the other language's word that is the same string, or -1."""
        numbers = {word: number for number, word in enumerate(other.spellings.words)}
        return np.array([numbers.get(word, -1) for word in self.spellings.words])

    def copied_shares(self, other: "Language") -> np.ndarray:
        """[words]: the share of a word's sentences whose translation has the word itself."""
        twins = self.twins(other)
        copied = (self.occurrences * other.occurrences[twins]).sum(axis=1) * (twins >= 0)
        return copied / np.maximum(self.sentence_counts, 1)


class Profile:
    """A language's words as the ranker sees them. Every array has a row for each word."""

    def __init__(
        self, language: Language, other: Language, links: csr_array, stems: list[str]
    ) -> None:
        """`links` is [words, the other language's words], and `stems` are the aligner's."""
        self.language, self.spellings, self.links = language, language.spellings, links
        self.link_totals = links.sum(axis=1)
        self.translations = top(row_shares(links, 0.5), 8)
        self.twins = language.twins(other)
        self.consonants = Spellings(
            [sound.translate(_CONSONANTS) or sound for sound in self.spellings.sounds]
        )
        counts = np.maximum(language.counts, 1)
        self.forms = WordForms(self.spellings, counts, self.translations)
        self.bigrams = _bigrams(language.sentences, len(counts))
        self.stems = group_numbers(stems)
        self.stem_groups = {"stem": self.stems} | self.forms.stems
        self.stem_members = membership(self.stems)  # [words, stems]
        self.stem_occurrences = csr_array(self.stem_members.T @ language.occurrences).sign()
        self.stem_sentence_counts = self.stem_occurrences.sum(axis=1)[self.stems]
        self.features = self.forms.features | {
            "count": np.log(counts),
            "seen once": counts == 1,
            "share of sentences": np.sqrt(language.sentence_counts / max(len(other.sentences), 1)),
            "linked share": self.link_totals / counts,
            "strongest link": links.max(axis=1).toarray() / (self.link_totals + 0.5),
            "copied share": language.copied_shares(other),
            "collocation": _collocation(self.bigrams, counts),
            "length": np.log(self.spellings.lengths),
            "has a digit": np.array([any(map(str.isdigit, w)) for w in self.spellings.words]),
        }


def shared_spaces(
    one: Profile, other: Profile, pairs: coo_array
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Each language's [words, dimensions] in each space. `pairs` are weighted translations."""
    one_plain, other_plain = _neighbours(one.language), _neighbours(other.language)
    one_affixed = _with_affixes(one_plain, one.forms.affixes.values())
    other_affixed = _with_affixes(other_plain, other.forms.affixes.values())
    plain = _canonical_space(one_plain, other_plain, pairs)
    affixed = _canonical_space(one_affixed, other_affixed, pairs)
    return (
        {"neighbours": plain[0], "neighbours and affixes": affixed[0]},
        {"neighbours": plain[1], "neighbours and affixes": affixed[1]},
    )


def _bigrams(sentences: Sentences, words: int) -> csr_array:
    """[words, words]: how often two words stand side by side, in either order."""
    inside = np.flatnonzero(sentences.positions > 0)
    places = sentences.ids[inside - 1], sentences.ids[inside]
    ordered = csr_array((np.ones(len(inside), np.float32), places), (words, words))
    return csr_array(ordered + ordered.T)


def _collocation(bigram_counts: csr_array, counts: np.ndarray) -> np.ndarray:
    """[words]: how often a word stands beside one particular content word (high priest)."""
    content = np.arange(len(counts)) >= _FUNCTION_WORDS
    most = csr_array(bigram_counts * content).max(axis=1).toarray()
    return np.minimum(np.maximum(most - 1, 0) / (counts + 1), 1)


def _neighbours(language: Language) -> csr_array:
    """[words, 2 * kinds of neighbour]: roots of the shares of what stands before and after."""
    sentences, counts = language.sentences, language.counts
    rare, edge = _NEIGHBOURS, _NEIGHBOURS + 1
    kinds = np.minimum(sentences.ids, rare)
    first = sentences.positions == 0
    before = np.where(first, edge, np.roll(kinds, 1))
    after = np.where(np.roll(first, -1), edge, np.roll(kinds, -1))
    ones, shape = np.ones(len(kinds), np.float32), (len(counts), edge + 1)
    table = hstack([csr_array((ones, (sentences.ids, side)), shape) for side in (before, after)])
    return csr_array(table / (counts[:, None] + np.float32(1))).sqrt()


def _with_affixes(contexts: csr_array, affixes: Iterable[np.ndarray]) -> csr_array:
    """Add a column for each common affix. `affixes` give every word the number of its own."""
    columns = [
        membership(groups)[:, np.argsort(-np.bincount(groups), kind="stable")[:_AFFIXES]]
        for groups in affixes
    ]
    return hstack([contexts, hstack(columns) * np.float32(_AFFIX_WEIGHT)], format="csr")


def _canonical_space(one: csr_array, other: csr_array, pairs: coo_array) -> list[np.ndarray]:
    """Both languages' [words, dimensions], by canonical correlation over weighted word pairs."""
    weights = pairs.data / max(pairs.data.sum(), 1)
    ridge = 0.004 + 8 / max(pairs.nnz, 1)
    means, whitenings, whitened = [], [], []
    for contexts, words in ((one, pairs.row), (other, pairs.col)):
        rows = contexts[words].toarray()
        means.append(weights @ rows)
        rows = (rows - means[-1]) * np.sqrt(weights)[:, None]
        variances, axes = np.linalg.eigh(rows.T @ rows)
        whitenings.append(axes / np.sqrt(variances + ridge))
        whitened.append(rows @ whitenings[-1])
    left, correlations, right = np.linalg.svd(whitened[0].T @ whitened[1], full_matrices=False)
    projections = [
        (whitening @ axes * correlations)[:, :_DIMENSIONS]
        for whitening, axes in zip(whitenings, (left, right.T), strict=True)
    ]
    return [
        contexts @ projection - mean @ projection
        for contexts, mean, projection in zip((one, other), means, projections, strict=True)
    ]
