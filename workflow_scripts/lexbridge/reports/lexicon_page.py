"""The page in the folder that `embed` writes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.lexicon.entries import Entry
from lexbridge.lexicon.storage import Pair, load_aligner
from lexbridge.reports.curves import history_of, learning_curves
from lexbridge.reports.lexicon_views import alignment_grids, searchable, shared_space
from lexbridge.reports.page import Section, flat_settings, table, write_page

_HEALTH = "Health is the share of held-out sentences, in %, that find their translation."


def write_lexicon_page(
    path: Path,
    facts: Mapping[str, Any],
    entries: Mapping[Pair, Sequence[Entry]],
    corpus: Corpus,
    model: Path,
    aligners: Path,
    record: Mapping[str, Any],
) -> None:
    """`facts` are the folder's manifest, and `record` is the model's training record."""
    spaces, grids = [], []
    for pair in combinations(corpus.languages, 2):
        spaces += shared_space(pair, entries[pair], [load_vectors(model, code) for code in pair])
        grids += alignment_grids(pair, corpus, load_aligner(aligners, pair)[0])
    columns = ["read", "skipped", "health", "chance"]
    pairs = [
        [name, *("" if own[column] is None else own[column] for column in columns)]
        for name, own in facts["pairs"].items()
    ]
    settings = flat_settings({key: facts[key] for key in ("method", "words", "languages")})
    curve = learning_curves({facts["method"]: history_of(record)}, "train_loss", "Training.")
    sections = [
        Section("Sentence pairs", [table(["languages", *columns], pairs, _HEALTH)]),
        Section("Lexicons", [searchable(pair, own) for pair, own in entries.items()]),
        Section("Shared space", spaces),
        Section("Alignments", grids),
        Section("Learning curve", curve),
        Section("Settings", [table(["setting", "value"], settings.items())]),
    ]
    warnings = [own["warning"] for own in facts["pairs"].values() if own["warning"]]
    write_page(path, f"Lexicon of {' and '.join(corpus.languages)}", warnings, sections)
