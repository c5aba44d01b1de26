"""The page in the folder that `adapt` writes."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from lexbridge.adaptation.folder import SIDES
from lexbridge.adaptation.units import Units
from lexbridge.adaptation.words import Words
from lexbridge.corpus.lines import own_lines
from lexbridge.experiments.hyperparameters import flat_settings
from lexbridge.reports.curves import learning_curves
from lexbridge.reports.page import Block, Section, marked, table, write_page

_EXAMPLES = 10
_SCORES = {"bleu": "BLEU", "chrf": "chrF", "unknown_reference": "unknown reference words in %"}


def write_adaptation_page(
    path: Path,
    facts: Mapping[str, Any],
    scores: Sequence[Mapping[str, Any]],
    base: Path,
    text: Path,
    runs: Mapping[str, Path],
) -> None:
    """`runs` has the folders of the translations `before` and `after`; `text` has the test set."""
    rows = [
        [own["test_set"], when, *(f"{own[when][key]:.1f}" for key in _SCORES)]
        for own in scores
        for when in runs
    ]
    record = json.loads((runs["after"] / "training.json").read_bytes())
    settings = {key: facts[key] for key in ("method", "level", "architecture", "decoding")}
    settings |= {key: record[key] for key in ("pairs", "rate", "updates", "device", "cpu_seconds")}
    sections = [
        Section("Scores", [table(["test set", "adapting", *_SCORES.values()], rows)]),
        Section("Translations", _examples(base, text, runs)),
        Section(
            "Learning curve",
            learning_curves({"adapting": record["history"]}, "dev_loss", "Fine-tuning."),
        ),
        Section("Settings", [table(["setting", "value"], flat_settings(settings).items())]),
    ]
    write_page(path, f"Adapted model, {' to '.join(facts['languages'])}", [], sections)


def _examples(base: Path, text: Path, runs: Mapping[str, Path]) -> list[Block]:
    """The first test sentences, whatever became of them."""
    words = [Words(base / side) for side in SIDES]
    units = [Units.load(base / side) for side in SIDES]
    files = [text / f"test.{own.language}" for own in words]
    files += [run / "test.txt" for run in runs.values()]
    blocks = []
    for number, lines in enumerate(islice(zip(*map(own_lines, files), strict=True), _EXAMPLES), 1):
        source, target = (
            [w for w in own.split(line) if any(map(str.isalpha, w)) and not _is_whole(w, known)]
            for own, known, line in zip(words, units, lines, strict=False)
        )
        names, terms = ["source", "reference", *runs], [source, target, target, target]
        versions = list(zip(names, map(marked, lines, terms), strict=True))
        caption = f"Test sentence {number}. The old vocabulary lacks the marked words as wholes."
        blocks.append(Block("example", {"versions": versions}, caption))
    return blocks


def _is_whole(word: str, units: Units) -> bool:
    return len(units.split([word])) == 1 and units.covers(word)
