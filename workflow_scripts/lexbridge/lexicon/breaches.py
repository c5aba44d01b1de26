"""Where a translation lacks a glossary's rendering of a term, or has a forbidden one.

Terms and sentences are compared in pieces: runs of letters, and single characters of a script
without spaces. So neither hyphens nor a segmenter's cuts decide whether a term is there.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import regex

from lexbridge.corpus.text import UNSPACED
from lexbridge.corpus.tokenizers import Splitter, Tokenizer
from lexbridge.formats.glossary import PREFERRED
from lexbridge.lexicon.findings import FORBIDDEN, MISSING, Fault
from lexbridge.lexicon.inflection import Inflection, plurals
from lexbridge.lexicon.linked import LinkedText, Side
from lexbridge.lexicon.review import Record

Pieces = tuple[str, ...]

PIECE = regex.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[\w\p{{Co}}])+|[^\s'-]")
GLOSS = regex.compile(r"\s+\([^()]*\)")  # as in "cell (biology)"
OKURIGANA = regex.compile(r"(?<=\p{Han})(?:する|\p{Hiragana})$")  # a Japanese word's ending
LONGEST_PARTICLE = 3  # letters of a word, such as "de", that a rendering may vary in
_MOST_INSERTED = 3  # pieces between those of a rendering


@dataclass
class Term:
    text: str
    allowed: dict[Pieces, str] = field(default_factory=dict)  # the preferred first
    forbidden: dict[Pieces, str] = field(default_factory=dict)


class _Sentence(NamedTuple):
    pieces: list[str]
    positions: list[int]  # of each piece's token

    def tokens(self, places: Iterable[int]) -> set[int]:
        return {self.positions[place] for place in places}


def find_breaches(
    text: LinkedText,
    sentences: Sequence[int],
    glossary: Sequence[Record],
    tokenizers: Sequence[Tokenizer],
    inflections: Sequence[Inflection],
) -> list[Fault]:
    """A term that is usually kept surprises most."""
    if not (terms := gather_terms(glossary, tokenizers)):
        return []
    finder, uses = TermFinder(terms, inflections[0]), Counter[str]()
    faults: list[Fault] = []
    for number in sentences:
        source = _sentence(text.source, number)
        if not (found := finder.find(source.pieces, text.source.sentences[number])):
            continue
        translation = _Translation(text, number, inflections[1])
        for key, places in found.items():
            uses[terms[key].text] += 1
            others = [terms[other] for other in found if other != key]
            faults += translation.faults(terms[key], source.tokens(places), others)
    broken = Counter(fault.source for fault in faults)
    return [f._replace(surprise=math.log((uses[f.source] + 1) / broken[f.source])) for f in faults]


@cache
def _pieces(token: str) -> list[str]:
    return PIECE.findall(token.lower())


def _sentence(side: Side, number: int) -> _Sentence:
    sentence = _Sentence([], [])
    for position, token in enumerate(side.tokens_of(number)):
        sentence.pieces.extend(pieces := _pieces(token))
        sentence.positions.extend([position] * len(pieces))
    return sentence


def gather_terms(glossary: Sequence[Record], tokenizers: Sequence[Splitter]) -> dict[Pieces, Term]:
    """Of two records about one rendering, the later holds."""

    def split(side: int, text: str) -> Pieces:
        tokens = tokenizers[side](GLOSS.sub("", text))
        return tuple(piece for token in tokens for piece in _pieces(token))

    latest = {(split(0, record.source), split(1, record.target)): record for record in glossary}
    terms: dict[Pieces, Term] = {}
    for (source, target), record in sorted(latest.items(), key=_is_not_preferred):
        if source and target and (record.accepted or record.status):
            term = terms.setdefault(source, Term(record.source))
            (term.allowed if record.accepted else term.forbidden)[target] = record.target
    return terms


def _is_not_preferred(item: tuple[object, Record]) -> bool:
    return item[1].decision != PREFERRED


class TermFinder:
    def __init__(self, terms: dict[Pieces, Term], inflection: Inflection) -> None:
        self._terms, self._inflection = terms, inflection
        self._beginnings = {key[:end] for key in terms for end in range(1, len(key) + 1)}
        self._words = {word for key in terms for word in key}
        self._by_head = defaultdict(list)
        for word in sorted(self._words):
            self._by_head[inflection.heads.get(word)].append(word)
        self._by_head.pop(None, None)
        self._singulars = {plural: word for word in sorted(self._words) for plural in plurals(word)}
        self._readings = cache(self._words_behind)

    def find(self, pieces: Sequence[str], sentence: str) -> dict[Pieces, list[int]]:
        """Each term's places. A term inside a longer one doesn't count."""
        found: dict[Pieces, list[int]] = defaultdict(list)
        covered = 0
        for start, piece in enumerate(pieces):
            if not self._readings(piece):
                continue
            longest: Pieces = ()
            keys: list[Pieces] = [()]
            for following in pieces[start:]:
                longer = ((*key, word) for key in keys for word in self._readings(following))
                if not (keys := [key for key in longer if key in self._beginnings]):
                    break
                longest = next((key for key in keys if self._is_term(key, sentence)), longest)
            if longest and start + len(longest) > covered:
                covered = start + len(longest)
                found[longest] += range(start, covered)
        return found

    def _is_term(self, key: Pieces, sentence: str) -> bool:
        """An abbreviation counts only in capitals: WHO is not who."""
        term = self._terms.get(key)
        if term and term.text.isupper() and term.text.isalpha():
            return term.text in sentence
        return bool(term)

    def _words_behind(self, piece: str) -> list[str]:
        """The glossary's words that the piece is a form of, the nearest first."""
        shorter = [piece[:end] for end in range(len(piece), 0, -1) if piece[:end] in self._words]
        grouped = self._by_head.get(self._inflection.heads.get(piece), [])
        words = dict.fromkeys([*shorter, self._singulars.get(piece, piece), f"{piece}s", *grouped])
        return [w for w in words if w in self._words and self._inflection.is_form(piece, w)]


