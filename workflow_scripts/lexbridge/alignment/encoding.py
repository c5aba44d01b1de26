"""Between streams of tokens and the numbered sentences that an aligner reads."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.sentences import Sentences


def encode(
    sentences: Iterable[Sequence[str]], known: Iterable[str], spell: Callable[[str], str] = str
) -> tuple[Sentences, Spellings]:
    """Number the `known` words, and then the others as they come. `spell` makes a token a word."""
    tokens: defaultdict[str, int] = defaultdict(lambda: len(tokens))
    ids, lengths = array("i"), array("q")
    for sentence in sentences:
        ids.extend(map(tokens.__getitem__, sentence))
        lengths.append(len(sentence))
    words = {word: number for number, word in enumerate(known)}
    numbers = np.array([words.setdefault(spell(token), len(words)) for token in tokens], np.int32)
    return Sentences(numbers[np.asarray(ids)], np.array(lengths)), Spellings(list(words))


def decoded(sentences: Sentences, spellings: Spellings) -> Iterator[list[str]]:
    words, end = np.array(spellings.words, object), 0
    for length in sentences.lengths.tolist():
        end += length
        yield words[sentences.ids[end - length : end]].tolist()


def without_pairs(sides: Sequence[Sentences], unwanted: np.ndarray) -> list[Sentences]:
    """The sides with those pairs made empty."""
    if not unwanted.any():
        return list(sides)
    return [Sentences(s.ids[np.repeat(~unwanted, s.lengths)], s.lengths * ~unwanted) for s in sides]
