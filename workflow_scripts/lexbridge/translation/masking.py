"""A sentence as a model sees it, with a word standing in for each of its marks."""

from collections.abc import Sequence
from itertools import count, islice

import regex

from lexbridge.translation.layout import MARK
from lexbridge.translation.names import Disguise
from lexbridge.translation.protection import Alphabet

_CASED = r"[\p{Lu}\p{Ll}\d]"
_JOINS = regex.compile(rf"{_CASED}|{MARK.pattern}")
_LABEL = regex.compile(
    r"(?:(?<![a-z])(?P<x>[x\u0445]) ?|(?<!\d[.,]?))(?P<n>\d{1,4})(?!\d)", regex.I
)
_NUMBERS = [str(number) for number in range(21, 100)]  # too high to be spelt out


class Masking:
    """The stand-ins are X1, X2 and so on or, if `numbered` or the model lacks those, numbers."""

    def __init__(
        self,
        source: str,
        masked: Sequence[str],
        numbered: bool,
        alphabet: Alphabet,
        tag: str,
        disguise: Disguise,
    ) -> None:
        """`masked` are numbers and words that get one too. `tag` names the target language."""
        self._alphabet, self._tag, self._disguise = alphabet, tag, disguise
        names = [*MARK.findall(source), *dict.fromkeys(masked)]
        letters = (f"X{number}" for number in count(1) if f"X{number}" not in source.upper())
        labels = list(islice(letters, len(names)))
        if numbered or not all(map(alphabet.can_copy, labels)):
            numbers = [n for n in _NUMBERS if n not in source and alphabet.can_copy(n)]
            labels = numbers if len(numbers) >= len(names) else labels
        self.labels = dict(zip(names, labels, strict=False))
        patterns = [MARK.pattern, *(whole(word).pattern for word in masked)]
        self._names = regex.compile("|".join(patterns))

    def _labelled(self, text: str) -> str:
        """Each stand-in is a word of its own."""

        def shown(name: regex.Match) -> str:
            neighbours = text[: name.start()][-1:], text[name.end() :][:1]
            left, right = (" " * bool(_JOINS.match(neighbour)) for neighbour in neighbours)
            return left + self.labels[name[0]] + right

        return self._names.sub(shown, text)

    def show_source(self, source: str) -> str:
        shown = self._alphabet.respell(self._disguise.source(self._labelled(source)))
        return " ".join([*self._tag.split(), *shown.split()])

    def show_target(self, translation: str) -> str:
        return self._disguise.target(self._labelled(translation))

    def read(self, output: str) -> str:
        names = {label: name for name, label in self.labels.items()}

        def read(label: regex.Match) -> str:
            return names.get(f"{'X' * bool(label['x'])}{int(label['n'])}", label[0])

        return _LABEL.sub(read, self._disguise.read(MARK.sub("", output)))


def whole(number: str) -> regex.Pattern:
    """Finds it where it is no part of a longer number."""
    return regex.compile(rf"(?<!\d[.,]?){regex.escape(number)}(?![.,]?\d)")


def glued(source: str, translation: str) -> str:
    """Without the spaces that kept a stand-in apart from its word, as in file%s and %dms."""
    for mark in MARK.finditer(source):
        if regex.match(_CASED, source[: mark.start()][-1:]):
            translation = translation.replace(f" {mark[0]}", mark[0])
        if word := regex.match(f"{_CASED}+", source, pos=mark.end()):
            translation = translation.replace(f"{mark[0]} {word[0]}", mark[0] + word[0])
    return translation
