"""Finding the words that translate each occurrence of a term."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from lexbridge.lexicon.linked import LinkedText
from lexbridge.lexicon.ngrams import LONGEST_NGRAM, Ngrams, Occurrences

_REACH = 2  # words by which a translation may be longer or shorter, at each end, than the links
_LENGTH_BONUS = 1.2  # for each word of an n-gram that meets the term often, so that none is cut off
# The agreement with the links that a translation needs, if it meets the term again and if not.
_LEAST_AGREEMENT, _LEAST_SINGLE_AGREEMENT = 0.25, 0.7


@dataclass(frozen=True)
class Translated:
    """Occurrences of terms, each with the n-gram that translates it."""

    terms: Occurrences
    translations: Occurrences
    agreement: np.ndarray  # with the links, from 0 to 1

    def __getitem__(self, chosen: np.ndarray) -> "Translated":
        return Translated(self.terms[chosen], self.translations[chosen], self.agreement[chosen])


def translate_occurrences(
    text: LinkedText, source: Ngrams, target: Ngrams, terms: Occurrences
) -> Translated:
    """The occurrences that are translated as a unit.

    The links give a rough place. Of the n-grams there, the one is taken that agrees best with the
    links and meets the term most often in the whole text, so that a stray link does little harm.
    """
    source_token, target_token = text.linked_tokens
    links = np.stack([source.word_of_token[source_token], target.word_of_token[target_token]])
    links = links[:, (links >= 0).all(axis=0)]
    prefix_links = _prefix_links(source, target, links)
    links = np.concatenate([links, prefix_links], axis=1)
    function = target.function.copy()
    function[prefix_links[1]] = 0
    target = replace(target, function=function)
    links = links[:, source.is_content[links[0]] & target.is_content[links[1]]]
    forward, backward = _extents(links, len(source)), _extents(links[::-1], len(target))
    occurrence, options = _options(terms, forward, target)
    is_whole = ~np.isin(options.end - 1, prefix_links[1])
    occurrence, options = occurrence[is_whole], options[is_whole]
    term = terms[occurrence]

    keys = term.ngram * len(target.counts) + options.ngram
    _, pair, meetings = np.unique(keys, return_inverse=True, return_counts=True)
    meetings = meetings[pair]
    share = meetings / source.counts[term.ngram]
    dice = 2 * meetings / (source.counts[term.ngram] + target.counts[options.ngram])
    coverage = _agreement(source, term, forward, options, np.full(len(term), 0.5))
    purity = _agreement(target, options, backward, term, meetings / (meetings + 1))
    content_at_ends = (1 - function[options.start]) * (1 - function[options.end - 1])
    scores = coverage * purity**2 * np.sqrt(dice * share) * np.minimum(1.5 * content_at_ends, 1)
    scores *= np.where(meetings > 2, _LENGTH_BONUS**options.length, _LENGTH_BONUS)

    order = np.lexsort((-scores, occurrence))
    best = order[np.unique(occurrence[order], return_index=True)[1]]
    translated = Translated(term, options, coverage * purity)[best]
    least = np.where(meetings[best] > 1, _LEAST_AGREEMENT, _LEAST_SINGLE_AGREEMENT)
    return _without_parts(translated[translated.agreement >= least])


def _without_parts(translated: Translated) -> Translated:
    """Where "Arbeitsverzeichnis" translates "working tree", it doesn't translate "tree" too."""
    terms, translations = translated.terms, translated.translations
    place = translations.start * LONGEST_NGRAM + translations.length
    order = np.lexsort((terms.length, -translated.agreement, place))
    best = order[np.searchsorted(place[order], place)]
    is_inside = (terms.start >= terms.start[best]) & (terms.end <= terms.end[best])
    return translated[~is_inside | (terms.length == terms.length[best])]


