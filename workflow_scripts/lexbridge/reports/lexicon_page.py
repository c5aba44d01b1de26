"""The page in the folder that `embed` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexbridge.embeddings.model_file import Model
from lexbridge.lexicon.contents import Contents
from lexbridge.lexicon.folder import WORDS
from lexbridge.lexicon.linked import Side
from lexbridge.reports.curves import history_of, learning_curves
from lexbridge.reports.dictionary_block import dictionary_block
from lexbridge.reports.lexicon_summary import pairs_used, warnings_of
from lexbridge.reports.lexicon_views import linked_grids, shared_space
from lexbridge.reports.page import Block, Section, flat_settings, table, write_page

_PICTURED_PAIRS = 3  # of languages

_HOLDS = (
    "This page holds the whole text that it was learnt from, or much of a very large one: its "
    "sentences can be copied out of this file."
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
) -> None:
    """`facts` are the folder's manifest."""
    languages = facts["order"]
    forward = [c for c in directions if languages.index(c.pair[0]) < languages.index(c.pair[1])]
    spaces, grids = [], []
    for contents in forward[:_PICTURED_PAIRS]:
        vectors = [model.vectors_of(code) for code in contents.pair]
        spaces += shared_space(contents.pair, contents.lists[WORDS], vectors)
        grids += linked_grids(contents.text)
    probabilities = bool(model.lexicons)
    meanings = {"Score": f"{_PROBABILITY if probabilities else _SIMILARITY} {_SHARE}"} | _MEANINGS
    reports = {name: _described(report) for name, report in facts["pairs"].items()}
    settings = flat_settings({key: facts[key] for key in ("method", "words", "languages")})
    curve = learning_curves({facts["method"]: history_of(model.record)}, "train_loss", "Training.")
    sections = [
        Section("Dictionary", [dictionary_block(directions, sides, probabilities=probabilities)]),
        Section("What the figures mean", [Block("definitions", {"terms": meanings})]),
        Section("Sentence pairs", [Block("definitions", {"terms": reports})] * (len(reports) > 1)),
        Section("Shared space", spaces),
        Section("Alignments", grids),
        Section("Learning curve", curve),
        Section("Settings", [table(["setting", "value"], settings.items(), folded=True)]),
    ]
    summary = " ".join([*(reports.values() if len(reports) == 1 else ()), *facts["notes"]])
    title = f"Lexicon of {', '.join(languages[:-1])} and {languages[-1]}"
    write_page(path, title, warnings_of(facts), sections, summary, _HOLDS)


def _described(report: Mapping[str, Any]) -> str:
    if report["health"] is None:
        return pairs_used(report)
    return (
        f"{pairs_used(report)} Health: {report['health']:.0f}% of held-out sentences find their "
        f"translation, against {report['chance']:g}% by chance."
    )
