import logging
import re

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.embeddings.multilingual_task import MultilingualTask
from lexbridge.errors import LexbridgeError
from lexbridge.training.batching import length_batches
from lexbridge.training.checkpoint import Checkpoint
from lexbridge.training.device import set_up
from lexbridge.training.loop import train
from lexbridge.training.optimizer import RowRMSprop
from toy import CPU, model_settings, toy_corpus

SMALL = {"size": 8, "hidden": 8, "epochs": 3, "batch_size": 16}
CORPUS = toy_corpus(60)  # 48 training verses: three whole batches


class Killed(Exception):
    pass


def run(settings, checkpoint=None, die_after=None):
    """Returns the weights, the dev history, and how many batches this call trained on."""
    task, calls = MultilingualTask(CORPUS, settings, CPU, 1), []
    losses = task.losses

    def counted(*arguments):
        if len(calls) == die_after:
            raise Killed
        calls.append(1)
        return losses(*arguments)

    task.losses = counted
    history = train(task, settings, 1, checkpoint).history
    return [w.detach().numpy().tobytes() for w in task.model.parameters()], history, len(calls)


@pytest.mark.parametrize("overlays", [[], ["configs/paper.yaml"]])
@pytest.mark.parametrize("die_after", [1, 3, 8])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, overlays, die_after):
    settings = model_settings(*overlays, **SMALL)
    checkpoint = Checkpoint(tmp_path / "checkpoint", "same", 0)
    with pytest.raises(Killed):
        run(settings, checkpoint, die_after)
    assert run(settings, checkpoint) == (*run(settings)[:2], 9 - die_after)


@pytest.mark.parametrize("fault", ["other settings", "cut off", "one bit", "empty"])
def test_an_unusable_checkpoint_is_passed_over(tmp_path, caplog, fault):
    settings, path = model_settings(**SMALL), tmp_path / "checkpoint"
    with pytest.raises(Killed):
        run(settings, Checkpoint(path, "other" if fault == "other settings" else "same", 0), 4)
    saved = path.read_bytes()
    damaged = {"cut off": saved[:-9], "one bit": saved[:-1] + bytes([saved[-1] ^ 1]), "empty": b""}
    path.write_bytes(damaged.get(fault, saved))
    assert run(settings, Checkpoint(path, "same", 0)) == run(settings)
    assert "starting afresh" in caplog.text


def test_keep_best_returns_the_epoch_with_the_lowest_dev_loss():
    settings = model_settings(**SMALL, keep="best")
    task, seen = MultilingualTask(CORPUS, settings, CPU, 1), []

    def evaluate():
        seen.append(task.model.projection.clone())
        return {"dev_loss": [3.0, 1.0, 2.0][len(seen) - 1]}

    task.evaluate = evaluate
    train(task, settings, 1, None)
    assert [torch.equal(task.model.projection, each) for each in seen] == [False, True, False]


def test_nan_stops_training_with_a_message():
    settings = model_settings(**SMALL)
    task = MultilingualTask(CORPUS, settings, CPU, 1)
    task.model.projection.data[0, 0] = torch.nan
    with pytest.raises(LexbridgeError, match="diverged"):
        train(task, settings, 1, None)


def test_progress_shows_loss_dev_score_speed_and_time_left(caplog):
    with caplog.at_level(logging.INFO):
        run(model_settings(**SMALL))
    assert re.fullmatch(
        r"epoch 3.00/3 \| loss [\d.]+ \| dev loss [\d.]+ \| dev retrieval [\d.]+ \| "
        r"[\d,]+ tokens/s \| 0:00:00 left",
        caplog.messages[-1],
    )


def test_row_optimizer_catches_up_on_the_steps_a_row_sat_out():
    table = torch.nn.Embedding.from_pretrained(torch.ones(3, 2), freeze=False, sparse=True)
    optimizer = RowRMSprop(table.parameters(), 0.1, 0.5)
    for rows in ([0, 1], [0], [0, 1]):
        optimizer.zero_grad()
        table(torch.tensor(rows)).sum().backward()
        optimizer.step()
    decay, beta = np.exp(-0.05), 0.999
    always = ((decay - 0.1) * decay - 0.1) * decay - 0.1
    twice = (decay - 0.1) * decay**2 - 0.1 / np.sqrt((1 - beta) * (1 + beta**2) / (1 - beta**3))
    assert table.weight[:, 0].tolist() == pytest.approx([always, twice, 1], abs=1e-4)


@given(st.lists(st.integers(1, 50), min_size=1, max_size=300), st.integers(1, 9))
def test_batches_hold_each_row_once(lengths, size):
    batches = length_batches(np.array(lengths), size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert len(batches) == -(-len(lengths) // size)


def test_batches_have_similar_lengths():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 100, 3200)
    assert max(np.ptp(lengths[rows]) for rows in length_batches(lengths, 32, rng)) < 6


@pytest.mark.parametrize(
    ("setting", "present", "chosen"),
    [("auto", True, "cuda"), ("auto", False, "cpu"), ("cpu", True, "cpu"), ("cuda", False, None)],
)
def test_choice_of_device(monkeypatch, setting, present, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: present)
    monkeypatch.setattr(torch, "set_flush_denormal", lambda on: None)  # it would outlive the test
    if chosen:
        assert str(set_up(setting, "fp32", 1)) == f"{chosen} float32"
    else:
        with pytest.raises(LexbridgeError, match="no GPU"):
            set_up(setting, "fp32", 1)
