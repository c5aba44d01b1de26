"""A lexicon as people read it: entries with scores, counts and example sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.model_file import Model
from lexbridge.lexicon.storage import lexicon_of

Forms = tuple[tuple[str, ...], ...]  # the sequences of tokens that stand for a word or phrase

HIGHEST_SCORE = 0.99  # of what was learnt, so that only an accepted entry has 1
_SHOWN = 5
_LEAST_SCORE, _LEAST_GUESS = 0.01, 0.1  # of any candidate but a word's first


class Entry(NamedTuple):
    """One translation of a word, term or headword."""

    source: str
    target: str
    rank: int
    score: float
    together: int = 0  # how often the text shows it
    sentences: Sequence[int] = ()  # the numbers of some that show it, the best example first
    accepted: bool = False
    source_forms: Forms = ()  # empty if `source` is a token, and stands for itself
    target_forms: Forms = ()

    @property
    def guess(self) -> bool:
        return not self.together and not self.accepted

    @property
    def forms(self) -> str:
        """A headword's forms, with spaces between them."""
        return " ".join(form[0] for form in self.source_forms)


def by_source(entries: Iterable[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    return ((source, list(group)) for source, group in groupby(entries, lambda e: e.source))


def model_entries(
    model: Model, pair: Pair, k: int, present: Sequence[np.ndarray] = ()
) -> list[Entry]:
    """Each word's best candidates, common words first. Punctuation is left out.

    `present` says of each side's words whether the two languages' shared sentences have it.
    """
    sources, targets = (model.words[code] for code in pair)
    table = lexicon_of(model, pair, k).tocoo()
    order = np.lexsort((table.col, -table.data, table.row))
    order = order[_is_word(sources)[table.row[order]] & _is_word(targets)[table.col[order]]]
    if present:
        order = order[present[0][table.row[order]] & present[1][table.col[order]]]
    rows, columns, scores = table.row[order], table.col[order], table.data[order].astype(float)
    ranks = np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows)
    shown = (ranks == 1) | ((ranks <= _SHOWN) & (scores >= _LEAST_SCORE))
    fields = rows, columns, ranks, np.minimum(scores, HIGHEST_SCORE).round(4)
    return [
        Entry(sources[row], targets[column], rank, score)
        for row, column, rank, score in zip(*(f[shown].tolist() for f in fields), strict=True)
    ]


def without_weak_guesses(entries: Iterable[Entry]) -> list[Entry]:
    kept: list[Entry] = []
    for entry in entries:
        if entry.rank == 1 or entry.together or entry.score >= _LEAST_GUESS:
            skips = entry.rank > 1 and entry.rank > kept[-1].rank + 1
            kept.append(entry._replace(rank=kept[-1].rank + 1) if skips else entry)
    return kept


def reranked(entries: Iterable[Entry], replacements: Mapping[str, list[Entry]]) -> list[Entry]:
    """Give some sources other entries. Accepted ones come first, and new sources come last."""
    groups = dict(by_source(entries))
    for source, group in replacements.items():
        ordered = sorted(group, key=lambda entry: -1 - entry.together if entry.accepted else 0)
        groups[source] = [entry._replace(rank=rank) for rank, entry in enumerate(ordered, 1)]
    return [entry for group in groups.values() for entry in group]


def _is_word(tokens: Sequence[str]) -> np.ndarray:
    return np.array([any(map(str.isalnum, token)) for token in tokens])
