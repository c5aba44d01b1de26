"""What counts as a right translation in a corpus, given a dictionary that knows nothing of it.

MUSE lists very many words as their own translation, which would reward copying. So those entries
are dropped, and the text itself says which words its translators leave as they are.
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from lexbridge.corpus.codes import Pair
from lexbridge.formats.dictionary import Dictionary, read_dictionary
from lexbridge.lexicon.profiles import Language

COMMON = 10  # occurrences
_FEWEST_KEPT = 3  # occurrences


class Kind(IntEnum):
    TRANSLATED = 0  # copied in under half of its sentences; it and a translation are seen twice
    SEEN_ONCE = 1  # the same, but it or each of its translations is seen only once
    KEPT = 2  # a name or code: always copied, and seen at least three times
    MOSTLY_KEPT = 3  # copied in half of its sentences or more
    UNCOVERED = 4  # the dictionary has it, but the text has none of its translations


class Answer(NamedTuple):
    kind: Kind
    targets: set[int]


def read_dictionaries(pairs: Sequence[Pair], paths: Sequence[Path]) -> dict[Pair, Dictionary]:
    """Each under its pair. A direction without one gets the other direction's, turned round."""
    dictionaries = {
        pair: read_dictionary(path, languages=pair) for pair, path in zip(pairs, paths, strict=True)
    }
    for source, target in pairs:
        if (target, source) not in dictionaries:
            turned = dictionaries[target, source] = {}
            for word, translations in dictionaries[source, target].items():
                for translation in translations:
                    turned.setdefault(translation, []).append(word)
    return dictionaries


def answers(source: Language, target: Language, dictionary: Dictionary) -> dict[int, Answer]:
    """By number, each source word about which the dictionary or the text has something to say."""
    numbers = {word: n for n, word in enumerate(target.spellings.words) if target.counts[n]}
    copied_shares, found = source.copied_shares(target), {}
    for number, word in enumerate(source.spellings.words):
        count, copied = source.counts[number], copied_shares[number]
        if not count or not any(map(str.isalpha, word)):
            continue
        listed = [translation for translation in dictionary.get(word, ()) if translation != word]
        targets = {numbers[translation] for translation in listed if translation in numbers}
        if copied == 1:
            kind = Kind.KEPT if count >= _FEWEST_KEPT else Kind.MOSTLY_KEPT
            found[number] = Answer(kind, {numbers[word]})
        elif copied >= 0.5:
            found[number] = Answer(Kind.MOSTLY_KEPT, targets | {numbers[word]})
        elif targets:
            twice = count > 1 and any(target.counts[n] > 1 for n in targets)
            found[number] = Answer(Kind.TRANSLATED if twice else Kind.SEEN_ONCE, targets)
        elif listed:
            found[number] = Answer(Kind.UNCOVERED, set())
    return found
