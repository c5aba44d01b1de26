"""A page's views of one pair of languages: its shared space and some alignments."""

from collections.abc import Sequence

import numpy as np

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED, Sentences
from lexbridge.evaluation.neighbours import unit
from lexbridge.formats.vectors import Vectors
from lexbridge.lexicon.entries import Entry
from lexbridge.lexicon.linked import LinkedText
from lexbridge.reports.page import Block

_PAIRS, _WIDTH, _HEIGHT, _MARGIN = 36, 900, 560, 45
_GRIDS, _GRID_WORDS = 3, 9


def shared_space(
    pair: Sequence[str], entries: Sequence[Entry], vectors: Sequence[Vectors]
) -> list[Block]:
    """The surest entries among the common words, past the commonest, which are grammatical."""
    firsts = [
        entry
        for entry in entries
        if entry.rank == 1 and entry.source in vectors[0].rows and entry.target in vectors[1].rows
    ]
    common = firsts[len(firsts) // 200 :][: 8 * _PAIRS]
    chosen = {entry.target: entry for entry in sorted(common, key=lambda e: e.score)[-_PAIRS:]}
    words = [[entry.source for entry in chosen.values()], list(chosen)]
    if len(chosen) < 3:
        return []
    places = flatten(np.vstack([v.of(w).matrix for v, w in zip(vectors, words, strict=True)]))
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    places = _MARGIN + places * [_WIDTH - 2 * _MARGIN, _HEIGHT - 2 * _MARGIN]
    points = [
        {"text": word, "x": x, "y": y}
        for word, (x, y) in zip(words[0] + words[1], places.round(1).tolist(), strict=True)
    ]
    pairs = list(zip(points[: len(chosen)], points[len(chosen) :], strict=True))
    caption = (
        f"{' and '.join(pair)}: common words with high scores, each linked to its first candidate. "
        "Distances follow those of the vectors as well as two dimensions allow."
    )
    content = {"pairs": pairs, "languages": pair, "width": _WIDTH, "height": _HEIGHT}
    return [Block("space", content, caption)]


def flatten(vectors: np.ndarray) -> np.ndarray:
    """Metric scaling into two dimensions by SMACOF, from the first two principal components."""
    points = unit(vectors.astype(np.float64))
    wanted = np.sqrt(np.maximum(2 - 2 * points @ points.T, 0))
    left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    places = np.pad(left * values, ((0, 0), (0, 1)))[:, :2]
    for _ in range(300):
        ratios = wanted / np.maximum(np.linalg.norm(places[:, None] - places, axis=2), 1e-9)
        np.fill_diagonal(ratios, 0)
        places = (ratios.sum(axis=1)[:, None] * places - ratios @ places) / len(places)
    return places


def alignment_grids(pair: Sequence[str], corpus: Corpus, aligner: Aligner) -> list[Block]:
    """Some training sentences, as the aligner links them. `corpus` has all words."""
    sides = [corpus.train[code] for code in pair]
    words = [corpus.vocabularies[code].words for code in pair]
    rows = _easy_to_read(sides)
    texts = [
        [[vocabulary[i - RESERVED] for i in ids] for ids in side.take(rows).split()]
        for side, vocabulary in zip(sides, words, strict=True)
    ]
    pairs = list(zip(*texts, strict=True))
    found = aligner.align(Bitext.of(pairs, words)).sets() if len(rows) else []
    return [
        Block("grid", {"source": source, "target": target, "links": links}, "-".join(pair))
        for (source, target), links in zip(pairs, found, strict=False)
    ]


def linked_grids(text: LinkedText) -> list[Block]:
    """Some sentences of a text that has its links already."""
    sides, blocks = (text.source, text.target), []
    for row in _easy_to_read([side.tokens for side in sides]):
        source, target = (
            [side.words[n] for n in side.tokens.take(row[None]).ids] for side in sides
        )
        here = text.sentence == row
        links = set(zip(text.source_position[here], text.target_position[here], strict=True))
        caption = "-".join(side.language for side in sides)
        blocks.append(Block("grid", {"source": source, "target": target, "links": links}, caption))
    return blocks


def _easy_to_read(sides: Sequence[Sentences]) -> np.ndarray:
    """The first pairs whose length is nearest to that of a handy grid."""
    lengths = np.stack([side.lengths for side in sides])
    order = np.argsort(np.abs(lengths - _GRID_WORDS).sum(axis=0), kind="stable")
    return order[lengths.min(axis=0)[order] > 0][:_GRIDS]
