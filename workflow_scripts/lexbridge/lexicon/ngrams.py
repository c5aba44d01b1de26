"""The runs of words that could be terms, and the run that translates each occurrence of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple, Self

import numpy as np

from lexbridge.corpus.markup import KEYBOARD_MARKS, remove_markup
from lexbridge.corpus.text import respell
from lexbridge.lexicon.linked import LinkedText, Side
from lexbridge.lexicon.morphology import HASH_FACTOR
from lexbridge.sparse import best_in_groups

Spelt = tuple[str, tuple[str, ...]]  # an n-gram's usual spelling, and its tokens

LONGEST_NGRAM = 7  # words
_HYPHENS = ("-", "\u2010", "\u2011")
_NAME_DOTS = ("\u00b7", "\u2027", "\u30fb")  # stand for the space in a Chinese or Japanese name
_SPELLINGS_COMPARED = 40  # occurrences from which an n-gram's usual spelling is chosen
_REACH = 2  # words by which a translation may be longer or shorter, at each end, than the links
_BLOCK = 30_000  # occurrences of terms whose options are held at once
_LENGTH_BONUS = 1.2  # for each word of an n-gram that often co-occurs with the term
# The agreement with the links that a translation needs, if the pair recurs and if not.
_LEAST_AGREEMENT, _LEAST_SINGLE_AGREEMENT = 0.25, 0.7


@dataclass(frozen=True)
class Occurrences:
    """Places of n-grams in a text. Each array is [occurrences]."""

    start: np.ndarray  # a word
    length: np.ndarray
    ngram: np.ndarray

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: np.ndarray) -> "Occurrences":
        return Occurrences(self.start[chosen], self.length[chosen], self.ngram[chosen])

    @property
    def end(self) -> np.ndarray:
        return self.start + self.length

    @classmethod
    def join(cls, parts: Sequence["Occurrences"]) -> Self:
        columns = zip(*((part.start, part.length, part.ngram) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Ngrams:
    """The text's words, without punctuation. Here a compound with hyphens is one word."""

    side: Side
    first_token: np.ndarray  # [words] a place in side.tokens.ids
    last_token: np.ndarray  # [words]
    function: np.ndarray  # [words] the probability that it is a function word; 1 for a number
    threshold: float  # the probability from which it counts as one
    follows: np.ndarray  # [words] whether only a space, or nothing, parts it from the word before
    # int32 [LONGEST_NGRAM, words] the number of the n-gram of each length that starts here, or -1
    _numbers: np.ndarray

    @classmethod
    def build(cls, side: Side, lemmas: np.ndarray, function: np.ndarray, threshold: float) -> Self:
        """Both arrays are [side.words]. Words with the same lemma count as one."""
        ids = side.tokens.ids
        # For each token, whether nothing parts it from the one before, or at most a space.
        gap = side.spans[:, 0] - np.roll(side.spans[:, 1], 1)
        before = side.characters[side.spans[:, 0] - 1]
        is_space = np.isin(before, (ord(" "), 0xA0, 0x202F))
        touches = (gap <= 0) & ~side.opens_sentence
        adjoins = touches | ((gap == 1) & is_space & ~side.opens_sentence)

        is_word = ~side.is_punctuation[ids]
        is_hyphen = np.isin(ids, [n for n, word in enumerate(side.words) if word in _HYPHENS])
        joins = is_hyphen & touches & np.roll(touches & is_word, -1) & np.roll(is_word, 1)
        first = np.flatnonzero(is_word & ~np.roll(joins, 1))
        last = np.flatnonzero(is_word & ~np.roll(joins, -1))
        is_dot = np.isin(ids, [n for n, word in enumerate(side.words) if word in _NAME_DOTS])
        continues_name = touches & np.roll(is_dot & touches, 1) & np.roll(is_word, 2)
        follows = ((adjoins & np.roll(is_word, 1)) | continues_name)[first]

        function = np.where(side.has_letter, function, 1)[ids]
        words = lemmas[ids[first]]
        compounds: dict[bytes, int] = {}  # are numbered after the side's words
        for place in np.flatnonzero(last > first).tolist():
            parts = slice(first[place], last[place] + 1)
            number = compounds.setdefault(lemmas[ids[parts]].tobytes(), len(compounds))
            words[place] = len(side.words) + number
            function[first[place]] = function[parts].min()
        numbers = _number_ngrams(words, follows)
        first, last = first.astype(np.int32), last.astype(np.int32)
        return cls(side, first, last, function[first], threshold, follows, numbers)

    def __len__(self) -> int:
        return len(self.first_token)

    def number(self, start: np.ndarray | slice, length: np.ndarray | int) -> np.ndarray:
        """Of the n-gram of each length at each start, or -1. Equal n-grams have the same."""
        return self._numbers[length - 1, start].astype(np.int64)

    @property
    def words(self) -> np.ndarray:
        """[words]: each one's number as an n-gram."""
        return self.number(slice(None), 1)

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each n-gram occurs."""
        counts = np.zeros(self._numbers.max(initial=-1) + 2, np.int64)  # the last is for -1
        for numbers in self._numbers:
            np.add.at(counts, numbers, 1)
        return counts[:-1]

    @property
    def word_of_token(self) -> np.ndarray:
        """For each token, the word that it is part of; -1 for punctuation."""
        word = np.bincount(self.first_token, minlength=len(self.side.tokens.ids)).cumsum() - 1
        return np.where(self.side.is_punctuation[self.side.tokens.ids], -1, word)

    @cached_property
    def is_content(self) -> np.ndarray:
        return self.function < self.threshold

    def neighbour_function(self, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """`function` of the word before each occurrence, and of the next; 1 for punctuation."""
        follows = np.append(self.follows, False)
        return (
            np.where(follows[found.start], self.function[found.start - 1], 1),
            np.where(follows[found.end], self.function.take(found.end, mode="clip"), 1),
        )

    def letters(self, found: Occurrences) -> np.ndarray:
        """Each occurrence's length in the raw text."""
        spans = self.side.spans
        return spans[self.last_token[found.end - 1], 1] - spans[self.first_token[found.start], 0]

    def form_numbers(self, found: Occurrences) -> np.ndarray:
        """From 0, a number that occurrences share if they have the same n-gram and tokens."""
        first, last = self.first_token[found.start], self.last_token[found.end - 1]
        keys, row, offset = found.ngram.astype(np.uint64), np.arange(len(found)), 0
        while len(row := row[first[row] + offset <= last[row]]):
            tokens = self.side.tokens.ids[first[row] + offset].astype(np.uint64)
            keys[row] = keys[row] * HASH_FACTOR + tokens
            offset += 1
        return np.unique(keys, return_inverse=True)[1]

    def spell(self, found: Occurrences) -> dict[int, Spelt]:
        """Each n-gram's usual spelling, and its tokens.

        That spelling is the commonest one away from the start of a clause, if it occurs there.
        """
        side = self.side
        opens = side.opens_clause[self.first_token[found.start]]
        order = np.lexsort((opens, found.ngram))
        found, opens = found[order], opens[order]
        head = np.searchsorted(found.ngram, found.ngram)  # the n-gram's first occurrence
        compared = (opens == opens[head]) & (np.arange(len(head)) - head < _SPELLINGS_COMPARED)
        found, opens = found[compared], opens[compared]
        first, last = self.first_token[found.start], self.last_token[found.end - 1]
        spans = zip(side.spans[first, 0].tolist(), side.spans[last, 1].tolist(), strict=True)
        texts = [side.text[start:end] for start, end in spans]
        needs_lowering = (opens & ~side.usually_capitalised[side.tokens.ids[first]]).tolist()

        spelt = {}
        ngrams, heads = np.unique(found.ngram, return_index=True)
        bounds = pairwise([*heads.tolist(), len(found)])
        for ngram, (begin, end) in zip(ngrams.tolist(), bounds, strict=True):
            seen = texts[begin:end]
            text = max(sorted(set(seen), reverse=True), key=seen.count) if seen[1:] else seen[0]
            place = begin + seen.index(text)
            ids = side.tokens.ids[first[place] : last[place] + 1].tolist()
            tokens = tuple(side.words[word] for word in ids)
            if text.lower() != " ".join(tokens):
                text = _plain(text, tokens, side.language)
            if needs_lowering[begin] and text[1:].islower():
                text = tokens[0][0] + text[1:]
            spelt[ngram] = text, tokens
        return spelt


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
    links and co-occurs with the term most often, so that a stray link does little harm.
    """
    return _without_parts(_in_blocks(terms, *_linked_words(text, source, target)))


class _LinkedWords(NamedTuple):
    """One side's words, and where their links to content words lead. Each array is [words]."""

    ngrams: Ngrams
    content: np.ndarray  # the probability that it is a content word; 0 if it doesn't count as one
    first: np.ndarray  # the first word that it is linked to
    last: np.ndarray  # and the last; -1 without links

    @classmethod
    def of(cls, ngrams: Ngrams, content: np.ndarray, links: np.ndarray) -> Self:
        first = np.full(len(ngrams), np.iinfo(np.int32).max, np.int32)
        last = np.full(len(ngrams), -1, np.int32)
        np.minimum.at(first, links[0], links[1])
        np.maximum.at(last, links[0], links[1])
        return cls(ngrams, content, first, last)


