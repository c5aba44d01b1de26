"""The steps that train a method and export its vectors."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.aids import Aids
from lexbridge.embeddings.model_file import load_vectors, named, save_model
from lexbridge.experiments.checkpoints import checkpoint_of
from lexbridge.formats.word2vec import write_vectors
from lexbridge.stages.record import finish


@dataclass(frozen=True)
class _Job:
    corpus: Corpus
    settings: dict[str, Any]
    inputs: list[Path]
    compute: dict[str, Any]
    checkpoint: Path


@dataclass(frozen=True)
class _Trained:
    vectors: dict[str, np.ndarray]
    record: dict[str, Any]
    weights: dict[str, np.ndarray] = field(default_factory=dict)


def train(
    settings: dict[str, Any],
    compute: dict[str, Any],
    threads: int,
    corpus: Path,
    aids: list[Path],
    model: Path,
    record: Path,
) -> None:
    compute |= {"threads": threads}
    job = _Job(Corpus.load(corpus), settings, [corpus, *aids], compute, checkpoint_of(record))
    trained = _METHODS[settings["base"]](job)
    words = {code: vocabulary.words for code, vocabulary in job.corpus.vocabularies.items()}
    save_model(model, words, named("vectors", trained.vectors) | named("weights", trained.weights))
    finish(record, threads, trained.record)


def prepare_aids(settings: dict[str, Any], corpus: Path, out: Path) -> None:
    Aids.prepare(Corpus.load(corpus), settings["size"], settings["seed"]).save(out)


def export(settings: dict[str, Any], model: Path, out: Path) -> None:
    write_vectors(out, load_vectors(model, out.stem))


# Each method imports its own libraries: a GPU node needs no gensim, and sentence-ID no torch.


def _neural(job: _Job, kind: Callable[..., Any], settings: Any, *more: Any) -> _Trained:
    from lexbridge.training.job import Job

    task, record = Job(job.settings, job.inputs, job.compute, job.checkpoint).run(
        lambda device: kind(job.corpus, settings, device, job.settings["seed"], *more),
        settings,
        settings.size,
    )
    state = task.model.state_dict()
    weights = {name: own.cpu().numpy() for name, own in state.items() if "table" not in name}
    return _Trained(task.vectors(), record, weights)


def _encoder_decoder(job: _Job) -> _Trained:
    from lexbridge.embeddings.multilingual_task import MultilingualTask, Settings

    aids = map(Aids.load, job.inputs[1:])
    return _neural(job, MultilingualTask, Settings(**job.settings["method"]), *aids)


def _language_model(job: _Job) -> _Trained:
    from lexbridge.embeddings.language_model import LanguageModelTask, Settings

    kind = partial(LanguageModelTask, tied=job.settings["base"] == "shared_lm")
    return _neural(job, kind, Settings(**job.settings["method"]))


def _xlm(job: _Job) -> _Trained:
    from lexbridge.embeddings.xlm import Settings, XlmTask

    return _neural(job, XlmTask, Settings(**job.settings["method"]))


def _sentence_id(job: _Job) -> _Trained:
    from lexbridge.embeddings.sentence_id import Settings, train_sentence_id

    start = time.process_time()
    settings = Settings(**job.settings["method"])
    vectors, history = train_sentence_id(job.corpus, settings, job.settings["seed"])
    seconds = round(time.process_time() - start, 1)
    return _Trained(vectors, {"cpu_seconds": seconds, "device": "cpu", "history": history})


_METHODS = {
    "encoder_decoder": _encoder_decoder,
    "mnlm": _language_model,
    "shared_lm": _language_model,
    "xlm": _xlm,
    "sentence_id": _sentence_id,
}
