r"""Target tokens a second in training, ours beside eole's: one model size, batch and text.

    python benchmarks/translation_speed.py EOLE_PYTHON \
        results/work/bitexts/llm.subword.10000.safetensors

EOLE_PYTHON is the interpreter of an environment that has eole 0.6. Both use one thread.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import yaml

from lexbridge.pipelines.configuration import load_config
from lexbridge.pipelines.fitting import TranslationTask, loop_settings
from lexbridge.training.device import using_device
from lexbridge.training.loop import train
from lexbridge.translation.bitext import Bitext, load_bitexts
from lexbridge.translation.folder import TABLES, Architecture, Weights
from lexbridge.translation.transformer import Transformer

VOCABULARY, UPDATES = 8000, 60
CONFIG = load_config().translation
TRAINING = CONFIG.training.changed(**CONFIG.fine_tuning)


def ours(text: Bitext, **changes: object) -> float:
    shape = Architecture(**dict(CONFIG.transformer))
    rng = np.random.default_rng(0)
    tables = {name: rng.normal(0, shape.size**-0.5, (VOCABULARY, shape.size)) for name in TABLES}
    training = TRAINING.changed(min_updates=UPDATES, max_updates=UPDATES, checks=1, **changes)
    settings, sparse = loop_settings(training, text, 0.001), training.table_optimizer == "rows"
    with using_device("cpu", settings.precision, 1, width=shape.size) as device:
        model = Transformer(Weights(shape, tables), device, sparse=sparse, dropout=training.dropout)
        parts = {"train": text, "dev": text.take(np.arange(1))}
        task = TranslationTask(model, parts, training, settings.epochs, 1)
        batches = task.batches(np.random.default_rng([1, 0, 0]))[:UPDATES]
        start = time.perf_counter()
        train(task, settings, 1, None)
    return sum(task.lengths[rows].sum() for rows in batches) / (time.perf_counter() - start)


def eole(python: str, text: Bitext, dtype: str) -> float:
    """From eole's own report, leaving out its first interval, which holds its start-up."""
    shape = dict(CONFIG.transformer)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, side in vars(text).items():
            lines = (" ".join(f"w{n}" for n in ids[:-1]) + "\n" for ids in side.split())
            (folder / name).write_text("".join(lines))
        (folder / "vocabulary").write_text("".join(f"w{n}\t1\n" for n in range(4, VOCABULARY)))
        config = {
            "src_vocab": "vocabulary",
            "tgt_vocab": "vocabulary",
            "data": {"corpus": {"path_src": "source", "path_tgt": "target"}},
            "report_every": UPDATES // 3,
            "seed": 1,
            "model": {
                "architecture": "transformer",
                "layers": shape["encoder_layers"],
                "hidden_size": shape["size"],
                "transformer_ff": shape["feed_forward"],
                "heads": shape["heads"],
                "share_decoder_embeddings": True,
                "embeddings": {
                    "word_vec_size": shape["size"],
                    "position_encoding_type": "SinusoidalConcat",
                },
            },
            "training": {
                "model_path": "model",
                "train_steps": UPDATES,
                "save_checkpoint_steps": 0,
                "batch_type": "tokens",
                "batch_size": TRAINING.batch_size,
                "bucket_size": len(text),
                "num_workers": 0,
                "compute_dtype": dtype,
                "self_attn_backend": "pytorch",
                "optim": "adam",
                "learning_rate": 0.001,
                "dropout": [TRAINING.dropout],
                "attention_dropout": [0.0],
                "label_smoothing": TRAINING.label_smoothing,
            },
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        done = subprocess.run(
            [python, "-m", "eole.bin.main", "train", "--config", "config.yaml"],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
    speeds = re.findall(r"\d+/\s*(\d+) tok/s", done.stdout + done.stderr)
    if done.returncode or not speeds:
        raise SystemExit(done.stderr[-3000:])
    return float(np.mean(list(map(float, speeds[1:]))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eole_python")
    parser.add_argument("bitext", type=Path)
    options = parser.parse_args()
    text = load_bitexts(options.bitext)["train"]
    # Without hardware for it, bf16 is many times slower than fp32.
    with using_device("cpu", "auto", 1, width=4096) as device:
        hardware = str(device.precision)
    dtypes = ["fp32", "bf16"] if "bfloat16" in hardware else ["fp32"]
    speeds = {f"eole, {dtype}": eole(options.eole_python, text, dtype) for dtype in dtypes}
    peer = max(speeds.values())
    speeds["ours, full softmax and Adam"] = ours(text, softmax_samples=None, table_optimizer="adam")
    speeds["ours, default"] = ours(text)
    for name, speed in speeds.items():
        print(f"{name:30} {speed:7,.0f} tokens/s {speed / peer:5.1f} x")


if __name__ == "__main__":
    main()
