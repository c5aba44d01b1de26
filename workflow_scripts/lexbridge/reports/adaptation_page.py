"""The page in the folder that `adapt` writes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from lexbridge.corpus.segments import Row, stored_lines
from lexbridge.reports.curves import learning_curves
from lexbridge.reports.lexicon_summary import pairs_used
from lexbridge.reports.page import Block, Section, flat_settings, marked, table, write_page
from lexbridge.translation.translator import open_translator

_EXAMPLES = 10
_SCORES = {"bleu": "BLEU", "chrf": "chrF", "unknown_reference": "unknown reference words in %"}


def write_adaptation_page(
    path: Path,
    facts: Mapping[str, Any],
    scores: Sequence[Mapping[str, Any]],
    record: Mapping[str, Any],
    base: Path,
    test: Iterable[Row],
    translations: Mapping[str, Path],
) -> None:
    """`record` is the training's. `translations` of the `test` set are `before` and `after`."""
    rows = [
        [row["test_set"], when, *(f"{row[when][key]:.1f}" for key in _SCORES)]
        for row in scores
        for when in translations
    ]
    shown = ("method", "prefix", "level", "architecture", "decoding")
    settings = {key: facts[key] for key in shown if facts.get(key)}
    shown_of_record = ("pairs", "rate", "seed", "updates", "device", "cpu_seconds")
    settings |= {key: record[key] for key in shown_of_record}
    sections = [
        Section("Scores", [table(["test set", "adapting", *_SCORES.values()], rows)]),
        Section("Translations", _examples(base, test, translations)),
        Section(
            "Learning curve",
            learning_curves({"adapting": record["history"]}, "dev_loss", "Fine-tuning."),
        ),
        Section("Settings", [table(["setting", "value"], flat_settings(settings).items())]),
    ]
    notes = [pairs_used(facts["training_pairs"]), *facts["training_pairs"]["warnings"]]
    notes += [facts["vocabulary"]["summary"]] if facts["vocabulary"] else []
    title = f"Adapted model, {' to '.join(facts['languages'])}"
    holds = f"This page holds up to {_EXAMPLES} sentence pairs of your text, from its test set."
    write_page(path, title, notes, sections, holds=holds)


def _examples(base: Path, test: Iterable[Row], translations: Mapping[str, Path]) -> list[Block]:
    """The first test sentences, whatever became of them."""
    old = open_translator(base)

    def lacking(side: int, sentence: str) -> list[str]:
        words = (word for word in old.words(side, sentence) if any(map(str.isalpha, word)))
        return [word for word in words if len(old.spell(side, word) or ()) != 1]

    blocks = []
    lines = zip(test, *map(stored_lines, translations.values()), strict=True)
    for row, *outputs in islice(lines, _EXAMPLES):
        source, target = (lacking(side, sentence) for side, sentence in enumerate(row.texts))
        texts = map(marked, [*row.texts, *outputs], [source, target, target, target])
        versions = list(zip(["source", "reference", *translations], texts, strict=True))
        caption = f"Test sentence {row.ref}. The old vocabulary lacks the marked words as wholes."
        blocks.append(Block("example", {"versions": versions}, caption))
    return blocks
