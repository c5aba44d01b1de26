"""The step that trains a translation model. It reads prepared files, and imports no tokenizer."""

import json
import logging
from pathlib import Path
from typing import Any

from lexbridge.adaptation.bitext import load_bitexts
from lexbridge.adaptation.task import TranslationTask, run_settings
from lexbridge.adaptation.weights import Weights
from lexbridge.settings.methods import Compute
from lexbridge.stages.record import finish
from lexbridge.training.job import Job

log = logging.getLogger(__name__)


def fit(
    settings: dict[str, Any],
    compute: dict[str, Any],
    threads: int,
    start: Path,
    bitext: Path,
    trials: list[Path],
    weights: list[Path],
    record: Path,
) -> None:
    """Train at the best trial's rate, or at the one rate given. A trial keeps no `weights`."""
    config = settings["training"]
    tried = {own["rate"]: own for own in (json.loads(path.read_bytes()) for path in trials)}
    losses = {rate: own["history"][-1]["dev_loss"] for rate, own in tried.items()}
    rate = min(losses, key=losses.__getitem__) if trials else config["learning_rates"][0]
    parts = load_bitexts(bitext)
    train, dev, phrases = parts["train"], parts["dev"], parts.get("phrases")
    own = run_settings(config, train, rate, 1 if weights else config["trial"])
    log.info("%d pairs, at a rate of %g", len(train), rate)
    first = Weights.load(start)
    job = Job(
        settings,
        settings["seed"],
        [start, bitext],
        Compute(**compute | {"threads": threads}),
        record,
    )
    task, facts = job.run(
        lambda device: TranslationTask(first, train, dev, own, device, settings["seed"], phrases),
        own,
        first.architecture.size,
    )
    for path in weights:
        task.model.weights().save(path)
    trial_seconds = round(sum(own["cpu_seconds"] for own in tried.values()), 1)
    chosen = {"pairs": len(train), "rate": rate, "trials": losses, "trial_seconds": trial_seconds}
    finish(record, threads, chosen | facts)
