"""Small corpora and settings for the tests of models."""

from pathlib import Path
from random import Random

import torch
import yaml

from lexbridge.demo.grammar import sentence
from lexbridge.demo.lexicon import dictionary
from lexbridge.embeddings.multilingual_task import Settings
from lexbridge.evaluation.bli import gold_ranks, summarise
from lexbridge.text.corpus import Corpus
from lexbridge.text.dictionary import covered
from lexbridge.text.split import split_verses
from lexbridge.text.vectors import Vectors
from lexbridge.training.device import Device

ROOT = Path(__file__).parents[1]
CPU = Device(torch.device("cpu"), torch.float32)
torch.set_num_threads(1)


def model_settings(*overlays, **changes):
    merged = {}
    for name in ("config.yaml", *overlays):
        merged |= yaml.safe_load((ROOT / name).read_bytes())["methods"]["encoder_decoder"]
    del merged["epoch_factors"]
    return Settings(**(merged | changes))


def toy_corpus(verses, languages=("en", "ja"), lacks=lambda language, number: False):
    rng = Random(0)
    rows = [sentence("village", rng) for _ in range(verses)]
    texts = {
        language: {
            str(number): row[language].lower().replace(".", " .").replace(",", " ,").split()
            for number, row in enumerate(rows)
            if not lacks(language, number)
        }
        for language in languages
    }
    split = split_verses(list(texts.values()), train=verses, dev=40, seed=0, partial=True)
    return Corpus.build(texts, split, 2)


def p_at_1(corpus, vectors, language):
    source, target = (Vectors(corpus.vocabularies[c].words, vectors[c]) for c in (language, "en"))
    gold = {word: [english] for word, english in dictionary(language)}
    entries = covered(gold, source.rows, target.rows)
    assert len(entries) > 50
    return summarise(gold_ranks(source, target, entries, 10).values()).p_at_1
