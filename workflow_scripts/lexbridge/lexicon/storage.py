"""Lexicons in model files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.model_file import Model, load_table, load_vectors, open_model
from lexbridge.evaluation.neighbours import Ranked, csls_blocks, gold_ranks, nearest, ranks_in
from lexbridge.formats.dictionary import Dictionary
from lexbridge.lexicon.ranker import CANDIDATES
from lexbridge.sparse import marks


def load_lexicon(path: Path, pair: Pair) -> csr_array | None:
    """The model's own ranking, if it is more than vectors."""
    with open_model(path) as (words, file):
        group = f"lexicons/{'-'.join(pair)}"
        stored = f"{group}/data" in file.keys()  # noqa: SIM118 (the file is no mapping)
        return load_table(file, group, [len(words[code]) for code in pair]) if stored else None


def model_ranks(
    path: Path, vocabularies: Mapping[str, list[str]], entries: Dictionary, k: int
) -> dict[str, Ranked]:
    """Score a model on two languages' words, by its lexicon or, if it has none, by its vectors."""
    source, target = vocabularies
    lexicon = load_lexicon(path, pair := (source, target))
    if lexicon is None:
        one, other = (load_vectors(path, code).of(vocabularies[code]) for code in pair)
        return gold_ranks(one, other, entries, k)
    with open_model(path) as (words, _):
        rows, columns = ({word: n for n, word in enumerate(words[code])} for code in pair)
    scores = (lexicon[[rows[word]]].toarray()[0] for word in entries)
    return ranks_in((np.where(row > 0, row, -np.inf) for row in scores), entries, columns)


def lexicon_of(model: Model, pair: Pair, k: int) -> csr_array:
    """The model's own ranking or, if it has none, each word's nearest words with their CSLS."""
    if pair in model.lexicons:
        return model.lexicons[pair]
    source, target = (model.vectors[code] for code in pair)
    blocks = csls_blocks(source, target, np.arange(len(source)), k)
    width = len(target)
    return vstack([marks(nearest(b, min(CANDIDATES, width)), width) * b for b in blocks], "csr")