def _prefix_links(source: Ngrams, target: Ngrams, links: np.ndarray) -> np.ndarray:
    """Links to the function words that translate a prefix: unmerged, nicht zusammengeführt.

    Such a word is added before the translations of several words that are a prefix and a word.
    """
    words, size, vocabulary = target.numbers[0], len(target.counts), source.side.words
    partner = np.full(len(target), -1)  # a word of the source
    partner[links[1]] = links[0]
    linked = np.flatnonzero((partner >= 0) & target.is_content & source.is_content[partner])
    is_added = (partner[linked - 1] < 0) | (partner[linked - 1] == partner[linked])
    added = linked[is_added & ~target.is_content[linked - 1] & target.follows[linked]] - 1
    source_word = source.side.tokens.ids[source.first_token[partner[added + 1]]]

    known = set(vocabulary)
    is_derived = np.array([len(word) > 5 and word[2:] in known for word in vocabulary])
    prefix_of = np.unique([word[:2] for word in vocabulary], return_inverse=True)[1]
    prefix = prefix_of[source_word]
    _, kind = np.unique(prefix * size + words[added], return_inverse=True)
    # Each source word counts once for each function word.
    _, distinct = np.unique(source_word * size + words[added], return_index=True)
    seen = np.bincount(kind[distinct])[kind]
    derived = np.bincount(kind[distinct], is_derived[source_word[distinct]])[kind]
    prefix_shares = np.bincount(prefix_of) / len(prefix_of)
    expected = np.bincount(words[added][distinct])[words[added]] * prefix_shares[prefix]
    chosen = added[(derived >= 3) & (seen > 5 * expected)]
    return np.stack([partner[chosen + 1], chosen])


def _extents(links: np.ndarray, words: int) -> np.ndarray:
    """[2, words]: the first and last word that each is linked to. Without links, the last is -1."""
    extents = np.stack([np.full(words, np.iinfo(np.int32).max), np.full(words, -1)])
    np.minimum.at(extents[0], links[0], links[1])
    np.maximum.at(extents[1], links[0], links[1])
    return extents


def _options(
    terms: Occurrences, extents: np.ndarray, target: Ngrams
) -> tuple[np.ndarray, Occurrences]:
    """The n-grams about the place of each occurrence's links, and the occurrence of each."""
    first, last = extents[:, terms.start]
    for offset in range(1, terms.length.max(initial=0)):
        word = np.minimum(terms.start + offset, terms.end - 1)
        first, last = np.minimum(first, extents[0, word]), np.maximum(last, extents[1, word])
    linked = np.flatnonzero(last >= 0)
    first, last = first[linked], last[linked]
    is_content = np.append(target.is_content, [False] * _REACH)  # for places beyond either end
    shifts = range(-_REACH, _REACH + 1)
    starts = [(first + n, is_content[first + n] & (first + n <= last)) for n in shifts]
    finals = [(last + n, is_content[last + n] & (last + n >= first)) for n in shifts]
    found = []
    for (start, may_start), (final, may_end) in product(starts, finals):
        row = np.flatnonzero(
            may_start & may_end & (start <= final) & (final - start < LONGEST_NGRAM)
        )
        found.append(np.stack([linked[row], start[row], final[row] - start[row] + 1]))
    occurrence, start, length = np.concatenate(found, axis=1)
    options = Occurrences(start, length, target.numbers[length - 1, start])
    return occurrence[options.ngram >= 0], options[options.ngram >= 0]


def _agreement(
    ngrams: Ngrams,
    spans: Occurrences,
    extents: np.ndarray,
    partners: Occurrences,
    unlinked_credit: np.ndarray,
) -> np.ndarray:
    """The share of each span's content that is linked into its partner.

    A word that has links to other places as well counts half.
    """
    weights = np.where(ngrams.is_content, 1 - ngrams.function, 0)
    total, agreeing = np.zeros((2, len(spans)))
    row, partner_ends = np.arange(len(spans)), partners.end
    for offset in range(LONGEST_NGRAM):
        row = row[spans.length[row] > offset]
        word = spans.start[row] + offset
        first, last = extents[:, word]
        start, end = partners.start[row], partner_ends[row]
        is_inside, overlaps = (first >= start) & (last < end), (first < end) & (last >= start)
        credit = np.where(is_inside, 1, 0.5 * overlaps)
        total[row] += weights[word]
        agreeing[row] += weights[word] * np.where(last < 0, unlinked_credit[row], credit)
    return agreeing / total
