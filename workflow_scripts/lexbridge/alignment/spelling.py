"""What a word's look says: its stem, its ending, and its likeness to other languages' words."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import Indel, Prefix

from lexbridge.evaluation.neighbours import nearest

_HAN = re.compile("[\u3400-\u9fff]")
_SYLLABLE = re.compile("[\u1200-\u139f\u3040-\u30ff\uac00-\ud7af]")  # Ethiopic, kana, Hangul
_DOUBLED = re.compile(r"([a-z])\1")
_ALIKE = str.maketrans("kqyjzw", "cciisv")


class Spellings:
    """A language's words. Nothing here depends on which language it is."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def sounds(self) -> np.ndarray:
        """Each word in plain Latin letters, with some that often trade places made one."""
        plain = (
            word if _HAN.search(word) else anyascii(word).lower() or word for word in self.words
        )
        merged = [_DOUBLED.sub(r"\1", word.replace("ph", "f").translate(_ALIKE)) for word in plain]
        return np.array(merged, dtype=object)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(sound) for sound in self.sounds])

    @cached_property
    def is_word(self) -> np.ndarray:
        """False for punctuation."""
        return np.array([any(map(str.isalnum, word)) for word in self.words])

    def stems(self, letters: int) -> np.ndarray:
        """A number for each word, shared by those that begin alike."""
        return _numbered([_head(word.lower(), letters) for word in self.words])

    def endings(self, letters: int) -> np.ndarray:
        return _numbered([_head(word.lower()[::-1], letters) for word in self.words])

    def likeness(self, other: "Spellings", ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """For each pair, the share of their letters that are in a longest common subsequence."""
        pairs = self.sounds[ours], other.sounds[theirs]
        return process.cpdist(*pairs, scorer=Indel.normalized_similarity, dtype=np.float32)

    def common_start(self, other: "Spellings", ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        return process.cpdist(self.sounds[ours], other.sounds[theirs], scorer=Prefix.similarity)

    def most_alike(self, other: "Spellings", k: int) -> np.ndarray:
        """[words, k]: the other language's words with the highest likeness."""
        blocks = (
            process.cdist(block, other.sounds, scorer=Indel.normalized_similarity, dtype=np.float32)
            for block in np.array_split(self.sounds, 1 + len(self) * len(other) // (1 << 23))
        )
        return np.concatenate([nearest(block, min(k, len(other))).copy() for block in blocks])


def _head(word: str, letters: int) -> str:
    """The first letters. A syllable sign counts as two, and a Han character as four."""
    for end, character in enumerate(word, 1):
        letters -= 4 if _HAN.match(character) else 2 if _SYLLABLE.match(character) else 1
        if letters <= 0:
            return word[:end]
    return word


def _numbered(keys: Sequence[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
