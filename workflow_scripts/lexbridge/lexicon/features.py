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
from lexbridge.alignment.sparse import marks, membership, row_shares, top, values
from lexbridge.alignment.spelling import Spellings
from lexbridge.evaluation.neighbours import cosine_blocks, top_mean, unit
from lexbridge.lexicon.profiles import Language, Profile, neighbours, shared_space, with_affixes

Features = dict[str, np.ndarray]

VECTOR_FEATURES = ("vectors", "has vectors")  # both are 0 without a neural model
_BLOCK_WORDS = 1000  # bounds the memory of co-occurrence counts and of features
_SURE = 0.2  # the least mutual probability of a word pair that the shared spaces learn from
_CSLS_NEIGHBOURS = 10


@dataclass(frozen=True)
class Candidates:
    """Entry n proposes `targets[n]` for `sources[n]`. Sources don't fall."""

    sources: np.ndarray
    targets: np.ndarray
    features: Features


def directions(aligner: Aligner, one: Language, other: Language) -> tuple["Direction", "Direction"]:
    """From the aligner's first language to its second, and back."""
    profiles = (
        Profile(one, other, aligner.links, aligner.stems[0]),
        Profile(other, one, csr_array(aligner.links.T), aligner.stems[1]),
    )
    mutual = csr_array(profiles[0].translations * profiles[1].translations.T).sqrt()
    sure = csr_array(mutual * (mutual > _SURE)).tocoo()
    contexts = [neighbours(side.sentences, side.counts) for side in (one, other)]
    affixed = [
        with_affixes(table, profile.forms.affixes.values())
        for table, profile in zip(contexts, profiles, strict=True)
    ]
    spaces = {
        "neighbours": shared_space(contexts[0], contexts[1], sure),
        "neighbours and affixes": shared_space(affixed[0], affixed[1], sure),
    }
    first, second = (
        _Side(profiles[n], profiles[1 - n], {name: space[n] for name, space in spaces.items()})
        for n in (0, 1)
    )
    return Direction(first, second, mutual), Direction(second, first, csr_array(mutual.T))


class _Side:
    """A language's words, and what each is likely to translate as. Both directions read it."""

    def __init__(self, words: Profile, other: Profile, spaces: Mapping[str, np.ndarray]) -> None:
        self.words, self._other, self.spaces = words, other, spaces
        self.stem_links = csr_array(words.links @ other.stem_members)
        self.by_substrings = words.forms.translate_by_substrings(words.translations)
        self._stems_by_substrings = words.forms.translate_by_substrings(
            csr_array(words.translations @ other.stem_members)
        )
        self.vectors = None
        if words.language.vectors is not None and other.language.vectors is not None:
            self.vectors = unit(words.language.vectors)
            blocks = cosine_blocks(self.vectors, unit(other.language.vectors))
            self.hubness = np.concatenate([top_mean(block, _CSLS_NEIGHBOURS) for block in blocks])

    def features(self, ours: np.ndarray, theirs: np.ndarray) -> Features:
        totals, stems = self.words.link_totals[ours] + 0.5, self._other.stems[theirs]
        return {name: feature[ours] for name, feature in self.words.features.items()} | {
            "share of links": np.sqrt(values(self.words.links, ours, theirs) / totals),
            "share of links to the stem": np.sqrt(values(self.stem_links, ours, stems) / totals),
            "substrings": np.sqrt(values(self.by_substrings, ours, theirs)),
            "substrings to the stem": np.sqrt(values(self._stems_by_substrings, ours, stems)),
        }


