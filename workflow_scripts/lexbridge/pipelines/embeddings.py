"""The stages that train a method on the parallel text, and export its vectors."""

from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.aids import Aids
from lexbridge.embeddings.model_file import load_vectors, named, save_model
from lexbridge.embeddings.registry import METHODS, ConfiguredMethod
from lexbridge.formats.vectors import write_vectors
from lexbridge.pipelines.record import cpu_seconds, finish
from lexbridge.settings.methods import Compute, NeuralSettings, Subwords


def train(
    method: ConfiguredMethod,
    seed: int,
    compute: Compute,
    threads: int,
    corpus: Path,
    aids: list[Path],
    model: Path,
    record: Path,
) -> None:
    """Train a method of the kind `neural` or `counting`."""
    text, entry, settings = Corpus.load(corpus), METHODS[method.name], method.settings
    code = entry.load()
    weights: dict[str, np.ndarray] = {}
    facts: dict[str, Any]
    if isinstance(settings, NeuralSettings):
        from lexbridge.training.job import Job  # only the neural methods need torch
        from lexbridge.training.loop import LoopSettings

        job = Job(method, seed, [corpus, *aids], compute.changed(threads=threads), record)
        task, facts = job.run(
            lambda device: code(text, settings, device, seed, *map(Aids.load, aids)),
            LoopSettings.of(settings),
            settings.size,
        )
        vectors, state = task.vectors(), task.model.state_dict()
        weights = {name: state[name].cpu().numpy() for name in state if "table" not in name}
    else:
        vectors, history = code(text, settings, seed)
        threads, facts = 1, {"cpu_seconds": cpu_seconds(), "device": "cpu", "history": history}
    words = {language: vocabulary.words for language, vocabulary in text.vocabularies.items()}
    save_model(model, words, named("vectors", vectors) | named("weights", weights))
    finish(record, threads, facts)


def prepare_aids(
    size: int, seed: int, corpus: Path, out: Path, subwords: Subwords = "pieces"
) -> None:
    Aids.prepare(Corpus.load(corpus), size, seed, subwords).save(out)


def export(model: Path, out: Path) -> None:
    """`out` is named after the language."""
    write_vectors(out, load_vectors(model, out.stem))
