from collections import Counter

import numpy as np

from lexbridge.corpus.sentences import RESERVED
from lexbridge.embeddings.gensim_vectors import _documents, train_sentence_id
from lexbridge.evaluation.neighbours import retrieval_accuracy
from toy import method_settings, p_at_1, toy_corpus


def test_learns_a_dictionary_and_keeps_the_best_run():
    corpus = toy_corpus(1000)
    settings = method_settings("sentence_id", size=48, learning_rate=0.025, epochs=[40, 1])
    vectors, history = train_sentence_id(corpus, settings, 1)
    assert p_at_1(corpus, vectors, "ja") > 70
    assert history[0]["dev_retrieval"] < history[1]["dev_retrieval"]
    assert retrieval_accuracy(vectors, corpus.dev) == history[1]["dev_retrieval"]


def test_every_token_gives_one_pair():
    corpus = toy_corpus(300)
    documents = _documents(corpus, np.random.default_rng(0))
    found = Counter((each.tags[0], int(verse)) for each in documents for verse in each.words)
    shifts = {"en": -RESERVED, "ja": len(corpus.vocabularies["en"].words) - RESERVED}
    assert found == Counter(
        (word + shifts[code], verse)
        for code, side in corpus.train.items()
        for word, verse in zip(side.ids, side.owners, strict=True)
        if word >= RESERVED
    )
