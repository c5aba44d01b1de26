"""sentence_alignment.csv: strict F1 of the sentence aligner, beside Gale and Church's."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from lexbridge.alignment.beads import CONFIDENT, align_sentences
from lexbridge.atomic import write_json
from lexbridge.corpus.splitting import Sentence
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.tables import Recorded, publish_table, read_json
from lexbridge.formats.sources import read_lines
from lexbridge.settings.config import SentenceSet

Numbers = tuple[tuple[int, ...], tuple[int, ...]]  # of a bead's source and target sentences

_COLUMNS = ["set", "pair", "method", "origin", "f1", "precision", "recall"]
_COLUMNS += ["confident", "confident_right", "data"]
_SPOILT_TYPES = [(1, 2), (2, 1), (1, 2), (2, 1), (1, 0), (0, 1)]
_GALE_CHURCH_PRIORS = {
    (1, 1): 0.89,
    (1, 0): 0.0099,
    (2, 1): 0.089,
    (1, 2): 0.089,
    (2, 2): 0.011,
}
_GALE_CHURCH_VARIANCE = 6.8


class Document(NamedTuple):
    source: list[str]
    target: list[str]
    gold: list[Numbers]


def score(settings: SentenceSet, seed: int, files: list[Path], out: Path) -> None:
    """`files` are those of `settings.files`."""
    if settings.spoilt is None:
        documents = [_read(*files[n : n + 3]) for n in range(0, len(files), 3)]
    else:
        source, target = (list(read_lines(path)) for path in files)
        if len(source) != len(target):
            raise LexbridgeError(f"{files[0]} and {files[1]} must have equally many lines.")
        documents = [spoil(source, target, settings.spoilt, seed)]
    languages, golds = settings.languages, [document.gold for document in documents]
    pairs = [(_sentences(source), _sentences(target)) for source, target, _ in documents]
    aligned = {"lexbridge": align_sentences(pairs, languages)}
    if len(pairs) > 1:
        aligned["lexbridge_alone"] = [align_sentences([pair], languages)[0] for pair in pairs]
    rows: list[dict[str, object]] = []
    for method, found in aligned.items():
        beads = [{(tuple(b.source), tuple(b.target)): b.probability for b in d} for d in found]
        rows.append({"method": method, **strict_scores(beads, golds), **_confident(beads, golds)})
    baseline = [gale_church(source, target) for source, target, _ in documents]
    rows.append({"method": "gale_church", **strict_scores(baseline, golds)})
    rows = [row | {"origin": "measured"} for row in rows]
    rows += [{"method": m, "origin": "published", "f1": f} for m, f in settings.published.items()]
    write_json(out, [{"pair": settings.pair} | row for row in rows])


def table(recorded: Recorded, scores: list[Path], sources: list[Path], out: Path) -> None:
    """Each file of `scores` is named after its set."""
    rows = [{"set": path.stem} | row for path in scores for row in read_json(path)]
    metrics = {
        "f1": "match:strict|precision:all_beads|recall:two_sided_beads",
        "confident": f"of:two_sided_beads_found|probability:{CONFIDENT}",
    }
    publish_table(out, rows, _COLUMNS, settings=recorded, inputs=sources, metrics=metrics)


def strict_scores(
    found: Sequence[Iterable[Numbers]], golds: Sequence[Iterable[Numbers]]
) -> dict[str, float]:
    """In %, over all documents. As in Vecalign's scorer, recall leaves out one-sided beads."""
    proposed, gold = (
        {(n, bead) for n, beads in enumerate(documents) for bead in beads}
        for documents in (found, golds)
    )
    paired = {(n, bead) for n, bead in gold if all(bead)}
    precision = 100 * len(proposed & gold) / max(len(proposed), 1)
    recall = 100 * len(proposed & paired) / max(len(paired), 1)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return {"f1": f1, "precision": precision, "recall": recall}


def spoil(source: Sequence[str], target: Sequence[str], share: float, seed: int) -> Document:
    """Documents from parallel lines. In `share` of the beads, two lines join or one is lost."""
    rng, document, line = random.Random(seed), Document([], [], []), 0
    while line < len(source):
        sizes = rng.choice(_SPOILT_TYPES) if rng.random() < share else (1, 1)
        numbers = []
        for size, lines, written in zip(sizes, (source, target), document[:2], strict=True):
            taken = lines[line : line + max(sizes)]
            taken = [" ".join(taken)] if size == 1 else taken[:size]
            numbers.append(tuple(range(len(written), len(written) + len(taken))))
            written.extend(taken)
        document.gold.append((numbers[0], numbers[1]))
        line += max(sizes)
    return document


def gale_church(source: Sequence[str], target: Sequence[str]) -> list[Numbers]:
    """Gale and Church (1993), with the target's lengths scaled to the source's total."""
    ends = [np.cumsum([0.0, *(len(line.strip()) for line in side)]) for side in (source, target)]
    ends[1] *= ends[0][-1] / max(ends[1][-1], 1)
    width, types = len(target) + 1, list(_GALE_CHURCH_PRIORS)

    def cost(first: float, second: np.ndarray, prior: float) -> np.ndarray:
        deviation = np.sqrt(_GALE_CHURCH_VARIANCE * np.maximum(first + second, 1) / 2)
        return -np.log(2 * prior) - log_ndtr(-np.abs(first - second) / deviation)

    inserted = np.append(0, np.cumsum(cost(0, np.diff(ends[1]), _GALE_CHURCH_PRIORS[1, 0])))
    costs, moves = [inserted], [np.full(width, len(types))]
    for i in range(1, len(source) + 1):
        options = np.full((len(types), width), np.inf)
        for kind, (a, b) in enumerate(types):
            if a <= i and b < width:
                lengths = ends[0][i] - ends[0][i - a], ends[1][b:] - ends[1][: width - b]
                options[kind, b:] = costs[-a][: width - b] + cost(
                    *lengths, _GALE_CHURCH_PRIORS[a, b]
                )
        # A running minimum finds the best run of insertions to end at each place.
        direct = options.min(axis=0) - inserted
        best = np.minimum.accumulate(direct)
        costs = [costs[-1], best + inserted]
        moves.append(np.where(best < direct, len(types), options.argmin(axis=0)))
    beads, i, j = [], len(source), len(target)
    while i or j:
        a, b = [*types, (0, 1)][moves[i][j]]
        beads.append((tuple(range(i - a, i)), tuple(range(j - b, j))))
        i, j = i - a, j - b
    return beads[::-1]


def _confident(
    found: Sequence[Mapping[Numbers, float]], golds: Sequence[Iterable[Numbers]]
) -> dict[str, float]:
    """In %: the pairs that `bitext` keeps by default, and the right ones among those."""
    kept = [[bead for bead, p in beads.items() if p >= CONFIDENT] for beads in found]
    pairs = sum(all(bead) for beads in found for bead in beads)
    share = 100 * sum(map(len, kept)) / max(pairs, 1)
    return {"confident": share, "confident_right": strict_scores(kept, golds)["precision"]}


def _read(source: Path, target: Path, gold: Path) -> Document:
    try:
        sides = (line.split(":")[:2] for line in read_lines(gold) if line.strip())
        beads = [(tuple(json.loads(first)), tuple(json.loads(second))) for first, second in sides]
    except (TypeError, ValueError) as error:
        raise LexbridgeError(f"{gold} needs a bead on each line, such as [3]:[4, 5].") from error
    return Document(list(read_lines(source)), list(read_lines(target)), beads)


def _sentences(lines: Iterable[str]) -> list[Sentence]:
    return [Sentence(line, str(number), 0) for number, line in enumerate(lines, 1)]
