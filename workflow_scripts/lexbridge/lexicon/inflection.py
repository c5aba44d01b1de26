"""Telling whether two spellings are forms of one word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lexbridge.corpus.text import UNSPACED

# Accents, the vowel points of Hebrew and Arabic, and Devanagari's nukta.
_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\u093c]")
_VOWEL_SIGNS = re.compile("(?<=...)[\u0902\u093e-\u094c]+$")  # a Devanagari ending
_SHORTEST_STEM = 4
LONGEST_ENDING = 3  # letters
_LEAST_PREFIXED_SHARE = 0.25  # of the forms, in a language that inflects at a word's start


class Inflection:
    """One language's forms: those that a lexicon has grouped, and others by their spelling."""

    def __init__(self, headwords: Iterable[Sequence[str]]) -> None:
        """Each headword is given as its forms, the commonest first."""
        self.heads = {form: forms[0] for forms in headwords for form in forms}
        others = [(form, head) for form, head in self.heads.items() if form != head]
        prefixed = sum(folded(form)[:2] != folded(head)[:2] for form, head in others)
        self._has_prefixes = prefixed > _LEAST_PREFIXED_SHARE * len(others)

    def is_form(self, token: str, word: str) -> bool:
        """Whether the token is surely the word. This is the test for raising a finding."""
        if token == word or token in plurals(word):
            return True
        if word.startswith(token):  # a term may be a plural, but "blocked" is not "block"
            return word == f"{token}s" and len(token) > 2
        ending = token.removeprefix(word) if token.startswith(word) else None
        if ending and len(word) < min(len(ending), _SHORTEST_STEM):  # "fluoride" is not "flu"
            return False
        if token in self.heads and word in self.heads:
            return self.heads[token] == self.heads[word] and self._shares_stem(token, word)
        return bool(ending and len(ending) <= LONGEST_ENDING and len(word) >= _SHORTEST_STEM)

    def may_hold(self, token: str, word: str) -> bool:
        """Whether the token may be the word, or a compound with it. This excuses a finding."""
        same_head = self.heads.get(token, token) == self.heads.get(word, word)
        return same_head or self._shares_stem(token, word)

    def _shares_stem(self, token: str, word: str) -> bool:
        token, word = folded(token), _stem_of(word)
        if word[:2] not in token and not self._has_prefixes:
            return False
        if UNSPACED.match(word):
            return word in token
        if len(word) < 3 or word[-1:].isdigit():
            return token == word
        lost = min(len(word) // 3, LONGEST_ENDING)
        stem = word[: max(len(word) - lost, _SHORTEST_STEM)]
        if stem in token if len(stem) >= _SHORTEST_STEM else token.endswith(stem):
            return True
        if token.startswith(word[: max(len(word) - 1, 3)]):
            return len(token) - len(word) < 2 * LONGEST_ENDING
        cuts = range(2, len(stem) - 2)  # for an infix, as in ausgewählt
        if any(token.startswith(stem[:n]) and token.startswith(stem[n:], n + 2) for n in cuts):
            return True
        return self._has_prefixes and word[min(lost, 2) :] in token


def plurals(word: str) -> tuple[str, ...]:
    """Those in -s, with English's changes of spelling: files, properties, classes."""
    if len(word) < 3:
        return ()
    if word.endswith("y"):
        return f"{word}s", f"{word[:-1]}ies"
    return (f"{word}s", f"{word}es") if word.endswith(("ss", "x", "ch", "sh")) else (f"{word}s",)


@lru_cache(maxsize=1 << 16)
def _stem_of(word: str) -> str:
    return _VOWEL_SIGNS.sub("", folded(word))


@lru_cache(maxsize=1 << 16)
def folded(word: str) -> str:
    """Without what inflection or a typist may change: Häuser has the stem of Haus."""
    # Hindi writes a nasal vowel with either of two signs.
    return _MARKS.sub("", unicodedata.normalize("NFD", word.casefold())).replace("\u0901", "\u0902")
