"""Sentences per second of the encoder-decoder at the paper's size, beside the plain version.

    python benchmarks/training_speed.py results/work/sets/es_en/corpus.safetensors

All contenders take turns on one thread in one process, so they meet the same machine.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import total_lengths
from lexbridge.embeddings.encoder_decoder import MultilingualTask
from lexbridge.pipelines.configuration import load_config, read_yaml
from lexbridge.settings.methods import EncoderDecoderSettings
from lexbridge.training.attention import Attention
from lexbridge.training.device import Device, using_device
from lexbridge.training.loop import LoopSettings, length_batches
from lexbridge.training.lstm_cells import Recurrence
from lexbridge.training.optimizer import Optimizer
from plain_model import plain_loss

ROOT = Path(__file__).parents[1]
Step = Callable[[np.ndarray], None]


def plain_step(corpus: Corpus, settings: EncoderDecoderSettings) -> Step:
    model = MultilingualTask(corpus, settings, Device(torch.device("cpu"), torch.float32), 0).model
    optimizer = torch.optim.Adam(model.parameters(), settings.learning_rate)

    def drop(_language: int, _role: str, table: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.dropout(table, settings.dropout)

    def step(rows: np.ndarray) -> None:
        sides = [side.take(rows) for side in corpus.train.values()]
        batch = [[sentence.tolist() for sentence in side.split()] for side in sides]
        for source in range(len(batch)):
            for backward in (False, True):
                optimizer.zero_grad()
                (plain_loss(model, batch, source, backward, drop) / len(rows)).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), settings.clip)
                optimizer.step()

    return step


def fast_step(corpus: Corpus, settings: EncoderDecoderSettings, device: Device) -> Step:
    task = MultilingualTask(corpus, settings, device, 0)
    optimizer, rng = Optimizer(task.model, LoopSettings.of(settings)), np.random.default_rng(0)

    def step(rows: np.ndarray) -> None:
        for loss in task.losses(rows, 1.0, rng):
            (loss.total / len(rows)).backward()
            optimizer.step(50, 100)

    return step


def product_rate(device: Device) -> float:
    """FLOP/s of large square products, through whichever of torch's two libraries is faster."""
    square = torch.randn(1024, 1024).to(device.precision)
    products = [lambda: square @ square]
    if torch.backends.mkldnn.is_available():
        blocked = square.to_mkldnn()
        products.append(lambda: torch.nn.functional.linear(blocked, blocked))
    return max(2 * 1024**3 / np.median([seconds(call) for _ in range(9)]) for call in products)


def count_flops(step: Step, rows: np.ndarray) -> int:
    """The FLOPs of a step's matrix products: torch's, and the compiled LSTM's and attention's."""
    with (
        FlopCounterMode(display=False) as count,
        patch.object(Recurrence, "apply", wraps=Recurrence.apply) as recurrence,
        patch.object(Attention, "apply", wraps=Attention.apply) as attention,
    ):
        step(rows)
    flops = count.get_total_flops()
    for (_, _, weight, widths, _), _ in recurrence.call_args_list:
        flops += 2 * 2 * weight.numel() * int(widths[1:].sum())  # one product forward, one backward
    for (states, _, _, queries, seen), _ in attention.call_args_list:
        flops += 6 * 2 * states.shape[1] * int(queries.lengths @ seen.lengths)  # two, and four
    return flops


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--batches", type=int, default=3)
    parser.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    options = parser.parse_args()
    with using_device("cpu", options.precision, 1) as device:
        compare(Corpus.load(options.corpus), device, options.batches)


def compare(corpus: Corpus, device: Device, turns: int) -> None:
    default, paper = (
        load_config(*overlays).methods["encoder_decoder"]
        for overlays in ([], [read_yaml(ROOT / "configs/paper.yaml")])
    )
    shape = ("size", "hidden", "decoder_layers", "batch_size")
    contenders = {
        "the paper's updates": paper,
        "one update a batch": paper.changed(update="batch"),
        "all levers": default.changed(**{key: getattr(paper, key) for key in shape}),
        "all levers, default size": default,
    }
    steps = {"plain": plain_step(corpus, paper)}
    steps |= {name: fast_step(corpus, settings, device) for name, settings in contenders.items()}

    # Every contender gets batches from evenly spaced quantiles of its own kind of batch, by longest
    # sentence, so that a few batches stand for a whole epoch.
    rng = np.random.default_rng(0)
    lengths = total_lengths(corpus.train)

    def typical(size: int, by_length: bool) -> list[np.ndarray]:
        batches = length_batches(lengths if by_length else 0 * lengths, size, rng)
        batches = sorted((b for b in batches if len(b) == size), key=lambda b: lengths[b].max())
        places = (np.arange(turns) + 0.5) / turns
        return [batches[int(place * len(batches))] for place in places]

    batches = {"plain": typical(paper.batch_size, by_length=False)}
    batches |= {
        name: typical(settings.batch_size, by_length=True) for name, settings in contenders.items()
    }
    for step in steps.values():
        step(np.argsort(lengths)[:8])  # allocates the optimiser's state
    spent, rates = dict.fromkeys(steps, 0.0), []
    for turn in range(turns):
        rates.append(product_rate(device))
        for name, step in steps.items():
            spent[name] += seconds(step, batches[name][turn])

    rate = np.mean(rates)
    speed = {name: sum(map(len, batches[name])) / spent[name] for name in steps}
    print(f"{device}, one thread, matrix products at {rate / 1e9:.0f} GFLOP/s\n")
    print("| Version | Sentences/s | Times plain | Share of the product rate |\n|---|---|---|---|")
    print(f"| plain | {speed['plain']:.1f} | 1.0 | |")
    for name in contenders:
        share = sum(count_flops(steps[name], rows) for rows in batches[name]) / spent[name] / rate
        print(f"| {name} | {speed[name]:.1f} | {speed[name] / speed['plain']:.1f} | {share:.0%} |")


if __name__ == "__main__":
    main()
