"""Small corpora and settings for the tests of models."""

from pathlib import Path
from random import Random

import torch
import yaml

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.split import split_verses
from lexbridge.embeddings.multilingual_task import Settings
from lexbridge.evaluation.bli import gold_ranks, summarise
from lexbridge.experiments.demo.grammar import sentence
from lexbridge.experiments.demo.word_list import dictionary
from lexbridge.formats.dictionary import covered
from lexbridge.formats.word2vec import Vectors
from lexbridge.training.device import Device

ROOT = Path(__file__).parents[1]
CPU = Device(torch.device("cpu"), torch.float32)
torch.set_num_threads(1)


def method_settings(method, *overlays):
    merged = {}
    for name in ("config.yaml", *overlays):
        merged |= yaml.safe_load((ROOT / name).read_bytes())["methods"][method]
    return {key: value for key, value in merged.items() if key != "epoch_factors"}


def model_settings(*overlays, **changes):
    return Settings(**(method_settings("encoder_decoder", *overlays) | changes))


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
    split = split_verses(list(texts.values()), train=verses, dev=40, seed=0, partial=True)
    return Corpus.build(texts, split, min_count)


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