class Direction:
    """Finds and describes the candidates of one language's words in another."""

    def __init__(self, source: _Side, target: _Side, mutual: csr_array) -> None:
        """`mutual` is [sources, targets]: the geometric mean of both translation probabilities."""
        self._sides, self._mutual = (source, target), mutual
        self._source, self._target = ours, theirs = source.words, target.words
        self.shape = ours.language.listed, theirs.language.listed
        self._listed_targets = Spellings(theirs.spellings.words[: self.shape[1]])
        self._targets_by_sentence = csr_array(theirs.language.occurrences.T)
        self._stems_by_sentence = csr_array(theirs.stem_occurrences.T)
        self._by_their_substrings = csr_array(target.by_substrings.T)
        self._stem_links = {
            name: _Grouped(ours.links, groups, theirs.stem_groups[name])
            for name, groups in ours.stem_groups.items()
        }
        self._affix_links = {
            name: _Grouped(mutual, groups, theirs.forms.affixes[name])
            for name, groups in ours.forms.affixes.items()
        }
        self._forms = top(row_shares(csr_array(theirs.stem_members.T * theirs.language.counts)), 6)
        self._forms_by_stem = top(row_shares(self._stem_links["stem"].table), 3) @ self._forms

    def candidates(self, words: np.ndarray) -> Iterator[Candidates]:
        """The candidates of these listed source words, which must rise, in blocks."""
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
            for role, side, ours, theirs in zip(
                ("source", "target"), self._sides, (s, t), (t, s), strict=True
            ):
                features |= {f"{role}: {k}": v for k, v in side.features(ours, theirs).items()}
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
            (row_shares(self._sides[0].stem_links[words]) @ self._forms, 5),
            (round_trips, 5),
            (self._sides[0].by_substrings[words], 4),
            (self._by_their_substrings[words], 3),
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
            joint, ours, theirs = stems.around(s, t)
            features[f"source: links of its {name}"] = np.sqrt(joint / (ours + 1))
            features[f"target: links of its {name}"] = np.sqrt(joint / (theirs + 1))
            features[f"other links of the {name}"] = np.log1p(np.maximum(joint - links, 0))
        for name, affixes in self._affix_links.items():
            joint, ours, theirs = affixes.around(s, t)
            expected = ours * theirs / max(affixes.total, 1)
            features[name] = np.log((np.maximum(joint - mutual, 0) + 1) / (expected + 1))
        return features

    def _cooccurrence_features(
        self, s: np.ndarray, t: np.ndarray, cooccurrences: np.ndarray
    ) -> Features:
        source, target = self._source.language, self._target.language
        ours, theirs = source.sentence_counts[s], target.sentence_counts[t]
        expected = ours * theirs / max(len(source.sentences), 1)
        return {
            "met": cooccurrences > 0,
            "co-occurrences": np.log1p(cooccurrences),
            "source: share of co-occurrences": cooccurrences / (ours + 0.5),
            "target: share of co-occurrences": cooccurrences / (theirs + 0.5),
            "dice": np.sqrt(2 * cooccurrences / np.maximum(ours + theirs, 1)),
            "pmi": np.log((cooccurrences + 0.1) / (expected + 0.1)),
            "linked when met": values(self._source.links, s, t) / (cooccurrences + 1),
        }

    def _phrase_features(self, s: np.ndarray, t: np.ndarray, known: Features) -> Features:
        """In a fixed phrase the aligner may cross the links: kuhani mkuu is high priest.

        The wrong candidate then stands beside the one that meets the word more faithfully.
        """
        features = {}
        for name in ("dice", "links"):
            best = np.lexsort((-known[name], s))[np.searchsorted(s, s)]
            beside = values(self._target.bigrams, t, t[best]) * (t != t[best])
            rarer = np.minimum(*(self._target.language.counts[words] for words in (t, t[best])))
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
        ours, theirs = source.stem_sentence_counts[s], target.stem_sentence_counts[t]
        expected = ours * theirs / max(len(source.language.sentences), 1)
        return {
            "met the stem": of_word / (source.language.sentence_counts[s] + 0.5),
            "stem dice": np.sqrt(2 * of_stem / (ours + theirs + 1)),
            "stem pmi": np.log((of_stem + 0.5) / (expected + 0.5)),
        }

    def _spelling_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        ours, theirs = self._source.spellings, self._target.spellings
        likeness = ours.likeness(theirs, s, t)
        shorter = np.minimum(ours.lengths[s], theirs.lengths[t])
        shared_letters = likeness * (ours.lengths[s] + theirs.lengths[t]) / 2
        common_end = process.cpdist(ours.sounds[s], theirs.sounds[t], scorer=Postfix.similarity)
        features = {
            "same string": self._source.twins[s] == t,
            "same sounds": likeness == 1,
            "likeness": likeness,
            "close likeness": np.maximum(2 * likeness - 1, 0) * np.minimum(shorter / 6, 1),
            "contained": np.minimum(shared_letters / (shorter + 1), 1),
            "same start": np.minimum(ours.common_start(theirs, s, t), 5) / 5,
            "same end": np.minimum(common_end, 4) / 4,
        }
        ours, theirs = self._source.consonants, self._target.consonants
        likeness = ours.likeness(theirs, s, t)
        shared_letters = likeness * (ours.lengths[s] + theirs.lengths[t]) / 2
        return features | {
            "likeness of consonants": likeness,
            "shared consonants": np.minimum(shared_letters, 6),
        }

    def _vector_features(self, s: np.ndarray, t: np.ndarray) -> Features:
        source, target = self._sides
        features = dict.fromkeys(VECTOR_FEATURES, np.zeros(len(s)))
        if source.vectors is not None and target.vectors is not None:
            cosines = np.einsum("ij,ij->i", source.vectors[s], target.vectors[t])
            features["vectors"] = 2 * cosines - source.hubness[s] - target.hubness[t]  # CSLS
            features["has vectors"] = np.ones(len(s))
        for name, space in source.spaces.items():
            ours, theirs = space[s], target.spaces[name][t]
            features[f"{name}: cosine"] = np.einsum("ij,ij->i", unit(ours), unit(theirs))
            features[f"{name}: product"] = np.arcsinh(np.einsum("ij,ij->i", ours, theirs))
        return features


class _Grouped:
    """A table of word pairs, summed over groups of words, such as stems."""

    def __init__(self, table: csr_array, ours: np.ndarray, theirs: np.ndarray) -> None:
        self._ours, self._theirs = ours, theirs
        self.table = csr_array(membership(ours).T @ table @ membership(theirs))
        self._sums = self.table.sum(axis=1), self.table.sum(axis=0)
        self.total = float(self._sums[0].sum())

    def around(self, s: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word pair: its two groups' entry, and each group's total."""
        rows, columns = self._ours[s], self._theirs[t]
        return values(self.table, rows, columns), self._sums[0][rows], self._sums[1][columns]
