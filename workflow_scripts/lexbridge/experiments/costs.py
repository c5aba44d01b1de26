"""What a job asks a scheduler for: memory and time, from the size of its input.

The figures in the rules were measured on one core of an AMD EPYC. Each job's log ends with its own.
"""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lexbridge.settings.methods import (
    MethodSettings,
    NeuralSettings,
    SentenceIdSettings,
    VecmapSettings,
    WordPredictionSettings,
)
from lexbridge.settings.translation import Training

Cost = tuple[float, float]  # a fixed part, and a part for each MB of input
Estimate = Cost | Callable[[Any, Any], float]  # or a function of the wildcards and the inputs

_MEMORY_MARGIN, _TIME_MARGIN = 1.5, 3
_START_MB, _START_MINUTES = 200, 5  # for the Snakemake that a cluster job runs under
_CUDA_MB = 3000  # the main memory that CUDA's libraries take
_MOST_MINUTES = 24 * 60  # queues have limits, and training resumes on a retry


def needs(
    mb: Estimate = (300, 5), minutes: Estimate = (1, 0.01), gpus: Callable[[Any], int] | None = None
) -> dict[str, Callable[..., int]]:
    """A rule's resources, with margins. Each retry doubles them. `gpus` takes the wildcards."""

    def mem_mb(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        cuda_mb = _CUDA_MB if gpus and gpus(wildcards) else 0
        asked = _START_MB + _MEMORY_MARGIN * (_estimated(mb, wildcards, input) + cuda_mb)
        return math.ceil(asked * 2 ** (attempt - 1))

    def runtime(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        asked = _START_MINUTES + _TIME_MARGIN * _estimated(minutes, wildcards, input)
        return min(_MOST_MINUTES, math.ceil(asked * 2 ** (attempt - 1)))

    return {"mem_mb": mem_mb, "runtime": runtime} | ({"gpu": gpus} if gpus else {})


def embedding_mb(settings: MethodSettings, corpus_mb: float) -> float:
    mb_per_dimension = 0.2 if _full_softmax(settings) else 0.08
    return 400 + corpus_mb * getattr(settings, "size", 500) * mb_per_dimension


def embedding_minutes(settings: MethodSettings, corpus_mb: float) -> float:
    if not isinstance(settings, NeuralSettings):
        epochs = sum(settings.epochs) if isinstance(settings, SentenceIdSettings) else 100
        return 0.005 * corpus_mb * epochs
    passes = 8 if _full_softmax(settings) else 1
    return 0.13 * corpus_mb * settings.epochs * passes * max(0.3, (settings.size / 192) ** 2)


def mapping_minutes(settings: MethodSettings, spaces_mb: float) -> float:
    work = 1.0
    if isinstance(settings, VecmapSettings):
        work = len(settings.seed_words) * max(1, settings.words / 2000) ** 2
    return 2 + 0.1 * spaces_mb * work


def units_mb(level: str, text_mb: float) -> float:
    """SentencePiece's part grows with the text, up to the size that it is thinned to."""
    return 600 + 2 * text_mb + (min(10 * text_mb, 1200) if level == "subword" else 0)


def translation_mb(model_mb: float, bitext_mb: float, training: Training) -> float:
    """Weights, their gradients, Adam's two moments and a checkpoint; the ids; a batch's states."""
    return 400 + model_mb * (12 + training.batch_size / 500) + 6 * bitext_mb


def translation_minutes(model_mb: float, bitext_mb: float, training: Training) -> float:
    size = training.batch_size
    updates = max(training.epochs * bitext_mb * 130_000 / size, training.min_updates)
    tokens = size * min(updates, training.max_updates or updates)
    return tokens / 400_000 * max(1, model_mb / 15)


def megabytes(paths: Iterable[str]) -> float:
    """Of files and folders. Snakemake asks again later if one is still missing."""
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files) / 1e6


def _full_softmax(settings: MethodSettings) -> bool:
    return isinstance(settings, WordPredictionSettings) and settings.softmax_samples is None


def _estimated(estimate: Estimate, wildcards: Any, inputs: Iterable[str]) -> float:
    if callable(estimate):
        return estimate(wildcards, inputs)
    fixed, per_mb = estimate
    return fixed + per_mb * megabytes(inputs)