def _linked_words(text: LinkedText, source: Ngrams, target: Ngrams) -> list[_LinkedWords]:
    source_token, target_token = text.linked_tokens
    links = np.stack([source.word_of_token[source_token], target.word_of_token[target_token]])
    links = links[:, (links >= 0).all(axis=0)].astype(np.int32)  # [2, links between words]

    # A function word that translates a prefix counts as a content word, but ends no translation.
    prefix_links = _prefix_links(source, target, links)
    content = [np.where(side.is_content, 1 - side.function, 0) for side in (source, target)]
    content[1][prefix_links[1]] = 1
    links = np.concatenate([links, prefix_links], axis=1, dtype=np.int32)
    links = links[:, (content[0] > 0)[links[0]] & (content[1] > 0)[links[1]]]
    return [
        _LinkedWords.of(source, content[0], links),
        _LinkedWords.of(target, content[1], links[::-1]),
    ]


def _in_blocks(terms: Occurrences, forward: _LinkedWords, backward: _LinkedWords) -> Translated:
    blocks = terms.ngram % (1 + len(terms) // _BLOCK)  # a term's occurrences stay together
    start, length = np.zeros((2, len(terms)), np.int32)
    agreement = np.zeros(len(terms))
    for block in range(blocks.max(initial=0) + 1):
        chosen = np.flatnonzero(blocks == block)
        occurrence, translation, found = _best_options(terms[chosen], forward, backward)
        row = chosen[occurrence]
        start[row], length[row], agreement[row] = translation.start, translation.length, found
    row = np.flatnonzero(length)
    start, length = start[row].astype(np.int64), length[row].astype(np.int64)
    translations = Occurrences(start, length, backward.ngrams.number(start, length))
    return Translated(terms[row], translations, agreement[row])


def _best_options(
    terms: Occurrences, forward: _LinkedWords, backward: _LinkedWords
) -> tuple[np.ndarray, Occurrences, np.ndarray]:
    """The occurrences that have a translation, that translation, and its agreement."""
    source, target = forward.ngrams, backward.ngrams
    occurrence, options = _options(terms, forward, backward)
    term = terms[occurrence]

    keys = term.ngram * len(target.counts) + options.ngram
    _, pair, pair_counts = np.unique(keys, return_inverse=True, return_counts=True)
    cooccurrences = pair_counts[pair]
    share = cooccurrences / source.counts[term.ngram]
    dice = 2 * cooccurrences / (source.counts[term.ngram] + target.counts[options.ngram])
    coverage = _agreement(term, forward, options, np.full(len(term), 0.5))
    unlinked_credit = cooccurrences / (cooccurrences + 1)
    purity = _agreement(options, backward, term, unlinked_credit)
    content_at_ends = backward.content[options.start] * backward.content[options.end - 1]
    scores = coverage * purity**2 * np.sqrt(dice * share) * np.minimum(1.5 * content_at_ends, 1)
    scores *= np.where(cooccurrences > 2, _LENGTH_BONUS**options.length, _LENGTH_BONUS)

    best = best_in_groups(occurrence, scores)
    agreement = coverage * purity
    least = np.where(cooccurrences[best] > 1, _LEAST_AGREEMENT, _LEAST_SINGLE_AGREEMENT)
    best = best[agreement[best] >= least]
    return occurrence[best], options[best], agreement[best]


def _plain(text: str, tokens: tuple[str, ...], language: str) -> str:
    """Raw text without the markup and the keyboard marks that its tokens lack."""
    joined = "".join(tokens)
    if "<" not in joined and "%" not in joined:
        text = remove_markup(text, language)
    for mark in KEYBOARD_MARKS:
        text = text if mark in joined else text.replace(mark, "")
    return " ".join(respell(text).split())


def _number_ngrams(words: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """Give equal runs of words the same number."""
    numbers = np.full((LONGEST_NGRAM, len(words)), -1, np.int32)
    numbers[0] = words
    used = vocabulary = words.max(initial=0) + 1
    starts = np.arange(len(words))
    continued = np.append(follows, False)
    for length in range(1, LONGEST_NGRAM):
        starts = starts[continued[starts + length]]
        keys = numbers[length - 1, starts].astype(np.int64) * vocabulary + words[starts + length]
        distinct, inverse = np.unique(keys, return_inverse=True)
        numbers[length, starts] = used + inverse
        used += len(distinct)
    return numbers


def _without_parts(translated: Translated) -> Translated:
    """Where "Arbeitsverzeichnis" translates "working tree", it doesn't translate "tree" too."""
    terms, translations = translated.terms, translated.translations
    place = translations.start * LONGEST_NGRAM + translations.length
    groups = np.unique(place, return_inverse=True)[1]
    order = np.argsort(terms.length, kind="stable")  # of equal agreements, the shortest term wins
    best = order[best_in_groups(groups[order], translated.agreement[order])][groups]
    is_inside = (terms.start >= terms.start[best]) & (terms.end <= terms.end[best])
    return translated[~is_inside | (terms.length == terms.length[best])]


def _prefix_links(source: Ngrams, target: Ngrams, links: np.ndarray) -> np.ndarray:
    """Links to the function words that translate a prefix: unmerged, nicht zusammengeführt.

    Such a word is added before the translations of several words that are a prefix and a word.
    """
    words, size, vocabulary = target.words, len(target.counts), source.side.words
    partner = np.full(len(target), -1, np.int32)  # a word of the source
    partner[links[1]] = links[0]
    linked = np.flatnonzero((partner >= 0) & target.is_content & source.is_content[partner])
    # The function words that precede a translation, and translate no other word.
    is_added = (partner[linked - 1] < 0) | (partner[linked - 1] == partner[linked])
    added = linked[is_added & ~target.is_content[linked - 1] & target.follows[linked]] - 1
    source_word = source.side.tokens.ids[source.first_token[partner[added + 1]]]

    # A prefix is a word's first two letters, and a `kind` is a prefix with a function word.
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


def _options(
    terms: Occurrences, source: _LinkedWords, target: _LinkedWords
) -> tuple[np.ndarray, Occurrences]:
    """The n-grams about the place of each occurrence's links, and the occurrence of each."""
    first, last = source.first[terms.start], source.last[terms.start]
    for offset in range(1, terms.length.max(initial=0)):
        word = np.minimum(terms.start + offset, terms.end - 1)
        first, last = np.minimum(first, source.first[word]), np.maximum(last, source.last[word])
    linked = np.flatnonzero(last >= 0)
    first, last = first[linked], last[linked]
    padding = [False] * _REACH  # for places beyond either end
    opens = np.append(target.content > 0, padding)
    closes = np.append(target.ngrams.is_content, padding)
    shifts = range(-_REACH, _REACH + 1)
    starts = [(first + n, opens[first + n] & (first + n <= last)) for n in shifts]
    finals = [(last + n, closes[last + n] & (last + n >= first)) for n in shifts]
    found = []
    for (start, may_start), (final, may_end) in product(starts, finals):
        fits = (start <= final) & (final - start < LONGEST_NGRAM)
        row = np.flatnonzero(may_start & may_end & fits)
        found.append(np.stack([linked[row], start[row], final[row] - start[row] + 1]))
    occurrence, start, length = np.concatenate(found, axis=1)
    options = Occurrences(start, length, target.ngrams.number(start, length))
    return occurrence[options.ngram >= 0], options[options.ngram >= 0]


def _agreement(
    spans: Occurrences, words: _LinkedWords, partners: Occurrences, unlinked_credit: np.ndarray
) -> np.ndarray:
    """The share of each span's content that is linked into its partner.

    A word that has links to other places as well counts half.
    """
    total, agreeing = np.zeros((2, len(spans)))
    row, partner_ends = np.arange(len(spans)), partners.end
    for offset in range(LONGEST_NGRAM):
        row = row[spans.length[row] > offset]
        word = spans.start[row] + offset
        first, last, weight = words.first[word], words.last[word], words.content[word]
        start, end = partners.start[row], partner_ends[row]
        is_inside, overlaps = (first >= start) & (last < end), (first < end) & (last >= start)
        credit = np.where(is_inside, 1, 0.5 * overlaps)
        total[row] += weight
        agreeing[row] += weight * np.where(last < 0, unlinked_credit[row], credit)
    return agreeing / total
