"""Word vectors that gensim trains by negative sampling: fastText, CBoW and Sentence-ID.

Each trains with one worker, since more would not give the same vectors twice.
"""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED
from lexbridge.evaluation.neighbours import centred, retrieval_accuracy
from lexbridge.formats.vectors import Vectors
from lexbridge.progress import bar
from lexbridge.settings.methods import FastTextSettings, SentenceIdSettings
from lexbridge.settings.translation import CbowSettings

log = logging.getLogger(__name__)

# gensim trains a document's pairs one after another, and silently cuts it at 10,000.
_CHUNK = 100


def train_fasttext(corpus: Corpus, language: str, settings: FastTextSettings, seed: int) -> Vectors:
    """Skip-gram with character n-grams (Bojanowski et al. 2017)."""
    words = corpus.vocabularies[language].words
    sentences = corpus.unaligned(seed).train[language].split()
    text = [[words[i - RESERVED] for i in ids.tolist() if i >= RESERVED] for ids in sentences]
    with _epoch_bar(settings.epochs) as callbacks:
        model = FastText(
            text,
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
            workers=1,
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
        workers=1,
        seed=seed,
    )
    model.build_vocab_from_freq(dict(counts))
    with _epoch_bar(settings.epochs) as callbacks:
        model.train(
            corpus_file=str(text),
            total_words=sum(counts.values()),
            epochs=settings.epochs,
            callbacks=callbacks,
        )
    vectors = model.wv[list(wanted)]
    return centred(vectors) if settings.normalize else vectors


def train_sentence_id(
    corpus: Corpus, settings: SentenceIdSettings, seed: int
) -> tuple[dict[str, np.ndarray], list[dict[str, float]]]:
    """Sentence-ID (Levy, Søgaard and Goldberg 2017): a word predicts the sentences it occurs in.

    Trains afresh for each number of epochs, and keeps the run with the best dev retrieval.
    Returns each language's vectors, and a record of every run.
    """
    documents = _documents(corpus, np.random.default_rng(seed))
    ends = np.cumsum([len(vocabulary.words) for vocabulary in corpus.vocabularies.values()])
    best: dict[str, np.ndarray] = {}
    history: list[dict[str, float]] = []
    for epochs in sorted(settings.epochs):
        start = time.monotonic()
        # Distributed bag of words is skip-gram from a document's tag to its tokens. Here the tag
        # is a word, and the tokens are sentence numbers.
        with _epoch_bar(epochs) as callbacks:
            model = Doc2Vec(
                documents,
                dm=0,
                dbow_words=0,
                hs=0,
                sample=0,
                min_count=1,
                workers=1,
                vector_size=settings.size,
                negative=settings.negatives,
                alpha=settings.learning_rate,
                epochs=epochs,
                seed=seed,
                callbacks=callbacks,
            )
        vectors = dict(zip(corpus.languages, np.split(model.dv.vectors, ends[:-1]), strict=True))
        score = retrieval_accuracy(vectors, corpus.dev)
        if all(score > run["dev_retrieval"] for run in history):
            best = vectors
        history.append({"epochs": epochs, "dev_retrieval": score})
        log.info(
            "%d epochs in %.0f s: dev retrieval %.1f%%", epochs, time.monotonic() - start, score
        )
    return best, history


def _documents(corpus: Corpus, rng: np.random.Generator) -> list[TaggedDocument]:
    """One (word, sentence) pair for each token, in shuffled chunks that each have one word."""
    documents = []
    first_tag = 0
    for side in corpus.train.values():
        names = np.array([str(sentence) for sentence in range(len(side))], dtype=object)
        order = np.lexsort((rng.random(len(side.ids)), side.ids))  # by word, then at random
        ends = np.cumsum(np.bincount(side.ids))
        by_word = np.split(names[side.owners[order]], ends[:-1])[RESERVED:]
        for tag, sentences in enumerate(by_word, first_tag):
            for start in range(0, len(sentences), _CHUNK):
                documents.append(TaggedDocument(sentences[start : start + _CHUNK].tolist(), [tag]))
        first_tag += len(by_word)
    return [documents[i] for i in rng.permutation(len(documents))]


@contextmanager
def _epoch_bar(epochs: int) -> Iterator[list[CallbackAny2Vec]]:
    """Yield the `callbacks` with which a gensim trainer shows a progress bar."""

    class AfterEpoch(CallbackAny2Vec):
        def on_epoch_end(self, model: object) -> None:
            advance()

    with bar(epochs) as advance:
        yield [AfterEpoch()]
