"""Sentence-ID (Levy, Søgaard and Goldberg 2017): each word predicts the sentences it occurs in."""

import logging
import time

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED
from lexbridge.embeddings.monolingual import epoch_bar
from lexbridge.evaluation.retrieval import retrieval_accuracy
from lexbridge.settings.methods import SentenceIdSettings

log = logging.getLogger(__name__)

# gensim trains a document's pairs one after another, and silently cuts it at 10,000.
_CHUNK = 100


def train_sentence_id(
    corpus: Corpus, settings: SentenceIdSettings, seed: int
) -> tuple[dict[str, np.ndarray], list[dict[str, float]]]:
    """Train afresh for each number of epochs, and keep the run with the best dev retrieval.

    Returns each language's vectors, and a record of every run.
    """
    documents = _documents(corpus, np.random.default_rng(seed))
    ends = np.cumsum([len(vocabulary.words) for vocabulary in corpus.vocabularies.values()])
    best: dict[str, np.ndarray] = {}
    history: list[dict[str, float]] = []
    for epochs in sorted(settings.epochs):
        start = time.monotonic()
        # Distributed bag of words is skip-gram from a document's tag to its tokens. Here the tag
        # is a word, and the tokens are sentence numbers. More than one worker would not repeat.
        with epoch_bar(epochs) as callbacks:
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
        order = np.lexsort((rng.random(len(side.ids)), side.ids))
        ends = np.cumsum(np.bincount(side.ids))
        by_word = np.split(names[side.owners[order]], ends[:-1])[RESERVED:]
        for tag, sentences in enumerate(by_word, first_tag):
            for start in range(0, len(sentences), _CHUNK):
                documents.append(TaggedDocument(sentences[start : start + _CHUNK].tolist(), [tag]))
        first_tag += len(by_word)
    return [documents[i] for i in rng.permutation(len(documents))]
