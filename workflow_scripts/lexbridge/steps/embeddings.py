"""The steps that train a method and export its vectors."""

import hashlib
import json
import logging
import resource
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.atomic import write_json
from lexbridge.embeddings.model_file import load_vectors, save_model
from lexbridge.text.corpus import Corpus
from lexbridge.text.vectors import Vectors, write_vectors

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    corpus: Corpus
    method: dict[str, Any]
    seed: int
    compute: dict[str, Any]
    checkpoint: Path
    fingerprint: str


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
    model: Path,
    record: Path,
) -> None:
    job = _Job(
        Corpus.load(corpus),
        settings["method"],
        settings["seed"],
        compute | {"threads": threads},
        # Not a declared output: Snakemake would delete it on a restart.
        model.with_name("checkpoint"),
        hashlib.sha256(json.dumps(settings).encode() + corpus.read_bytes()).hexdigest(),
    )
    trained = _METHODS[settings["base"]](job)
    words = {code: vocabulary.words for code, vocabulary in job.corpus.vocabularies.items()}
    vectors = {code: Vectors(words[code], matrix) for code, matrix in trained.vectors.items()}
    save_model(model, vectors, trained.weights)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else KiB
    megabytes = round(peak / (2**20 if sys.platform == "darwin" else 2**10))
    write_json(record, {"threads": threads, "peak_mb": megabytes} | trained.record)
    job.checkpoint.unlink(missing_ok=True)


def export(settings: dict[str, Any], model: Path, out: Path) -> None:
    write_vectors(out, load_vectors(model, out.stem))


# Each method imports its own libraries: a GPU node needs no gensim, and sentence-ID no torch.


def _encoder_decoder(job: _Job) -> _Trained:
    import torch

    from lexbridge.embeddings.multilingual_task import MultilingualTask, Settings
    from lexbridge.training import loop
    from lexbridge.training.checkpoint import Checkpoint
    from lexbridge.training.device import set_up

    settings = Settings(**job.method)
    device = set_up(job.compute["device"], settings.precision, job.compute["threads"])
    log.info("training on %s with %d thread(s)", device, job.compute["threads"])
    task = MultilingualTask(job.corpus, settings, device, job.seed)
    checkpoint = Checkpoint(job.checkpoint, job.fingerprint, job.compute["checkpoint_seconds"])
    run = loop.train(task, settings, job.seed, checkpoint)
    record = {
        "cpu_seconds": round(run.cpu_seconds, 1),
        "device": str(device),
        "torch": torch.__version__,
        "history": run.history,
    }
    weights = {name: tensor.cpu().numpy() for name, tensor in task.model.state_dict().items()}
    return _Trained(task.vectors(), record, weights)


def _sentence_id(job: _Job) -> _Trained:
    from lexbridge.embeddings.sentence_id import Settings, train_sentence_id

    start = time.process_time()
    vectors, history = train_sentence_id(job.corpus, Settings(**job.method), job.seed)
    seconds = round(time.process_time() - start, 1)
    return _Trained(vectors, {"cpu_seconds": seconds, "device": "cpu", "history": history})


_METHODS = {"encoder_decoder": _encoder_decoder, "sentence_id": _sentence_id}
