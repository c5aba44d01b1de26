"""Giving the tokens of one space rows in another, and so our Transformer a new vocabulary.

The projections are those of Sato et al., and later ones. To add one, write a function of a
`Request`, and give it a line in PROJECTIONS.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from lexbridge.corpus.sentences import RESERVED
from lexbridge.embeddings.mappings import procrustes
from lexbridge.errors import LexbridgeError, choices
from lexbridge.evaluation.neighbours import cosine_blocks, nearest, unit
from lexbridge.formats.vectors import Vectors
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import Swap
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext
from lexbridge.translation.folder import OUTPUT_BIAS, TABLES, Architecture, Weights
from lexbridge.translation.units import Units

log = logging.getLogger(__name__)

_LEAST_LINKS = 0.5  # expected links, below which a token counts as having none

# Vectors as weighted sums of anchors, the tokens that both spaces have: blocks of anchor numbers
# and of their weights, both [vectors in the block, k].
Mixtures = Iterator[tuple[np.ndarray, np.ndarray]]
Shared = Literal["copy", "rebuild"]  # what becomes of tokens that have old rows

_RIDGE = 1e-6
_FIRST_SUPPORT = 64  # anchors, among which FOCUS first looks for those that get a weight
_BELOW_ANY_COSINE = -3


@dataclass(frozen=True)
class Request:
    """The tokens that want rows in the table `old`, and what is known of them."""

    new: Vectors  # from the domain's text; of size 0 for a projection that needs none
    old: Vectors
    neighbours: int = 10
    fit_scale: bool = False
    seed: int = 0
    respell: Callable[[str], Sequence[str]] | None = None  # cuts a token into old pieces
    linked: Vectors | None = None  # from `LinkCounts.mean_rows`

    @cached_property
    def anchors(self) -> np.ndarray:
        """The numbers of the new tokens that `old` has too."""
        return np.flatnonzero([token in self.old.rows for token in self.new.words])

    @cached_property
    def anchor_rows(self) -> np.ndarray:
        """[anchors, size]"""
        return self.old.matrix[[self.old.rows[self.new.words[n]] for n in self.anchors]]


@dataclass(frozen=True)
class Projection:
    rows: Callable[[Request], np.ndarray]  # [new tokens, size]
    needs: Literal["vectors", "pieces", "links"] | None
    shared: Shared  # by default


@dataclass(frozen=True)
class LinkCounts:
    """How often the aligner expects the tokens of a bitext to translate each other."""

    tokens: Sequence[Sequence[str]]  # the source's and the target's
    counts: Any  # sparse [source tokens, target tokens]

    @classmethod
    def learn(cls, pairs: Sequence[Sequence[Sequence[str]]], settings: AlignerSettings) -> Self:
        from lexbridge.alignment.aligner import Aligner
        from lexbridge.alignment.bitext import Bitext as AlignerBitext

        aligner = Aligner.train(AlignerBitext.of(pairs), settings)
        return cls(aligner.words, aligner.links)

    def mean_rows(self, side: int, old: Vectors) -> Vectors:
        """For each of a side's tokens with links, the mean `old` row of its translations.

        The weights are the squared counts. A mean is shorter than its parts, so it is given their
        mean length.
        """
        translations = self.tokens[1 - side]
        known = [n for n, translation in enumerate(translations) if translation in old.rows]
        counts = (self.counts.T if side else self.counts).tocsr()[:, known]
        rows = old.matrix[[old.rows[translations[n]] for n in known]]  # [known, size]
        found = np.flatnonzero(counts.sum(axis=1) >= _LEAST_LINKS)
        weights = counts[found].power(2)  # [found, known]
        means = weights @ rows
        lengths = weights @ np.linalg.norm(rows, axis=1) / weights.sum(axis=1)
        means *= (lengths / np.maximum(np.linalg.norm(means, axis=1), 1e-12))[:, None]
        return Vectors([self.tokens[side][n] for n in found.tolist()], means)


def project(request: Request, method: str, shared: Shared | None = None) -> np.ndarray:
    """A row in the old space for each new token."""
    projection = find_projection(method)
    if projection.needs == "vectors" and not len(request.anchors):
        raise LexbridgeError(
            "The two vocabularies share no word, so nothing anchors a projection. Check that they "
            "are in one language, and tokenized alike."
        )
    rows = projection.rows(request)
    if (shared or projection.shared) == "copy":
        rows[request.anchors] = request.anchor_rows
    return rows.astype(np.float32, copy=False)


def find_projection(name: str) -> Projection:
    if name not in PROJECTIONS:
        raise LexbridgeError(f"There is no projection `{name}`. {choices(name, PROJECTIONS)}")
    return PROJECTIONS[name]


def needs_links(name: str) -> bool:
    return name in PROJECTIONS and PROJECTIONS[name].needs == "links"


def fresh_weights(
    architecture: Architecture, units: Sequence[Units], swap: Swap, seed: int
) -> Weights:
    """Tables of CBoW vectors, or random ones under `random`. Reserved ids and tags are random."""
    rng, size, tables = np.random.default_rng(seed), architecture.size, {}
    for name, side in zip(TABLES, units, strict=True):
        tables[name] = rng.normal(0, size**-0.5, (len(side.vocabulary), size))
        if swap.projection != "random":
            vectors = _cbow(side).matrix
            tables[name][RESERVED : RESERVED + len(vectors)] = vectors
    return Weights(architecture, tables)


def swap_vocabularies(
    model: Weights,
    old: Sequence[Units],
    new: Sequence[Units],
    swap: Swap,
    seed: int,
    train: Bitext | None,
    aligner: AlignerSettings | None,
) -> Weights:
    """Project each side's `new` units into the model's table. All other weights stay.

    Only a projection by links needs the `train` pairs, in the new ids, and the `aligner`.
    """
    if swap.projection == "none":
        return model
    links = None
    if needs_links(swap.projection):
        assert train and aligner
        links = LinkCounts.learn(_spelt(train, new), aligner)
    arrays = dict(model.arrays)
    known = _tables(model, old)
    for side, name in enumerate(TABLES):
        linked = None
        if links:
            linked = _carried_over(links.mean_rows(side, known[1 - side]), known[side])
        respell = old[side].respell if old[side].pieces else None
        vectors = _cbow(new[side])
        request = Request(
            vectors, known[side], swap.neighbours, swap.fit_scale, seed, respell, linked
        )
        rows = project(request, swap.projection, swap.shared)
        arrays[name] = np.vstack([arrays[name][:RESERVED], rows])
        log.info("%s: %d of %d tokens are shared", name, len(request.anchors), len(rows))
    bias = _guess_bias(arrays.pop(OUTPUT_BIAS), known[1], new[1].vocabulary.words)
    return Weights(model.architecture, arrays | {OUTPUT_BIAS: bias})


def distances_from_rotation(
    model: Weights, old: Sequence[Units], new: Sequence[Units]
) -> list[tuple[float, float]]:
    """For each side, how the anchors' rows E differ from their CBoW vectors X, once centred.

    The first figure is the share of E's variance that no rotation and scaling of X explains, which
    is 1 - (sum of the singular values of X'E)² / (|X|² |E|²). The second is |E| / |X|.
    """
    figures = []
    for table, units in zip(_tables(model, old), new, strict=True):
        request = Request(_cbow(units), table)
        spaces = request.new.matrix[request.anchors], request.anchor_rows
        vectors, rows = (space - space.mean(axis=0) for space in spaces)
        vectors_norm, rows_norm = float(np.linalg.norm(vectors)), float(np.linalg.norm(rows))
        fit = float(np.linalg.norm(vectors.T @ rows, "nuc")) / (vectors_norm * rows_norm)
        figures.append((1 - fit**2, rows_norm / vectors_norm))
    return figures


def locally_linear(vectors: np.ndarray, anchors: np.ndarray, k: int) -> Mixtures:
    """Sakuma and Yoshinaga (2019): the affine sum of k nearest anchors that is closest to x.

    `anchors` are row numbers of `vectors`. No anchor is its own neighbour.
    """
    k = min(k, max(1, len(anchors) - 1))
    for block, cosines in _cosines(vectors, anchors):
        chosen = nearest(cosines, k)
        gaps = (block[:, None] - vectors[anchors[chosen]]).astype(np.float64)
        gram = gaps @ gaps.mT
        ridge = _RIDGE * np.einsum("nkk->n", gram) / k
        gram += np.where(ridge > 0, ridge, 1)[:, None, None] * np.eye(k)
        weights = np.linalg.solve(gram, np.ones((len(block), k, 1)))[..., 0]
        yield chosen, weights / weights.sum(axis=1, keepdims=True)


def focus(vectors: np.ndarray, anchors: np.ndarray) -> Mixtures:
    """Dobler and de Melo (2023): the sparsemax of the cosines to all other anchors."""
    for _, cosines in _cosines(vectors, anchors):
        k = min(_FIRST_SUPPORT, len(anchors))
        while True:  # only the largest few get any weight: widen until the last gets none
            chosen = nearest(cosines, k)
            weights = sparsemax(np.take_along_axis(cosines, chosen, axis=1))
            if k == len(anchors) or not weights.min(axis=1).any():
                break
            k = min(4 * k, len(anchors))
        yield chosen, weights


def sparsemax(scores: np.ndarray) -> np.ndarray:
    """Each row's nearest point on the probability simplex (Martins and Astudillo 2016)."""
    running = np.cumsum(-np.sort(-scores.astype(np.float64), axis=1), axis=1)
    threshold = ((running - 1) / np.arange(1, scores.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(scores - threshold, 0)


def _linear(request: Request) -> np.ndarray:
    vectors, anchors, known = request.new.matrix, request.anchors, request.anchor_rows
    if vectors.shape[1] != known.shape[1]:
        raise LexbridgeError(
            f"The linear map needs vectors of one size, not {vectors.shape[1]} and "
            f"{known.shape[1]}. Use llm or focus."
        )
    if not request.fit_scale:
        return vectors @ procrustes(vectors[anchors], known)
    # The anchors get the old rows' mean and spread. Least squares would shrink them.
    centred, centre = vectors - vectors[anchors].mean(axis=0), known.mean(axis=0)
    scale = np.linalg.norm(known - centre) / max(float(np.linalg.norm(centred[anchors])), 1e-12)
    return centre + scale * centred @ procrustes(centred[anchors], known - centre)


def _llm(request: Request) -> np.ndarray:
    mixtures = locally_linear(request.new.matrix, request.anchors, request.neighbours)
    return _mix(mixtures, request.anchor_rows)


def _focus(request: Request) -> np.ndarray:
    return _mix(focus(request.new.matrix, request.anchors), request.anchor_rows)


def _mix(mixtures: Mixtures, anchor_rows: np.ndarray) -> np.ndarray:
    from scipy.sparse import csr_array

    blocks = []
    for chosen, weights in mixtures:
        starts = np.arange(0, chosen.size + 1, chosen.shape[1])
        values = weights.astype(np.float32).ravel()
        shape = len(chosen), len(anchor_rows)
        blocks.append(csr_array((values, chosen.ravel(), starts), shape) @ anchor_rows)
    return np.concatenate(blocks)


def _fvt(request: Request) -> np.ndarray:
    """Gee et al. (2022). A token with no known piece gets the mean of all rows."""
    if request.respell is None:
        raise LexbridgeError("fvt needs a subword model, whose pieces can spell the new tokens.")
    mean = request.old.matrix.mean(axis=0)
    return _with_means_of_pieces(request, np.tile(mean, (len(request.new.words), 1)))


def _with_means_of_pieces(request: Request, rows: np.ndarray) -> np.ndarray:
    old, respell = request.old, request.respell or (lambda token: [token])
    for row, token in zip(rows, request.new.words, strict=True):
        if pieces := [old.rows[piece] for piece in respell(token) if piece in old.rows]:
            row[:] = old.matrix[pieces].mean(axis=0)
    return rows


def _random(request: Request) -> np.ndarray:
    table, rng = request.old.matrix, np.random.default_rng(request.seed)
    noise = rng.standard_normal((len(request.new.words), table.shape[1]))
    return table.mean(axis=0) + noise * table.std(axis=0)


def _aligned(request: Request) -> np.ndarray:
    """Tokens without links fall back on `fvt`, and on `random` if no old piece spells them."""
    if request.linked is None:
        raise LexbridgeError("aligned needs a model and a bitext, which `adapt` has.")
    rows = _with_means_of_pieces(request, _random(request))
    for token, row in zip(request.linked.words, request.linked.matrix, strict=True):
        if token in request.new.rows:
            rows[request.new.rows[token]] = row
    return rows


def _cosines(vectors: np.ndarray, anchors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of vectors, with their cosines to the anchors. An anchor's own is below any other."""
    places = np.full(len(vectors), -1)  # among the anchors
    places[anchors] = np.arange(len(anchors))
    start, directions = 0, unit(vectors)
    for cosines in cosine_blocks(directions, directions[anchors]):
        end = start + len(cosines)
        rows = np.flatnonzero(places[start:end] >= 0)
        cosines[rows, places[start:end][rows]] = _BELOW_ANY_COSINE
        yield vectors[start:end], cosines
        start = end


def _tables(model: Weights, units: Sequence[Units]) -> list[Vectors]:
    return [
        Vectors(side.vocabulary.words, model.arrays[name][RESERVED:])
        for name, side in zip(TABLES, units, strict=True)
    ]


def _cbow(units: Units) -> Vectors:
    assert units.vectors is not None
    return Vectors(units.vocabulary.words[: len(units.vectors)], units.vectors)


def _spelt(pairs: Bitext, units: Sequence[Units]) -> list[tuple[list[str], ...]]:
    """The first pairs, as tokens."""
    pairs = pairs.take(np.arange(min(len(pairs), ALIGNED_PAIRS)))
    sides = []
    for sentences, side in zip((pairs.source, pairs.target), units, strict=True):
        tokens = side.vocabulary.words
        sides.append(
            [[tokens[n - RESERVED] for n in ids if n >= RESERVED] for ids in sentences.split()]
        )
    return list(zip(*sides, strict=True))


def _carried_over(linked: Vectors, table: Vectors) -> Vectors:
    """Rows from the other side's table, mapped into this one by way of the tokens that it has."""
    if not any(token in table.rows for token in linked.words):
        return Vectors([], table.matrix[:0])
    return Vectors(linked.words, project(Request(linked, table, fit_scale=True), "linear"))


def _guess_bias(bias: np.ndarray, old: Vectors, tokens: Sequence[str]) -> np.ndarray:
    """A bias says how common a token is. A new one takes that of the shared ones near its rank."""
    shared = [(rank, old.rows[token]) for rank, token in enumerate(tokens) if token in old.rows]
    ranks, rows = np.array(shared or [(0, 0)]).T
    guessed = np.interp(np.arange(len(tokens)), ranks, bias[RESERVED:][rows])
    return np.append(bias[:RESERVED], guessed)


PROJECTIONS = {
    "aligned": Projection(_aligned, "links", "copy"),
    "llm": Projection(_llm, "vectors", "rebuild"),
    "linear": Projection(_linear, "vectors", "rebuild"),
    "focus": Projection(_focus, "vectors", "copy"),
    "fvt": Projection(_fvt, "pieces", "copy"),
    "random": Projection(_random, None, "copy"),
}
