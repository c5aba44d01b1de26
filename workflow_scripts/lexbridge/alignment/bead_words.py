"""What the words of two documents say about a bead, by a model learnt from the beads themselves.

A token f, against a run S of the other language's sentences, has IBM Model 1's likelihood ratio

    unexplained(f) + N / |S| * sum over e in S of links(e, f) / (count(e) count(f))

with N tokens in S's language. The links of the beads that the two sentences are in now are left
out, so that no bead vouches for itself. The ratio is divided by that against all sentences
nearby if a shared topic must be no evidence.
"""

import copy
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import regex
from scipy.sparse import csr_array, diags_array

from lexbridge.alignment import MEAN
from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bead_lattice import LONGEST, NEVER, TYPES, Band
from lexbridge.alignment.bitext import Bitext, FlatSentences
from lexbridge.alignment.spelling import Spellings, group_numbers, head
from lexbridge.compiled import compiled
from lexbridge.corpus.sentences import Sentences, number_tokens
from lexbridge.corpus.text import SOUTHEAST_ASIAN, normalise
from lexbridge.settings.methods import AlignerSettings

_STEM_LETTERS = 5
_CLUSTER = rf"[{SOUTHEAST_ASIAN}]\p{{M}}*"
# Where words have no spaces, a token is a Han character, a run of one kind of kana, or two
# clusters, of which the second also begins the next token.
_TOKEN = regex.compile(
    rf"(\d+|\p{{Han}}|\p{{Hiragana}}+|[\p{{Katakana}}\u30fc]+)"
    rf"|(?=((?:{_CLUSTER}){{1,2}})){_CLUSTER}"
    rf"|([[\p{{L}}\p{{M}}]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{SOUTHEAST_ASIAN}]]+|\S)",
    regex.V1,
)
_TRAINING = AlignerSettings(unordered_rounds=1, ordered_rounds=2)
_LONGEST_TRAINED = 200  # tokens on one side of a bead
_HOPELESS = 0.0  # the log ratio up to which the order of words is not worth a look
_RARE = 30  # sentences of a document, up to which a word may be an anchor
_ANCHOR_LINKS = 3  # from which a learnt pair of words may be one


class _Constants(NamedTuple):
    """Tuned on Text+Berg's dev set, and on NTREX in languages that aren't scored."""

    trust: float = 0.75  # the most of a word's occurrences that its links may explain
    unseen: float = 0.5  # occurrences added to each word's count
    discount: float = 0.6  # of the links of a pair of words, since one may be chance
    extra_tokens: float = 300.0  # added to N, since a word of a tiny text is rarer than it seems
    nearby_padding: float = 200.0  # tokens of no topic that are added to the sentences nearby
    in_order: float = 0.9  # the share of words whose partner is near the bead's diagonal
    near: float = 10.0  # tokens


_CONSTANTS = _Constants()


class _Direction(NamedTuple):
    """The model that explains one language's words, f, by the other's, e."""

    starts: np.ndarray  # of each e's row in the table of links
    columns: np.ndarray
    links: np.ndarray
    linked: np.ndarray  # [f]: the table's sums
    given_counts: np.ndarray  # [e]
    counts: np.ndarray  # [f]
    bead_starts: np.ndarray  # of each training bead's links, in the next three
    own_given: np.ndarray
    own: np.ndarray
    own_amounts: np.ndarray
    tokens: float  # N


