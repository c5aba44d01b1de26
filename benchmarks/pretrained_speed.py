r"""Sentences a CPU second in fine-tuning a published model: `adapt` beside Seq2SeqTrainer.

    python benchmarks/pretrained_speed.py google-t5/t5-small \
        results/work/pretrained/swahili/text en sw

Both get one thread, the same sentences and about as many in a batch. The peer keeps the model's
vocabulary. It is also tried with all that makes it faster here: plain attention, batches of
similar length, no dropout, and bf16 if the processor has it. It needs the package `accelerate`.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import torch
import transformers

from lexbridge import api
from lexbridge.pipelines.domains import read_part
from lexbridge.pipelines.fitting import TranslationTask
from lexbridge.training.device import using_device

UPDATES, WARM_UP = 14, 2


def ours(model: str, text: Path, languages: list[str], folder: Path) -> tuple[float, float, int]:
    """The speed, the sentences in a batch, and the peak memory in MB."""
    marks: list[tuple[float, int]] = []
    losses = TranslationTask.losses

    def timed(task, rows, done, rng):
        marks.append((time.process_time(), len(rows)))
        return losses(task, rows, done, rng)

    TranslationTask.losses = timed
    settings = {"held_out": 2, "share": 1, "fine_tuning": {"checks": 1, "frozen_encoder": 0}}
    config = {"translation": settings, "compute": {"checkpoint_seconds": 3600}}
    (folder / "config.json").write_text(json.dumps(config))
    files = {code: text / f"train.{code}" for code in languages}
    updates = 3 * UPDATES
    api.adapt(model, files, folder / "out", updates=updates, config=folder / "config.json", cores=1)
    sentences = sum(count for _, count in marks[WARM_UP:-1])
    [record] = (folder / "out.work").rglob("training.json")
    print(f"ours trains on {json.loads(record.read_bytes())['pairs']:,} pairs")
    speed = sentences / (marks[-1][0] - marks[WARM_UP][0])
    return speed, sentences / len(marks[WARM_UP:-1]), json.loads(record.read_bytes())["peak_mb"]


def peer(model: str, pairs: list[tuple[str, ...]], batch: int, folder: Path, tuned: bool) -> float:
    options = {"attn_implementation": "eager", "dropout_rate": 0.0} if tuned else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model, **options)
    rows = [dict(tokenizer(source, text_target=target)) for source, target in pairs]
    updates = UPDATES if tuned else WARM_UP + 3
    rows = rows[:: len(rows) // (batch * (updates - WARM_UP))][: batch * (updates - WARM_UP)]
    rows = rows[: batch * WARM_UP] + (
        sorted(rows, key=lambda r: len(r["labels"])) if tuned else rows
    )
    marks: list[float] = []
    with using_device("cpu", "auto", 1, width=network.config.d_model) as device:
        bf16_pays = device.precision == torch.bfloat16

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_arguments, **_named):
            marks.append(time.process_time())

    arguments = transformers.Seq2SeqTrainingArguments(
        str(folder / "peer"),
        max_steps=updates,
        per_device_train_batch_size=batch,
        train_sampling_strategy="sequential",
        bf16=tuned and bf16_pays,
        use_cpu=True,
        save_strategy="no",
        disable_tqdm=True,
    )
    collate = transformers.DataCollatorForSeq2Seq(tokenizer, network)
    trainer = transformers.Seq2SeqTrainer(network, arguments, collate, rows, callbacks=[Clock()])
    with using_device("cpu", "fp32", 1, width=0):
        trainer.train()
    return batch * (updates - WARM_UP) / (marks[-1] - marks[WARM_UP - 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text", type=Path)
    parser.add_argument("languages", nargs=2)
    options = parser.parse_args()
    pairs = [row.texts for row in read_part(options.text, "train", options.languages)]
    with tempfile.TemporaryDirectory() as scratch:
        speed, batch, peak = ours(options.model, options.text, options.languages, Path(scratch))
        print(f"{'lexbridge':28} {speed:5.1f} sentences/s, {batch:.0f} a batch, {peak} MB")
        for name, tuned in (("Seq2SeqTrainer, by default", False), ("Seq2SeqTrainer, tuned", True)):
            theirs = peer(options.model, pairs, round(batch), Path(scratch), tuned)
            print(f"{name:28} {theirs:5.1f} sentences/s; ours is {speed / theirs:.1f} times that")


if __name__ == "__main__":
    main()
