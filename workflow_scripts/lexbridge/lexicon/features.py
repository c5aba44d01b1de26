"""Candidate translations for each word, and the features by which they are ranked.

A `Profile` has what is known of each word, whatever its candidate, and a `Direction` what is known
of pairs. `s` and `t` are [candidates]: the numbers of their source and target words.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Postfix, Prefix
from scipy.sparse import coo_array, csr_array, hstack

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.corpus.sentences import Sentences
from lexbridge.evaluation.neighbours import cosine_blocks, top_mean, unit
from lexbridge.lexicon.morphology import WordForms
from lexbridge.sparse import (
    marks,
    membership,
    product_values,
    row_shares,
    top,
    values,
)
from lexbridge.weights import Features

VECTOR_FEATURES = ("vectors", "has vectors")  # both are 0 without a neural model
_BLOCK_WORDS = 1000  # bounds the memory of co-occurrence counts and of features
_SURE = 0.2  # the least mutual probability of a word pair that the shared spaces learn from
_LEAST_DICE = 0.01  # halved, for a word that shares sentences to be a candidate
_CSLS_NEIGHBOURS = 10
_NEIGHBOURS = 60  # the commonest words, which are told apart as neighbours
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

    def copied_shares(self, other: "Language") -> np.ndarray:
        """[words]: the share of a word's sentences whose translation has the word itself."""
        twins = self.spellings.twins(other.spellings)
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
        self.twins = self.spellings.twins(other.spellings)
        counts = np.maximum(language.counts, 1)
        self.forms = WordForms(self.spellings.words, stems)
        self.stems = group_numbers(stems)
        self.stem_members = membership(self.stems)  # [words, stems]
        self.features = self.forms.features | {
            "count": np.log(counts),
            "seen once": counts == 1,
            "share of sentences": np.sqrt(language.sentence_counts / max(len(other.sentences), 1)),
            "linked share": self.link_totals / counts,
            "strongest link": links.max(axis=1).toarray() / (self.link_totals + 0.5),
            "copied share": language.copied_shares(other),
            "length": np.log(self.spellings.lengths),
            "has a digit": np.array([any(map(str.isdigit, w)) for w in self.spellings.words]),
        }


@dataclass(frozen=True)
class Candidates:
    """Entry n proposes `targets[n]` for `sources[n]`. Sorted by source."""

    sources: np.ndarray
    targets: np.ndarray
    features: Features


def directions(aligner: Aligner, one: Language, other: Language) -> tuple["Direction", "Direction"]:
    """From the aligner's first language to its second, and back."""
    first = Profile(one, other, aligner.links, aligner.stems[0])
    second = Profile(other, one, csr_array(aligner.links.T), aligner.stems[1])
    mutual = csr_array(first.translations * second.translations.T).sqrt()
    sure = csr_array(mutual * (mutual > _SURE)).tocoo()
    first_spaces, second_spaces = _shared_spaces(first, second, sure)
    source, target = _Evidence(first, second, first_spaces), _Evidence(second, first, second_spaces)
    return Direction(source, target), Direction(target, source)


class _Evidence:
    """A language's words, and what each is likely to translate as. Both directions read it."""

    def __init__(self, profile: Profile, other: Profile, spaces: Mapping[str, np.ndarray]) -> None:
        self.profile, self._other, self.spaces = profile, other, spaces
        self.norms = {name: np.linalg.norm(space, axis=1) for name, space in spaces.items()}
        self.stem_links = csr_array(profile.links @ other.stem_members)
        self.by_substrings = profile.forms.translate_by_substrings(profile.translations)
        self._stems_by_substrings = profile.forms.translate_by_substrings(
            csr_array(profile.translations @ other.stem_members)
        )
        self.vectors = None
        if profile.language.vectors is not None and other.language.vectors is not None:
            self.vectors = unit(profile.language.vectors)
            blocks = cosine_blocks(self.vectors, unit(other.language.vectors))
            self.hubness = np.concatenate([top_mean(block, _CSLS_NEIGHBOURS) for block in blocks])

    def features(self, words: np.ndarray, partners: np.ndarray) -> Features:
        """Of this language's word in each candidate pair."""
        profile, stems = self.profile, self._other.stems[partners]
        totals = profile.link_totals[words] + 0.5
        return {name: feature[words] for name, feature in profile.features.items()} | {
            "share of links": np.sqrt(values(profile.links, words, partners) / totals),
            "share of links to the stem": np.sqrt(values(self.stem_links, words, stems) / totals),
            "substrings": np.sqrt(values(self.by_substrings, words, partners)),
            "substrings to the stem": np.sqrt(values(self._stems_by_substrings, words, stems)),
        }


