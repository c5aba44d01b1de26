"""Wall time of neural training with one thread and with more. Run it on an idle machine.

python benchmarks/training_threads.py results/work/sets/es_en/corpus.safetensors
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.pipelines.configuration import load_config
from lexbridge.training.device import using_device
from lexbridge.training.loop import LoopSettings, train


def seconds(method: ConfiguredMethod, corpus: Corpus, threads: int, batches: int) -> float:
    settings = LoopSettings.of(method.settings)
    with using_device("cpu", settings.precision, threads, width=method.settings.size) as device:
        task = method.load()(corpus, method.settings, device, 1)
        task.evaluate = lambda: {"dev_loss": 0.0}
        epochs = batches * settings.batch_size / len(task.lengths)
        start = time.monotonic()
        train(task, replace(settings, epochs=epochs), 1, None)
        return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--batches", type=int, default=60)
    options = parser.parse_args()
    corpus, config = Corpus.load(options.corpus), load_config()
    methods = {
        "lexbridge": ConfiguredMethod.inside(config, "lexbridge", ""),
        "encoder_decoder": ConfiguredMethod.of(config, "encoder_decoder", ""),
    }
    print("method,threads,ms_a_batch,speed_up")
    for name, method in methods.items():
        seconds(method, corpus, options.threads, 3)  # warms up
        times = {1: [], options.threads: []}
        for threads in [*times] * 3:
            times[threads].append(seconds(method, corpus, threads, options.batches))
        for threads, runs in times.items():
            speed_up = min(times[1]) / min(runs)
            print(f"{name},{threads},{1000 * min(runs) / options.batches:.1f},{speed_up:.2f}")


if __name__ == "__main__":
    main()
