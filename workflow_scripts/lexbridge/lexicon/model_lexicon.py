"""A model's ranking of translations: its own lexicon or, if it has none, its nearest vectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.model_file import Model, load_table, load_vectors, open_model
from lexbridge.evaluation.neighbours import Ranked, csls_blocks, gold_ranks, nearest, ranks_in
from lexbridge.formats.dictionary import Dictionary
from lexbridge.lexicon.entries import HIGHEST_SCORE, Entry
from lexbridge.lexicon.ranker import CANDIDATES
from lexbridge.sparse import marks, ranks

_SHOWN, _LEAST_SCORE = 5, 0.01  # for any candidate but a word's first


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


def model_entries(
    model: Model, pair: Pair, k: int, present: Sequence[np.ndarray] = ()
) -> list[Entry]:
    """Each word's best candidates, common words first. Punctuation is left out.

    `present` says of each side's words whether the two languages' shared sentences have it.
    """
    sources, targets = (model.words[code] for code in pair)
    table = lexicon_of(model, pair, k).tocoo()
    kept = _is_word(sources)[table.row] & _is_word(targets)[table.col]
    if present:
        kept &= present[0][table.row] & present[1][table.col]
    order = np.lexsort((table.col, -table.data, table.row))
    order = order[kept[order]]
    rows, columns, scores = table.row[order], table.col[order], table.data[order].astype(float)
    places = ranks(rows, scores) + 1
    shown = (places == 1) | ((places <= _SHOWN) & (scores >= _LEAST_SCORE))
    fields = rows, columns, places, np.minimum(scores, HIGHEST_SCORE).round(4)
    return [
        Entry(sources[row], targets[column], rank, score)
        for row, column, rank, score in zip(*(f[shown].tolist() for f in fields), strict=True)
    ]


def _is_word(tokens: Sequence[str]) -> np.ndarray:
    return np.array([any(map(str.isalnum, token)) for token in tokens])
