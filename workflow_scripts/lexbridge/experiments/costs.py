"""What a heavy job asks a scheduler for: memory and time, from its settings and its input.

The figures were measured on one core of an AMD EPYC. The other jobs take the profile's.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexbridge.experiments.plan import Plan
from lexbridge.settings.methods import (
    NeuralSettings,
    SentenceIdSettings,
    VecmapSettings,
    WordPredictionSettings,
)

_MEMORY_MARGIN, _TIME_MARGIN = 1.5, 3
_START_MB, _START_MINUTES = 200, 5  # for the Snakemake that a cluster job runs under
_CUDA_MB = 3000  # the main memory that CUDA's libraries take
_MOST_MINUTES = 24 * 60  # queues have limits, and training resumes on a retry


@dataclass(frozen=True)
class Cost:
    mb: float
    minutes: float


def needs(
    plan: Plan,
    estimate: Callable[[Plan, Any, Any], Cost],
    *,
    gpu: bool | Callable[[Any], bool] = False,
) -> dict[str, Callable[..., int]]:
    """A rule's resources, with margins. Each retry doubles them. `gpu` says if it can use one."""

    def gpus(wildcards: Any) -> int:
        can_use_one = gpu(wildcards) if callable(gpu) else gpu
        return int(can_use_one and plan.config.compute.device == "cuda")

    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        mb = estimate(plan, wildcards, input).mb + _CUDA_MB * gpus(wildcards)
        return math.ceil((_START_MB + _MEMORY_MARGIN * mb) * 2 ** (attempt - 1))

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        minutes = _START_MINUTES + _TIME_MARGIN * estimate(plan, wildcards, input).minutes
        return min(_MOST_MINUTES, math.ceil(minutes * 2 ** (attempt - 1)))

    return {"mem_mb": mem_mb, "runtime": runtime, "gpu": gpus}


def embedding(plan: Plan, wildcards: Any, input: Any) -> Cost:
    settings = plan.trained(wildcards.method, wildcards.language_set).settings
    corpus_mb = _megabytes([input.corpus])
    full_softmax = isinstance(settings, WordPredictionSettings) and not settings.softmax_samples
    mb = 400 + corpus_mb * getattr(settings, "size", 500) * (0.2 if full_softmax else 0.08)
    if not isinstance(settings, NeuralSettings):
        epochs = sum(settings.epochs) if isinstance(settings, SentenceIdSettings) else 100
        return Cost(mb, 0.005 * corpus_mb * epochs)
    work = (8 if full_softmax else 1) * max(0.3, (settings.size / 192) ** 2)
    return Cost(mb, 0.13 * corpus_mb * settings.epochs * work)


def genre_vectors(plan: Plan, wildcards: Any, input: Any) -> Cost:
    corpus_mb = _megabytes(input)
    return Cost(600 + 20 * corpus_mb, 1 + 0.5 * corpus_mb)


def monolingual(plan: Plan, wildcards: Any, input: Any) -> Cost:
    training = 0.02 * plan.config.fasttext.epochs * _megabytes([input.corpus])
    return Cost(400 + 4 * _megabytes(input), training + 0.01 * _megabytes(input.given))


def mapping(plan: Plan, wildcards: Any, input: Any) -> Cost:
    settings, input_mb, work = plan.config.method(wildcards.method), _megabytes(input), 1.0
    if isinstance(settings, VecmapSettings):
        work = len(settings.seed_words) * max(1, settings.words / 2000) ** 2
    return Cost(500 + 5 * input_mb, 2 + 0.1 * input_mb * work)


def units(plan: Plan, wildcards: Any, input: Any) -> Cost:
    """SentencePiece's part grows with the text, up to the size that it is thinned to."""
    text_mb = _megabytes(input)
    pieces_mb = min(10 * text_mb, 1200) if wildcards.level == "subword" else 0
    return Cost(600 + 2 * text_mb + pieces_mb, 1 + 0.05 * text_mb)


def translation(plan: Plan, wildcards: Any, input: Any) -> Cost:
    """In memory are weights, gradients, Adam's two moments, a checkpoint, ids and a batch."""
    training = plan.training(wildcards.system)
    model_mb, bitext_mb = _megabytes([input.start]), _megabytes([input.bitext])
    mb = 400 + model_mb * (12 + training.batch_size / 500) + 6 * bitext_mb
    updates = max(training.epochs * bitext_mb * 130_000 / training.batch_size, training.min_updates)
    tokens = training.batch_size * min(updates, training.max_updates or updates)
    share = training.trial if wildcards.get("rate") else 1
    return Cost(mb, share * tokens / 400_000 * max(1, model_mb / 15))


def pretrained(plan: Plan, wildcards: Any, input: Any) -> Cost:
    return Cost(4000, 10 + float(wildcards.minutes))


def _megabytes(paths: Iterable[str]) -> float:
    """Of files and folders. Snakemake asks again later if one is still missing."""
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files) / 1e6
