"""The page in the folder that `adapt` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.corpus.segments import Row
from lexbridge.evaluation.translation import with_interval
from lexbridge.reports.lexicon_summary import pairs_used
from lexbridge.reports.page import (
    Section,
    example_blocks,
    flat_settings,
    learning_curves,
    table,
    write_page,
)

EXAMPLES = 10
_SCORES = {"bleu": "BLEU", "chrf": "chrF"}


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
    rows = []
    for row in scores:
        for when in ("before", "after"):
            cells = [with_interval(row[when], key) for key in _SCORES]
            rows.append([row["test_set"], when, *cells, f"{row[when]['unknown_reference']:.1f}"])
        gains = [with_interval(row["after"], f"{key}_gain") for key in _SCORES]
        rows.append([row["test_set"], "gain", *gains, ""])
    header = ["test set", "adapting", *_SCORES.values(), "unknown reference words in %"]
    tables = [table(header, rows)]
    if tried := facts["mixture"]["tried"]:
        columns = _SCORES | {f"{key}_gain": f"{name} gain" for key, name in _SCORES.items()}
        rows = [
            [f"{row['share']:g}", *(with_interval(row, key) for key in columns)] for row in tried
        ]
        tables.append(table(["share, on the dev set", *columns.values()], rows))
    shown = ("method", "prefix", "level", "architecture", "decoding")
    settings = {key: facts[key] for key in shown if facts.get(key)}
    shown_of_record = ("pairs", "rate", "seed", "updates", "device", "cpu_seconds")
    settings |= {key: record[key] for key in shown_of_record}
    sections = [
        Section("Scores", tables),
        Section("Translations", example_blocks(dict(map(_example, examples)))),
        Section(
            "Learning curve",
            learning_curves({"adapting": record["history"]}, "dev_loss", "Fine-tuning."),
        ),
        Section("Settings", [table(["setting", "value"], flat_settings(settings).items())]),
    ]
    notes = [pairs_used(facts["training_pairs"]), *facts["training_pairs"]["warnings"]]
    notes += [facts["vocabulary"]["summary"]] if facts["vocabulary"] else []
    notes.append(share_kept(facts["mixture"]))
    title = f"Adapted model, {' to '.join(facts['languages'])}"
    holds = f"This page holds up to {EXAMPLES} sentence pairs of your text, from its test set."
    write_page(path, title, notes, sections, holds=holds)


def share_kept(mixture: Mapping[str, Any]) -> str:
    reason = "as the config says"
    if mixture["tried"]:
        reason = f"chosen on {mixture['sentences']:,} dev pairs"
    return (
        f"The model keeps {mixture['share']:.0%} of what training changed, {reason}. Scores have "
        "95% intervals, and count all styles of apostrophe alike."
    )


def _example(example: Example) -> tuple[str, list[tuple[str, str, list[str]]]]:
    (source, reference), (new_source, new_target) = example.pair.texts, example.new_words
    versions = [
        ("source", source, new_source),
        ("reference", reference, new_target),
        ("before", example.before, new_target),
        ("after", example.after, new_target),
    ]
    caption = (
        f"Test sentence {example.pair.ref}. The old vocabulary lacks the marked words as wholes."
    )
    return caption, versions
