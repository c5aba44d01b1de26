"""Candidate translations for each word, and the features by which they are ranked.

A `Profile` has what is known of each word, whatever its candidate, and a `Direction` what is known
of pairs. `s` and `t` are [candidates]: the numbers of their source and target words.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Postfix
from scipy.sparse import coo_array, csr_array, hstack

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.corpus.sentences import Sentences
from lexbridge.evaluation.neighbours import cosine_blocks, top_mean, unit
from lexbridge.lexicon.morphology import WordForms
from lexbridge.sparse import best_in_groups, marks, membership, row_shares, top, values

Features = dict[str, np.ndarray]

VECTOR_FEATURES = ("vectors", "has vectors")  # both are 0 without a neural model
_BLOCK_WORDS = 1000  # bounds the memory of co-occurrence counts and of features
_SURE = 0.2  # the least mutual probability of a word pair that the shared spaces learn from
_CSLS_NEIGHBOURS = 10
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
    return Direction(source, target, mutual), Direction(target, source, csr_array(mutual.T))


class _Evidence:
    """A language's words, and what each is likely to translate as. Both directions read it."""

    def __init__(self, profile: Profile, other: Profile, spaces: Mapping[str, np.ndarray]) -> None:
        self.profile, self._other, self.spaces = profile, other, spaces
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

    def __init__(self, forward: _Evidence, backward: _Evidence, mutual: csr_array) -> None:
        """`mutual` is [sources, targets]: the geometric mean of both translation probabilities."""
        self._forward, self._backward, self._mutual = forward, backward, mutual
        self._source, self._target = source, target = forward.profile, backward.profile
        self.shape = source.language.listed, target.language.listed
        self._listed_targets = Spellings(target.spellings.words[: self.shape[1]])
        self._targets_by_sentence = csr_array(target.language.occurrences.T)
        self._stems_by_sentence = csr_array(target.stem_occurrences.T)
        self._by_target_substrings = csr_array(backward.by_substrings.T)
        self._stem_links = {
            name: _Grouped(source.links, groups, target.stem_groups[name])
            for name, groups in source.stem_groups.items()
        }
        self._affix_links = {
            name: _Grouped(mutual, groups, target.forms.affixes[name])
            for name, groups in source.forms.affixes.items()
        }
        # The commonest target words of each target stem, and of each source stem's translations.
        form_counts = csr_array(target.stem_members.T * target.language.counts)
        self._forms = top(row_shares(form_counts), 6)
        self._forms_by_stem = top(row_shares(self._stem_links["stem"].table), 3) @ self._forms

    def candidates(self, words: np.ndarray) -> Iterator[Candidates]:
        """The candidates of these listed source words, which must be sorted, in blocks."""
        source, target = self._source, self._target
        for block in np.split(words, range(_BLOCK_WORDS, len(words), _BLOCK_WORDS)):
            cooccurrences = source.language.occurrences[block] @ self._targets_by_sentence
            synonyms = top(source.translations[block] @ target.translations, 12)
            round_trips = synonyms @ source.translations
            rows, t = self._propose(block, cooccurrences, round_trips)
            s = block[rows]
            if not len(s):
                continue
            features = {"round trip": np.sqrt(values(round_trips, rows, t))}
            features |= {f"source: {k}": v for k, v in self._forward.features(s, t).items()}
            features |= {f"target: {k}": v for k, v in self._backward.features(t, s).items()}
            features |= self._link_features(s, t) | self._spelling_features(s, t)
            features |= self._cooccurrence_features(s, t, values(cooccurrences, rows, t))
            features |= self._phrase_features(s, t, features)
            features |= self._stem_cooccurrence_features(s, t) | self._vector_features(s, t)
            yield Candidates(s, t, features)

    def _propose(
        self, words: np.ndarray, cooccurrences: csr_array, round_trips: csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's place in `words`, and its target: the best few by each criterion."""
        source, target, width = self._source, self._target, self.shape[1]
        dice = cooccurrences.tocoo(copy=True)
        dice.data /= (
            source.language.sentence_counts[words][dice.row]
            + target.language.sentence_counts[dice.col]
        )
        dice.data[dice.data < 0.01] = 0  # spares most of the sorting
        dice.eliminate_zeros()
        criteria = [
            (source.links[words], 8),
            (self._forms_by_stem[source.stems[words]], 5),
            (row_shares(self._forward.stem_links[words]) @ self._forms, 5),
            (round_trips, 5),
            (self._forward.by_substrings[words], 4),
            (self._by_target_substrings[words], 3),
            (dice.tocsr(), 4),
        ]
        spellings = Spellings([source.spellings.words[word] for word in words])
        alike, twins = spellings.most_alike(self._listed_targets, 3), source.twins[words]
        twins = np.where((twins >= 0) & (twins < width), twins, alike[:, 0])
        proposals = marks(np.column_stack([alike, twins]), width)
        for table, count in criteria:
            proposals += top(table[:, :width], count)
        proposals.sum_duplicates()
        rows, targets = proposals.nonzero()
        same_kind = source.spellings.is_word[words[rows]] == target.spellings.is_word[targets]
        return rows[same_kind], targets[same_kind]

    def _link_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        links, mutual = values(self._source.links, s, t), values(self._mutual, s, t)
        counts = self._source.features["count"][s], self._target.features["count"][t]
        features = {
            "links": np.log1p(links),
            "faint links": np.log(links + 0.003),
            "unlike counts": np.abs(counts[0] - counts[1]),
        }
        for name, stems in self._stem_links.items():
            joint, source_total, target_total = stems.around(s, t)
            features[f"source: links of its {name}"] = np.sqrt(joint / (source_total + 1))
            features[f"target: links of its {name}"] = np.sqrt(joint / (target_total + 1))
            features[f"other links of the {name}"] = np.log1p(np.maximum(joint - links, 0))
        for name, affixes in self._affix_links.items():
            joint, source_total, target_total = affixes.around(s, t)
            expected = source_total * target_total / max(affixes.total, 1)
            features[name] = np.log((np.maximum(joint - mutual, 0) + 1) / (expected + 1))
        return features

    def _cooccurrence_features(
        self, s: np.ndarray, t: np.ndarray, cooccurrences: np.ndarray
    ) -> Features:
        source, target = self._source.language, self._target.language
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

    def _phrase_features(self, s: np.ndarray, t: np.ndarray, known: Features) -> Features:
        """In a fixed phrase the aligner may cross the links: kuhani mkuu is high priest.

        The wrong candidate then stands beside the one that co-occurs with the word more reliably.
        """
        features = {}
        counts = self._target.language.counts
        _, word = np.unique(s, return_inverse=True)
        for name in ("dice", "links"):
            best = best_in_groups(s, known[name])[word]  # the word's best candidate
            beside = values(self._target.bigrams, t, t[best]) * (t != t[best])
            rarer = np.minimum(counts[t], counts[t[best]])
            share = np.minimum(beside / (rarer + 1), 1)
            features[f"beside the best by {name}"] = share
            gain = (known["dice"] - known["dice"][best]) * known["co-occurrences"]
            features[f"dice over the best by {name}"] = gain
            features[f"dice over a neighbour by {name}"] = gain * np.sqrt(share)
        return features

    def _stem_cooccurrence_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._source, self._target

        def cooccurrences(occurrences: csr_array, rows: np.ndarray) -> np.ndarray:
            distinct, places = np.unique(rows, return_inverse=True)
            return values(occurrences[distinct] @ self._stems_by_sentence, places, target.stems[t])

        of_word = cooccurrences(source.language.occurrences, s)
        of_stem = cooccurrences(source.stem_occurrences, source.stems[s])
        source_count, target_count = source.stem_sentence_counts[s], target.stem_sentence_counts[t]
        expected = source_count * target_count / max(len(source.language.sentences), 1)
        return {
            "met the stem": of_word / (source.language.sentence_counts[s] + 0.5),
            "stem dice": np.sqrt(2 * of_stem / (source_count + target_count + 1)),
            "stem pmi": np.log((of_stem + 0.5) / (expected + 0.5)),
        }

    def _spelling_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._source.spellings, self._target.spellings
        likeness = source.likeness(target, s, t)
        shorter = np.minimum(source.lengths[s], target.lengths[t])
        shared_letters = likeness * (source.lengths[s] + target.lengths[t]) / 2
        common_end = process.cpdist(source.sounds[s], target.sounds[t], scorer=Postfix.similarity)
        features = {
            "same string": self._source.twins[s] == t,
            "same sounds": likeness == 1,
            "likeness": likeness,
            "close likeness": np.maximum(2 * likeness - 1, 0) * np.minimum(shorter / 6, 1),
            "contained": np.minimum(shared_letters / (shorter + 1), 1),
            "same start": np.minimum(source.common_start(target, s, t), 5) / 5,
            "same end": np.minimum(common_end, 4) / 4,
        }
        source, target = self._source.consonants, self._target.consonants
        likeness = source.likeness(target, s, t)
        shared_letters = likeness * (source.lengths[s] + target.lengths[t]) / 2
        return features | {
            "likeness of consonants": likeness,
            "shared consonants": np.minimum(shared_letters, 6),
        }

    def _vector_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._forward, self._backward
        features = dict.fromkeys(VECTOR_FEATURES, np.zeros(len(s)))
        if source.vectors is not None and target.vectors is not None:
            cosines = _row_products(source.vectors[s], target.vectors[t])
            features["vectors"] = 2 * cosines - source.hubness[s] - target.hubness[t]  # CSLS
            features["has vectors"] = np.ones(len(s))
        for name, space in source.spaces.items():
            source_rows, target_rows = space[s], target.spaces[name][t]
            features[f"{name}: cosine"] = _row_products(unit(source_rows), unit(target_rows))
            features[f"{name}: product"] = np.arcsinh(_row_products(source_rows, target_rows))
        return features


class _Grouped:
    """A table of word pairs, summed over groups of words, such as stems."""

    def __init__(self, table: csr_array, sources: np.ndarray, targets: np.ndarray) -> None:
        self._sources, self._targets = sources, targets  # each word's group
        self.table = csr_array(membership(sources).T @ table @ membership(targets))
        self._sums = self.table.sum(axis=1), self.table.sum(axis=0)
        self.total = float(self._sums[0].sum())

    def around(self, s: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word pair: its two groups' entry, and each group's total."""
        rows, columns = self._sources[s], self._targets[t]
        return values(self.table, rows, columns), self._sums[0][rows], self._sums[1][columns]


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