class WordModel:
    """Sentences are numbered through all the documents of a language."""

    def __init__(
        self,
        texts: Sequence[Sequence[str]],
        languages: Sequence[str],
        known: Iterable[tuple[str, str]],
    ) -> None:
        """`known` are pairs of words, phrases or sentences that translate each other."""
        known = list(known)
        self._sides, self._spellings, self._counts = [], [], []
        is_useful = np.ones(len(known), bool)
        known_sides = []
        for side, language in enumerate(languages):
            text, words = number_tokens((stems(line, language) for line in texts[side]), ())
            extra, all_words = number_tokens((stems(p[side], language) for p in known), words)
            is_useful &= np.bincount(extra.owners, extra.ids < len(words), len(known)) > 0
            known_sides.append(extra)
            self._sides.append(FlatSentences(text.ids, np.append(0, np.cumsum(text.lengths))))
            self._spellings.append(Spellings(all_words))
            self._counts.append(np.bincount(text.ids, minlength=len(all_words)).astype(float))
        self._alike = _alike(self._spellings, self._counts)
        useful = [side.take(np.flatnonzero(is_useful)) for side in known_sides]
        self._known = list(zip(*(side.split()[: len(side)] for side in useful), strict=True))
        for counts, extra in zip(self._counts, useful, strict=True):
            counts += np.bincount(extra.ids, minlength=len(counts))
        self._learn(np.zeros((0, 2, 2), int))

    def trained(self, beads: np.ndarray) -> Self:
        """With the links of `beads` [beads, its start and its end, side]. Copies count once."""
        model = copy.copy(self)
        model._learn(beads)
        return model

    def _learn(self, beads: np.ndarray) -> None:
        pairs = list(self._known)
        numbers: dict[Hashable, int] = {}
        self._beads = [np.full(len(side.starts) - 1, -1) for side in self._sides]
        for start, end in beads.tolist():
            first, second = (
                ids[starts[start[side]] : starts[end[side]]]
                for side, (ids, starts) in enumerate(self._sides)
            )
            if max(len(first), len(second)) <= _LONGEST_TRAINED:
                number = numbers.setdefault((first.tobytes(), second.tobytes()), len(pairs))
                if number == len(pairs):
                    pairs.append((first, second))
                for side in (0, 1):
                    self._beads[side][start[side] : end[side]] = number
        owners, *words = self._link(pairs)
        links = csr_array((np.ones(len(owners)), tuple(words)), self._alike.shape)
        bead_starts = np.searchsorted(owners, np.arange(len(pairs) + 1))
        # Absolute discounting: each link but a pair's first counts in full.
        discounted = links - _CONSTANTS.discount * (links > 0)
        is_repeated = links[tuple(words)] > 1 if len(owners) else np.zeros(0)
        amounts = 1 - _CONSTANTS.discount * (1.0 - is_repeated)
        table = discounted + self._alike
        self._directions = [
            _Direction(
                rows.indptr.astype(np.int64),
                rows.indices.astype(np.int32),
                rows.data,
                rows.sum(axis=0),
                self._counts[given],
                self._counts[1 - given],
                bead_starts,
                words[given],
                words[1 - given],
                amounts,
                self._counts[given].sum() + _CONSTANTS.extra_tokens,
            )
            for given, rows in enumerate([table, table.T.tocsr()])
        ]
        # An anchor's two words are linked in a good share of their occurrences.
        sure = (links * (links >= _ANCHOR_LINKS) + self._alike).tocoo()
        commoner = np.maximum(self._counts[0][sure.row], self._counts[1][sure.col])
        is_alike = self._alike[sure.row, sure.col] == 1 if sure.nnz else np.zeros(0, bool)
        sure.data = (is_alike | (sure.data > 0.4 * commoner)).astype(float)
        self._anchor_words = sure.tocsr()

    def anchors(self, spans: Sequence[slice]) -> csr_array:
        """[source sentences, target sentences] of a document: the evidence of its rare words."""
        presence = []
        for side, span in enumerate(spans):
            ids, starts = self._document(side, span)
            table = FlatSentences(ids, starts).occurrences(len(self._counts[side]), ids + 1.0)
            table.sum_duplicates()
            counts = np.bincount(table.indices)[table.indices]
            table.data = np.sqrt(np.log1p(len(starts) / counts) / 2) * (counts <= _RARE)
            table.eliminate_zeros()
            presence.append(table)
        return presence[0] @ self._anchor_words @ presence[1].T

    def evidence(
        self, given: int, spans: Sequence[slice], band: Band, *, beyond_topic: bool
    ) -> np.ndarray:
        """[nodes, TYPES]: the log ratio of the other side's words, in the bead that ends there.

        The `given` side's sentences are the band's rows.
        """
        sides = given, 1 - given
        texts = [self._document(side, spans[side]) for side in sides]
        beads = [self._beads[side][spans[side]] for side in sides]
        types = np.ascontiguousarray(TYPES[:, sides])
        return _evidence(
            band, types, *texts, *beads, self._directions[given], _CONSTANTS, beyond_topic
        )

    def _document(self, side: int, span: slice) -> FlatSentences:
        ids, starts = self._sides[side]
        starts = starts[span.start : span.stop + 1]
        return FlatSentences(ids[starts[0] : starts[-1]], starts - starts[0])

    def _link(self, pairs: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
        """For each link: its pair, its source word and its target word."""
        if not any(len(first) and len(second) for first, second in pairs):
            return [np.zeros(0, np.int64)] * 3
        sides = [Sentences.join(side) for side in zip(*pairs, strict=True)]
        text = Bitext(sides, self._spellings)
        owners, *positions = Aligner.train(text, _TRAINING).align(text, MEAN)[:3]
        places = zip(sides, positions, strict=True)
        return [owners, *(side.ids[side.starts[owners] + place] for side, place in places)]


def stems(text: str, language: str) -> list[str]:
    """Numbers, marks, and the starts of words. Nothing here needs a model of the language."""
    text = normalise(unicodedata.normalize("NFKC", text), language)
    return [_stem("".join(groups)) for groups in _TOKEN.findall(text)]


@lru_cache(1 << 16)
def _stem(token: str) -> str:
    if token.isdecimal():
        return "".join(str(unicodedata.decimal(digit)) for digit in token)
    return head(token, _STEM_LETTERS)


def _alike(spellings: Sequence[Spellings], counts: Sequence[np.ndarray]) -> csr_array:
    """[source words, target words]: one link for the documents' words that sound the same."""
    groups = group_numbers([*spellings[0].sounds, *spellings[1].sounds])
    first, second = (
        csr_array((present > 0, side, np.arange(len(side) + 1)), (len(side), len(groups)), float)
        for side, present in zip(np.split(groups, [len(spellings[0])]), counts, strict=True)
    )
    # Several words with one sound share the link.
    sharers = np.maximum(np.maximum(first.sum(axis=0), second.sum(axis=0)), 1)
    return csr_array(first @ diags_array(1 / sharers) @ second.T)


@compiled
def _add_own_links(
    model: _Direction, bead: int, weights: np.ndarray, sign: float, sums: np.ndarray
) -> None:
    if bead >= 0:
        for link in range(model.bead_starts[bead], model.bead_starts[bead + 1]):
            sums[model.own[link]] += sign * model.own_amounts[link] * weights[model.own_given[link]]


@compiled
def _along_diagonal(
    ends: np.ndarray,
    row: int,
    tokens: tuple[int, int],
    hits: np.ndarray,
    unexplained: np.ndarray,
    constants: _Constants,
) -> float:
    """The log ratio of a run of tokens, if each is likelier to translate the sentence opposite.

    `ends` bound the given sentences, of which the last is `row`. Without this, a bead of several
    sentences would lose against its parts on every word that stays in its own sentence.
    """
    start, stop = tokens
    length = max(ends[-1] - ends[0], 1)
    logarithm, product = 0.0, 1.0
    for token in range(start, stop):
        centre = ends[0] + length * (token - start + 0.5) / (stop - start)
        low = max(centre - constants.near, ends[0])
        high = min(centre + constants.near, ends[0] + length)
        ratio = unexplained[token]
        for n in range(len(ends) - 1):
            hit = hits[(row - len(ends) + 2 + n) % LONGEST, token]
            if hit > 0:
                overlap = max(min(high, ends[n + 1]) - max(low, ends[n]), 0) / (high - low)
                near = constants.in_order * overlap / max(ends[n + 1] - ends[n], 1)
                ratio += hit * (near + (1 - constants.in_order) / length)
        product *= ratio
        if not 1e-100 < product < 1e100:
            logarithm, product = logarithm + np.log(product), 1.0
    return logarithm + np.log(product)


@compiled
def _evidence(
    band: Band,
    types: np.ndarray,
    given: FlatSentences,
    text: FlatSentences,
    given_beads: np.ndarray,
    beads: np.ndarray,
    model: _Direction,
    constants: _Constants,
    beyond_topic: bool,
) -> np.ndarray:
    height, width = len(given_beads), len(beads)
    weights, sums = np.ones(len(model.given_counts)), np.zeros(len(model.counts))
    unexplained, scales = np.empty(len(text.ids)), np.empty(len(text.ids))
    for j in range(width):
        _add_own_links(model, beads[j], weights, 1.0, sums)
        for token in range(text.starts[j], text.starts[j + 1]):
            word = text.ids[token]
            linked = model.linked[word] - sums[word]
            others = max(model.counts[word] - 1, linked) + constants.unseen
            unexplained[token] = 1 - constants.trust * linked / others
            scales[token] = constants.trust * model.tokens / others
        _add_own_links(model, beads[j], weights, -1.0, sums)

    weights[:] = 0
    evidence = np.full((band.offsets[-1] + band.high[-1], len(types)), NEVER, np.float32)
    unordered = np.zeros((width + 1, LONGEST))  # of each sentence, against the last given ones
    hits = np.zeros((LONGEST, len(text.ids)), np.float32)  # of the last given sentences
    nearby_hits, nearby_tokens = np.zeros(len(text.ids)), np.zeros(width)
    summed = np.zeros(len(text.ids))
    for i in range(1, height + 1):
        words = given.ids[given.starts[i - 1] : given.starts[i]]
        for word in words:
            weight = 1 / (max(model.given_counts[word] - 1, 1) + constants.unseen)
            weights[word] += weight
            for entry in range(model.starts[word], model.starts[word + 1]):
                sums[model.columns[entry]] += weight * model.links[entry]
        _add_own_links(model, given_beads[i - 1], weights, -1.0, sums)
        for j in range(max(band.low[i] - 1, 0), band.high[min(i + LONGEST - 1, height)] - 1):
            bead = -1 if beads[j] == given_beads[i - 1] else beads[j]
            _add_own_links(model, bead, weights, -1.0, sums)
            for token in range(text.starts[j], text.starts[j + 1]):
                hit = max(sums[text.ids[token]], 0) * scales[token]
                hits[i % LONGEST, token] = hit
                nearby_hits[token] += hit
            nearby_tokens[j] += len(words)
            _add_own_links(model, bead, weights, 1.0, sums)
        for word in words:
            weights[word] = 0
            for entry in range(model.starts[word], model.starts[word + 1]):
                sums[model.columns[entry]] = 0

        for j in range(max(band.low[i], 1), band.high[i]):
            tokens = range(text.starts[j - 1], text.starts[j])
            for back in range(min(LONGEST, i)):
                share = 1 / max(given.starts[i] - given.starts[i - 1 - back], 1)
                row, logarithm, product = (i - back) % LONGEST, 0.0, 1.0
                for token in tokens:
                    summed[token] = hits[row, token] + (summed[token] if back else 0)
                    product *= unexplained[token] + share * summed[token]
                    if not 1e-100 < product < 1e100:
                        logarithm, product = logarithm + np.log(product), 1.0
                unordered[j, back] = logarithm + np.log(product)
            for kind in range(len(types)):
                a, b = types[kind, 0], types[kind, 1]
                if a > i or j - b + 1 < max(band.low[i], 1):
                    continue
                score = 0.0
                for back in range(b):
                    score += unordered[j - back, a - 1]
                if a > 1 and score > _HOPELESS:
                    ends, run = given.starts[i - a : i + 1], (text.starts[j - b], text.starts[j])
                    score = _along_diagonal(ends, i, run, hits, unexplained, constants)
                evidence[band.offsets[i] + j, kind] = score

    if not beyond_topic:
        return evidence
    by_topic = np.zeros(width + 1)
    for j in range(width):
        by_topic[j + 1] = by_topic[j]
        for token in range(text.starts[j], text.starts[j + 1]):
            hit = nearby_hits[token] + constants.nearby_padding * (1 - unexplained[token])
            share = 1 / (nearby_tokens[j] + constants.nearby_padding)
            by_topic[j + 1] += np.log(unexplained[token] + share * hit)
    for i in range(height + 1):
        for j in range(band.low[i], band.high[i]):
            for kind in range(len(types)):
                first = max(j - types[kind, 1], 0)
                evidence[band.offsets[i] + j, kind] -= by_topic[j] - by_topic[first]
    return evidence
