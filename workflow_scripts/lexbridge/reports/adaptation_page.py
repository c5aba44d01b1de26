"""The page in the folder that `adapt` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.corpus.segments import Row
from lexbridge.reports.lexicon_summary import pairs_used
from lexbridge.reports.page import (
    Block,
    Section,
    flat_settings,
    learning_curves,
    marked,
    table,
    write_page,
)

EXAMPLES = 10
_SCORES = {"bleu": "BLEU", "chrf": "chrF", "unknown_reference": "unknown reference words in %"}


class Example(NamedTuple):
    """A test sentence, whatever became of it."""

    pair: Row
    before: str
    after: str
    new_words: Sequence[list[str]]  # of the source and the reference, that the old vocabulary lacks


def write_adaptation_page(
    path: Path,
    facts: Mapping[str, Any],
    scores: Sequence[Mapping[str, Any]],
    record: Mapping[str, Any],
    examples: Sequence[Example],
) -> None:
    """`record` is the training's."""
    rows = [
        [row["test_set"], when, *(f"{row[when][key]:.1f}" for key in _SCORES)]
        for row in scores
        for when in ("before", "after")
    ]
    shown = ("method", "prefix", "level", "architecture", "decoding")
    settings = {key: facts[key] for key in shown if facts.get(key)}
    shown_of_record = ("pairs", "rate", "seed", "updates", "device", "cpu_seconds")
    settings |= {key: record[key] for key in shown_of_record}
    sections = [
        Section("Scores", [table(["test set", "adapting", *_SCORES.values()], rows)]),
        Section("Translations", list(map(_example, examples))),
        Section(
            "Learning curve",
            learning_curves({"adapting": record["history"]}, "dev_loss", "Fine-tuning."),
        ),
        Section("Settings", [table(["setting", "value"], flat_settings(settings).items())]),
    ]
    notes = [pairs_used(facts["training_pairs"]), *facts["training_pairs"]["warnings"]]
    notes += [facts["vocabulary"]["summary"]] if facts["vocabulary"] else []
    title = f"Adapted model, {' to '.join(facts['languages'])}"
    holds = f"This page holds up to {EXAMPLES} sentence pairs of your text, from its test set."
    write_page(path, title, notes, sections, holds=holds)


def _example(example: Example) -> Block:
    (source, reference), (new_source, new_target) = example.pair.texts, example.new_words
    versions = [
        ("source", marked(source, new_source)),
        ("reference", marked(reference, new_target)),
        ("before", marked(example.before, new_target)),
        ("after", marked(example.after, new_target)),
    ]
    caption = (
        f"Test sentence {example.pair.ref}. The old vocabulary lacks the marked words as wholes."
    )
    return Block("example", {"versions": versions}, caption)
