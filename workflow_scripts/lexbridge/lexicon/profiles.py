"""What the text and the links say about each word of one language, whatever its candidate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.sparse import membership, row_shares, top
from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.corpus.sentences import Sentences
from lexbridge.embeddings.sentence_svd import occurrences
from lexbridge.lexicon.contexts import bigrams, collocation
from lexbridge.lexicon.word_forms import WordForms

# Vowels and voicing are what a loanword or a transliterated name keeps least.
_CONSONANTS = str.maketrans("lbpdgm", "rvftcn", "aeiouh")


@dataclass(frozen=True)
class Language:
    """One side of a parallel text. Words are numbered from 0, in order of falling count."""

    spellings: Spellings
    sentences: Sentences  # those that both languages have
    listed: int  # the first so many words may enter the lexicon
    vectors: np.ndarray | None = None  # [listed, size], from a neural model

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.sentences.ids, minlength=len(self.spellings))

    @cached_property
    def occurrences(self) -> csr_array:
        """[words, sentences]: 1 where a word occurs."""
        return occurrences(self.sentences, len(self.spellings))

    @cached_property
    def sentence_counts(self) -> np.ndarray:
        return self.occurrences.sum(axis=1)

    def twins(self, other: "Language") -> np.ndarray:
        """[words]: the other language's word that is the same string, or -1."""
        numbers = {word: number for number, word in enumerate(other.spellings.words)}
        return np.array([numbers.get(word, -1) for word in self.spellings.words])

    def copied_shares(self, other: "Language") -> np.ndarray:
        """[words]: the share of a word's sentences whose translation has the word itself."""
        twins = self.twins(other)
        copied = (self.occurrences * other.occurrences[twins]).sum(axis=1) * (twins >= 0)
        return copied / np.maximum(self.sentence_counts, 1)


class Profile:
    """A language's words as the ranker sees them. Every array has a row for each word."""

    def __init__(
        self, language: Language, other: Language, links: csr_array, stems: list[str]
    ) -> None:
        """`links` is [words, the other language's words], and `stems` are the aligner's."""
        self.language, self.spellings, self.links = language, language.spellings, links
        self.link_totals = links.sum(axis=1)
        self.translations = top(row_shares(links, 0.5), 8)
        self.twins = language.twins(other)
        self.consonants = Spellings(
            [sound.translate(_CONSONANTS) or sound for sound in self.spellings.sounds]
        )
        counts = np.maximum(language.counts, 1)
        self.forms = WordForms(self.spellings, counts, self.translations)
        self.bigrams = bigrams(language.sentences, len(counts))
        self.stems = group_numbers(stems)
        self.stem_groups = {"stem": self.stems} | self.forms.stems
        self.stem_members = membership(self.stems)  # [words, stems]
        self.stem_occurrences = csr_array(self.stem_members.T @ language.occurrences).sign()
        self.stem_sentence_counts = self.stem_occurrences.sum(axis=1)[self.stems]
        self.features = self.forms.features | {
            "count": np.log(counts),
            "seen once": counts == 1,
            "share of sentences": np.sqrt(language.sentence_counts / max(len(other.sentences), 1)),
            "linked share": self.link_totals / counts,
            "strongest link": links.max(axis=1).toarray() / (self.link_totals + 0.5),
            "copied share": language.copied_shares(other),
            "collocation": collocation(self.bigrams, counts),
            "length": np.log(self.spellings.lengths),
            "has a digit": np.array([any(map(str.isdigit, w)) for w in self.spellings.words]),
        }