class _Translation:
    """One sentence pair's target side."""

    def __init__(self, text: LinkedText, number: int, inflection: Inflection) -> None:
        self._text, self._number, self._inflection = text, number, inflection
        self._sentence = _sentence(text.target, number)
        self._links = text.links_of(number)

    def faults(self, term: Term, positions: set[int], others: Sequence[Term]) -> Iterator[Fault]:
        """`positions` are the term's tokens, and `others` the sentence's other terms."""
        linked = {target for source, target in self._links if source in positions}
        expected = "; ".join(term.allowed.values())
        is_missing = bool(term.allowed) and not any(map(self._has, term.allowed))
        if used := self._forbidden(term, others, linked, is_missing):
            yield Fault(self._number, FORBIDDEN, term.text, expected, self._written(used))
        elif is_missing:
            yield Fault(self._number, MISSING, term.text, expected, self._written(linked))

    def _forbidden(
        self, term: Term, others: Sequence[Term], linked: set[int], is_missing: bool
    ) -> set[int]:
        """The tokens of a forbidden rendering, unless it is there for another reason."""
        if not term.forbidden:
            return set()
        allowed = [rendering for one in (term, *others) for rendering in one.allowed]
        elsewhere = {target for _, target in self._links} - linked
        is_form = self._inflection.is_form

        def in_compound(piece: str, word: str) -> bool:
            return is_form(piece, word) or (len(word) > LONGEST_PARTICLE and word in piece)

        for rendering in term.forbidden:
            for test in (str.__eq__, is_form, in_compound):
                # An allowed rendering that fits as closely, and covers the place, is what is meant.
                excused = [set(run) for one in allowed for run in self._runs(one, test)]
                for run in self._runs(rendering, test):
                    tokens = self._sentence.tokens(run)
                    is_free = is_missing or not tokens <= elsewhere
                    is_for_term = tokens & linked or (is_free and test is not in_compound)
                    if is_for_term and not any(places.issuperset(run) for places in excused):
                        return tokens
        return set()

    def _runs(self, rendering: Pieces, test: Callable[[str, str], bool]) -> Iterator[range]:
        pieces = self._sentence.pieces
        for start in range(len(pieces) - len(rendering) + 1):
            if all(test(pieces[start + n], word) for n, word in enumerate(rendering)):
                yield range(start, start + len(rendering))

    def _has(self, rendering: Pieces) -> bool:
        """Its words may be inflected, compounded, reordered, or a few words apart."""
        pieces, joined = self._sentence.pieces, "".join(rendering)
        if len(rendering) == 1 and joined in pieces:
            return True
        if UNSPACED.search(joined):
            return OKURIGANA.sub("", joined) in "".join(pieces)
        words = [
            word
            for place, word in enumerate(rendering, 1)
            if place == len(rendering) or len(word) > LONGEST_PARTICLE or _is_mark(word, place)
        ]
        places = [
            [n for n, piece in enumerate(pieces) if self._inflection.may_hold(piece, word)]
            for word in words
        ]
        width = len(rendering) + _MOST_INSERTED
        for start in (place for options in places for place in options):
            if all(any(0 <= place - start < width for place in options) for options in places):
                return True
        if len(rendering) > 1:
            return any(piece.startswith(joined) for piece in pieces)
        # Its first part may stand apart: auswählen, wählen Sie aus.
        rests = (joined.removeprefix(p) for p in pieces if len(p) > 1 and joined.startswith(p))
        return any(
            piece[0] == rest[0] and self._inflection.may_hold(piece, rest)
            for rest in rests
            if len(rest) > LONGEST_PARTICLE
            for piece in pieces
        )

    def _written(self, positions: set[int]) -> str:
        return self._text.target.written(self._number, positions)


def _is_mark(word: str, place: int) -> bool:
    """Whether a short piece tells renderings apart, as 2, "T" and "non" do, but not "se"."""
    return word.isdigit() or (place == 1 and word.isalpha() and len(word) != 2)
