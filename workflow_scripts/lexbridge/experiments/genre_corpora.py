"""A genre's corpus: prepared and trained on as `embed` would, and with its right answers."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexbridge.alignment import POSTERIOR
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus, Split, seeded_order
from lexbridge.corpus.sentences import RESERVED
from lexbridge.embeddings.model_file import Model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.formats.dictionary import Dictionary, read_dictionary
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import sides_of
from lexbridge.lexicon.features import Language
from lexbridge.lexicon.induction import describe, eflomal_link_counts, train_aligners
from lexbridge.lexicon.linked import LinkedText
from lexbridge.pipelines import vectors
from lexbridge.pipelines.cache import finish
from lexbridge.pipelines.configuration import scaled_epochs
from lexbridge.pipelines.lexicon_folder import TextInOrder
from lexbridge.pipelines.preparation import ALL_FOR_TRAINING, PreparedText, prepare, read_text
from lexbridge.settings.corpus import Tokenizing
from lexbridge.settings.methods import AlignerSettings, Compute, EncoderDecoderSettings

COMMON = 10  # occurrences
_FEWEST_KEPT = 3  # occurrences


def prepared_text(
    languages: Sequence[str],
    files: Sequence[Path],
    tokenizing: Tokenizing,
    seed: int,
    members: Sequence[str] = (),
    sentences: int | None = None,
) -> PreparedText:
    """A random sample of `sentences` pairs, or all of them, as `embed` prepares a text.

    `files` are one for each language, or one with both. That may be an archive with `members`.
    """
    sources = [Source(files[0], member) for member in members] or list(map(Source, files))
    if len(sources) == 1:
        text = read_text(sides_of(sources[0], languages))
    else:
        text = read_text(dict(zip(languages, sources, strict=True)))
    sample = set(seeded_order((row.ref for row in text.rows if all(row.texts)), seed)[:sentences])
    text = replace(text, rows=[row for row in text.rows if row.ref in sample])
    settings = {
        code: tokenizing.changed(tokenizer=text.tokenizer_for(code, "words")) for code in languages
    }
    return prepare(text, settings, ALL_FOR_TRAINING, seed)


def linked_text(
    prepared: PreparedText,
    languages: Sequence[str],
    aligner: AlignerSettings,
    symmetrizations: Sequence[str] = (POSTERIOR,),
) -> list[LinkedText]:
    """The text with each symmetrization's links. Its source is the first of the `languages`."""
    [(pair, trained)] = train_aligners(prepared.corpus, aligner).items()
    ordered = TextInOrder(prepared)
    texts = [ordered.linked(pair, trained, name) for name in symmetrizations]
    return [text if pair[0] == languages[0] else text.reversed() for text in texts]


def save_corpus(
    languages: list[str],
    members: list[str],
    sentences: int | None,
    tokenizing_defaults: Tokenizing,
    seed: int,
    files: list[Path],
    out: Path,
) -> None:
    prepared_text(languages, files, tokenizing_defaults, seed, members, sentences).corpus.save(out)


def part_of(corpus: Corpus, rows: slice) -> Corpus:
    """Those sentences as a corpus of their own. A prepared corpus is in random order."""
    texts = {}
    for code, side in corpus.train.items():
        words = np.array(corpus.words[code], object)
        sentences = side.take(np.arange(len(side))[rows]).split()
        texts[code] = {str(n): words[ids - RESERVED].tolist() for n, ids in enumerate(sentences)}
    return Corpus.build(texts, Split(list(texts[corpus.languages[0]]), []))


def train_vectors(
    settings: EncoderDecoderSettings,
    sample: int | None,
    seed: int,
    data_seed: int,
    compute: Compute,
    corpus: Path,
    model: Path,
    record: Path,
) -> None:
    """The neural model of the method `lexbridge`, for as many epochs as `embed` would give it."""
    text = Corpus.load(corpus)
    text = part_of(text, slice(sample)) if sample else text
    epochs = scaled_epochs(settings.epochs, max(map(len, text.train.values())))
    method = ConfiguredMethod.named("encoder_decoder", settings.changed(epochs=epochs))
    subword_init = SubwordInit.prepare(text, settings.size, data_seed)
    trained = vectors.train_vectors(text, method, seed, compute, record, subword_init)
    trained.save(model)
    finish(record, compute.threads, trained.record)


def run_eflomal(pair: tuple[str, str], prefix: int, corpus: Path, out: Path) -> None:
    """Its counts of links are stored as a lexicon is."""
    text = Corpus.load(corpus)
    counts = eflomal_link_counts(describe(text, pair, 1, {}), prefix)
    Model(text.words, lexicons={pair: counts}).save(out)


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
            dictionaries[target, source] = turned_round(dictionaries[source, target])
    return dictionaries


def turned_round(dictionary: Dictionary) -> Dictionary:
    turned: Dictionary = {}
    for word, translations in dictionary.items():
        for translation in translations:
            turned.setdefault(translation, []).append(word)
    return turned


def answers(source: Language, target: Language, dictionary: Dictionary) -> dict[int, Answer]:
    """By number, each source word about which the dictionary or the text has something to say.

    MUSE lists very many words as their own translation, which would reward copying. So those
    entries are dropped, and the text itself says which words its translators leave as they are.
    """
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
