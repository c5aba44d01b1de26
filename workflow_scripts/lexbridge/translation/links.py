"""Which words of a translation stand for a span of its source, and putting marks back by that.

They are the words whose probability falls when the span is erased. Unlike attention, that means the
same in every kind of model.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate

import regex

from lexbridge.corpus.markup import Span
from lexbridge.corpus.text import UNSPACED
from lexbridge.lexicon.breaches import LONGEST_PARTICLE
from lexbridge.translation.faults import size
from lexbridge.translation.layout import Tags
from lexbridge.translation.masking import Masking
from lexbridge.translation.translator import Translator

_WORD = regex.compile(
    rf"""\p{{Co}} | (?={UNSPACED.pattern})\X
      | (?: (?!{UNSPACED.pattern})\w | (?<=\w)-(?=\w) | (?<=\d)[.,](?=\d) )+""",
    regex.VERBOSE,
)
_LEAST_FALL = 1.5  # nats, by which any word may fall
_LENGTH_WEIGHT = 4.0  # nats for each factor of e between the expected length and a run's
_SURE = -0.7  # the log probability of an even chance


class Links:
    def __init__(
        self, translator: Translator, masking: Masking, source: str, translation: str
    ) -> None:
        self._translator, self._masking = translator, masking
        self._source, self._translation = source, translation
        self._words = self._word_spans()
        self._tokens = [slice(*(len(self._tokens_to(n)) for n in word)) for word in self._words]
        self._whole = self._scores(source)
        self.are_guesses = not any(self._whole)  # from places alone: the sentence is too long

    def find(
        self, span: Span, avoid: Sequence[Span] = (), *, exclusive: bool = False
    ) -> Span | None:
        """The run of words for the span, if any is left beside what to `avoid`.

        With `exclusive`, a word must depend on the span more than on the span's neighbours.
        """
        words, (start, end) = self._words, span
        baseline = self._whole
        if exclusive:
            baseline = list(
                map(min, baseline, self._scores(_without_neighbours(self._source, span)))
            )
        erased = self._scores(self._source[:start] + self._source[end:])
        falls = [before - after for before, after in zip(baseline, erased, strict=True)]
        totals = [0, *accumulate(fall - _LEAST_FALL for fall in falls)]
        scale = len(self._translation) / len(self._source)

        def merit(run: Span) -> float:
            left, right = words[run[0]][0], words[run[1]][1]
            misfit = abs(math.log((right - left) / (scale * (end - start))))
            distance = abs(left - scale * start) / len(self._translation)  # breaks ties
            return totals[run[1] + 1] - totals[run[0]] - _LENGTH_WEIGHT * misfit - distance

        runs = [
            (first, last)
            for first, one in enumerate(words)
            for last, other in enumerate(words[first:], first)
            if not any(one[0] < right and left < other[1] for left, right in avoid)
        ]
        if not runs:
            return None
        first, last = max(runs, key=merit)
        texts = [self._translation[slice(*word)] for word in words]
        own = _WORD.findall(self._source[start:end]) or [""]

        def is_spare(word: str, counterpart: str) -> bool:
            """An article or a preposition depends on its neighbour, but is no part of it."""
            is_matched = len(own) > 1 and _is_particle(counterpart)
            return _is_particle(word) and last - first >= len(own) and not is_matched

        peak = max(range(first, last + 1), key=lambda n: (not _is_particle(texts[n]), falls[n]))
        while first < peak and is_spare(texts[first], own[0]):
            first += 1
        while last > peak and is_spare(texts[last], own[-1]):
            last -= 1
        return words[first][0], words[last][1]

    def with_lost(self, spans: Iterable[Span]) -> str:
        """With these spans of the source: at an end if they are there, or before their links."""
        source, text, places = self._source, self._translation, []
        for start, end in spans:
            if not size(source[end:]):
                place = len(text.rstrip(".!?:。！？ "))
            else:
                linked = size(source[:start]) and self.find((start, end))
                place = linked[0] if linked else 0
            places.append((place, start, source[start:end]))
        for place, _, lost in sorted(places, reverse=True):
            space = " " * bool(_WORD.search(text, place))
            text = f"{text[:place].rstrip(' ')} {lost}{space}{text[place:].lstrip(' ')}".lstrip(" ")
        return text

    def with_tags(self, pairs: Sequence[Tags]) -> tuple[str, bool]:
        """They nest as in the source. Also returns whether all found their words."""
        text, insertions = self._translation, []
        placed: list[tuple[Span, Span]] = []  # in the source, and in the translation
        for number, tags in enumerate(pairs):
            outer = [new for old, new in placed if tags.span[1] <= old[1]]
            avoid = [new for old, new in placed if tags.span[1] > old[1]]
            low, high = outer[-1] if outer else (0, len(text))
            if not tags.closing:  # the pair runs on into the next sentence
                low = max([low, *(end for _, end in avoid)])
            avoid += [(0, low), (high, len(text))]
            start, end = self.find(tags.span, avoid, exclusive=True) or (high, high)
            start, end = start if tags.opening else 0, end if tags.closing else len(text)
            if start < end or not tags.closing:
                low = max((right for _, right in avoid if right <= start), default=start)
                high = min((left for left, _ in avoid if left >= end), default=end)
                end = self._completed(tags.span, start, end, high)
                start, end = self._with_punctuation(tags.span, (start, end), low, high)
                insertions += [(start, 2, number, tags.opening), (end, 1, -number, tags.closing)]
            else:
                insertions.append((start, 0, number, tags.opening + tags.closing))
            placed.append((tags.span, (start, end)))
        for place, *_, marks in sorted(insertions, reverse=True):
            text = text[:place] + marks + text[place:]
        return text, not self.are_guesses and all(start < end for _, (start, end) in placed)

    def _completed(self, span: Span, start: int, end: int, high: int) -> int:
        """The end, after the words that would follow if the span were all that there was.

        They hardly fall when it is erased, since the words before them give them away.
        """
        source, text = self._source[slice(*span)], self._translation[start:high]
        alone = Links(self._translator, self._masking, source, text)
        for (left, right), score in zip(alone._words, alone._whole, strict=True):
            if start + left >= end:
                if alone.are_guesses or score < _SURE or start + left > end + 1:
                    break
                end = start + right
        return end

    def _with_punctuation(self, span: Span, linked: Span, low: int, high: int) -> Span:
        """At each end at which the source's span has some."""
        enclosed, text = self._source[slice(*span)], self._translation
        start, end = linked
        if regex.match(r"\p{P}", enclosed):
            start = regex.search(r"(?:« |\p{P})*$", text, pos=low, endpos=start).start()
        if regex.search(r"\p{P}$", enclosed):
            end = regex.match(r"(?: ?[»:;!?]|\p{P})*", text, pos=end, endpos=high).end()
        return start, end

    def _word_spans(self) -> list[Span]:
        """In a script without spaces, the model's tokens are taken for words."""
        tokens = self._tokens_to(len(self._translation))
        spans: list[Span] = []
        for word in _WORD.finditer(self._translation):
            start = word.start()
            if spans and spans[-1][1] == start and UNSPACED.match(word[0]):
                before = self._tokens_to(start)
                start = start if before == tokens[: len(before)] else spans.pop()[0]
            spans.append((start, word.end()))
        return spans

    def _tokens_to(self, place: int) -> list[str]:
        shown = self._masking.show_target(self._translation[:place].rstrip())
        return self._translator.target_tokens(shown)

    def _scores(self, source: str) -> list[float]:
        """The log probability of each of the translation's words."""
        pair = self._masking.show_source(source), self._masking.show_target(self._translation)
        (scores,) = self._translator.score([pair])
        return [sum(scores[tokens]) for tokens in self._tokens]


def _without_neighbours(source: str, span: Span) -> str:
    before, after = list(_WORD.finditer(source, endpos=span[0])), _WORD.search(source, span[1])
    left = source[: before[-1].start()] if before else ""
    return left + source[slice(*span)] + (source[after.end() :] if after else "")


def _is_particle(word: str) -> bool:
    return word.isalpha() and size(word) <= LONGEST_PARTICLE and not UNSPACED.match(word)
