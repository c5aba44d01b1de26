"""The rows that a published model's new pieces start from."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from lexbridge.atomic import write_lines
from lexbridge.corpus.lines import stored_tokens
from lexbridge.formats.vectors import Vectors
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import CbowSettings, Swap
from lexbridge.translation.pretrained.pieces import PieceModel
from lexbridge.translation.pretrained.vocabulary import NewVocabulary
from lexbridge.translation.projection import PROJECTIONS, LinkCounts, Request, project

_LONGEST_ALIGNED = 100  # pieces


class NewRows:
    """Called with one of the model's old tables, it gives rows by token.

    Old pieces keep theirs. Only under `replace` are those rebuilt that a new language alone uses,
    since their rows mean something else. `swap.shared` can ask for all, or for none.
    """

    def __init__(
        self,
        new: NewVocabulary,
        old: Sequence[PieceModel],
        old_ids: Mapping[str, int],
        swap: Swap,
        seed: int,
    ) -> None:
        self._new, self._old, self._old_ids, self._swap, self._seed = new, old, old_ids, swap, seed
        self._needs = PROJECTIONS[swap.projection].needs
        self._added = [token for token in new.tokens if token not in old_ids]
        self._wanted = set(self._added)
        if swap.shared == "rebuild":
            self._wanted.update(*new.used)
        elif not swap.shared and self._needs in ("vectors", "links"):
            self._wanted |= new.strangers
        self._sides = [side for side in (0, 1) if self._wanted & new.used[side]]
        self._vectors = {side: _without_vectors(sorted(new.used[side])) for side in self._sides}
        self._links: LinkCounts | None = None

    def learn(
        self,
        raw: Callable[[int], Iterable[str]],
        pairs: Iterable[Sequence[str]],
        aligner: AlignerSettings,
        cbow: CbowSettings,
        size: int,
    ) -> None:
        """Learn what the projection needs: links from `pairs`, or vectors from `raw` text."""
        models = self._new.models
        if self._needs == "links" and self._sides:
            cut = [[m.pieces(text) for m, text in zip(models, pair, strict=True)] for pair in pairs]
            if short := [pair for pair in cut if max(map(len, pair)) <= _LONGEST_ALIGNED]:
                self._links = LinkCounts.learn(short, aligner)
        for side in self._sides if self._needs == "vectors" else ():
            self._vectors[side] = _cbow(map(models[side].pieces, raw(side)), size, cbow, self._seed)

    def __call__(self, table: np.ndarray) -> dict[str, np.ndarray]:
        old, swap = Vectors(list(self._old_ids), table[list(self._old_ids.values())]), self._swap
        nothing = Vectors([], table[:0])
        # For pieces that the text doesn't use, such as the steps of a BPE merge.
        request = Request(
            _without_vectors(self._added),
            old,
            seed=self._seed,
            respell=self._old[1].split,
            linked=nothing,
        )
        rows = dict(zip(self._added, project(request, "aligned"), strict=True))
        linked: set[str] = set()
        for side, vectors in self._vectors.items():
            means = self._links.mean_rows(side, old) if self._links else nothing
            request = Request(
                vectors,
                old,
                swap.neighbours,
                swap.fit_scale,
                self._seed + side,
                self._old[side].split,
                means,
            )
            projected = zip(
                vectors.words, project(request, swap.projection, "rebuild"), strict=True
            )
            rows |= {t: row for t, row in projected if t in self._wanted and t not in linked}
            linked.update(means.words)
        return rows


def _without_vectors(tokens: Sequence[str]) -> Vectors:
    return Vectors(list(tokens), np.empty((len(tokens), 0), np.float32))


def _cbow(sentences: Iterable[list[str]], size: int, settings: CbowSettings, seed: int) -> Vectors:
    from lexbridge.embeddings.gensim_vectors import train_cbow

    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch) / "text"
        write_lines(text, map(" ".join, sentences))
        counts = Counter(chain.from_iterable(stored_tokens([text])))
        return Vectors(list(counts), train_cbow(text, counts, list(counts), size, settings, seed))
