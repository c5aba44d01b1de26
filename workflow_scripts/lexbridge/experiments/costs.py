"""What a job asks a scheduler for: memory and time, from the size of its input.

The figures in the rules were measured on one core of an AMD EPYC. Each job's log ends with its own.
"""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lexbridge.experiments.config import Config

Cost = tuple[float, float]  # a fixed part, and a part for each MB of input
Estimate = Cost | Callable[[Any, Any], float]  # or a function of the wildcards and the inputs

_MEMORY_MARGIN, _TIME_MARGIN = 1.5, 3
_START_MB, _START_MINUTES = 200, 5  # for the Snakemake that a cluster job runs under
_MOST_MINUTES = 24 * 60  # queues have limits, and training resumes on a retry


def needs(mb: Estimate = (300, 5), minutes: Estimate = (1, 0.01)) -> dict[str, Callable[..., int]]:
    """A rule's resources, with margins. Each retry doubles them."""

    def mem_mb(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        asked = _START_MB + _MEMORY_MARGIN * _value(mb, wildcards, input)
        return math.ceil(asked * 2 ** (attempt - 1))

    def runtime(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        asked = _START_MINUTES + _TIME_MARGIN * _value(minutes, wildcards, input)
        return min(_MOST_MINUTES, math.ceil(asked * 2 ** (attempt - 1)))

    return {"mem_mb": mem_mb, "runtime": runtime}


def embedding_mb(settings: Config, corpus_mb: float) -> float:
    full = settings.get("softmax_samples", 1) is None
    return 400 + corpus_mb * settings["size"] * (0.2 if full else 0.08)


def embedding_minutes(settings: Config, corpus_mb: float) -> float:
    if isinstance(settings["epochs"], list):  # sentence-ID: a run for each
        return 0.005 * corpus_mb * sum(settings["epochs"])
    passes = 8 if settings["softmax_samples"] is None else 1
    return 0.13 * corpus_mb * settings["epochs"] * passes * max(0.3, (settings["size"] / 192) ** 2)


def units_mb(level: str, text_mb: float) -> float:
    """SentencePiece's part grows with the text, up to the size that it is thinned to."""
    return 600 + 2 * text_mb + (min(10 * text_mb, 1200) if level == "subword" else 0)


def translation_mb(model_mb: float, bitext_mb: float, training: Config) -> float:
    """Weights, their gradients, Adam's two moments and a checkpoint; the ids; a batch's states."""
    return 400 + model_mb * (12 + training["batch_size"] / 500) + 6 * bitext_mb


def translation_minutes(model_mb: float, bitext_mb: float, training: Config) -> float:
    size = training["batch_size"]
    updates = max(training["epochs"] * bitext_mb * 130_000 / size, training["min_updates"])
    tokens = size * min(updates, training["max_updates"] or updates)
    return tokens / 400_000 * max(1, model_mb / 15)


def megabytes(paths: Iterable[str]) -> float:
    """Of files and folders. Snakemake asks again later if one is still missing."""
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files) / 1e6


def _value(estimate: Estimate, wildcards: Any, inputs: Iterable[str]) -> float:
    if callable(estimate):
        return estimate(wildcards, inputs)
    return estimate[0] + estimate[1] * megabytes(inputs)