class Direction:
    """Finds and describes the candidates of one language's words in another."""

    def __init__(self, forward: _Evidence, backward: _Evidence) -> None:
        self._forward, self._backward = forward, backward
        self._source, self._target = source, target = forward.profile, backward.profile
        self.shape = source.language.listed, target.language.listed
        self._listed_targets = target.spellings.take(np.arange(self.shape[1]))
        self._targets_by_sentence = csr_array(target.language.occurrences.T)
        self._by_target_substrings = csr_array(backward.by_substrings.T)
        self._stem_links = csr_array(source.stem_members.T @ forward.stem_links)  # [stems, stems]
        self._stem_totals = self._stem_links.sum(axis=1), self._stem_links.sum(axis=0)
        # The commonest target words of each target stem, and of each source stem's translations.
        form_counts = csr_array(target.stem_members.T * target.language.counts)
        self._forms = top(row_shares(form_counts), 6)
        self._forms_by_stem = top(row_shares(self._stem_links), 3) @ self._forms

    def candidates(self, words: np.ndarray) -> Iterator[Candidates]:
        """The candidates of these listed source words, which must be sorted, in blocks."""
        for block in np.split(words, range(_BLOCK_WORDS, len(words), _BLOCK_WORDS)):
            s, t = self._propose(block)
            if not len(s):
                continue
            features = {f"source: {k}": v for k, v in self._forward.features(s, t).items()}
            features |= {f"target: {k}": v for k, v in self._backward.features(t, s).items()}
            features |= self._link_features(s, t) | self._cooccurrence_features(s, t)
            features |= self._spelling_features(s, t) | self._vector_features(s, t)
            yield Candidates(s, t, features)

    def _propose(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's source and target: the best few by each criterion."""
        source, target, width = self._source, self._target, self.shape[1]
        dice = source.language.occurrences[words] @ self._targets_by_sentence
        own_counts = np.repeat(source.language.sentence_counts[words], np.diff(dice.indptr))
        dice.data /= own_counts + target.language.sentence_counts[dice.indices]
        dice.data[dice.data < _LEAST_DICE] = 0
        synonyms = top(source.translations[words] @ target.translations, 12)
        criteria = [
            (source.links[words], 8),
            (self._forms_by_stem[source.stems[words]], 5),
            (row_shares(self._forward.stem_links[words]) @ self._forms, 5),
            (synonyms @ source.translations, 5),
            (self._forward.by_substrings[words], 4),
            (self._by_target_substrings[words], 3),
            (dice, 4),
        ]
        spellings = source.spellings.take(words)
        alike, twins = spellings.most_alike(self._listed_targets, 3), source.twins[words]
        twins = np.where((twins >= 0) & (twins < width), twins, alike[:, 0])
        proposals = marks(np.column_stack([alike, twins]), width)
        for table, count in criteria:
            proposals += top(table[:, :width], count)
        proposals.sum_duplicates()
        rows, targets = proposals.nonzero()
        same_kind = source.spellings.is_word[words[rows]] == target.spellings.is_word[targets]
        return words[rows[same_kind]], targets[same_kind]

    def _link_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._source, self._target
        links, stems = values(source.links, s, t), (source.stems[s], target.stems[t])
        joint = values(self._stem_links, *stems)
        return {
            "links": np.log1p(links),
            "faint links": np.log(links + 0.003),
            "unlike counts": np.abs(source.features["count"][s] - target.features["count"][t]),
            "source: links of its stem": np.sqrt(joint / (self._stem_totals[0][stems[0]] + 1)),
            "target: links of its stem": np.sqrt(joint / (self._stem_totals[1][stems[1]] + 1)),
            "other links of the stem": np.log1p(np.maximum(joint - links, 0)),
        }

    def _cooccurrence_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._source.language, self._target.language
        cooccurrences = product_values(source.occurrences, self._targets_by_sentence, s, t)
        source_count, target_count = source.sentence_counts[s], target.sentence_counts[t]
        expected = source_count * target_count / max(len(source.sentences), 1)
        return {
            "met": cooccurrences > 0,
            "co-occurrences": np.log1p(cooccurrences),
            "source: share of co-occurrences": cooccurrences / (source_count + 0.5),
            "target: share of co-occurrences": cooccurrences / (target_count + 0.5),
            "dice": np.sqrt(2 * cooccurrences / np.maximum(source_count + target_count, 1)),
            "pmi": np.log((cooccurrences + 0.1) / (expected + 0.1)),
            "linked when met": values(self._source.links, s, t) / (cooccurrences + 1),
        }

    def _spelling_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._source.spellings, self._target.spellings
        likeness = source.likeness(target, s, t)
        shorter = np.minimum(source.lengths[s], target.lengths[t])
        shared_letters = likeness * (source.lengths[s] + target.lengths[t]) / 2
        sounds = source.sounds[s], target.sounds[t]
        common_start = process.cpdist(*sounds, scorer=Prefix.similarity)
        common_end = process.cpdist(*sounds, scorer=Postfix.similarity)
        return {
            "same string": self._source.twins[s] == t,
            "same sounds": likeness == 1,
            "likeness": likeness,
            "close likeness": np.maximum(2 * likeness - 1, 0) * np.minimum(shorter / 6, 1),
            "contained": np.minimum(shared_letters / (shorter + 1), 1),
            "same start": np.minimum(common_start, 5) / 5,
            "same end": np.minimum(common_end, 4) / 4,
        }

    def _vector_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._forward, self._backward
        features = dict.fromkeys(VECTOR_FEATURES, np.zeros(len(s)))
        if source.vectors is not None and target.vectors is not None:
            cosines = _row_products(source.vectors[s], target.vectors[t])
            features["vectors"] = 2 * cosines - source.hubness[s] - target.hubness[t]  # CSLS
            features["has vectors"] = np.ones(len(s))
        for name, space in source.spaces.items():
            products = _row_products(space[s], target.spaces[name][t])
            norms = source.norms[name][s] * target.norms[name][t]
            features[f"{name}: cosine"] = products / np.maximum(norms, 1e-12)
            features[f"{name}: product"] = np.arcsinh(products)
        return features


def _row_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def _shared_spaces(
    one: Profile, other: Profile, pairs: coo_array
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Each language's [words, dimensions] in each space. `pairs` are weighted translations.

    A word's place comes from its neighbours and affixes. A noun after `the` and a noun after `der`
    end up close, which tells a translation from another form of it, and from the words beside it.
    """
    one_plain, other_plain = _neighbours(one.language), _neighbours(other.language)
    one_affixed = _with_affixes(one_plain, one.forms.affixes)
    other_affixed = _with_affixes(other_plain, other.forms.affixes)
    plain = _canonical_space(one_plain, other_plain, pairs)
    affixed = _canonical_space(one_affixed, other_affixed, pairs)
    return (
        {"neighbours": plain[0], "neighbours and affixes": affixed[0]},
        {"neighbours": plain[1], "neighbours and affixes": affixed[1]},
    )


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
