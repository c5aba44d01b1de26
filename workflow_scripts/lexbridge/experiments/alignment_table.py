"""The steps that score word aligners on gold links."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lexbridge.alignment import HEURISTICS, MEAN, POSTERIOR, SYMMETRIZATIONS
from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.classifier import LinkClassifier, shipped_classifier
from lexbridge.alignment.decoding import Alignments, symmetrize
from lexbridge.alignment.eflomal import PREFIXES, eflomal_links
from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.atomic import write_json
from lexbridge.corpus.segments import read_tokens, stored_tokens
from lexbridge.evaluation.aer import SIGNATURE, Gold, Links, aer_interval, alignment_scores
from lexbridge.experiments.gold_links import Pairs, lowered, read_gold_set
from lexbridge.experiments.tables import Recorded, publish_table, read_json
from lexbridge.pipelines.cache import cpu_seconds
from lexbridge.settings.config import Fitting, GoldAlignment
from lexbridge.settings.methods import AlignerSettings, Compute

_COLUMNS = ["gold", "method", "data", "training_pairs", "stems", "symmetrization", "dev_aer"]
_COLUMNS += ["test_sentences", "aer", "aer_low", "aer_high", "precision", "recall"]
_COLUMNS += ["default_aer", "cpu_seconds"]
_SCREENED = 2000  # added pairs on which eflomal's stems are chosen
_ENCODER_THRESHOLDS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7)


class _GoldBitext(NamedTuple):
    """A `GoldSet` in lower case, followed by the text that is added to it."""

    bitext: Bitext
    links: Gold
    dev: int


def encode(
    alignment_encoder: str, compute: Compute, gold: GoldAlignment, files: list[Path], out: Path
) -> None:
    """An encoder's links of the gold sentences, and the time that they took."""
    from lexbridge.alignment.encoder import Encoder

    pairs, links, _ = read_gold_set(gold, files)
    encoder = Encoder(alignment_encoder, compute)
    start = cpu_seconds()
    found = encoder.links(pairs[: len(links)])
    save_arrays(out, found._asdict() | {"seconds": np.array([cpu_seconds() - start])})


def score(
    settings: AlignerSettings,
    fitting: Fitting,
    gold: GoldAlignment,
    method: str,
    files: list[Path],
    more: list[Path],
    examples: list[Path],
    encoded: list[Path],
    out: Path,
) -> None:
    """Train on the gold sentences and `more` text, and choose among options on the dev ones.

    With `examples`, which are other gold sets', our classifier is fitted anew on those.
    `encoded` has the file from `encode`, if the method uses an encoder.
    """
    text = _read(gold, files, more)
    if method == "eflomal":
        record, links = _best_eflomal(text)
    elif method == "encoder":
        record, links = _best(text, _encoder_runs(*encoded))
    else:
        runs = _our_runs(text, settings, _classifier(examples, fitting), *encoded)
        record, links = _best(text, list(runs.values()))
        by_default = runs[POSTERIOR][1][text.dev :], text.links[text.dev :]
        record["default_aer"] = alignment_scores(*by_default)["aer"]
    test = links[text.dev :], text.links[text.dev :]
    record["aer_low"], record["aer_high"] = aer_interval(*test)
    trained_on = 0 if method == "encoder" else len(text.bitext)
    record |= {"training_pairs": trained_on, "test_sentences": len(test[0])}
    write_json(out, record | alignment_scores(*test))


def table(recorded: Recorded, scores: list[Path], sources: list[Path], out: Path) -> None:
    rows = [read_json(path) | {"gold": path.parent.name, "method": path.stem} for path in scores]
    publish_table(
        out, rows, _COLUMNS, settings=recorded, inputs=sources, metrics={"aer": SIGNATURE}
    )


_Run = tuple[dict[str, Any], list[Links]]  # the options, and the gold sentences' links


def _best(text: _GoldBitext, runs: Sequence[_Run]) -> _Run:
    for record, links in runs:
        record["dev_aer"] = alignment_scores(links[: text.dev], text.links[: text.dev])["aer"]
    return min(runs, key=lambda run: run[0]["dev_aer"])


def _best_eflomal(text: _GoldBitext) -> _Run:
    """A run on a long text takes minutes, so there the stems are chosen on its start."""
    start = text._replace(
        bitext=text.bitext.first(min(len(text.bitext), len(text.links) + _SCREENED))
    )
    runs = {prefix: _best(start, _eflomal_runs(start, prefix)) for prefix in (*PREFIXES, None)}
    prefix = min(runs, key=lambda prefix: runs[prefix][0]["dev_aer"])
    whole = len(start.bitext) == len(text.bitext)
    return runs[prefix] if whole else _best(text, _eflomal_runs(text, prefix))


def _our_runs(
    text: _GoldBitext,
    settings: AlignerSettings,
    classifier: LinkClassifier,
    file: Path | None = None,
) -> dict[str, _Run]:
    """By symmetrisation. The time is for training, for aligning all the text, and for encoding."""
    encoded, seconds = _load_encoded(file) if file else (None, 0)
    start = cpu_seconds()
    aligner = Aligner.train(text.bitext, settings)
    aligner.align(text.bitext, classifier=classifier)
    record = {"stems": "learned", "cpu_seconds": round(cpu_seconds() - start + seconds, 1)}
    with_gold, runs = text.bitext.first(len(text.links)), {}
    for name in (POSTERIOR, MEAN) if file else SYMMETRIZATIONS:
        found = aligner.align(with_gold, name, classifier=classifier, encoded=encoded)
        runs[name] = record | {"symmetrization": name}, found.sets()
    return runs


def _encoder_runs(file: Path) -> list[_Run]:
    encoded, seconds = _load_encoded(file)
    record = {"cpu_seconds": round(seconds, 1)}
    return [
        (record | {"symmetrization": f"mean over {least}"}, encoded.above(least).sets())
        for least in _ENCODER_THRESHOLDS
    ]


def _load_encoded(file: Path) -> tuple[Alignments, float]:
    arrays = load_arrays(file)
    seconds = arrays.pop("seconds").item()
    return Alignments(**arrays), seconds


def _eflomal_runs(text: _GoldBitext, prefix: int | None) -> list[_Run]:
    start = cpu_seconds()
    both = eflomal_links(text.bitext, prefix)[: len(text.links)]
    stems = f"{prefix} letters" if prefix else "learned"
    record = {"stems": stems, "cpu_seconds": round(cpu_seconds() - start, 1)}
    return [
        (record | {"symmetrization": name}, [symmetrize(*links, name) for links in both])
        for name in HEURISTICS
    ]


def _classifier(examples: Sequence[Path], fitting: Fitting) -> LinkClassifier:
    if not examples:
        return shipped_classifier()
    from lexbridge.experiments.link_fitting import fit_classifier  # loads torch

    return fit_classifier(list(map(load_arrays, examples)), fitting)


def _read(gold: GoldAlignment, files: list[Path], more: list[Path]) -> _GoldBitext:
    pairs, links, dev = read_gold_set(gold, files)
    return _GoldBitext(Bitext.of(lowered(pairs + _more_pairs(more, gold.pairs))), links, dev)


def _more_pairs(more: list[Path], limit: int | None) -> Pairs:
    """From two languages' token files, or their folders of a domain's tokens."""
    if not more:
        return []
    if more[0].is_dir():
        pairs = zip(*(stored_tokens([folder / "train"]) for folder in more), strict=True)
        return list(map(list, islice(pairs, limit)))
    first, second = map(read_tokens, more)
    return [[first[ref], second[ref]] for ref in first if ref in second][:limit]
