"""The steps that score word aligners on gold links."""

import json
import logging
from itertools import islice
from pathlib import Path
from typing import Any

from lexbridge.alignment.aligner import align, numbered, train_aligner
from lexbridge.alignment.eflomal import eflomal_links
from lexbridge.alignment.symmetrize import HEURISTICS, POSTERIOR, symmetrize
from lexbridge.atomic import write_json
from lexbridge.corpus.lines import own_tokens
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.verses import read_tokens
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import alignment_scores
from lexbridge.experiments import provenance
from lexbridge.experiments.tables import write_rows
from lexbridge.formats.pharaoh import read_gold
from lexbridge.formats.reading import compose, read_lines
from lexbridge.stages.record import cpu_seconds

log = logging.getLogger(__name__)

_COLUMNS = ["gold", "method", "data", "training_pairs", "symmetrization", "dev_aer"]
_COLUMNS += ["test_sentences", "aer", "precision", "recall", "cpu_seconds"]


def score(settings: dict[str, Any], text: Path, links: Path, more: list[Path], out: Path) -> None:
    """Train on the gold sentences and `more` text, and choose a symmetrisation on the dev ones."""
    gold, dev = read_gold(links, settings["first_index"]), settings["dev"]
    # Only ASCII spaces separate: the links count an ideographic space as a word.
    pairs = [
        [list(filter(None, side.split(" "))) for side in compose(line).lower().split("|||")]
        for line in read_lines(text)
    ]
    if len(pairs) != len(gold) or len(gold) <= dev or any(len(pair) != 2 for pair in pairs):
        raise LexbridgeError(
            f"{text} must have one line `a ||| b` for each line of {links}, and more than {dev} of "
            f"them. They have {len(pairs)} and {len(gold)} lines."
        )
    pairs += _more_pairs(more, settings["pairs"])
    sides, spellings = numbered(pairs)
    if settings["method"] == "eflomal":
        both = list(eflomal_links(sides))[: len(gold)]
        found = {name: [symmetrize(*own, name) for own in both] for name in HEURISTICS}
    else:
        rounds = settings["unordered_rounds"], settings["ordered_rounds"]
        aligner = train_aligner(sides, spellings, *rounds)
        sides = [Sentences.join(side.split()[: len(gold)]) for side in sides]
        found = {name: align(aligner, sides, spellings, name) for name in (POSTERIOR, *HEURISTICS)}
    errors = {name: alignment_scores(own[:dev], gold[:dev])["aer"] for name, own in found.items()}
    best = min(errors, key=errors.__getitem__)
    record = {"symmetrization": best, "dev_aer": errors[best], "training_pairs": len(pairs)}
    record |= {"test_sentences": len(gold) - dev, "cpu_seconds": cpu_seconds()}
    write_json(out, record | alignment_scores(found[best][dev:], gold[dev:]))


def _more_pairs(more: list[Path], limit: int | None) -> list[list[list[str]]]:
    """From two languages' verse files, or their folders of a domain's tokens."""
    if more and more[0].is_dir():
        pairs = zip(*(own_tokens([folder / "train"]) for folder in more), strict=True)
    else:
        first, second = map(read_tokens, more) if more else ({}, {})
        pairs = zip(
            *([own[k] for k in first if k in second] for own in (first, second)), strict=True
        )
    return [[[word.lower() for word in side] for side in pair] for pair in islice(pairs, limit)]


def table(
    settings: dict[str, Any], scores: list[Path], sources: list[Path], out: Path, sidecar: Path
) -> None:
    record = provenance.describe(settings["provenance"], sources)
    rows = [
        json.loads(path.read_bytes())
        | {"gold": path.parent.name, "method": path.stem, "data": record["data"]}
        for path in scores
    ]
    write_rows(out, _COLUMNS, rows)
    write_json(sidecar, record)
    log.info("written to %s:\n%s", out.absolute(), out.read_text("utf-8"))
