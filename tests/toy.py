"""Small corpora and settings for the tests of models."""

import functools
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from lexbridge.corpus.prepared import Corpus, Split, draw_split
from lexbridge.corpus.sentences import Sentences
from lexbridge.embeddings.model_file import named, save_model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.evaluation.neighbours import DictionaryFormat, centred, gold_ranks, summarise
from lexbridge.experiments.demo import dictionary, sentence
from lexbridge.experiments.vectors import into_pivot
from lexbridge.formats.dictionary import covered
from lexbridge.formats.vectors import Vectors
from lexbridge.pipelines.configuration import load_config, read_yaml
from lexbridge.settings.corpus import Splitting
from lexbridge.training import loop
from lexbridge.training.device import Device

ROOT = Path(__file__).parents[1]
CPU = Device(torch.device("cpu"), torch.float32)
torch.set_num_threads(1)


@functools.cache
def _config(*overlays):
    return load_config(*(read_yaml(ROOT / name) for name in overlays))


def method_settings(method, *overlays, **changes):
    return _config(*overlays).methods[method].changed(**changes)


def model_settings(*overlays, **changes):
    return method_settings("encoder_decoder", *overlays, **changes)


def train(task, settings, checkpoint=None, **changes):
    """Train with a method's settings, and with `changes` to those of the loop."""
    return loop.train(task, replace(loop.LoopSettings.of(settings), **changes), 1, checkpoint)


def toy_corpus(verses, languages=("en", "ja"), lacks=lambda language, number: False, min_count=2):
    rows = toy_rows("village", verses)
    texts = {
        language: {
            str(number): row[language].lower().replace(".", " .").replace(",", " ,").split()
            for number, row in enumerate(rows)
            if not lacks(language, number)
        }
        for language in languages
    }
    split = draw_split(
        list(texts.values()), Splitting(train=verses, dev=40, train_on_dev=False), 0, partial=True
    )
    return Corpus.build(texts, split, min_count)


def enciphered(*, parallel):
    """Text from a Markov chain over 40 words, and the same or more of it in other spellings.

    As in a language, words differ in frequency, and in how near a sentence's end they come.
    """
    rng = np.random.default_rng(0)
    successors = np.arange(-1, 40)[:, None] + [rng.permutation(8)[:4] + 1 for _ in range(41)]
    chains = [np.full(4000, -1)]
    while chains[-1].min() < 40:
        choices = rng.choice(4, 4000, p=[0.5, 0.25, 0.15, 0.1])
        chains.append(successors[np.minimum(chains[-1], 39) + 1, choices])
    halves = np.stack(chains[1:], axis=1).reshape(2, 2000, -1)
    texts = {
        code: {str(n): [f"{code}{word}" for word in row[row < 40]] for n, row in enumerate(half)}
        for code, half in zip("ab", halves[[0, 0]] if parallel else halves, strict=True)
    }
    keys = list(texts["a"])
    return Corpus.build(texts, Split(keys[50:], keys[:50]), 1)


def two_spaces(words, size, noise):
    """A clustered space, and a rotated, noisy copy."""
    rng = np.random.default_rng(0)
    source = rng.normal(size=(20, size))[rng.integers(20, size=words)] * rng.random((words, 1))
    source = centred(source + 0.4 * rng.normal(size=(words, size)))
    rotation = np.linalg.qr(rng.normal(size=(size, size)))[0]
    target = centred(source @ rotation + noise * rng.normal(size=(words, size)))
    return source.astype(np.float32), target.astype(np.float32)


def configured(name, **changes):
    return ConfiguredMethod(name=name, settings=method_settings(name, **changes))


def map_two_spaces(name, pairs, folder, test_words=(), **changes):
    """Map words a0, a1, ... to b0, b1, ..., given `pairs` of their numbers and folder/corpus."""
    for code, matrix in zip("ab", two_spaces(300, 24, 0.03), strict=True):
        words = [f"{code}{n}" for n in range(300)]
        save_model(folder / code, {code: words}, named("vectors", {code: matrix}))
    (folder / "gold").write_text("".join(f"a{one} b{other}\n" for one, other in pairs))
    into_pivot(
        configured(name, **changes),
        pivot="b",
        seed=1,
        formats=[DictionaryFormat(("a", "b"), (True, True), None)],
        spaces=[folder / "a", folder / "b"],
        records=[],
        dictionaries=[folder / "gold"],
        test_words=test_words,
        **{role: folder / role for role in ("corpus", "model", "record")},
    )
    return folder / "model"


def p_at_1(corpus, vectors, language):
    source, target = (Vectors(corpus.vocabularies[c].words, vectors[c]) for c in (language, "en"))
    gold = {word: [english] for word, english in dictionary(language)}
    entries = covered(gold, source.rows, target.rows)
    assert len(entries) > 50
    return summarise(gold_ranks(source, target, entries, 10).values()).p_at_1


def logits_of(model, source, inputs):
    """A translation model's logits for one pair, over its whole tables."""
    table = model.target_table.weight
    sides = Sentences.join([source]), Sentences.join([inputs])
    return model(model.source_table.weight, sides[0], table, sides[1]) @ table.T + model.output_bias


def toy_rows(domain, count, seed=0):
    rng = Random(seed)
    return [sentence(domain, rng) for _ in range(count)]


def write_side(path, rows, code):
    path.write_text("".join(f"{row[code]}\n" for row in rows), "utf-8")
    return path
