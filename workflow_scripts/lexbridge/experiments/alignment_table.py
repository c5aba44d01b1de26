"""The steps that score word aligners on gold links, and that fit the link classifier."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lexbridge.alignment import HEURISTICS, POSTERIOR, SYMMETRIZATIONS
from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.classifier import (
    LinkClassifier,
    LinkFeatures,
    fit_classifier,
    shipped_classifier,
)
from lexbridge.alignment.decoding import symmetrize
from lexbridge.alignment.eflomal import PREFIXES, eflomal_links
from lexbridge.alignment.training import Training
from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.atomic import write_json
from lexbridge.corpus.segments import read_tokens, stored_tokens
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import (
    SIGNATURE,
    Gold,
    Links,
    aer_interval,
    alignment_scores,
    read_gold,
)
from lexbridge.experiments.tables import Recorded, publish_table
from lexbridge.formats.sources import compose, read_lines
from lexbridge.pipelines.cache import cpu_seconds
from lexbridge.settings.config import GoldAlignment
from lexbridge.settings.methods import AlignerSettings

_COLUMNS = ["gold", "method", "data", "training_pairs", "stems", "symmetrization", "dev_aer"]
_COLUMNS += ["test_sentences", "aer", "aer_low", "aer_high", "precision", "recall"]
_COLUMNS += ["default_aer", "cpu_seconds"]
_POSSIBLE_WEIGHT = 0.3  # of a link that is only possible, whose label is a half
_SCREENED = 2000  # added pairs on which eflomal's stems are chosen


class _GoldSet(NamedTuple):
    """The sentences with gold links come first, and of those the dev ones."""

    bitext: Bitext
    links: Gold
    dev: int


def link_examples(
    settings: AlignerSettings, gold: GoldAlignment, files: list[Path], more: list[Path], out: Path
) -> None:
    """The dev sentences' candidate links, to fit the classifier on. Test links play no part.

    Each comes twice: as in a text that was trained on, and as in a new one.
    """
    text = _read(gold, files, more)
    training = Training(text.bitext)
    training.run(settings)
    seen = training.model()
    describe, features, labels = LinkFeatures(seen, text.bitext.spellings), [], []
    for model in (replace(seen, left_out=None), seen):
        for batch in model.batches():
            rows = model.grid.rows[batch.pairs]
            if rows.min() < text.dev:
                parts = describe.of(batch, model.infer(batch))
                cells, described = map(np.concatenate, zip(*parts, strict=True))
                pairs, first, second = batch.places(cells)
                dev = rows[pairs] < text.dev
                features.append(described[dev])
                for row, *link in zip(rows[pairs][dev], first[dev], second[dev], strict=True):
                    labels.append(sum(tuple(link) in links for links in text.links[row]) / 2)
    arrays = {"features": np.concatenate(features), "labels": np.array(labels, np.float32)}
    save_arrays(out, arrays)


def link_classifier(examples: list[Path], out: Path) -> None:
    _fit(examples).save(out)


def score(
    settings: AlignerSettings,
    gold: GoldAlignment,
    method: str,
    files: list[Path],
    more: list[Path],
    examples: list[Path],
    out: Path,
) -> None:
    """Train on the gold sentences and `more` text, and choose among options on the dev ones.

    With `examples`, which are other gold sets', our classifier is fitted anew on those.
    """
    text = _read(gold, files, more)
    if method == "eflomal":
        record, links = _best_eflomal(text)
    else:
        classifier = _fit(examples) if examples else shipped_classifier()
        runs = _our_runs(text, settings, classifier)
        record, links = _best(text, list(runs.values()))
        by_default = runs[POSTERIOR][1][text.dev :], text.links[text.dev :]
        record["default_aer"] = alignment_scores(*by_default)["aer"]
    test = links[text.dev :], text.links[text.dev :]
    record["aer_low"], record["aer_high"] = aer_interval(*test)
    record |= {"training_pairs": len(text.bitext), "test_sentences": len(test[0])}
    write_json(out, record | alignment_scores(*test))


def table(recorded: Recorded, scores: list[Path], sources: list[Path], out: Path) -> None:
    rows = [
        json.loads(path.read_bytes()) | {"gold": path.parent.name, "method": path.stem}
        for path in scores
    ]
    publish_table(
        out, rows, _COLUMNS, settings=recorded, inputs=sources, metrics={"aer": SIGNATURE}
    )


_Run = tuple[dict[str, Any], list[Links]]  # the options, and the gold sentences' links


def _best(text: _GoldSet, runs: Sequence[_Run]) -> _Run:
    for record, links in runs:
        record["dev_aer"] = alignment_scores(links[: text.dev], text.links[: text.dev])["aer"]
    return min(runs, key=lambda run: run[0]["dev_aer"])


def _best_eflomal(text: _GoldSet) -> _Run:
    """A run on a long text takes minutes, so there the stems are chosen on its start."""
    start = text._replace(
        bitext=text.bitext.first(min(len(text.bitext), len(text.links) + _SCREENED))
    )
    runs = {prefix: _best(start, _eflomal_runs(start, prefix)) for prefix in (*PREFIXES, None)}
    prefix = min(runs, key=lambda prefix: runs[prefix][0]["dev_aer"])
    whole = len(start.bitext) == len(text.bitext)
    return runs[prefix] if whole else _best(text, _eflomal_runs(text, prefix))


def _our_runs(
    text: _GoldSet, settings: AlignerSettings, classifier: LinkClassifier
) -> dict[str, _Run]:
    """By symmetrisation. The time is for training, and for aligning all the text."""
    start = cpu_seconds()
    aligner = Aligner.train(text.bitext, settings)
    aligner.align(text.bitext, classifier=classifier)
    record = {"stems": "learned", "cpu_seconds": round(cpu_seconds() - start, 1)}
    with_gold = text.bitext.first(len(text.links))
    found = {
        name: aligner.align(with_gold, name, classifier=classifier) for name in SYMMETRIZATIONS
    }
    return {name: (record | {"symmetrization": name}, found[name].sets()) for name in found}


def _eflomal_runs(text: _GoldSet, prefix: int | None) -> list[_Run]:
    start = cpu_seconds()
    both = eflomal_links(text.bitext, prefix)[: len(text.links)]
    stems = f"{prefix} letters" if prefix else "learned"
    record = {"stems": stems, "cpu_seconds": round(cpu_seconds() - start, 1)}
    return [
        (record | {"symmetrization": name}, [symmetrize(*links, name) for links in both])
        for name in HEURISTICS
    ]


def _fit(examples: Sequence[Path]) -> LinkClassifier:
    """Each gold set weighs the same."""
    sets = [load_arrays(path) for path in examples]
    features, labels = (np.concatenate([s[name] for s in sets]) for name in ("features", "labels"))
    sizes = [len(arrays["labels"]) for arrays in sets]
    weights = np.where(labels == 0.5, _POSSIBLE_WEIGHT, 1) / np.repeat(sizes, sizes)
    return fit_classifier(features, labels, weights)


def _read(gold: GoldAlignment, files: list[Path], more: list[Path]) -> _GoldSet:
    if gold.tables:
        dev, test = (read_gold(path, gold.first_index) for path in files[:2])
        rows = [line.split("\t")[:2] for path in files for line in read_lines(path)]
        links, dev_count = dev + test, len(dev)
        if not dev or not test or any(len(row) != 2 for row in rows):
            raise LexbridgeError(
                f"Each line of the tables in {files[0].parent} must have two sentences and their "
                "links, with tabs between, and there must be dev and test lines."
            )
    else:
        links, dev_count = read_gold(files[1], gold.first_index), gold.dev
        rows = [line.split("|||") for line in read_lines(files[0])]
        if len(rows) != len(links) or len(links) <= gold.dev or any(len(row) != 2 for row in rows):
            raise LexbridgeError(
                f"{files[0]} must have one line `a ||| b` for each line of {files[1]}, and more "
                f"than {gold.dev} of them. They have {len(rows)} and {len(links)} lines."
            )
    # Only ASCII spaces separate: the links count an ideographic space as a word.
    pairs = [[list(filter(None, compose(side).lower().split(" "))) for side in row] for row in rows]
    return _GoldSet(Bitext.of(pairs + _more_pairs(more, gold.pairs)), links, dev_count)


def _more_pairs(more: list[Path], limit: int | None) -> list[list[list[str]]]:
    """From two languages' token files, or their folders of a domain's tokens."""
    if more and more[0].is_dir():
        pairs = zip(*(stored_tokens([folder / "train"]) for folder in more), strict=True)
    else:
        first, second = map(read_tokens, more) if more else ({}, {})
        pairs = zip(
            *([side[ref] for ref in first if ref in second] for side in (first, second)),
            strict=True,
        )
    return [[[word.lower() for word in side] for side in pair] for pair in islice(pairs, limit)]
