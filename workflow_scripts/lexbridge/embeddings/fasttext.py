"""fastText's skip-gram with character n-grams (Bojanowski et al. 2017), trained by gensim."""

import numpy as np
from gensim.models import FastText

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.vocabulary import RESERVED
from lexbridge.embeddings.gensim_progress import epoch_bar
from lexbridge.formats.word2vec import Vectors
from lexbridge.settings.methods import FastTextSettings


def train_fasttext(corpus: Corpus, language: str, settings: FastTextSettings, seed: int) -> Vectors:
    words = corpus.vocabularies[language].words
    sentences = corpus.unaligned(seed).train[language].split()
    with epoch_bar(settings.epochs) as callbacks:
        model = FastText(
            [[words[i - RESERVED] for i in ids.tolist() if i >= RESERVED] for ids in sentences],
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
            callbacks=callbacks,
        )
    return Vectors(words, model.wv[words])
