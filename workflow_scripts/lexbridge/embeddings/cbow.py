"""Continuous bag-of-words vectors (Mikolov et al. 2013), trained by gensim."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from lexbridge.embeddings.gensim_progress import epoch_bar
from lexbridge.evaluation.neighbours import centred
from lexbridge.settings.translation import CbowSettings


def train_cbow(
    text: Path,
    counts: Mapping[str, int],
    wanted: Sequence[str],
    size: int,
    settings: CbowSettings,
    seed: int,
) -> np.ndarray:
    """Train on a file of tokens, whose `counts` are given, and return the `wanted` vectors."""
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
