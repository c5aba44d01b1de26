"""Candidate translations for each word, and the features by which they are ranked.

In this module `s` and `t` are [candidates]: the numbers of their source and target words.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Postfix
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.spelling import Spellings
from lexbridge.evaluation.neighbours import cosine_blocks, top_mean, unit
from lexbridge.lexicon.profiles import Language, Profile, shared_spaces
from lexbridge.sparse import best_in_groups, marks, membership, row_shares, top, values

Features = dict[str, np.ndarray]

VECTOR_FEATURES = ("vectors", "has vectors")  # both are 0 without a neural model
_BLOCK_WORDS = 1000  # bounds the memory of co-occurrence counts and of features
_SURE = 0.2  # the least mutual probability of a word pair that the shared spaces learn from
_CSLS_NEIGHBOURS = 10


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
    first_spaces, second_spaces = shared_spaces(first, second, sure)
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
