"""Bilingual dictionaries: lists of word pairs, and the entries that a lexicon gives out."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexbridge.corpus.codes import Pair
from lexbridge.corpus.text import normalise
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source, clean
from lexbridge.formats.tables import read_word_list

Dictionary = dict[str, list[str]]


def read_dictionary(
    path: Path,
    lowercase: Sequence[bool] = (True, True),
    encoding: str | None = None,
    languages: Sequence[str] | None = None,
) -> Dictionary:
    """Map each source entry to its translations. `lowercase` is for the source and the target.

    With the two `languages`, words are spelt and lower-cased as their tokenizers do it.

    Columns after the second are ignored. An entry of several words is kept whole, so no vocabulary
    covers it.
    """
    dictionary: Dictionary = {}
    for number, cells in read_word_list(Source(path, encoding=encoding)):
        if len(cells) < 2:
            raise LexbridgeError(
                f"{path}, line {number}: expected a word and its translation, but found "
                f"{' '.join(cells)[:60]!r}. Give one pair a line, with a tab between the two."
            )
        sides = zip(cells[:2], languages or (None, None), lowercase, strict=True)
        source, target = (_spelt(*side) for side in sides)
        if source and target and target not in dictionary.setdefault(source, []):
            dictionary[source].append(target)
    if not dictionary:
        raise LexbridgeError(f"{path} holds no word pairs.")
    return dictionary


def covered(
    dictionary: Mapping[str, Sequence[str]], source: Container[str], target: Container[str]
) -> Dictionary:
    """The entries whose word is in `source`, with their translations in `target`, if any."""
    known = {
        word: [translation for translation in translations if translation in target]
        for word, translations in dictionary.items()
        if word in source
    }
    return {word: translations for word, translations in known.items() if translations}


def _spelt(cell: str, language: str | None, lowercase: bool) -> str:
    if language is None:
        return clean(cell).lower() if lowercase else clean(cell)
    return normalise(cell, language, lowercase=lowercase)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A translation of a word, term or headword."""

    word: str
    score: float
    together: int  # how often the text shows it
    example: Pair | None = None
    ref: str | None = None  # of the example
    accepted: bool = False
    note: str = ""  # the reviewer's
    forms: list[str] = field(default_factory=list)  # of a term's translation, the commonest first
    status: str = ""  # "preferred", "forbidden" or neither; a forbidden one is listed last
    definition: str = ""
    part_of_speech: str = ""

    @property
    def reviewed(self) -> bool:
        return self.accepted or bool(self.status)

    @property
    def guess(self) -> bool:
        return not (self.together or self.reviewed)


@dataclass(frozen=True, slots=True)
class Listing:
    """A word, term or headword, with its translations."""

    text: str
    translations: list[Candidate]  # best first
    forms: list[str] = field(default_factory=list)  # of a headword or term, the commonest first
    termhood: float | None = None  # the probability that it is a term; None for other entries

    @property
    def definition(self) -> str:
        """The first that the review gives with any of its translations."""
        return next((one.definition for one in self.translations if one.definition), "")

    @property
    def part_of_speech(self) -> str:
        """The first that the review gives with any of its translations."""
        return next((one.part_of_speech for one in self.translations if one.part_of_speech), "")
