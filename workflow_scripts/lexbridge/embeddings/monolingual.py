"""Word vectors from one language's text, trained by gensim."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED
from lexbridge.evaluation.neighbours import centred
from lexbridge.formats.word2vec import Vectors
from lexbridge.progress import bar
from lexbridge.settings.methods import FastTextSettings
from lexbridge.settings.translation import CbowSettings


def train_fasttext(corpus: Corpus, language: str, settings: FastTextSettings, seed: int) -> Vectors:
    """Skip-gram with character n-grams (Bojanowski et al. 2017)."""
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


def train_cbow(
    text: Path,
    counts: Mapping[str, int],
    wanted: Sequence[str],
    size: int,
    settings: CbowSettings,
    seed: int,
) -> np.ndarray:
    """Continuous bag of words (Mikolov et al. 2013): the vectors [len(wanted), size].

    `text` is a file of tokens, and `counts` has their counts.
    """
    model = Word2Vec(
        vector_size=size,
        window=settings.window,
        negative=settings.negatives,
        sample=settings.subsample,
        alpha=settings.learning_rate,
        min_count=1,
        workers=1,  # more would not repeat
        seed=seed,
    )
    model.build_vocab_from_freq(dict(counts))
    with epoch_bar(settings.epochs) as callbacks:
        model.train(
            corpus_file=str(text),
            total_words=sum(counts.values()),
            epochs=settings.epochs,
            callbacks=callbacks,
        )
    vectors = model.wv[list(wanted)]
    return centred(vectors) if settings.normalize else vectors


class _AfterEpoch(CallbackAny2Vec):
    def __init__(self, advance: Callable[[], object]) -> None:
        self._advance = advance

    def on_epoch_end(self, model: object) -> None:
        self._advance()


@contextmanager
def epoch_bar(epochs: int) -> Iterator[list[CallbackAny2Vec]]:
    """Yield the `callbacks` with which a gensim trainer shows a progress bar."""
    with bar(epochs) as advance:
        yield [_AfterEpoch(advance)]
