"""What a model's vectors rank first, when that is not a dictionary's translation.

    python benchmarks/first_candidates.py MODEL CORPUS DICTIONARY TEST_WORDS...

Files of test words are named like es-en.txt, and the first gives the pair. Their words are skipped.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED, Sentences, Vocabulary
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.evaluation.neighbours import csls_blocks, read_test_words
from lexbridge.formats.dictionary import covered, read_dictionary


def sentences_with(side: Sentences, vocabulary: Vocabulary) -> dict[str, set[int]]:
    found = defaultdict(set)
    for word, sentence in zip(side.ids.tolist(), side.owners.tolist(), strict=True):
        found[word].add(sentence)
    return {word: found[RESERVED + n] for n, word in enumerate(vocabulary.words)}


def same_stem(one: str, other: str) -> bool:
    length = max(3, min(len(one), len(other)) - 2)
    return one[:length] == other[:length]


def kind_of(first: str, gold: list[str], shared: dict[str, int]) -> str:
    """`shared` counts the sentence pairs in which a target word meets the source word."""
    most = max(shared[translation] for translation in gold)
    if first in gold:
        return "a listed translation"
    if not most:
        return "no listed translation shares a sentence with the word"
    if any(same_stem(first, translation) for translation in gold):
        return "another form of a listed translation"
    if not shared[first]:
        return "a word that shares no sentence with it"
    return "a word that shares more sentences with it" if shared[first] > most else "other"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "corpus", "dictionary"):
        parser.add_argument(name, type=Path)
    parser.add_argument("test_words", type=Path, nargs="+")
    options = parser.parse_args()
    pair, corpus = options.test_words[0].stem.split("-"), Corpus.load(options.corpus)
    source, target = (load_vectors(options.model, code) for code in pair)
    in_source, in_target = (sentences_with(corpus.train[c], corpus.vocabularies[c]) for c in pair)
    entries = covered(read_dictionary(options.dictionary, languages=pair), source.rows, target.rows)
    words = sorted(set(entries) - read_test_words(options.test_words, pair[0]))
    blocks = csls_blocks(source.matrix, target.matrix, [source.rows[word] for word in words], 10)
    examples = defaultdict(list)
    for word, row in zip(words, np.concatenate([b.argmax(axis=1) for b in blocks]), strict=True):
        first, gold = target.words[row], entries[word]
        shared = {other: len(in_source[word] & in_target[other]) for other in (first, *gold)}
        examples[kind_of(first, gold, shared)].append(f"{word}: {first} ({'/'.join(gold)})")
    for kind, found in sorted(examples.items(), key=lambda item: -len(item[1])):
        sample = "; ".join(found[:: max(1, len(found) // 5)])
        print(f"{100 * len(found) / len(words):5.1f}% of {len(words)}  {kind}\n    {sample}")


if __name__ == "__main__":
    main()
