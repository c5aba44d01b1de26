"""The page in the folder that `embed` writes, and its views of vectors and of links."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.alignment.aligner import Aligner
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import Sentences
from lexbridge.embeddings.model_file import Model
from lexbridge.evaluation.neighbours import unit
from lexbridge.formats.vectors import Vectors
from lexbridge.lexicon.contents import Contents
from lexbridge.lexicon.findings import Finding
from lexbridge.lexicon.induction import unreserved
from lexbridge.lexicon.linked import LinkedText, Side, link
from lexbridge.lexicon.store import WORDS, Entry
from lexbridge.reports.dictionary_block import dictionary_block
from lexbridge.reports.lexicon_summary import pairs_used, warnings_of
from lexbridge.reports.page import (
    Block,
    Section,
    flat_settings,
    history_of,
    learning_curves,
    table,
    write_page,
    writing_direction,
)

_PICTURED_PAIRS = 3  # of languages
_PAIRS, _WIDTH, _HEIGHT, _MARGIN = 36, 900, 560, 45  # of the picture of the shared space
_MOST_FINDINGS = 200
_GRIDS, _GRID_WORDS = 3, 9

_HOLDS = (
    "This page holds the whole text that it was learnt from, or much of a very large one, and so "
    "do `lookup.sqlite` and `suspects.*.tsv` beside it. The workbooks hold much of it."
)
_PROBABILITY = (
    "For a word, from 0 to 1: how likely a dictionary is to list the translation. Of those near "
    "0.9, eight or nine in ten are right."
)
_SIMILARITY = "For a word, the similarity (CSLS) of the two words' vectors."
_SHARE = (
    "For a term or a headword, the translation's share of the occurrences. Only what you have "
    "accepted scores 1."
)
_MEANINGS = {
    "Seen": "For a word, the number of sentence pairs that have both words. For a term or a "
    "headword, how often it was translated in this way. A translation that was seen once, or that "
    "scores under 0.5, is in lighter type.",
    "Termhood": "From 0 to 1: how likely the entry is to be a term of this text's subject, however "
    "it is translated.",
    "Guess": "The two words never occur in the same sentence pair. The entry comes from their "
    "spelling or from related forms, so check it elsewhere.",
    "Health": "Whether the text behaves like translations. Up to 200 pairs are set aside, and a "
    "small aligner that has learnt from the others must find each sentence's partner among them. "
    "A few thousand good pairs score over 80%. A small text or a free translation scores less, and "
    "a figure near chance means that the two sides don't belong together.",
    "Correcting an entry": "In the workbook beside this page, accept or reject its row, or type "
    "the right translation. Then run `lexbridge embed` again: it takes your edits in.",
}


def write_lexicon_page(
    path: Path,
    facts: Mapping[str, Any],
    directions: Sequence[Contents],
    sides: Mapping[str, Side],
    model: Model,
    findings: Mapping[Pair, Sequence[Finding]],
) -> None:
    """`facts` are the folder's manifest."""
    languages = facts["order"]
    forward = [c for c in directions if languages.index(c.pair[0]) < languages.index(c.pair[1])]
    spaces, grids = [], []
    for contents in forward[:_PICTURED_PAIRS]:
        vectors = [model.vectors_of(code) for code in contents.pair]
        spaces += shared_space(contents.pair, contents.lists[WORDS], vectors)
        grids += _linked_grids(contents.text)
    probabilities = bool(model.lexicons)
    meanings = {"Score": f"{_PROBABILITY if probabilities else _SIMILARITY} {_SHARE}"} | _MEANINGS
    reports = {name: _described(report) for name, report in facts["pairs"].items()}
    settings = flat_settings({key: facts[key] for key in ("method", "words", "languages")})
    curve = learning_curves({facts["method"]: history_of(model.record)}, "train_loss", "Training.")
    by_pair = [Block("definitions", {"terms": reports})] if len(reports) > 1 else []
    sections = [
        Section("Dictionary", [dictionary_block(directions, sides, probabilities=probabilities)]),
        Section("Check", [_findings_block(*checked) for checked in findings.items() if checked[1]]),
        Section("What the figures mean", [Block("definitions", {"terms": meanings})]),
        Section("Sentence pairs", by_pair),
        Section("Shared space", spaces),
        Section("Alignments", grids),
        Section("Learning curve", curve),
        Section("Settings", [table(["setting", "value"], settings.items(), folded=True)]),
    ]
    summary = " ".join([*(reports.values() if len(reports) == 1 else ()), *facts["notes"]])
    title = f"Lexicon of {', '.join(languages[:-1])} and {languages[-1]}"
    write_page(path, title, warnings_of(facts), sections, summary, _HOLDS)


def _findings_block(pair: Pair, findings: Sequence[Finding]) -> Block:
    breaches = sum(finding.is_breach for finding in findings)
    caption = (
        f"From {pair[0]} to {pair[1]}: {breaches:,} breach(es) of your decisions, or of numbers "
        f"and placeholders, and {len(findings) - breaches:,} hint(s) of what is unusual here. "
        "The worst come first. The workbook's sheet “check” has them all."
    )
    shown = findings[:_MOST_FINDINGS]
    directions = [
        writing_direction(finding.source_text for finding in shown),
        writing_direction(finding.target_text for finding in shown),
    ]
    return Block("findings", {"findings": shown, "directions": directions}, caption)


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
    rows = _easy_to_read([corpus.train[code] for code in pair])
    if not len(rows):
        return []
    source, target = (
        Side(code, corpus.words[code], unreserved(corpus.train[code].take(rows)), sentences=[])
        for code in pair
    )
    return _linked_grids(link(source, target, aligner))


def _linked_grids(text: LinkedText) -> list[Block]:
    """Some sentences of a text that has its links already."""
    sides, blocks = (text.source, text.target), []
    for row in _easy_to_read([side.tokens for side in sides]):
        source, target = (side.tokens_of(row) for side in sides)
        links = text.links_of(row)
        caption = "-".join(side.language for side in sides)
        blocks.append(Block("grid", {"source": source, "target": target, "links": links}, caption))
    return blocks


def _described(report: Mapping[str, Any]) -> str:
    if report["health"] is None:
        return pairs_used(report)
    return (
        f"{pairs_used(report)} Health: {report['health']:.0f}% of held-out sentences find their "
        f"translation, against {report['chance']:g}% by chance."
    )


def _easy_to_read(sides: Sequence[Sentences]) -> np.ndarray:
    """The first pairs whose length is nearest to that of a handy grid."""
    lengths = np.stack([side.lengths for side in sides])
    order = np.argsort(np.abs(lengths - _GRID_WORDS).sum(axis=0), kind="stable")
    return order[lengths.min(axis=0)[order] > 0][:_GRIDS]
