"""fastText's skip-gram with character n-grams (Bojanowski et al. 2017), trained by gensim."""

from dataclasses import dataclass

import numpy as np
from gensim.models import FastText

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.vocabulary import RESERVED
from lexbridge.formats.word2vec import Vectors


@dataclass(frozen=True)
class Settings:
    """`fasttext` in config.yaml."""

    size: int
    window: int
    negatives: int
    subsample: float
    shortest_ngram: int
    longest_ngram: int
    buckets: int
    epochs: int
    learning_rate: float


def train_fasttext(corpus: Corpus, language: str, settings: Settings, seed: int) -> Vectors:
    words = corpus.vocabularies[language].words
    verses = corpus.unaligned(seed).train[language].split()
    model = FastText(
        [[words[i - RESERVED] for i in ids.tolist() if i >= RESERVED] for ids in verses],
        sg=1,
        vector_size=settings.size,
        window=settings.window,
        negative=settings.negatives,
        sample=settings.subsample,
        min_n=settings.shortest_ngram,
        max_n=settings.longest_ngram,
        bucket=settings.buckets,
        epochs=settings.epochs,
        alpha=settings.learning_rate,
        min_count=1,
        workers=1,  # more would not repeat
        seed=int(np.random.default_rng([seed, *language.encode()]).integers(2**31)),
    )
    return Vectors(words, model.wv[words])
